use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::Fallible;
use crate::files::Source;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const BASISU: &str = "KHR_texture_basisu";

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    // Metadata, which has nothing to draw.
    "KHR_xmp_json_ld",
    #[cfg(feature = "draco")]
    DRACO,
    #[cfg(feature = "ktx2")]
    BASISU,
];

/// Refuses a file that needs an extension that we lack, and warns of those that it can do without.
pub(super) fn check(json: &Value, source: Source) -> Fallible<()> {
    let lacking = |list: &str| -> Vec<_> {
        let names = json[list].as_array().into_iter().flatten().filter_map(Value::as_str);
        names.filter(|name| !SUPPORTED.contains(name)).collect()
    };
    let mut present = BTreeSet::new();
    gather(json, &mut present);
    let (needed, idle): (Vec<_>, Vec<_>) =
        lacking("extensionsRequired").into_iter().partition(|name| present.contains(name));
    let refusal = |&name: &&str| match name {
        DRACO => format!("needs {name}, and so the `draco` feature of antumbra-import, which this build lacks"),
        BASISU => format!("needs {name}, and so the `ktx2` feature of antumbra-import, which this build lacks"),
        _ => format!("needs {name}, which Antumbra lacks; export it without"),
    };
    if !needed.is_empty() {
        return Err(needed.iter().map(refusal).collect::<Vec<_>>().join(". It also "));
    }
    for name in idle {
        source.flaw(format!("it requires {name}, which Antumbra lacks"), "no part of it uses that");
    }
    let ignored: Vec<_> = lacking("extensionsUsed").into_iter().filter(|name| present.contains(name)).collect();
    if !ignored.is_empty() {
        source.notice(format!("drawn without {}", ignored.join(", ")));
    }
    Ok(())
}

/// The names of the extensions that some object has.
fn gather<'a>(value: &'a Value, present: &mut BTreeSet<&'a str>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather(item, present)),
        Value::Object(members) => {
            let own = members.get("extensions").and_then(Value::as_object);
            present.extend(own.into_iter().flat_map(Map::keys).map(String::as_str));
            members.values().for_each(|member| gather(member, present));
        }
        _ => {}
    }
}

/// One of the extensions on an object that the `gltf` crate does not know.
pub(super) fn find<T: DeserializeOwned>(others: Option<&Map<String, Value>>, name: &str) -> Fallible<Option<T>> {
    others.and_then(|others| others.get(name)).map(fitted).transpose().map_err(|cause| format!("{name}: {cause}"))
}

pub(super) fn fitted<T: DeserializeOwned>(json: &Value) -> Fallible<T> {
    serde_path_to_error::deserialize(json).map_err(|error| format!("not valid glTF: {error}"))
}
