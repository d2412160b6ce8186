//! From a model's text to the schema's types.

use gltf::json::Root;
use serde_json::{Value, json};

use super::pointers::Pointers;
use super::{extensions, repair, schema};
use crate::error::Fallible;
use crate::files::Source;

pub(super) fn parse(text: &str, source: Source) -> Fallible<(Root, Vec<schema::Material>, Pointers)> {
    let text = text.trim_end_matches('\0');
    let mut json: Value = serde_json::from_str(text).or_else(|error| {
        let json = serde_json::from_str(&repair::without_non_numbers(text));
        let json = json.map_err(|error| format!("not valid JSON: {error}"))?;
        source.flaw(format!("line {} of its JSON holds NaN or an infinity", error.line()), "such numbers are ignored");
        Fallible::Ok(json)
    })?;
    match json.pointer("/asset/version").and_then(Value::as_str) {
        Some(version) if version.starts_with("2.") => {}
        Some(version) => return Err(format!("is glTF {version}; export it as glTF 2.0")),
        None => return Err("is not glTF: it has no `asset.version`".to_owned()),
    }
    if let Some(least) = json.pointer("/asset/minVersion").and_then(Value::as_str).filter(|least| *least != "2.0") {
        return Err(format!("needs a reader of glTF {least}; export it as glTF 2.0"));
    }
    suit_the_schema(&mut json);
    // Before the schema, which such a file need not fit.
    extensions::check(&json, source)?;
    let pointers = Pointers::take_from(&mut json, source);
    // The schema demands this of a scene, which glTF does not.
    for scene in items_of(&mut json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    json.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
    let materials = json.as_object_mut().and_then(|members| members.remove_entry("materials"));
    let schema::Materials { materials } = repair::fitted(Value::from_iter(materials), source)?;
    let mut root: Root = repair::fitted(json, source)?;
    // A file of meshes alone gets a node for each.
    if root.nodes.is_empty() && root.scenes.is_empty() {
        let holder = |mesh| gltf::json::Node { mesh: Some(gltf::json::Index::new(mesh)), ..Default::default() };
        root.nodes = (0..root.meshes.len() as u32).map(holder).collect();
    }
    Ok((root, materials, pointers))
}

fn items_of<'a>(json: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    json.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

/// glTF lets an integer be written as `2.0`, and `extras` be of any type. The schema does neither.
fn suit_the_schema(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(suit_the_schema),
        Value::Object(members) => {
            members.remove("extras");
            members.values_mut().for_each(suit_the_schema);
        }
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| f64::from(number as u32) == number) {
                *value = (whole as u32).into();
            }
        }
    }
}
