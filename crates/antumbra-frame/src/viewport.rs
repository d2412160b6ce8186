use std::sync::Arc;

use antumbra_data::Camera;
use glam::{Mat4, UVec2, Vec2};
use wgpu::Texture;

use crate::Output;
use crate::view::ViewState;

/// One camera's view of a renderer's scene. It owns its images and all that lasts from one of its pictures to the next, and
/// shares the scene and both TLAS with any others.
///
/// A frame is one [`update`](crate::Renderer::update), and then a [`record`](crate::Renderer::record) for each viewport.
///
/// ```
/// # use antumbra_frame::{Options, Output, Precision, Renderer, Settings, antumbra_data::FrameData};
/// # let antumbra_gpu::Gpu { device, queue, .. } = antumbra_gpu::Gpu::open(None)?;
/// # let (frame, options) = (FrameData::default(), Options::default());
/// let mut renderer = Renderer::new(&device, &queue, Settings::default())?;
/// let mut viewport = renderer.create_viewport([64, 36], &[Output::Radiance(Precision::Half), Output::Depth])?;
/// let screen = renderer.create_target([64, 36])?;
///
/// renderer.update(&frame, &options)?;
/// let mut encoder = device.create_command_encoder(&Default::default());
/// renderer.record(&mut encoder, &mut viewport, &options)?;
/// // Here, draw your own things into `viewport.radiance()`, against `viewport.output(Output::Depth)`.
/// renderer.tone_map(&mut encoder, &mut viewport, &screen)?;
/// queue.submit([encoder.finish()]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Viewport {
    /// In place of the frame data's. Only the frame data's camera moves the TLAS frame, so a viewport that is kilometres from
    /// it has coarser shadows.
    pub camera: Option<Camera>,
    /// In place of the camera's lens: from a space that looks along −Z with +Y up, to wgpu's clip space. It may be perspective
    /// or orthographic, off centre, reversed or infinite, but not oblique or mirrored.
    pub projection: Option<Mat4>,
    /// Moves every sample right and down, by up to half a pixel either way.
    pub jitter: Vec2,
    /// In stops, in place of the frame data's.
    pub exposure: Option<f32>,
    /// Whether a pixel's samples are weighted as if they were tone mapped, which keeps a bright edge smooth. Turn it off to
    /// measure radiance.
    pub resolves_for_display: bool,
    pub(crate) size: UVec2,
    pub(crate) images: Vec<(Output, Texture)>,
    pub(crate) state: ViewState,
    /// Makes the scene remember the frame before, for as long as this lives.
    pub(crate) _watch: Option<Arc<()>>,
}

impl Viewport {
    /// In pixels. For another size, make another viewport.
    pub fn size(&self) -> [u32; 2] {
        self.size.into()
    }

    /// Makes its next picture forget those before it, as real-time lighting should at a cut. The camera then shows no motion.
    pub fn reset_history(&mut self) {
        self.state.start_over();
    }

    /// An image that it was made with. It stays the same texture.
    pub fn output(&self, output: Output) -> Option<&Texture> {
        self.images.iter().find(|(kind, _)| *kind == output).map(|(_, texture)| texture)
    }

    /// Its radiance, of either precision.
    pub fn radiance(&self) -> Option<&Texture> {
        self.images.iter().find(|(kind, _)| matches!(kind, Output::Radiance(_))).map(|(_, texture)| texture)
    }
}
