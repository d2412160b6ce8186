//! Checks on what a file's indices and enumerations say.

use gltf::json::Index;
use gltf::json::validation::Checked;

use crate::error::Fallible;

/// The item that a file's index names.
pub(super) fn item<'a, T>(items: &'a [T], index: Index<T>, kind: &str) -> Fallible<&'a T> {
    items.get(index.value()).ok_or_else(|| format!("there is no {kind} {index}: the file has {}", items.len()))
}

/// The value of one of the schema's enumerations.
pub(super) fn known<T: Copy>(value: Checked<T>, what: &str) -> Fallible<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(format!("its {what} is not one that glTF defines")),
    }
}
