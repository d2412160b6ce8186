use std::collections::HashMap;

use antumbra_world::{Animation, Curve, Interpolation};
use gltf::json::animation::{self, Property};
use gltf::json::validation::Checked::Valid;

use super::{Document, accessor, item, known};
use crate::error::Fallible;
use crate::model::Clip;

/// `places` says where the file's nodes are in the model. Channels for any others are left out.
pub(super) fn load(document: &Document, places: &HashMap<usize, usize>) -> Fallible<Vec<Clip>> {
    let clip = |(index, source)| clip(document, source, places).map_err(|cause| format!("animation {index}: {cause}"));
    document.root.animations.iter().enumerate().map(clip).collect()
}

fn clip(document: &Document, source: &animation::Animation, places: &HashMap<usize, usize>) -> Fallible<Clip> {
    let (mut tracks, mut period) = (HashMap::<_, Animation>::new(), 0.0_f64);
    for channel in &source.channels {
        let (Some(&node), Valid(property)) = (places.get(&channel.target.node.value()), channel.target.path) else {
            continue;
        };
        let curve = curve(document, item(&source.samplers, channel.sampler, "sampler")?)?;
        let track = tracks.entry(node).or_default();
        let (slot, width) = match property {
            Property::Translation => (&mut track.translation, 3),
            Property::Rotation => (&mut track.rotation, 4),
            Property::Scale => (&mut track.scale, 3),
            Property::MorphTargetWeights => (&mut track.weights, curve.width()),
        };
        if curve.width() != width {
            return Err(format!(
                "sampler {} has {} numbers for each key, and not {width}",
                channel.sampler,
                curve.width()
            ));
        }
        period = period.max(slot.insert(curve).end());
    }
    tracks.values_mut().for_each(|track| track.period = period);
    Ok(Clip { name: source.name.clone(), tracks })
}

fn curve(document: &Document, sampler: &animation::Sampler) -> Fallible<Curve> {
    let interpolation = match known(sampler.interpolation, "interpolation")? {
        animation::Interpolation::Step => Interpolation::Step,
        animation::Interpolation::Linear => Interpolation::Linear,
        animation::Interpolation::CubicSpline => Interpolation::Cubic,
    };
    let [times, values] = [sampler.input, sampler.output].map(|index| accessor::numbers(document, index));
    Curve::new(interpolation, &times?, &values?).map_err(|error| error.to_string())
}
