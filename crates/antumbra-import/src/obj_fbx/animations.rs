//! FBX's takes, baked to straight segments.

use std::collections::{HashMap, HashSet};

use antumbra_world::{Animation, Curve, Interpolation};
use ufbx::{BakeOpts, BakedVec3, BlendChannel};

use super::convert::{allocator, vector};
use crate::error::Fallible;
use crate::files::Source;
use crate::model::Clip;
use crate::scale::{is_collapsing, thickened};

pub(super) fn load(scene: &ufbx::Scene, source: Source) -> Fallible<Vec<Clip>> {
    let mut clips = Vec::new();
    for take in &scene.anim_stacks {
        let clip = clip(scene, take, source).map_err(|cause| format!("animation {:?}: {cause}", &*take.element.name));
        clips.extend(source.tolerate(clip, "it is left out")?.filter(|clip| !clip.tracks.is_empty()));
    }
    Ok(clips)
}

fn clip(scene: &ufbx::Scene, take: &ufbx::AnimStack, source: Source) -> Fallible<Clip> {
    let (temp_allocator, result_allocator) = (allocator(source), allocator(source));
    let options = BakeOpts { temp_allocator, result_allocator, ..BakeOpts::default() };
    let baked = ufbx::bake_anim(scene, &take.anim, options).map_err(|error| error.description.to_string())?;
    let has_span = baked.playback_duration > 0.0;
    let (start, end) = if has_span {
        (baked.playback_time_begin, baked.playback_time_end)
    } else {
        (baked.key_time_min, baked.key_time_max)
    };
    let curve = |times: Vec<f64>, values: Vec<f64>| {
        source.budget.numbers.spend((times.len() + values.len()) as u64)?;
        let times: Vec<_> = times.into_iter().map(|time| (time - start) as f32).collect();
        let values: Vec<_> = values.into_iter().map(|value| value as f32).collect();
        let made = (!times.is_empty()).then(|| Curve::new(Interpolation::Linear, &times, &values));
        made.transpose().map_err(|error| error.to_string())
    };
    let times_of = |keys: &[BakedVec3]| keys.iter().map(|key| key.time).collect::<Vec<_>>();

    let (mut tracks, mut collapsing) = (HashMap::<_, Animation>::new(), HashSet::new());
    for node in &baked.nodes {
        let (track, turns) = (tracks.entry(node.typed_id as usize).or_default(), &node.rotation_keys);
        let places = node.translation_keys.iter().flat_map(|key| vector(key.value).to_array());
        track.translation = curve(times_of(&node.translation_keys), places.collect())?;
        let rotations = turns.iter().flat_map(|key| [key.value.x, key.value.y, key.value.z, key.value.w]);
        track.rotation = curve(turns.iter().map(|key| key.time).collect(), rotations.collect())?;
        let scales = node.scale_keys.iter().map(|key| thickened(vector(key.value)));
        collapsing.extend(scales.clone().any(is_collapsing).then_some(node.typed_id as usize));
        track.scale = curve(times_of(&node.scale_keys), scales.flat_map(|scale| scale.to_array()).collect())?;
    }

    let props: HashMap<_, _> = baked.elements.iter().map(|element| (element.element_id, &element.props)).collect();
    for mesh in &scene.meshes {
        let keyed = channels_of(mesh).filter_map(|channel| props.get(&channel.element.element_id));
        let mut times: Vec<_> = keyed.flat_map(|props| props.iter()).flat_map(|prop| times_of(&prop.keys)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let shapes: usize = channels_of(mesh).map(|channel| channel.keyframes.len()).sum();
        source.budget.numbers.check((times.len() * shapes) as u64)?;
        let at = |&time: &f64| shape_weights(mesh, |channel| ufbx::evaluate_blend_weight(&take.anim, channel, time));
        let weights = times.iter().flat_map(at).collect();
        if let Some(weights) = curve(times, weights)? {
            for node in &mesh.element.instances {
                tracks.entry(node.element.typed_id as usize).or_default().weights = Some(weights.clone());
            }
        }
    }
    let period = Some(end - start).filter(|period| period.is_finite()).unwrap_or(0.0);
    tracks.values_mut().for_each(|track| track.period = period);
    Ok(Clip { name: Some(take.element.name.to_string()), tracks, collapsing, changes: Vec::new(), period })
}

/// The mesh has a morph target for each shape of each of these, in this order.
pub(super) fn channels_of(mesh: &ufbx::Mesh) -> impl Iterator<Item = &BlendChannel> {
    (&mesh.blend_deformers).into_iter().flat_map(|deformer| &deformer.channels)
}

/// A weight for each morph target. A channel passes through its shapes in turn, from the mesh as it is at 0.
pub(super) fn shape_weights(mesh: &ufbx::Mesh, weight_of: impl Fn(&BlendChannel) -> f64) -> Vec<f64> {
    let of_channel = |channel: &BlendChannel| {
        let (weight, mut weights) = (weight_of(channel), vec![0.0; channel.keyframes.len()]);
        let mut stops: Vec<_> =
            channel.keyframes.iter().enumerate().map(|(shape, key)| (key.target_weight, Some(shape))).collect();
        stops.push((0.0, None));
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Past either end, the nearest two go on.
        if let Some(&[(from, earlier), (to, later)]) =
            stops.windows(2).find(|pair| weight <= pair[1].0).or(stops.windows(2).last())
        {
            let share = Some((weight - from) / (to - from)).filter(|share| share.is_finite()).unwrap_or(0.0);
            earlier.into_iter().for_each(|shape| weights[shape] = 1.0 - share);
            later.into_iter().for_each(|shape| weights[shape] = share);
        }
        weights
    };
    channels_of(mesh).flat_map(of_channel).collect()
}
