//! A model's cameras and lights.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use antumbra_data::{Camera, Light, Orthographic};
use antumbra_world::Lamp;
use glam::{DVec3, Vec3};
pub(super) use gltf::json::extensions::scene::khr_lights_punctual::Light as Punctual;
use gltf::json::extensions::scene::khr_lights_punctual::Type as LightType;
use gltf::json::{Index, Node, Root};

use super::lookup::{item, known};
use crate::defaults::SUN_RADIUS;
use crate::error::Fallible;

/// glTF's lights have no size. This is a bulb's radius, in metres.
const BULB_RADIUS: f32 = 0.03;

/// In its node's own space. `None` if it can make no picture.
pub(super) fn lens_of(source: &gltf::json::Camera) -> Option<Camera> {
    let mut camera = Camera::default();
    camera.eye = DVec3::ZERO;
    match (&source.perspective, &source.orthographic) {
        (Some(lens), _) => (camera.fov, camera.near) = (f64::from(lens.yfov).to_degrees(), lens.znear.into()),
        (None, lens) => {
            let (lens, far) = lens.as_ref().map(|it| (it, f64::from(it.zfar)))?;
            camera.orthographic = Some(Orthographic { height: 2.0 * f64::from(lens.ymag.abs()), far });
            // glTF lets this one be 0.
            camera.near = f64::from(lens.znear).max(far * 1e-9);
        }
    }
    camera.is_sound().then_some(camera)
}

pub(super) fn lamp_on(root: &Root, node: &Node) -> Fallible<Option<Lamp>> {
    let Some(light) = light_on(node) else { return Ok(None) };
    let lights = root.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref());
    lamp_of(item(lights.map_or(&[][..], |it| &it.lights), light, "light")?).map(Some)
}

pub(super) fn light_on(node: &Node) -> Option<Index<Punctual>> {
    Some(node.extensions.as_ref()?.khr_lights_punctual.as_ref()?.light)
}

pub(super) fn lamp_of(source: &Punctual) -> Fallible<Lamp> {
    let (intensity, range) = (Vec3::from(source.color) * source.intensity, source.range.filter(|&range| range > 0.0));
    let range = range.unwrap_or(f32::INFINITY);
    let [inner, outer] = source.spot.as_ref().map_or([0.0, FRAC_PI_4], |it| [it.inner_cone_angle, it.outer_cone_angle]);
    let cone = [inner.min(outer), outer].map(|angle| angle.clamp(0.0, FRAC_PI_2));
    let light = match known(source.type_, "light's type")? {
        LightType::Directional => Light::directional(Vec3::Z, intensity).with_radius(SUN_RADIUS),
        LightType::Point => Light::point(DVec3::ZERO, intensity, range).with_radius(BULB_RADIUS),
        LightType::Spot => Light::spot(DVec3::ZERO, intensity, range, Vec3::NEG_Z, cone).with_radius(BULB_RADIUS),
    };
    if light.is_sound() { Ok(Lamp(light)) } else { Err("its light is negative, or not finite".to_owned()) }
}
