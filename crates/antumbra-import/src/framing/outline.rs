//! Points whose hull holds all that a world shows.

use std::collections::HashMap;

use antumbra_data::{Aabb, Sdf};
use antumbra_sdf::Bounds;
use antumbra_world::Stage;
use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use super::emptiness;
use super::objects::{corners_of, for_each_object, pose};
use crate::Importer;

/// An SDF's box is halved this often, and what may hold its surface is kept.
const HALVINGS: u32 = 6;
/// Further SDFs are taken by their boxes.
const MOST_CARVED: usize = 32;

/// Over these moments, without the specks that the usual framing leaves out. The world is left posed for the first.
pub(super) fn for_each_point(stage: &mut Stage, moments: &[f64], mut visit: impl FnMut(DVec3)) {
    let (extent, flaw) = emptiness::framed(stage, moments, &Importer::default());
    let slack = 1e-6 * extent.diagonal();
    let bulk = extent.corners.filter(|_| flaw.is_some()).map(|[min, max]| [min - slack, max + slack]);
    let mut visit = |point: DVec3| {
        if bulk.is_none_or(|[min, max]| point.clamp(min, max) == point) {
            visit(point);
        }
    };
    let mut carved = HashMap::new();
    for &seconds in moments.iter().rev() {
        pose(stage, seconds);
        for_each_object(stage, |object| {
            let mut visit = |point: Vec3| visit(object.place.transform_point3(point.as_dvec3()));
            if let Some(mesh) = object.mesh {
                let mut is_used = vec![false; mesh.vertices().len()];
                mesh.triangles().as_flattened().iter().for_each(|&index| is_used[index as usize] = true);
                mesh.vertices().iter().zip(is_used).filter(|it| it.1).for_each(|(vertex, _)| visit(vertex.position));
            } else if let Some((id, sdf)) = object.sdf {
                let halvings = if carved.len() < MOST_CARVED { HALVINGS } else { 0 };
                let cells = carved.entry(id).or_insert_with(|| carve(sdf, object.bounds, halvings));
                let corners = cells.iter().flat_map(|&cell| corners_of(cell, DAffine3::IDENTITY));
                corners.for_each(|corner| visit(corner.as_vec3()));
            }
        });
    }
}

/// The cells that may hold the surface. The Lipschitz bound is 1, so a cell is empty if the distance at its centre is
/// over half its diagonal.
fn carve(sdf: &Sdf, bounds: Aabb, halvings: u32) -> Vec<Aabb> {
    let tree = sdf.tree();
    let halvings = match tree.shapes_evaluated() {
        // An endless floor would fill the box.
        _ if tree.bounds() == Bounds::Unknown => 0,
        Some(..=300) => halvings,
        Some(..=5000) => halvings.min(4),
        _ => 0,
    };
    let halve = |cells: Vec<Aabb>, _| {
        let eighths = |cell: &Aabb| {
            let centre = cell.centre();
            corners_of(*cell, DAffine3::IDENTITY).map(move |corner| Aabb::around([centre, corner.as_vec3()]))
        };
        let is_clear = |cell: &Aabb| tree.distance(cell.centre()).abs() > cell.half_size().length();
        cells.par_iter().flat_map_iter(eighths).filter(|cell| !is_clear(cell)).collect()
    };
    (0..halvings).fold(vec![bounds], halve)
}
