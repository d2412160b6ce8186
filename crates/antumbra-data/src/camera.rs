use glam::{DMat3, DQuat, DVec2, DVec3};

use crate::{Anchor, Pose};

/// A camera, which looks along its −Z with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Its position in the world, within [`Anchor::REACH`] of the origin.
    pub eye: DVec3,
    /// From its own axes to the world's. It must be of unit length.
    pub rotation: DQuat,
    /// The vertical field of view, in degrees.
    pub fov: f64,
    /// The distance to the near plane. Depth is reversed and floating, so a small one costs no precision.
    pub near: f64,
    /// With this its rays are parallel, and `fov` means nothing. Without it there is no far plane.
    pub orthographic: Option<Orthographic>,
    /// Without this it is a pinhole, and all is sharp. Only path lighting draws it.
    pub depth_of_field: Option<DepthOfField>,
}

/// A thin lens in front of a full-frame sensor, which is 24 mm high. The field of view gives its focal length.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DepthOfField {
    /// The focal length over the aperture's diameter.
    pub fstop: f64,
    /// The depth that is sharp, in metres.
    pub focus: f64,
}

impl DepthOfField {
    /// A lens at this f-number, focused at this depth.
    pub fn new(fstop: f64, focus: f64) -> Self {
        Self { fstop, focus }
    }
}

/// The box that a camera with parallel rays sees. The picture's shape gives its width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orthographic {
    /// From the picture's bottom to its top, in metres.
    pub height: f64,
    /// The distance to the far plane.
    pub far: f64,
}

impl Camera {
    /// A camera at `eye` that has `target` in the middle of its picture, and +Y up. Looking straight up or down, it has
    /// +X to its right.
    pub fn look_at(eye: DVec3, target: DVec3, fov: f64) -> Self {
        let back = (eye - target).normalize_or(DVec3::Z);
        let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
        // A centimetre, or less for a subject that is itself small.
        let near = (eye.distance(target) / 1000.0).clamp(1e-9, 0.01);
        Self { eye, rotation, fov, near, orthographic: None, depth_of_field: None }
    }

    /// The camera, moved by the pose of an object that carries it. A scale does not change its lens.
    #[must_use]
    pub fn placed(self, pose: &Pose) -> Self {
        let basis = pose.basis.as_dmat3();
        let back = (basis * (self.rotation * DVec3::Z)).normalize_or(DVec3::Z);
        let right = (basis * (self.rotation * DVec3::Y)).cross(back).normalize_or(back.any_orthonormal_vector());
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
        Self { eye: pose.position() + basis * self.eye, rotation, ..self }
    }

    /// Whether it can make a picture: finite, within [`Anchor::REACH`], and with a field of view between 0° and 180°.
    pub fn is_sound(&self) -> bool {
        self.eye.abs().cmple(DVec3::splat(Anchor::REACH)).all()
            && self.rotation.is_normalized()
            && (self.fov > 0.0 && self.fov < 180.0)
            && (self.near > 0.0 && self.near.is_finite())
            && self.orthographic.is_none_or(|it| it.height > 0.0 && it.far > self.near && it.height + it.far < 1e18)
            && self
                .depth_of_field
                .is_none_or(|lens| [lens.fstop, lens.focus].iter().all(|it| (1e-9..1e18).contains(it)))
    }

    /// The radius of its aperture, in metres. It is 0 for a pinhole, and for parallel rays.
    pub fn aperture(&self) -> f64 {
        const SENSOR_HEIGHT: f64 = 0.024;
        let lens = self.depth_of_field.filter(|_| self.orthographic.is_none());
        lens.map_or(0.0, |lens| SENSOR_HEIGHT / self.view_height() / (2.0 * lens.fstop))
    }

    /// The origin and the unit direction of the ray through `point`, in pixels from the top left corner of a picture of
    /// `size` pixels.
    pub fn ray_through(&self, point: DVec2, size: DVec2) -> (DVec3, DVec3) {
        let on_plane = (point - size / 2.0) * self.view_height() / size.y;
        let (across, forward) =
            (self.rotation * DVec3::new(on_plane.x, -on_plane.y, 0.0), self.rotation * DVec3::NEG_Z);
        if self.orthographic.is_some() {
            (self.eye + across, forward)
        } else {
            (self.eye, (forward + across).normalize())
        }
    }

    /// The height of what it sees at a depth of 1.
    pub fn view_height(&self) -> f64 {
        self.orthographic.map_or_else(|| 2.0 * (self.fov.to_radians() / 2.0).tan(), |it| it.height)
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self::look_at(DVec3::new(0.0, 0.0, 5.0), DVec3::ZERO, 45.0)
    }
}
