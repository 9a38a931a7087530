//! When a finding is at stake, and so a copy is worth a look.
//!
//! Results that a kernel has just made are never suspect, though they may equal the last: no program could have known.

use std::collections::BTreeSet;

use xpuprof_api::Handle;
use xpuprof_wire::record::Verdict;

use super::buffers::{BufferId, End, Place};
use super::ledger::{Download, Ledger, Moment, Part, Source};
use super::step::{Op, Spot};

/// Bytes that a look can get at.
#[derive(Clone, Copy)]
pub enum Bytes {
    Host(u64),
    /// With the device that has them, or null for the queue's.
    Device(Spot, Handle),
}

#[derive(Clone, Copy)]
pub struct Suspicion {
    /// What the copy is, if `pair` are equal.
    pub verdict: Verdict,
    pub pair: [Bytes; 2],
    /// The copy that brought the data to the host.
    pub outward: Option<u64>,
    /// The buffer that the second of `pair` is in, if that is not the copy's own destination.
    pub holder: Option<(Spot, Place)>,
}

/// What the earlier steps of one call may write. A look comes before them all, so it cannot tell of that.
#[derive(Default)]
pub struct Written {
    buffers: BTreeSet<BufferId>,
    host: bool,
    all: bool,
}

impl Written {
    pub fn add(&mut self, ledger: &Ledger, op: &Op) {
        // A kernel counts as a writer of all that it takes: a finding must not rest on a declaration.
        let is_launch = matches!(op, Op::Launch { .. });
        let taken = ledger.buffers.taken_by(op).into_iter();
        self.buffers.extend(taken.filter(|(_, mode)| mode.writes || is_launch).map(|(buffer, _)| buffer));
        self.all |= ledger.is_indirect(op) || matches!(op, Op::Unknown) || is_launch && ledger.is_disordered;
        self.host |= match op {
            Op::Copy { to, .. } | Op::Fill { to, .. } => matches!(ledger.buffers.resolve(*to), End::Host(_)),
            Op::Touch(spots) => !spots.is_empty(),
            _ => true,
        };
    }

    fn spares(&self, end: End) -> bool {
        !self.all
            && match end {
                End::Host(_) => !self.host,
                End::Device(place) => !self.buffers.contains(&place.buffer),
                End::Foreign => false,
            }
    }
}

/// Whether two devices are known to be two.
fn differ(one: Handle, other: Handle) -> bool {
    one != other && one != Handle::NULL && other != Handle::NULL
}

