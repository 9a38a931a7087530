//! The process's address space, as the kernel tells it, and writing where it is read-only.

use std::ffi::c_int;
use std::io;
use std::ops::Range;
use std::sync::Mutex;

use super::sync::lock;
use super::syscall::{check, uncancelled};

pub struct Mapping {
    pub addresses: Range<usize>,
    protection: c_int,
    /// Empty for memory with no name.
    pub path: Vec<u8>,
}

impl Mapping {
    fn parse(line: &[u8]) -> Option<Self> {
        let mut fields = line.splitn(6, |&byte| byte == b' ');
        let (from, to) = str::from_utf8(fields.next()?).ok()?.split_once('-')?;
        let addresses = usize::from_str_radix(from, 16).ok()?..usize::from_str_radix(to, 16).ok()?;
        let rights = fields.next()?.iter().zip([libc::PROT_READ, libc::PROT_WRITE, libc::PROT_EXEC]);
        let protection = rights.filter(|(letter, _)| **letter != b'-').map(|(_, right)| right).sum();
        Some(Self {
            addresses,
            protection,
            path: fields.nth(3).unwrap_or_default().trim_ascii_start().to_vec(),
        })
    }
}

pub fn read() -> io::Result<Vec<Mapping>> {
    let lines = uncancelled(|| std::fs::read("/proc/self/maps"))?;
    Ok(lines.split(|&byte| byte == b'\n').filter_map(Mapping::parse).collect())
}

/// Runs `write` with those of the range's pages writable that were not.
pub fn while_writable(start: usize, bytes: usize, write: impl FnOnce()) -> io::Result<()> {
    /// Two threads must not change one page's protection at once.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    // SAFETY: a plain query.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let (start, end) = (start / page * page, (start + bytes).next_multiple_of(page));
    let read_only = |Mapping { addresses, protection, .. }| {
        let (from, to) = (addresses.start.max(start), addresses.end.min(end));
        let is_read_only = protection & (libc::PROT_READ | libc::PROT_WRITE) == libc::PROT_READ;
        (from < to && is_read_only).then(|| (from, to - from, protection))
    };
    let ranges: Vec<_> = read()?.into_iter().filter_map(read_only).collect();
    let protect = |extra| {
        ranges.iter().try_for_each(|&(from, bytes, protection)| {
            // SAFETY: the pages keep all the access that they had.
            check(unsafe { libc::mprotect(from as _, bytes, protection | extra) }).map(drop)
        })
    };
    let written = protect(libc::PROT_WRITE).map(|()| write());
    protect(0).and(written)
}
