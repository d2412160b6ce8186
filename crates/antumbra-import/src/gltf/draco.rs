//! Primitives that are compressed with Draco.

use std::collections::HashMap;

use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};
use glam::Vec4;
use gltf::json::Index;
use gltf::json::buffer::View;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked;
use serde::Deserialize;

use super::accessor::{self, Unpacked};
use super::document::Document;
use super::extensions;
use super::lookup::{item, known};
use crate::error::Fallible;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compression {
    buffer_view: Index<View>,
    /// Each one's unique id in the stream.
    attributes: HashMap<Checked<Semantic>, u32>,
}

/// `None` if the primitive is not compressed.
pub(super) fn unpack(document: &Document, primitive: &Primitive) -> Fallible<Option<Unpacked>> {
    let others = primitive.extensions.as_ref().map(|extensions| &extensions.others);
    let Some(compression) = extensions::find::<Compression>(others, extensions::DRACO)? else { return Ok(None) };
    let (budget, mut mesh) = (document.source.budget, Mesh::new());
    let limits = DecodeLimits::default()
        .with_max_points(budget.vertices.most())
        .with_max_faces(budget.triangles.most())
        .with_max_decoded_bytes(budget.numbers.left().saturating_mul(4));
    let mut packed = DecoderBuffer::new(document.view(compression.buffer_view)?.0).with_limits(limits);
    match MeshDecoder::new().decode(&mut packed, &mut mesh) {
        Err(error) if error.kind() == ErrorKind::LimitExceeded => {
            budget.numbers.refuse(format!("its Draco data is past the limit: {}", error.message()))?;
        }
        decoded => decoded.map_err(|error| format!("its Draco data is damaged: {}", error.message()))?,
    }

    let (count, mut attributes) = (mesh.num_points(), HashMap::new());
    for (semantic, &index) in &primitive.attributes {
        let Some(&id) = compression.attributes.get(semantic) else { continue };
        let stored = mesh.attribute_by_unique_id(id).ok_or(format!("its Draco data has no attribute {id}"))?;
        let described = item(&document.root.accessors, index, "accessor")?;
        let width = usize::from(stored.num_components()).clamp(1, 4);
        budget.numbers.spend(count as u64 * 4)?;
        let mut numbers = stored.read_f32s(count, width);
        if described.normalized && stored.data_type().is_integral() {
            let component = known(described.component_type, "component type")?.0;
            numbers.iter_mut().for_each(|number| *number = accessor::normalized(*number, component));
        }
        attributes.insert(index.value(), numbers.chunks(width).map(accessor::filled_up).collect::<Vec<Vec4>>());
    }
    let indices = mesh.faces().as_flattened().iter().map(|point| point.0).collect();
    Ok(Some(Unpacked { indices, count: count as u64, attributes }))
}
