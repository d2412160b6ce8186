//! Antumbra's WGSL, embedded.

/// The shapes and operators that compiled SDF trees call.
pub const SDF_SHAPES: &str = include_str!("../wgsl/sdf_shapes.wgsl");
