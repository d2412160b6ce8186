//! From channels that point at materials, lights and cameras to functions of time. Each writes its numbers into a copy of
//! its subject's JSON and reads that anew, so whatever a file can set, it can animate.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use antumbra_data::{Material, MaterialId};
use antumbra_world::Curve;
use serde::Deserialize;
use serde_json::Value;

use super::document::Document;
use super::pointers::{Channel, Subject};
use super::{materials, optics, schema};
use crate::error::Fallible;
use crate::model::Change;

/// Where the file's items are in the model.
pub(super) struct Places<'a> {
    pub(super) nodes: &'a HashMap<usize, usize>,
    /// One of the file's materials may have become several.
    pub(super) materials: HashMap<Option<usize>, Vec<(MaterialId, Material)>>,
}

/// One subject, and all that one animation does to it.
struct Animated {
    json: Arc<Value>,
    tracks: Vec<(Vec<String>, Curve)>,
}

impl Animated {
    fn at<T: for<'a> Deserialize<'a>>(&self, seconds: f64) -> Option<T> {
        let mut json = Value::clone(&self.json);
        for (path, curve) in &self.tracks {
            let mut place = &mut json;
            for member in path {
                place = place.as_object_mut()?.entry(member).or_insert(Value::Object(Default::default()));
            }
            let numbers = (0..curve.width()).map(|lane| curve.at(seconds, lane));
            *place = if curve.width() == 1 { curve.at(seconds, 0).into() } else { numbers.collect() };
        }
        T::deserialize(&json).ok()
    }
}

/// The changes that one animation's channels make.
pub(super) fn of(document: &Document, channels: Vec<(&Channel, Curve)>, places: &Places) -> Fallible<Vec<Change>> {
    let (mut by_subject, mut changes) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (channel, curve) in channels {
        by_subject.entry(channel.subject).or_default().push((channel.path.clone(), curve));
    }
    for (subject, tracks) in by_subject {
        let animated = Arc::new(Animated { json: document.pointers.subjects[&subject].clone(), tracks });
        let made = changes_to(subject, &animated, document, places);
        let made = made.ok_or_else(|| format!("the keys for `{}` do not fit it", animated.tracks[0].0.join("/")));
        let made = document.source.tolerate(made, "that item is not animated")?.unwrap_or_default();
        // A small file can hang one light on many nodes, and animate it many times.
        document.source.budget.entities.spend(made.len() as u64)?;
        changes.extend(made);
    }
    Ok(changes)
}

/// `None` if the keys are not of the shape that the subject has.
fn changes_to(subject: Subject, animated: &Arc<Animated>, document: &Document, places: &Places) -> Option<Vec<Change>> {
    let nodes = document.root.nodes.iter().enumerate();
    let placed = nodes.filter_map(|(index, node)| Some((node, *places.nodes.get(&index)?, animated.clone())));
    Some(match subject {
        Subject::Visibility(node) => {
            Vec::from_iter(places.nodes.get(&node).map(|&node| Change::Visibility(node, animated.tracks[0].1.clone())))
        }
        Subject::Light(light) => {
            animated.at::<optics::Punctual>(0.0)?;
            let carriers = placed.filter(|(node, ..)| optics::light_on(node).is_some_and(|own| own.value() == light));
            let change = |(_, node, animated): (_, _, Arc<Animated>)| {
                Change::Lamp(node, Arc::new(move |seconds| optics::lamp_of(&animated.at(seconds)?).ok()))
            };
            carriers.map(change).collect()
        }
        Subject::Camera(camera) => {
            animated.at::<gltf::json::Camera>(0.0)?;
            let carriers = placed.filter(|(node, ..)| node.camera.is_some_and(|own| own.value() == camera));
            let change = |(_, node, animated): (_, _, Arc<Animated>)| {
                Change::Lens(node, Arc::new(move |seconds| optics::lens_of(&animated.at(seconds)?)))
            };
            carriers.map(change).collect()
        }
        Subject::Material(index) => {
            animated.at::<schema::Material>(0.0)?;
            let change = |&(id, Material { maps, .. }): &(MaterialId, Material)| {
                let animated = animated.clone();
                Change::Material(id, Arc::new(move |seconds| Some(materials::animated(maps, &animated.at(seconds)?))))
            };
            places.materials.get(&Some(index)).into_iter().flatten().map(change).collect()
        }
    })
}
