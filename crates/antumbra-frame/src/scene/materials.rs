use antumbra_data::{Alpha, Assets, Map, Maps, Material, UvSet};
use antumbra_gpu::GrowingBuffer;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use wgpu::{Buffer, BufferUsages, Device, Queue};

use super::textures::Textures;
use crate::RenderError;
use crate::error::Result;

/// `BLENDED` in the shaders.
const BLENDED: f32 = -1.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct GpuMaterial {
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
    unused: [u32; 2],
}

impl GpuMaterial {
    fn of(it: &Material) -> Self {
        Self {
            color: it.color.into(),
            emissive: it.emissive,
            metallic: it.metallic,
            reflectance: it.specular_color * ((it.ior - 1.0) / (it.ior + 1.0)).powi(2),
            roughness: it.roughness,
            specular: it.specular,
            clearcoat: it.clearcoat,
            clearcoat_roughness: it.clearcoat_roughness,
            transmission: it.transmission,
            unlit: it.unlit.into(),
            // What bends no light blurs none (KHR_materials_ior).
            frosting: (2.0 * it.ior - 2.0).clamp(0.0, 1.0),
            cutoff: match it.alpha {
                Alpha::Cutout(cutoff) => cutoff.clamp(0.0, 2.0),
                Alpha::Blend => BLENDED,
                _ => -f32::MAX,
            },
            double_sided: it.double_sided.into(),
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
    fn of(&Map { uv_set, transform, strength, .. }: &Map, texture: u32) -> Self {
        let rows = [0, 1].map(|row| transform.matrix2.row(row));
        let to_image = rows.map(|row| if uv_set == UvSet::First { [row, Vec2::ZERO] } else { [Vec2::ZERO, row] });
        Self { to_image, shift: transform.translation, texture, strength }
    }
}

/// In the order of the shaders' `*_MAP` constants.
fn by_kind(it: &Maps) -> [Option<Map>; 11] {
    [
        it.color,
        it.metallic_roughness,
        it.normal,
        it.occlusion,
        it.emissive,
        it.specular,
        it.specular_color,
        it.clearcoat,
        it.clearcoat_roughness,
        it.clearcoat_normal,
        it.transmission,
    ]
}

/// Whether the floats that a record starts with are finite.
fn is_finite(record: &impl Pod, float_bytes: usize) -> bool {
    bytemuck::cast_slice::<_, f32>(&bytemuck::bytes_of(record)[..float_bytes]).iter().all(|number| number.is_finite())
}

/// The materials by index, and their maps. They are small, so any edit to one or to a texture uploads them all.
#[derive(Debug)]
pub(crate) struct Materials {
    records: GrowingBuffer,
    maps: GrowingBuffer,
    pub(crate) any_has_clearcoat: bool,
    pub(crate) any_is_see_through: bool,
}

impl Materials {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let [records, maps] =
            ["materials", "maps"].map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        Self { records, maps, any_has_clearcoat: false, any_is_see_through: false }
    }

    pub(super) fn update(&mut self, assets: &Assets, earlier: &Assets, textures: &Textures) -> Result<u64> {
        if assets.materials.changes_since(&earlier.materials).next().is_none()
            && assets.textures.changes_since(&earlier.textures).next().is_none()
        {
            return Ok(0);
        }
        let (mut records, mut maps) = (vec![GpuMaterial::zeroed(); assets.materials.index_limit()], Vec::new());
        for (id, material) in assets.materials.iter() {
            let mut record = GpuMaterial { first_map: maps.len() as u32, ..GpuMaterial::of(material) };
            let mut is_sound = is_finite(&record, std::mem::offset_of!(GpuMaterial, double_sided));
            for (kind, map) in by_kind(&material.maps).into_iter().enumerate() {
                let Some((map, texture)) =
                    map.and_then(|it| Some((it, textures.reference(&assets.textures, it.texture)?)))
                else {
                    continue;
                };
                is_sound &= map.transform.is_finite() && map.strength.is_finite();
                record.mapped |= 1 << kind;
                maps.push(GpuMap::of(&map, texture));
            }
            if !is_sound {
                return Err(RenderError::Unsound(format!("material {}", id.index())));
            }
            records[id.index()] = record;
        }
        self.any_has_clearcoat = assets.materials.iter().any(|(_, it)| it.clearcoat > 0.0);
        self.any_is_see_through = assets.materials.iter().any(|(_, it)| it.is_see_through());
        Ok(self.records.write(0, &records)? + self.maps.write(0, &maps)?)
    }

    pub(super) fn records(&self) -> &Buffer {
        self.records.buffer()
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
                first_map
            }
        );
    }
}
