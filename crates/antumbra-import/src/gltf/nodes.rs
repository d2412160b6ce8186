use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use antumbra_data::{Assets, Camera, Light, Orthographic};
use antumbra_world::{Lamp, MeshInstance, Transform};
use glam::{Affine3A, DAffine3, DQuat, DVec3, DVec4, Mat4, Quat, Vec3, Vec4, Vec4Swizzles};
use gltf::json::extensions::scene::khr_lights_punctual::Type as LightType;
use gltf::json::{Accessor, Index, Node, Root};
use serde::Deserialize;

use super::accessor::{self, Wanted};
use super::{Document, animations, extensions, item, known};
use crate::choice::choose;
use crate::defaults::SUN_RADIUS;
use crate::error::Fallible;
use crate::model::{Model, ModelCamera, ModelNode, THINNEST, thickened};

/// glTF's lights have no size. This is a bulb's radius, in metres.
const BULB_RADIUS: f32 = 0.03;

/// A node's index in the file, and where its parent is in the same list.
type Listed = (usize, Option<usize>);

/// The nodes of the scene that is `wanted`, or of the file's own, or of its first. Each comes after its parent.
pub(super) fn in_order(root: &Root, wanted: Option<&str>) -> Fallible<Vec<Listed>> {
    let names: Vec<_> = root.scenes.iter().map(|scene| scene.name.as_deref()).collect();
    let chosen = wanted.map(|wanted| choose("scene", wanted, &names)).transpose()?.map(|it| Index::new(it as u32));
    let scene = chosen.or(root.scene).map(|index| item(&root.scenes, index, "scene")).transpose()?;
    let roots = &scene.or(root.scenes.first()).ok_or("has no scene to draw")?.nodes;
    let mut pending: Vec<_> = roots.iter().rev().map(|&index| (index, None)).collect();
    let (mut order, mut is_listed) = (Vec::new(), vec![false; root.nodes.len()]);
    while let Some((index, parent)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut is_listed[index.value()], true) {
            return Err(format!("node {index} has two parents, or is its own ancestor"));
        }
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(order.len()))));
        order.push((index.value(), parent));
    }
    Ok(order)
}

pub(super) fn model(
    document: &Document,
    order: &[Listed],
    parts: &HashMap<usize, Vec<MeshInstance>>,
    assets: &Assets,
) -> Fallible<Model> {
    let root = &document.root;
    let places = order.iter().enumerate().map(|(place, &(index, _))| (index, place)).collect();
    let (mut model, mut worlds) =
        (Model { clips: animations::load(document, &places)?, ..Model::default() }, Vec::new());
    model.cameras = root.cameras.iter().map(|it| ModelCamera { name: it.name.clone(), placed: None }).collect();
    for &(index, parent) in order {
        let (node, transform) = (&root.nodes[index], transform_of(&root.nodes[index]));
        let world = parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]) * transform.affine();
        worlds.push(world);
        let parts = node.mesh.and_then(|mesh| parts.get(&mesh.value())).cloned().unwrap_or_default();
        let read = || {
            if !world.as_affine3().is_finite() {
                return Err("its transform is not finite".to_owned());
            }
            let mesh_weights = node.mesh.and_then(|mesh| root.meshes[mesh.value()].weights.as_ref());
            let weights = node.weights.as_ref().or(mesh_weights).into_iter().flatten().map(|&it| it.into()).collect();
            let used_joints = || parts.iter().filter_map(|it| Some(assets.meshes.get(it.mesh)?.joint_count())).max();
            let joints =
                node.skin.map_or(Ok(Vec::new()), |it| joints_of(document, it, &places, used_joints().unwrap_or(0)))?;
            document.source.budget.entities.spend(1 + parts.len() as u64)?;
            let (copies, lamp) = (copies_of(document, node, parts.len())?, lamp_of(root, node)?);
            let camera = node.camera.map(|it| item(&root.cameras, it, "camera")).transpose()?.and_then(lens_of);
            Ok((
                ModelNode {
                    name: node.name.clone(),
                    parent,
                    transform,
                    parts: parts.clone(),
                    copies,
                    joints,
                    weights,
                    lamp,
                },
                camera,
            ))
        };
        let (made, camera) = read().map_err(|cause: String| format!("node {index}: {cause}"))?;
        if let Some((index, camera)) = node.camera.zip(camera) {
            model.cameras[index.value()].placed.get_or_insert((model.nodes.len(), camera));
        }
        model.nodes.push(made);
    }
    Ok(model)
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
fn copies_of(document: &Document, node: &Node, parts: usize) -> Fallible<Option<Vec<Transform>>> {
    #[derive(Deserialize)]
    struct Instancing {
        attributes: HashMap<String, Index<Accessor>>,
    }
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
        let copy = Transform { translation: translation.xyz().as_dvec3(), rotation, scale: scale.xyz().as_dvec3() };
        copy.affine().is_finite().then_some(copy).ok_or("an instance's transform is not finite".to_owned())
    };
    parts.map(copy).collect::<Fallible<_>>().map(Some)
}

/// In its node's own space. `None` if it can make no picture.
fn lens_of(source: &gltf::json::Camera) -> Option<Camera> {
    let mut camera = Camera::default();
    camera.eye = DVec3::ZERO;
    match (&source.perspective, &source.orthographic) {
        (Some(lens), _) => (camera.fov, camera.near) = (f64::from(lens.yfov).to_degrees(), lens.znear.into()),
        (None, lens) => {
            let (lens, far) = lens.as_ref().map(|it| (it, f64::from(it.zfar)))?;
            camera.orthographic = Some(Orthographic { height: 2.0 * f64::from(lens.ymag.abs()), far });
            // glTF lets this one be 0.
            camera.near = f64::from(lens.znear).max(far * 1e-9);
        }
    }
    camera.is_sound().then_some(camera)
}

fn lamp_of(root: &Root, node: &Node) -> Fallible<Option<Lamp>> {
    let Some(reference) = node.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref()) else {
        return Ok(None);
    };
    let lights = root.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref());
    let source = item(lights.map_or(&[][..], |it| &it.lights), reference.light, "light")?;
    let (intensity, range) = (Vec3::from(source.color) * source.intensity, source.range.filter(|&range| range > 0.0));
    let range = range.unwrap_or(f32::INFINITY);
    let [inner, outer] = source.spot.as_ref().map_or([0.0, FRAC_PI_4], |it| [it.inner_cone_angle, it.outer_cone_angle]);
    let cone = [inner.min(outer), outer].map(|angle| angle.clamp(0.0, FRAC_PI_2));
    let light = match known(source.type_, "light's type")? {
        LightType::Directional => Light::directional(Vec3::Z, intensity).with_radius(SUN_RADIUS),
        LightType::Point => Light::point(DVec3::ZERO, intensity, range).with_radius(BULB_RADIUS),
        LightType::Spot => Light::spot(DVec3::ZERO, intensity, range, Vec3::NEG_Z, cone).with_radius(BULB_RADIUS),
    };
    if light.is_sound() { Ok(Some(Lamp(light))) } else { Err("its light is negative, or not finite".to_owned()) }
}
