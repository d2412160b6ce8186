//! A scene's SDF trees.

use antumbra_data::{MaterialId, Sdf};
use antumbra_sdf::{Join, Node, Shape};
use glam::DVec3;

use super::Fault;
use super::format::{self, Name};
use super::library::Named;

pub(super) fn make(
    name: &Name,
    root: &format::Sdf,
    materials: &Named<MaterialId>,
    default: MaterialId,
) -> Result<Sdf, Fault> {
    let mut builder = Builder { name, materials, used: vec![default] };
    let tree = builder.node(root)?;
    Sdf::new(if root.name.is_none() { tree.named(&name.text) } else { tree }, builder.used)
        .map_err(|error| Fault::at(name, error))
}

struct Builder<'a> {
    name: &'a Name,
    materials: &'a Named<'a, MaterialId>,
    /// By the tree's indices.
    used: Vec<MaterialId>,
}

impl Builder<'_> {
    fn node(&mut self, it: &format::Sdf) -> Result<Node, Fault> {
        let joins =
            [(Join::Union, &it.union), (Join::Subtraction, &it.subtraction), (Join::Intersection, &it.intersection)];
        let joins: Vec<_> = joins.into_iter().filter_map(|(join, children)| Some((join, children.as_ref()?))).collect();
        let mut node = match (it.shape, &joins[..]) {
            (Some(shape), []) => Node::shape(shape_of(shape)),
            (None, [(join, children)]) => {
                let children = children.iter().map(|child| self.node(child)).collect::<Result<Vec<_>, _>>()?;
                Node::join(*join, it.smooth.0 as f32, children)
            }
            _ => {
                let cause = "each part of an SDF has exactly one of `shape`, `union`, `subtraction` and `intersection`";
                return Err(Fault::at(self.name, cause));
            }
        };
        if let Some(thickness) = it.onion {
            node = node.onion(thickness.0 as f32);
        }
        if it.at.is_some() || it.rotate.is_some() || it.scale.is_some() {
            let (at, rotation) = (it.at.unwrap_or_default().0, it.rotate.unwrap_or_default().rotation());
            node = node.placed(at.as_vec3(), rotation.as_quat(), it.scale.unwrap_or_default().0 as f32);
        }
        if let Some(material) = &it.material {
            node = node.painted(self.index_of(material)?);
        }
        Ok(if let Some(name) = &it.name { node.named(name) } else { node })
    }

    fn index_of(&mut self, name: &Name) -> Result<u16, Fault> {
        let material = *self.materials.find(name)?;
        let index = self.used.iter().position(|&used| used == material).unwrap_or_else(|| {
            self.used.push(material);
            self.used.len() - 1
        });
        index.try_into().map_err(|_| Fault::at(name, "an SDF may have at most 65,535 materials"))
    }
}

fn shape_of(shape: format::Shape) -> Shape {
    match shape {
        format::Shape::Sphere { radius } => Shape::Sphere { radius: radius.0 as f32 },
        format::Shape::Plane => Shape::Plane,
        format::Shape::Box { size: (x, y, z), round } => {
            Shape::Box { size: DVec3::new(x.0, y.0, z.0).as_vec3(), round: round.0 as f32 }
        }
        format::Shape::Cylinder { radius, height, round } => {
            Shape::Cylinder { radius: radius.0 as f32, height: height.0 as f32, round: round.0 as f32 }
        }
        format::Shape::Capsule { radius, length } => {
            Shape::Capsule { radius: radius.0 as f32, length: length.0 as f32 }
        }
        format::Shape::Torus { radius, tube } => Shape::Torus { radius: radius.0 as f32, tube: tube.0 as f32 },
        format::Shape::Gyroid { period, thickness } => {
            Shape::Gyroid { period: period.0 as f32, thickness: thickness.0 as f32 }
        }
    }
}
