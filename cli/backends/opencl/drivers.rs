//! Which OpenCL drivers a loader would load, found out without loading any, and where to get one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::backends::backend::{GpuDriver, Registered, Remedy, named_by, variable};
use crate::device::{AMD, INTEL};

pub const VENDORS: &str = "OCL_ICD_VENDORS";
pub const FILENAMES: &str = "OCL_ICD_FILENAMES";

pub fn registered() -> Vec<Registered> {
    named_by(FILENAMES, ':').into_iter().chain(vendors()).collect()
}

pub fn for_vendor(vendor_id: u32) -> Option<GpuDriver> {
    let (library, remedy) = match vendor_id {
        INTEL => {
            ("libigdrcl", Remedy::Install(["Intel's OpenCL driver", "intel-opencl-icd", "intel-opencl"]))
        }
        AMD => ("libamdocl", Remedy::Install(["an OpenCL driver for it", "mesa-opencl-icd", "rocm-opencl"])),
        _ => {
            let advice = format!(
                "Install NVIDIA's driver, and see that an .icd file in {} names libnvidia-opencl.so.1.",
                vendors_folder().display()
            );
            ("libnvidia-opencl", Remedy::Sentence(advice))
        }
    };
    Some(GpuDriver { library, remedy })
}

pub fn missing() -> Option<String> {
    registered().is_empty().then(|| {
        let folder = vendors_folder();
        format!(
            "No OpenCL driver is installed in {}: `xpuprof doctor` says what to install",
            folder.display()
        )
    })
}

/// Where the `.icd` files are.
fn vendors_folder() -> PathBuf {
    let chosen = variable(VENDORS).filter(|chosen| chosen.ends_with('/') || Path::new(chosen).is_dir());
    chosen.or_else(|| variable("OPENCL_VENDOR_PATH")).unwrap_or_else(|| "/etc/OpenCL/vendors".into()).into()
}

fn vendors() -> Vec<Registered> {
    let folder = vendors_folder();
    let is_icd = |path: &Path| path.extension().is_some_and(|extension| extension == "icd");
    let mut files: Vec<_> = match variable(VENDORS).map(PathBuf::from).filter(|chosen| *chosen != folder) {
        Some(file) if is_icd(&file) => vec![if file.is_file() { file } else { folder.join(file) }],
        Some(_) => return named_by(VENDORS, ':'),
        None => {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries.map(|entry| entry.path()).filter(|path| is_icd(path)).collect()
        }
    };
    files.sort();
    let entry = |file: &PathBuf| Registered {
        source: Some(file.display().to_string()),
        library: read(file).map(Some),
    };
    files.iter().map(entry).collect()
}

fn read(file: &Path) -> Result<String> {
    let about = file.metadata().context("the file cannot be read")?;
    ensure!(about.is_file() && about.len() <= 4096, "it is not a file of one line");
    let content = fs::read_to_string(file).context("the file cannot be read")?;
    // Loaders take off the line's end and no more, so a stray space or carriage return is a fault to show.
    let name = content.strip_suffix('\n').unwrap_or(&content);
    ensure!(!name.is_empty(), "the file names no library");
    Ok(name.to_owned())
}
