//! Picks the copies that may be wasted, and so are worth a readback.
//!
//! A result that a kernel has computed again is no candidate for being equal to the last: no program could have
//! known that.

use std::collections::BTreeSet;

use xpuprof_api::Handle;
use xpuprof_wire::record::Verdict;

use super::buffers::{BufferId, End, Place};
use super::ledger::{Download, Ledger, Part, Sequence, Source};
use super::step::{MemoryRef, Op};

/// Fewer bytes than this may be alike by chance, as flags and counters are.
const SIGNIFICANT_BYTES: u64 = 1 << 10;

/// Bytes that a readback can get at.
#[derive(Clone, Copy)]
pub enum Bytes {
    Host(u64),
    /// `device` has them, or is null for the queue's.
    Device {
        spot: MemoryRef,
        buffer: BufferId,
        device: Handle,
    },
}

#[derive(Clone, Copy)]
pub struct Candidate {
    /// What the copy is, if `pair` are equal.
    pub verdict: Verdict,
    pub pair: [Bytes; 2],
    /// The copy that brought the data to the host.
    pub outward: Option<u64>,
    /// The download from the buffer that the second of `pair` is in, if that is not the copy's own destination.
    pub holder: Option<Download>,
    /// Only their likeness links the two, so bytes that are all one value, such as zeroes, prove nothing.
    pub needs_variety: bool,
}

/// What the earlier steps of one call may write. A readback comes before them all, so it cannot tell of that.
#[derive(Default)]
pub struct Written {
    buffers: BTreeSet<BufferId>,
    /// One of them is exposed. Others that are may adjoin it, as virtual mappings do, or be the same memory.
    exposed: bool,
    host: bool,
    all: bool,
}

impl Written {
    pub fn at_first(all: bool) -> Self {
        Self { all, ..Self::default() }
    }

    pub fn add(&mut self, ledger: &Ledger, op: &Op) {
        // A kernel counts as a writer of all that it takes: a finding must not rest on a declaration.
        let is_launch = matches!(op, Op::Launch { .. });
        let taken = ledger.buffers.taken_by(op).into_iter();
        for (buffer, _) in taken.filter(|(_, mode)| mode.writes || is_launch) {
            self.buffers.insert(buffer);
            self.exposed |= ledger.buffers[buffer].exposed;
        }
        self.all |= ledger.is_indirect(op) || matches!(op, Op::Unknown) || is_launch && ledger.is_disordered;
        self.host |= match op {
            Op::Copy { to, .. } | Op::Fill { to, .. } => matches!(ledger.buffers.resolve(*to), End::Host(_)),
            Op::Touch(spots) => !spots.is_empty(),
            _ => true,
        };
    }

