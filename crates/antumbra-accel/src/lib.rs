//! Ray tracing for any wgpu program, on any GPU: a static and a dynamic TLAS behind a few WGSL functions.
//!
//! ```wgsl
//! fn occluded(ray: Ray) -> bool
//! fn closest_hit(ray: Ray) -> Hit
//! fn closest_cutout(ray: Ray) -> Hit // passes through opaque entries
//!
//! fn filtered_ray(origin: vec3f, direction: vec3f, t_min: f32, t_max: f32) -> FilteredRay
//! fn any_filtered_hit(ray: FilteredRay) -> bool
//! fn closest_filtered_hit(ray: FilteredRay) -> Hit
//! ```
//!
//! A `FilteredRay` carries what it accepts. Make one with `filtered_ray`, and then set any of these:
//!
//! | member | meaning |
//! | --- | --- |
//! | `culls_back_faces` | it passes through the backs of [one-sided](Entry::is_one_sided) entries |
//! | `skips_opaque` | it meets only [cut-outs](Entry::is_cutout) |
//! | `mask: u32` | it meets the entries whose [masks](Entry::mask) share a bit with this |
//! | `is_coherent` | clear it for rays that scatter. It changes the speed, and never an answer |
//! | `kind: u32`, `payload: vec4u` | your own, for your [test of cut-outs](TracerShader::filters_by_ray) |
//!
//! A shader never knows which [`Tracer`] answers. What stands still goes in the static TLAS, which costs nothing until it
//! is edited; what moves is handed over every frame, for the dynamic TLAS. Rays are given in the TLAS frame, whose
//! [origin](Accel::origin) follows the camera.
//!
//! ```
//! use antumbra_accel::{Accel, Entry, MeshKey, Settings, Tracer};
//! use antumbra_data::{Pose, Slot, shapes};
//! use glam::{DVec3, Mat3};
//!
//! let antumbra_gpu::Gpu { device, queue, .. } = antumbra_gpu::Gpu::open(None)?;
//! let mut accel = Accel::new(&device, &queue, Settings::new(Tracer::best_for(device.features())))?;
//! accel.set_meshes([(MeshKey(0), Some(&shapes::sphere(1.0, 16)?))])?;
//! let ball = |slot, x| Entry::new(Slot(slot), MeshKey(0), Pose::new(Mat3::IDENTITY, DVec3::new(x, 0.0, 0.0)));
//! accel.set_static(ball(0, -2.0))?;
//!
//! // Every frame:
//! let eye = DVec3::new(0.0, 0.0, 5.0);
//! accel.build_static(eye)?;
//! queue.submit(accel.build_dynamic(&[ball(1, 2.0)])?);
//!
//! // Put this text in front of your own, and set `accel.bind_group()` in the passes that trace.
//! assert!(accel.shader().wgsl(0).contains("fn occluded(ray: Ray) -> bool"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Tracing from your shader
//!
//! The tracer's text depends on what the structures hold, so keep a pipeline for each [`TracerShader`] that you meet. Here its
//! bindings go in group 1, and its names get a prefix, so that they cannot clash with yours.
//!
//! ```
//! # use antumbra_accel::{Accel, Settings, Tracer};
//! # let antumbra_gpu::Gpu { device, queue, .. } = antumbra_gpu::Gpu::open(None)?;
//! # let accel = Accel::new(&device, &queue, Settings::new(Tracer::Compute))?;
//! let own = "
//!     @group(0) @binding(0) var<storage, read_write> is_lit: u32;
//!     @compute @workgroup_size(1) fn main() {
//!         is_lit = u32(!rt_occluded(rt_Ray(vec3f(0.0), vec3f(0.0, 1.0, 0.0), 100.0)));
//!     }";
//! let tracer = accel.shader();
//! let text = [tracer.directives(), &tracer.definitions(1, "rt_")?, own].concat();
//! device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(text.into()) });
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to go next
//!
//! | to | see |
//! | --- | --- |
//! | give positions and indices of your own | [`Geometry`] |
//! | stream a world in and out | [`Accel::set_static`] and [`Accel::build_static`] |
//! | skin meshes in a shader | [`Accel::set_deformable`] and [`Accel::refit`] |
//! | make triangles, or move instances, in a shader | [`Accel::set_gpu_geometry`]; [`GpuMovers`] |
//! | shadow a whole forward renderer | `examples/forward_shadows.rs` |

mod accel;
mod compute;
mod entry;
mod error;
mod geometry;
mod on_gpu;
mod prefix;
mod ray_query;
mod settings;
mod shader;
mod statics;
mod structures;
mod tlas_frame;

pub use accel::{Accel, Stats};
#[cfg(feature = "mint")]
pub use antumbra_data::mint;
pub use antumbra_data::{Aabb, Anchor, InvalidMesh, Mesh, Pose, Slot, Vertex};
pub use antumbra_gpu::GpuError;
pub use entry::{Entry, MeshKey};
pub use error::AccelError;
pub use geometry::Geometry;
pub use on_gpu::{GpuMovers, GpuShape, GpuVertices};
pub use ray_query::instance_record_bytes;
pub use settings::{Settings, Tracer};
pub use shader::TracerShader;
pub use structures::Structure;
pub use {glam, wgpu};
