//! Which reader takes which file.

use std::collections::HashSet;
use std::path::Path;

use antumbra_data::Assets;
use antumbra_world::Transform;
use glam::DQuat;

use crate::error::Fallible;
use crate::files::Source;
use crate::model::{Model, ModelNode, Selection, Surveyed};
use crate::scale::is_collapsing;
use crate::{ImportError, Up, blob_tree, solids};

/// The extensions of the model formats, in lower case, each with whether this build reads it.
const MODELS: [(&str, bool); 6] = [
    ("gltf", true),
    ("glb", true),
    ("obj", cfg!(feature = "obj")),
    ("stl", cfg!(feature = "stl")),
    ("ply", cfg!(feature = "ply")),
    ("fbx", cfg!(feature = "fbx")),
];

/// Whether the path's extension, in any letter case, is that of a model format that this build reads. Scene files and
/// blob trees are not counted.
pub fn is_model(path: &Path) -> bool {
    MODELS.contains(&(&extension_of(path), true))
}

/// In lower case.
pub(crate) fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn is_known(extension: &str) -> bool {
    matches!(extension, "ron" | "json") || MODELS.iter().any(|(known, _)| *known == extension)
}

/// Reads the file by its extension, and counts it against the limits.
pub(crate) fn survey<'a>(source: Source<'a>, selection: Selection) -> Result<Surveyed<'a, ImportError>, ImportError> {
    let refuse = move |cause: String| ImportError::new(source.path, cause);
    let root = (source.importer.up == Some(Up::Z))
        .then(|| Transform { rotation: DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2), ..Transform::default() });
    let surveyed = match extension_of(source.path).as_str() {
        "ron" => Err("a scene file is not a model; share nodes as `prefabs`".to_owned()),
        "json" | "obj" | "stl" | "ply" | "fbx" if selection != Selection::default() => {
            Err("only a glTF model has scenes and variants to choose from".to_owned())
        }
        "json" => {
            return Ok(Box::new(move |assets| {
                Ok(Model { sdf: Some(blob_tree::load(source, assets)?), root, ..Model::default() })
            }));
        }
        _ => survey_by_format(source, selection),
    };
    let make = surveyed.map_err(refuse)?;
    Ok(Box::new(move |assets| {
        make(assets).and_then(|model| finished(Model { root, ..model }, assets, source)).map_err(refuse)
    }))
}

/// Refuses a model whose flaws left nothing to draw, makes points and lines solid, and marks what may collapse.
fn finished(mut model: Model, assets: &mut Assets, source: Source) -> Fallible<Model> {
    if let Some(causes) =
        source.warnings.flaws_of(source.path).filter(|_| model.nodes.iter().all(|node| node.parts.is_empty()))
    {
        return Err(causes);
    }
    solids::make(&mut model, assets, source)?;
    let keyed: HashSet<_> = model.clips.iter().flat_map(|clip| &clip.collapsing).collect();
    for index in 0..model.nodes.len() {
        let ModelNode { parent, transform, .. } = model.nodes[index];
        let is_inherited = parent.is_some_and(|parent| model.nodes[parent].may_collapse);
        model.nodes[index].may_collapse = is_inherited || is_collapsing(transform.scale) || keyed.contains(&index);
    }
    Ok(model)
}

/// A file with no known extension, which only a scene file can name, is taken as glTF.
fn survey_by_format<'a>(source: Source<'a>, selection: Selection) -> Fallible<Surveyed<'a>> {
    match extension_of(source.path).as_str() {
        #[cfg(feature = "obj")]
        "obj" => crate::obj_fbx::obj::survey(source),
        #[cfg(feature = "stl")]
        "stl" => crate::stl::survey(source),
        #[cfg(feature = "ply")]
        "ply" => crate::ply::survey(source),
        #[cfg(feature = "fbx")]
        "fbx" => crate::obj_fbx::survey_fbx(source),
        lacking if MODELS.contains(&(lacking, false)) => {
            Err(format!("needs the `{lacking}` feature of antumbra-import, which this build lacks"))
        }
        _ => crate::gltf::survey(source, selection),
    }
}
