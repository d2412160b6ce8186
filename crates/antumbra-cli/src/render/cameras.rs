//! The file of `--cameras`.

use std::path::Path;

use antumbra_data::Camera;
use glam::{DMat3, DMat4, DQuat, DVec3};
use serde::Deserialize;

use crate::Result;
use crate::options::MOST_FRAMES;

/// In degrees, if neither the camera nor `--fov` gives one.
const FOV: f64 = 35.0;
/// About a kilobyte for each of `MOST_FRAMES` cameras.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    eye: Option<DVec3>,
    target: Option<DVec3>,
    up: Option<DVec3>,
    /// Four rows, as `--passes` writes them.
    world_to_camera: Option<[[f64; 4]; 4]>,
    fov: Option<f64>,
}

pub(super) fn read(file: &Path, fov: Option<f64>) -> Result<Vec<Camera>> {
    let read = || -> Result<_> {
        if file.metadata()?.len() > MOST_BYTES {
            return Err("is over 1 GiB".into());
        }
        let listed: Vec<Listed> =
            serde_json::from_str(&encoding_rs::UTF_8.decode(&std::fs::read(file)?).0).map_err(|error| {
                format!(r#"{error}; expected a list such as [{{"eye": [0, 1, 5], "target": [0, 0, 0]}}]"#)
            })?;
        if !(1..=MOST_FRAMES as usize).contains(&listed.len()) {
            return Err(format!("has {} cameras; it needs from 1 to {MOST_FRAMES}", listed.len()).into());
        }
        let camera = |(number, listed): (usize, &Listed)| {
            listed.camera(fov).map_err(|cause| format!("camera {number} {cause}").into())
        };
        listed.iter().enumerate().map(camera).collect()
    };
    read().map_err(|error| format!("{}: {error}", file.display()).into())
}

impl Listed {
    fn camera(&self, fov: Option<f64>) -> std::result::Result<Camera, &'static str> {
        let fov = self.fov.or(fov).unwrap_or(FOV);
        let camera = match (self.eye, self.target, self.world_to_camera) {
            (Some(eye), Some(target), None) if eye == target => return Err("has its target at its eye"),
            (Some(eye), Some(target), None) => {
                let (mut camera, back) = (Camera::look_at(eye, target, fov), (eye - target).normalize());
                if let Some(up) = self.up {
                    let right = up.cross(back).try_normalize().ok_or("looks along its `up`")?;
                    camera.rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
                }
                camera
            }
            (None, None, Some(rows)) if self.up.is_none() => {
                let to_camera = DMat4::from_cols_array_2d(&rows).transpose();
                let to_world = DMat3::from_mat4(to_camera).transpose();
                let is_rigid = (to_world * to_world.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-3)
                    && to_world.determinant() > 0.0;
                if !is_rigid || rows[3] != [0.0, 0.0, 0.0, 1.0] {
                    return Err("has a `world_to_camera` whose four rows are not a turn and a move");
                }
                let mut camera = Camera::look_at(DVec3::Z, DVec3::ZERO, fov);
                (camera.eye, camera.rotation) =
                    (-(to_world * to_camera.w_axis.truncate()), DQuat::from_mat3(&to_world).normalize());
                camera
            }
            _ => return Err("needs either an `eye` and a `target`, or a `world_to_camera`"),
        };
        camera.is_sound().then_some(camera).ok_or("has a `fov` that is not between 0 and 180, or is over 6e10 m away")
    }
}
