//! `KHR_animation_pointer`: channels that name what they animate by a JSON pointer.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::files::Source;

/// The longest real path, to the transform of an extension's texture, has six.
const MOST_MEMBERS: usize = 8;

/// What such channels can change, by its index in the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Subject {
    Material(usize),
    Light(usize),
    Camera(usize),
    /// Of a node.
    Visibility(usize),
}

pub(super) struct Channel {
    pub(super) sampler: u32,
    pub(super) subject: Subject,
    /// The members that lead from the subject to the numbers.
    pub(super) path: Vec<String>,
}

/// The channels that glTF's own schema cannot hold.
#[derive(Default)]
pub(super) struct Pointers {
    /// For each animation.
    pub(super) channels: Vec<Vec<Channel>>,
    /// As the file has them.
    pub(super) subjects: HashMap<Subject, Arc<Value>>,
}

impl Pointers {
    /// Afterward, every channel in the JSON moves a node.
    pub(super) fn take_from(json: &mut Value, source: Source) -> Self {
        let mut pointers = Self::default();
        let Some(mut animations) = json.get_mut("animations").map(Value::take) else { return pointers };
        for animation in animations.as_array_mut().into_iter().flatten() {
            let mut own = Vec::new();
            if let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) {
                own.extend(channels.iter_mut().filter_map(|channel| pointers.follow(channel, json, source)));
                channels.retain(|channel| channel.pointer("/target/node").is_some());
            }
            pointers.channels.push(own);
        }
        json["animations"] = animations;
        pointers
    }

    /// A channel that points at what a plain one can move becomes a plain one.
    fn follow(&mut self, channel: &mut Value, json: &Value, source: Source) -> Option<Channel> {
        let pointer = channel.pointer("/target/extensions/KHR_animation_pointer/pointer")?.as_str()?.to_owned();
        let parts: Vec<_> = pointer.split('/').collect();
        let (kind, index, path): (fn(usize) -> Subject, _, _) = match &parts[..] {
            ["", "nodes", node, path @ ("translation" | "rotation" | "scale" | "weights")] => {
                channel["target"] = json!({"node": node.parse::<u32>().ok(), "path": path});
                return None;
            }
            ["", "nodes", index, path @ ..] if path == ["extensions", "KHR_node_visibility", "visible"] => {
                (Subject::Visibility, index, path)
            }
            ["", "materials", index, path @ ..] => (Subject::Material, index, path),
            ["", "cameras", index, path @ ..] => (Subject::Camera, index, path),
            ["", "extensions", "KHR_lights_punctual", "lights", index, path @ ..] => (Subject::Light, index, path),
            _ => {
                source.notice(format!("drawn without the animation of {pointer}"));
                return None;
            }
        };
        let own = json.pointer(&parts[..parts.len() - path.len()].join("/"));
        let sampler = channel["sampler"].as_u64().and_then(|sampler| u32::try_from(sampler).ok());
        let (Ok(index), Some(own), Some(sampler), 1..=MOST_MEMBERS) = (index.parse(), own, sampler, path.len()) else {
            source.flaw(format!("a channel for {pointer} has no such target, or no sampler"), "it is left out");
            return None;
        };
        self.subjects.entry(kind(index)).or_insert_with(|| Arc::new(own.clone()));
        Some(Channel { sampler, subject: kind(index), path: path.iter().map(|&member| member.to_owned()).collect() })
    }
}
