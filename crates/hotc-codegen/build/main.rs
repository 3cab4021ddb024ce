//! Prepares tables that would cost too much start-up time to build when hotc runs.

#[cfg(feature = "assembly")]
mod att_forms;

fn main() {
    println!("cargo::rerun-if-changed=build");
    #[cfg(feature = "assembly")]
    {
        let directory = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
        std::fs::write(directory.join("att_forms.rs"), att_forms::source()).unwrap();
    }
}
