//! Which Level Zero drivers a loader would load, found out without loading any, and where to get one.

use crate::backends::backend::{GpuDriver, Registered, Remedy, named_by, variable};
use crate::device::INTEL;

pub const ALT_DRIVERS: &str = "ZE_ENABLE_ALT_DRIVERS";
/// The GPU drivers that a loader tries by name.
const INTEL_DRIVERS: [&str; 2] = ["libze_intel_gpu.so.1", "libze_intel_gpu_legacy1.so.1"];

pub fn registered() -> Vec<Registered> {
    match variable(ALT_DRIVERS) {
        Some(_) => named_by(ALT_DRIVERS, ','),
        None => INTEL_DRIVERS.map(|name| Registered { source: None, library: Ok(Some(name.into())) }).into(),
    }
}

pub fn for_vendor(vendor_id: u32) -> Option<GpuDriver> {
    let remedy = Remedy::Install(["Intel's Level Zero driver", "libze-intel-gpu1", "intel-level-zero"]);
    (vendor_id == INTEL).then_some(GpuDriver { library: "libze_intel_gpu", remedy })
}
