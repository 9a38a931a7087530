//! Copies a call's arguments and the memory that they lead to, by the entry point's plan, and interprets nothing.
//!
//! The result is pieces of memory under their addresses, from which a reader with the schema can follow every
//! pointer. What could not be read is absent, and what is over a limit is cut short. No byte is read that the API
//! does not promise to be there.

use std::sync::Arc;
use xpuprof_api::plan::{Extent, Number, Plan, PointerField, Query};
use xpuprof_api::schema::Type;
use xpuprof_wire::pieces::{ARGUMENTS, add_piece, find_piece, number_at, pieces};

use super::backend;
use crate::intercept::arguments::Arguments;
use crate::sys::probe::Probe;
use crate::sys::valgrind;
use crate::transport::process::Process;

/// How much to copy.
#[derive(Clone, Copy)]
struct Limits {
    elements: usize,
    /// Of a string, or of an array of bytes.
    bytes: usize,
    /// With this much copied, no more pointers are followed.
    total: usize,
}

const TO_SHOW: Limits = Limits { elements: 64, bytes: 4096, total: 64 << 10 };
const TO_REPLAY: Limits = Limits { elements: 1 << 20, bytes: 16 << 20, total: 32 << 20 };
/// Of a list of properties.
const MAX_WORDS: usize = 64;
/// Of a program's text.
const MAX_SOURCE: usize = 64;
/// Pointers in a row. A chain may be a ring.
const MAX_DEPTH: usize = 16;

/// For an API in which a launch may carry its kernel's arguments, and not their sizes.
pub trait InlineArguments {
    /// Comes before a call, after which another thread may be given the handle that it destroys.
    fn forget(&self, process: &Process, arguments: Arguments);

    /// # Safety
    /// The call has succeeded.
    unsafe fn learn(&self, process: &Process, arguments: Arguments) -> Option<()>;

    /// If the call is such a launch, the address of its array of pointers, and the size of the value behind each.
    fn find(&self, process: &Process, arguments: Arguments) -> Option<(usize, Arc<[u32]>)>;
}

pub struct Capture {
    plan: Plan,
    leads: &'static [PointerField],
    /// As the program gave them.
    arguments: Vec<u8>,
    probe: Probe,
    pieces: Vec<u8>,
    limits: Limits,
    /// The last struct in a chain whose type has no layout.
    pub unknown_link: Option<u32>,
    /// The arguments of a kernel whose launch takes them along, where their sizes are known.
    pub values: Vec<Vec<u8>>,
}

impl Capture {
    /// Copies the arguments, and what the driver will read through them.
    pub fn before(arguments: Arguments, process: &Process) -> Self {
        Self::new(arguments, process, TO_SHOW, |lead| lead.read)
    }

    /// As `before`, with nothing cut short, and with the structs for answers, whose chains the driver reads.
    pub fn whole(arguments: Arguments, process: &Process) -> Self {
        Self::new(arguments, process, TO_REPLAY, |lead| lead.read || matches!(lead.kind, Type::Struct(_)))
    }

    fn new(call: Arguments, process: &Process, limits: Limits, wanted: fn(&PointerField) -> bool) -> Self {
        let (plan, layout) = Plan::of(call.function);
        let (size, leads) = plan.layout(layout);
        let mut probe = Probe::new();
        let arguments = probe.copy(call.address() as usize, size);
        let (mut pieces, values) = (Vec::with_capacity(512), Vec::new());
        add_piece(&mut pieces, ARGUMENTS, &arguments);
        let mut capture = Self { plan, leads, arguments, probe, pieces, limits, unknown_link: None, values };
        capture.follow_arguments(wanted);
        let inline = backend::of(call.function).inline_arguments();
        if let Some((array, sizes)) = inline.and_then(|inline| inline.find(process, call)) {
            capture.copy_values(array, &sizes);
        }
        capture
    }

    /// Copies an array of pointers to values of these sizes, and the values.
    fn copy_values(&mut self, array: usize, sizes: &[u32]) -> Option<()> {
        let pointers = self.copy(array, sizes.len() * size_of::<usize>(), 0)?.to_vec();
        for (&pointer, &size) in pointers.as_chunks().0.iter().zip(sizes) {
            let address = usize::from_ne_bytes(pointer);
            if size == 0 && address != 0 {
                add_piece(&mut self.pieces, address as u64, &[]);
            }
            let value = self.copy(address, size as usize, 1).unwrap_or_default().to_vec();
            self.values.push(value);
        }
        Some(())
    }

