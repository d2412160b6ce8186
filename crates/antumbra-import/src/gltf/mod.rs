//! glTF 2.0. The `gltf` crate serves as the schema; every index and range is checked here, where it is used.

mod accessor;
mod document;
mod materials;
mod meshes;
mod nodes;

use antumbra_data::Assets;

use self::document::Document;
use crate::error::Fallible;
use crate::files::Source;
use crate::model::Model;

const SUPPORTED_EXTENSIONS: [&str; 2] = ["KHR_lights_punctual", "KHR_mesh_quantization"];

pub(crate) fn load(source: Source, assets: &mut Assets) -> Fallible<Model> {
    let document = Document::read(source)?;
    let (root, file) = (&document.root, source.path.display());
    let ignored: Vec<_> = unsupported(&root.extensions_used).collect();
    if !ignored.is_empty() {
        tracing::warn!("{file}: drawn without {}", ignored.join(", "));
    }
    if !(root.animations.is_empty() && root.skins.is_empty()) {
        tracing::warn!("{file}: drawn at rest, without its animations and skins");
    }
    let order = nodes::in_order(root)?;
    let used_meshes = order.iter().filter_map(|(node, _)| node.mesh).map(|mesh| mesh.value()).collect();
    let parts = meshes::load(&document, &used_meshes, assets)?;
    nodes::model(root, &order, &parts)
}

fn unsupported(extensions: &[String]) -> impl Iterator<Item = &str> {
    extensions.iter().map(String::as_str).filter(|name| !SUPPORTED_EXTENSIONS.contains(name))
}

/// The item that a file's index names.
fn item<'a, T>(items: &'a [T], index: ::gltf::json::Index<T>, kind: &str) -> Fallible<&'a T> {
    items.get(index.value()).ok_or_else(|| format!("there is no {kind} {index}: the file has {}", items.len()))
}

/// The value of one of the schema's enumerations.
fn known<T: Copy>(value: ::gltf::json::validation::Checked<T>, what: &str) -> Fallible<T> {
    match value {
        ::gltf::json::validation::Checked::Valid(value) => Ok(value),
        ::gltf::json::validation::Checked::Invalid => Err(format!("its {what} is not one that glTF defines")),
    }
}
