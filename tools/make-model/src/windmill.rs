//! For the scene `model`. It is built as exporters build theirs, to exercise the importer: a hierarchy with a matrix and a
//! mirrored node, 16-bit indices, interleaved vertices, vertex colours, a normal map without tangents, and a double-sided
//! cut-out.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use antumbra_data::shapes;
use glam::{Mat4, Quat, Vec2, Vec3, Vec4, vec2, vec3};
use serde_json::json;

use crate::glb::Builder;

pub(crate) fn make() -> crate::Result<Vec<u8>> {
    let mut file = Builder::default();

    let stones = file.texture(|uv| vec3(0.9, 0.84, 0.72).map(|it| it * (0.55 + 0.45 * stone_height(uv))).extend(1.0));
    let bumps = file.texture(|uv| {
        let slope = |step: Vec2| (stone_height(uv - step) - stone_height(uv + step)) * 0.8;
        (vec3(slope(Vec2::X / 128.0), slope(Vec2::NEG_Y / 128.0), 1.0).normalize() * 0.5 + 0.5).extend(1.0)
    });
    let lattice = file.texture(|uv| {
        let is_slat = (uv.x * 3.75).fract() < 0.3 || (uv.y * 9.3).fract() < 0.3;
        if uv.x > 0.55 { Vec4::new(0.95, 0.92, 0.85, 1.0) } else { Vec4::new(0.45, 0.28, 0.16, is_slat.into()) }
    });
    let materials = json!([
        { "pbrMetallicRoughness": { "baseColorTexture": { "index": stones }, "metallicFactor": 0 }, "normalTexture": { "index": bumps } },
        { "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": 0.5 } },
        { "pbrMetallicRoughness": { "baseColorTexture": { "index": lattice }, "metallicFactor": 0 }, "alphaMode": "MASK", "doubleSided": true },
    ]);

    let tower = shapes::lathe(&[vec2(1.25, 0.0), vec2(0.8, 3.2), vec2(0.0, 3.2)], 32)?;
    let tower = file.mesh(&tower, 0, |_| Vec3::ONE);
    let cap =
        shapes::lathe(&[vec2(0.0, 0.0), vec2(0.95, 0.0), vec2(0.8, 0.45), vec2(0.45, 0.85), vec2(0.0, 1.15)], 24)?;
    let cap = file.mesh(&cap, 1, |at| vec3(0.45, 0.06, 0.03).lerp(vec3(0.8, 0.35, 0.08), at.y / 1.15));
    let sail = file.mesh(&shapes::plane(vec2(0.7, 2.0))?, 2, |_| Vec3::ONE);
    let axle = file.mesh(&shapes::cuboid(vec3(0.2, 0.2, 0.9))?, 1, |_| vec3(0.1, 0.05, 0.02));
    let steps = [vec2(0.0, 0.0), vec2(1.2, 0.0), vec2(1.2, 0.25), vec2(0.8, 0.25), vec2(0.8, 0.5), vec2(0.0, 0.5)];
    let steps = file.mesh(&shapes::extrude(&steps, 0.8)?, 1, |_| vec3(0.35, 0.36, 0.4));

    let upright = Quat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);
    let blade = |index: u8| {
        let turn = Quat::from_rotation_z(0.5 + TAU * f32::from(index) / 4.0);
        json!({ "mesh": sail, "matrix": Mat4::from_rotation_translation(turn * upright, turn * vec3(0.25, 1.1, 0.4)) })
    };
    let nodes = json!([
        { "name": "tower", "mesh": tower, "children": [1, 2, 3] },
        { "name": "cap", "mesh": cap, "translation": [0, 3.2, 0], "rotation": Quat::from_rotation_y(0.3), "children": [4] },
        { "name": "steps", "mesh": steps, "translation": [0.9, 0, 0] },
        { "name": "mirrored steps", "mesh": steps, "translation": [-0.9, 0, 0], "scale": [-1, 1, 1] },
        { "name": "axle", "mesh": axle, "translation": [0, 0.25, 1], "children": [5, 6, 7, 8] },
        blade(0), blade(1), blade(2), blade(3),
    ]);
    Ok(file.finish(json!({ "nodes": nodes, "materials": materials }))?)
}

/// Courses of stones: 1 on their faces, and 0 in the joints.
fn stone_height(uv: Vec2) -> f32 {
    let course = uv.y * 16.0;
    let within = vec2(uv.x * 12.0 + course.floor() / 2.0, course).fract_gl();
    ((0.5 - (within - 0.5).abs()).min_element() * 6.0).min(1.0)
}
