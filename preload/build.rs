fn main() {
    // Drivers and thread destructors keep pointers into the library, so it must never be unloaded.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
}
