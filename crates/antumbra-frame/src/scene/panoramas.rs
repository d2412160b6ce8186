use std::sync::Arc;

use antumbra_data::{Environment, Sky};
use antumbra_gpu::{GpuError, GrowingBuffer};
use glam::Vec3;
use wgpu::{Buffer, BufferUsages, Device, Queue};

use super::sky_table::SkyTable;

/// The sky's environment, as `environment.wgsl` reads it.
#[derive(Debug)]
pub(crate) struct Panoramas {
    uploaded: Option<Arc<Environment>>,
    buffer: GrowingBuffer,
    /// The mean radiance of what is in `table`, once paths have needed it.
    tabulated_mean: Option<f32>,
    table: GrowingBuffer,
}

impl Panoramas {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let [buffer, table] = ["the environment", "its table"]
            .map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        Self { uploaded: None, buffer, tabulated_mean: None, table }
    }

    pub(super) fn update(&mut self, sky: &Sky) -> Result<u64, GpuError> {
        let earlier = std::mem::replace(&mut self.uploaded, sky.environment.clone());
        let is_new = |it: &&Arc<_>| earlier.as_ref().is_none_or(|earlier| !Arc::ptr_eq(earlier, it));
        let Some(environment) = sky.environment.as_ref().filter(is_new) else { return Ok(0) };
        self.tabulated_mean = None;
        let mut words = vec![0; 2 * (Environment::LEVELS + 1)];
        for (level, panorama) in environment.reflections().iter().chain([environment.background()]).enumerate() {
            [words[2 * level], words[2 * level + 1]] = [words.len(), panorama.height()].map(|it| it as u32);
            words.extend(panorama.texels().iter().map(packed));
        }
        self.buffer.write(0, &words)
    }

    /// Makes the table by which paths sample the environment.
    pub(crate) fn prepare_sampling(&mut self) -> Result<u64, GpuError> {
        let Some(environment) = self.uploaded.as_ref().filter(|_| self.tabulated_mean.is_none()) else { return Ok(0) };
        let SkyTable { mean, numbers } = SkyTable::of(environment.background());
        self.tabulated_mean = Some(mean);
        self.table.write(0, &numbers)
    }

    /// Over the sphere and the channels, once sampling is prepared. `None` without an environment.
    pub(crate) fn mean_radiance(&self) -> Option<f32> {
        self.uploaded.as_ref().and(self.tabulated_mean)
    }

    pub(super) fn buffers(&self) -> [(&str, &Buffer); 2] {
        [("panoramas", self.buffer.buffer()), ("sky_table", self.table.buffer())]
    }
}

/// RGBE: three 8-bit fractions of the least power of two that holds them, and that power's exponent.
fn packed(radiance: &Vec3) -> u32 {
    let exponent = radiance.max_element().max(1e-30).to_bits().div_ceil(1 << 23);
    let [r, g, b] = (radiance / f32::from_bits(exponent << 23) * 255.0 + 0.5).to_array().map(|it| it as u8);
    u32::from_le_bytes([r, g, b, exponent as u8])
}
