use std::borrow::Cow;
use std::sync::OnceLock;

use base64::Engine;
use gltf::json::buffer::View;
use gltf::json::{Index, Root};
use serde_json::Value;

use super::{extensions, item, meshopt, schema};
use crate::error::Fallible;
use crate::files::{Source, text_of};

/// A model's JSON, and its buffers' bytes.
pub(super) struct Document<'a> {
    pub(super) source: Source<'a>,
    pub(super) root: Root,
    pub(super) materials: Vec<schema::Material>,
    buffers: Vec<Vec<u8>>,
    /// By buffer view, once a compressed one has been asked for.
    decompressed: Vec<OnceLock<Fallible<Vec<u8>>>>,
}

impl<'a> Document<'a> {
    pub(super) fn read(source: Source<'a>) -> Fallible<Self> {
        let bytes = source.bytes()?;
        let (json, mut binary) =
            if bytes.starts_with(b"glTF") { split_glb(&bytes)? } else { (Cow::from(&bytes), None) };
        let (root, materials) = parse(&text_of(&json)?)?;
        let read = |(index, buffer): (usize, &gltf::json::Buffer)| match &buffer.uri {
            _ if meshopt::is_fallback(buffer) => Ok(Vec::new()),
            Some(uri) => read_uri(source, uri).map_err(|cause| format!("buffer {index}: {cause}")),
            None => Ok(binary.take().unwrap_or_default().into_owned()),
        };
        let buffers = root.buffers.iter().enumerate().map(read).collect::<Fallible<_>>()?;
        let decompressed = vec![OnceLock::new(); root.buffer_views.len()];
        Ok(Self { source, root, materials, buffers, decompressed })
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: Index<View>) -> Fallible<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let bytes = || match meshopt::compression_of(view)? {
            Some(it) => {
                let decompress =
                    || it.decompress(self.stretch(it.buffer, it.byte_offset, it.byte_length)?, self.source.budget);
                self.decompressed[index.value()].get_or_init(decompress).as_deref().map_err(String::clone)
            }
            None => self.stretch(view.buffer, view.byte_offset.map_or(0, |it| it.0), view.byte_length.0),
        };
        let bytes = bytes().map_err(|cause| format!("buffer view {index}: {cause}"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    fn stretch(&self, buffer: Index<gltf::json::Buffer>, start: u64, length: u64) -> Fallible<&[u8]> {
        item(&self.root.buffers, buffer, "buffer")?;
        let buffer = &self.buffers[buffer.value()];
        let bytes = buffer.get(start as usize..).and_then(|rest| rest.get(..length as usize));
        bytes.ok_or_else(|| format!("it runs past the {} bytes of its buffer; is a file cut short?", buffer.len()))
    }
}

type Chunks<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

fn split_glb(bytes: &[u8]) -> Fallible<Chunks<'_>> {
    // The `gltf` crate subtracts the header's size from this length unchecked.
    let length = bytes.get(8..12).map(bytemuck::pod_read_unaligned).map_or(0, u32::from_le) as usize;
    let whole = bytes.get(..length).filter(|_| length >= 12).ok_or("the GLB file is cut short")?;
    let glb = gltf::Glb::from_slice(whole).map_err(|error| format!("not a valid GLB file: {error}"))?;
    Ok((glb.json, glb.bin))
}

fn parse(text: &str) -> Fallible<(Root, Vec<schema::Material>)> {
    let mut json: Value =
        serde_json::from_str(text.trim_end_matches('\0')).map_err(|error| format!("not valid JSON: {error}"))?;
    match json.pointer("/asset/version").and_then(Value::as_str) {
        Some(version) if version.starts_with("2.") => {}
        Some(version) => return Err(format!("is glTF {version}; export it as glTF 2.0")),
        None => return Err("is not glTF: it has no `asset.version`".to_owned()),
    }
    if let Some(least) = json.pointer("/asset/minVersion").and_then(Value::as_str).filter(|least| *least != "2.0") {
        return Err(format!("needs a reader of glTF {least}; export it as glTF 2.0"));
    }
    // Before the schema, which such a file need not fit.
    extensions::check_required(
        &serde_json::from_value::<Vec<_>>(json["extensionsRequired"].clone()).unwrap_or_default(),
    )?;
    // A channel without a node belongs to an extension.
    for animation in json["animations"].as_array_mut().into_iter().flatten() {
        let channels = animation.get_mut("channels").and_then(Value::as_array_mut);
        channels.into_iter().for_each(|channels| channels.retain(|it| it.pointer("/target/node").is_some()));
    }
    // The schema demands this of a scene, which glTF does not.
    for scene in json["scenes"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    json.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
    drop_zero_fractions(&mut json);
    let materials = json.as_object_mut().and_then(|members| members.remove_entry("materials"));
    let schema::Materials { materials } = extensions::fitted(&Value::from_iter(materials))?;
    Ok((extensions::fitted(&json)?, materials))
}

/// glTF lets an integer be written as `2.0`, and the schema does not.
fn drop_zero_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        Value::Object(members) => members.values_mut().for_each(drop_zero_fractions),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&it| f64::from(it as u32) == it) {
                *value = (whole as u32).into();
            }
        }
    }
}

pub(super) fn read_uri(source: Source, uri: &str) -> Fallible<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or("a data URI is not base64")?;
        let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
        return decoded.map_err(|error| format!("a data URI is not base64: {error}"));
    }
    if uri.contains("://") {
        return Err(format!("{uri} is not a file; download it, and name it by its path"));
    }
    let relative = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    if source.is_left_by(&relative) && !source.importer.outside_files {
        return Err(format!("{relative} is outside the model's folder; --allow-outside-files permits that"));
    }
    source.read_beside(&relative)
}
