//! The C front end.

pub mod diagnostic;
pub mod keyword;
pub mod literal;
pub mod names;
pub mod options;
pub mod source;
pub mod token;
