//! Shadow rays: the same ones for every contender, and the same answers from each.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use antumbra_accel::{Accel, Tracer};
use antumbra_data::Camera;
use antumbra_gpu::Gpu;
use glam::{DVec2, DVec3, UVec2, Vec3, Vec4};

use crate::field::{Field, SPHERE_FIELD};
use crate::kernel::Kernel;
use crate::{Result, heading, median};

/// How far a ray goes, in metres.
const REACH: f32 = 1e5;
/// How many rays in a million may get different answers. They graze an edge, and tracers round differently.
const MOST_DISAGREEMENTS: usize = 20;
const WARM_UP: Duration = Duration::from_secs(1);

/// Looks from `shared_by_all` along each input.
const LOOK: &str = "
    @compute @workgroup_size(8, 8)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        let index = id.y * u32(shared_by_all.w) + id.x;
        let hit = closest_hit(Ray(shared_by_all.xyz, inputs[index].xyz, inputs[index].w));
        outputs[2u * index] = hit.slot;
        outputs[2u * index + 1u] = hit.triangle;
    }";

pub(crate) trait Contender {
    /// Traces every ray once, and returns the GPU's milliseconds.
    fn trace(&mut self) -> Result<f64>;
    /// For each shadow ray, 1 if it is blocked and otherwise 0.
    fn outputs(&self) -> Result<Vec<u32>>;
}

/// A grid of rays.
pub(crate) struct Rays {
    pub(crate) size: UVec2,
    /// The direction of shadow rays.
    shared: Vec3,
    /// Their origins, and their reach, which is 0 where there is no ray.
    pub(crate) inputs: Vec<Vec4>,
}

impl Rays {
    pub(crate) const BINDINGS: &str = "
        @group(0) @binding(0) var<uniform> shared_by_all: vec4f;
        @group(0) @binding(1) var<storage> inputs: array<vec4f>;
        @group(0) @binding(2) var<storage, read_write> outputs: array<u32>;";

    /// With the grid's width.
    pub(crate) fn shared_by_all(&self) -> Vec4 {
        self.shared.extend(self.size.x as f32)
    }

    pub(crate) fn toward_sun(field: &Field, gpu: &Gpu, accel: &mut Accel, size: UVec2) -> Result<Self> {
        let inputs = match &field.camera {
            Some(camera) => origins_seen(field, camera, (gpu, accel), size)?,
            None => {
                let on_ground = |point: DVec2| ((point / size.as_dvec2() - 0.5) * SPHERE_FIELD).as_vec2();
                centres(size).map(on_ground).map(|it| Vec4::new(it.x, 0.0, it.y, REACH)).collect()
            }
        };
        Ok(Self { size, shared: field.sun, inputs })
    }
}

fn centres(size: UVec2) -> impl Iterator<Item = DVec2> {
    (0..size.x * size.y).map(move |index| UVec2::new(index % size.x, index / size.x).as_dvec2() + 0.5)
}

/// Just off each surface that the camera sees and that faces the sun.
fn origins_seen(field: &Field, camera: &Camera, (gpu, accel): (&Gpu, &mut Accel), size: UVec2) -> Result<Vec<Vec4>> {
    let gazes: Vec<_> = centres(size).map(|point| camera.ray_through(point, size.as_dvec2()).1).collect();
    let inputs = gazes.iter().map(|gaze| gaze.as_vec3().extend(REACH)).collect();
    let mut kernel = Kernel::over(gpu, accel, &Rays { size, shared: camera.eye.as_vec3(), inputs }, (LOOK, 2))?;
    kernel.trace()?;
    let entries: HashMap<_, _> = field.entries().map(|entry| (entry.slot.0, entry)).collect();
    let origin = |(gaze, &[slot, triangle]): (&DVec3, &[u32; 2])| {
        let entry = entries.get(&slot)?;
        let mesh = field.meshes[entry.mesh.0 as usize].as_ref()?;
        let placed = |corner| (entry.pose.basis * mesh.vertices()[corner as usize].position).as_dvec3();
        let [a, b, c] = mesh.triangles()[triangle as usize].map(|corner| placed(corner) + entry.pose.position());
        let normal = (b - a).cross(c - a).try_normalize()?;
        let normal = normal * -normal.dot(*gaze).signum();
        let point = camera.eye + gaze * (a - camera.eye).dot(normal) / gaze.dot(normal);
        // About what the renderer's bound on rounding comes to.
        let clearance = 1e-6 * (point.length() + a.distance(b) + a.distance(c));
        let origin = (point + normal * clearance).as_vec3().extend(REACH);
        (normal.dot(field.sun.as_dvec3()) > 0.0 && origin.is_finite()).then_some(origin)
    };
    Ok(gazes.iter().zip(kernel.outputs()?.as_chunks().0).map(|it| origin(it).unwrap_or_default()).collect())
}

