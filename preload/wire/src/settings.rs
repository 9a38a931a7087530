//! What the CLI tells the library, in one environment variable.

use std::fmt;

use crate::clock::Clock;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The name of the CLI's socket, in the abstract namespace.
    pub socket: String,
    /// The user that the CLI runs as. A socket that belongs to another gets nothing.
    pub uid: u32,
    pub clock: Clock,
    /// Add nothing to the device's work.
    pub host_only: bool,
    /// When to capture, in nanoseconds of `CLOCK_MONOTONIC`.
    pub window: std::ops::Range<u64>,
}

impl Settings {
    pub const VARIABLE: &str = "XPUPROF_COLLECTOR";

    /// Reads what [`fmt::Display`] wrote.
    pub fn parse(text: &str) -> Option<Self> {
        let mut fields = text.split(',');
        let socket = fields.next()?.to_owned();
        let mut number = || fields.next()?.parse::<u64>().ok();
        Some(Self {
            socket,
            uid: number()?.try_into().ok()?,
            clock: if number()? == 1 { Clock::Counter } else { Clock::Monotonic },
            host_only: number()? == 1,
            window: number()?..number()?,
        })
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { socket, uid, clock, host_only, window } = self;
        let (counter, host_only) = (u8::from(*clock == Clock::Counter), u8::from(*host_only));
        write!(f, "{socket},{uid},{counter},{host_only},{},{}", window.start, window.end)
    }
}
