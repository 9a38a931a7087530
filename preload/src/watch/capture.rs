//! Copies a call's arguments and the memory that they lead to, by the row's plan, and interprets nothing.
//!
//! The result is pieces of memory under their addresses, from which a reader with the schema can follow every
//! pointer. What could not be read is absent, and what is over a limit is cut short.

use xpuprof_api::plan::{Extent, Lead, Number, Plan};
use xpuprof_api::schema::Type;
use xpuprof_wire::watch::{ARGUMENTS, add_piece, number_at};

use super::Arguments;
use super::probe::Probe;

const MAX_ELEMENTS: usize = 64;
/// Of a string, or of an array of bytes.
const MAX_BYTES: usize = 4096;
/// Of a program's text.
const MAX_SOURCE: usize = 64;
/// Pointers in a row. A chain may be a ring.
const MAX_DEPTH: usize = 16;
/// With this much copied, no more pointers are followed.
const MAX_TOTAL: usize = 64 << 10;

pub struct Capture {
    plan: Plan,
    leads: &'static [Lead],
    /// As the program gave them.
    arguments: Vec<u8>,
    probe: Probe,
    pieces: Vec<u8>,
}

impl Capture {
    /// Copies the arguments, and what the driver will read through them.
    pub fn before(arguments: Arguments) -> Self {
        let (plan, layout) = Plan::of(arguments.function);
        let (size, leads) = plan.outline(layout);
        let mut probe = Probe::new();
        let arguments = probe.read(arguments.address() as usize, size).to_vec();
        let mut pieces = Vec::with_capacity(512);
        add_piece(&mut pieces, ARGUMENTS, &arguments);
        let mut capture = Self { plan, leads, arguments, probe, pieces };
        capture.follow_arguments(|lead| lead.read);
        capture
    }

    /// Hands over what has been copied.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.pieces)
    }

    /// What the driver has written through the arguments.
    pub fn after(&mut self) -> Vec<u8> {
        // The call may have unmapped a page.
        self.probe = Probe::new();
        self.follow_arguments(|lead| lead.written);
        self.take()
    }

    fn follow_arguments(&mut self, wanted: fn(&Lead) -> bool) {
        let arguments = std::mem::take(&mut self.arguments);
        for lead in self.leads.iter().filter(|lead| wanted(lead)) {
            self.follow(&arguments, lead, 0);
        }
        self.arguments = arguments;
    }

    fn follow(&mut self, parent: &[u8], lead: &Lead, depth: usize) -> Option<()> {
        let (offset, size) = (usize::from(lead.offset), usize::from(lead.size));
        let word = |offset: usize| number_at(parent, offset, 8).map(|word| word as usize);
        let count = match lead.extent {
            Extent::Inline => return self.look_into(parent.get(offset..offset + size)?, lead.kind, depth),
            _ if word(offset)? == 0 => return None,
            Extent::Fixed(count) => count.into(),
            Extent::Sibling(Number { offset, size }) => number_at(parent, offset.into(), size.into())?,
            Extent::Pointee(Number { offset, size }) => {
                number_at(self.probe.read(word(offset.into())?, size.into()), 0, size.into())?
            }
            Extent::Terminated => {
                let list = self.probe.read(word(offset)?, MAX_ELEMENTS * size);
                let pairs = list.chunks(2 * size).position(|pair| number_at(pair, 0, size) == Some(0));
                pairs.map_or(MAX_ELEMENTS, |pairs| 2 * pairs + 1) as u64
            }
        };
        let most = if size == 1 { MAX_BYTES } else { MAX_ELEMENTS };
        let elements = self.copy(word(offset)?, most.min(count as usize) * size, depth)?;
        if matches!(lead.kind, Type::Text | Type::Source | Type::Struct(_)) {
            for element in elements.chunks_exact(size) {
                self.look_into(element, lead.kind, depth + 1);
            }
        }
        Some(())
    }

    /// Follows the pointers in a value that has been copied.
    fn look_into(&mut self, value: &[u8], kind: Type, depth: usize) -> Option<()> {
        let target = || number_at(value, 0, 8).map(|word| word as usize).filter(|&address| address != 0);
        match kind {
            Type::Text | Type::Source => {
                let limit = if kind == Type::Text { MAX_BYTES } else { MAX_SOURCE };
                let length = self.probe.read_text(target()?, limit).len();
                self.copy(target()?, length, depth)?;
            }
            Type::Chain => {
                // A struct that we do not know still starts with its type and the next one's address.
                let link = self.probe.read(target()?, 16);
                if let Some(layout) = self.plan.chained(number_at(link, 0, 4)? as u32) {
                    let whole = self.copy(target()?, self.plan.outline(layout).0, depth)?;
                    self.look_into(whole, Type::Struct(layout), depth + 1);
                } else {
                    let link = self.copy(target()?, 16, depth)?;
                    self.look_into(link.get(8..)?, Type::Chain, depth + 1);
                }
            }
            Type::Struct(layout) => {
                for lead in self.plan.outline(layout).1 {
                    self.follow(value, lead, depth);
                }
            }
            _ => {}
        }
        Some(())
    }

    /// A piece with no bytes stands for one that a limit has left out.
    fn copy<'a>(&mut self, address: usize, length: usize, depth: usize) -> Option<&'a [u8]> {
        let over = depth >= MAX_DEPTH || self.pieces.len() >= MAX_TOTAL;
        let bytes = self.probe.read(address, if over { 0 } else { length });
        if over || !bytes.is_empty() {
            add_piece(&mut self.pieces, address as u64, bytes);
        }
        Some(bytes).filter(|bytes| !bytes.is_empty())
    }
}
