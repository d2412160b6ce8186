//! Reads accessors of every form: interleaved, normalized and sparse.

use glam::Vec4;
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

/// All of its numbers, one element after another, and how many an element has.
pub(super) fn numbers(document: &Document, index: Index<Accessor>) -> Fallible<(Vec<f32>, usize)> {
    let is_normalized = item(&document.root.accessors, index, "accessor")?.normalized;
    read(document, index, |component, bits| {
        let (value, largest) = match component {
            ComponentType::F32 => (f32::from_bits(bits), 1.0),
            ComponentType::I8 => (f32::from(bits as i8), 127.0),
            ComponentType::U8 => (bits as f32, 255.0),
            ComponentType::I16 => (f32::from(bits as i16), 32767.0),
            ComponentType::U16 => (bits as f32, 65535.0),
            ComponentType::U32 => (bits as f32, u32::MAX as f32),
        };
        if is_normalized && component != ComponentType::F32 { (value / largest).max(-1.0) } else { value }
    })
}

/// Its elements, filled up from (0, 0, 0, 1). There must be `count` of them, if that is given.
pub(super) fn vectors(document: &Document, index: Index<Accessor>, count: Option<usize>) -> Fallible<Vec<Vec4>> {
    let given = item(&document.root.accessors, index, "accessor")?.count.0;
    if let Some(count) = count.filter(|&count| count as u64 != given) {
        return Err(format!("accessor {index} has {given} elements, where there should be {count}"));
    }
    let (numbers, width) = numbers(document, index)?;
    let vector = |element: &[f32]| Vec4::from([0, 1, 2, 3].map(|lane| *element.get(lane).unwrap_or(&Vec4::W[lane])));
    Ok(numbers.chunks(width).map(vector).collect())
}

pub(super) fn indices(document: &Document, index: Index<Accessor>) -> Fallible<Vec<u32>> {
    Ok(read(document, index, |_, bits| bits)?.0)
}

fn unsigned(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn read<T: Clone + Default>(
    document: &Document,
    index: Index<Accessor>,
    decode: impl Fn(ComponentType, u32) -> T,
) -> Fallible<(Vec<T>, usize)> {
    let accessor = item(&document.root.accessors, index, "accessor")?;
    let read = || {
        let component = known(accessor.component_type, "component type")?.0;
        let width = known(accessor.type_, "type")?.multiplicity();
        // A matrix counts once for each column.
        let most = MOST_ELEMENTS / width.div_ceil(4) as u64;
        if accessor.count.0 > most {
            return Err(format!("its {} elements are more than the limit of {most}", accessor.count.0));
        }
        let layout = Layout { component, width, count: accessor.count.0 as usize };
        let decode_into = |element: &mut [T], bytes: &[u8]| {
            let numbers = bytes.chunks_exact(component.size()).map(|bytes| decode(component, unsigned(bytes)));
            element.iter_mut().zip(numbers).for_each(|(place, number)| *place = number);
        };
        let stored =
            accessor.buffer_view.map(|view| elements(document, view, accessor.byte_offset, layout)).transpose()?;
        let mut values = vec![T::default(); layout.count * width];
        values
            .chunks_mut(width)
            .zip(stored.into_iter().flatten())
            .for_each(|(element, bytes)| decode_into(element, bytes));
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
                let element = values.chunks_mut(width).nth(unsigned(place) as usize);
                decode_into(element.ok_or("a sparse index is out of range")?, bytes);
            }
        }
        Ok((values, width))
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
