//! glTF 2.0. The `gltf` crate serves as the schema; every index and range is checked here, where it is used.

mod accessor;
mod animations;
mod changes;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod extensions;
mod hierarchy;
mod json;
mod lookup;
mod maps;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod optics;
mod pointers;
mod primitive;
mod repair;
mod schema;
mod textures;
mod uv_sets;
mod variants;

use self::document::Document;
use crate::Contents;
use crate::error::Fallible;
use crate::files::Source;
use crate::model::{Model, Selection, Surveyed};

pub(crate) fn survey<'a>(source: Source<'a>, selection: Selection) -> Fallible<Surveyed<'a>> {
    let document = Document::read(source)?;
    let order = hierarchy::in_order(&document, selection.scene)?;
    let shown = order.iter().filter(|listed| listed.is_visible);
    let used_meshes = shown.filter_map(|listed| Some(document.root.nodes[listed.index].mesh?.value())).collect();
    let counted = meshes::count(&document, &used_meshes, variants::choose_in(&document, selection.variant)?)?;
    let used_materials = counted.iter().map(|part| part.material).collect();
    let images = textures::survey(&document, &used_materials)?;
    let primitives = meshes::survey(&document, counted)?;
    Ok(Box::new(move |assets| {
        let textures = images.load(&document, assets)?;
        let materials = used_materials.iter().map(|&index| (index, materials::load(&document, index, &textures)));
        let contents = Contents {
            scenes: document.root.scenes.iter().map(|scene| scene.name.clone()).collect(),
            variants: variants::names(&document).into_iter().map(|name| name.map(str::to_owned)).collect(),
            extensions: document.root.extensions_used.clone(),
            ..Contents::default()
        };
        let mut model = Model { contents, ..Model::default() };
        let made = meshes::load(&document, primitives, &materials.collect(), &mut model.thin, assets)?;
        let nodes = &order.iter().enumerate().map(|(place, listed)| (listed.index, place)).collect();
        model.clips = animations::load(&document, &changes::Places { nodes, materials: made.materials })?;
        nodes::fill(&mut model, &document, &order, nodes, &made.instances, assets).map(|()| model)
    }))
}
