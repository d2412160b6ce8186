//! Blob trees: the JSON scenes of Barbier and others, "Lipschitz Pruning", 2025.

mod format;

use std::collections::HashMap;

use antumbra_data::{Assets, Material, Sdf, SdfId};
use antumbra_sdf::{Blend, Join, Node, Shape, stretch};
use glam::{DAffine3, DVec3, Vec3, Vec4};

use self::format::{Fields, Item, Kind, Mode, Primitive};
use crate::ImportError;
use crate::error::Fallible;
use crate::files::Source;

pub(crate) fn load(source: Source, assets: &mut Assets) -> Result<SdfId, ImportError> {
    let refuse = |cause| ImportError::new(source.path, cause);
    let bytes = source.bytes().map_err(refuse)?;
    let items = format::parse(&source.text_of(&bytes).map_err(refuse)?).map_err(|error| {
        let (position, text) = (Some([error.line(), error.column().max(1)]), error.to_string());
        ImportError { position, ..refuse(text.rsplit_once(" at line ").map_or(&*text, |it| it.0).to_owned()) }
    })?;
    let mut palette = HashMap::new();
    let tree = tree_of(&items, &mut palette).map_err(refuse)?;
    let mut colors: Vec<_> = palette.into_iter().collect();
    colors.sort_by_key(|(_, index)| *index);
    let materials = colors.into_iter().map(|(bits, _)| {
        let mut material = Material::default();
        (material.color, material.roughness) = (Vec3::from(bits.map(f32::from_bits)).extend(1.0), 0.4);
        assets.materials.add(material)
    });
    let sdf = Sdf::new(tree, materials.collect()).map_err(|error| refuse(error.to_string()))?;
    Ok(assets.sdfs.add(sdf))
}

/// `palette` gets each colour's bits, with its material's index.
fn tree_of(items: &[Item], palette: &mut HashMap<[u32; 3], usize>) -> Fallible<Node> {
    let spaces = spaces_of(items);
    let damping = damping_of(items, &spaces);
    // Each with how many shapes it has.
    let mut built: Vec<Option<(Node, usize)>> = vec![None; items.len()];
    for (index, Item { children, fields }) in items.iter().enumerate().rev() {
        let children = children.map(|child| built[child?].take());
        built[index] = match (fields.as_ref().map(|it| &it.kind), children) {
            (Some(&Kind::BinaryOperator { blend_mode, blend_radius }), [Some(left), Some(right)]) => {
                let blend = if blend_radius == 0.0 {
                    Blend::Hard
                } else {
                    Blend::Smooth(blend_radius * damping.unwrap_or(1.0))
                };
                // The smaller branch is joined to the larger, so that the tree is no deeper than log₂ of its shapes.
                let is_swapped = right.1 > left.1;
                let join = match blend_mode {
                    Mode::Union => Join::Union,
                    Mode::Inter => Join::Intersection,
                    Mode::Sub if is_swapped => Join::SubtractionFrom,
                    Mode::Sub => Join::Subtraction,
                };
                let (larger, smaller) = if is_swapped { (right, left) } else { (left, right) };
                Some((larger.0.joined(join, blend, smaller.0), larger.1 + smaller.1))
            }
            (Some(&Kind::Primitive { color, primitive }), _) => {
                if !color.iter().all(|it| (0.0..=1.0).contains(it)) {
                    return Err(format!("a `color` is three numbers from 0 to 1, and not {color:?}"));
                }
                let next = palette.len();
                let material = *palette.entry(color.map(f32::to_bits)).or_insert(next);
                let material = u16::try_from(material).map_err(|_| "the tree has over 65,536 colours")?;
                let placed = Node::shape(shape_of(primitive)).placed(spaces[index].inverse().as_affine3a());
                let share =
                    damping.map_or(1.0, |damping| (damping * stretch(spaces[index].matrix3.as_mat3())).min(1.0));
                Some((placed.damped(share).painted(material), 1))
            }
            _ => None,
        };
    }
    built.swap_remove(0).map(|(tree, _)| tree).ok_or_else(|| "it has no root".to_owned())
}

/// Each node's transform from the world: the product of the matrices from the root's to its own, in that order.
fn spaces_of(items: &[Item]) -> Vec<DAffine3> {
    let mut spaces = vec![DAffine3::IDENTITY; items.len()];
    for (index, item) in items.iter().enumerate() {
        if let Some(Fields { matrix, .. }) = &item.fields {
            let [x, y, z, w] =
                [0, 1, 2, 3].map(|column| DVec3::new(matrix[column], matrix[4 + column], matrix[8 + column]));
            spaces[index] *= DAffine3::from_cols(x, y, z, w);
        }
        item.children.iter().flatten().for_each(|&child| spaces[child] = spaces[index]);
    }
    spaces
}

/// The format blends distances in each primitive's own units. To keep that surface with no slope above 1, every distance
/// and every blend is multiplied by this one factor. Without a blend, each primitive can have its own.
fn damping_of(items: &[Item], spaces: &[DAffine3]) -> Option<f32> {
    let kinds = || items.iter().zip(spaces).filter_map(|(item, space)| Some((&item.fields.as_ref()?.kind, space)));
    kinds().find(|(kind, _)| matches!(kind, Kind::BinaryOperator { blend_radius, .. } if *blend_radius != 0.0))?;
    let primitives = kinds().filter(|(kind, _)| matches!(kind, Kind::Primitive { .. }));
    primitives.map(|(_, space)| stretch(space.matrix3.as_mat3()).recip()).reduce(f32::min)
}

fn shape_of(primitive: Primitive) -> Shape {
    match primitive {
        Primitive::Sphere { radius } => Shape::Sphere { radius },
        Primitive::Cylinder { radius, height } => Shape::Cylinder { radius, height, round: 0.0 },
        Primitive::Cone { radius, height } => Shape::Cone { radius, height, top_radius: 0.0 },
        // A rounding that is too large for its box would tear the field, so it is as large as fits.
        Primitive::Box { sides: [x, y, z], bevel, round_x, round_y } => Shape::BevelledBox {
            size: Vec3::new(x, y, z),
            uprights: Vec4::from(bevel).min(Vec4::splat(x.min(z))) / 2.0,
            top: round_x.min(y / 2.0),
            bottom: round_y.min(y / 2.0),
        },
    }
}
