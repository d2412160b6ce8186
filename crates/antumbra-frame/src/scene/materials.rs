use antumbra_data::{Alpha, Assets, Map, Maps, Material, UvSet};
use antumbra_gpu::GrowingBuffer;
use antumbra_shaders::constants::frame::{self as shared, BLENDED};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use wgpu::{Buffer, BufferUsages, Device, Queue};

use super::textures::Textures;
use crate::RenderError;
use crate::error::Result;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct GpuMaterial {
    color: [f32; 4],
    emissive: Vec3,
    metallic: f32,
    reflectance: Vec3,
    roughness: f32,
    specular: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    transmission: f32,
    unlit: f32,
    frosting: f32,
    cutoff: f32,
    double_sided: u32,
    mapped: u32,
    first_map: u32,
    ior: f32,
    dispersion: f32,
    absorption: Vec3,
    solid: f32,
    sheen_color: Vec3,
    sheen_roughness: f32,
    diffuse_transmission_color: Vec3,
    diffuse_transmission: f32,
    iridescence: f32,
    film_ior: f32,
    film_thickness: Vec2,
    anisotropy: Vec3,
    thickness: f32,
}

impl GpuMaterial {
    pub(crate) fn of(material: &Material) -> Self {
        Self {
            color: material.color.into(),
            emissive: material.emissive,
            metallic: material.metallic,
            reflectance: material.specular_color * ((material.ior - 1.0) / (material.ior + 1.0)).powi(2),
            roughness: material.roughness,
            specular: material.specular,
            clearcoat: material.clearcoat,
            clearcoat_roughness: material.clearcoat_roughness,
            transmission: material.transmission,
            unlit: material.unlit.into(),
            // What bends no light blurs none (KHR_materials_ior).
            frosting: (2.0 * material.ior - 2.0).clamp(0.0, 1.0),
            cutoff: match material.alpha {
                Alpha::Cutout(cutoff) => cutoff.clamp(0.0, 2.0),
                Alpha::Blend => BLENDED,
                _ => -f32::MAX,
            },
            double_sided: material.double_sided.into(),
            // KHR_materials_ior gives 0 for a surface that reflects everything.
            ior: if material.ior == 0.0 { 1e3 } else { material.ior.clamp(1.0, 1e3) },
            dispersion: material.dispersion,
            absorption: -material.attenuation_color.clamp(Vec3::splat(1e-9), Vec3::ONE).map(f32::ln)
                / material.attenuation_distance,
            solid: is_solid(material).into(),
            sheen_color: material.sheen_color,
            sheen_roughness: material.sheen_roughness,
            diffuse_transmission_color: material.diffuse_transmission_color,
            diffuse_transmission: material.diffuse_transmission.clamp(0.0, 1.0),
            iridescence: material.iridescence,
            film_ior: material.iridescence_ior.clamp(1.0, 1e3),
            film_thickness: material.iridescence_thickness.into(),
            anisotropy: Vec2::from_angle(material.anisotropy_rotation).extend(0.0)
                * material.anisotropy.clamp(0.0, 1.0),
            thickness: material.thickness,
            ..Self::zeroed()
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct GpuMap {
    to_image: [[Vec2; 2]; 2],
    shift: Vec2,
    texture: u32,
    strength: f32,
}

impl GpuMap {
    fn of(&Map { uv_set, extra_uv_set, transform, strength, .. }: &Map, texture: u32) -> Self {
        let rows = [0, 1].map(|row| transform.matrix2.row(row));
        let to_image = rows.map(|row| if uv_set == UvSet::First { [row, Vec2::ZERO] } else { [Vec2::ZERO, row] });
        let texture = texture + extra_uv_set.map_or(0, |set| (u32::from(set) + 1) * shared::EXTRA_SET);
        Self { to_image, shift: transform.translation, texture, strength }
    }
}

fn is_solid(material: &Material) -> bool {
    material.transmission > 0.0 && material.thickness > 0.0
}

/// The maps that are set, each with its `*_MAP` constant, in ascending order of those.
fn by_kind(maps: &Maps) -> impl Iterator<Item = (u32, Map)> {
    let all = [
        (shared::COLOR_MAP, maps.color),
        (shared::METALLIC_ROUGHNESS_MAP, maps.metallic_roughness),
        (shared::NORMAL_MAP, maps.normal),
        (shared::OCCLUSION_MAP, maps.occlusion),
        (shared::EMISSIVE_MAP, maps.emissive),
        (shared::SPECULAR_MAP, maps.specular),
        (shared::SPECULAR_COLOR_MAP, maps.specular_color),
        (shared::CLEARCOAT_MAP, maps.clearcoat),
        (shared::CLEARCOAT_ROUGHNESS_MAP, maps.clearcoat_roughness),
        (shared::CLEARCOAT_NORMAL_MAP, maps.clearcoat_normal),
        (shared::TRANSMISSION_MAP, maps.transmission),
        (shared::SHEEN_COLOR_MAP, maps.sheen_color),
        (shared::SHEEN_ROUGHNESS_MAP, maps.sheen_roughness),
        (shared::IRIDESCENCE_MAP, maps.iridescence),
        (shared::IRIDESCENCE_THICKNESS_MAP, maps.iridescence_thickness),
        (shared::ANISOTROPY_MAP, maps.anisotropy),
        (shared::DIFFUSE_TRANSMISSION_MAP, maps.diffuse_transmission),
        (shared::DIFFUSE_TRANSMISSION_COLOR_MAP, maps.diffuse_transmission_color),
    ];
    debug_assert!(all.is_sorted_by_key(|(kind, _)| *kind));
    all.into_iter().filter_map(|(kind, map)| Some((kind, map?)))
}

fn is_valid(material: &Material, assets: &Assets) -> bool {
    let record = GpuMaterial::of(material);
    let (before, after) = (std::mem::offset_of!(GpuMaterial, double_sided), std::mem::offset_of!(GpuMaterial, ior));
    let floats = [&bytemuck::bytes_of(&record)[..before], &bytemuck::bytes_of(&record)[after..]]
        .map(bytemuck::cast_slice::<_, f32>);
    let mut maps = by_kind(&material.maps).filter(|(_, map)| assets.textures.get(map.texture).is_some());
    floats.into_iter().flatten().all(|number| number.is_finite())
        && material.hook.is_none_or(Vec4::is_finite)
        && (material.attenuation_color.is_finite() && material.attenuation_distance > 0.0)
        && maps.all(|(_, map)| map.transform.is_finite() && map.strength.is_finite() && map.extra_uv_set < Some(31))
}

pub(super) fn are_edited(assets: &Assets, earlier: &Assets) -> bool {
    assets.materials.changes_since(&earlier.materials).next().is_some()
        || assets.textures.changes_since(&earlier.textures).next().is_some()
}

/// What any of the materials has, and so what the shaders need code for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits {
    pub(crate) has_clearcoat: bool,
    pub(crate) is_see_through: bool,
    /// Thin glass, and solid glass.
    pub(crate) has_sheets: bool,
    pub(crate) has_volumes: bool,
    /// Solid glass that is not clear.
    pub(crate) absorbs: bool,
    pub(crate) has_sheen: bool,
    pub(crate) has_iridescence: bool,
    pub(crate) has_anisotropy: bool,
    pub(crate) has_diffuse_transmission: bool,
    pub(crate) takes_extra_uvs: bool,
    pub(crate) glows: bool,
    pub(crate) has_hooks: bool,
}

/// The materials by index, and their maps. They are small, so any edit to one or to a texture uploads them all.
#[derive(Debug)]
pub(crate) struct Materials {
    records: GrowingBuffer,
    maps: GrowingBuffer,
    hooks: GrowingBuffer,
    pub(crate) traits: Traits,
}

impl Materials {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let [records, maps, hooks] =
            ["materials", "maps", "hooks"].map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        Self { records, maps, hooks, traits: Traits::default() }
    }

    pub(super) fn check(assets: &Assets, earlier: &Assets) -> Result<()> {
        let mut suspects = are_edited(assets, earlier).then(|| assets.materials.iter()).into_iter().flatten();
        let invalid = suspects.find(|(_, material)| !is_valid(material, assets));
        invalid.map_or(Ok(()), |(id, _)| Err(RenderError::Unsound(format!("material {}", id.index()))))
    }

    pub(super) fn update(&mut self, assets: &Assets, earlier: &Assets, textures: &Textures) -> Result<u64> {
        if !are_edited(assets, earlier) {
            return Ok(0);
        }
        let (mut records, mut maps) = (vec![GpuMaterial::zeroed(); assets.materials.index_limit()], Vec::new());
        for (id, material) in assets.materials.iter() {
            let mut record = GpuMaterial { first_map: maps.len() as u32, ..GpuMaterial::of(material) };
            for (kind, map) in by_kind(&material.maps) {
                if let Some(texture) = textures.reference(&assets.textures, map.texture) {
                    record.mapped |= 1 << kind;
                    maps.push(GpuMap::of(&map, texture));
                }
            }
            records[id.index()] = record;
        }
        let any = |test: fn(&Material) -> bool| assets.materials.iter().any(|(_, material)| test(material));
        self.traits = Traits {
            has_clearcoat: any(|material| material.clearcoat > 0.0),
            is_see_through: any(Material::is_see_through),
            has_sheets: any(|material| material.transmission > 0.0 && !is_solid(material)),
            has_volumes: any(is_solid),
            absorbs: any(|material| is_solid(material) && material.attenuation_distance.is_finite()),
            has_sheen: any(|material| material.sheen_color.max_element() > 0.0),
            has_iridescence: any(|material| material.iridescence > 0.0),
            has_anisotropy: any(|material| material.anisotropy > 0.0),
            has_diffuse_transmission: any(|material| material.diffuse_transmission > 0.0),
            takes_extra_uvs: any(|material| by_kind(&material.maps).any(|(_, map)| map.extra_uv_set.is_some())),
            glows: any(|material| material.emissive.max_element() > 0.0),
            has_hooks: any(|material| material.hook.is_some()),
        };
        let mut hooks = vec![[Vec4::ZERO; 2]; if self.traits.has_hooks { records.len() } else { 0 }];
        for (id, parameters) in assets.materials.iter().filter_map(|(id, material)| Some((id, material.hook?))) {
            hooks[id.index()] = [parameters, Vec4::ONE];
        }
        Ok(self.records.write(0, &records)? + self.maps.write(0, &maps)? + self.hooks.write(0, &hooks)?)
    }

    pub(super) fn records(&self) -> &Buffer {
        self.records.buffer()
    }

    pub(super) fn hooks(&self) -> &Buffer {
        self.hooks.buffer()
    }

    pub(super) fn maps(&self) -> &Buffer {
        self.maps.buffer()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("shade");
        antumbra_shaders::assert_layout!(module, "Map", GpuMap { to_image, shift, texture, strength });
        antumbra_shaders::assert_layout!(
            module,
            "Material",
            GpuMaterial {
                color,
                emissive,
                metallic,
                reflectance,
                roughness,
                specular,
                clearcoat,
                clearcoat_roughness,
                transmission,
                unlit,
                frosting,
                cutoff,
                double_sided,
                mapped,
                first_map,
                ior,
                dispersion,
                absorption,
                solid,
                sheen_color,
                sheen_roughness,
                diffuse_transmission_color,
                diffuse_transmission,
                iridescence,
                film_ior,
                film_thickness,
                anisotropy,
                thickness
            }
        );
    }
}
