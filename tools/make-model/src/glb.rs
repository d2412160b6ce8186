use antumbra_data::Mesh;
use glam::{Vec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

const TEXTURE_SIDE: u32 = 256;
const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;

/// A GLB file's binary chunk, and the JSON that describes it.
#[derive(Default)]
pub(crate) struct Builder {
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    images: Vec<Value>,
    meshes: Vec<Value>,
}

impl Builder {
    pub(crate) fn texture(&mut self, texel: impl Fn(Vec2) -> Vec4) -> usize {
        let image = RgbaImage::from_fn(TEXTURE_SIDE, TEXTURE_SIDE, |x, y| {
            let uv = (Vec2::new(x as f32, y as f32) + 0.5) / TEXTURE_SIDE as f32;
            Rgba((texel(uv) * 255.0).round().to_array().map(|channel| channel as u8))
        });
        let view = self.view(&antumbra_golden::encode_png(&image));
        push(&mut self.images, json!({ "bufferView": view, "mimeType": "image/png" }))
    }

    pub(crate) fn mesh(&mut self, mesh: &Mesh, material: usize, color: impl Fn(Vec3) -> Vec3) -> usize {
        let vertices = mesh.vertices().iter();
        let numbers = vertices.flat_map(|it| {
            [&it.position.to_array()[..], it.normal.as_ref(), color(it.position).as_ref(), it.uv.as_ref()].concat()
        });
        let view = self.view(bytemuck::cast_slice(&numbers.collect::<Vec<f32>>()));
        self.views[view]["byteStride"] = 44.into();
        let [position, normal, color, uv] = [(0, "VEC3"), (12, "VEC3"), (24, "VEC3"), (36, "VEC2")].map(|(offset, kind)| {
            let count = mesh.vertices().len();
            let accessor = json!({ "bufferView": view, "byteOffset": offset, "componentType": FLOAT, "type": kind, "count": count });
            push(&mut self.accessors, accessor)
        });
        self.accessors[position]["min"] = json!(mesh.bounds().min);
        self.accessors[position]["max"] = json!(mesh.bounds().max);

        let indices: Vec<_> = mesh.triangles().as_flattened().iter().map(|&index| index as u16).collect();
        let view = self.view(bytemuck::cast_slice(&indices));
        let accessor =
            json!({ "bufferView": view, "componentType": UNSIGNED_SHORT, "type": "SCALAR", "count": indices.len() });
        let indices = push(&mut self.accessors, accessor);
        let attributes = json!({ "POSITION": position, "NORMAL": normal, "COLOR_0": color, "TEXCOORD_0": uv });
        push(
            &mut self.meshes,
            json!({ "primitives": [{ "attributes": attributes, "indices": indices, "material": material }] }),
        )
    }

    /// An accessor of `width` floats for each element.
    pub(crate) fn floats(&mut self, width: usize, numbers: &[f32]) -> usize {
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let [min, max] = [f32::min, f32::max].map(|outer| {
            (0..width).map(|lane| numbers.chunks(width).map(|it| it[lane]).reduce(outer)).collect::<Vec<_>>()
        });
        let (view, count) = (self.view(bytemuck::cast_slice(numbers)), numbers.len() / width);
        push(
            &mut self.accessors,
            json!({ "bufferView": view, "componentType": FLOAT, "type": kind, "count": count, "min": min, "max": max }),
        )
    }

    pub(crate) fn joints(&mut self, joints: &[[u16; 4]]) -> usize {
        let view = self.view(bytemuck::cast_slice(joints));
        push(
            &mut self.accessors,
            json!({ "bufferView": view, "componentType": UNSIGNED_SHORT, "type": "VEC4", "count": joints.len() }),
        )
    }

    pub(crate) fn primitive(&mut self, mesh: usize) -> &mut Value {
        &mut self.meshes[mesh]["primitives"][0]
    }

    /// The file's bytes. `rest` has the nodes, of which the first is the root, and whatever else is not built here.
    pub(crate) fn finish(self, rest: Value) -> Result<Vec<u8>, gltf::Error> {
        let textures: Vec<_> = (0..self.images.len()).map(|source| json!({ "source": source })).collect();
        let mut json = json!({
            "asset": { "version": "2.0", "generator": "Antumbra make-model" },
            "scene": 0, "scenes": [{ "nodes": [0] }], "meshes": self.meshes,
            "textures": textures, "images": self.images, "accessors": self.accessors, "bufferViews": self.views,
            "buffers": [{ "byteLength": self.binary.len() }],
        });
        rest.as_object().into_iter().flatten().for_each(|(name, value)| json[name] = value.clone());
        // glTF allows no empty list.
        json.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| *value != json!([])));
        // The length is worked out when it is written.
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::Glb { header, json: json.to_string().into_bytes().into(), bin: Some(self.binary.into()) }.to_vec()
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        push(&mut self.views, view)
    }
}

pub(crate) fn push(list: &mut Vec<Value>, item: Value) -> usize {
    list.push(item);
    list.len() - 1
}
