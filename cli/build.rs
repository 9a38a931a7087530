//! Builds the library that is loaded into the profiled program, for the binary to embed.
//!
//! Stable cargo cannot make a binary depend on a cdylib, so a nested cargo builds it. That one has a target
//! folder of its own, because the outer cargo holds the lock on the usual one.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

const PROFILE: &str = "preload";
/// Names a folder for the nested build. The library is the same for every outer profile, so they can share one.
const SHARED_FOLDER: &str = "XPUPROF_TEST_LIBRARY_BUILD";

fn main() {
    for input in ["preload", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let target = from_cargo("TARGET");
    let out = PathBuf::from(from_cargo("OUT_DIR"));
    let folder = env::var_os(SHARED_FOLDER).map_or_else(|| out.join("target"), PathBuf::from);

    let status = Command::new(from_cargo("CARGO"))
        .args(["build", "--package", "xpuprof-preload", "--lib", "--profile", PROFILE, "--target", &target])
        .env("CARGO_TARGET_DIR", &folder)
        .env("CARGO_BUILD_BUILD_DIR", &folder)
        // For the one unstable function that the library needs: see its own build script.
        .env("RUSTC_BOOTSTRAP", "xpuprof")
        // Under `cargo clippy` these would lint the library a second time, and fail this build on a warning.
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CLIPPY_ARGS")
        // The outer cargo reads our stdout as instructions.
        .stdout(io::stderr())
        .status()
        .expect("cannot start cargo to build xpuprof-preload");
    assert!(status.success(), "building xpuprof-preload failed: see cargo's messages above");

    let image =
        fs::read(folder.join(target).join(PROFILE).join("libxpuprof.so")).expect("cargo built no library");
    let library = out.join("libxpuprof.so");
    fs::write(&library, &image).expect("cannot copy the library");
    println!("cargo::rustc-env=XPUPROF_LIBRARY_PATH={}", library.display());
    println!("cargo::rustc-env=XPUPROF_LIBRARY_HASH={:016x}", xxhash_rust::xxh3::xxh3_64(&image));
}

fn from_cargo(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}
