//! The loaders, drivers and devices of each API. Each driver is listed alone, so that it cannot hide another.

use std::time::Duration;

use anyhow::Result;

use serde::Serialize;

use super::device_check::DeviceCheck;
use super::machine::Machine;
use super::probe::{Failure, Listing, Probe};
use super::self_test::SelfTest;
use crate::backends::{APIS, Api, DeviceAddress};
use crate::device::Description;

/// How long a driver may take over one step. A first kernel build may take several seconds.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Serialize)]
pub struct Inventory {
    pub(super) machine: Machine,
    pub(super) apis: Vec<Installation>,
}

/// What is installed of one API.
#[derive(Serialize)]
pub struct Installation {
    pub api: Api,
    pub loader: Option<String>,
    /// Why there is no loader.
    pub failure: Option<Failure>,
    pub drivers: Vec<Driver>,
}

#[derive(Serialize)]
pub struct Driver {
    /// The file or the variable that names it.
    pub source: Option<String>,
    /// Its path once it has been loaded, and until then its name.
    pub library: Option<String>,
    pub failure: Option<Failure>,
    pub devices: Vec<Device>,
}

#[derive(Serialize)]
pub struct Device {
    #[serde(skip)]
    pub address: DeviceAddress,
    #[serde(flatten)]
    pub description: Description,
    #[serde(flatten)]
    pub device_check: Option<DeviceCheck>,
    /// In place of the device check.
    #[serde(flatten)]
    pub self_test: Option<SelfTest>,
}

impl Device {
    pub fn passed(&self) -> bool {
        self.device_check.as_ref().is_some_and(|device_check| device_check.passed)
            || self.self_test.as_ref().is_some_and(|self_test| self_test.passed)
    }
}

impl Inventory {
    pub fn take(only: Option<Api>, limit: Duration) -> Result<Self> {
        let apis = APIS.iter().filter(|&&api| only.is_none_or(|only| only.id == api.id));
        Ok(Self {
            machine: Machine::read(),
            apis: apis.map(|&api| Installation::of(api, limit)).collect::<Result<_>>()?,
        })
    }

    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.apis.iter().flat_map(Installation::devices)
    }

    pub fn devices_mut(&mut self) -> impl Iterator<Item = &mut Device> {
        self.apis
            .iter_mut()
            .flat_map(|installation| &mut installation.drivers)
            .flat_map(|driver| &mut driver.devices)
    }
}

impl Installation {
    fn of(api: Api, limit: Duration) -> Result<Self> {
        let loader = match Probe::Loader(api).run_in_child(limit)? {
            Ok(path) => Some(path),
            failed => return Ok(Self { api, loader: None, failure: failed.err(), drivers: Vec::new() }),
        };
        let mut drivers = Vec::<Driver>::new();
        for (index, registered) in api.drivers().into_iter().enumerate() {
            let (source, name) = (registered.source, registered.library.unwrap_or_default());
            let is_loaders_choice = source.is_none() && name.is_none();
            if is_loaders_choice && !drivers.is_empty() {
                break;
            }
            match Probe::Driver(api, index).run_in_child::<Listing>(limit)? {
                Ok((_, found)) if is_loaders_choice && found.is_empty() => {}
                // Loaders take a library once, however often it is named.
                Ok((Some(file), _)) if drivers.iter().any(|known| known.library.as_ref() == Some(&file)) => {}
                Ok((library, found)) => {
                    let device = |(device, description)| Device {
                        address: DeviceAddress { api, driver: index, device },
                        description,
                        device_check: None,
                        self_test: None,
                    };
                    let devices = found.into_iter().enumerate().map(device).collect();
                    drivers.push(Driver { source, library, failure: None, devices });
                }
                Err(failure) if source.is_none() && name.as_ref().is_some_and(|name| failure.lacks(name)) => {
                }
                failed => {
                    drivers.push(Driver { source, library: name, failure: failed.err(), devices: Vec::new() })
                }
            }
        }
        Ok(Self { api, loader, failure: None, drivers })
    }

    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.drivers.iter().flat_map(|driver| &driver.devices)
    }
}

impl Driver {
    pub fn title(&self) -> String {
        match (&self.library, &self.source) {
            (Some(library), Some(source)) => format!("{library}, from {source}"),
            (Some(one), None) | (None, Some(one)) => one.clone(),
            (None, None) => "what the loader finds by itself".into(),
        }
    }
}

impl Failure {
    /// Whether the dynamic linker found no library of this name, as against one that the library needs.
    pub fn lacks(&self, library: &str) -> bool {
        self.message.starts_with(&format!("{library}: cannot open shared object file: No such file"))
    }
}
