use antumbra_data::{Alpha, Assets, Material, TextureId};
use antumbra_gpu::GrowingBuffer;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use wgpu::{Buffer, BufferUsages, Device, Queue};

use super::textures::Textures;
use crate::RenderError;
use crate::error::Result;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct GpuMaterial {
    color: [f32; 4],
    emissive: Vec3,
    metallic: f32,
    uv_scale: Vec2,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    cutoff: f32,
    color_texture: u32,
    metallic_roughness_texture: u32,
    normal_texture: u32,
    occlusion_texture: u32,
    emissive_texture: u32,
    unused: u32,
}

impl GpuMaterial {
    fn of(material: &Material, texture: impl Fn(Option<TextureId>) -> u32) -> Self {
        Self {
            color: material.color.into(),
            emissive: material.emissive,
            metallic: material.metallic,
            uv_scale: material.uv_scale,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            cutoff: if let Alpha::Cutout(cutoff) = material.alpha { cutoff } else { 0.0 },
            color_texture: texture(material.color_texture),
            metallic_roughness_texture: texture(material.metallic_roughness_texture),
            normal_texture: texture(material.normal_texture),
            occlusion_texture: texture(material.occlusion_texture),
            emissive_texture: texture(material.emissive_texture),
            unused: 0,
        }
    }

    fn is_finite(&self) -> bool {
        let numbers = &bytemuck::bytes_of(self)[..std::mem::offset_of!(Self, color_texture)];
        bytemuck::cast_slice::<_, f32>(numbers).iter().all(|number| number.is_finite())
    }
}

/// The materials, by index. They are small, so any edit to one or to a texture uploads them all.
#[derive(Debug)]
pub(super) struct Materials(GrowingBuffer);

impl Materials {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        Self(GrowingBuffer::new(device, queue, "materials", BufferUsages::STORAGE))
    }

    pub(super) fn update(&mut self, assets: &Assets, earlier: &Assets, textures: &Textures) -> Result<u64> {
        if assets.materials.changes_since(&earlier.materials).count()
            + assets.textures.changes_since(&earlier.textures).count()
            == 0
        {
            return Ok(0);
        }
        let mut records = vec![GpuMaterial::zeroed(); assets.materials.index_limit()];
        for (id, material) in assets.materials.iter() {
            records[id.index()] = GpuMaterial::of(material, |texture| textures.reference(&assets.textures, texture));
        }
        if let Some(index) = records.iter().position(|record| !record.is_finite()) {
            return Err(RenderError::Unsound(format!("material {index}")));
        }
        Ok(self.0.write(0, &records)?)
    }

    pub(super) fn buffer(&self) -> &Buffer {
        self.0.buffer()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("shade");
        antumbra_shaders::assert_layout!(
            module,
            "Material",
            GpuMaterial {
                color,
                emissive,
                metallic,
                uv_scale,
                roughness,
                normal_scale,
                occlusion_strength,
                cutoff,
                color_texture,
                metallic_roughness_texture,
                normal_texture,
                occlusion_texture,
                emissive_texture
            }
        );
    }
}
