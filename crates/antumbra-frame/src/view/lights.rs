use std::f64::consts::FRAC_PI_2;

use antumbra_data::{Light, LightKind};
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader};
use antumbra_shaders::constants::frame::{DIRECTIONAL_LIGHT, POINT_LIGHT, RECTANGLE_LIGHT, TILE};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, Vec3, Vec4};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use super::light_tree::Leaf;
use super::{Optics, Request};
use crate::View;
use crate::scene::Scene;

pub(crate) fn tile_counts(size: UVec2) -> UVec2 {
    size.map(|pixels| pixels.div_ceil(TILE))
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct GpuLight {
    vector: Vec3,
    kind: u32,
    intensity: Vec3,
    inverse_range: f32,
    spot: [f32; 4],
    /// The first tile, and the last.
    tiles: [[u16; 2]; 2],
    radius: f32,
    spare: f32,
}

impl GpuLight {
    fn of(light: &Light, optics: &Optics, size: UVec2) -> Option<Self> {
        let Light { intensity, radius, .. } = *light;
        let common = Self { kind: POINT_LIGHT, intensity, radius, spot: Vec4::W.into(), ..Self::zeroed() };
        let (position, range, shaped) = match light.kind {
            LightKind::Directional { toward } => {
                let tiles = tiles_within(DVec3::ZERO, f64::INFINITY, optics, size);
                return Some(Self {
                    kind: DIRECTIONAL_LIGHT,
                    vector: toward.normalize(),
                    radius: radius.min(1.5).tan(),
                    tiles,
                    ..common
                });
            }
            LightKind::Point { position, range } => (position, range, common),
            LightKind::Spot { position, range, direction, cone } => {
                let [inner, outer] = cone.map(f32::cos);
                let spot = -direction.normalize().extend(outer) / (inner - outer).max(1e-3);
                (position, range, Self { spot: spot.into(), ..common })
            }
            LightKind::Rectangle { position, right, up, range } => (
                position,
                range,
                Self { kind: RECTANGLE_LIGHT, spot: right.extend(up.x).into(), radius: up.y, spare: up.z, ..common },
            ),
            _ => return None,
        };
        let from_eye = position - optics.camera.eye;
        let tiles = tiles_within(optics.camera.rotation.inverse() * from_eye, range.into(), optics, size);
        Some(Self { vector: from_eye.as_vec3(), inverse_range: range.recip(), tiles, ..shaped })
    }

    /// From its centre to its farthest point.
    fn extent(&self) -> f32 {
        let [x, y, z, w] = self.spot;
        match self.kind {
            RECTANGLE_LIGHT => Vec3::new(x, y, z).length() + Vec3::new(w, self.radius, self.spare).length(),
            _ => self.radius,
        }
    }

    fn strength(&self) -> f32 {
        self.intensity.element_sum() / 3.0
    }
}

/// The first and the last tile that a ball in the camera's space may cover. If it covers none, they are out of order.
fn tiles_within(centre: DVec3, radius: f64, optics: &Optics, size: UVec2) -> [[u16; 2]; 2] {
    let (camera, extent) = (&optics.camera, optics.pixel_extent(size));
    let along = |aside: f64, axis: usize| {
        let pixels = size[axis];
        let (angle, half) = (aside.atan2(-centre.z), (radius / aside.hypot(centre.z)).asin());
        let edges = [-1.0, 1.0].map(|side: f64| match camera.orthographic {
            Some(_) => aside + side * radius,
            None if half.is_nan() => side * f64::INFINITY,
            None => (angle + side * half).clamp(-FRAC_PI_2, FRAC_PI_2).tan(),
        });
        // A pixel more, for the jitter.
        let [first, last] = edges.map(|edge| (edge - optics.shift[axis]) / extent[axis] + f64::from(pixels) / 2.0);
        let (first, last) = ((first - 1.0).max(0.0), (last + 1.0).min(f64::from(pixels) - 0.5));
        if first > last { [1, 0] } else { [first, last].map(|pixel| (pixel as u32 / TILE) as u16) }
    };
    let (columns, rows) = (along(centre.x, 0), along(-centre.y, 1));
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
        scene: &Scene,
        Request { options, optics, size, .. }: &Request,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        // A still's paths find an environment's sun in its picture.
        let sun = scene.environment_sun().filter(|_| !options.traces_paths() || options.is_realtime());
        let is_hard = options.is_realtime() && !options.realtime.soft_shadows;
        let lights =
            scene.lights.iter().copied().chain(sun).map(|light| if is_hard { light.with_radius(0.0) } else { light });
        let lights = lights.take(if options.view == View::Shadow { 1 } else { usize::MAX });
        self.records.clear();
        self.records.extend(lights.filter_map(|light| GpuLight::of(&light, optics, *size)));
        if options.traces_paths() {
            self.put_suns_first();
        }
        // In steps, so that the mask is seldom made anew as the camera moves.
        let most = if self.any_has_range() { self.most_over_a_tile(tile_counts(*size)) } else { self.count() };
        self.longest_list = most.next_multiple_of(u32::BITS).min(self.count());
        self.buffer.reserve(size_of_val(&*self.records) as u64)?;
        Ok(uploader.write(encoder, self.buffer.buffer(), 0, &self.records))
    }

    /// As `light_sampling.wgsl` wants them.
    fn put_suns_first(&mut self) {
        self.records.retain(|light| light.strength() > 0.0);
        self.records.sort_by_key(|light| light.kind != DIRECTIONAL_LIGHT);
        let ((count, total), mut sum) = (self.suns(), 0.0);
        for sun in &mut self.records[..count as usize] {
            sum += sun.strength();
            sun.spare = sum / total;
        }
    }

    /// How many there are, and their irradiance.
    pub(crate) fn suns(&self) -> (u32, f32) {
        let suns = self.records.iter().filter(|light| light.kind == DIRECTIONAL_LIGHT);
        suns.fold((0, 0.0), |(count, sum), sun| (count + 1, sum + sun.strength()))
    }

    /// All but the suns, for the light tree.
    pub(super) fn lamps(&self) -> impl Iterator<Item = Leaf> {
        let lamps = (0..).zip(&self.records).filter(|(_, light)| light.kind != DIRECTIONAL_LIGHT);
        lamps.map(|(index, light)| Leaf::lamp(index, light.vector, light.extent(), light.strength()))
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

    /// An upper bound on the lights in one tile.
    pub(crate) fn longest_list(&self) -> u32 {
        self.longest_list
    }

    /// Whether a tile could be out of any light's reach.
    pub(crate) fn any_has_range(&self) -> bool {
        self.records.iter().any(|light| light.inverse_range > 0.0)
    }

    pub(crate) fn any_has_size(&self) -> bool {
        self.records.iter().any(|light| light.extent() > 0.0)
    }

    pub(crate) fn any_is_rectangle(&self) -> bool {
        self.records.iter().any(|light| light.kind == RECTANGLE_LIGHT)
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
            GpuLight { vector, kind, intensity, inverse_range, spot, tiles, radius, spare }
        );
    }
}
