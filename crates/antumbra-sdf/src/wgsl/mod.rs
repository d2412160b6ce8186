//! The generator. A `Module` holds the functions of a program, and a `Body` is one of them while it is being written.

mod array;
mod blob;
mod body;
mod chain;
mod library;
mod modifier;
mod module;
mod numbers;
mod standalone;

pub(crate) use body::Body;
pub(crate) use module::Module;
pub(crate) use numbers::{Call, Number, Numbers};
pub use standalone::InvalidPrefix;
