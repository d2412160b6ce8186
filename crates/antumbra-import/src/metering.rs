//! An exposure for a model. Exporters write the same lamp as 1 candela or as 50,000.

use std::f64::consts::PI;

use antumbra_data::{Light, LightKind};
use antumbra_world::{Lamp, MeshInstance, Stage, WorldTransform};
use glam::DVec3;

/// The illuminances, in lux, that look right as they are. Any other is brought to the nearer end.
const COMFORTABLE: [f64; 2] = [1.0, 4.0];
/// About this many triangles are measured.
const SAMPLES: usize = 4096;
/// This share of the area that gets any light gets less than what is metered.
const QUANTILE: f64 = 0.6;

/// In stops, as an incident light meter would read it, without shadows.
pub(crate) fn exposure_for(stage: &mut Stage) -> f32 {
    stage.propagate();
    let environment = stage.viewpoint_mut().sky.environment.as_ref().map(|it| it.mean_radiance().max_element());
    let (assets, world) = (stage.assets().clone(), stage.world_mut());
    let mut lamps = world.query::<(&Lamp, &WorldTransform)>();
    let lights: Vec<_> = lamps.iter(world).filter_map(|(lamp, place)| lamp.0.placed(&place.affine().into())).collect();
    let mut instances = world.query::<(&MeshInstance, &WorldTransform)>();
    let count = instances.iter(world).len().max(1);
    let mut readings = Vec::new();
    for (instance, place) in instances.iter(world).step_by(count.div_ceil(SAMPLES)) {
        let Some(mesh) = assets.meshes.get(instance.mesh) else { continue };
        let stride = mesh.triangles().len().div_ceil(SAMPLES.div_ceil(count)).max(1);
        for triangle in mesh.triangles().iter().step_by(stride) {
            let [a, b, c] =
                triangle.map(|it| place.affine().transform_point3(mesh.vertices()[it as usize].position.as_dvec3()));
            let (normal, area) = (b - a).cross(c - a).normalize_and_length();
            let direct: f64 = lights.iter().map(|light| illuminance(light, (a + b + c) / 3.0, normal)).sum();
            readings.push((direct + PI * f64::from(environment.unwrap_or(0.0)), area * stride as f64));
        }
    }
    readings.retain(|(lux, _)| lux.is_normal());
    readings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = QUANTILE * readings.iter().map(|(_, area)| area).sum::<f64>();
    let metered = readings.into_iter().find(|(_, area)| {
        left -= area;
        left <= 0.0
    });
    metered.map_or(0.0, |(lux, _)| (lux.clamp(COMFORTABLE[0], COMFORTABLE[1]) / lux).log2().clamp(-64.0, 64.0) as f32)
}

/// On the brighter side of a surface. Cones and ranges end sharply here.
fn illuminance(light: &Light, at: DVec3, normal: DVec3) -> f64 {
    let from_point = |position: DVec3, range: f32| {
        let (toward, distance) = (position - at).normalize_and_length();
        if distance < range.into() { normal.dot(toward).abs() / (distance * distance) } else { 0.0 }
    };
    let share = match light.kind {
        LightKind::Directional { .. } => 1.0,
        LightKind::Point { position, range } => from_point(position, range),
        LightKind::Spot { position, range, direction, cone }
            if direction.angle_between((at - position).as_vec3()) < cone[1] =>
        {
            from_point(position, range)
        }
        _ => 0.0,
    };
    share * f64::from(light.intensity.max_element())
}
