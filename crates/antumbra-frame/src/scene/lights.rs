use std::f64::consts::FRAC_PI_2;

use antumbra_data::{Camera, FrameData, Light, LightKind};
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, Vec3, Vec4};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use super::Framing;
use crate::View;

/// A tile's side in pixels: `TILE` in the shaders.
const TILE: u32 = 16;

pub(crate) fn tile_counts(size: UVec2) -> UVec2 {
    size.map(|pixels| pixels.div_ceil(TILE))
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct GpuLight {
    vector: Vec3,
    is_point: u32,
    intensity: Vec3,
    inverse_range: f32,
    spot: [f32; 4],
    /// The first tile, and the last.
    tiles: [[u16; 2]; 2],
    radius: f32,
    unused: u32,
}

impl GpuLight {
    fn of(light: &Light, camera: &Camera, size: UVec2) -> Option<Self> {
        let Light { intensity, radius, .. } = *light;
        let common = Self { intensity, radius, spot: Vec4::W.into(), ..Self::zeroed() };
        let (position, range, spot) = match light.kind {
            LightKind::Directional { toward } => {
                let tiles = tiles_within(DVec3::ZERO, f64::INFINITY, camera, size);
                return Some(Self { vector: toward.normalize(), radius: radius.min(1.5).tan(), tiles, ..common });
            }
            LightKind::Point { position, range } => (position, range, Vec4::W),
            LightKind::Spot { position, range, direction, cone } => {
                let [inner, outer] = cone.map(f32::cos);
                (position, range, -direction.normalize().extend(outer) / (inner - outer).max(1e-3))
            }
            _ => return None,
        };
        let (from_eye, spot) = (position - camera.eye, spot.into());
        let tiles = tiles_within(camera.rotation.inverse() * from_eye, range.into(), camera, size);
        Some(Self { vector: from_eye.as_vec3(), is_point: 1, inverse_range: range.recip(), spot, tiles, ..common })
    }
}

/// The first and the last tile that a ball in the camera's space may cover. If it covers none, they are out of order.
fn tiles_within(centre: DVec3, radius: f64, camera: &Camera, size: UVec2) -> [[u16; 2]; 2] {
    let along = |aside: f64, pixels: u32| {
        let (angle, half) = (aside.atan2(-centre.z), (radius / aside.hypot(centre.z)).asin());
        let edges = [-1.0, 1.0].map(|side: f64| match camera.orthographic {
            Some(_) => aside + side * radius,
            None if half.is_nan() => side * f64::INFINITY,
            None => (angle + side * half).clamp(-FRAC_PI_2, FRAC_PI_2).tan(),
        });
        // A pixel more, for the jitter.
        let [first, last] = edges.map(|edge| edge * f64::from(size.y) / camera.view_height() + f64::from(pixels) / 2.0);
        let (first, last) = ((first - 1.0).max(0.0), (last + 1.0).min(f64::from(pixels) - 0.5));
        if first > last { [1, 0] } else { [first, last].map(|pixel| (pixel as u32 / TILE) as u16) }
    };
    let (columns, rows) = (along(centre.x, size.x), along(-centre.y, size.y));
    [0, 1].map(|end| [columns[end], rows[end]])
}

/// The lights, placed from the eye, and so written in every frame.
#[derive(Debug)]
pub(crate) struct Lights {
    records: Vec<GpuLight>,
    longest_list: u32,
    buffer: GrowingBuffer,
}

impl Lights {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let buffer = GrowingBuffer::new(device, queue, "lights", BufferUsages::STORAGE);
        Self { records: Vec::new(), longest_list: 0, buffer }
    }

    pub(super) fn update(
        &mut self,
        frame: &FrameData,
        framing: &Framing,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        let lights = frame.lights.iter().copied().chain(frame.sky.environment.as_ref().and_then(|it| it.sun()));
        let lights = lights.take(if framing.options.view == View::Shadow { 1 } else { usize::MAX });
        self.records.clear();
        self.records.extend(lights.filter_map(|light| GpuLight::of(&light, &frame.camera, framing.size)));
        // In steps, so that the mask is seldom made anew as the camera moves.
        let most = if self.any_has_range() { self.most_over_a_tile(tile_counts(framing.size)) } else { self.count() };
        self.longest_list = most.next_multiple_of(u32::BITS).min(self.count());
        self.buffer.reserve(size_of_val(&*self.records) as u64)?;
        Ok(uploader.write(encoder, self.buffer.buffer(), 0, &self.records))
    }

    fn most_over_a_tile(&self, tiles: UVec2) -> u32 {
        let mut changes = vec![0_i32; tiles.x as usize + 1];
        let most_in = |row: u32| {
            changes.fill(0);
            for [first, last] in self.records.iter().map(|light| light.tiles) {
                if (first[1]..=last[1]).contains(&(row as u16)) {
                    changes[usize::from(first[0])] += 1;
                    changes[usize::from(last[0]) + 1] -= 1;
                }
            }
            changes.iter().fold((0, 0), |(count, most), change| (count + change, most.max(count + change))).1
        };
        (0..tiles.y).map(most_in).max().unwrap_or(0) as u32
    }

    pub(crate) fn count(&self) -> u32 {
        self.records.len() as u32
    }

    /// No tile has more lights.
    pub(crate) fn longest_list(&self) -> u32 {
        self.longest_list
    }

    /// Whether a tile could be out of any light's reach.
    pub(crate) fn any_has_range(&self) -> bool {
        self.records.iter().any(|light| light.inverse_range > 0.0)
    }

    pub(crate) fn any_has_size(&self) -> bool {
        self.records.iter().any(|light| light.radius > 0.0)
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
        antumbra_shaders::assert_layout!(
            module,
            "Light",
            GpuLight { vector, is_point, intensity, inverse_range, spot, tiles, radius }
        );
    }
}
