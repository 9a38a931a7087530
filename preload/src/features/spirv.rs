//! What a SPIR-V module declares of its kernels: their parameters' sizes, what they may do to buffers, and whether
//! they print.
//!
//! One pass is enough: entry points and decorations come before types, and types before functions.

use std::collections::{BTreeMap, BTreeSet};

use xpuprof_wire::transfers::Mode;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

const OP_EXTENDED_INSTRUCTION: u32 = 12;
const OP_ENTRY_POINT: u32 = 15;
const OP_TYPE_BOOL: u32 = 20;
const OP_TYPE_INT: u32 = 21;
const OP_TYPE_FLOAT: u32 = 22;
const OP_TYPE_VECTOR: u32 = 23;
const OP_TYPE_ARRAY: u32 = 28;
const OP_TYPE_STRUCT: u32 = 30;
const OP_TYPE_POINTER: u32 = 32;
const OP_TYPE_FORWARD_POINTER: u32 = 39;
const OP_CONSTANT: u32 = 43;
const OP_FUNCTION: u32 = 54;
const OP_FUNCTION_PARAMETER: u32 = 55;
const OP_DECORATE: u32 = 71;
const OP_GROUP_DECORATE: u32 = 74;
const OP_TYPE_UNTYPED_POINTER: u32 = 4417;

/// Among the extended instructions of OpenCL.
const PRINTF: u32 = 184;

const CONSTANT_MEMORY: u32 = 0;
const GLOBAL_MEMORY: u32 = 5;
const PRIVATE_MEMORY: u32 = 7;

const PACKED: u32 = 10;
const NON_WRITABLE: u32 = 24;
const NON_READABLE: u32 = 25;
const PARAMETER_ATTRIBUTE: u32 = 38;
const NO_WRITE: u32 = 6;
const NO_READ_WRITE: u32 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Of its value. `None` for a type such as an image.
    pub bytes: Option<u32>,
    /// `None` unless it points to a buffer.
    pub mode: Option<Mode>,
}

/// By a kernel's name.
pub type Signatures = BTreeMap<Vec<u8>, Vec<Parameter>>;

#[derive(Clone, Copy)]
struct Type {
    bytes: u32,
    alignment: u32,
    as_parameter: Parameter,
}

#[derive(Default)]
struct Types {
    all: BTreeMap<u32, Type>,
    constants: BTreeMap<u32, u32>,
    /// The structures, and the groups of decorations, that have no padding.
    packed: BTreeSet<u32>,
}

impl Types {
    /// Does nothing for an instruction that makes no type, or one whose size cannot be told.
    fn add(&mut self, code: u32, operands: &[u32]) -> Option<()> {
        let value = |bytes: u32, alignment: u32| Type {
            bytes,
            alignment: alignment.max(1),
            as_parameter: Parameter { bytes: Some(bytes), mode: None },
        };
        let made = match (code, operands) {
            (OP_CONSTANT, &[_, id, value, ..]) => return self.constants.insert(id, value).map(drop),
            (OP_TYPE_BOOL, _) => value(1, 1),
            (OP_TYPE_INT | OP_TYPE_FLOAT, &[_, bits, ..]) => value(bits / 8, bits / 8),
            (OP_TYPE_VECTOR, [_, element, count]) => {
                let bytes = self.all.get(element)?.bytes.checked_mul(count.checked_next_power_of_two()?)?;
                value(bytes, bytes)
            }
            (OP_TYPE_ARRAY, [_, element, count]) => {
                let element = self.all.get(element)?;
                value(element.bytes.checked_mul(*self.constants.get(count)?)?, element.alignment)
            }
            (OP_TYPE_STRUCT, [id, members @ ..]) => {
                let packed = self.packed.contains(id);
                let (mut bytes, mut alignment) = (0_u32, 1);
                for member in members {
                    let member = self.all.get(member)?;
                    let boundary = if packed { 1 } else { member.alignment };
                    bytes = bytes.checked_next_multiple_of(boundary)?.checked_add(member.bytes)?;
                    alignment = alignment.max(boundary);
                }
                value(bytes.checked_next_multiple_of(alignment)?, alignment)
            }
            (
                OP_TYPE_POINTER | OP_TYPE_UNTYPED_POINTER | OP_TYPE_FORWARD_POINTER,
                [_, memory, target @ ..],
            ) => {
                let (bytes, mode) = match *memory {
                    CONSTANT_MEMORY => (Some(8), Some(Mode::READ)),
                    GLOBAL_MEMORY => (Some(8), Some(Mode::BOTH)),
                    // This is how a structure is passed by value.
                    PRIVATE_MEMORY => {
                        (target.first().and_then(|id| self.all.get(id)).map(|known| known.bytes), None)
                    }
                    _ => (Some(8), None),
                };
                Type { as_parameter: Parameter { bytes, mode }, ..value(8, 8) }
            }
            _ => return None,
        };
        self.all.insert(*operands.first()?, made).map(drop)
    }
}

fn words(module: &[u8]) -> Vec<u32> {
    module.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()
}

/// Each opcode with its operands, as far as the module makes sense.
fn instructions(words: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = words.get(HEADER_WORDS..).filter(|_| words[0] == MAGIC).unwrap_or_default();
    std::iter::from_fn(move || {
        let (first, operands) = rest.split_off(..(rest.first()? >> 16) as usize)?.split_first()?;
        Some((first & 0xffff, operands))
    })
}

pub fn calls_printf(module: &[u8]) -> bool {
    instructions(&words(module))
        .any(|found| matches!(found, (OP_EXTENDED_INSTRUCTION, [_, _, _, PRINTF, ..])))
}

