//! A scene's SDF trees.

use std::collections::HashMap;

use antumbra_data::{MaterialId, Sdf};
use antumbra_sdf::{Blend, Bounds, CustomShape, Join, Node, Relief};
use glam::{Affine3A, BVec3, DAffine3, DVec3, Vec3};

use super::fault::Fault;
use super::format::{self, Copies, MOST_LEVELS, Name, Place, Positive};
use super::named::Named;

/// What the trees of one file are made with.
pub(super) struct Workshop<'a> {
    pub(super) materials: &'a Named<'a, MaterialId>,
    pub(super) reliefs: &'a HashMap<MaterialId, Relief>,
    pub(super) default_material: MaterialId,
    pub(super) allows_wgsl: bool,
}

impl Workshop<'_> {
    /// Its material 0 is that of the parts that name none.
    pub(super) fn make(&self, name: &Name, root: &format::Sdf) -> Result<Sdf, Fault> {
        let mut used = vec![self.default_material];
        if root.levels() > MOST_LEVELS {
            return Err(Fault::at(name, format!("its parts nest more than {MOST_LEVELS} deep")));
        }
        let mut tree = self.node(root, name, &mut used)?;
        if root.name.is_none() {
            tree = tree.named(&name.text);
        }
        for (material, index) in used.iter().zip(0..=u16::MAX) {
            if let Some(relief) = self.reliefs.get(material) {
                tree = tree.with_relief_on(index, *relief);
            }
        }
        Sdf::new(tree, used).map_err(|error| Fault::at(name, error))
    }

    /// `nearest` is the innermost name, where a fault is reported.
    fn node(&self, it: &format::Sdf, nearest: &Name, used: &mut Vec<MaterialId>) -> Result<Node, Fault> {
        let nearest = it.name.as_ref().unwrap_or(nearest);
        let refuse = |cause: &str| Err(Fault::at(nearest, cause));
        let joins =
            [(Join::Union, &it.union), (Join::Subtraction, &it.subtraction), (Join::Intersection, &it.intersection)];
        let joins: Vec<_> = joins.into_iter().filter_map(|(join, children)| Some((join, children.as_ref()?))).collect();
        let blend = match (it.smooth, it.chamfer, it.fillet) {
            (None, None, None) => Blend::Hard,
            _ if joins.is_empty() => {
                return refuse("`smooth`, `chamfer` and `fillet` are for joins; `round` rounds a shape");
            }
            (Some(k), None, None) => Blend::Smooth(k.0 as f32),
            (None, Some(k), None) => Blend::Chamfer(k.0 as f32),
            (None, None, Some(radius)) => Blend::Fillet(radius.0 as f32),
            _ => return refuse("a join has one of `smooth`, `chamfer` and `fillet`"),
        };
        let core = match (&it.shape, &it.wgsl, &joins[..]) {
            (Some(shape), None, []) => (*shape.0).clone(),
            (None, Some(wgsl), []) => self.custom(wgsl)?.into(),
            (None, None, [(join, children)]) => {
                let children = children.iter().map(|child| self.node(child, nearest, used));
                Node::join(*join, blend, children.collect::<Result<Vec<_>, _>>()?)
            }
            _ => {
                return refuse(
                    "each part of an SDF has one of `shape`, `wgsl`, `union`, `subtraction` and `intersection`",
                );
            }
        };
        let mut node = worked(core, it);
        if let Some(name) = &it.material {
            let material = *self.materials.find(name)?;
            let index = used.iter().position(|&it| it == material).unwrap_or(used.len());
            used.extend((index == used.len()).then_some(material));
            node = node.painted(index.try_into().map_err(|_| Fault::at(name, "an SDF has over 65,535 materials"))?);
        }
        node.validate().map_err(|error| Fault::at(nearest, error))?;
        Ok(it.name.iter().fold(node, |node, name| node.named(&name.text)))
    }

    fn custom(&self, it: &format::Wgsl) -> Result<CustomShape, Fault> {
        if !self.allows_wgsl {
            return Err(Fault::at(&it.body, "this scene has its own shader code; if you trust it, give --allow-wgsl"));
        }
        if it.numbers.len() > 4 {
            return Err(Fault::at(&it.body, "`numbers` has room for four"));
        }
        let mut shape = CustomShape::new(&it.body.text);
        (shape.helpers, shape.slope) = (it.helpers.clone(), it.slope.0 as f32);
        it.numbers.iter().enumerate().for_each(|(lane, number)| shape.numbers[lane] = number.0 as f32);
        if let Some((Positive(x), Positive(y), Positive(z))) = it.size {
            let max = DVec3::new(x, y, z).as_vec3() / 2.0;
            shape.bounds = Bounds::Box { min: -max, max };
        }
        Ok(shape)
    }
}

fn worked(node: Node, it: &format::Sdf) -> Node {
    let node = it.elongate.iter().fold(node, |node, (x, y, z)| node.elongated(DVec3::new(x.0, y.0, z.0).as_vec3()));
    let node = it.round.iter().fold(node, |node, radius| node.rounded(radius.0 as f32));
    let node = it.onion.iter().fold(node, |node, thickness| node.onion(thickness.0 as f32));
    let node = it.twist.iter().fold(node, |node, degrees| node.twisted(degrees.0.to_radians() as f32));
    let node = it.bend.iter().fold(node, |node, degrees| node.bent(degrees.0.to_radians() as f32));
    let node = it.relief.map(relief_of).into_iter().fold(node, Node::with_relief);
    let node = it.repeat.iter().fold(node, repeated);
    let is_placed = it.at.is_some() || it.rotate.is_some() || it.scale.is_some();
    let node = if is_placed {
        node.placed(transform_of(&Place { at: it.at, rotate: it.rotate, scale: it.scale }))
    } else {
        node
    };
    let axes = it.mirror.map(|axes| BVec3::from(['X', 'Y', 'Z'].map(|axis| format!("{axes:?}").contains(axis))));
    axes.into_iter().fold(node, Node::mirrored)
}

fn repeated(node: Node, copies: &Copies) -> Node {
    match *copies {
        Copies::Row { count, step } => node.row(count.0, step.0.as_vec3()),
        Copies::Grid { count: (x, y, z), step } => {
            let rows = [z, y, x].into_iter().zip([Vec3::Z, Vec3::Y, Vec3::X]);
            rows.fold(node, |node, (count, axis)| node.row(count.0, axis * step.0.as_vec3()))
        }
        Copies::Ring { count, radius } => node.ring(count.0, radius.0 as f32),
        Copies::List(ref places) => node.copies(places.iter().map(transform_of)),
    }
}

fn transform_of(it: &Place) -> Affine3A {
    let (scale, rotation) = (it.scale.map_or(DVec3::ONE, DVec3::from), it.rotate.unwrap_or_default().rotation());
    DAffine3::from_scale_rotation_translation(scale, rotation, it.at.unwrap_or_default().0).as_affine3a()
}

pub(super) fn relief_of(it: format::Relief) -> Relief {
    let mut relief = Relief::new(it.noise, it.height.0 as f32, it.width.0 as f32).with_layers(it.layers.0);
    relief.seed = it.seed;
    relief
}
