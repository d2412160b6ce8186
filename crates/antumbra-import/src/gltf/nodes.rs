use std::collections::HashMap;

use antumbra_data::{Anchor, Assets};
use antumbra_world::{MeshInstance, Transform};
use glam::{Affine3A, DAffine3, DQuat, DVec3, DVec4, Mat4, Quat, Vec3, Vec4, Vec4Swizzles};
use gltf::json::{Accessor, Index, Node};
use serde::Deserialize;

use super::accessor::{self, Wanted};
use super::document::Document;
use super::extensions;
use super::hierarchy::Listed;
use super::lookup::item;
use super::optics::{lamp_on, lens_of};
use crate::error::Fallible;
use crate::model::{Model, ModelCamera, ModelNode};
use crate::scale::{THINNEST, thickened};

/// Gives the model its nodes and its cameras.
pub(super) fn fill(
    model: &mut Model,
    document: &Document,
    order: &[Listed],
    places: &HashMap<usize, usize>,
    parts: &HashMap<usize, Vec<MeshInstance>>,
    assets: &Assets,
) -> Fallible<()> {
    let (root, source) = (&document.root, document.source);
    model.cameras = root.cameras.iter().map(|camera| ModelCamera { name: camera.name.clone(), placed: None }).collect();
    // `None` for a node whose transform, or an ancestor's, is not finite or leads too far.
    let mut worlds = Vec::<Option<DAffine3>>::new();
    for &Listed { index, parent, is_visible, is_hidden } in order {
        let (node, named) = (&root.nodes[index], |cause: String| format!("node {index}: {cause}"));
        let (transform, above) = (transform_of(node), parent.map_or(Some(DAffine3::IDENTITY), |parent| worlds[parent]));
        let world = above.map(|above| above * transform.affine()).filter(is_within_reach);
        if above.is_some() && world.is_none() {
            source.flaw(
                named("its transform is not finite, or leads too far".to_owned()),
                "it is left out, with all below it",
            );
        }
        worlds.push(world);
        let mut made =
            ModelNode { name: node.name.clone(), parent, is_hidden: is_visible && is_hidden, ..ModelNode::default() };
        source.budget.entities.spend(1).map_err(named)?;
        if world.is_some() {
            made.transform = transform;
            let camera = node.camera.map(|camera| item(&root.cameras, camera, "camera")).transpose().map_err(named);
            let lens = source.tolerate(camera, "it is left out")?.flatten().and_then(lens_of);
            if let Some((camera, lens)) = node.camera.zip(lens) {
                model.cameras[camera.value()].placed.get_or_insert((model.nodes.len(), lens));
            }
        }
        if world.is_some() && is_visible {
            made.parts = node.mesh.and_then(|mesh| parts.get(&mesh.value())).cloned().unwrap_or_default();
            source.budget.entities.spend(made.parts.len() as u64).map_err(named)?;
            let mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh.value()));
            let weights = node.weights.as_ref().or(mesh.and_then(|mesh| mesh.weights.as_ref()));
            made.weights = weights.into_iter().flatten().map(|&weight| weight.into()).collect();

            let used = made.parts.iter().filter_map(|part| {
                let thin =
                    || model.thin.iter().find(|(mesh, _)| *mesh == part.mesh).map(|(_, thin)| thin.joint_count());
                node.skin.and_then(|_| thin().or(Some(assets.meshes.get(part.mesh)?.joint_count())))
            });
            let joints = node.skin.map(|skin| joints_of(document, skin, places, used.max().unwrap_or(0))).transpose();
            made.joints =
                source.tolerate(joints.map_err(named), "it is drawn without its skin")?.flatten().unwrap_or_default();
            let copies = copies_of(document, index, made.parts.len()).map_err(named);
            made.copies = source.tolerate(copies, "it is drawn once")?.flatten();
            made.lamp = source.tolerate(lamp_on(root, node).map_err(named), "that light is left out")?.flatten();
        }
        model.nodes.push(made);
    }
    Ok(())
}

fn is_within_reach(world: &DAffine3) -> bool {
    world.as_affine3().is_finite() && world.translation.abs().max_element() <= Anchor::REACH
}

