use antumbra_data::{Aabb, Pose};
use antumbra_sdf::{Bounds, Part, stretch};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec3, Vec3};

/// How far a part without bounds is marched, in its own units.
const UNBOUNDED: f32 = 1e5;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct GpuSdfObject {
    x: Vec3,
    code: u32,
    y: Vec3,
    first_number: u32,
    z: Vec3,
    first_material: u32,
    translation: Vec3,
    least_scale: f32,
    lower: Vec3,
    pub(super) cell: f32,
    upper: Vec3,
    pub(super) first_cell: u32,
    grid_corner: Vec3,
    source: u32,
    grid_size: UVec3,
    after_grid_size: u32,
}

impl GpuSdfObject {
    pub(super) fn of(part: &Part, first_material: u32, uses_caches: bool) -> Self {
        let (lower, upper) = match part.bounds {
            // A little room for the rays that pass within the tolerance.
            Bounds::Box { min, max } => (min - min.distance(max) / 256.0, max + min.distance(max) / 256.0),
            Bounds::Unknown => (Vec3::splat(-UNBOUNDED), Vec3::splat(UNBOUNDED)),
        };
        let object =
            Self { code: part.code, first_number: part.first_number, first_material, lower, upper, ..Self::zeroed() };
        part.cache.filter(|_| uses_caches).map_or(object, |it| Self {
            cell: it.cell,
            first_cell: it.first_cell,
            grid_corner: it.corner,
            grid_size: it.counts,
            ..object
        })
    }

    /// `source` is its object's index in the frame data.
    pub(crate) fn placed(self, source: u32, pose: &Pose, eye: DVec3) -> Self {
        let (inverse, least_scale) = (pose.basis.inverse(), stretch(pose.basis).recip());
        let translation = (pose.position() - eye).as_vec3();
        Self { x: inverse.x_axis, y: inverse.y_axis, z: inverse.z_axis, translation, least_scale, source, ..self }
    }

    /// Its box from the eye, once it has been placed, with room for the rounding of a ray's way into its space.
    pub(crate) fn bounds(&self, pose: &Pose) -> Aabb {
        let centre = self.translation + pose.basis * self.lower.midpoint(self.upper);
        let half = pose.basis.abs() * ((self.upper - self.lower) / 2.0);
        let half = half + 2e-6 * (half + centre.abs() + self.translation.abs()).max_element();
        Aabb { min: centre - half, max: centre + half }
    }

    /// How many cells its step cache has.
    pub(super) fn cells(&self) -> u32 {
        self.grid_size.element_product()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("sdf_march");
        antumbra_shaders::assert_layout!(
            module,
            "SdfObject",
            GpuSdfObject {
                x,
                code,
                y,
                first_number,
                z,
                first_material,
                translation,
                least_scale,
                lower,
                cell,
                upper,
                first_cell,
                grid_corner,
                source,
                grid_size
            }
        );
    }
}
