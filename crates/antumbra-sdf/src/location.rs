use std::fmt;

use crate::Node;
use crate::node::Kind;

/// Where in a tree a surface comes from. It prints as `lamps[3][7] / bulb`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// From the root down to the shape.
    pub path: Vec<Waypoint>,
}

/// A step of a [`Location`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Waypoint {
    /// A node that has this name.
    Name(String),
    /// This copy of an array, from 0.
    Copy(u32),
}

impl Node {
    /// The way to the `shape` and the `copy` that a shader reported, unless the tree has no such shape.
    pub fn locate(&self, shape: u32, mut copy: u32) -> Option<Location> {
        let (mut node, mut skipped, mut path) = (self, shape as usize, Vec::new());
        loop {
            path.extend(node.name.clone().map(Waypoint::Name));
            match &node.kind {
                Kind::Leaf(_) => return (skipped == 0).then_some(Location { path }),
                Kind::Array(layout, _) => {
                    path.push(Waypoint::Copy(copy.checked_rem(layout.count())?));
                    copy /= layout.count();
                }
                _ => {}
            }
            let mut children = node.children();
            node =
                children.find(|child| skipped.checked_sub(child.facts.shapes).map(|rest| skipped = rest).is_none())?;
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.iter().enumerate().try_for_each(|(index, waypoint)| match waypoint {
            Waypoint::Name(name) => write!(f, "{}{}", if index > 0 { " / " } else { "" }, name.escape_debug()),
            Waypoint::Copy(copy) => write!(f, "[{copy}]"),
        })
    }
}