impl Ledger {
    /// What a copy may turn out to be, the likelier first. `hash` is of its source, if that is the host's.
    pub(super) fn suspect(
        &self,
        from: Spot,
        to: Spot,
        bytes: u64,
        hash: Option<u64>,
        written: &Written,
    ) -> Vec<Suspicion> {
        let ends = [from, to].map(|spot| self.buffers.resolve(spot));
        let fits = |end| match end {
            End::Device(Place { buffer, offset }) => {
                offset.checked_add(bytes).is_some_and(|end| end <= self.buffers[buffer].bytes)
            }
            _ => true,
        };
        if bytes == 0 || !ends.into_iter().all(|end| written.spares(end) && fits(end)) {
            return Vec::new();
        }
        let pair = [from, to].map(|spot| self.bytes_at(spot));
        let plain = |verdict| Suspicion { verdict, pair, outward: None, holder: None };
        match ends {
            [End::Host(address), End::Device(place)] if hash.is_some() => {
                let trip = self
                    .downloads
                    .iter()
                    .rev()
                    .find(|download| self.goes_back(download, address, place, bytes, hash));
                let back = trip.map(|trip| Suspicion { outward: Some(trip.copy), ..plain(Verdict::Return) });
                let again = self.was_uploaded(address, place, bytes, hash).then(|| plain(Verdict::Redundant));
                match trip.zip(back) {
                    Some((trip, back)) if trip.place == place => vec![back],
                    Some((trip, back)) if written.spares(End::Device(trip.place)) => {
                        let (pair, holder) =
                            ([pair[0], self.bytes_at(trip.spot)], Some((trip.spot, trip.place)));
                        again.into_iter().chain([Suspicion { pair, holder, ..back }]).collect()
                    }
                    _ => again.into_iter().collect(),
                }
            }
            [End::Device(place), End::Host(address)] => {
                self.host_has(place, address, bytes).then(|| plain(Verdict::Redundant)).into_iter().collect()
            }
            [End::Device(from), End::Device(to)] => {
                self.moved_before(from, to, bytes).map(plain).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    fn bytes_at(&self, spot: Spot) -> Bytes {
        match self.buffers.resolve(spot) {
            End::Device(Place { buffer, .. }) if !self.buffers[buffer].roams => {
                Bytes::Device(spot, self.buffers[buffer].device)
            }
            End::Device(_) | End::Foreign => Bytes::Device(spot, Handle::NULL),
            End::Host(address) => Bytes::Host(address),
        }
    }

    /// The part that holds all of these bytes, and how far into it they start.
    fn part(&self, Place { buffer, offset }: Place, bytes: u64) -> Option<(&Part, u64)> {
        let (start, part) = self.buffers[buffer].history.parts.range(..=offset).next_back()?;
        ((offset - start).saturating_add(bytes) <= part.bytes).then_some((part, offset - start))
    }

    fn are_apart(&self, one: Place, other: Place) -> bool {
        differ(self.buffers[one.buffer].device, self.buffers[other.buffer].device)
    }

    /// Where the chain of copies between buffers that led to `place` began.
    pub(super) fn origin(&self, place: Place, bytes: u64) -> Place {
        match self.part(place, bytes) {
            Some((Part { source: Source::Device { origin, .. }, .. }, into)) => {
                Place { offset: origin.offset + into, ..*origin }
            }
            _ => place,
        }
    }

    /// `redundant-copy`, to a device: the last copy there had this hash, or was of a larger block around the source.
    fn was_uploaded(&self, address: u64, place: Place, bytes: u64, hash: Option<u64>) -> bool {
        self.part(place, bytes).is_some_and(|(part, into)| match part.source {
            Source::Host { hash: before, .. } if part.bytes == bytes => before == hash,
            Source::Host { address: start, .. } => start + into == address,
            Source::Device { .. } => false,
        })
    }

    /// `redundant-copy`, to the host: a copy has joined the two before, and no command may have written since.
    fn host_has(&self, place: Place, address: u64, bytes: u64) -> bool {
        let downloaded = self.downloads.iter().rev().find(|download| download.address == address);
        let downloaded = downloaded.filter(|download| download.place == place && download.bytes >= bytes);
        let uploaded = self.part(place, bytes).filter(
            |(part, into)| matches!(part.source, Source::Host { address: start, .. } if start + into == address),
        );
        let since = downloaded.map(|download| download.at).max(uploaded.map(|(part, _)| part.at));
        since.is_some_and(|since| !self.may_be_written(place.buffer, since))
    }

    /// `round-trip`: a copy to `place` may be taking back what `download` brought. Equal bytes alone, such as zeroes,
    /// prove no trip: they must return to where they were, or leave from where they arrived.
    fn goes_back(
        &self,
        download: &Download,
        address: u64,
        place: Place,
        bytes: u64,
        hash: Option<u64>,
    ) -> bool {
        let is_near = || {
            self.buffers.resolve(download.spot) == End::Device(download.place)
                && self.buffers[download.place.buffer].context == self.buffers[place.buffer].context
                && !self.are_apart(download.place, place)
        };
        download.bytes == bytes
            && match download.hash {
                Some(_) if download.hash != hash => false,
                Some(_) if download.place == place => true,
                _ => download.address == address && (download.place == place || is_near()),
            }
    }

    /// `access-mode`, or `redundant-copy` between buffers: both ends have had their bytes from one origin.
    fn moved_before(&self, from: Place, to: Place, bytes: u64) -> Option<Verdict> {
        let arrival = |place| match self.part(place, bytes)?.0 {
            &Part { source: Source::Device { sender, .. }, at, .. } => Some((at, sender)),
            _ => None::<(Moment, Handle)>,
        };
        let (since, _) =
            arrival(from).max(arrival(to)).filter(|_| self.origin(from, bytes) == self.origin(to, bytes))?;
        let source = &self.buffers[from.buffer];
        let was_lent =
            |(at, sender)| at == since && source.history.launched > at && differ(sender, source.device);
        if self.are_apart(from, to) && arrival(from).is_some_and(was_lent) {
            return Some(Verdict::Unchanged);
        }
        (!self.may_be_written(from.buffer, since)).then_some(Verdict::Redundant)
    }
}