pub fn signatures(module: &[u8]) -> Signatures {
    let (mut names, mut found) = (BTreeMap::new(), Signatures::new());
    // What decorations leave to each id.
    let (mut allowed, mut types, mut kernel) = (BTreeMap::<u32, Mode>::new(), Types::default(), None);
    let narrow = |allowed: &mut BTreeMap<_, Mode>, id, mode: Mode| {
        allowed.entry(id).and_modify(|known| *known = known.and(mode)).or_insert(mode);
    };
    for instruction in instructions(&words(module)) {
        match instruction {
            (OP_ENTRY_POINT, [_, function, name @ ..]) => {
                let name = name.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
                names.insert(*function, name.collect::<Vec<_>>());
            }
            (OP_DECORATE, &[id, NON_WRITABLE] | &[id, PARAMETER_ATTRIBUTE, NO_WRITE]) => {
                narrow(&mut allowed, id, Mode::READ)
            }
            (OP_DECORATE, &[id, NON_READABLE]) => narrow(&mut allowed, id, Mode::WRITE),
            (OP_DECORATE, &[id, PARAMETER_ATTRIBUTE, NO_READ_WRITE]) => {
                narrow(&mut allowed, id, Mode::READ.and(Mode::WRITE))
            }
            (OP_DECORATE, &[id, PACKED]) => _ = types.packed.insert(id),
            (OP_GROUP_DECORATE, [group, ids @ ..]) => {
                if types.packed.contains(group) {
                    types.packed.extend(ids);
                }
                if let Some(&mode) = allowed.get(group) {
                    ids.iter().for_each(|&id| narrow(&mut allowed, id, mode));
                }
            }
            (OP_FUNCTION, [_, function, ..]) => {
                kernel = names.remove(function).inspect(|name| _ = found.insert(name.clone(), Vec::new()))
            }
            (OP_FUNCTION_PARAMETER, [kind, id]) => {
                let Some(parameters) = kernel.as_ref().and_then(|name| found.get_mut(name)) else { continue };
                let (bytes, mode) = types
                    .all
                    .get(kind)
                    .map_or((None, None), |known| (known.as_parameter.bytes, known.as_parameter.mode));
                // What is said of a structure that is passed by value does not bind the pointers in it.
                let mode = mode.map(|mode| mode.and(allowed.get(id).copied().unwrap_or(Mode::BOTH)));
                parameters.push(Parameter { bytes, mode });
            }
            (code, operands) => _ = types.add(code, operands),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `k(global *, global * NoWrite by a group, constant *, {char[3], *, char} NoWrite, global * NonReadable)`.
    fn module() -> Vec<u8> {
        assemble(&[
            (15, &[6, 1, u32::from(b'k')]),
            (71, &[30, 38, 6]),
            (74, &[30, 21, 23]),
            (71, &[24, 25]),
            (32, &[10, 5, 2]),
            (32, &[11, 0, 2]),
            (21, &[13, 8, 0]),
            (43, &[13, 14, 3]),
            (28, &[15, 13, 14]),
            (30, &[16, 15, 10, 13]),
            (32, &[12, 7, 16]),
            (54, &[3, 1, 0, 4]),
            (55, &[10, 20]),
            (55, &[10, 21]),
            (55, &[11, 22]),
            (55, &[12, 23]),
            (55, &[10, 24]),
            (54, &[3, 5, 0, 4]),
            (55, &[10, 25]),
        ])
    }

    fn assemble(instructions: &[(u32, &[u32])]) -> Vec<u8> {
        let mut words = vec![MAGIC, 0x10000, 0, 40, 0];
        for (code, operands) in instructions {
            words.push((operands.len() as u32 + 1) << 16 | code);
            words.extend(*operands);
        }
        words.into_iter().flat_map(u32::to_ne_bytes).collect()
    }

    #[test]
    fn decorations_and_storage_classes_narrow_only_a_kernels_pointers() {
        let pointer = |mode| Parameter { bytes: Some(8), mode: Some(mode) };
        let structure = Parameter { bytes: Some(24), mode: None };
        let expected =
            [pointer(Mode::BOTH), pointer(Mode::READ), pointer(Mode::READ), structure, pointer(Mode::WRITE)];
        assert_eq!(signatures(&module()), [(b"k".to_vec(), expected.into())].into());
    }

    /// `k(packed {char, long}, the same packed by a group, {char, the first})`.
    #[test]
    fn a_packed_structure_has_no_padding_and_asks_for_none() {
        let module = assemble(&[
            (15, &[6, 1, u32::from(b'k')]),
            (71, &[12, 10]),
            (71, &[30, 10]),
            (74, &[30, 13]),
            (21, &[10, 8, 0]),
            (21, &[11, 64, 0]),
            (30, &[12, 10, 11]),
            (30, &[13, 10, 11]),
            (30, &[14, 10, 12]),
            (54, &[3, 1, 0, 4]),
            (55, &[12, 20]),
            (55, &[13, 21]),
            (55, &[14, 22]),
        ]);
        let sizes: Vec<_> = signatures(&module)[&b"k"[..]].iter().map(|parameter| parameter.bytes).collect();
        assert_eq!(sizes, [Some(9), Some(9), Some(10)]);
    }

    #[test]
    fn a_damaged_module_is_read_to_an_end() {
        for at in 0..module().len() {
            assert!(signatures(&module()[..at]).len() <= 1);
            for byte in [0, 0xff] {
                let mut damaged = module();
                damaged[at] = byte;
                assert!(signatures(&damaged).len() <= 1);
            }
        }
    }
}
