//! Builds small glTF files.

use antumbra_data::{FrameData, Material, Mesh};
use antumbra_import::{Importer, Scene};
use base64::Engine;
use serde_json::{Value, json};

/// At first it has one triangle, on node 0, with material 0.
pub(crate) struct Gltf {
    pub(crate) json: Value,
    pub(crate) importer: Importer,
}

pub(crate) fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

impl Gltf {
    pub(crate) fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "materials": [{}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        });
        let mut file = Self { json, importer: Importer::default() };
        file.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        file
    }

    /// The same, with an image file as its base colour.
    pub(crate) fn textured(image: &[u8]) -> Self {
        let mut file = Self::new();
        file.attribute("TEXCOORD_0", "VEC2", &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]);
        file.push("images", json!({"uri": data_uri(image)}));
        file.push("textures", json!({"source": 0}));
        file.json["materials"][0] = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
        file
    }

    pub(crate) fn strictly(mut self) -> Self {
        self.importer.strict = true;
        self
    }

    /// Adds to one of the top-level lists, and returns the index.
    pub(crate) fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        self.json[list] = items.clone().into();
        items.len() - 1
    }

    pub(crate) fn view(&mut self, bytes: &[u8]) -> usize {
        let buffer = self.push("buffers", json!({"uri": data_uri(bytes), "byteLength": bytes.len()}));
        self.push("bufferViews", json!({"buffer": buffer, "byteLength": bytes.len()}))
    }

    pub(crate) fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        let width = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]
            .iter()
            .find(|it| it.0 == kind)
            .unwrap()
            .1;
        let view = self.view(bytemuck::cast_slice(numbers));
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": 5126, "type": kind, "count": numbers.len() / width}),
        )
    }

    pub(crate) fn attribute(&mut self, name: &str, kind: &str, numbers: &[f32]) {
        self.json["meshes"][0]["primitives"][0]["attributes"][name] = self.floats(kind, numbers).into();
    }

    pub(crate) fn open(&self) -> Result<Scene, String> {
        self.importer
            .open_with("a.gltf".as_ref(), &|_| Ok(self.json.to_string().into()))
            .map_err(|error| error.to_string())
    }

    pub(crate) fn at(&self, seconds: f64) -> Result<FrameData, String> {
        let mut stage = self.open()?.stage;
        stage.seek(seconds);
        Ok(stage.prepare().clone())
    }

    /// The first instance's mesh as it is posed at that time, and its material.
    pub(crate) fn first_at(&self, seconds: f64) -> (Mesh, Material) {
        let frame = self.at(seconds).unwrap();
        let instance = frame.writes[0].1;
        let mesh = frame.assets.meshes.get(instance.mesh).unwrap();
        let shape = frame.deformations.iter().find(|it| it.0 == instance.mesh);
        (
            shape.map_or(mesh.clone(), |it| mesh.deformed(&it.1).unwrap()),
            *frame.assets.materials.get(instance.material).unwrap(),
        )
    }
}
