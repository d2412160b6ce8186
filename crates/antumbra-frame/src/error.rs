use antumbra_accel::AccelError;
use antumbra_data::Slot;
use antumbra_gpu::GpuError;

/// Why a renderer refused a call.
///
/// A frame that is refused for anything that it holds, or for its options or its target, changes nothing: mend it, and give it
/// again. One whose picture is too large has been taken in, and the next can follow. After an error of the device or of the
/// acceleration structures, make a new renderer and write every instance again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The device lacks these features or limits of the [floor](antumbra_gpu::FLOOR).
    #[error("the device lacks {}", .0.join(", "))]
    BelowFloor(Vec<&'static str>),
    /// This part of the frame data holds a number that is not finite, or is out of its range.
    #[error("{0} holds a number that is not finite, or is out of range, as a position past 6e10 m is")]
    Unsound(String),
    /// This part of the frame data has a handle to an asset that is not among its assets. A static instance that is not
    /// written again may outlive its mesh or its material, and is then not drawn.
    #[error("{0} names an asset that has been removed")]
    Stale(String),
    /// A frame writes this slot twice.
    #[error("slot {} is written twice in one frame", .0.0)]
    Repeated(Slot),
    /// The target is not as [`Renderer::create_target`](crate::Renderer::create_target) describes.
    #[error("a target must be one 2D Rgba8Unorm or Rgba32Float image, at least a pixel in size, with STORAGE_BINDING")]
    Target,
    /// What [`Renderer::develop`](crate::Renderer::develop) was given does not fit the last rendered picture.
    #[error("a picture to develop, and its target, must have the size of the last one that was rendered")]
    Develop,
    /// A texture is not as [`Renderer::set_texture`](crate::Renderer::set_texture) describes.
    #[error(
        "a material's texture must be one 2D image with one sample, a format that can be filtered, and TEXTURE_BINDING"
    )]
    Texture,
    /// A [`Viewport`](crate::Viewport) cannot do what was asked of it.
    #[error("the viewport {0}")]
    Viewport(&'static str),
    /// A shader did not compile.
    #[error("a shader did not compile: {0}")]
    Shader(String),
    /// The acceleration structures refused.
    #[error(transparent)]
    Accel(AccelError),
    /// The device failed, or one of its limits or ours was passed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

impl From<AccelError> for RenderError {
    fn from(error: AccelError) -> Self {
        match error {
            AccelError::Gpu(error) => Self::Gpu(error),
            other => Self::Accel(other),
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, RenderError>;