    /// Hands over what has been copied.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.pieces)
    }

    /// What the driver has written through the arguments.
    pub fn after(&mut self) -> Vec<u8> {
        // The call may have unmapped a page.
        (self.probe, self.unknown_link) = (Probe::new(), None);
        self.follow_arguments(|lead| lead.written);
        self.take()
    }

    /// Those of `after`'s pieces that differ from what it gave `earlier`: all that a failed call is known to have
    /// written.
    pub fn changed_since(&mut self, earlier: &[u8]) -> Vec<u8> {
        let (now, mut changed) = (self.after(), Vec::new());
        for (address, bytes) in
            pieces(&now).filter(|&(address, bytes)| find_piece(earlier, address) != Some(bytes))
        {
            add_piece(&mut changed, address, bytes);
        }
        changed
    }

    /// Leaves out of `after` the room that a query has not filled. Returns how many answers the driver said it had.
    pub fn narrow(&mut self, query: Query, arguments: Arguments) -> Option<u64> {
        let (offset, size) = (usize::from(query.room.offset), usize::from(query.room.size));
        let filled = number_at(Probe::new().read(arguments.word(query.filled), size), 0, size)?;
        let room = filled.min(number_at(&self.arguments, offset, size)?);
        self.arguments[offset..offset + size].copy_from_slice(&room.to_le_bytes()[..size]);
        Some(filled)
    }

    fn follow_arguments(&mut self, wanted: fn(&PointerField) -> bool) {
        let arguments = std::mem::take(&mut self.arguments);
        for lead in self.leads.iter().filter(|lead| wanted(lead)) {
            self.follow(&arguments, lead, 0);
        }
        self.arguments = arguments;
    }

    fn follow(&mut self, parent: &[u8], lead: &PointerField, depth: usize) -> Option<()> {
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
                let list = self.probe.read(word(offset)?, MAX_WORDS * size);
                // A list of the names of compute units ends with -1, which may be where a key would.
                let is_end = |pair: &[u8]| matches!(number_at(pair, 0, size), Some(0 | u64::MAX));
                let pairs = list.chunks(2 * size).position(is_end);
                pairs.map_or(MAX_WORDS, |pairs| 2 * pairs + 1) as u64
            }
        };
        let most = if size == 1 { self.limits.bytes } else { self.limits.elements };
        let elements = self.copy(word(offset)?, most.min(count as usize) * size, depth)?;
        match lead.kind {
            Type::Source => {
                let texts = elements.to_vec();
                self.copy_sources(&texts, word(offset + size)?, depth + 1);
            }
            Type::Text | Type::Struct(_) => {
                let elements = elements.to_vec();
                for element in elements.chunks_exact(size) {
                    self.look_into(element, lead.kind, depth + 1);
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Copies the start of each text. One whose length is in the array at `lengths` need not end with a NUL.
    fn copy_sources(&mut self, texts: &[u8], lengths: usize, depth: usize) {
        let lengths = self.probe.copy(lengths, texts.len());
        for (at, &text) in (0..).step_by(8).zip(texts.as_chunks().0) {
            let text = usize::from_ne_bytes(text);
            let length = match number_at(&lengths, at, 8) {
                Some(given @ 1..) => MAX_SOURCE.min(given as usize),
                _ => self.probe.read_text(text, MAX_SOURCE).len(),
            };
            self.copy(text, length, depth);
        }
    }

    /// Follows the pointers in a value that has been copied.
    fn look_into(&mut self, value: &[u8], kind: Type, depth: usize) -> Option<()> {
        let target = || number_at(value, 0, 8).map(|word| word as usize).filter(|&address| address != 0);
        match kind {
            Type::Text => {
                let length = self.probe.read_text(target()?, self.limits.bytes).len();
                self.copy(target()?, length, depth)?;
            }
            Type::Chain => {
                // A struct that we do not know still starts with its type and the next one's address.
                let link = self.probe.copy(target()?, 4);
                if let Some(layout) = self.plan.chained(number_at(&link, 0, 4)? as u32) {
                    let whole = self.copy(target()?, self.plan.layout(layout).0, depth)?.to_vec();
                    self.look_into(&whole, Type::Struct(layout), depth + 1);
                } else {
                    self.unknown_link = number_at(&link, 0, 4).map(|kind| kind as u32);
                    let link = self.copy(target()?, 16, depth)?.to_vec();
                    self.look_into(link.get(8..)?, Type::Chain, depth + 1);
                }
            }
            Type::Struct(layout) => {
                for lead in self.plan.layout(layout).1 {
                    self.follow(value, lead, depth);
                }
            }
            _ => {}
        }
        Some(())
    }

    /// A piece with no bytes stands for one that a limit has left out.
    fn copy(&mut self, address: usize, length: usize, depth: usize) -> Option<&[u8]> {
        let over = depth >= MAX_DEPTH || self.pieces.len() >= self.limits.total;
        let bytes = self.probe.read(address, if over { 0 } else { length });
        if address != 0 && (over || !bytes.is_empty()) {
            add_piece(&mut self.pieces, address as u64, bytes);
        }
        let start = self.pieces.len() - bytes.len();
        valgrind::define(&mut self.pieces[start..]);
        Some(&self.pieces[start..]).filter(|bytes| !bytes.is_empty())
    }
}