    fn spares(&self, ledger: &Ledger, end: End) -> bool {
        !self.all
            && match end {
                End::Host(_) => !self.host,
                End::Device(Place { buffer, .. }) => {
                    !(self.buffers.contains(&buffer) || self.exposed && ledger.buffers[buffer].exposed)
                }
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
    pub(super) fn candidates(
        &self,
        from: MemoryRef,
        to: MemoryRef,
        bytes: u64,
        hash: Option<u64>,
        written: &Written,
    ) -> Vec<Candidate> {
        let ends = [from, to].map(|spot| self.buffers.resolve(spot));
        let is_fit = |end| written.spares(self, end) && self.buffers.fits(end, bytes);
        // Memory is always equal to itself.
        let may_alias = self.buffers.may_alias(from, bytes, to) || self.buffers.may_alias(to, bytes, from);
        if bytes == 0 || may_alias || !ends.into_iter().all(is_fit) {
            return Vec::new();
        }
        let pair = [from, to].map(|spot| self.bytes_at(spot));
        let plain = |verdict| Candidate { verdict, pair, outward: None, holder: None, needs_variety: false };
        match ends {
            [End::Host(address), End::Device(place)] if hash.is_some() => {
                let uploaded = self.was_uploaded(address, place, bytes, hash);
                // A flag is being reset, and it is chance if no kernel has set it.
                if uploaded.is_some_and(|since| !self.is_significant(place, bytes, since)) {
                    return Vec::new();
                }
                let again = uploaded.map(|_| plain(Verdict::Redundant));
                let Some(trip) = self.came_from(address, place, bytes, hash) else {
                    return again.into_iter().collect();
                };
                let needs_variety = trip.address != address && trip.place != place;
                let back = Candidate { outward: Some(trip.copy), needs_variety, ..plain(Verdict::Return) };
                if trip.place == place {
                    return vec![back];
                }
                let (pair, holder) = ([pair[0], self.bytes_at(trip.spot)], Some(*trip));
                let back = written.spares(self, End::Device(trip.place)).then_some(Candidate {
                    pair,
                    holder,
                    ..back
                });
                again.into_iter().chain(back).collect()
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

    fn bytes_at(&self, spot: MemoryRef) -> Bytes {
        match self.buffers.resolve(spot) {
            End::Device(Place { buffer, .. }) => {
                let device = if self.buffers[buffer].follows_launches {
                    Handle::NULL
                } else {
                    self.buffers[buffer].device
                };
                Bytes::Device { spot, buffer, device }
            }
            _ => Bytes::Host(spot.at),
        }
    }

    /// Whether it would be more than chance if the bytes at `place` were as they were at `since`.
    fn is_significant(&self, place: Place, bytes: u64, since: Sequence) -> bool {
        bytes >= SIGNIFICANT_BYTES || !self.may_be_written(place.buffer, since)
    }

    /// Whether a download's source is as it was, with nothing on any queue, nor the host, about to change it.
    pub(super) fn still_holds(&self, &Download { spot, place, at, .. }: &Download) -> bool {
        self.buffers.resolve(spot) == End::Device(place)
            && self.buffers[place.buffer].maps == 0
            && !self.may_be_written(place.buffer, at)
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

    /// `redundant-copy`, to a device: when the last copy there was, if it had this hash, or was of a larger block
    /// around the source.
    fn was_uploaded(&self, address: u64, place: Place, bytes: u64, hash: Option<u64>) -> Option<Sequence> {
        let (part, into) = self.part(place, bytes)?;
        let is_alike = match part.source {
            Source::Host { hash: before, .. } if part.bytes == bytes => before == hash,
            Source::Host { address: start, .. } => start + into == address,
            Source::Device { .. } => false,
        };
        is_alike.then_some(part.at)
    }

    /// `redundant-copy`, to the host: the bytes came from there, or went there and no command has written since.
    fn host_has(&self, place: Place, address: u64, bytes: u64) -> bool {
        let is_as_it_was = |since| !self.may_be_written(place.buffer, since);
        if let Some(download) = self.downloads.iter().rev().find(|download| download.address == address)
            && (download.place == place && download.bytes >= bytes && is_as_it_was(download.at))
        {
            return true;
        }
        self.part(place, bytes).is_some_and(|(part, into)| {
            matches!(part.source, Source::Host { address: start, .. } if start + into == address)
                && (is_as_it_was(part.at) || bytes >= SIGNIFICANT_BYTES && !part.is_stale)
        })
    }

    /// `round-trip`: the download that an upload from `address` to `place` may be taking back. That is the latest
    /// to that address. For enough bytes to tell, it may be the latest from that place, and failing those the
    /// latest of that size, which the host may have copied. Those two must have ended, since nothing orders them
    /// before the upload.
    fn came_from(&self, address: u64, place: Place, bytes: u64, hash: Option<u64>) -> Option<&Download> {
        let is_near = |download: &&Download| {
            download.place == place && self.is_significant(place, bytes, download.at)
                || self.still_holds(download)
                    && self.buffers[download.place.buffer].context == self.buffers[place.buffer].context
                    && !self.are_apart(download.place, place)
        };
        let alike = || {
            let fits = |download: &&Download| {
                download.bytes == bytes && (download.hash.is_none() || download.hash == hash)
            };
            self.downloads.iter().rev().filter(fits)
        };
        let is_linked = |download: &&Download| {
            download.address == address
                || bytes >= SIGNIFICANT_BYTES && download.place == place && download.hash.is_some()
        };
        let is_fresh = |download: &&Download| {
            download.running_on.is_none()
                && !download.was_needless
                && !self.may_be_written(download.place.buffer, download.at)
        };
        alike()
            .filter(is_linked)
            .find(is_near)
            .or_else(|| (bytes >= SIGNIFICANT_BYTES).then(|| alike().filter(is_near).find(is_fresh))?)
    }

    /// `access-mode`, or `redundant-copy` between buffers: both ends have had their bytes from one origin.
    fn moved_before(&self, from: Place, to: Place, bytes: u64) -> Option<Verdict> {
        let arrival = |place| match self.part(place, bytes)?.0 {
            &Part { source: Source::Device { sender, .. }, at, .. } => Some((at, sender)),
            _ => None::<(Sequence, Handle)>,
        };
        let (since, _) =
            arrival(from).max(arrival(to)).filter(|_| self.origin(from, bytes) == self.origin(to, bytes))?;
        // The origin has no part to lose when it is discarded.
        (self.buffers[to.buffer].history.discarded < since).then_some(())?;
        let source = &self.buffers[from.buffer];
        let was_lent =
            |(at, sender)| at == since && source.history.launched > at && differ(sender, source.device);
        if bytes >= SIGNIFICANT_BYTES && self.are_apart(from, to) && arrival(from).is_some_and(was_lent) {
            return Some(Verdict::Unchanged);
        }
        (!self.may_be_written(from.buffer, since) && self.is_significant(to, bytes, since))
            .then_some(Verdict::Redundant)
    }
}
