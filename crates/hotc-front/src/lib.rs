//! The C front end.

pub mod diagnostic;
pub mod keyword;
mod lexer;
pub mod literal;
pub mod names;
pub mod options;
pub mod preprocess;
pub mod source;
pub mod token;
