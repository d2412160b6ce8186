use antumbra_data::{Light, LightKind};
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct GpuLight {
    vector: Vec3,
    is_point: u32,
    intensity: Vec3,
    inverse_range: f32,
}

/// The lights, placed from the eye, and so written in every frame.
#[derive(Debug)]
pub(crate) struct Lights {
    records: Vec<GpuLight>,
    buffer: GrowingBuffer,
}

impl Lights {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        Self { records: Vec::new(), buffer: GrowingBuffer::new(device, queue, "lights", BufferUsages::STORAGE) }
    }

    pub(super) fn update(
        &mut self,
        lights: &[Light],
        eye: DVec3,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        self.records.clear();
        self.records.extend(lights.iter().filter_map(|light| {
            let (vector, is_point, inverse_range) = match light.kind {
                LightKind::Directional { toward } => (toward.normalize(), 0, 0.0),
                LightKind::Point { position, range } => ((position - eye).as_vec3(), 1, range.recip()),
                _ => return None,
            };
            Some(GpuLight { vector, is_point, intensity: light.intensity, inverse_range })
        }));
        self.buffer.reserve(size_of_val(&*self.records) as u64)?;
        Ok(uploader.write(encoder, self.buffer.buffer(), 0, &self.records))
    }

    pub(crate) fn count(&self) -> u32 {
        self.records.len() as u32
    }

    /// Whether a tile could be out of any light's reach.
    pub(crate) fn any_has_range(&self) -> bool {
        self.records.iter().any(|light| light.inverse_range > 0.0)
    }

    pub(super) fn buffer(&self) -> &Buffer {
        self.buffer.buffer()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("shade");
        antumbra_shaders::assert_layout!(module, "Light", GpuLight { vector, is_point, intensity, inverse_range });
    }
}
