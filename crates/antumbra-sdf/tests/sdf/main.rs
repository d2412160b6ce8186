//! Trees and their shaders, held against the plain CPU evaluator.
#![cfg(test)]

mod data;
mod fields;
mod meshes;
mod probe;
mod pruning;
mod shortcuts;
mod standalone;
mod trees;
