use std::num::NonZeroU32;
use std::sync::Arc;

use antumbra_data::Environment;

/// The axis that points up in a model's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// As in glTF, and in a world.
    Y,
    /// As in most CAD programs and scanners. The model's −Y becomes its front.
    Z,
}

/// Opens `.ron` scene files; `.gltf`, `.glb`, `.obj`, `.stl`, `.ply` and `.fbx` models; and `.json` blob trees.
///
/// A file without a camera is framed, and one with neither a light nor a sky of its own gets a sun and a sky.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Importer {
    /// Whether a model's URIs may lead out of its folder. They never reach the network.
    pub outside_files: bool,
    /// Whether a scene file may have shapes that are written in WGSL. Such code runs on the GPU as it is.
    pub custom_wgsl: bool,
    /// Which of a glTF model's scenes, by name or by number.
    pub scene: Option<String>,
    /// Which of its cameras, or `auto` to frame it.
    pub camera: Option<String>,
    /// Which of a glTF or FBX model's animations, or `none`.
    pub animation: Option<String>,
    /// Whether a model's own lights are left out.
    pub without_lights: bool,
    /// Stands in for the sky, and for the sun that a file without lights would get.
    pub environment: Option<Arc<Environment>>,
    /// The picture's width over its height, for framing. Without it, a frame suits any square or wider picture.
    pub aspect: Option<f64>,
    /// Whether framing leaves room to look from any side, as a turntable does.
    pub frames_all_sides: bool,
    /// For files that are not trusted. Above 1, it divides the limits on entities, vertices, triangles, texels, numbers
    /// in accessors, and bytes read from the disk.
    pub thrift: u32,
    /// Whether a flaw in one part of a file, such as a missing image, refuses the file. Otherwise the rest is drawn, and
    /// the flaw is one of the scene's [`warnings`](crate::Scene::warnings).
    pub strict: bool,
    /// Which way is up in a model, or in those that a scene file names. Without it that is +Y, or what an FBX file says.
    pub up: Option<Up>,
    /// Which of a glTF model's material variants, by name or by number.
    pub variant: Option<String>,
    /// Textures are shrunk until no side is longer than this.
    pub max_texture_size: Option<NonZeroU32>,
    /// Whether the caller will place the camera. An empty view through the file's own, or a framed one, is then no flaw.
    pub camera_overridden: bool,
}
