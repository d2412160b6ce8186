//! Reads accessors of every form: interleaved, normalized and sparse.

use std::collections::HashMap;

use glam::Vec4;
use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::buffer::View;
use gltf::json::validation::USize64;
use gltf::json::{Accessor, Index};

use super::document::Document;
use super::lookup::{item, known};
use crate::error::Fallible;

/// Which elements are wanted.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    /// How many the accessor must have.
    pub(super) of: u64,
    /// These, in rising order, if not all.
    pub(super) picks: Option<&'a [u32]>,
}

pub(super) fn count(document: &Document, index: Index<Accessor>) -> Fallible<u64> {
    Ok(item(&document.root.accessors, index, "accessor")?.count.0)
}

/// All of its numbers, one element after another.
pub(super) fn numbers(document: &Document, index: Index<Accessor>) -> Fallible<Vec<f32>> {
    Ok(floats(document, index, None)?.0)
}

/// Its elements, filled up from (0, 0, 0, 1).
pub(super) fn vectors(document: &Document, index: Index<Accessor>, wanted: Wanted) -> Fallible<Vec<Vec4>> {
    let (numbers, width) = floats(document, index, Some(wanted))?;
    Ok(numbers.chunks(width).map(filled_up).collect())
}

pub(super) fn filled_up(element: &[f32]) -> Vec4 {
    Vec4::from([0, 1, 2, 3].map(|lane| *element.get(lane).unwrap_or(&Vec4::W[lane])))
}

/// An integer of this type, as a share of the largest.
pub(super) fn normalized(value: f32, component: ComponentType) -> f32 {
    let largest = match component {
        ComponentType::F32 => return value,
        ComponentType::I8 => 127.0,
        ComponentType::U8 => 255.0,
        ComponentType::I16 => 32767.0,
        ComponentType::U16 => 65535.0,
        ComponentType::U32 => u32::MAX as f32,
    };
    (value / largest).max(-1.0)
}

pub(super) fn indices(document: &Document, index: Index<Accessor>) -> Fallible<Vec<u32>> {
    match read(document, index, None, |_, bits| bits)? {
        (indices, 1) => Ok(indices),
        _ => Err(format!("accessor {index} holds indices, and so must be SCALAR")),
    }
}

fn floats(document: &Document, index: Index<Accessor>, wanted: Option<Wanted>) -> Fallible<(Vec<f32>, usize)> {
    let is_normalized = item(&document.root.accessors, index, "accessor")?.normalized;
    read(document, index, wanted, |component, bits| {
        let value = match component {
            ComponentType::F32 => f32::from_bits(bits),
            ComponentType::I8 => f32::from(bits as i8),
            ComponentType::I16 => f32::from(bits as i16),
            ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => bits as f32,
        };
        if is_normalized { normalized(value, component) } else { value }
    })
}

fn unsigned(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

/// The numbers, and how many an element has.
fn read<T: Clone + Default>(
    document: &Document,
    index: Index<Accessor>,
    wanted: Option<Wanted>,
    decode: impl Fn(ComponentType, u32) -> T,
) -> Fallible<(Vec<T>, usize)> {
    let accessor = item(&document.root.accessors, index, "accessor")?;
    let read = || {
        let (component, total) = (known(accessor.component_type, "component type")?.0, accessor.count.0);
        let width = known(accessor.type_, "type")?.multiplicity();
        if let Some(Wanted { of, .. }) = wanted.filter(|it| it.of != total) {
            return Err(format!("it has {total} elements, where there should be {of}"));
        }
        let picks = wanted.and_then(|it| it.picks);
        let size = width * component.size();
        let stored =
            accessor.buffer_view.map(|view| elements(document, view, accessor.byte_offset, size, total)).transpose()?;
        let count = picks.map_or(total, |picks| picks.len() as u64);
        document.source.budget.numbers.spend(count.saturating_mul(width as u64))?;

        let decode_into = |element: &mut [T], bytes: &[u8]| {
            let numbers = bytes.chunks_exact(component.size()).map(|bytes| decode(component, unsigned(bytes)));
            element.iter_mut().zip(numbers).for_each(|(place, number)| *place = number);
        };
        let mut values = vec![T::default(); count as usize * width];
        if let Some(stored) = stored {
            let source = |place: usize| picks.map_or(place, |picks| picks[place] as usize);
            values
                .chunks_mut(width)
                .enumerate()
                .for_each(|(place, element)| decode_into(element, stored(source(place))));
        }
        if let Some(Sparse { count, indices, values: replacements, .. }) = &accessor.sparse {
            let index_size = known(indices.component_type, "sparse index type")?.0.size();
            let sources = elements(document, indices.buffer_view, Some(indices.byte_offset), index_size, count.0)?;
            let bytes = elements(document, replacements.buffer_view, Some(replacements.byte_offset), size, count.0)?;
            document.source.budget.numbers.spend(count.0)?;
            for entry in 0..count.0 as usize {
                let source = Some(unsigned(sources(entry))).filter(|&it| u64::from(it) < total);
                let source = source.ok_or("a sparse index is out of range")?;
                if let Ok(place) = picks.map_or(Ok(source as usize), |picks| picks.binary_search(&source)) {
                    decode_into(&mut values[place * width..][..width], bytes(entry));
                }
            }
        }
        Ok((values, width))
    };
    read().map_err(|cause| format!("accessor {index}: {cause}"))
}

/// Gives the bytes of each of `count` elements of `size` bytes.
fn elements<'a>(
    document: &'a Document,
    view: Index<View>,
    offset: Option<USize64>,
    size: usize,
    count: u64,
) -> Fallible<impl Fn(usize) -> &'a [u8]> {
    let (bytes, stride) = document.view(view)?;
    let (start, stride) = (offset.map_or(0, |offset| offset.0 as usize), stride.unwrap_or(size));
    let end = (count as usize).saturating_sub(1).saturating_mul(stride).saturating_add(start).saturating_add(size);
    if count > 0 && end > bytes.len() {
        return Err(format!("its {count} elements run past the end of buffer view {view}"));
    }
    Ok(move |index: usize| &bytes[start + index * stride..][..size])
}

/// What a compressed primitive holds in place of its accessors' data.
pub(super) struct Unpacked {
    /// Of triangles.
    pub(super) indices: Vec<u32>,
    /// Of vertices.
    pub(super) count: u64,
    /// By the accessor that describes it.
    pub(super) attributes: HashMap<usize, Vec<Vec4>>,
}
