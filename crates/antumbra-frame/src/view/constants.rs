use antumbra_data::Anchor;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, UVec2, Vec2, Vec3};

use super::{Framing, ViewData};
use crate::scene::Scene;

/// `Frame` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Constants {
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
    accumulated: u32,
    ground: Vec3,
    occlusion_distance: f32,
    size: UVec2,
    jitter: Vec2,
    to_clip_z: Vec2,
    perspective: f32,
    longest_list: u32,
    emitter_count: u32,
    tone_mapping: u32,
    sky_opacity: f32,
    resolve_exposure: f32,
}

impl Constants {
    pub(super) fn of(scene: &Scene, view: &ViewData, tlas: Anchor, jitter: Vec2) -> Self {
        let (camera, sky, Framing { size, options, accumulated, is_linear }) =
            (&view.optics.camera, &scene.sky, view.framing);
        let [right, up, forward] = [DVec3::X, DVec3::Y, DVec3::NEG_Z].map(|axis| (camera.rotation * axis).as_vec3());
        let (eye_anchor, eye_offset) = Anchor::split(camera.eye);
        let exposure = view.exposure.exp2();
        Self {
            right,
            near: camera.near as f32,
            up,
            pixel_size: (camera.view_height() / f64::from(size.y)) as f32,
            forward,
            exposure,
            eye_offset,
            light_count: view.lights.count(),
            eye_anchor: eye_anchor.0,
            sdf_count: view.sdfs.count(),
            tlas_anchor: tlas.0,
            draw_count: scene.draw_list.len(),
            eye_in_tlas: (camera.eye - tlas.position()).as_vec3(),
            batch_count: scene.draw_list.batch_count(),
            zenith: sky.zenith,
            view: options.view as u32,
            horizon: sky.horizon,
            accumulated,
            ground: sky.ground,
            occlusion_distance: sky.occlusion_reach.min(1e18),
            size,
            jitter,
            to_clip_z: view.optics.to_clip_z().as_vec2(),
            perspective: camera.orthographic.is_none().into(),
            longest_list: view.lights.longest_list(),
            emitter_count: view.emitters.counts().balls,
            tone_mapping: options.tone_mapping as u32,
            sky_opacity: (!options.transparent_background).into(),
            resolve_exposure: if is_linear { 0.0 } else { exposure },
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
                accumulated,
                ground,
                occlusion_distance,
                size,
                jitter,
                to_clip_z,
                perspective,
                longest_list,
                emitter_count,
                tone_mapping,
                sky_opacity,
                resolve_exposure
            }
        );
    }
}
