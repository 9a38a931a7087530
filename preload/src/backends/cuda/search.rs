//! Finds the copy of CUPTI to use. Two copies do not work together, so one that the process has loaded comes first,
//! and then one that it may load later.

use std::env;
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::sys::libraries::{find_object, segment_at};
use crate::sys::symbols::Symbols;

/// Names the file to use, if the process has loaded none.
pub const VARIABLE: &str = "XPUPROF_CUPTI";

/// The majors of CUDA whose CUPTI will do, newest first, with its name. That is also the version of its symbols.
const MAJORS: [(u32, &CStr); 3] =
    [(13, c"libcupti.so.13"), (12, c"libcupti.so.12"), (11, c"libcupti.so.11.8")];

fn path_of(object: &libc::dl_phdr_info) -> PathBuf {
    // SAFETY: every object has a name.
    OsStr::from_bytes(unsafe { CStr::from_ptr(object.dlpi_name) }.to_bytes()).into()
}

/// The first library that has CUPTI in it, this one aside.
pub fn loaded() -> Option<PathBuf> {
    find_object(|object| {
        let is_ours = segment_at(object, loaded as *const () as usize).is_some();
        let has_it = !is_ours && Symbols::of(object)?.defines(c"cuptiActivityRegisterCallbacks");
        has_it.then(|| path_of(object)).filter(|path| !path.as_os_str().is_empty())
    })
}

/// The major of the CUPTI that has this address, if it is one of [`MAJORS`].
pub fn major_at(address: usize) -> Option<u32> {
    find_object(|object| {
        segment_at(object, address)?;
        let symbols = Symbols::of(object)?;
        MAJORS.into_iter().find(|(_, name)| symbols.defines(name)).map(|(major, _)| major)
    })
}

fn loaded_libraries() -> Vec<PathBuf> {
    let mut libraries = Vec::new();
    find_object(|object| {
        libraries.push(path_of(object));
        None::<()>
    });
    libraries
}

/// The major of CUDA that the newest of the loaded `libcudart`s has in its name.
pub fn runtime_major() -> Option<u32> {
    let major_of = |library: &PathBuf| {
        let (_, version) = library.file_name()?.to_str()?.strip_prefix("libcudart")?.split_once(".so.")?;
        version.split('.').next()?.parse().ok()
    };
    loaded_libraries().iter().filter_map(major_of).max()
}

/// Names for `dlopen`, best first. A CUPTI of a later major than the driver's does not work with it.
pub fn candidates(driver_major: u32) -> Vec<PathBuf> {
    if let Some(chosen) = env::var_os(VARIABLE).filter(|chosen| !chosen.is_empty()) {
        return vec![chosen.into()];
    }
    let libraries = loaded_libraries();
    let majors = MAJORS.into_iter().filter(|&(major, _)| major <= driver_major);
    let names: Vec<_> = majors.map(|(_, name)| OsStr::from_bytes(name.to_bytes())).collect();
    let files_in = |folders: &[PathBuf]| -> Vec<PathBuf> {
        let files = folders.iter().flat_map(|folder| names.iter().map(move |name| folder.join(name)));
        files.filter(|file| file.is_file()).collect()
    };
    let [beside, wheels, toolkits] = folders(&libraries).map(|folders| files_in(&folders));
    // A framework that Python imports later gets whichever copy is loaded under the name, and may need its wheel's.
    let is_python =
        find_object(|object| Symbols::of(object)?.defines(c"Py_Initialize").then_some(())).is_some();
    let mut found = Vec::new();
    for file in beside {
        if is_python && !wheels.contains(&file) {
            found.extend(wheels.iter().filter(|wheel| wheel.file_name() == file.file_name()).cloned());
        }
        found.push(file);
    }
    // The dynamic linker has places of its own.
    let mut others: Vec<_> =
        wheels.into_iter().chain(toolkits).chain(names.iter().map(PathBuf::from)).collect();
    if !is_python {
        // A static runtime does not show its version, and an older CUPTI misses some of a newer runtime's calls.
        others.sort_by_key(|file| names.iter().position(|name| file.ends_with(name)));
    }
    found.extend(others);
    found
}

/// Those of the loaded CUDA libraries, of wheels, and of toolkits.
fn folders(libraries: &[PathBuf]) -> [Vec<PathBuf>; 3] {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let is_cudas = |library: &&PathBuf| {
        let name = library.file_name().unwrap_or_default().as_bytes();
        [&b"libcudart."[..], b"libcublas", b"libnvrtc"].iter().any(|start| name.starts_with(start))
    };
    let beside: Vec<_> = libraries.iter().filter(is_cudas).filter_map(|library| library.parent()).collect();

    // A virtual environment's interpreter is a link, which only the name that it was started by has not followed.
    let started_as = env::args_os().next().map(PathBuf::from).filter(|name| name.is_absolute());
    let programs = started_as.into_iter().chain(env::current_exe().ok());
    let mut prefixes: Vec<_> =
        programs.filter_map(|program| Some(program.parent()?.parent()?.into())).collect();
    prefixes.splice(..0, variable("VIRTUAL_ENV"));
    prefixes.extend(variable("CONDA_PREFIX"));

    let is_packages = |folder: &&Path| folder.ends_with("site-packages") || folder.ends_with("dist-packages");
    let mut packages: Vec<PathBuf> = libraries
        .iter()
        .filter_map(|library| library.ancestors().find(is_packages))
        .map(Into::into)
        .collect();
    for prefix in &prefixes {
        let pythons = prefix.join("lib").read_dir().into_iter().flatten().flatten();
        let pythons = pythons.filter(|entry| entry.file_name().as_bytes().starts_with(b"python3"));
        packages.extend(pythons.map(|python| python.path().join("site-packages")));
    }
    packages.dedup();

    let mut toolkits: Vec<PathBuf> =
        beside.iter().filter_map(|folder| folder.parent()).map(Into::into).collect();
    // The folder of a prefix that is the system's is left to the dynamic linker.
    toolkits.extend(prefixes.into_iter().filter(|prefix| prefix != Path::new("/usr")));
    toolkits.extend(["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(variable));
    toolkits.extend(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from));

    let within = |folders: Vec<PathBuf>, places: &[&str]| {
        folders.iter().flat_map(|folder| places.iter().map(|place| folder.join(place))).collect()
    };
    [
        beside.into_iter().map(Into::into).collect(),
        within(packages, &["nvidia/cu13/lib", "nvidia/cuda_cupti/lib"]),
        within(toolkits, &["lib64", "lib", "extras/CUPTI/lib64"]),
    ]
}
