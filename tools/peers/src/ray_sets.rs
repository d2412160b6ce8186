//! Grids of rays, which every contender is given alike.

use std::collections::HashMap;

use antumbra_accel::Accel;
use antumbra_gpu::Gpu;
use clap::ValueEnum;
use glam::{DVec2, DVec3, UVec2, Vec3, Vec4};

use crate::Result;
use crate::field::{Field, SPHERE_FIELD};
use crate::kernel::Kernel;
use crate::race::Contender;

/// How far a ray goes, in metres.
const REACH: f32 = 1e5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Kind {
    /// A launch in which no thread has a ray
    Empty,
    /// Any hit toward the sun, from each surface in view that faces it
    Shadow,
    /// The same, with holes in every triangle
    AlphaTested,
    /// The closest hit through each pixel
    Camera,
    /// The closest hit in a cosine-weighted direction, from each surface in view
    Bounce,
    /// The same, two bounces later
    ThirdBounce,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ray {
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
    /// 0 where there is no ray.
    pub(crate) t_max: f32,
}

pub(crate) struct Rays {
    pub(crate) kind: Kind,
    pub(crate) size: UVec2,
    pub(crate) rays: Vec<Ray>,
}

impl Kind {
    pub(crate) fn wants_closest(self) -> bool {
        matches!(self, Self::Camera | Self::Bounce | Self::ThirdBounce)
    }

    /// The size of an answer: whether the ray is blocked, or else a distance, a slot, a triangle and its barycentrics.
    pub(crate) fn words(self) -> usize {
        if self.wants_closest() { 4 } else { 1 }
    }
}

/// `is_solid` in the shaders.
pub(crate) fn is_solid(second_weight: f64) -> bool {
    second_weight < 0.3
}

impl Rays {
    /// The bindings, `input_at` and `is_solid`. What all rays have in common is not loaded for each.
    pub(crate) fn wgsl(&self) -> String {
        let (input, output) = match self.kind {
            Kind::Camera => ("common_part.xyz, inputs[index].xyz, inputs[index].w", "vec4u"),
            Kind::Bounce | Kind::ThirdBounce => {
                ("inputs[2u * index].xyz, inputs[2u * index + 1u].xyz, inputs[2u * index].w", "vec4u")
            }
            _ => ("inputs[index].xyz, common_part.xyz, inputs[index].w", "u32"),
        };
        format!(
            "@group(0) @binding(0) var<uniform> common_part: vec4f;
            @group(0) @binding(1) var<storage> inputs: array<vec4f>;
            @group(0) @binding(2) var<storage, read_write> outputs: array<{output}>;
            struct Input {{ origin: vec3f, direction: vec3f, t_max: f32 }}
            fn index_of(id: vec3u) -> u32 {{ return id.y * u32(common_part.w) + id.x; }}
            fn input_at(index: u32) -> Input {{ return Input({input}); }}
            fn is_solid(barycentrics: vec2f) -> bool {{ return barycentrics.x < 0.3; }}"
        )
    }

    /// `common_part`, which ends with the grid's width, and `inputs`.
    pub(crate) fn buffers(&self) -> (Vec4, Vec<Vec4>) {
        let (rays, first) = (self.rays.iter(), self.rays[0]);
        let start = |ray: &Ray| ray.origin.extend(ray.t_max);
        let (common, inputs) = match self.kind {
            Kind::Camera => (first.origin, rays.map(|ray| ray.direction.extend(ray.t_max)).collect()),
            Kind::Bounce | Kind::ThirdBounce => {
                (Vec3::ZERO, rays.flat_map(|ray| [start(ray), ray.direction.extend(0.0)]).collect())
            }
            _ => (first.direction, rays.map(start).collect()),
        };
        (common.extend(self.size.x as f32), inputs)
    }

    pub(crate) fn count(&self) -> usize {
        self.rays.iter().filter(|ray| ray.t_max > 0.0).count()
    }

    /// `accel` finds the surfaces that they leave.
    pub(crate) fn new(kind: Kind, field: &Field, gpu: &Gpu, accel: &mut Accel, size: UVec2) -> Result<Self> {
        let centres = (0..size.x * size.y).map(|index| UVec2::new(index % size.x, index / size.x).as_dvec2() + 0.5);
        let through = |point| {
            let (origin, direction) = field.camera.ray_through(point, size.as_dvec2());
            Ray { origin: origin.as_vec3(), direction: direction.as_vec3(), t_max: REACH }
        };
        let mut seen = Self { kind: Kind::Camera, size, rays: centres.clone().map(through).collect() };
        let to_sun = |origin: Option<Vec3>| Ray {
            origin: origin.unwrap_or_default(),
            direction: field.sun,
            t_max: origin.map_or(0.0, |_| REACH),
        };
        let rays = match kind {
            Kind::Camera => seen.rays,
            Kind::Empty => centres.map(|_| to_sun(None)).collect(),
            Kind::Shadow | Kind::AlphaTested if field.has_rays_from_ground => {
                let on_ground = |point: DVec2| ((point / size.as_dvec2() - 0.5) * SPHERE_FIELD).as_vec2();
                centres.map(on_ground).map(|point| to_sun(Some(Vec3::new(point.x, 0.0, point.y)))).collect()
            }
            Kind::Shadow | Kind::AlphaTested => {
                let sunny = |surface: Option<Surface>| surface.filter(|surface| surface.1.dot(field.sun) > 0.0);
                seen.surfaces(field, gpu, accel)?
                    .into_iter()
                    .map(|surface| to_sun(sunny(surface).map(|it| it.0)))
                    .collect()
            }
            Kind::Bounce | Kind::ThirdBounce => {
                let mut random = fastrand::Rng::with_seed(1);
                for _ in 0..if kind == Kind::Bounce { 1 } else { 3 } {
                    let surfaces = seen.surfaces(field, gpu, accel)?.into_iter();
                    let rays = surfaces.map(|surface| surface.map(|it| scattered(it, &mut random)).unwrap_or_default());
                    seen = Self { kind, size, rays: rays.collect() };
                }
                seen.rays
            }
        };
        Ok(Self { kind, size, rays })
    }

    fn surfaces(&self, field: &Field, gpu: &Gpu, accel: &mut Accel) -> Result<Vec<Option<Surface>>> {
        let mut kernel = Kernel::new(gpu, accel, self)?;
        kernel.trace()?;
        let entries: HashMap<_, _> = field.entries().map(|entry| (entry.slot.0, entry)).collect();
        let surface = |(ray, &[_, slot, triangle, _]): (&Ray, &[u32; 4])| {
            let [a, b, c] = field.corners(entries.get(&slot)?, triangle as usize);
            let (origin, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3());
            let normal = (b - a).cross(c - a).try_normalize()?;
            let normal = normal * -normal.dot(direction).signum();
            let point = origin + direction * (a - origin).dot(normal) / direction.dot(normal);
            let clear: DVec3 = point + normal * rounding(point, [a, b, c]);
            clear.is_finite().then(|| (clear.as_vec3(), normal.as_vec3()))
        };
        Ok(self.rays.iter().zip(kernel.outputs()?.as_chunks().0).map(surface).collect())
    }
}

/// A point just off a surface, and the normal there.
type Surface = (Vec3, Vec3);

/// How far f32 can misplace a point of a triangle, in metres: about what the renderer's own bound comes to.
pub(crate) fn rounding(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    1e-6 * (point.length() + a.distance(b) + a.distance(c))
}

fn scattered((origin, normal): Surface, random: &mut fastrand::Rng) -> Ray {
    let (tangent, bitangent) = normal.any_orthonormal_pair();
    let on_disc = glam::Vec2::from_angle(std::f32::consts::TAU * random.f32()) * random.f32().sqrt();
    let height = (1.0 - on_disc.length_squared()).max(0.0).sqrt();
    Ray { origin, direction: tangent * on_disc.x + bitangent * on_disc.y + normal * height, t_max: REACH }
}
