//! `<scene>.view`, beside a golden.

use std::path::Path;

use glam::DQuat;
use serde::{Deserialize, Serialize};

use crate::setup::{is_field_of_view, is_in_range};
use crate::{FileError, ron_file, write_atomically};

/// What a renderer chose by itself for a golden. A check draws with the same, because choosing again would cancel a
/// change in a model's size, place or brightness.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RecordedView {
    /// The camera, if the scene has none and was framed.
    pub camera: Option<RecordedCamera>,
    /// The exposure in stops, if the scene has none and was metered.
    pub exposure: Option<f32>,
}

/// A perspective camera, which looks along its −Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RecordedCamera {
    /// Its position in the world, in metres.
    pub eye: [f64; 3],
    /// How it is turned, as a unit quaternion: x, y, z and w.
    pub rotation: [f64; 4],
    /// The vertical field of view, in degrees.
    pub fov: f64,
    /// The distance to the near plane.
    pub near: f64,
}

impl RecordedCamera {
    /// The numbers are not checked until a record of them is read.
    pub fn new(eye: [f64; 3], rotation: [f64; 4], fov: f64, near: f64) -> Self {
        Self { eye, rotation, fov, near }
    }

    fn is_valid(&self) -> bool {
        self.eye.into_iter().chain([self.near]).all(is_in_range)
            && DQuat::from_array(self.rotation).is_normalized()
            && is_field_of_view(self.fov)
            && self.near > 0.0
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    camera: Option<RecordedCamera>,
    exposure: Option<f32>,
}

impl RecordedView {
    pub(crate) const EXTENSION: &str = "view";

    /// An empty view, if there is no such file.
    pub(crate) fn read(path: &Path) -> Result<Self, FileError> {
        let Some(File { camera, exposure, .. }) = ron_file::read(path)? else { return Ok(Self::default()) };
        if !(camera.is_none_or(|camera| camera.is_valid()) && exposure.is_none_or(f32::is_finite)) {
            return Err(FileError::new(path, "holds a camera or an exposure that can make no picture"));
        }
        Ok(Self { camera, exposure })
    }

    /// An empty view has no file.
    pub(crate) fn write(self, path: &Path) -> Result<(), FileError> {
        if self == Self::default() {
            return match std::fs::remove_file(path) {
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                    Err(FileError::new(path, format!("cannot be removed: {}", error.kind())))
                }
                _ => Ok(()),
            };
        }
        let file = File { version: ron_file::VERSION, camera: self.camera, exposure: self.exposure };
        let text = ron::ser::to_string_pretty(&file, ron::ser::PrettyConfig::new().new_line("\n"));
        write_atomically(path, (text.map_err(|error| FileError::new(path, error))? + "\n").as_bytes())
    }
}
