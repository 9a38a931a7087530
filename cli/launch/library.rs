//! Gives the embedded library a path that the dynamic linker can load it from.
//!
//! The file at that path always holds exactly the embedded bytes. Unless it was installed with the binary,
//! it is in a folder where no other user can swap it.

use std::env;
use std::fs::{self, File, Permissions};
use std::io::{self, BufReader, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::StatVfsMountFlags;
use rustix::process::geteuid;
use xxhash_rust::xxh3::Xxh3Default;

/// How the file name of every xpuprof's library starts.
pub const STEM: &str = "libxpuprof";
static IMAGE: &[u8] = include_bytes!(env!("XPUPROF_LIBRARY_PATH"));
const HASH: &str = env!("XPUPROF_LIBRARY_HASH");

pub fn print() -> Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(IMAGE).and_then(|()| stdout.flush()).context("cannot write the library")
}

pub fn locate() -> Result<PathBuf> {
    if let Some(installed) = installed() {
        return Ok(installed);
    }
    let mut refusals = Vec::new();
    for folder in cache_folders() {
        match cached_in(&folder) {
            Ok(path) => return Ok(path),
            Err(error) => refusals.push(format!("{}: {error}", folder.display())),
        }
    }
    bail!(
        "found no folder to load the profiling library from ({}); set XDG_CACHE_HOME to a folder of your \
         own from which programs may run",
        refusals.join("; ")
    )
}

fn installed() -> Option<PathBuf> {
    let folder = env::current_exe().ok()?.parent()?.parent()?.join("lib/xpuprof");
    let path = folder.join(format!("{STEM}.so"));
    (check_loadable(&folder).is_ok() && holds_image(&path)).then_some(path)
}

/// Best first.
fn cache_folders() -> impl Iterator<Item = PathBuf> {
    let from = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let own = [from("XDG_CACHE_HOME"), from("HOME").map(|home| home.join(".cache"))];
    let shared = from("TMPDIR").into_iter().chain(["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from));
    let own = own.into_iter().flatten().map(|cache| cache.join("xpuprof"));
    own.chain(shared.map(|folder| folder.join(format!("xpuprof-{}", geteuid().as_raw()))))
}

fn cached_in(folder: &Path) -> Result<PathBuf> {
    // The cache and our folder in it may be missing. A home that is missing is meant to be.
    let resolved = safe_folder(folder, 2)?;
    // In /tmp anyone may have put a folder or a link under our name.
    ensure!(folder.symlink_metadata()?.uid() == geteuid().as_raw(), "it belongs to another user");
    ensure!(resolved.metadata()?.mode() & 0o022 == 0, "other users can write to it");

    let path = resolved.join(format!("{STEM}-{HASH}.so"));
    if !holds_image(&path) {
        // By rename, so that no program ever maps half a library, however many ranks start at once.
        let mut file = tempfile::NamedTempFile::new_in(&resolved)?;
        file.as_file_mut().write_all(IMAGE)?;
        file.as_file().set_permissions(Permissions::from_mode(0o755))?;
        file.persist(&path)?;
    }
    Ok(path)
}

/// Resolves a folder that is fit to load from, creating at most its last `may_create` parts.
fn safe_folder(folder: &Path, may_create: u32) -> Result<PathBuf> {
    if let (false, 1.., Some(parent)) = (folder.exists(), may_create, folder.parent()) {
        safe_folder(parent, may_create - 1)?;
        match fs::DirBuilder::new().mode(0o755).create(folder) {
            // Whatever the umask, a program that drops privileges has to get in.
            Ok(()) => fs::set_permissions(folder, Permissions::from_mode(0o755))?,
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error.into()),
        }
    }
    let folder = folder.canonicalize()?;
    check_loadable(&folder)?;
    // In a user namespace root's files show another id, so the owner of / stands for root.
    let trusted = [0, geteuid().as_raw(), fs::metadata("/")?.uid()];
    for ancestor in folder.ancestors() {
        let about = ancestor.metadata()?;
        let guarded = about.mode() & 0o022 == 0 || about.mode() & libc::S_ISVTX != 0;
        ensure!(guarded && trusted.contains(&about.uid()), "other users can write to {}", ancestor.display());
    }
    Ok(folder)
}

fn check_loadable(folder: &Path) -> Result<()> {
    // The dynamic linker splits LD_PRELOAD at spaces and colons and expands `$LIB`, with no way to quote.
    let unquotable = folder.as_os_str().as_bytes().iter().any(|byte| b" :$".contains(byte));
    ensure!(!unquotable, "LD_PRELOAD cannot hold a path with a space, a colon or a dollar sign");
    ensure!(!rustix::fs::statvfs(folder)?.f_flag.contains(StatVfsMountFlags::NOEXEC), "it is mounted noexec");
    if geteuid().is_root() {
        let is_open = |folder: &Path| folder.metadata().is_ok_and(|about| about.mode() & libc::S_IXOTH != 0);
        ensure!(folder.ancestors().all(is_open), "a program that drops privileges could not reach it");
    }
    Ok(())
}

fn holds_image(path: &Path) -> bool {
    // Everyone reads it, and only its owner writes it.
    let is_fit = |about: fs::Metadata| about.len() == IMAGE.len() as u64 && about.mode() & 0o026 == 0o004;
    // Every run pays for this. A hash spares it the page faults of the embedded copy.
    let is_same = |file: File| {
        let mut hasher = Xxh3Default::new();
        let read = io::copy(&mut BufReader::with_capacity(1 << 16, file), &mut hasher);
        read.is_ok() && format!("{:016x}", hasher.digest()) == HASH
    };
    path.metadata().is_ok_and(is_fit) && File::open(path).is_ok_and(is_same)
}
