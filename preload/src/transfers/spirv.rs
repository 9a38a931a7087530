//! What a SPIR-V module declares of the buffers that its kernels take.
//!
//! One pass is enough: entry points and decorations come before types, and types before functions.

use std::collections::BTreeMap;

use xpuprof_wire::transfers::Mode;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

const OP_ENTRY_POINT: u32 = 15;
const OP_TYPE_POINTER: u32 = 32;
const OP_FUNCTION: u32 = 54;
const OP_FUNCTION_PARAMETER: u32 = 55;
const OP_DECORATE: u32 = 71;
const OP_GROUP_DECORATE: u32 = 74;
const OP_TYPE_UNTYPED_POINTER: u32 = 4417;

const CONSTANT_MEMORY: u32 = 0;
const GLOBAL_MEMORY: u32 = 5;

const NON_WRITABLE: u32 = 24;
const NON_READABLE: u32 = 25;
const PARAMETER_ATTRIBUTE: u32 = 38;
const NO_WRITE: u32 = 6;
const NO_READ_WRITE: u32 = 7;

/// By a kernel's name, and then by index, its parameters that point to buffers.
pub type Signatures = BTreeMap<Vec<u8>, BTreeMap<u32, Mode>>;

/// Reads as far as the module makes sense.
pub fn signatures(module: &[u8]) -> Signatures {
    let words: Vec<_> = module.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    let mut rest = words.get(HEADER_WORDS..).filter(|_| words[0] == MAGIC).unwrap_or_default();
    let (mut names, mut found) = (BTreeMap::new(), Signatures::new());
    // What decorations leave to each id, and what each type of pointer does.
    let (mut allowed, mut pointers) = (BTreeMap::<u32, Mode>::new(), BTreeMap::new());
    let (mut kernel, mut index) = (None::<Vec<u8>>, 0);
    let narrow = |allowed: &mut BTreeMap<_, Mode>, id, mode: Mode| {
        allowed.entry(id).and_modify(|known| *known = known.and(mode)).or_insert(mode);
    };
    while let Some([first, operands @ ..]) =
        rest.first().and_then(|word| rest.split_off(..(word >> 16) as usize))
    {
        match (first & 0xffff, operands) {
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
            (OP_GROUP_DECORATE, [group, ids @ ..]) => {
                if let Some(&mode) = allowed.get(group) {
                    ids.iter().for_each(|&id| narrow(&mut allowed, id, mode));
                }
            }
            (OP_TYPE_POINTER | OP_TYPE_UNTYPED_POINTER, &[id, CONSTANT_MEMORY, ..]) => {
                _ = pointers.insert(id, Mode::READ)
            }
            (OP_TYPE_POINTER | OP_TYPE_UNTYPED_POINTER, &[id, GLOBAL_MEMORY, ..]) => {
                _ = pointers.insert(id, Mode::BOTH)
            }
            (OP_FUNCTION, [_, function, ..]) => (kernel, index) = (names.remove(function), 0),
            (OP_FUNCTION_PARAMETER, [kind, id]) => {
                // What is said of a structure that is passed by value does not bind the pointers in it.
                if let Some((name, mode)) = kernel.as_ref().zip(pointers.get(kind)) {
                    let mode = mode.and(allowed.get(id).copied().unwrap_or(Mode::BOTH));
                    found.entry(name.clone()).or_default().insert(index, mode);
                }
                index += 1;
            }
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `k(global *, global * NoWrite by a group, constant *, a structure NoWrite, global * NonReadable)`.
    fn module() -> Vec<u8> {
        let instructions: &[(u32, &[u32])] = &[
            (15, &[6, 1, u32::from(b'k')]),
            (71, &[30, 38, 6]),
            (74, &[30, 21, 23]),
            (71, &[24, 25]),
            (32, &[10, 5, 2]),
            (32, &[11, 0, 2]),
            (32, &[12, 7, 2]),
            (54, &[3, 1, 0, 4]),
            (55, &[10, 20]),
            (55, &[10, 21]),
            (55, &[11, 22]),
            (55, &[12, 23]),
            (55, &[10, 24]),
            (54, &[3, 5, 0, 4]),
            (55, &[10, 25]),
        ];
        let mut words = vec![MAGIC, 0x10000, 0, 40, 0];
        for (code, operands) in instructions {
            words.push((operands.len() as u32 + 1) << 16 | code);
            words.extend(*operands);
        }
        words.into_iter().flat_map(u32::to_ne_bytes).collect()
    }

    #[test]
    fn decorations_and_storage_classes_narrow_only_a_kernels_pointers() {
        let expected = [(0, Mode::BOTH), (1, Mode::READ), (2, Mode::READ), (4, Mode::WRITE)];
        assert_eq!(signatures(&module()), [(b"k".to_vec(), expected.into())].into());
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
