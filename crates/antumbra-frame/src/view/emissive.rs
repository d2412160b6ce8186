//! How brightly the triangles of an emissive mesh glow. It is only a guess, by which they are chosen.

use antumbra_data::{Assets, ColorSpace, Map, Material, Mesh, Pose, Texture, Wrap, srgb_to_linear};
use glam::{DVec3, Mat3, Vec2, Vec3};

use super::light_tree::Leaf;

/// The share of a mesh's mean glow that each triangle is taken to have, in case the probes missed a spark.
const LEAST_SHARE: f32 = 1.0 / 64.0;

/// Triangles that follow each other in a mesh, in its own space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub(super) first: u32,
    pub(super) count: u32,
    centre: Vec3,
    variance: f32,
    /// Averaged over the directions in which it shines.
    intensity: f32,
    /// The largest triangle's.
    normal: Vec3,
}

impl Run {
    pub(super) fn placed(&self, index: u32, pose: &Pose, eye: DVec3) -> Leaf {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = pose.basis;
        let area_scale = (Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * self.normal).length();
        let centre = (pose.position() - eye).as_vec3() + pose.basis * self.centre;
        Leaf::run(index, centre, self.variance * area_scale, self.intensity * area_scale)
    }
}

/// Runs of `length` triangles. Those with no area are left out.
pub(super) fn runs(mesh: &Mesh, material: &Material, assets: &Assets, length: usize) -> Vec<Run> {
    let map = material.maps.emissive.and_then(|map| Some((map, assets.textures.get(map.texture)?)));
    let corners = |triangle: &[u32; 3]| triangle.map(|index| mesh.vertices()[index as usize].position);
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = corners(triangle);
        0.5 * (b - a).cross(c - a)
    };
    let radiance = |triangle: &[u32; 3]| {
        let color = map.map_or(Vec3::ONE, |(map, texture)| mean_texel(mesh, triangle, &map, texture));
        color.dot(material.emissive.max(Vec3::ZERO)) / 3.0
    };
    let radiances: Vec<_> = mesh.triangles().iter().map(radiance).collect();
    let brightest = material.emissive.max_element();
    let least = (LEAST_SHARE * radiances.iter().sum::<f32>() / radiances.len() as f32).max(1e-4 * brightest);

    let run = |(index, (triangles, radiances)): (usize, (&[[u32; 3]], &[f32]))| {
        let normal = triangles.iter().map(area).max_by(|a, b| a.length().total_cmp(&b.length()))?.try_normalize()?;
        let points = || triangles.iter().flat_map(corners);
        let centre = points().sum::<Vec3>() / (3 * triangles.len()) as f32;
        let variance = points().map(|point| point.distance_squared(centre)).sum::<f32>() / (6 * triangles.len()) as f32;
        let flux: f32 =
            triangles.iter().zip(radiances).map(|(triangle, glow)| area(triangle).length() * glow.max(least)).sum();
        let intensity = flux * if material.double_sided { 0.7 } else { 0.5 };
        Some(Run { first: (index * length) as u32, count: triangles.len() as u32, centre, variance, intensity, normal })
    };
    mesh.triangles().chunks(length).zip(radiances.chunks(length)).enumerate().filter_map(run).collect()
}

/// Over a few points of a triangle.
fn mean_texel(mesh: &Mesh, triangle: &[u32; 3], map: &Map, texture: &Texture) -> Vec3 {
    const PROBES: u8 = 12;
    let [a, b, c] = triangle.map(|index| map.uv_of(&mesh.vertices()[index as usize]));
    let probe = |index: u8| {
        let (out, across) =
            (((f32::from(index) + 0.5) / f32::from(PROBES)).sqrt(), (f32::from(index) * 0.618_034).fract());
        texel_at(texture, a.lerp(b.lerp(c, across), out))
    };
    (0..PROBES).map(probe).sum::<Vec3>() / f32::from(PROBES)
}

fn texel_at(texture: &Texture, uv: Vec2) -> Vec3 {
    let [x, y] = [0, 1].map(|axis| {
        let within = match texture.sampler.wrap[axis] {
            Wrap::Clamp => uv[axis],
            Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            _ => uv[axis].rem_euclid(1.0),
        };
        ((within * texture.size()[axis] as f32) as usize).min(texture.size()[axis] as usize - 1)
    });
    let texel = &texture.texels()[4 * (y * texture.size()[0] as usize + x)..];
    let stored = Vec3::from([0, 1, 2].map(|channel| f32::from(texel[channel]) / 255.0));
    if texture.color_space == ColorSpace::Srgb { stored.map(srgb_to_linear) } else { stored }
}
