use glam::{Vec2, Vec3, Vec4};

use crate::TextureId;

/// glTF's metallic-roughness material. Each texture multiplies its factor. SDFs use the factors alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Linear base colour, and alpha.
    pub color: Vec4,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness.
    pub roughness: f32,
    /// Emitted radiance.
    pub emissive: Vec3,
    /// Base colour and alpha.
    pub color_texture: Option<TextureId>,
    /// Roughness in green, metallic in blue.
    pub metallic_roughness_texture: Option<TextureId>,
    /// A tangent-space normal, with green pointing up the image.
    pub normal_texture: Option<TextureId>,
    /// Multiplies the normal map's X and Y.
    pub normal_scale: f32,
    /// In red, how much of the sky's light arrives.
    pub occlusion_texture: Option<TextureId>,
    /// How much of the occlusion texture applies.
    pub occlusion_strength: f32,
    /// Emitted colour.
    pub emissive_texture: Option<TextureId>,
    /// Multiplies the texture coordinates.
    pub uv_scale: Vec2,
    /// What alpha does.
    pub alpha: Alpha,
    /// Whether back faces are drawn. They block light either way.
    pub double_sided: bool,
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// Where alpha is below this value there is no surface, for the camera or for light.
    Cutout(f32),
}

impl Default for Material {
    /// A light grey, fairly rough dielectric.
    fn default() -> Self {
        Self {
            color: Vec4::new(0.8, 0.8, 0.8, 1.0),
            metallic: 0.0,
            roughness: 0.6,
            emissive: Vec3::ZERO,
            color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive_texture: None,
            uv_scale: Vec2::ONE,
            alpha: Alpha::Opaque,
            double_sided: false,
        }
    }
}
