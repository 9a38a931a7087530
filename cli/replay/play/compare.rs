//! Whether a live call is a recorded one, by walking both along the schema.
//!
//! Handles and pointers into allocations are compared by what they stand for. Other addresses differ from run to run,
//! so only whether they are null counts.

use xpuprof_api::plan::ROLES;
use xpuprof_api::schema::{Count, Field, Form, Type};
use xpuprof_replay_wire::entry::MemoryKind;
use xpuprof_wire::pieces::{find_piece, number_at};

use super::memory::AddressSpace;
use super::objects::Objects;
use crate::backends::effect;
use crate::backends::replay_rules::Effect;
use crate::call::{CapturedCall, Parent};

/// Pointers in a row. The library copies no deeper.
const MAX_DEPTH: usize = 16;
/// A number in this range is taken for an address of the host's.
const HOST_ADDRESSES: std::ops::Range<u64> = 0x5000_0000_0000..0x1_0000_0000_0000;

/// What may differ.
#[derive(Clone, Copy, Default)]
pub struct Tolerance {
    /// Which events and which device memory a runtime has recycled.
    pub races: bool,
    /// The values of kernels' arguments, patterns and build options.
    pub data: bool,
    /// A kernel's arguments that may be structs, whose padding a compiler leaves as it finds it.
    pub padding: bool,
    /// A forked child's handles, which it had from its parent.
    pub inherited: bool,
    /// How much room a query has.
    pub room: bool,
}

#[derive(Clone, Copy)]
pub enum Difference {
    Function,
    /// The one at this index.
    Argument(usize),
    /// The kernel's argument at this index, which the launch takes along.
    Value(usize),
    /// What the call's sources hold.
    Data,
}

/// What follows if the calls are taken to be the same.
#[derive(Default)]
pub struct Match {
    /// Live handles, and the recorded ones that they stand for from now on.
    pub bindings: Vec<(u64, u64)>,
}

pub struct Comparison<'a> {
    pub live: CapturedCall<'a>,
    pub recorded: CapturedCall<'a>,
    pub objects: &'a Objects,
    pub space: &'a AddressSpace,
    pub tolerance: Tolerance,
}

/// The live one, and the recorded one.
type Both<T> = [T; 2];

