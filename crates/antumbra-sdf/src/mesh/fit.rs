//! How points and triangles lie to the surface.

use glam::{Mat3, Vec3};

use super::SurfaceVertex;
use super::lattice::Lattice;

pub(super) struct Fit<'a> {
    field: &'a Lattice,
    pub(super) tolerance: f32,
    /// How far apart a gradient's samples are.
    step: f32,
}

/// How far a triangle strays, and whether it faces the way that the surface does.
#[derive(Clone, Copy)]
pub(super) struct Judgement {
    pub(super) deviation: f32,
    pub(super) is_upright: bool,
}

impl<'a> Fit<'a> {
    pub(super) fn new(field: &'a Lattice, tolerance: f32, cell: f32) -> Self {
        Self { field, tolerance, step: (tolerance / 16.0).clamp(cell / 1024.0, cell / 64.0) }
    }

    pub(super) fn normal(&self, p: Vec3) -> Vec3 {
        self.field.gradient(p, self.step).normalize_or_zero()
    }

    /// The surface's normal near `p`, and how far out along it `p` is. A field may grow more slowly than distance.
    fn plane(&self, p: Vec3) -> (Vec3, f32) {
        let gradient = self.field.gradient(p, self.step);
        (gradient.normalize_or_zero(), self.field.distance(p) / gradient.length().max(1e-6))
    }

    pub(super) fn height(&self, p: Vec3) -> f32 {
        self.plane(p).1
    }

    pub(super) fn is_on_the_surface(&self, p: Vec3) -> bool {
        self.height(p).abs() < self.tolerance / 8.0
    }

    /// By Newton's method.
    pub(super) fn projected(&self, p: Vec3) -> Vec3 {
        (0..3).fold(p, |p, _| {
            let (normal, height) = self.plane(p);
            p - normal * height
        })
    }

    /// The point nearest to `start` where the faces under the probes meet: a crease for two, and a corner for three.
    pub(super) fn meeting<const N: usize>(&self, start: Vec3, mut probes: [Vec3; N]) -> Vec3 {
        /// Keeps the point still along what the faces leave free.
        const DAMPING: f32 = 1e-3;
        let mut point = start;
        for _ in 0..3 {
            let (mut matrix, mut pull) = (Mat3::IDENTITY * DAMPING, Vec3::ZERO);
            for probe in probes {
                let (normal, height) = self.plane(probe);
                matrix += Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
                pull += normal * (normal.dot(probe - point) - height);
            }
            point += matrix.inverse() * pull;
            // A curved face is better known from nearer by.
            probes = probes
                .map(|probe| if probe.distance(point) > 16.0 * self.step { point.lerp(probe, 0.4) } else { probe });
        }
        point
    }

    pub(super) fn vertex(&self, position: Vec3) -> SurfaceVertex {
        SurfaceVertex {
            position,
            normal: self.normal(position).normalize_or(Vec3::Y),
            paint: self.field.paint(position),
        }
    }

    /// It gives up once the deviation is past `most`.
    pub(super) fn judge(&self, [a, b, c]: [Vec3; 3], most: f32) -> Judgement {
        let (centre, area) = ((a + b + c) / 3.0, (b - a).cross(c - a));
        let (gradient, longest) =
            (self.field.gradient(centre, self.step), a.distance(b).max(b.distance(c)).max(c.distance(a)));
        // Beside a crease, the other face's gradient may reach under the centre, but not on both sides of the triangle.
        let normal = area.normalize_or_zero();
        let agrees_off = |by: f32| normal.dot(self.normal(centre + normal * by * self.tolerance)) > 0.5;
        let agrees = normal.dot(gradient.normalize_or_zero()) > 0.5 || agrees_off(2.0) || agrees_off(-2.0);
        let is_upright = agrees && area.length() > longest * self.step / 8.0;
        let along = |[from, to]: [Vec3; 2]| {
            let on_edge = [0.5, 0.25, 0.75, 0.06, 0.94].map(|share| from.lerp(to, share));
            on_edge.into_iter().chain([from.midpoint(centre), from.midpoint(to).lerp(centre, 0.2)])
        };
        let mut deviation = 0f32;
        for sample in [centre].into_iter().chain([[a, b], [b, c], [c, a]].into_iter().flat_map(along)) {
            deviation = deviation.max(self.field.distance(sample).abs() / gradient.length().max(1e-3));
            if deviation > most {
                break;
            }
        }
        Judgement { deviation, is_upright }
    }
}
