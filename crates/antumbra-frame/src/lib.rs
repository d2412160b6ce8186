//! Antumbra's renderer: it rasterizes or traces meshes, marches SDFs, and lights both with rays, in one frame.
//!
//! It takes [`FrameData`](antumbra_data::FrameData), from `antumbra-world` or made by hand, and draws into a texture on
//! the caller's device. [`Renderer::render`] does all of that in one call. An engine with several cameras, or with passes of
//! its own, takes a [`Viewport`] for each. `passes/mod.rs` lists the frame's stages in order.
//!
//! ```
//! use antumbra_data::{FrameData, Instance, Light, Material, Pose, Slot, shapes};
//! use antumbra_frame::{Options, Renderer, Settings};
//! use glam::{DAffine3, Vec3};
//!
//! let mut frame = FrameData::default();
//! let mesh = frame.assets.meshes.add(shapes::sphere(1.0, 32)?);
//! let material = frame.assets.materials.add(Material::default());
//! frame.writes.push((Slot(0), Instance::new(Pose::from(DAffine3::IDENTITY), mesh, material)));
//! frame.lights.push(Light::directional(Vec3::ONE, Vec3::splat(3.0)));
//!
//! let antumbra_gpu::Gpu { device, queue, .. } = antumbra_gpu::Gpu::open(None)?;
//! let mut renderer = Renderer::new(&device, &queue, Settings::default())?;
//! let target = renderer.create_target([64, 36])?;
//! renderer.render(&frame, &target, &Options::default())?;
//! assert_eq!(antumbra_gpu::read_texture(&device, &queue, &target)?.len(), 64 * 36 * 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Bounced light
//!
//! [`Options::lighting`] chooses among direct light, real-time bounces and path tracing. A path-traced picture is the mean of
//! several frames of one moment:
//!
//! ```
//! # use antumbra_frame::{Lighting, Options, Renderer, Settings, antumbra_data::FrameData};
//! # let antumbra_gpu::Gpu { device, queue, .. } = antumbra_gpu::Gpu::open(None)?;
//! # let (mut renderer, mut frame) = (Renderer::new(&device, &queue, Settings::default())?, FrameData::default());
//! # let target = renderer.create_target([64, 36])?;
//! let mut options = Options::default();
//! (options.lighting, options.path.samples) = (Lighting::Path, 4);
//! renderer.render(&frame, &target, &options)?;
//!
//! frame.writes.clear();
//! options.accumulate = true;
//! assert_eq!(renderer.render(&frame, &target, &options)?.path_samples, 8);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to go next
//!
//! | to | see |
//! | --- | --- |
//! | draw from several cameras, or get depth, ids and motion | [`Viewport`] and [`Output`] |
//! | shade with your own WGSL or textures | [`Renderer::set_material_hook`] and [`Renderer::set_texture`] |
//! | edit SDFs while they are shown | [`SdfForm::Live`] |
//! | recover from a failure | [`RenderError`] |

mod casters;
mod check;
mod engine;
mod error;
mod hardware;
#[cfg(test)]
mod lobe_tests;
mod options;
mod outputs;
mod passes;
mod path_picture;
mod recording;
mod relay;
mod renderer;
mod scene;
mod settings;
mod stats;
mod view;
mod viewport;

pub use antumbra_accel::{AccelError, MeshKey, Tracer};
pub use antumbra_sdf::{StepCache, Techniques};
pub use antumbra_timing::{FrameTimes, Span};
pub use error::RenderError;
pub use options::{Lighting, Options, PathOptions, RealtimeOptions, Samples, ToneMapping, View, Visibility};
pub use outputs::{Output, Precision};
pub use passes::surfaces::pick::{Pick, Picked};
pub use path_picture::PathPicture;
pub use renderer::Renderer;
pub use settings::{SdfForm, Settings};
pub use stats::{FrameStats, SdfSteps};
pub use viewport::Viewport;
pub use {antumbra_data, antumbra_gpu, glam, wgpu};
