use glam::{Affine2, Vec2, Vec3, Vec4};

use crate::{TextureId, Vertex};

/// glTF's metallic-roughness material, with its `KHR_materials_*` extensions. SDFs use the factors alone, and are opaque
/// except as glass in path lighting.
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
    /// A dielectric's index of refraction, which sets how much it reflects.
    pub ior: f32,
    /// Multiplies a dielectric's reflection. With 0 it is Lambertian.
    pub specular: f32,
    /// Tints a dielectric's reflection, head on.
    pub specular_color: Vec3,
    /// How much of a clear varnish lies over it.
    pub clearcoat: f32,
    /// The varnish's roughness.
    pub clearcoat_roughness: f32,
    /// The share of what a dielectric would scatter that passes through instead, as through thin glass. With any, it
    /// casts no shadow in direct lighting.
    pub transmission: f32,
    /// Above 0, the surface bounds a solid, as in `KHR_materials_volume`, and this is roughly how thick that is in the
    /// mesh's own space. With 0 it is a thin wall.
    pub thickness: f32,
    /// What is left of white light after `attenuation_distance` within the solid.
    pub attenuation_color: Vec3,
    /// In metres, and above 0. Where it is infinite, the solid absorbs nothing.
    pub attenuation_distance: f32,
    /// How far the solid spreads colours apart: 20 over its Abbe number, as in `KHR_materials_dispersion`.
    pub dispersion: f32,
    /// What the fuzz of a cloth reflects, as in `KHR_materials_sheen`. Black is none.
    pub sheen_color: Vec3,
    /// The fuzz's roughness.
    pub sheen_roughness: f32,
    /// How much of a thin film lies over it, as in `KHR_materials_iridescence`.
    pub iridescence: f32,
    /// The film's index of refraction, which is 1 or more.
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres, where its map is 0 and where that is 1. Without a map it is the second.
    pub iridescence_thickness: [f32; 2],
    /// From 0 to 1, how much rougher it is along one direction, as in `KHR_materials_anisotropy`. It needs tangents.
    pub anisotropy: f32,
    /// That direction, in radians counter-clockwise from the tangent.
    pub anisotropy_rotation: f32,
    /// The share of the diffuse light that leaves by the other side, as through a leaf:
    /// `KHR_materials_diffuse_transmission`.
    pub diffuse_transmission: f32,
    /// That light's colour, in place of the base colour.
    pub diffuse_transmission_color: Vec3,
    /// Whether it shows its base colour, whatever the light, the exposure and the tone mapping.
    pub unlit: bool,
    /// Its textures.
    pub maps: Maps,
    /// What alpha does.
    pub alpha: Alpha,
    /// Whether back faces are drawn. They block light either way.
    pub double_sided: bool,
    /// With these four numbers, the renderer's material hook is called at each of its points, and may change what it is like there.
    pub hook: Option<Vec4>,
}

/// A material's textures. Each multiplies the factor of its name.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Maps {
    /// Base colour and alpha.
    pub color: Option<Map>,
    /// Roughness in green, metallic in blue.
    pub metallic_roughness: Option<Map>,
    /// A tangent-space normal, with green pointing up the image.
    pub normal: Option<Map>,
    /// In red, how much of the sky's light arrives.
    pub occlusion: Option<Map>,
    /// A colour.
    pub emissive: Option<Map>,
    /// In alpha.
    pub specular: Option<Map>,
    /// A colour.
    pub specular_color: Option<Map>,
    /// In red.
    pub clearcoat: Option<Map>,
    /// In green.
    pub clearcoat_roughness: Option<Map>,
    /// The varnish's own normal. Without it the varnish is smooth.
    pub clearcoat_normal: Option<Map>,
    /// In red.
    pub transmission: Option<Map>,
    /// A colour.
    pub sheen_color: Option<Map>,
    /// In alpha.
    pub sheen_roughness: Option<Map>,
    /// In red.
    pub iridescence: Option<Map>,
    /// In green. It blends between the two thicknesses.
    pub iridescence_thickness: Option<Map>,
    /// In red and green, a direction in tangent space from −1 to 1, which the rotation then turns. In blue, the strength.
    pub anisotropy: Option<Map>,
    /// In alpha.
    pub diffuse_transmission: Option<Map>,
    /// A colour.
    pub diffuse_transmission_color: Option<Map>,
}

