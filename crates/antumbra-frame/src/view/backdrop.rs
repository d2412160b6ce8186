use antumbra_data::{Anchor, GroundShadow};
use antumbra_gpu::buffer_with;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use wgpu::{Buffer, BufferUsages, Device};

use super::Request;
use crate::View;
use crate::scene::Scene;

/// `Backdrop` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct GpuBackdrop {
    color: Vec3,
    reach: f32,
    centre: Vec3,
    half_width: f32,
    centre_in_tlas: Vec3,
    half_length: f32,
}

/// What a view shows in place of the bare sky.
#[derive(Debug, Default)]
pub(crate) struct Backdrop {
    pub(crate) has_color: bool,
    /// The ground, with the scene's revision and the TLAS frame in which its shadow was last traced.
    ground: Option<(GroundShadow, u64, Anchor)>,
    pub(crate) is_ground_stale: bool,
    pub(super) buffer: Option<Buffer>,
}

impl Backdrop {
    /// The one that follows this. `is_same_moment` if the picture is averaged with the last.
    pub(super) fn next(
        &self,
        device: &Device,
        scene: &Scene,
        request: &Request,
        tlas: Anchor,
        is_same_moment: bool,
    ) -> Self {
        let is_shown = request.options.view == View::Lit && request.picture.is_some();
        let color = scene.sky.backdrop.filter(|_| is_shown && !request.options.transparent_background);
        let shadow = scene.sky.ground_shadow.filter(|_| is_shown);
        let ground = shadow.map(|shadow| (shadow, scene.revisions.surfaces, tlas));
        let create = || {
            let GroundShadow { centre, half_size, reach, .. } = shadow.unwrap_or(GroundShadow::under([DVec3::ZERO; 2]));
            let record = GpuBackdrop {
                color: color.unwrap_or_default(),
                reach,
                centre: (centre - request.optics.camera.eye).as_vec3(),
                half_width: half_size.x,
                centre_in_tlas: (centre - tlas.position()).as_vec3(),
                half_length: half_size.y,
            };
            buffer_with(device, bytemuck::bytes_of(&record), BufferUsages::UNIFORM)
        };
        Self {
            has_color: color.is_some(),
            // SDFs are marched from the eye, so even still ones round differently in each frame.
            is_ground_stale: self.ground.is_none()
                || !is_same_moment && (self.ground != ground || !scene.sdfs.is_empty()),
            ground,
            buffer: (color.is_some() || ground.is_some()).then(create),
        }
    }

    pub(crate) fn has_ground(&self) -> bool {
        self.ground.is_some()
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
            "Backdrop",
            GpuBackdrop { color, reach, centre, half_width, centre_in_tlas, half_length }
        );
    }
}
