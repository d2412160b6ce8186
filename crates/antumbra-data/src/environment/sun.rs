use glam::Vec3;

use super::Panorama;
use crate::Light;

/// A sun and its glare lie within this many radians of the brightest texel.
const WIDEST: f32 = 0.1;
/// The least share of all the light that is worth a shadow.
const LEAST_SHARE: f32 = 0.05;

/// Lowers what is around the brightest texel to the level of its surroundings, and returns the rest as a light.
pub(super) fn take_out(sky: &mut Panorama) -> Option<Light> {
    let indices = 0..sky.texels.len();
    let brightness = |index: usize| sky.texels[index].element_sum();
    let peak = sky.direction(indices.clone().max_by(|&a, &b| brightness(a).total_cmp(&brightness(b)))?);
    let around = indices.filter(|&index| sky.direction(index).dot(peak) > (1.5 * WIDEST).cos());
    let (inside, rim): (Vec<_>, Vec<_>) = around.partition(|&index| sky.direction(index).dot(peak) > WIDEST.cos());
    let level = rim.iter().map(|&index| sky.texels[index]).fold(Vec3::ZERO, Vec3::max);

    let excess = |index: usize| (sky.texels[index] - level).max(Vec3::ZERO) * sky.solid_angle(index / sky.width);
    let intensity: Vec3 = inside.iter().map(|&index| excess(index)).sum();
    if intensity.element_sum() <= LEAST_SHARE * sky.flux().element_sum() {
        return None;
    }
    let shares = || inside.iter().map(|&it| (sky.direction(it), excess(it).element_sum() / intensity.element_sum()));
    let toward = shares().map(|(direction, share)| direction * share).sum::<Vec3>().normalize();
    // A disc's points are two thirds of its radius from its centre, on average.
    let radius = 1.5 * shares().map(|(direction, share)| direction.distance(toward) * share).sum::<f32>();
    inside.into_iter().for_each(|index| sky.texels[index] = sky.texels[index].min(level));
    Some(Light::directional(toward, intensity).with_radius(radius))
}
