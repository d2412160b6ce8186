use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use antumbra_data::{Environment, Sky};
use antumbra_world::Stage;
use glam::{DVec3, Vec3};

use crate::budget::Budget;
use crate::files::{Read, Source};
use crate::framing::Extent;
use crate::images::decode_environment;
use crate::model::{Casting, Model};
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
    /// The costlier light that it asks for.
    pub effects: Effects,
    /// Whether it is a model under its own lights, or under an environment. It then says nothing of its exposure, and its
    /// light may be in any units.
    pub lacks_exposure: bool,
    /// A point to orbit: its camera's target at about its golden time, or else the middle of its objects.
    pub focus: DVec3,
    /// The files on the disk that it was made from, its own first.
    pub files: Vec<PathBuf>,
}

/// Light that takes many frames to converge. A renderer's options have the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Effects {
    /// Whether lights' sizes soften their shadows.
    pub soft_shadows: bool,
    /// Whether what is near shuts out the sky's light.
    pub ambient_occlusion: bool,
    /// Whether glowing SDFs light their surroundings.
    pub sdf_glow: bool,
    /// How many frames a still is the mean of, if it says.
    pub accumulate: Option<std::num::NonZeroU16>,
    /// How it is lit, if it says.
    #[serde(skip)]
    pub lighting: Option<Lighting>,
    /// How often a path may bounce, if it says.
    #[serde(skip)]
    pub bounces: Option<u32>,
    /// Its lens's f-number, if it asks for depth of field.
    #[serde(skip)]
    pub fstop: Option<f32>,
    /// How far away its lens is focused, in metres, if it says.
    #[serde(skip)]
    pub focus: Option<f32>,
}

// A file's numbers are never NaN.
impl Eq for Effects {}

/// How a scene asks to be lit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[non_exhaustive]
pub enum Lighting {
    /// By its lights and its sky alone.
    Direct,
    /// By path tracing, so that light bounces.
    Path,
}

/// Opens `.ron` scene files, `.gltf` and `.glb` models, and `.json` blob trees.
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
    /// Which of its animations, or `none`.
    pub animation: Option<String>,
    /// Whether a model's own lights are left out.
    pub without_lights: bool,
    /// Stands in for the sky, and for the sun that a file without lights would get.
    pub environment: Option<Arc<Environment>>,
    /// The picture's width over its height, for framing. Without it, a frame suits any picture that is not upright.
    pub aspect: Option<f64>,
    /// Whether framing leaves room to look from any side, as a turntable does.
    pub frames_all_sides: bool,
    /// Above 1, it divides the limits on entities, vertices, triangles, texels and bytes: for files that are not trusted.
    pub thrift: u32,
}

impl Importer {
    /// Opens a file, and those that it names.
    pub fn open(&self, path: &Path) -> Result<Scene, ImportError> {
        self.open_from(path, None)
    }

    /// The same for files that are not on a disk: `read` gives the bytes for a path.
    pub fn open_with(
        &self,
        path: &Path,
        read: &(dyn Fn(&Path) -> io::Result<Vec<u8>> + Sync),
    ) -> Result<Scene, ImportError> {
        self.open_from(path, Some(read))
    }

    fn open_from(&self, path: &Path, read: Option<Read>) -> Result<Scene, ImportError> {
        let opened = Mutex::default();
        let source = Source { path, read, importer: self, budget: &Budget::new(self.thrift), opened: &opened };
        let scene = match path.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
            Some("ron" | "json") if self.scene.is_some() || self.camera.is_some() || self.animation.is_some() => {
                Err(ImportError::new(path, "only a glTF model has scenes, cameras and animations to choose from"))
            }
            Some("ron") => scene_file::open(source),
            Some("gltf" | "glb" | "json") => open_model(source),
            _ => Err(ImportError::new(path, "is not a .ron, .gltf, .glb or .json file")),
        }?;
        Ok(Scene { files: opened.into_inner().unwrap_or_default(), ..scene })
    }
}

/// Opens a panorama of the surroundings: an `.hdr` or an `.exr` file, or any other image, which is taken as sRGB.
pub fn open_environment(path: &Path) -> Result<Environment, ImportError> {
    let source =
        Source { path, read: None, importer: &Importer::default(), budget: &Budget::new(1), opened: &Mutex::default() };
    let environment = source.bytes().and_then(|bytes| decode_environment(&bytes, 1.0, source.budget));
    environment.map_err(|cause| ImportError::new(path, cause))
}

fn open_model(source: Source) -> Result<Scene, ImportError> {
    let (importer, mut stage) = (source.importer, Stage::default());
    let mut model = Model::load(source, importer.scene.as_deref(), stage.assets_mut())?;
    for node in &mut model.nodes {
        node.lamp.take_if(|lamp| importer.without_lights || lamp.0.intensity == Vec3::ZERO);
    }
    let refuse = |cause| ImportError::new(source.path, cause);
    let clips = &model.clips(importer.animation.as_deref()).map_err(refuse)?;
    let camera = model.camera(importer.camera.as_deref()).map_err(refuse)?;
    let entities = model.spawn(&mut stage, Casting { clips, ..Casting::default() });

    let longest = clips.iter().flat_map(|clip| clip.tracks.values()).map(|track| track.period).fold(0.0, f64::max);
    let extent = Extent::within(&mut stage, longest, importer);
    let viewpoint = stage.viewpoint_mut();
    viewpoint.carrier = camera.map(|(node, _)| entities[node]);
    viewpoint.camera = camera.map_or_else(|| extent.camera(), |(_, camera)| camera);
    let is_lit = model.nodes.iter().any(|node| node.lamp.is_some());
    viewpoint.sky = if is_lit { Sky::even(Vec3::ZERO) } else { defaults::studio_sky() };
    viewpoint.sky.environment.clone_from(&importer.environment);
    // Walls that are farther than this let the sky in, or a room would be black.
    viewpoint.sky.occlusion_reach = (extent.diagonal() / 4.0).max(1e-9) as f32;
    defaults::light_if_dark(&mut stage);
    Ok(Scene {
        stage,
        focus: extent.centre(),
        lacks_exposure: is_lit || importer.environment.is_some(),
        ..Scene::default()
    })
}
