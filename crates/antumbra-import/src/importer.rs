use std::io;
use std::path::Path;

use antumbra_world::Stage;

use crate::files::Source;
use crate::{ImportError, defaults, gltf, scene_file};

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

/// Opens `.ron` scene files, and `.gltf` and `.glb` models.
///
/// A file without a camera is framed, and one with neither a light nor a sky of its own gets a sun.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Importer {
    /// Whether a model's URIs may lead out of its folder. They never reach the network.
    pub outside_files: bool,
}

impl Importer {
    /// The extensions that it knows, which it takes in any case.
    pub const EXTENSIONS: &[&str] = &["ron", "gltf", "glb"];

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
        let source = Source { path, read, outside_files: self.outside_files };
        match path.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
            Some("ron") => scene_file::open(source),
            Some("gltf" | "glb") => open_model(source),
            _ => Err(ImportError::new(path, "is not a .ron, .gltf or .glb file")),
        }
    }
}

fn open_model(source: Source) -> Result<Scene, ImportError> {
    let mut stage = Stage::default();
    let model = gltf::load(source, stage.assets_mut()).map_err(|cause| ImportError::new(source.path, cause))?;
    model.spawn(stage.world_mut(), None, None);
    match model.camera {
        Some(camera) => stage.viewpoint_mut().camera = camera,
        None => defaults::frame_everything(&mut stage, 0.0),
    }
    defaults::light_if_dark(&mut stage);
    Ok(Scene { stage, ..Scene::default() })
}