/// The driver's own traversal of one TLAS that holds everything: its ray queries where it has them.
pub(crate) fn driver(field: &Field, gpu: &Gpu, rays: &Rays) -> Result<Box<dyn Contender>> {
    if Tracer::best_for(gpu.device.features()) == Tracer::RayQuery {
        return Ok(Box::new(Kernel::shadows(gpu, &mut field.frozen_accel(gpu, Tracer::RayQuery)?, rays)?));
    }
    #[cfg(feature = "pipeline")]
    return Ok(Box::new(crate::pipeline::Pipeline::new(crate::driver::Driver::new(gpu, field)?, field, rays)?));
    #[cfg(not(feature = "pipeline"))]
    Err(crate::NO_PEER.into())
}

/// Each contender's median, and how many rays it blocks. They take turns, and must agree with the first.
pub(crate) fn race(contenders: &mut [Box<dyn Contender>], rounds: usize) -> Result<Vec<Standing>> {
    // An idle GPU lowers its clock, and takes a while to raise it again.
    let start = Instant::now();
    while start.elapsed() < WARM_UP {
        contenders.iter_mut().try_for_each(|contender| contender.trace().map(drop))?;
    }
    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            // The first warms the caches that the other contender has used.
            contender.trace()?;
            times.push(contender.trace()?);
        }
    }
    let first = contenders[0].outputs()?;
    let standing = |(contender, times): (&dyn Contender, _)| {
        let outputs = contender.outputs()?;
        let disagreements = outputs.iter().zip(&first).filter(|(a, b)| a != b || **a > 1).count();
        if disagreements * 1_000_000 > MOST_DISAGREEMENTS * first.len() {
            return Err(format!("the tracers disagree on {disagreements} of {} rays", first.len()).into());
        }
        Ok(Standing { ms: median(times), blocked: outputs.iter().sum(), disagreements })
    };
    contenders.iter().map(Box::as_ref).zip(times).map(standing).collect()
}

pub(crate) struct Standing {
    pub(crate) ms: f64,
    pub(crate) blocked: u32,
    pub(crate) disagreements: usize,
}

pub(crate) fn table(gpu: &Gpu, scenes: &[String], size: UVec2, rounds: usize) -> Result<()> {
    heading(&["scene", "rays", "blocked", "answers that differ", "driver", "compute tracer", "ratio"]);
    for scene in scenes {
        let field = Field::open(scene)?;
        let mut accel = field.accel(gpu, Tracer::Compute)?;
        let rays = Rays::toward_sun(&field, gpu, &mut accel, size)?;
        let mut contenders = [driver(&field, gpu, &rays)?, Box::new(Kernel::shadows(gpu, &mut accel, &rays)?)];
        let [theirs, ours] = &race(&mut contenders, rounds)?[..] else { continue };
        let count = rays.inputs.iter().filter(|it| it.w > 0.0).count();
        let (name, blocked) = (&field.name, 100.0 * f64::from(ours.blocked) / count as f64);
        let (differ, theirs, ours) = (ours.disagreements, theirs.ms, ours.ms);
        println!("| {name} | {count} | {blocked:.0}% | {differ} | {theirs:.3} | {ours:.3} | {:.2}× |", theirs / ours);
    }
    Ok(())
}
