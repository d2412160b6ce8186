//! Pictures that would show nothing: because a stray speck draws the frame far out, or because a camera looks away.

use antumbra_data::{Aabb, Camera};
use antumbra_world::{Stage, WorldTransform};
use bevy_ecs::prelude::Entity;
use glam::DVec3;

use super::objects::{Object, corners_of, for_each_object, pose};
use super::{Cropped, Extent};
use crate::Importer;

/// The area of all surfaces, over the square of the frame's diagonal, below which strays are sought. Such a cube is ten
/// pixels wide in a picture 720 high.
const SPARSE: f64 = 1e-3;
/// The same ratio, below which the picture counts as empty. Such a cube is three pixels wide.
const EMPTY: f64 = 1e-4;
/// The share of the area, at each end of each axis, that may be astray.
const STRAY_SHARE: f64 = 0.02;
/// Strays are left out only if that makes the rest this many times larger.
const LEAST_GAIN: f64 = 10.0;
/// About how many triangles are looked at to find where the bulk lies.
const SAMPLES: usize = 1 << 18;
/// Stands in for a picture's shape where that is not known.
const WIDEST_ASPECT: f64 = 4.0;

/// What to frame over these moments. If strays were left out, or the picture would be nearly empty, it also returns a
/// flaw's cause and remedy.
pub(crate) fn framed(stage: &mut Stage, moments: &[f64], importer: &Importer) -> (Extent, Option<[&'static str; 2]>) {
    let whole = Extent::at(stage, moments, importer);
    let (enough, mut area, mut count) = (SPARSE * whole.diagonal().powi(2), 0.0, 0);
    for_each_object(stage, |object| {
        count += 1;
        let mut facets = facets_of(&object, usize::MAX);
        while area < enough
            && let Some((_, own)) = facets.next()
        {
            area += own;
        }
    });
    if area >= enough {
        return (whole, None);
    }
    // What travels far is small in its frame, and rightly so.
    let last = &moments[moments.len().saturating_sub(1)..];
    let diagonal = Extent::at(stage, last, importer).diagonal();
    if area >= SPARSE * diagonal.powi(2) {
        return (whole, None);
    }
    let cropped = bulk_of(stage, SAMPLES / count.max(1)).map(|bulk| crop(stage, bulk));
    let is_worth_it =
        |cropped: &Cropped| Extent::cropped(stage, last, importer, cropped).diagonal() * LEAST_GAIN < diagonal;
    if let Some(cropped) = cropped.into_iter().find(is_worth_it) {
        let flaw =
            ["a few specks lie far from the rest", "they are left out of the frame; --eye and --target choose another"];
        return (Extent::cropped(stage, moments, importer, &cropped), Some(flaw));
    }
    let flaw = ["its parts are so small and far apart that the framed picture is empty", "give --eye and --target"];
    (whole, (area < EMPTY * diagonal.powi(2)).then_some(flaw))
}

/// About `most` of its triangles, in the world, each with the area that it stands for. An SDF has one, across its box.
fn facets_of<'a>(object: &Object<'a>, most: usize) -> impl Iterator<Item = ([DVec3; 3], f64)> + use<'a> {
    let (place, Aabb { min, max }) = (object.place, object.bounds);
    let (vertices, triangles) = object.mesh.map_or((&[][..], &[][..]), |mesh| (mesh.vertices(), mesh.triangles()));
    let step = triangles.len().div_ceil(most.max(1)).max(1);
    let of_mesh = triangles.iter().step_by(step).map(move |triangle| {
        let [a, b, c] = triangle.map(|index| place.transform_point3(vertices[index as usize].position.as_dvec3()));
        ([a, b, c], (b - a).cross(c - a).length() / 2.0 * step as f64)
    });
    let of_box = object.mesh.is_none().then(|| {
        let [min, max] = [min, max].map(|corner| place.transform_point3(corner.as_dvec3()));
        ([min, min.midpoint(max), max], min.distance_squared(max))
    });
    of_mesh.chain(of_box)
}

/// The box that holds nearly all of the area, grown by its own diagonal on each side.
fn bulk_of(stage: &mut Stage, samples_each: usize) -> Option<[DVec3; 2]> {
    let mut samples = Vec::new();
    for_each_object(stage, |object| {
        samples
            .extend(facets_of(&object, samples_each).flat_map(|(corners, area)| corners.map(|corner| (corner, area))));
    });
    let (total, mut ends) = (samples.iter().map(|(_, area)| area).sum::<f64>(), [DVec3::ZERO; 2]);
    for axis in 0..3 {
        samples.sort_unstable_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
        for (end, share) in ends.iter_mut().zip([STRAY_SHARE, 1.0 - STRAY_SHARE]) {
            let mut passed = 0.0;
            let is_past = |(_, area): &&(DVec3, f64)| {
                passed += area;
                passed > total * share
            };
            end[axis] = samples.iter().find(is_past)?.0[axis];
        }
    }
    let margin = ends[0].distance(ends[1]);
    Some([ends[0] - margin, ends[1] + margin])
}

/// For each object that leaves the box, its own box around those of its vertices that do not.
fn crop(stage: &mut Stage, [min, max]: [DVec3; 2]) -> Cropped {
    let (mut cropped, is_within) = (Cropped::new(), |point: DVec3| point.cmpge(min).all() && point.cmple(max).all());
    for_each_object(stage, |Object { entity, place, bounds, mesh, .. }| {
        if !corners_of(bounds, place).all(is_within) {
            let used = mesh.into_iter().flat_map(|mesh| {
                mesh.triangles().as_flattened().iter().map(|&index| mesh.vertices()[index as usize].position)
            });
            let kept = used.filter(|position| is_within(place.transform_point3(position.as_dvec3())));
            cropped.insert(entity, Aabb::around(kept));
        }
    });
    cropped
}

/// Whether any object's box reaches into the view of a camera that `carrier` carries, at any of these moments. The world
/// is left posed for the last.
pub(crate) fn is_anything_in_view(
    stage: &mut Stage,
    (carrier, lens): (Entity, Camera),
    moments: &[f64],
    importer: &Importer,
) -> bool {
    let mut is_seen = false;
    for &seconds in moments.iter().rev() {
        pose(stage, seconds);
        let place = stage.world().get::<WorldTransform>(carrier).map(WorldTransform::affine).unwrap_or_default();
        let camera = lens.placed(&place.into());
        // How far a point lies beyond each side of the view.
        let beyond = |point: DVec3| {
            let seen = camera.rotation.inverse() * (point - camera.eye);
            let up = camera.view_height() / 2.0 * if camera.orthographic.is_some() { 1.0 } else { -seen.z };
            let right = up * importer.aspect.unwrap_or(WIDEST_ASPECT);
            let far = camera.orthographic.map_or(f64::INFINITY, |lens| lens.far);
            [seen.x - right, -seen.x - right, seen.y - up, -seen.y - up, camera.near + seen.z, -seen.z - far]
        };
        for_each_object(stage, |object| {
            let corners = corners_of(object.bounds, object.place).map(beyond);
            is_seen = is_seen || (0..6).all(|side| corners.clone().any(|beyond| beyond[side] <= 0.0));
        });
        if is_seen {
            break;
        }
    }
    moments.last().into_iter().for_each(|&seconds| pose(stage, seconds));
    is_seen
}
