//! The project's chores: benchmarks, and comparisons of hotc with gcc on real and generated C.
//!
//! `cargo xtask` runs the long campaigns. The tests of the `hotc` command call short ones through
//! this library. Whatever is downloaded, built or remembered lies under `target/xtask`.

pub mod abi;
pub mod bench;
pub mod csmith;
pub mod fuzz;
pub mod headers;
pub mod packages;
pub mod programs;
pub mod reloads;
pub mod suite;

mod corpus;
mod gcc;
mod hotc;
mod jobs;
mod process;
mod workspace;

pub use crate::hotc::{Failure, Hotc};