impl Comparison<'_> {
    pub fn run(&self) -> Result<Match, Difference> {
        if self.live.function != self.recorded.function {
            return Err(Difference::Function);
        }
        let (roles, mut matched) = (&ROLES[usize::from(self.live.function)], Match::default());
        let is_pooled_signal = effect(self.live) == Some(Effect::SignalEvent { is_pooled: true });
        let parents = [self.live.parent(), self.recorded.parent()];
        for (index, field) in self.live.layout.fields.iter().enumerate() {
            let at = field.offset as u8;
            let words = parents.map(|parent| parent.word(field).unwrap_or(0));
            let is_free = match (roles.query, roles.waits) {
                (Some(query), _) if at == query.filled => true,
                (Some(query), _)
                    if self.tolerance.room && (at == query.array || field.offset == query.room.offset) =>
                {
                    true
                }
                (_, Some((count, array))) if self.tolerance.races && (at == count || at == array) => true,
                _ => false,
            };
            let signals = roles.event == Some(at) || is_pooled_signal;
            let is_recycled = self.tolerance.races && signals && field.form == Form::Value;
            if is_recycled && !words.contains(&0) && self.objects.get(words[0]).is_some() {
                matched.bindings.push(words.into());
            } else if !is_free && self.field(parents, field, 0, &mut matched).is_none() {
                return Err(Difference::Argument(index));
            }
        }
        Ok(matched)
    }

    fn pieces(&self, [live, recorded]: Both<u64>) -> Both<Option<&[u8]>> {
        [find_piece(self.live.before, live), find_piece(self.recorded.before, recorded)]
    }

    /// `Some` if it is the same in both.
    fn field(&self, parents: Both<Parent>, field: &Field, depth: usize, matched: &mut Match) -> Option<()> {
        let size = self.live.schema.size_of(field.kind);
        let inline = |length: usize| {
            let [live, recorded] =
                parents.map(|parent| parent.bytes.get(field.offset.into()..)?.get(..length));
            Some([live?, recorded?])
        };
        let count = match field.form {
            Form::Status => return Some(()),
            _ if matches!(field.name, "user_data" | "pUserData" | "timeout" | "stype") => return Some(()),
            Form::Value => return self.value(field, field.kind, inline(size)?, depth, matched),
            Form::Array(count) => return inline(size * usize::from(count)).filter(|[a, b]| a == b).map(drop),
            Form::In(count) | Form::InOut(count) | Form::Out(count) => count,
        };
        let addresses = [parents[0].word(field)?, parents[1].word(field)?];
        let counts = [self.live, self.recorded]
            .into_iter()
            .zip(parents)
            .map(|(call, parent)| CapturedCall { after: None, ..call }.count(parent, count));
        if counts.into_iter().all(|count| count == Some(0)) {
            return Some(());
        }
        if addresses.contains(&0) {
            return (addresses[0] == addresses[1]).then_some(());
        }
        let [Some(live), Some(recorded)] = self.pieces(addresses) else { return Some(()) };
        match (field.form, field.kind) {
            (Form::Out(_), Type::Struct(_)) => self.same_chain([live, recorded]),
            (Form::Out(_), _) => Some(()),
            // It counts only as the room of an array that is there.
            (Form::InOut(_), _) => {
                let place = parents[0].fields.iter().position(|other| other.name == field.name)? as u8;
                let has_array = |other: &Field| {
                    other.form == Form::Out(Count::Pointee(place)) && parents[0].word(other) != Some(0)
                };
                (!parents[0].fields.iter().any(has_array) || live == recorded).then_some(())
            }
            (_, Type::Source) => Some(()),
            (_, Type::Byte | Type::Answer) => {
                self.opaque([live, recorded], matches!(field.name, "arg_value" | "pArgValue")).then_some(())
            }
            // The lengths of sources are in their digest.
            _ if field.name == "lengths" || field.name == "inputSizes" => Some(()),
            _ => {
                // A piece is the longest of those that start at its address.
                let wanted = self
                    .live
                    .count(parents[0], count)
                    .map_or(usize::MAX, |count| (count as usize).saturating_mul(size));
                // A driver reads no further than a handle that is none, as when the count is too high.
                let is_none = |handle: &[u8; 8]| self.objects.get(u64::from_le_bytes(*handle)).is_none();
                let checks = matches!(field.kind, Type::Handle(_)) && !self.tolerance.inherited;
                let end = live.as_chunks().0.iter().position(is_none).filter(|_| checks);
                let wanted = end.map_or(wanted, |index| wanted.min((index + 1) * size));
                let [live, recorded] = [live, recorded].map(|piece| &piece[..piece.len().min(wanted)]);
                (live.len() == recorded.len()).then_some(())?;
                let mut pairs = live.chunks_exact(size.max(1)).zip(recorded.chunks_exact(size.max(1)));
                pairs.try_for_each(|(a, b)| self.value(field, field.kind, [a, b], depth + 1, matched))
            }
        }
    }

    /// Whether two structs for answers ask for the same. Programs often leave the first one's type unset.
    fn same_chain<'a>(&'a self, mut links: Both<&'a [u8]>) -> Option<()> {
        for depth in 0..MAX_DEPTH {
            let kinds = links.map(|link| {
                number_at(link, 0, 4).filter(|&kind| self.live.schema.announced_by(kind).is_some())
            });
            if kinds[0] != kinds[1] && (depth > 0 || !kinds.contains(&None)) {
                return None;
            }
            let next = links.map(|link| number_at(link, 8, 8).unwrap_or(0));
            links = match self.pieces(next) {
                _ if kinds.contains(&None) && depth == 0 || next == [0; 2] => break,
                _ if next.contains(&0) => return None,
                [Some(live), Some(recorded)] => [live, recorded],
                _ => break,
            };
        }
        Some(())
    }

    fn value(
        &self,
        field: &Field,
        kind: Type,
        bytes: Both<&[u8]>,
        depth: usize,
        matched: &mut Match,
    ) -> Option<()> {
        let words = bytes.map(|bytes| number_at(bytes, 0, 8).unwrap_or(0));
        let is_same = match kind {
            _ if depth > MAX_DEPTH => true,
            Type::Struct(layout) => {
                let fields = self.live.schema.layouts[usize::from(layout)].fields;
                let parents = bytes.map(|bytes| Parent { fields, bytes });
                return fields.iter().try_for_each(|field| self.field(parents, field, depth + 1, matched));
            }
            Type::Handle(_) => self.same_handle(words, matched),
            Type::Address | Type::Text | Type::Chain if words.contains(&0) => words[0] == words[1],
            Type::Address => self.same_address(words, field.name == "arg_value"),
            Type::Text => {
                let [live, recorded] = self.pieces(words).map(Option::unwrap_or_default);
                let is_options = matches!(field.name, "options" | "pBuildFlags");
                live == recorded
                    || is_options
                        && (self.tolerance.data || without_folders(live).eq(without_folders(recorded)))
            }
            Type::Chain => {
                let [Some(live), Some(recorded)] = self.pieces(words) else { return Some(()) };
                let kind = number_at(live, 0, 4).filter(|&kind| number_at(recorded, 0, 4) == Some(kind))?;
                return match self
                    .live
                    .schema
                    .announced_by(kind)
                    .filter(|&kind| recorded.len() >= self.live.schema.size_of(kind))
                {
                    Some(kind) => self.value(field, kind, [live, recorded], depth + 1, matched),
                    None => self.value(
                        field,
                        Type::Chain,
                        [live.get(8..)?, recorded.get(8..)?],
                        depth + 1,
                        matched,
                    ),
                };
            }
            Type::Property => self.same_word(words),
            _ => bytes[0] == bytes[1] || self.tolerance.data && matches!(field.name, "length" | "inputSize"),
        };
        is_same.then_some(())
    }

    fn same_handle(&self, [live, recorded]: Both<u64>, matched: &mut Match) -> bool {
        match self.objects.get(live) {
            Some(object) => object.recorded == recorded && recorded != 0,
            None if live == 0 || recorded == 0 => live == recorded,
            // Neither came from the driver in this process.
            None => {
                let is_same = self.objects.find(recorded).is_none();
                matched.bindings.extend((is_same && self.tolerance.inherited).then_some((live, recorded)));
                is_same
            }
        }
    }

    /// Where threads race, a pool hands out its blocks in another order. That matters only if a kernel writes one
    /// that the host can see.
    fn same_address(&self, [live, recorded]: Both<u64>, is_for_kernel: bool) -> bool {
        match self.space.find(live) {
            Some((made, _))
                if self.tolerance.races && (made.kind == MemoryKind::Device || !is_for_kernel) =>
            {
                recorded != 0
            }
            Some((_, stands_for)) => stands_for == recorded,
            None => true,
        }
    }

    /// A word whose type only the program knows.
    fn same_word(&self, words @ [live, recorded]: Both<u64>) -> bool {
        match (self.objects.get(live), self.space.find(live)) {
            (Some(object), _) => object.recorded == recorded,
            (_, Some(_)) => live == recorded || self.same_address(words, true),
            _ => live == recorded || words.iter().all(|word| HOST_ADDRESSES.contains(word)),
        }
    }

    /// A kernel's argument, or a pattern.
    pub fn opaque(&self, [live, recorded]: Both<&[u8]>, is_for_kernel: bool) -> bool {
        let may_be_struct = is_for_kernel && ![2, 4, 8].contains(&live.len());
        live.chunks(8).zip(recorded.chunks(8)).all(|(a, b)| match [a, b].map(|word| number_at(word, 0, 8)) {
            [Some(a), Some(b)]
                if (self.objects.get(a).is_some() || self.space.find(a).is_some()) && !may_be_struct =>
            {
                self.same_word([a, b])
            }
            _ if self.tolerance.data || self.tolerance.padding && may_be_struct => true,
            [Some(a), Some(b)] => self.same_word([a, b]),
            _ => a == b,
        })
    }
}

/// Build options but for the folders of headers, which differ from machine to machine.
fn without_folders(options: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut follows_flag = false;
    let words =
        options.split(|byte| byte.is_ascii_whitespace() || *byte == 0).filter(|word| !word.is_empty());
    words
        .filter(move |&word| !std::mem::replace(&mut follows_flag, word == b"-I") && !word.starts_with(b"-I"))
}