fn transform_of(node: &Node) -> Transform {
    if let Some(matrix) = node.matrix {
        let mut matrix = DAffine3::from_mat4(Mat4::from_cols_array(&matrix).as_dmat4());
        for axis in 0..3 {
            let [own, next, last] = [0, 1, 2].map(|step| matrix.matrix3.col((axis + step) % 3));
            if own == DVec3::ZERO {
                *matrix.matrix3.col_mut(axis) = next.cross(last).normalize_or_zero() * THINNEST * next.length();
            }
        }
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        // A scale of zero leaves no rotation to find.
        let rotation = if scale.abs().min_element() > 0.0 { rotation.normalize() } else { DQuat::IDENTITY };
        return Transform { translation, rotation, scale };
    }
    let rotation = node.rotation.map(|it| Quat::from_array(it.0).as_dquat()).filter(|it| it.length() > 0.0);
    Transform {
        translation: node.translation.map_or(DVec3::ZERO, |it| Vec3::from(it).as_dvec3()),
        rotation: rotation.map_or(DQuat::IDENTITY, DQuat::normalize),
        scale: node.scale.map_or(DVec3::ONE, |it| thickened(Vec3::from(it).as_dvec3())),
    }
}

/// Each joint's place in the model, and its inverse bind matrix.
fn joints_of(
    document: &Document,
    skin: Index<gltf::json::Skin>,
    places: &HashMap<usize, usize>,
    used: usize,
) -> Fallible<Vec<(usize, Affine3A)>> {
    let (skin, number) = (item(&document.root.skins, skin, "skin")?, skin);
    if used > skin.joints.len() {
        return Err(format!("its mesh uses {used} joints, but skin {number} has {}", skin.joints.len()));
    }
    let matrices = skin.inverse_bind_matrices.map(|index| accessor::numbers(document, index)).transpose()?;
    let joint = |(index, node): (usize, &Index<Node>)| {
        let matrix = matrices
            .as_ref()
            .map_or(Some(Mat4::IDENTITY), |numbers| numbers.as_chunks().0.get(index).map(Mat4::from_cols_array));
        let matrix = matrix
            .filter(Mat4::is_finite)
            .ok_or(format!("joint {index} of skin {number} has no finite inverse bind matrix"))?;
        let place = places.get(&node.value()).ok_or(format!("joint {index} of skin {number} is not in the scene"))?;
        Ok((*place, Affine3A::from_mat4(matrix)))
    };
    skin.joints[..used].iter().enumerate().map(joint).collect()
}

/// Those of `EXT_mesh_gpu_instancing`.
fn copies_of(document: &Document, index: usize, parts: usize) -> Fallible<Option<Vec<Transform>>> {
    #[derive(Deserialize)]
    struct Instancing {
        attributes: HashMap<String, Index<Accessor>>,
    }
    let node = &document.root.nodes[index];
    let found = extensions::find(node.extensions.as_ref().map(|it| &it.others), "EXT_mesh_gpu_instancing")?;
    let Some(Instancing { attributes }) = found else { return Ok(None) };
    let Some(&first) = attributes.values().min() else { return Ok(None) };
    let count = accessor::count(document, first)?;
    document.source.budget.entities.spend(count.saturating_sub(1).saturating_mul(parts.max(1) as u64))?;
    let read = |name, usual| match attributes.get(name) {
        Some(&index) => accessor::vectors(document, index, Wanted { of: count, picks: None }),
        None => Ok(vec![usual; count as usize]),
    };
    let parts =
        read("TRANSLATION", Vec4::ZERO)?.into_iter().zip(read("ROTATION", Vec4::W)?).zip(read("SCALE", Vec4::ONE)?);
    let copy = |((translation, rotation), scale): ((Vec4, Vec4), Vec4)| {
        let rotation = DQuat::from_vec4(rotation.as_dvec4().normalize_or(DVec4::W));
        Transform { translation: translation.xyz().as_dvec3(), rotation, scale: thickened(scale.xyz().as_dvec3()) }
    };
    let copies: Vec<_> = parts.map(copy).filter(|copy| is_within_reach(&copy.affine())).collect();
    if (copies.len() as u64) < count {
        document
            .source
            .flaw(format!("node {index}: an instance's transform is not finite"), "such instances are left out");
    }
    Ok(Some(copies))
}
