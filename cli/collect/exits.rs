//! Tells which of the attached processes have ended, whether or not their parents have reaped them.
//!
//! Each has a pidfd in one epoll set, so a look costs the same however many are alive. One that cannot have a pidfd
//! is looked up by its pid each time, and counts as alive until it is reaped.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::event::Timespec;
use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};
use rustix::io::Errno;
use rustix::process::{
    Pid, PidfdFlags, Resource, Rlimit, getrlimit, pidfd_open, setrlimit, test_kill_process,
};

/// These are left for connections, traces and temporary files.
const SPARE_DESCRIPTORS: u64 = 256;

pub struct ExitWatcher {
    epoll: OwnedFd,
    pidfds: FxHashMap<u32, OwnedFd>,
    polled: FxHashSet<u32>,
}

/// Whether enough descriptors are left above this one. The program has started, so it keeps the limit that it had.
fn leaves_room(descriptor: &OwnedFd) -> bool {
    let fits = |limit: Option<u64>| {
        limit.is_none_or(|limit| descriptor.as_raw_fd() as u64 + SPARE_DESCRIPTORS < limit)
    };
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    fits(current)
        || fits(maximum) && setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).is_ok()
}

impl ExitWatcher {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            epoll: epoll::create(CreateFlags::CLOEXEC)?,
            pidfds: FxHashMap::default(),
            polled: FxHashSet::default(),
        })
    }

    /// Watches the process that has this pid now. Returns whether the pid was being watched.
    pub fn watch(&mut self, pid: u32) -> bool {
        // A process with no pid in our namespace cannot be watched.
        let Some(process) = Pid::from_raw(pid as i32) else { return true };
        let was_watched = self.pidfds.remove(&pid).is_some() || self.polled.remove(&pid);
        let add = |pidfd: &OwnedFd| {
            epoll::add(&self.epoll, pidfd, EventData::new_u64(pid.into()), EventFlags::IN).is_ok()
        };
        match pidfd_open(process, PidfdFlags::empty()).ok().filter(leaves_room).filter(add) {
            Some(pidfd) => _ = self.pidfds.insert(pid, pidfd),
            None => _ = self.polled.insert(pid),
        }
        was_watched
    }

    /// Those that have ended since the last call. They are no longer watched.
    pub fn take(&mut self) -> FxHashSet<u32> {
        let is_gone = |&pid: &u32| Pid::from_raw(pid as i32).map(test_kill_process) == Some(Err(Errno::SRCH));
        let mut ended: FxHashSet<_> = self.polled.extract_if(is_gone).collect();
        let mut events = [MaybeUninit::uninit(); 64];
        while let Ok((ready @ [_, ..], _)) = epoll::wait(&self.epoll, &mut events, Some(&Timespec::default()))
        {
            for pid in ready.iter().map(|event| event.data.u64() as u32) {
                // Closing it takes it out of the set.
                self.pidfds.remove(&pid);
                ended.insert(pid);
            }
        }
        ended
    }
}
