use antumbra_data::Anchor;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, UVec2, Vec3};

use super::Scene;
use crate::View;

/// `Frame` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Constants {
    right: Vec3,
    near: f32,
    up: Vec3,
    pixel_size: f32,
    forward: Vec3,
    exposure: f32,
    eye_offset: Vec3,
    light_count: u32,
    eye_anchor: IVec3,
    sdf_count: u32,
    tlas_anchor: IVec3,
    draw_count: u32,
    eye_in_tlas: Vec3,
    batch_count: u32,
    zenith: Vec3,
    view: u32,
    horizon: Vec3,
    after_horizon: u32,
    ground: Vec3,
    after_ground: u32,
    size: UVec2,
    after_size: UVec2,
}

impl Constants {
    pub(super) fn of(scene: &Scene, size: UVec2, view: View, tlas: Anchor) -> Self {
        let Scene { camera, sky, .. } = scene;
        let [right, up, forward] = [DVec3::X, DVec3::Y, DVec3::NEG_Z].map(|axis| (camera.rotation * axis).as_vec3());
        let (eye_anchor, eye_offset) = Anchor::split(camera.eye);
        Self {
            right,
            near: camera.near as f32,
            up,
            pixel_size: (2.0 * (camera.fov.to_radians() / 2.0).tan() / f64::from(size.y)) as f32,
            forward,
            exposure: scene.exposure.exp2(),
            eye_offset,
            light_count: scene.lights.count(),
            eye_anchor: eye_anchor.0,
            sdf_count: scene.sdfs.count(),
            tlas_anchor: tlas.0,
            draw_count: scene.draw_list.len(),
            eye_in_tlas: (camera.eye - tlas.position()).as_vec3(),
            batch_count: scene.draw_list.batch_count(),
            zenith: sky.zenith,
            view: view as u32,
            horizon: sky.horizon,
            ground: sky.ground,
            size,
            ..Self::zeroed()
        }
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
            "Frame",
            Constants {
                right,
                near,
                up,
                pixel_size,
                forward,
                exposure,
                eye_offset,
                light_count,
                eye_anchor,
                sdf_count,
                tlas_anchor,
                draw_count,
                eye_in_tlas,
                batch_count,
                zenith,
                view,
                horizon,
                ground,
                size
            }
        );
    }
}
