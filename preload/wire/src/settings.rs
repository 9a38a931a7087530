//! What the CLI tells the library, in one environment variable.

use std::fmt;

use crate::clock::Clock;
use crate::watch::Watch;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// An [`Address`](crate::Address), as text.
    pub socket: String,
    pub role: Role,
    pub watch: Watch,
    /// The user that the CLI runs as. A socket that belongs to another gets nothing.
    pub uid: u32,
    pub clock: Clock,
    /// Add nothing to the device's work.
    pub host_only: bool,
    /// Sampling aims for one timing in this much of a kernel's time. Zero to time every launch.
    pub sample_period_ns: u64,
    /// When to capture, in nanoseconds of `CLOCK_MONOTONIC`.
    pub window: std::ops::Range<u64>,
    /// Tell where calls come from, and what they wait for.
    pub stacks: bool,
    pub annotations: Annotations,
}

/// What the library is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Profile,
    Record,
    Replay,
}

/// What to make of the program's annotations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Annotations {
    pub start_paused: bool,
    /// Capture only while a range of this name is open.
    pub capture_range: Option<String>,
    /// Keep the domains in which runtimes tell of their own workings.
    pub all_domains: bool,
}

impl Settings {
    pub const VARIABLE: &str = "XPUPROF_COLLECTOR";

    /// Reads what [`fmt::Display`] wrote.
    pub fn parse(text: &str) -> Option<Self> {
        // A range's name may hold anything, so it comes last.
        let (text, capture_range) =
            text.split_once(';').map_or((text, None), |(text, name)| (text, Some(name)));
        let mut fields = text.split(',');
        let socket = fields.next()?.to_owned();
        let watch = Watch::parse(fields.next()?)?;
        let mut number = || fields.next()?.parse::<u64>().ok();
        Some(Self {
            socket,
            watch,
            role: *[Role::Profile, Role::Record, Role::Replay].get(number()? as usize)?,
            uid: number()?.try_into().ok()?,
            clock: if number()? == 1 { Clock::Counter } else { Clock::Monotonic },
            host_only: number()? == 1,
            sample_period_ns: number()?,
            window: number()?..number()?,
            stacks: number()? == 1,
            annotations: Annotations {
                start_paused: number()? == 1,
                all_domains: number()? == 1,
                capture_range: capture_range.map(str::to_owned),
            },
        })
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            socket,
            role,
            watch,
            uid,
            clock,
            host_only,
            sample_period_ns,
            window,
            stacks,
            annotations,
        } = self;
        let (counter, host_only) = (u8::from(*clock == Clock::Counter), u8::from(*host_only));
        write!(
            f,
            "{socket},{watch},{},{uid},{counter},{host_only},{sample_period_ns},{},{}",
            *role as u8, window.start, window.end
        )?;
        write!(f, ",{}", u8::from(*stacks))?;
        write!(f, ",{},{}", u8::from(annotations.start_paused), u8::from(annotations.all_domains))?;
        annotations.capture_range.iter().try_for_each(|name| write!(f, ";{name}"))
    }
}
