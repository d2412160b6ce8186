//! Scene files. `format` is what they hold, and docs/scene-format.md is its manual.

mod fault;
mod format;
mod library;
mod materials;
mod meshes;
mod named;
mod patterns;
mod placement;
mod random;
mod sdfs;
mod spawn;
mod stirring;
mod streaming;
mod text;
mod textures;

use antumbra_data::Sky;
use antumbra_world::{CameraKey, CameraPath, Lamp, Stage};

use self::fault::Fault;
use self::format::{Positive, SceneFile};
use self::library::Library;
use crate::files::Source;
use crate::framing::{Extent, emptiness};
use crate::images::environment::decode_environment;
use crate::{Contents, Effects, ImportError, Scene, defaults};

pub(crate) fn open(source: Source) -> Result<Scene, ImportError> {
    let refuse = |position, cause| ImportError { file: source.path.to_owned(), position, cause };
    let bytes = source.bytes().map_err(|cause| refuse(None, cause))?;
    let text = source.text_of(&bytes).map_err(|cause| refuse(None, cause))?;
    let file = text::parse(&text).map_err(|(position, cause)| refuse(position, cause))?;
    build(&file, source).map_err(|fault| refuse(fault.address.and_then(|it| text::position_of(&text, it)), fault.cause))
}

fn build(file: &SceneFile, source: Source) -> Result<Scene, Fault> {
    let mut stage = Stage::default();
    let library = Library::load(file, source, stage.assets_mut())?;
    spawn::check_size(file, &library, source.budget)?;
    let sectors = spawn::spawn_all(file, &library, &mut stage);
    if !sectors.is_empty() && file.camera.0.is_empty() {
        return Err(Fault::anywhere("`within` is a distance from the scene's `camera`, and it has none".to_owned()));
    }
    streaming::start(sectors, &mut stage);

    let lights = stage.world_mut().query::<&Lamp>().iter(stage.world()).count();
    let viewpoint = stage.viewpoint_mut();
    viewpoint.exposure = file.exposure.0 as f32;
    viewpoint.sky = file.sky.as_ref().map_or(Ok(Sky::default()), |sky| sky_of(sky, source))?;
    viewpoint.sky.environment = source.importer.environment.clone().or(viewpoint.sky.environment.take());
    if file.sky.is_none() {
        defaults::light_if_dark(&mut stage);
    }
    let keys = &file.camera.0;
    let focus = if let Some(key) = keys.iter().rfind(|key| key.time.0 <= file.golden_time.0).or(keys.first()) {
        let path = keys.iter().map(|key| CameraKey::new(key.time.0, key.eye.0, key.target.0, key.fov.0));
        stage.viewpoint_mut().path = CameraPath::new(path.collect());
        key.target.0
    } else {
        let (extent, flaw) = match source.importer.camera_overridden {
            true => (Extent::at(&mut stage, &[file.golden_time.0], source.importer), None),
            false => emptiness::framed(&mut stage, &[file.golden_time.0], source.importer),
        };
        flaw.into_iter().for_each(|[cause, remedy]| source.flaw(cause, remedy));
        stage.viewpoint_mut().camera = extent.camera();
        extent.centre()
    };
    let is_drawn = |node: &format::Node| node.mesh.is_some() || node.sdf.is_some() || node.model.is_some();
    if file.sky.is_none() && source.importer.environment.is_none() && !file.all_nodes().any(is_drawn) {
        source.notice("has nothing to draw; the picture is empty");
    }
    let has_despawns = file.all_nodes().any(|node| node.until.is_some());
    Ok(Scene {
        stage,
        golden_time: file.golden_time.0,
        dynamic_capacity: file.dynamic_capacity,
        has_despawns,
        effects: effects_of(file),
        focus,
        is_framed: keys.is_empty(),
        contents: Contents { lights, ..Contents::default() },
        ..Scene::default()
    })
}

/// Each of the lens's settings is that of the last key to give it by the golden time, or else of the first to give it.
fn effects_of(file: &SceneFile) -> Effects {
    let lens = |setting: fn(&format::CameraKey) -> Option<Positive>| {
        let (keys, is_past) = (&file.camera.0, |key: &&format::CameraKey| key.time.0 <= file.golden_time.0);
        keys.iter().filter(is_past).rev().chain(keys).find_map(setting).map(Positive::as_f32)
    };
    let (fstop, focus) = (lens(|key| key.fstop), lens(|key| key.focus));
    Effects {
        lighting: file.lighting,
        bounces: file.bounces,
        clamp: file.clamp.map(|clamp| clamp.0 as f32),
        fstop,
        focus,
        ..file.effects
    }
}

fn sky_of(described: &format::Sky, source: Source) -> Result<Sky, Fault> {
    let (usual, brightness) = (Sky::default(), described.brightness.0 as f32);
    let [zenith, horizon, ground] =
        [(described.zenith, usual.zenith), (described.horizon, usual.horizon), (described.ground, usual.ground)]
            .map(|(given, usual)| given.map_or(usual, |it| it.0.truncate()) * brightness);
    let mut sky = Sky::new(zenith, horizon, ground);
    sky.occlusion_reach = described.occlusion_reach.map_or(usual.occlusion_reach, |reach| reach.0 as f32);
    if let Some(file) = &described.file {
        let own = Source { path: &source.beside(&file.text), ..source };
        let environment = source.read_beside(&file.text).and_then(|bytes| decode_environment(&bytes, brightness, own));
        sky.environment = Some(environment.map_err(|cause| Fault::at(file, cause))?.into());
    }
    Ok(sky)
}
