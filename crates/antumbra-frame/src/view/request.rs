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
    /// Whether radiance is itself the result.
    pub(crate) is_linear: bool,
    /// Takes the light: as bytes or as radiance, by its format.
    pub(crate) picture: Option<&'a Texture>,
    pub(crate) outputs: &'a [(Output, Texture)],
}