/// A texture, and how it lies on a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// The image.
    pub texture: TextureId,
    /// Which of a vertex's coordinates it takes.
    pub uv_set: UvSet,
    /// In place of that, one of the mesh's [extra sets](crate::Mesh::with_extra_uvs), from 0 to 30, if it has so many. Whether
    /// there is a surface at all, by alpha or by transmission, still goes by `uv_set`.
    pub extra_uv_set: Option<u8>,
    /// From the mesh's texture coordinates to the image's.
    pub transform: Affine2,
    /// Multiplies a normal map's X and Y, or says how much of an occlusion map applies. The others ignore it.
    pub strength: f32,
}

/// One of a [`Vertex`]'s sets of texture coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UvSet {
    /// `uv`.
    First,
    /// `second_uv`.
    Second,
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// Where alpha is below this value there is no surface, for the camera or for light.
    Cutout(f32),
    /// Alpha is how much of what lies behind is hidden. In direct lighting it casts a shadow where that is 0.5 or more.
    Blend,
}

impl Material {
    /// Whether what lies behind it can show through.
    pub fn is_see_through(&self) -> bool {
        self.alpha == Alpha::Blend || self.transmission > 0.0
    }
}

impl Maps {
    /// The maps that are set.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Map> {
        let Self {
            color,
            metallic_roughness,
            normal,
            occlusion,
            emissive,
            specular,
            specular_color,
            clearcoat,
            clearcoat_roughness,
            clearcoat_normal,
            transmission,
            sheen_color,
            sheen_roughness,
            iridescence,
            iridescence_thickness,
            anisotropy,
            diffuse_transmission,
            diffuse_transmission_color,
        } = self;
        [
            color,
            metallic_roughness,
            normal,
            occlusion,
            emissive,
            specular,
            specular_color,
            clearcoat,
            clearcoat_roughness,
            clearcoat_normal,
            transmission,
            sheen_color,
            sheen_roughness,
            iridescence,
            iridescence_thickness,
            anisotropy,
            diffuse_transmission,
            diffuse_transmission_color,
        ]
        .into_iter()
        .flatten()
    }
}

impl Map {
    /// The texture on the first set of coordinates, as it is.
    pub fn new(texture: TextureId) -> Self {
        Self { texture, uv_set: UvSet::First, extra_uv_set: None, transform: Affine2::IDENTITY, strength: 1.0 }
    }

    /// Where a vertex is on the image, by `uv_set`.
    pub fn uv_of(&self, vertex: &Vertex) -> Vec2 {
        self.transform.transform_point2(if self.uv_set == UvSet::First { vertex.uv } else { vertex.second_uv })
    }
}

impl Default for Material {
    /// A light grey, fairly rough dielectric.
    fn default() -> Self {
        Self {
            color: Vec4::new(0.8, 0.8, 0.8, 1.0),
            metallic: 0.0,
            roughness: 0.6,
            emissive: Vec3::ZERO,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            transmission: 0.0,
            thickness: 0.0,
            attenuation_color: Vec3::ONE,
            attenuation_distance: f32::INFINITY,
            dispersion: 0.0,
            sheen_color: Vec3::ZERO,
            sheen_roughness: 0.0,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            diffuse_transmission: 0.0,
            diffuse_transmission_color: Vec3::ONE,
            unlit: false,
            maps: Maps::default(),
            alpha: Alpha::Opaque,
            double_sided: false,
            hook: None,
        }
    }
}
