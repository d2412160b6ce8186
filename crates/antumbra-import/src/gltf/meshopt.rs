//! Buffer views that are compressed with meshoptimizer.

use gltf::json::buffer::View;
use gltf::json::{Buffer, Index};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;

use super::extensions;
use crate::budget::Budget;
use crate::error::Fallible;

const NAMES: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compression {
    pub(super) buffer: Index<Buffer>,
    #[serde(default)]
    pub(super) byte_offset: u64,
    pub(super) byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// Whether it is there only for readers that cannot decompress.
pub(super) fn is_fallback(buffer: &Buffer) -> bool {
    let extensions = NAMES.iter().filter_map(|name| buffer.extensions.as_ref()?.others.get(*name));
    extensions.into_iter().any(|it| it["fallback"] == true)
}

pub(super) fn compression_of(view: &View) -> Fallible<Option<Compression>> {
    let others = view.extensions.as_ref().map(|it| &it.others);
    NAMES.iter().find_map(|name| extensions::find(others, name).transpose()).transpose()
}

impl Compression {
    pub(super) fn decompress(&self, packed: &[u8], budget: &Budget) -> Fallible<Vec<u8>> {
        let (count, stride) = (self.count, self.byte_stride);
        let size = count.saturating_mul(stride);
        budget.numbers.spend(size.div_ceil(4) as u64)?;
        let misfit = || Err("its count or its stride does not suit its meshopt mode and filter".to_owned());
        // Words, so that it can be viewed as any of the filters' types.
        let mut words = vec![0_u32; size.div_ceil(4)];
        let decoded = match (self.mode, stride) {
            (Mode::Attributes, 4..=256) if stride.is_multiple_of(4) => {
                vertexcodec::decode_vertex_buffer(cast(&mut words), count, stride, packed).is_ok()
            }
            (Mode::Triangles, _) if !count.is_multiple_of(3) => return misfit(),
            (Mode::Triangles, 2) => {
                indexcodec::decode_index_buffer::<u16>(&mut cast(&mut words)[..count], packed).is_ok()
            }
            (Mode::Triangles, 4) => indexcodec::decode_index_buffer(&mut words, packed).is_ok(),
            (Mode::Indices, 2) => {
                indexcodec::decode_index_sequence::<u16>(&mut cast(&mut words)[..count], packed).is_ok()
            }
            (Mode::Indices, 4) => indexcodec::decode_index_sequence(&mut words, packed).is_ok(),
            _ => return misfit(),
        };
        if !decoded {
            return Err("its meshopt data is damaged".to_owned());
        }
        match (self.filter, stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => vertexfilter::decode_filter_oct8(cast(&mut words)),
            (Filter::Octahedral, 8) => vertexfilter::decode_filter_oct16(cast(&mut words)),
            (Filter::Quaternion, 8) => vertexfilter::decode_filter_quat(cast(&mut words)),
            (Filter::Exponential, _) => vertexfilter::decode_filter_exp(&mut words),
            (Filter::Color, 4) => vertexfilter::decode_filter_color8(cast(&mut words)),
            (Filter::Color, 8) => vertexfilter::decode_filter_color16(cast(&mut words)),
            _ => return misfit(),
        }
        Ok(cast(&mut words)[..size].to_vec())
    }
}

fn cast<T: bytemuck::Pod>(words: &mut [u32]) -> &mut [T] {
    bytemuck::cast_slice_mut(words)
}
