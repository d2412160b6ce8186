//! Reads accessors of every form: interleaved, normalized and sparse.

use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::buffer::View;
use gltf::json::validation::USize64;
use gltf::json::{Accessor, Index};

use super::{Document, item, known};
use crate::error::Fallible;

/// The most elements in one accessor: the indices of 22 million triangles.
const MOST_ELEMENTS: u64 = 1 << 26;

/// How elements lie in a buffer view.
#[derive(Clone, Copy)]
struct Layout {
    component: ComponentType,
    width: usize,
    count: usize,
}

/// Vectors of up to four numbers. Components that the accessor lacks are `fill`'s.
pub(super) fn vectors(document: &Document, index: Index<Accessor>, fill: [f32; 4]) -> Fallible<Vec<[f32; 4]>> {
    let is_normalized = item(&document.root.accessors, index, "accessor")?.normalized;
    read(document, index, |component, bytes| {
        let mut vector = fill;
        for (number, bytes) in vector.iter_mut().zip(bytes.chunks_exact(component.size())) {
            let (value, largest) = match component {
                ComponentType::F32 => (f32::from_bits(unsigned(bytes)), 1.0),
                ComponentType::I8 => (f32::from(unsigned(bytes) as i8), 127.0),
                ComponentType::U8 => (unsigned(bytes) as f32, 255.0),
                ComponentType::I16 => (f32::from(unsigned(bytes) as i16), 32767.0),
                ComponentType::U16 => (unsigned(bytes) as f32, 65535.0),
                ComponentType::U32 => (unsigned(bytes) as f32, u32::MAX as f32),
            };
            *number = if is_normalized { (value / largest).max(-1.0) } else { value };
        }
        vector
    })
}

pub(super) fn indices(document: &Document, index: Index<Accessor>) -> Fallible<Vec<u32>> {
    read(document, index, |component, bytes| unsigned(&bytes[..component.size()]))
}

fn unsigned(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn read<T: Clone>(
    document: &Document,
    index: Index<Accessor>,
    decode: impl Fn(ComponentType, &[u8]) -> T,
) -> Fallible<Vec<T>> {
    let accessor = item(&document.root.accessors, index, "accessor")?;
    let read = || {
        if accessor.count.0 > MOST_ELEMENTS {
            return Err(format!("its {} elements are more than the limit of {MOST_ELEMENTS}", accessor.count.0));
        }
        let component = known(accessor.component_type, "component type")?.0;
        let layout = Layout {
            component,
            width: known(accessor.type_, "type")?.multiplicity(),
            count: accessor.count.0 as usize,
        };
        let decode = |bytes| decode(component, bytes);
        let mut values = match accessor.buffer_view {
            Some(view) => elements(document, view, accessor.byte_offset, layout)?.map(decode).collect(),
            None => vec![decode(&[0; 64][..layout.width * component.size()]); layout.count],
        };
        if let Some(Sparse { count, indices, values: replacements, .. }) = &accessor.sparse {
            let (component, count) = (known(indices.component_type, "sparse index type")?.0, count.0 as usize);
            let places = elements(
                document,
                indices.buffer_view,
                Some(indices.byte_offset),
                Layout { component, width: 1, count },
            )?;
            let bytes = elements(
                document,
                replacements.buffer_view,
                Some(replacements.byte_offset),
                Layout { count, ..layout },
            )?;
            for (place, bytes) in places.zip(bytes) {
                *values.get_mut(unsigned(place) as usize).ok_or("a sparse index is out of range")? = decode(bytes);
            }
        }
        Ok(values)
    };
    read().map_err(|cause| format!("accessor {index}: {cause}"))
}

fn elements<'a>(
    document: &'a Document,
    view: Index<View>,
    offset: Option<USize64>,
    layout: Layout,
) -> Fallible<impl Iterator<Item = &'a [u8]>> {
    let (bytes, stride) = document.view(view)?;
    let size = layout.width * layout.component.size();
    let (start, stride) = (offset.map_or(0, |offset| offset.0 as usize), stride.unwrap_or(size));
    let end = layout.count.saturating_sub(1).saturating_mul(stride).saturating_add(start).saturating_add(size);
    if layout.count > 0 && end > bytes.len() {
        return Err(format!("its {} elements run past the end of buffer view {view}", layout.count));
    }
    Ok((0..layout.count).map(move |index| &bytes[start + index * stride..][..size]))
}
