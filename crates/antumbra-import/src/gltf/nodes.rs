use std::collections::HashMap;

use antumbra_data::Camera;
use antumbra_world::{Lamp, MeshInstance, Transform};
use glam::{DAffine3, DQuat, DVec3, Mat4, Quat, Vec3};
use gltf::json::extensions::scene::khr_lights_punctual::Type as LightType;
use gltf::json::{Node, Root};

use super::{item, known};
use crate::error::Fallible;
use crate::model::{Model, ModelNode};

/// A node, and where its parent is in the same list.
type Listed<'a> = (&'a Node, Option<usize>);

/// The nodes of the file's scene, or of its first, each after its parent.
pub(super) fn in_order(root: &Root) -> Fallible<Vec<Listed<'_>>> {
    let scene = root.scene.map(|index| item(&root.scenes, index, "scene")).transpose()?.or(root.scenes.first());
    let mut pending: Vec<_> =
        scene.ok_or("has no scene to draw")?.nodes.iter().rev().map(|&index| (index, None)).collect();
    let (mut order, mut is_listed) = (Vec::new(), vec![false; root.nodes.len()]);
    while let Some((index, parent)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut is_listed[index.value()], true) {
            return Err(format!("node {index} has two parents, or is its own ancestor"));
        }
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(order.len()))));
        order.push((node, parent));
    }
    Ok(order)
}

pub(super) fn model(root: &Root, order: &[Listed], parts: &HashMap<usize, Vec<MeshInstance>>) -> Fallible<Model> {
    let (mut model, mut places) = (Model::default(), Vec::new());
    for &(node, parent) in order {
        let transform = transform_of(node);
        let place = parent.map_or(DAffine3::IDENTITY, |parent| places[parent]) * transform.affine();
        if !place.as_affine3().is_finite() {
            return Err(format!("the transform of node {:?} is not finite", node.name.as_deref().unwrap_or_default()));
        }
        places.push(place);
        model.camera = model.camera.or(camera_of(root, node, place)?);
        let parts = node.mesh.and_then(|mesh| parts.get(&mesh.value())).cloned().unwrap_or_default();
        model.nodes.push(ModelNode { parent, transform, parts, lamp: lamp_of(root, node)? });
    }
    Ok(model)
}

fn transform_of(node: &Node) -> Transform {
    if let Some(matrix) = node.matrix {
        let matrix = Mat4::from_cols_array(&matrix).as_dmat4();
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        // A scale of zero leaves no rotation to find.
        let rotation = if scale.abs().min_element() > 0.0 { rotation.normalize() } else { DQuat::IDENTITY };
        return Transform { translation, rotation, scale };
    }
    let rotation = node.rotation.map(|it| Quat::from_array(it.0).as_dquat()).filter(|it| it.length() > 0.0);
    Transform {
        translation: node.translation.map_or(DVec3::ZERO, |it| Vec3::from(it).as_dvec3()),
        rotation: rotation.map_or(DQuat::IDENTITY, DQuat::normalize),
        scale: node.scale.map_or(DVec3::ONE, |it| Vec3::from(it).as_dvec3()),
    }
}

/// `None` also for an orthographic camera, and for one that can make no picture.
fn camera_of(root: &Root, node: &Node, place: DAffine3) -> Fallible<Option<Camera>> {
    let source = node.camera.map(|index| item(&root.cameras, index, "camera")).transpose()?;
    let Some(lens) = source.and_then(|camera| camera.perspective.as_ref()) else { return Ok(None) };
    let mut camera = Camera::default();
    camera.eye = place.translation;
    camera.rotation = place.to_scale_rotation_translation().1.normalize();
    (camera.fov, camera.near) = (f64::from(lens.yfov).to_degrees(), lens.znear.into());
    Ok(camera.is_sound().then_some(camera))
}

fn lamp_of(root: &Root, node: &Node) -> Fallible<Option<Lamp>> {
    let Some(reference) = node.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref()) else {
        return Ok(None);
    };
    let lights = root.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref());
    let light = item(lights.map_or(&[][..], |it| &it.lights), reference.light, "light")?;
    let (intensity, range) = (Vec3::from(light.color) * light.intensity, light.range.filter(|&range| range > 0.0));
    let kind = known(light.type_, "light's type")?;
    if kind == LightType::Spot {
        tracing::warn!("light {} is a spot light, and is drawn as a point light", reference.light);
    }
    Ok(Some(match kind {
        LightType::Directional => Lamp::Directional { intensity },
        LightType::Point | LightType::Spot => Lamp::Point { intensity, range: range.unwrap_or(f32::INFINITY) },
    }))
}
