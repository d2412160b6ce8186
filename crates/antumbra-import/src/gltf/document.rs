use std::sync::OnceLock;

use base64::Engine;
use gltf::json::buffer::View;
use gltf::json::{Index, Root};

use super::lookup::item;
use super::pointers::Pointers;
use super::{json, meshopt, schema};
use crate::error::Fallible;
use crate::files::Source;

/// A model's JSON, and its buffers' bytes.
pub(super) struct Document<'a> {
    pub(super) source: Source<'a>,
    pub(super) root: Root,
    pub(super) materials: Vec<schema::Material>,
    pub(super) pointers: Pointers,
    /// `None` for one that cannot be read.
    buffers: Vec<Option<Vec<u8>>>,
    /// By buffer view, once a compressed one has been asked for.
    decompressed: Vec<OnceLock<Fallible<Vec<u8>>>>,
}

impl<'a> Document<'a> {
    pub(super) fn read(source: Source<'a>) -> Fallible<Self> {
        let bytes = source.bytes()?;
        let (json, mut binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let (root, materials, pointers) = json::parse(&source.text_of(&json)?, source)?;
        drop(json);
        let read = |(index, buffer): (usize, &gltf::json::Buffer)| match &buffer.uri {
            _ if meshopt::is_fallback(buffer) => Ok(Vec::new()),
            Some(uri) => read_uri(source, uri).map_err(|cause| format!("buffer {index}: {cause}")),
            None => Ok(binary.take().unwrap_or_default()),
        };
        let buffers = root.buffers.iter().enumerate().map(read);
        let buffers =
            buffers.map(|bytes| source.tolerate(bytes, "drawn without what it holds")).collect::<Fallible<_>>()?;
        let decompressed = vec![OnceLock::new(); root.buffer_views.len()];
        Ok(Self { source, root, materials, pointers, buffers, decompressed })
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
        let buffer = self.buffers[buffer.value()].as_ref().ok_or_else(|| format!("buffer {buffer} is missing"))?;
        let bytes = buffer.get(start as usize..).and_then(|rest| rest.get(..length as usize));
        bytes.ok_or_else(|| format!("it runs past the {} bytes of its buffer; is a file cut short?", buffer.len()))
    }
}

/// The JSON and the binary chunk. The chunk reuses the allocation of `bytes`, as it is nearly all of a large file.
fn split_glb(mut bytes: Vec<u8>) -> Fallible<(Vec<u8>, Option<Vec<u8>>)> {
    // The `gltf` crate subtracts the header's size from this length unchecked.
    let length = bytes.get(8..12).map(bytemuck::pod_read_unaligned).map_or(0, u32::from_le) as usize;
    let whole = bytes.get(..length).filter(|_| length >= 12).ok_or("the GLB file is cut short")?;
    let glb = gltf::Glb::from_slice(whole).map_err(|error| format!("not a valid GLB file: {error}"))?;
    let json = glb.json.into_owned();
    let Some(binary) = glb.bin.as_deref() else { return Ok((json, None)) };
    let start = binary.as_ptr().addr() - bytes.as_ptr().addr();
    bytes.truncate(start + binary.len());
    bytes.drain(..start);
    Ok((json, Some(bytes)))
}

pub(super) fn read_uri(source: Source, uri: &str) -> Fallible<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or("a data URI is not base64")?;
        let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
        return decoded.map_err(|error| format!("a data URI is not base64: {error}"));
    }
    source.read_companion(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
}
