//! The generator. A `Module` holds the functions of a program, and a `Body` is one of them while it is being written.
//! A tree that is held as data is assembled into `Op`s, and the module then gets an `Interpreter` for those.

mod array;
mod assembler;
mod body;
mod chain;
mod interpreter;
mod library;
mod modifier;
mod module;
mod numbers;
mod op;
mod standalone;

pub(crate) use assembler::PlacedGrid;
pub(crate) use body::Body;
pub(crate) use module::Module;
pub(crate) use numbers::{Call, Number, Numbers};
pub use standalone::InvalidPrefix;
