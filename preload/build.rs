fn main() {
    // Drivers and thread destructors keep pointers into the library, so it must never be unloaded.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    // Rust aborts when an allocation fails, and only the unstable `set_alloc_error_hook` lets it unwind instead. The
    // CLI's build script allows that for the library that it embeds. Lints and unit tests build without it.
    println!("cargo::rustc-check-cfg=cfg(alloc_error_hook)");
    println!("cargo::rerun-if-env-changed=RUSTC_BOOTSTRAP");
    if std::env::var("RUSTC_BOOTSTRAP").is_ok_and(|crates| crates == "xpuprof") {
        println!("cargo::rustc-cfg=alloc_error_hook");
    }
}
