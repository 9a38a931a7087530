//! What the system tells with no GPU driver loaded: which GPUs it has, and whether we may open them.
//!
//! It goes into bug reports, so it holds no name of a host or a user.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rustix::fs::Access;
use serde::Serialize;

use crate::backends::APIS;
use crate::device::{AMD, INTEL, NVIDIA};

const VENDORS: [(u32, &str); 3] = [(INTEL, "Intel"), (AMD, "AMD"), (NVIDIA, "NVIDIA")];
/// The class of PCI devices that GPUs are in, whether or not they drive a screen.
const DISPLAY_CLASS: u32 = 0x03;

#[derive(Serialize)]
pub struct Machine {
    pub system: String,
    pub kernel: String,
    pub architecture: &'static str,
    pub glibc: String,
    /// The distribution, and those that it is like.
    #[serde(skip)]
    pub family: String,
    pub gpus: Vec<Gpu>,
    pub render_nodes: Vec<RenderNode>,
    pub environment: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub struct Gpu {
    pub address: String,
    pub vendor: &'static str,
    pub vendor_id: u32,
    pub device_id: u32,
    pub kernel_driver: Option<String>,
}

#[derive(Serialize)]
pub struct RenderNode {
    pub path: String,
    pub usable: bool,
    /// Its group's name, or number if it has none.
    pub group: String,
    pub group_may_use: bool,
}

impl Machine {
    pub fn read() -> Self {
        let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
        let field = |key| {
            release.lines().find_map(|line| line.strip_prefix(key)).map(|value| value.trim_matches('"'))
        };
        let variables =
            env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string()));
        let prefixes = || APIS.iter().flat_map(|api| api.variable_prefixes).chain(&["LD_PRELOAD"]);
        let is_render_node = |path: &PathBuf| name_of(path).starts_with("renderD");
        Self {
            system: field("PRETTY_NAME=").unwrap_or("Linux").to_owned(),
            kernel: rustix::system::uname().release().to_string_lossy().into_owned(),
            architecture: env::consts::ARCH,
            // SAFETY: it returns a static C string.
            glibc: unsafe { CStr::from_ptr(libc::gnu_get_libc_version()) }.to_string_lossy().into_owned(),
            family: ["ID=", "ID_LIKE="].map(|key| field(key).unwrap_or_default()).join(" "),
            gpus: entries("/sys/bus/pci/devices").filter_map(gpu).collect(),
            render_nodes: entries("/dev/dri").filter(is_render_node).filter_map(render_node).collect(),
            environment: variables
                .filter(|(name, _)| prefixes().any(|start| name.starts_with(start)))
                .collect(),
        }
    }
}

fn entries(folder: &str) -> impl Iterator<Item = PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.into_iter()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn gpu(folder: PathBuf) -> Option<Gpu> {
    let number = |file| {
        u32::from_str_radix(fs::read_to_string(folder.join(file)).ok()?.trim().strip_prefix("0x")?, 16).ok()
    };
    let vendor_id =
        number("vendor").filter(|_| number("class").is_some_and(|class| class >> 16 == DISPLAY_CLASS))?;
    Some(Gpu {
        address: name_of(&folder),
        vendor: VENDORS.iter().find(|(id, _)| *id == vendor_id)?.1,
        vendor_id,
        device_id: number("device")?,
        kernel_driver: folder.join("driver").read_link().ok().map(|driver| name_of(&driver)),
    })
}

fn render_node(path: PathBuf) -> Option<RenderNode> {
    let about = path.metadata().ok()?;
    // SAFETY: the entry, if there is one, has a name, which is copied before any other thread looks one up.
    let group = unsafe { libc::getgrgid(about.gid()).as_ref().map(|group| CStr::from_ptr(group.gr_name)) };
    Some(RenderNode {
        path: path.display().to_string(),
        usable: rustix::fs::access(&path, Access::READ_OK | Access::WRITE_OK).is_ok(),
        group: group.map_or_else(|| about.gid().to_string(), |name| name.to_string_lossy().into_owned()),
        group_may_use: about.mode() & 0o060 == 0o060,
    })
}
