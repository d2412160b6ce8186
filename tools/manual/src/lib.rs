//! Compiles the Rust in the manual, as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Embedding;
