//! One suite for both tracers, which uses the crate as a program of someone else's would.
#![cfg(test)]

mod brute_force;
mod filters;
mod on_gpu;
mod rays;
mod rig;
mod streaming;
mod structures;
