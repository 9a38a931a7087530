//! Which drivers a loader would load, found out without loading any, and how to show it just one.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::Api;

const ALT_DRIVERS: &str = "ZE_ENABLE_ALT_DRIVERS";
const VENDORS: &str = "OCL_ICD_VENDORS";
const FILENAMES: &str = "OCL_ICD_FILENAMES";
/// The GPU drivers that a Level Zero loader tries by name.
const INTEL_DRIVERS: [&str; 2] = ["libze_intel_gpu.so.1", "libze_intel_gpu_legacy1.so.1"];

pub struct Registered {
    /// The file or the variable that names it. With none it is only a guess, and may well not be there.
    pub source: Option<String>,
    /// A name for `dlopen`. `None` stands for whatever the loader finds by itself.
    pub library: Result<Option<String>>,
}

/// In the same order in every process. The last leaves the search to the loader, which may know other places.
pub fn drivers(api: Api) -> Vec<Registered> {
    let mut drivers = match api {
        Api::LevelZero if variable(ALT_DRIVERS).is_some() => named_by(ALT_DRIVERS, ','),
        Api::LevelZero => {
            INTEL_DRIVERS.map(|name| Registered { source: None, library: Ok(Some(name.into())) }).into()
        }
        Api::Opencl => named_by(FILENAMES, ':').into_iter().chain(vendors()).collect(),
    };
    drivers.push(Registered { source: None, library: Ok(None) });
    drivers
}

/// Where the `.icd` files are.
pub fn vendors_folder() -> PathBuf {
    let chosen = variable(VENDORS).filter(|chosen| chosen.ends_with('/') || Path::new(chosen).is_dir());
    chosen.or_else(|| variable("OPENCL_VENDOR_PATH")).unwrap_or_else(|| "/etc/OpenCL/vendors".into()).into()
}

/// The process must have one thread.
pub(super) fn hide_all_but(api: Api, library: &str) {
    // ocl-icd takes a library in place of the folder. Khronos' loader finds no folder there, and reads the list.
    let names: &[&str] = if api == Api::Opencl { &[VENDORS, FILENAMES] } else { &[ALT_DRIVERS] };
    for name in names {
        // SAFETY: there is no other thread to read the environment.
        unsafe { env::set_var(name, library) };
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn named_by(name: &str, separator: char) -> Vec<Registered> {
    let list = variable(name).unwrap_or_default();
    let entry = |library: &str| Registered { source: Some(name.into()), library: Ok(Some(library.into())) };
    list.split(separator).filter(|library| !library.is_empty()).map(entry).collect()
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
