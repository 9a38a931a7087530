//! Devices on Level Zero.

mod abi;
mod queue;

use anyhow::Result;

use self::abi::*;
use self::queue::Queue;
use super::binding::{Library, call, check, list, text};
use super::{Description, Devices, Handle};

#[derive(Clone)]
struct Device {
    ze: Functions,
    driver: Handle,
    handle: Handle,
    properties: DeviceProperties,
    description: Description,
}

pub fn devices(loader: &Library) -> Result<Devices> {
    let ze = Functions::of(loader)?;
    let mut devices: Devices = Vec::new();
    // SAFETY: every handle comes from a call that succeeded, and each query has room for its answer.
    unsafe {
        match (ze.zeInit)(INIT_GPU_ONLY) {
            UNINITIALIZED => return Ok(devices),
            status => check("zeInit", status)?,
        }
        for driver in list(|count, handles| call!(ze, zeDriverGet(count, handles)))? {
            let mut about = Kind::DriverProperties.with(Default::default());
            call!(ze, zeDriverGetProperties(driver, &mut about))?;
            // Intel packs its versions so. The API says only that they rise.
            let [major, minor, high, low] = about.fields.version.to_be_bytes();
            for handle in list(|count, handles| call!(ze, zeDeviceGet(driver, count, handles)))? {
                let mut about = Kind::DeviceProperties.with(Default::default());
                call!(ze, zeDeviceGetProperties(handle, &mut about))?;
                let properties = about.fields;
                let description = Description {
                    name: text(properties.name.as_flattened()),
                    is_gpu: properties.device_type == DEVICE_TYPE_GPU,
                    vendor_id: properties.vendor_id,
                    driver_version: format!("{major}.{minor}.{}", u16::from_be_bytes([high, low])),
                };
                devices.push(Box::new(Device { ze, driver, handle, properties, description }));
            }
        }
    }
    Ok(devices)
}

impl super::Device for Device {
    fn describe(&self) -> &Description {
        &self.description
    }

    fn start(&self) -> Result<Box<dyn super::Queue>> {
        Ok(Box::new(Queue::new(self.clone())?))
    }
}
