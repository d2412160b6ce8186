//! The whole product: the command as a user runs it, and the crates together. It always draws on lavapipe.
#![cfg(test)]

mod bench;
mod churn;
mod corpus;
#[cfg(unix)]
mod files;
mod goldens;
mod light;
mod reference_scenes;
mod render;
mod sdfs;
mod sequences;
mod shell;
#[cfg(all(feature = "view", target_os = "linux"))]
mod view;
mod workspace;
