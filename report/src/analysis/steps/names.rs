//! Numbers the names that steps go by. Kernels of one name share a number, and so do ranges of one stem.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::log::Class;
use super::marks::Mark;
use crate::model::event::{Command, Direction, Event, Role};
use crate::model::names::{calls, collectives, ranges};

/// These have the first numbers among commands, and kernels the rest.
const TRANSFERS: [&str; 5] = ["copy host → device", "copy device → host", "copy", "fill", "map or migration"];
pub const UPLOAD: u32 = 0;
pub const DOWNLOAD: u32 = 1;

#[derive(Clone, Default)]
pub struct Names {
    /// The name of the range that the user chose.
    pub chosen: Option<String>,
    symbols: IndexSet<String, FxBuildHasher>,
    /// By kernel id.
    kernels: Vec<(u32, Class)>,
    /// These three by function id.
    pub functions: Vec<String>,
    pub roles: Vec<Role>,
    pub drains: Vec<bool>,
    ranges: IndexSet<String, FxBuildHasher>,
    /// By label id.
    pub labels: Vec<(u32, Mark)>,
}

impl Names {
    pub fn define(&mut self, event: &Event) {
        match event {
            Event::Kernel(_, kernel) => {
                let number = self.symbols.insert_full(kernel.name.clone()).0 + TRANSFERS.len();
                let class =
                    collectives::of_kernel(&kernel.name).map_or(Class::Compute, |_| Class::Communication);
                self.kernels.push((number as u32, class));
            }
            Event::Function(_, function) => {
                self.functions.push(function.name.clone());
                self.roles.push(function.role);
                self.drains.push(calls::drains(&function.name));
            }
            Event::Label(_, label) => {
                let stem = ranges::stem(&label.name);
                let (name, mark) = match &self.chosen {
                    Some(chosen) if chosen == stem || *chosen == label.name => {
                        (chosen.as_str(), Mark::Declared)
                    }
                    Some(_) => (stem, Mark::Never),
                    None => (stem, Mark::of(label)),
                };
                self.labels.push((self.ranges.insert_full(name.to_owned()).0 as u32, mark));
            }
            _ => {}
        }
    }

    #[inline(always)]
    pub fn of_command(&self, command: &Command) -> (u32, Class) {
        let transfer = match *command {
            Command::Kernel { kernel, .. } | Command::Batch { name: kernel } => {
                return self.kernels[kernel.index()];
            }
            Command::Copy { direction: Direction::HostToDevice, .. } => UPLOAD,
            Command::Copy { direction: Direction::DeviceToHost, .. } => DOWNLOAD,
            Command::Copy { .. } => 2,
            Command::Fill { .. } => 3,
            Command::Map { .. } | Command::Unmap { .. } | Command::Migrate { .. } => 4,
        };
        (transfer, Class::Transfer)
    }

    /// Every command's number is below this.
    pub fn commands(&self) -> usize {
        TRANSFERS.len() + self.symbols.len()
    }

    pub fn command(&self, number: u32) -> &str {
        TRANSFERS
            .get(number as usize)
            .copied()
            .unwrap_or_else(|| &self.symbols[number as usize - TRANSFERS.len()])
    }

    pub fn range(&self, number: u32) -> &str {
        &self.ranges[number as usize]
    }
}
