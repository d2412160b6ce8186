//! glTF's materials, with the extensions that we read. The `gltf` crate's lack some of those.

use gltf::json::{Index, Texture};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Materials {
    pub(super) materials: Vec<Material>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Material {
    pub(super) pbr_metallic_roughness: MetallicRoughness,
    pub(super) normal_texture: Option<Map>,
    pub(super) occlusion_texture: Option<Map>,
    pub(super) emissive_texture: Option<Map>,
    pub(super) emissive_factor: [f32; 3],
    pub(super) alpha_mode: String,
    pub(super) alpha_cutoff: Option<f32>,
    pub(super) double_sided: bool,
    pub(super) extensions: Extensions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct MetallicRoughness {
    pub(super) base_color_factor: Option<[f32; 4]>,
    pub(super) base_color_texture: Option<Map>,
    pub(super) metallic_factor: Option<f32>,
    pub(super) roughness_factor: Option<f32>,
    pub(super) metallic_roughness_texture: Option<Map>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Extensions {
    #[serde(rename = "KHR_materials_clearcoat")]
    pub(super) clearcoat: Clearcoat,
    #[serde(rename = "KHR_materials_emissive_strength")]
    pub(super) emission: Emission,
    #[serde(rename = "KHR_materials_ior")]
    pub(super) refraction: Refraction,
    #[serde(rename = "KHR_materials_specular")]
    pub(super) specular: Specular,
    #[serde(rename = "KHR_materials_transmission")]
    pub(super) transmission: Transmission,
    #[serde(rename = "KHR_materials_unlit")]
    pub(super) unlit: Option<serde::de::IgnoredAny>,
    #[serde(rename = "KHR_materials_volume")]
    pub(super) volume: Volume,
    #[serde(rename = "KHR_materials_dispersion")]
    pub(super) dispersion: Dispersion,
    #[serde(rename = "KHR_materials_sheen")]
    pub(super) sheen: Sheen,
    #[serde(rename = "KHR_materials_iridescence")]
    pub(super) iridescence: Iridescence,
    #[serde(rename = "KHR_materials_anisotropy")]
    pub(super) anisotropy: Anisotropy,
    #[serde(rename = "KHR_materials_diffuse_transmission")]
    pub(super) diffuse_transmission: DiffuseTransmission,
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    pub(super) glossy: Option<SpecularGlossiness>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SpecularGlossiness {
    pub(super) diffuse_factor: Option<[f32; 4]>,
    pub(super) diffuse_texture: Option<Map>,
    pub(super) specular_factor: Option<[f32; 3]>,
    glossiness_factor: Option<f32>,
    pub(super) specular_glossiness_texture: Option<Map>,
}

impl SpecularGlossiness {
    pub(super) fn glossiness(&self) -> f32 {
        self.glossiness_factor.unwrap_or(1.0).clamp(0.0, 1.0)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Volume {
    pub(super) thickness_factor: f32,
    pub(super) attenuation_color: Option<[f32; 3]>,
    pub(super) attenuation_distance: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Dispersion {
    pub(super) dispersion: f32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Clearcoat {
    pub(super) clearcoat_factor: f32,
    pub(super) clearcoat_texture: Option<Map>,
    pub(super) clearcoat_roughness_factor: f32,
    pub(super) clearcoat_roughness_texture: Option<Map>,
    pub(super) clearcoat_normal_texture: Option<Map>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Emission {
    pub(super) emissive_strength: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Refraction {
    pub(super) ior: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Specular {
    pub(super) specular_factor: Option<f32>,
    pub(super) specular_texture: Option<Map>,
    pub(super) specular_color_factor: Option<[f32; 3]>,
    pub(super) specular_color_texture: Option<Map>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Transmission {
    pub(super) transmission_factor: f32,
    pub(super) transmission_texture: Option<Map>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Sheen {
    pub(super) sheen_color_factor: [f32; 3],
    pub(super) sheen_color_texture: Option<Map>,
    pub(super) sheen_roughness_factor: f32,
    pub(super) sheen_roughness_texture: Option<Map>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Iridescence {
    pub(super) iridescence_factor: f32,
    pub(super) iridescence_texture: Option<Map>,
    pub(super) iridescence_ior: Option<f32>,
    pub(super) iridescence_thickness_minimum: Option<f32>,
    pub(super) iridescence_thickness_maximum: Option<f32>,
    pub(super) iridescence_thickness_texture: Option<Map>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Anisotropy {
    pub(super) anisotropy_strength: f32,
    pub(super) anisotropy_rotation: f32,
    pub(super) anisotropy_texture: Option<Map>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct DiffuseTransmission {
    pub(super) diffuse_transmission_factor: f32,
    pub(super) diffuse_transmission_texture: Option<Map>,
    pub(super) diffuse_transmission_color_factor: Option<[f32; 3]>,
    pub(super) diffuse_transmission_color_texture: Option<Map>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Map {
    pub(super) index: Index<Texture>,
    #[serde(default)]
    tex_coord: u32,
    #[serde(alias = "scale")]
    pub(super) strength: Option<f32>,
    #[serde(default)]
    pub(super) extensions: MapExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct MapExtensions {
    #[serde(rename = "KHR_texture_transform")]
    pub(super) transform: Transform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Transform {
    pub(super) offset: [f32; 2],
    pub(super) rotation: f32,
    pub(super) scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

impl Map {
    /// Which `TEXCOORD` it takes.
    pub(super) fn uv_set(&self) -> u32 {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }
}
