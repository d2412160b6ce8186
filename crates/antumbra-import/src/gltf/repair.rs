//! Takes out of a model's JSON what does not fit the schema, so that the rest can be read.

use gltf::json::extensions::scene::khr_lights_punctual::Light;
use gltf::json::{self, buffer, texture};
use serde::de::{Deserialize, DeserializeOwned};
use serde_json::{Value, json};
use serde_path_to_error::Segment;

use super::{extensions, schema};
use crate::error::Fallible;
use crate::files::Source;

/// How many members of one item are taken out before it is given up.
const MOST_REPAIRS: usize = 32;

/// The text with `null` for each number that JSON has no spelling for. Python writes `NaN` and `Infinity`, and C writes
/// `nan`, `inf` or `1.#IND`.
pub(super) fn without_non_numbers(text: &str) -> String {
    let (mut mended, mut is_in_string, mut is_escaped) = (String::with_capacity(text.len()), false, false);
    let is_mark = |letter: char| "{}[],:\"\\".contains(letter);
    for piece in text.split_inclusive(is_mark) {
        let (word, mark) = piece.split_at(piece.len() - usize::from(piece.ends_with(is_mark)));
        let bare = word.trim();
        let is_not_finite = bare.parse().is_ok_and(|number: f64| !number.is_finite());
        match !is_in_string && (is_not_finite || bare.contains(".#") || bare.contains("nan(")) {
            true => mended.extend([&word.replace(bare, "null"), mark]),
            false => mended.push_str(piece),
        }
        let is_literal = is_escaped && word.is_empty();
        is_in_string ^= mark == "\"" && !is_literal;
        is_escaped = mark == "\\" && !is_literal;
    }
    mended
}

/// The whole of a file, or its materials alone. Each member that is taken out is a flaw.
pub(super) fn fitted<T: DeserializeOwned>(mut json: Value, source: Source) -> Fallible<T> {
    if let Ok(whole) = T::deserialize(&json) {
        return Ok(whole);
    }
    // Lists are mended item by item, which keeps the work linear. An item that is past mending gives way to one that
    // does nothing, or that fails where it is used, so that the others keep their numbers.
    type Mend = fn(&mut Value, &str, Source) -> bool;
    let lists: [(&str, Mend, Value); 14] = [
        ("accessors", mend::<json::Accessor>, json!({"componentType": 0, "type": "", "count": 0})),
        ("animations", mend::<json::Animation>, json!({"channels": [], "samplers": []})),
        ("bufferViews", mend::<buffer::View>, json!({"buffer": u32::MAX, "byteLength": 0})),
        ("buffers", mend::<json::Buffer>, json!({"uri": "data:;base64,", "byteLength": 0})),
        ("cameras", mend::<json::Camera>, json!({"type": ""})),
        ("extensions/KHR_lights_punctual/lights", mend::<Light>, json!({"type": "point", "intensity": 0})),
        ("images", mend::<json::Image>, json!({})),
        ("materials", mend::<schema::Material>, json!({})),
        ("meshes", mend::<json::Mesh>, json!({"primitives": []})),
        ("nodes", mend::<json::Node>, json!({})),
        ("samplers", mend::<texture::Sampler>, json!({})),
        ("scenes", mend::<json::Scene>, json!({"nodes": []})),
        ("skins", mend::<json::Skin>, json!({"joints": []})),
        ("textures", mend::<json::Texture>, json!({})),
    ];
    for (list, mend, stand_in) in lists {
        let items = json.pointer_mut(&format!("/{list}")).and_then(Value::as_array_mut);
        for (index, item) in items.into_iter().flatten().enumerate() {
            if !mend(item, &format!("{} {index}", singular(list)), source) {
                item.clone_from(&stand_in);
            }
        }
    }
    mend::<T>(&mut json, "its JSON", source);
    extensions::fitted(&json)
}

fn singular(list: &str) -> &str {
    match list {
        "bufferViews" => "buffer view",
        "meshes" => "mesh",
        _ => list.rsplit('/').next().unwrap_or(list).trim_end_matches('s'),
    }
}

/// Returns whether the item fits now.
fn mend<T: for<'a> Deserialize<'a>>(item: &mut Value, name: &str, source: Source) -> bool {
    for _ in 0..MOST_REPAIRS {
        let Err(error) = serde_path_to_error::deserialize::<_, T>(&*item) else { return true };
        let path: Vec<_> = error.path().iter().collect();
        let Some(removed) = remove_around(item, &path) else {
            source.flaw(format!("{name}: {error}"), "it is left out");
            return false;
        };
        source.flaw(format!("{name}: {error}"), format!("{removed} is ignored"));
    }
    false
}

/// Removes the innermost member that holds the end of `path`, and names it. Of the lists' items only primitives and
/// channels are removed alone, as nothing refers to them by number.
fn remove_around(value: &mut Value, path: &[&Segment]) -> Option<String> {
    match path {
        [Segment::Map { key }, rest @ ..] => {
            let inner = value.get_mut(key)?;
            remove_around(inner, rest).or_else(|| match (key.as_str(), rest) {
                ("primitives" | "channels", [Segment::Seq { index }, ..]) => {
                    value.get_mut(key)?.as_array_mut()?.remove(*index);
                    Some(format!("that {}", singular(key)))
                }
                _ => value.as_object_mut()?.remove(key).map(|_| format!("`{key}`")),
            })
        }
        [Segment::Seq { index }, rest @ ..] => remove_around(value.get_mut(*index)?, rest),
        _ => None,
    }
}
