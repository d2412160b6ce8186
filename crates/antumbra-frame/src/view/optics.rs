use antumbra_data::{Camera, Orthographic};
use glam::{DVec2, DVec3, Mat4, UVec2, Vec4};

/// A camera, with what a caller's projection can add to one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Optics {
    pub(crate) camera: Camera,
    /// Where the picture's middle is at a depth of 1, to the right and downward. Parallel rays move their eye instead.
    pub(super) shift: DVec2,
    /// A pixel's width over its height.
    pub(super) pixel_aspect: f64,
    pub(super) far: f64,
    /// The caller's clip z is `x × depth + y`.
    pub(super) to_output_z: DVec2,
}

impl Optics {
    pub(crate) fn of(camera: Camera) -> Self {
        let far = camera.orthographic.map_or(f64::INFINITY, |parallel| parallel.far);
        let centred = Self { camera, shift: DVec2::ZERO, pixel_aspect: 1.0, far, to_output_z: DVec2::ZERO };
        Self { to_output_z: centred.to_clip_z(), ..centred }
    }

    /// `None` for a matrix that no camera has.
    pub(crate) fn projecting(mut camera: Camera, projection: Mat4, size: UVec2) -> Option<Self> {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| projection.row(row).as_dvec4());
        let is_perspective = [w.z, w.w, x.w, y.w] == [-1.0, 0.0, 0.0, 0.0];
        let is_upright = [x.y, y.x, z.x, z.y, w.x, w.y] == [0.0; 6] && x.x.min(y.y) > 0.0 && projection.is_finite();
        if !(is_upright && (is_perspective || [w.z, w.w, x.z, y.z] == [0.0, 1.0, 0.0, 0.0])) {
            return None;
        }
        let pixel_aspect = y.y * f64::from(size.y) / (x.x * f64::from(size.x));
        let (slope, offset) = (-z.z, z.w);
        if is_perspective {
            let planes = (offset / DVec2::new(slope, 1.0 - slope)).abs();
            (camera.fov, camera.near) = (2.0 * y.y.recip().atan().to_degrees(), planes.min_element());
            camera.orthographic = None;
            let (shift, far) = (DVec2::new(x.z / x.x, -y.z / y.y), planes.max_element());
            return (far > camera.near).then_some(Self {
                camera,
                shift,
                pixel_aspect,
                far,
                to_output_z: DVec2::new(slope, offset),
            });
        }
        let planes = (DVec2::new(0.0, 1.0) - offset) / slope;
        // The near plane may be at the eye or behind it, and ours must be in front.
        let back = (1.0 - planes.min_element()).max(0.0);
        camera.eye += camera.rotation * DVec3::new(-x.w / x.x, -y.w / y.y, back);
        camera.near = planes.min_element() + back;
        camera.orthographic = Some(Orthographic { height: 2.0 / y.y, far: planes.max_element() + back });
        Some(Self { pixel_aspect, to_output_z: DVec2::new(slope, offset - slope * back), ..Self::of(camera) })
    }

    /// Our own clip z, which is reversed, in the same form.
    pub(super) fn to_clip_z(self) -> DVec2 {
        let (near, far) = (self.camera.near, self.far);
        match self.camera.orthographic {
            Some(_) => DVec2::new(-1.0, far) / (far - near),
            None if far.is_infinite() => DVec2::new(0.0, near),
            None => DVec2::new(-1.0, far) * near / (far - near),
        }
    }

    /// A pixel's width and height at a depth of 1.
    pub(super) fn pixel_extent(&self, size: UVec2) -> DVec2 {
        DVec2::new(self.pixel_aspect, 1.0) * self.camera.view_height() / f64::from(size.y)
    }

    /// The rows that take a position, measured from `origin`, to a point of the picture as x, y and w.
    pub(super) fn to_pixels(self, origin: DVec3, size: UVec2) -> [Vec4; 3] {
        let along = |axis: DVec3| {
            (self.camera.rotation * axis).extend((self.camera.rotation * axis).dot(origin - self.camera.eye))
        };
        let w = if self.camera.orthographic.is_some() { glam::DVec4::W } else { along(DVec3::NEG_Z) };
        let extent = self.pixel_extent(size);
        let axis = size.as_dvec2() / 2.0 - self.shift / extent;
        [along(DVec3::X) / extent.x + w * axis.x, along(DVec3::NEG_Y) / extent.y + w * axis.y, w]
            .map(|row| row.as_vec4())
    }
}
