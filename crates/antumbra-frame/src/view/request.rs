use glam::{UVec2, Vec2};
use wgpu::Texture;

use super::Optics;
use crate::{Options, Output};

/// One picture to draw.
pub(crate) struct Request<'a> {
    pub(crate) size: UVec2,
    pub(crate) options: Options,
    pub(crate) optics: Optics,
    pub(crate) jitter: Vec2,
    pub(crate) exposure: f32,
    /// Whether a pixel's samples are averaged plainly, and not weighted as if they were tone mapped.
    pub(crate) is_linear: bool,
    /// Receives sRGB bytes or radiance, by its format. With `None` nothing is lit, and only the outputs are drawn.
    pub(crate) picture: Option<&'a Texture>,
    pub(crate) outputs: &'a [(Output, Texture)],
}
