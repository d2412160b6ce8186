use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::Request;
use crate::scene::Scene;

/// An instance this many times larger than the near plane's distance gets a guard band.
const HUGE: f32 = 2e7;

/// `Lens` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Lens {
    shift: Vec2,
    to_output_z: Vec2,
    pixel_aspect: f32,
    far: f32,
    aperture: f32,
    focus: f32,
    pub(super) guard_band: f32,
    unused: f32,
}

impl Lens {
    pub(super) fn of(scene: &Scene, Request { optics, size, outputs, .. }: &Request, longest_side: u32) -> Self {
        // A rasterizer clips a triangle to the viewport in f32, so the cut edge of a huge one lands many pixels off. A larger
        // viewport puts that edge outside the picture.
        let is_huge = scene.instances.largest_radius() > HUGE * optics.camera.near as f32;
        Self {
            shift: optics.shift.as_vec2(),
            // It follows the near plane, and so would change in every frame of a flight.
            to_output_z: if outputs.is_empty() { Vec2::ZERO } else { optics.to_output_z.as_vec2() },
            pixel_aspect: optics.pixel_aspect as f32,
            far: optics.far.min(1e18) as f32,
            aperture: optics.camera.aperture() as f32,
            focus: optics.camera.depth_of_field.map_or(1.0, |lens| lens.focus as f32),
            guard_band: if is_huge { (longest_side / size.max_element()).min(4) as f32 } else { 1.0 },
            unused: 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_record_is_laid_out_as_the_shaders_read_it() {
        let module = crate::recording::module_with_everything("shade");
        antumbra_shaders::assert_layout!(
            module,
            "Lens",
            Lens { shift, to_output_z, pixel_aspect, far, aperture, focus, guard_band }
        );
    }
}
