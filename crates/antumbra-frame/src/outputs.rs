use glam::UVec2;
use wgpu::{Device, Texture, TextureFormat, TextureUsages};

use crate::RenderError;
use crate::error::Result;
use crate::recording::check_image;

/// An image that a [`Viewport`](crate::Viewport) can have. Each can be sampled and copied from.
///
/// All but the radiance are of the ray through each pixel's centre, moved by the jitter, and are never averaged. They show
/// what hides all behind it, and so neither glass nor what is blended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// Radiance in cd/m², neither exposed nor tone mapped, and multiplied by alpha. It can be drawn into.
    Radiance(Precision),
    /// `Depth32Float`, which can be a depth attachment. It follows the viewport's projection. Without one it is reversed: the
    /// near plane's distance over the depth or, for an orthographic camera, 1 at the near plane and 0 at the far one.
    Depth,
    /// `Rgba16Float`: the unit normal in the world, after normal mapping. Alpha is 1, and all is 0 for the sky.
    Normal,
    /// `Rgba16Float`: the linear base colour. Alpha is 1, and all is 0 for the sky.
    Albedo,
    /// `R32Uint`: 0 for the sky, one more than an instance's slot, or [`FIRST_SDF_ID`](Self::FIRST_SDF_ID) plus an SDF object's
    /// index in the frame data.
    Id,
    /// `Rg32Float`: how many pixels right and down the surface has come since the frame before, without the jitter. It follows
    /// the camera, instances, deformations and SDF objects. What is new has moved only with the camera.
    Motion,
}

/// How many bits a channel of radiance has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// `Rgba16Float`, which every adapter can blend into. Radiance stops at 65,504.
    Half,
    /// `Rgba32Float`.
    Full,
}

impl Output {
    /// The id of a frame's first SDF object.
    pub const FIRST_SDF_ID: u32 = antumbra_shaders::constants::frame::FIRST_SDF + 1;

    /// The format of the texture that [`Viewport::output`](crate::Viewport::output) gives for it.
    pub fn format(self) -> TextureFormat {
        match self {
            Self::Radiance(Precision::Half) | Self::Normal | Self::Albedo => TextureFormat::Rgba16Float,
            Self::Radiance(Precision::Full) => TextureFormat::Rgba32Float,
            Self::Depth => TextureFormat::Depth32Float,
            Self::Id => TextureFormat::R32Uint,
            Self::Motion => TextureFormat::Rg32Float,
        }
    }

    pub(crate) fn create(self, device: &Device, size: [u32; 2]) -> Result<Texture> {
        let usage = match self {
            Self::Radiance(_) => TextureUsages::STORAGE_BINDING | TextureUsages::RENDER_ATTACHMENT,
            Self::Depth => TextureUsages::RENDER_ATTACHMENT,
            _ => TextureUsages::STORAGE_BINDING,
        };
        create_picture(device, size, self.format(), usage)
    }
}

pub(crate) fn check_size(device: &Device, size: [u32; 2]) -> Result<()> {
    let (size, maximum) = (UVec2::from(size), device.limits().max_texture_dimension_2d);
    let what = "pixels along a side of the picture on this adapter";
    antumbra_gpu::GpuError::check_limit(what, size.max_element().into(), maximum.into())?;
    if size.min_element() == 0 { Err(RenderError::Target) } else { Ok(()) }
}

pub(crate) fn create_picture(
    device: &Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> Result<Texture> {
    check_size(device, [width, height])?;
    check_image(device, "picture", [width, height].into(), format, 1)?;
    let descriptor = wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
        view_formats: &[],
    };
    antumbra_gpu::catch(device, || Ok(device.create_texture(&descriptor)))
}

/// Returns its size.
pub(crate) fn check_target(target: &Texture) -> Result<UVec2> {
    let is_one_image = target.dimension() == wgpu::TextureDimension::D2
        && [target.depth_or_array_layers(), target.mip_level_count(), target.sample_count()] == [1; 3];
    let is_writable = target.usage().contains(TextureUsages::STORAGE_BINDING);
    let has_format = matches!(target.format(), TextureFormat::Rgba8Unorm | TextureFormat::Rgba32Float);
    (is_one_image && is_writable && has_format)
        .then(|| UVec2::new(target.width(), target.height()))
        .ok_or(RenderError::Target)
}
