use std::collections::{BTreeMap, HashMap};

use antumbra_data::{Aabb, Material};
use antumbra_sdf::{SurfaceMesh, SurfaceVertex};
use glam::Vec3;
use serde_json::{Value, json};

use crate::Result;

// glTF's codes for an accessor's `componentType`, and for a buffer view's `target`.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

/// A primitive for each material. The base colours are at the vertices, so that they blend across joins.
pub(super) fn encode(mesh: &SurfaceMesh, materials: &[Material]) -> Result<Vec<u8>> {
    let mut groups = BTreeMap::<u16, Vec<u32>>::new();
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize].paint.material);
        groups.entry(if b == c { b } else { a }).or_default().extend(triangle);
    }
    let mut buffer = Buffer::default();
    let primitives: Vec<_> = groups
        .values()
        .zip(0..)
        .map(|(corners, material): (_, u32)| {
            let (vertices, indices) = compacted(mesh, corners);
            let color = |index: u16| materials[usize::from(index)].color.truncate();
            let mixed =
                |it: &SurfaceVertex| color(it.paint.material).lerp(color(it.paint.other_material), it.paint.blend);
            let mut attributes = json!({
                "POSITION": buffer.vectors(vertices.iter().map(|it| it.position).collect()),
            });
            // A vertex on a sharp edge has no one normal. Without any, a reader shades each face flat.
            if mesh.deviation.is_none() {
                attributes["NORMAL"] = buffer.vectors(vertices.iter().map(|it| it.normal).collect()).into();
            }
            attributes["COLOR_0"] = buffer.vectors(vertices.iter().map(mixed).collect()).into();
            let accessor = json!({ "componentType": UNSIGNED_INT, "type": "SCALAR", "count": indices.len() });
            let indices = buffer.add(bytemuck::cast_slice(&indices), INDICES, accessor);
            json!({ "attributes": attributes, "indices": indices, "material": material })
        })
        .collect();
    let json = json!({
        "asset": { "version": "2.0", "generator": "Antumbra" },
        "extensionsUsed": ["KHR_materials_emissive_strength"],
        "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }], "meshes": [{ "primitives": primitives }],
        "materials": groups.keys().map(|&index| material_of(&materials[usize::from(index)])).collect::<Vec<_>>(),
        "accessors": buffer.accessors, "bufferViews": buffer.views, "buffers": [{ "byteLength": buffer.bytes.len() }],
    });
    // The length is worked out when it is written.
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    Ok(gltf::Glb { header, json: json.to_string().into_bytes().into(), bin: Some(buffer.bytes.into()) }.to_vec()?)
}

/// The vertices that `corners` use, and the corners as indices into those.
fn compacted(mesh: &SurfaceMesh, corners: &[u32]) -> (Vec<SurfaceVertex>, Vec<u32>) {
    let (mut vertices, mut places) = (Vec::new(), HashMap::new());
    let indices = corners.iter().map(|&corner| {
        *places.entry(corner).or_insert_with(|| {
            vertices.push(mesh.vertices[corner as usize]);
            vertices.len() as u32 - 1
        })
    });
    let indices = indices.collect();
    (vertices, indices)
}

fn material_of(it: &Material) -> Value {
    let strength = it.emissive.max_element().max(1.0);
    json!({
        "pbrMetallicRoughness": { "metallicFactor": it.metallic, "roughnessFactor": it.roughness },
        "emissiveFactor": it.emissive / strength,
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": strength } },
    })
}

/// The binary chunk, and the JSON that describes it.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn vectors(&mut self, vectors: Vec<Vec3>) -> usize {
        let Aabb { min, max } = Aabb::around(vectors.iter().copied());
        let accessor =
            json!({ "componentType": FLOAT, "type": "VEC3", "count": vectors.len(), "min": min, "max": max });
        self.add(bytemuck::cast_slice(&vectors), VERTICES, accessor)
    }

    /// Returns the accessor's index.
    fn add(&mut self, bytes: &[u8], target: u32, mut accessor: Value) -> usize {
        accessor["bufferView"] = self.views.len().into();
        self.views
            .push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len(), "target": target }));
        self.bytes.extend(bytes);
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }
}
