fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Signal handlers and thread destructors lead into the library, so `dlclose` must leave it.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libhotc.so,-z,nodelete");
}
