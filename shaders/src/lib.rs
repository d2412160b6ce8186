//! Antumbra's WGSL, embedded.
//!
//! The tracers and the SDF shapes are plain WGSL, which works by concatenation. The renderer's passes import shared
//! modules and have switches, so they go through naga_oil, behind the feature `compose`.
//!
//! This crate serves the other Antumbra crates, and its text changes with them. Use `antumbra-accel` for a tracer that
//! is ready to include, and `antumbra-sdf` for an SDF.

#[cfg(feature = "compose")]
mod compose;
pub mod constants;
mod layout;

#[cfg(feature = "compose")]
pub use compose::{ComposeError, Composer, Shader, TRACER_HOST, declared_name};

/// Without the composer no name is changed.
#[cfg(not(feature = "compose"))]
pub fn declared_name(name: &str) -> &str {
    name
}

/// What compiled SDF trees call. Blank lines part its items, and each comes after those that it uses.
pub const SDF_LIBRARY: [&str; 5] = [
    include_str!("../wgsl/sdf/shapes.wgsl"),
    include_str!("../wgsl/sdf/operators.wgsl"),
    include_str!("../wgsl/sdf/relief.wgsl"),
    include_str!("../wgsl/sdf/shortcuts.wgsl"),
    include_str!("../wgsl/sdf/blob.wgsl"),
];
/// What trees that are held as data call besides, and what prunes them. It follows [`SDF_LIBRARY`].
pub const SDF_INTERPRETER: [&str; 2] =
    [include_str!("../wgsl/sdf/interpreter.wgsl"), include_str!("../wgsl/sdf/prune.wgsl")];
/// What both tracers take and give.
pub const TRACE_COMMON: &str = include_str!("../wgsl/tracer/trace_common.wgsl");
/// The compute tracer's records.
pub const BVH: &str = include_str!("../wgsl/tracer/bvh.wgsl");
/// The build of its dynamic tree.
pub const BUILD_MOVERS: &str = concat!(
    include_str!("../wgsl/tracer/shaping.wgsl"),
    include_str!("../wgsl/tracer/build_tree.wgsl"),
    include_str!("../wgsl/tracer/build_movers.wgsl"),
);
/// The build of a mesh's tree from buffers on the GPU.
pub const BUILD_TRIANGLES: &str = concat!(
    include_str!("../wgsl/tracer/shaping.wgsl"),
    include_str!("../wgsl/tracer/corners.wgsl"),
    include_str!("../wgsl/tracer/build_tree.wgsl"),
    include_str!("../wgsl/tracer/build_triangles.wgsl"),
);
/// The refit of meshes' trees.
pub const REFIT: &str = concat!(
    include_str!("../wgsl/tracer/shaping.wgsl"),
    include_str!("../wgsl/tracer/corners.wgsl"),
    include_str!("../wgsl/tracer/refit.wgsl"),
);
/// Skins and morph targets.
pub const DEFORM: &str = concat!(include_str!("../wgsl/modules/vertex.wgsl"), include_str!("../wgsl/deform.wgsl"));
/// The compute tracer: its tests, and its two walks.
pub const TRACE_COMPUTE: &str = concat!(
    include_str!("../wgsl/tracer/trace_compute.wgsl"),
    include_str!("../wgsl/tracer/walk_threaded.wgsl"),
    include_str!("../wgsl/tracer/walk_ordered.wgsl"),
);
/// The ray-query tracer.
pub const TRACE_RAY_QUERY: &str = include_str!("../wgsl/tracer/trace_ray_query.wgsl");
/// The ray-query tracer's query for cut-outs.
pub const TRACE_RAY_QUERY_CUTOUT: &str = include_str!("../wgsl/tracer/trace_ray_query_cutout.wgsl");
