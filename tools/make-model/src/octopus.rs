//! For the scene `skinned`. Eight skins share one arm's mesh, a morph target swells the head, and each of its two
//! animations has all three interpolations.

use std::f32::consts::{PI, TAU};

use antumbra_data::shapes;
use glam::{Mat4, Quat, Vec3, vec2, vec3};
use serde_json::{Value, json};

use crate::glb::{Builder, push};

const ARMS: u8 = 8;
const JOINTS: u8 = 8;
/// From one joint to the next, along an arm's +Y.
const BONE: f32 = 0.2;
const KEYS: u8 = 12;
const SECONDS: f32 = 3.0;
/// The nodes that come before the arms.
const BODY: usize = 1;
const HEAD: usize = 2;
const EYES: [usize; 2] = [3, 4];

pub(crate) fn make() -> crate::Result<Vec<u8>> {
    let mut file = Builder::default();
    let (arm, head) = (arm(&mut file)?, head(&mut file)?);
    let eye = file.mesh(&shapes::sphere(0.1, 20)?, 1, |at| Vec3::splat(if at.y > 0.075 { 0.005 } else { 0.9 }));
    let eye_at = |x: f32| json!({ "mesh": eye, "translation": [x, 0.2, 0.25], "rotation": Quat::from_rotation_arc(Vec3::Y, vec3(x, 0.1, 0.6).normalize()) });
    let mut nodes = vec![
        json!({ "name": "octopus" }),
        json!({ "name": "body" }),
        json!({ "name": "head", "mesh": head }),
        eye_at(-0.17),
        eye_at(0.17),
    ];

    let binds: Vec<_> = (0..JOINTS).map(|it| Mat4::from_translation(Vec3::NEG_Y * BONE * f32::from(it))).collect();
    let binds = file.floats(16, bytemuck::cast_slice(&binds));
    let (mut skins, mut arms, mut top, mut on_body) =
        (Vec::new(), Vec::new(), vec![BODY], vec![HEAD, EYES[0], EYES[1]]);
    for index in 0..ARMS {
        let (turn, first) = (Quat::from_rotation_y(TAU * (f32::from(index) + 0.5) / f32::from(ARMS)), nodes.len() + 1);
        let outward = json!({ "translation": turn * Vec3::Z * 0.14, "rotation": turn * Quat::from_rotation_x(2.4), "children": [first] });
        on_body.push(push(&mut nodes, outward));
        let joints: Vec<_> = (0..JOINTS)
            .map(|it| push(&mut nodes, json!({ "translation": [0.0, BONE * f32::from(it.min(1)), 0.0] })))
            .collect();
        joints.windows(2).for_each(|pair| nodes[pair[0]]["children"] = json!([pair[1]]));
        let skin = push(&mut skins, json!({ "joints": joints, "inverseBindMatrices": binds }));
        top.push(push(&mut nodes, json!({ "mesh": arm, "skin": skin })));
        arms.push(joints);
    }
    (nodes[0]["children"], nodes[BODY]["children"]) = (json!(top), json!(on_body));

    let animations = [("sway", 0.42, -0.3), ("curl", 0.25, -0.5)].map(|it| animation(&mut file, &arms, it));
    let coated = json!({ "KHR_materials_clearcoat": { "clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.15 } });
    let materials = [0.6, 0.2].map(
        |it| json!({ "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": it }, "extensions": coated }),
    );
    Ok(file.finish(json!({
        "nodes": nodes, "skins": skins, "animations": animations, "materials": materials, "extensionsUsed": ["KHR_materials_clearcoat"],
    }))?)
}

fn skin_color(share: f32) -> Vec3 {
    vec3(0.75, 0.12, 0.05).lerp(vec3(0.95, 0.55, 0.2), share)
}

fn arm(file: &mut Builder) -> crate::Result<usize> {
    let length = BONE * f32::from(JOINTS);
    let ring = |step: u8| vec2(0.125 - 0.0045 * f32::from(step), length * f32::from(step) / 24.0);
    let profile: Vec<_> = (0..=24).map(ring).chain([vec2(0.0, length + 0.015)]).collect();
    let mesh = shapes::lathe(&profile, 12)?;
    let index = file.mesh(&mesh, 0, |at| skin_color(at.y / length));
    // A vertex lies between the middles of two bones.
    let places = || mesh.vertices().iter().map(|it| (it.position.y / BONE - 0.5).clamp(0.0, f32::from(JOINTS) - 1.001));
    let joints: Vec<_> = places().map(|it| [it as u16, it as u16 + u16::from(it > 0.0), 0, 0]).collect();
    let weights: Vec<_> = places().flat_map(|it| [1.0 - it.fract(), it.fract(), 0.0, 0.0]).collect();
    file.primitive(index)["attributes"]["JOINTS_0"] = file.joints(&joints).into();
    file.primitive(index)["attributes"]["WEIGHTS_0"] = file.floats(4, &weights).into();
    Ok(index)
}

fn head(file: &mut Builder) -> crate::Result<usize> {
    let ring = |step: u8| {
        let (sine, cosine) = (PI * f32::from(step) / 20.0).sin_cos();
        vec2(sine.max(0.0) * (0.38 - 0.07 * cosine), 0.36 - 0.52 * cosine)
    };
    let mesh = shapes::lathe(&(0..=20).map(ring).collect::<Vec<_>>(), 28)?;
    let index = file.mesh(&mesh, 0, |at| skin_color(0.3 * at.y.max(0.0)));
    let swelling: Vec<_> =
        mesh.vertices().iter().map(|it| it.normal * 0.3 * (it.position.y - 0.3).clamp(0.0, 0.4)).collect();
    file.primitive(index)["targets"] = json!([{ "POSITION": file.floats(3, bytemuck::cast_slice(&swelling)) }]);
    Ok(index)
}

/// A wave of `swing` radians runs down each arm, about a `bend` at each joint.
fn animation(file: &mut Builder, arms: &[Vec<usize>], (name, swing, bend): (&str, f32, f32)) -> Value {
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    let mut channel = |node: usize, path: &str, interpolation: &str, input: usize, output: usize| {
        let sampler = push(&mut samplers, json!({ "input": input, "output": output, "interpolation": interpolation }));
        channels.push(json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
    };
    let shares: Vec<_> = (0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS)).collect();
    let times = file.floats(1, &shares.iter().map(|share| share * SECONDS).collect::<Vec<_>>());
    for (joints, arm) in arms.iter().zip(0_u8..) {
        for (&node, joint) in joints.iter().zip(0_u8..) {
            let (lag, freedom) = (2.4 * f32::from(arm) - 0.9 * f32::from(joint), f32::from(joint) / f32::from(JOINTS));
            let turn = |share: &f32| {
                let (sine, cosine) = (TAU * share + lag).sin_cos();
                Quat::from_rotation_x(bend + swing * freedom * sine) * Quat::from_rotation_z(swing * freedom * cosine)
            };
            let turns: Vec<_> = shares.iter().flat_map(|share| turn(share).to_array()).collect();
            channel(node, "rotation", "LINEAR", times, file.floats(4, &turns));
        }
    }
    let halves = file.floats(1, &[0.0, SECONDS / 2.0, SECONDS]);
    let bob = [0.75, 0.95, 0.75].map(|height| [Vec3::ZERO, Vec3::Y * height, Vec3::ZERO]);
    channel(BODY, "translation", "CUBICSPLINE", halves, file.floats(3, bytemuck::cast_slice(&bob)));
    channel(HEAD, "weights", "CUBICSPLINE", halves, file.floats(1, &[0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]));
    let (blink, lids) =
        (file.floats(1, &[0.0, 2.5, 2.65]), file.floats(3, &[1.0, 1.0, 1.0, 1.0, 1.0, 0.2, 1.0, 1.0, 1.0]));
    EYES.into_iter().for_each(|eye| channel(eye, "scale", "STEP", blink, lids));
    json!({ "name": name, "samplers": samplers, "channels": channels })
}
