//! Wavefront's OBJ, and the MTL files that it names.

use std::fmt::Write;

use ufbx::{FileFormat, LoadOpts};

use crate::error::Fallible;
use crate::files::{Source, lossy_text_of};
use crate::model::{Surveyed, local_origin};

pub(crate) fn survey(source: Source) -> Fallible<Surveyed> {
    let mut text = text_of(&source.bytes()?);
    let (mut vertices, mut elements, mut libraries) = (0, 0, Vec::new());
    for (keyword, rest) in text.lines().filter_map(|line| line.trim().split_once([' ', '\t'])) {
        match keyword {
            "v" => vertices += 1,
            "f" | "l" | "p" => elements += 1,
            "mtllib" => libraries.push(rest.trim().trim_matches('"').to_owned()),
            _ => {}
        }
    }
    // Parsing takes memory, so what is plainly too large stops here. The exact counts follow.
    source.budget.vertices.check(vertices)?;
    source.budget.triangles.check(elements)?;
    match (vertices, elements) {
        (0, _) => return Err("not a valid OBJ file: it has no vertices".to_owned()),
        // A scan that is vertices alone means them as points.
        (_, 0) => (1..=vertices).for_each(|vertex| _ = write!(text, "\np {vertex}")),
        _ => {}
    }
    text.push('\n');
    libraries.sort();
    libraries.dedup();
    let mut materials = String::new();
    for named in &libraries {
        materials.extend(source.tolerate(read_libraries(named, source), "drawn without its materials")?);
    }
    let options = LoadOpts {
        file_format: FileFormat::Obj,
        obj_mtl_data: materials.as_bytes().into(),
        // Groups overlap, and a mesh for each could hold all of the vertices again.
        obj_merge_groups: true,
        ..LoadOpts::default()
    };
    let scene = super::parse(text.as_bytes(), "OBJ", options, source)?;
    let first = scene
        .meshes
        .iter()
        .flat_map(|mesh| mesh.vertices.iter())
        .map(|&vertex| super::convert::vector(vertex))
        .find(|point| point.is_finite());
    let folder = libraries.first().and_then(|named| named.rsplit_once(['/', '\\'])).map_or("", |(folder, _)| folder);
    let folder = if source.is_left_by(folder) && !source.importer.outside_files { "" } else { folder };
    super::survey(scene, local_origin(first.unwrap_or_default()), folder, source)
}

/// With line feeds, whatever the file ends its lines with.
fn text_of(bytes: &[u8]) -> String {
    lossy_text_of(bytes).replace("\r\n", "\n").replace('\r', "\n")
}

/// Spaces separate an `mtllib`'s names, but exporters also write a single name that has spaces in it.
fn read_libraries(named: &str, source: Source) -> Fallible<String> {
    let several = named.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
    let names = if several { named.split_whitespace().collect() } else { vec![named] };
    names.into_iter().map(|name| Ok(text_of(&source.read_companion(name)?) + "\n")).collect()
}
