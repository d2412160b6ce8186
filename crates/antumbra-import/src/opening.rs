//! From a path to a scene.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::Mutex;

use antumbra_data::{Environment, Sky};
use antumbra_world::Stage;
use glam::Vec3;

use crate::budget::Budget;
use crate::files::{Read, Source};
use crate::framing::{self, Extent, emptiness};
use crate::images::environment::decode_environment;
use crate::model::{Change, Selection};
use crate::spawning::Spawning;
use crate::warnings::Warnings;
use crate::{Contents, ImportError, Importer, Scene, defaults, formats, scene_file};

impl Importer {
    /// Opens a file, and those that it names.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or parsed, is past a limit, lacks what was chosen from it, or has flaws that leave
    /// nothing to draw; and if it has any flaw while [`strict`](Self::strict) is set.
    pub fn open(&self, path: &Path) -> Result<Scene, ImportError> {
        self.open_from(path, None)
    }

    /// The same for files that are not on a disk: `read` gives the bytes for a path.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn open_with(
        &self,
        path: &Path,
        read: &(dyn Fn(&Path) -> io::Result<Vec<u8>> + Sync),
    ) -> Result<Scene, ImportError> {
        self.open_from(path, Some(read))
    }

    /// Opens a panorama of the surroundings: an `.hdr` or an `.exr` file, or any other image, which is taken as sRGB.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or decoded, or is past a limit; and if it has texels that are not finite while
    /// [`strict`](Self::strict) is set.
    pub fn open_environment(&self, path: &Path) -> Result<Environment, ImportError> {
        let (budget, opened, warnings) = (&Budget::new(self.thrift), &Mutex::default(), &Warnings::default());
        let source = Source { path, read: None, importer: self, budget, opened, warnings };
        let environment = source.bytes().and_then(|bytes| decode_environment(&bytes, 1.0, source));
        let environment = environment.map_err(|cause| ImportError::new(path, cause))?;
        warnings.settle(self.strict).map(|_| environment)
    }

    fn open_from(&self, path: &Path, read: Option<Read>) -> Result<Scene, ImportError> {
        let (opened, warnings) = (Mutex::default(), &Warnings::default());
        let source =
            Source { path, read, importer: self, budget: &Budget::new(self.thrift), opened: &opened, warnings };
        let refuse = |cause| Err(ImportError::new(path, cause));
        let scene = match formats::extension_of(path).as_str() {
            "ron" | "json" if self.scene.is_some() || self.camera.is_some() || self.animation.is_some() => {
                refuse("only a model has scenes, cameras and animations to choose from")
            }
            "ron" if self.variant.is_some() => {
                refuse("a scene file chooses a model's variant with its node's `variant`")
            }
            "ron" => scene_file::open(source),
            known if formats::is_known(known) => open_model(source),
            _ => refuse("is not a .ron, .gltf, .glb, .obj, .stl, .ply, .fbx or .json file"),
        }?;
        Ok(Scene { files: opened.into_inner().unwrap_or_default(), warnings: warnings.settle(self.strict)?, ..scene })
    }
}

/// [`Importer::open_environment`], with the default settings.
///
/// # Errors
///
/// If the file cannot be read or decoded, or is past a limit.
pub fn open_environment(path: &Path) -> Result<Environment, ImportError> {
    Importer::default().open_environment(path)
}

fn open_model(source: Source) -> Result<Scene, ImportError> {
    let (importer, mut stage) = (source.importer, Stage::default());
    let selection = Selection { scene: importer.scene.as_deref(), variant: importer.variant.as_deref() };
    let mut model = formats::survey(source, selection)?(stage.assets_mut())?;
    let changes = model.clips.iter().flat_map(|clip| &clip.changes);
    let keyed: HashSet<_> =
        changes.filter_map(|change| if let Change::Lamp(node, _) = change { Some(*node) } else { None }).collect();
    for (index, node) in model.nodes.iter_mut().enumerate() {
        node.lamp.take_if(|lamp| importer.without_lights || lamp.0.intensity == Vec3::ZERO && !keyed.contains(&index));
    }
    let refuse = |cause| ImportError::new(source.path, cause);
    let clips = &model.clips(importer.animation.as_deref()).map_err(refuse)?;
    let camera = model.camera(importer.camera.as_deref()).map_err(refuse)?;
    let entities = model.spawn(&mut stage, Spawning { clips, ..Spawning::default() });

    let longest = clips.iter().map(|clip| clip.period).fold(0.0, f64::max);
    let (moments, carried) = (framing::moments_within(longest), camera.map(|(node, lens)| (entities[node], lens)));
    let (extent, mut flaw) = match carried.is_some() || importer.camera_overridden {
        true => (Extent::at(&mut stage, &moments, importer), None),
        false => emptiness::framed(&mut stage, &moments, importer),
    };
    if model.sdf.is_none() && extent.diagonal() == 0.0 {
        flaw = Some(["has nothing to draw", "the picture is empty"]);
    } else if let Some(carried) = carried.filter(|_| !importer.camera_overridden)
        && !emptiness::is_anything_in_view(&mut stage, carried, &moments, importer)
    {
        flaw = Some(["its camera sees nothing of it", "try --camera auto, or give --eye and --target"]);
    }
    flaw.into_iter().for_each(|[cause, remedy]| source.flaw(cause, remedy));
    let viewpoint = stage.viewpoint_mut();
    viewpoint.carrier = carried.map(|(carrier, _)| carrier);
    viewpoint.camera = camera.map_or_else(|| extent.camera(), |(_, camera)| camera);
    let lights = model.nodes.iter().filter(|node| node.lamp.is_some()).count();
    let is_lit = lights > 0;
    viewpoint.sky = if is_lit { Sky::even(Vec3::ZERO) } else { defaults::studio_sky() };
    viewpoint.sky.environment.clone_from(&importer.environment);
    // Walls that are farther than this let the sky in, or a room would be black.
    viewpoint.sky.occlusion_reach = (extent.diagonal() / 4.0).max(1e-9) as f32;
    defaults::light_if_dark(&mut stage);
    Ok(Scene {
        stage,
        focus: extent.centre(),
        lacks_exposure: is_lit || importer.environment.is_some(),
        is_framed: camera.is_none(),
        contents: Contents {
            cameras: model.cameras.iter().map(|camera| camera.name.clone()).collect(),
            animations: model.clips.iter().map(|clip| (clip.name.clone(), clip.period)).collect(),
            lights,
            ..model.contents.clone()
        },
        ..Scene::default()
    })
}
