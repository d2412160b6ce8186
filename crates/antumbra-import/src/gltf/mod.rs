//! glTF 2.0. The `gltf` crate serves as the schema; every index and range is checked here, where it is used.

mod accessor;
mod animations;
mod document;
mod extensions;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod schema;

use antumbra_data::Assets;

use self::document::Document;
use crate::error::Fallible;
use crate::files::Source;
use crate::model::Model;

pub(crate) fn load(source: Source, scene: Option<&str>, assets: &mut Assets) -> Fallible<Model> {
    let document = Document::read(source)?;
    let root = &document.root;
    let ignored: Vec<_> = extensions::unsupported(&root.extensions_used).collect();
    if !ignored.is_empty() {
        tracing::warn!("{}: drawn without {}", source.path.display(), ignored.join(", "));
    }
    let order = nodes::in_order(root, scene)?;
    let used_meshes = order.iter().filter_map(|&(node, _)| Some(root.nodes[node].mesh?.value())).collect();
    let parts = meshes::load(&document, &used_meshes, assets)?;
    nodes::model(&document, &order, &parts, assets)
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
