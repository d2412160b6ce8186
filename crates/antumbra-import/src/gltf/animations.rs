use std::collections::{HashMap, HashSet};

use antumbra_world::{Animation, Curve, Interpolation};
use glam::Vec3;
use gltf::json::Index;
use gltf::json::animation::{self, Property};
use gltf::json::validation::Checked::Valid;

use super::accessor;
use super::changes::{self, Places};
use super::document::Document;
use super::lookup::{item, known};
use crate::error::Fallible;
use crate::model::Clip;
use crate::scale::{is_collapsing, thickened};

const LEFT_OUT: &str = "that channel is left out";

/// Channels for what has no place in the model are left out.
pub(super) fn load(document: &Document, places: &Places) -> Fallible<Vec<Clip>> {
    (0..document.root.animations.len()).map(|index| clip(document, index, places)).collect()
}

fn clip(document: &Document, index: usize, places: &Places) -> Fallible<Clip> {
    let (source, mut period) = (&document.root.animations[index], 0.0_f64);
    let (mut tracks, mut collapsing) = (HashMap::<_, Animation>::new(), HashSet::new());
    for channel in &source.channels {
        let (Some(&node), Valid(property)) = (places.nodes.get(&channel.target.node.value()), channel.target.path)
        else {
            continue;
        };
        let read = item(&source.samplers, channel.sampler, "sampler").and_then(|sampler| {
            curve(document, sampler, property).map_err(|cause| format!("sampler {}: {cause}", channel.sampler))
        });
        let read = read.map_err(|cause| format!("animation {index}: {cause}"));
        let Some((curve, collapses)) = document.source.tolerate(read, LEFT_OUT)? else { continue };
        let track = tracks.entry(node).or_default();
        let slot = match property {
            Property::Translation => &mut track.translation,
            Property::Rotation => &mut track.rotation,
            Property::Scale => &mut track.scale,
            Property::MorphTargetWeights => &mut track.weights,
        };
        collapsing.extend(collapses.then_some(node));
        period = period.max(slot.insert(curve).end());
    }
    let mut pointed = Vec::new();
    for channel in document.pointers.channels.get(index).into_iter().flatten() {
        let read = item(&source.samplers, Index::new(channel.sampler), "sampler").and_then(|sampler| {
            let (interpolation, times, values) = keys_of(document, sampler)?;
            let curve = Curve::new(interpolation, &times, &values).map_err(|error| error.to_string())?;
            if curve.width() <= 4 { Ok(curve) } else { Err(format!("it has {} numbers for each key", curve.width())) }
        });
        let read = read.map_err(|cause| format!("animation {index}: sampler {}: {cause}", channel.sampler));
        pointed.extend(document.source.tolerate(read, LEFT_OUT)?.map(|curve| (channel, curve)));
    }
    period = pointed.iter().map(|(_, curve)| curve.end()).fold(period, f64::max);
    tracks.values_mut().for_each(|track| track.period = period);
    Ok(Clip { name: source.name.clone(), tracks, collapsing, changes: changes::of(document, pointed, places)?, period })
}

/// The flag is whether it is a scale that flattens its node, or leaves nothing of it, at some key.
fn curve(document: &Document, sampler: &animation::Sampler, property: Property) -> Fallible<(Curve, bool)> {
    let ((interpolation, times, mut values), mut collapses) = (keys_of(document, sampler)?, false);
    if property == Property::Scale {
        // A cubic key is stored as in-tangent, value, out-tangent.
        let (first, step) = if interpolation == Interpolation::Cubic { (1, 3) } else { (0, 1) };
        for key in values.as_chunks_mut().0.iter_mut().skip(first).step_by(step) {
            let scale = thickened(Vec3::from(*key).as_dvec3());
            (*key, collapses) = (scale.as_vec3().into(), collapses || is_collapsing(scale));
        }
    }
    let curve = Curve::new(interpolation, &times, &values).map_err(|error| error.to_string())?;
    let width = match property {
        Property::Translation | Property::Scale => 3,
        Property::Rotation => 4,
        Property::MorphTargetWeights => curve.width(),
    };
    match curve.width() {
        given if given == width => Ok((curve, collapses)),
        given => Err(format!("it has {given} numbers for each key, and not {width}")),
    }
}

/// A sampler's interpolation, its keys' times, and their values.
fn keys_of(document: &Document, sampler: &animation::Sampler) -> Fallible<(Interpolation, Vec<f32>, Vec<f32>)> {
    let interpolation = match known(sampler.interpolation, "interpolation")? {
        animation::Interpolation::Step => Interpolation::Step,
        animation::Interpolation::Linear => Interpolation::Linear,
        animation::Interpolation::CubicSpline => Interpolation::Cubic,
    };
    let [times, values] = [sampler.input, sampler.output].map(|index| accessor::numbers(document, index));
    Ok((interpolation, times?, values?))
}
