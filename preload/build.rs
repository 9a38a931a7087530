fn main() {
    // Drivers and thread destructors keep pointers into the library, so it must never be unloaded.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    // The script orders the code, which keeps most of it out of the program's memory. gold and mold cannot read it.
    let folder = std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    println!("cargo::rerun-if-changed=layout.ld");
    println!("cargo::rustc-cdylib-link-arg=-fuse-ld=bfd");
    println!("cargo::rustc-cdylib-link-arg=-T{folder}/layout.ld");

    // Rust aborts when an allocation fails, and only the unstable `set_alloc_error_hook` lets it unwind instead. The
    // CLI's build script allows that for the library that it embeds. Lints and unit tests build without it.
    println!("cargo::rustc-check-cfg=cfg(alloc_error_hook)");
    println!("cargo::rerun-if-env-changed=RUSTC_BOOTSTRAP");
    if std::env::var("RUSTC_BOOTSTRAP").is_ok_and(|crates| crates == "xpuprof") {
        println!("cargo::rustc-cfg=alloc_error_hook");
    }
}
