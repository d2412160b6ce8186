//! The whole product: the command as a user runs it, and the crates together.
#![cfg(test)]

mod batches;
mod bench;
mod churn;
mod corpus;
mod data;
#[cfg(unix)]
mod files;
mod golden_folders;
mod golden_views;
mod goldens;
mod light;
mod manual;
mod models;
mod paths;
mod reference_scenes;
mod render;
mod sdfs;
mod sequences;
mod shell;
mod studio;
mod systems;
#[cfg(all(feature = "view", target_os = "linux"))]
mod view;
mod visibility;
mod workspace;
