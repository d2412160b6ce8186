use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::Fallible;

const SUPPORTED: [&str; 15] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

pub(super) fn unsupported(extensions: &[String]) -> impl Iterator<Item = &str> {
    extensions.iter().map(String::as_str).filter(|name| !SUPPORTED.contains(name))
}

pub(super) fn check_required(required: &[String]) -> Fallible<()> {
    let advice = |name| match name {
        "KHR_draco_mesh_compression" => "export it without Draco, or unpack it with `gltf-transform copy`",
        "KHR_texture_basisu" => "export it with PNG, JPEG or WebP images, or use `gltf-transform ktxdecompress`",
        "KHR_materials_pbrSpecularGlossiness" => "convert it with `gltf-transform metalrough`",
        _ => "export it without",
    };
    let lacking: Vec<_> =
        unsupported(required).map(|it| format!("needs {it}, which Antumbra lacks; {}", advice(it))).collect();
    if lacking.is_empty() { Ok(()) } else { Err(lacking.join(". It also ")) }
}

/// One of the extensions on an object that the `gltf` crate does not know.
pub(super) fn find<T: DeserializeOwned>(others: Option<&Map<String, Value>>, name: &str) -> Fallible<Option<T>> {
    others.and_then(|others| others.get(name)).map(fitted).transpose().map_err(|cause| format!("{name}: {cause}"))
}

pub(super) fn fitted<T: DeserializeOwned>(json: &Value) -> Fallible<T> {
    serde_path_to_error::deserialize(json).map_err(|error| format!("not valid glTF: {error}"))
}
