//! Builds the library that is loaded into the profiled program, for the binary to embed.
//!
//! Stable cargo cannot make a binary depend on a cdylib, so a nested cargo builds it. That one has a target
//! folder of its own, because the outer cargo holds the lock on the usual one.

use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

const PROFILE: &str = "preload";

fn main() {
    for input in ["preload", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let target = from_cargo("TARGET");
    let folder = PathBuf::from(from_cargo("OUT_DIR")).join("target");

    let status = Command::new(from_cargo("CARGO"))
        .args(["build", "--package", "xpuprof-preload", "--lib", "--profile", PROFILE, "--target", &target])
        .env("CARGO_TARGET_DIR", &folder)
        .env("CARGO_BUILD_BUILD_DIR", &folder)
        // Under `cargo clippy` these would lint the library a second time, and fail this build on a warning.
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CLIPPY_ARGS")
        // The outer cargo reads our stdout as instructions.
        .stdout(io::stderr())
        .status()
        .expect("cannot start cargo to build xpuprof-preload");
    assert!(status.success(), "building xpuprof-preload failed: see cargo's messages above");

    let library = folder.join(target).join(PROFILE).join("libxpuprof.so");
    let mut hasher = DefaultHasher::new();
    hasher.write(&fs::read(&library).expect("cargo built no libxpuprof.so"));
    println!("cargo::rustc-env=XPUPROF_LIBRARY_PATH={}", library.display());
    println!("cargo::rustc-env=XPUPROF_LIBRARY_HASH={:016x}", hasher.finish());
}

fn from_cargo(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}
