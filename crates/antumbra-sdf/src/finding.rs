//! Where in a tree a material shows, so that a renderer can aim rays at what glows.

use glam::Vec3;

use crate::bounds::Extent;
use crate::modifier::Modifier;
use crate::node::{Form, Kind};
use crate::placement::Placement;
use crate::{Blend, Node, Shape, stretch};

#[derive(Clone, Copy)]
struct Found {
    extent: Extent,
    /// That of a ball around the box's centre, if one is known that is tighter than the box's corners.
    radius: Option<f32>,
}

impl Node {
    /// The centres and radii of balls that together hold all of the surface that has this material: one for each shape
    /// and copy, or for runs of them if there would be more than `most`. What is endless is left out.
    pub fn balls_around(&self, material: u16, most: usize) -> Vec<(Vec3, f32)> {
        let ball = |it: Found| (it.extent.centre(), it.radius.unwrap_or(it.extent.solid().half_size().length()));
        self.find(material, most.max(1)).into_iter().flatten().map(ball).collect()
    }

    /// `None` stands for what is endless.
    fn find(&self, material: u16, most: usize) -> Vec<Option<Found>> {
        let whole = self.facts.extent.map(Found::from);
        match &self.kind {
            Kind::Leaf(leaf) if leaf.material.unwrap_or(0) != material => Vec::new(),
            Kind::Leaf(leaf) => match leaf.form {
                Form::Shape(Shape::Sphere { radius }) => vec![whole.map(|it| Found { radius: Some(radius), ..it })],
                _ => vec![whole],
            },
            Kind::Chain(links) => {
                // A blend spreads a material as far as its own size.
                let spread = links.iter().map(|(operator, _)| operator.blend.size()).fold(0.0, f32::max);
                let all = links.iter().flat_map(|(_, child)| child.find(material, most));
                let all: Vec<_> = all.map(|found| found.map(|it| it.padded(spread)).or(whole)).collect();
                merged(all.len(), most, |index| all[index])
            }
            Kind::Modified(modifier, child) => {
                let modified = |found: Option<Found>| match modifier {
                    Modifier::Place(placement) => Some(found?.placed(placement)),
                    Modifier::Clip(_) => found,
                    _ => Some(modifier.extent(found?.extent).into()),
                };
                child.find(material, most).into_iter().map(modified).collect()
            }
            Kind::Array(layout, child) => {
                let copies = layout.count() as usize;
                let each = child.find(material, (most / copies).max(1));
                let placed = |index: usize| {
                    Some(each[index % each.len()]?.placed(&layout.placement((index / each.len()) as u32)))
                };
                merged(copies * each.len(), most, placed)
            }
        }
    }
}

impl From<Extent> for Found {
    fn from(extent: Extent) -> Self {
        Self { extent, radius: None }
    }
}

impl Found {
    fn padded(self, by: f32) -> Self {
        Self { extent: self.extent.padded(by), radius: self.radius.map(|radius| radius + by / self.extent.growth) }
    }

    fn placed(self, placement: &Placement) -> Self {
        let growth = stretch(placement.to_child.matrix3.inverse().into());
        let radius = self.radius.unwrap_or(self.extent.solid().half_size().length());
        Self { extent: placement.extent(self.extent), radius: Some(radius * growth) }
    }
}

/// `count` finds, with neighbours joined until there are at most `most`.
fn merged(count: usize, most: usize, found: impl Fn(usize) -> Option<Found>) -> Vec<Option<Found>> {
    let run = count.div_ceil(most).max(1);
    let join = |a: Found, b: Found| a.extent.union(b.extent, Blend::Hard).into();
    (0..count).step_by(run).map(|first| (first..count.min(first + run)).filter_map(&found).reduce(join)).collect()
}
