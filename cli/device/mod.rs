//! The little of each GPU API that `demo` and `doctor` need, as any program would use it.
//!
//! Drivers hang and crash, so only child processes load them, and each loads one. Such a process ends with its
//! work, and leaves the API's objects for that end to release. Nothing here shares code with the tracer, whose
//! mistakes it is meant to show.

mod binding;
mod level_zero;
pub mod open_call;
mod opencl;
pub mod registry;
pub mod rig;

use std::ffi::{CStr, c_void};
use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use self::binding::Library;

/// In order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Api {
    LevelZero,
    Opencl,
}

impl fmt::Display for Api {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::LevelZero => "Level Zero",
            Self::Opencl => "OpenCL",
        })
    }
}

impl Api {
    pub fn loader_name(self) -> &'static str {
        match self {
            Self::LevelZero => "libze_loader.so.1",
            Self::Opencl => "libOpenCL.so.1",
        }
    }

    /// The forms of the self-test. Loads nothing.
    pub fn plans(self) -> Vec<rig::Plan> {
        match self {
            Self::LevelZero => level_zero::plans(),
            Self::Opencl => opencl::plans(),
        }
    }

    /// Loads the loader, and no driver yet.
    pub fn loader_path(self) -> Result<PathBuf> {
        Ok(Library::open(self.loader_name())?.path())
    }

    /// The file and the devices of one of [`registry::drivers`]. The process must have one thread.
    pub fn open(self, driver: usize) -> Result<(Option<PathBuf>, Devices)> {
        let registered = registry::drivers(self).into_iter().nth(driver).context("the driver has gone")?;
        let name = registered.library?;
        name.iter().for_each(|name| registry::hide_all_but(self, name));
        let library = name.as_deref().map(Library::open).transpose()?;
        let path = library.as_ref().map(Library::path);
        let loader = Library::open(self.loader_name())?;
        let devices = match self {
            Self::LevelZero => level_zero::devices(&loader),
            Self::Opencl => opencl::devices(&loader, library.as_ref()),
        };
        Ok((path, devices?))
    }
}

/// Names a device to another process that has the same environment.
#[derive(Clone, Copy, clap::Args, Serialize, Deserialize)]
pub struct Address {
    pub api: Api,
    pub driver: usize,
    pub device: usize,
}

impl Address {
    pub fn open(self) -> Result<Box<dyn Device>> {
        self.api.open(self.driver)?.1.into_iter().nth(self.device).context("the device has gone")
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Description {
    pub name: String,
    pub is_gpu: bool,
    /// For hardware on the PCI bus, its maker's number there.
    pub vendor_id: u32,
    pub driver_version: String,
}

pub type Devices = Vec<Box<dyn Device>>;

pub trait Device {
    fn describe(&self) -> &Description;

    /// Builds the kernels.
    fn start(&self) -> Result<Box<dyn Queue>>;

    /// Builds the self-test's kernel.
    fn bench(&self) -> Result<Box<dyn rig::Bench>>;
}

/// Runs commands in order.
pub trait Queue {
    fn allocate(&mut self, cells: usize) -> Result<Buffer>;

    /// May return before a launch or a fill has run, but not before a copy has.
    fn submit(&mut self, command: Command) -> Result<()>;

    fn finish(&mut self) -> Result<()>;

    fn forms(&self) -> Vec<Form>;

    /// Runs a launch to its end on an idle queue. [`Form::TimestampEvent`] gives the event's stamps. All of a
    /// queue's launches in [`Form::RegularList`] must be alike, since the first is recorded and run again.
    fn launch_as(&mut self, form: Form, launch: Launch) -> Result<Option<Stamps>>;
}

/// Device memory for so many `f32`s.
#[derive(Clone, Copy)]
pub struct Buffer {
    handle: Handle,
    bytes: usize,
}

pub enum Command<'a> {
    Zero(Buffer),
    Write(&'a [f32], Buffer),
    Read(Buffer, &'a mut [f32]),
    Launch(Launch),
}

#[derive(Clone, Copy)]
pub struct Launch {
    pub kernel: Kernel,
    pub from: Buffer,
    pub to: Buffer,
    /// In work items. The width is a multiple of 64.
    pub size: [usize; 2],
}

/// Those of heat.cl.
#[derive(Clone, Copy)]
pub enum Kernel {
    AddHeat,
    Diffuse,
    SumRows,
}

impl Kernel {
    const NAMES: [&CStr; 3] = [c"add_heat", c"diffuse", c"sum_rows"];
}

/// The ways to submit that the tracer has to time differently.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    NoEvent,
    TimestampEvent,
    PlainEvent,
    CounterEvent,
    RegularList,
}

/// A command's start and end, as the program's own event has them.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Stamps {
    pub start: u64,
    pub end: u64,
    pub ticks_per_second: u64,
    /// The counter wraps at this width.
    pub bits: u32,
}

impl Stamps {
    /// From an earlier reading of the same counter to a later one.
    pub fn ns_between(self, earlier: u64, later: u64) -> f64 {
        let ticks = later.wrapping_sub(earlier) & u64::MAX >> (64 - self.bits.clamp(1, 64));
        ticks as f64 * 1e9 / self.ticks_per_second.max(1) as f64
    }

    pub fn duration_ns(self) -> f64 {
        self.ns_between(self.start, self.end)
    }
}

type Handle = *mut c_void;
