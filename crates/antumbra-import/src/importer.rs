use std::io;
use std::path::Path;

use antumbra_world::Stage;

use crate::files::Source;
use crate::model::Model;
use crate::{ImportError, defaults, scene_file};

/// A file's world, and how it asks to be rendered.
#[derive(Default)]
#[non_exhaustive]
pub struct Scene {
    /// The world. All that moves in it is a function of time, so [`Stage::seek`] reaches any moment.
    pub stage: Stage,
    /// The moment that a single picture shows, in seconds.
    pub golden_time: f64,
    /// How many Moving Instances it wants room for, if it says.
    pub dynamic_capacity: Option<u32>,
    /// Whether anything in it is despawned as time passes.
    pub has_despawns: bool,
}

/// Opens `.ron` scene files, `.gltf` and `.glb` models, and `.json` blob trees.
///
/// A file without a camera is framed, and one with neither a light nor a sky of its own gets a sun.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Importer {
    /// Whether a model's URIs may lead out of its folder. They never reach the network.
    pub outside_files: bool,
    /// Whether a scene file may have shapes that are written in WGSL. Such code runs on the GPU as it is.
    pub custom_wgsl: bool,
}

impl Importer {
    /// Opens a file, and those that it names.
    pub fn open(&self, path: &Path) -> Result<Scene, ImportError> {
        self.open_with(path, &|path| std::fs::read(path))
    }

    /// The same for files that are not on a disk: `read` gives the bytes for a path.
    pub fn open_with(
        &self,
        path: &Path,
        read: &(dyn Fn(&Path) -> io::Result<Vec<u8>> + Sync),
    ) -> Result<Scene, ImportError> {
        let source = Source { path, read, importer: self };
        match path.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
            Some("ron") => scene_file::open(source),
            Some("gltf" | "glb" | "json") => open_model(source),
            _ => Err(ImportError::new(path, "is not a .ron, .gltf, .glb or .json file")),
        }
    }
}

fn open_model(source: Source) -> Result<Scene, ImportError> {
    let mut stage = Stage::default();
    let model = Model::load(source, stage.assets_mut())?;
    model.spawn(stage.world_mut(), None, None);
    match model.camera {
        Some(camera) => stage.viewpoint_mut().camera = camera,
        None => defaults::frame_everything(&mut stage, 0.0),
    }
    defaults::light_if_dark(&mut stage);
    Ok(Scene { stage, ..Scene::default() })
}
