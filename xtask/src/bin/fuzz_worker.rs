//! The process in which `cargo xtask fuzz` compiles its inputs.

fn main() -> anyhow::Result<()> {
    xtask::fuzz::worker::serve()
}
