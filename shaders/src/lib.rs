//! Antumbra's WGSL, embedded.
//!
//! The tracers and the SDF shapes are plain WGSL, which works by concatenation. The renderer's passes import shared
//! modules and have switches, so they go through naga_oil, behind the feature `compose`.
//!
//! This crate serves the other Antumbra crates, and its text changes with them. Use `antumbra-accel` for a tracer that
//! is ready to include, and `antumbra-sdf` for an SDF.

#[cfg(feature = "compose")]
mod compose;
mod layout;

#[cfg(feature = "compose")]
pub use compose::{ComposeError, Composer, Shader};

/// The shapes and operators that compiled SDF trees call.
pub const SDF_SHAPES: &str = include_str!("../wgsl/sdf_shapes.wgsl");
/// What both tracers take and give.
pub const TRACE_COMMON: &str = include_str!("../wgsl/tracer/trace_common.wgsl");
/// The compute tracer.
pub const TRACE_COMPUTE: &str = include_str!("../wgsl/tracer/trace_compute.wgsl");
/// The ray-query tracer.
pub const TRACE_RAY_QUERY: &str = include_str!("../wgsl/tracer/trace_ray_query.wgsl");
/// The ray-query tracer's query for cut-outs.
pub const TRACE_RAY_QUERY_CUTOUT: &str = include_str!("../wgsl/tracer/trace_ray_query_cutout.wgsl");
