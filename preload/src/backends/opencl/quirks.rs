//! Driver quirks: where the usual way of timing a command would stall the program, or give wrong times.

use super::Handle;
use super::constants::*;
use super::query::Object;
use crate::intercept::scope::CallScope;

/// What a question about a command's status or times may wait for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum QueryWaits {
    #[default]
    Never,
    /// rusticl keeps an event locked while its command runs.
    ForTheCommand,
    /// Where a cache must be flushed before the host sees results, Intel's driver answers for a command that has
    /// ended by submitting that flush and waiting for it, behind all that has been submitted since.
    ForLaterCommands,
}

#[derive(Clone, Copy, Default)]
pub struct Quirks {
    pub query_waits: QueryWaits,
    /// Intel's driver gives the device no work for a migration, or for an SVM map or unmap that copies nothing. It
    /// stamps the start of one in the enqueue, and its end when it is first asked about it.
    pub stamps_on_host: bool,
    /// On Intel's driver a queue of ours would share an engine with the program's, or change which engines the
    /// program's next queues get, and the context would keep megabytes for its copies.
    pub queues_interfere: bool,
    /// Intel's driver does not stop [the thread that makes callbacks](super::own_callback) when it is unloaded.
    pub unloads_under_callbacks: bool,
    /// Since version 25.35, the last release of a queue on Intel's driver waits for its commands, as a rule.
    pub release_waits: bool,
    /// Of a queue's property list that is only its closing zero, NVIDIA's driver gives back nothing.
    pub drops_empty_list: bool,
}

impl Quirks {
    pub fn of(scope: &CallScope, device: Handle) -> Self {
        let info = Object::device(scope, device);
        if info.text(CL_DEVICE_VERSION).split(|&byte| byte == b' ').any(|word| word == b"NEO") {
            let version = info.get::<u32>(CL_DEVICE_IP_VERSION_INTEL).unwrap_or(0);
            let query_waits = match (version >> 22, version >> 14 & 0xff) {
                // Data Center Max and Battlemage need no flush. Any other product is taken to.
                (12, 60 | 61) | (20, 1 | 2) => QueryWaits::Never,
                _ => QueryWaits::ForLaterCommands,
            };
            let release = info.text(CL_DRIVER_VERSION);
            let numbers = release
                .split(|&byte| byte == b'.')
                .map_while(|part| str::from_utf8(part).ok()?.parse::<u32>().ok());
            return Self {
                release_waits: numbers.ge([25, 35]),
                query_waits,
                stamps_on_host: true,
                queues_interfere: true,
                unloads_under_callbacks: true,
                ..Self::default()
            };
        }
        let name = |platform| Object::platform(scope, platform).text(CL_PLATFORM_NAME);
        match info.get(CL_DEVICE_PLATFORM).map(name).as_deref() {
            Some(b"rusticl") => Self { query_waits: QueryWaits::ForTheCommand, ..Self::default() },
            Some(b"NVIDIA CUDA") => Self { drops_empty_list: true, ..Self::default() },
            _ => Self::default(),
        }
    }
}
