//! `KHR_animation_pointer` and `KHR_node_visibility`.

use glam::{Vec2, Vec3};
use serde_json::json;

use crate::drawn::{Drawn, png};
use crate::gltf::Gltf;
use crate::positions;

/// Adds a channel to the one animation, with keys at 0 and 2 seconds.
fn point(file: &mut Gltf, pointer: &str, (kind, values): (&str, &[f32])) {
    let interpolation = if pointer.ends_with("visible") { "STEP" } else { "LINEAR" };
    let times: &[f32] = if interpolation == "STEP" { &[0.0, 1.0, 2.0] } else { &[0.0, 2.0] };
    let sampler = json!({"input": file.floats("SCALAR", times), "output": file.floats(kind, values), "interpolation": interpolation});
    if file.json["animations"].is_null() {
        file.push("animations", json!({"samplers": [], "channels": []}));
    }
    let animation = &mut file.json["animations"][0];
    let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    let channel = json!({"sampler": animation["samplers"].as_array().unwrap().len(), "target": target});
    animation["samplers"].as_array_mut().unwrap().push(sampler);
    animation["channels"].as_array_mut().unwrap().push(channel);
}

fn with_lamp(candela: f64) -> Gltf {
    let mut file = Gltf::new();
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": candela}]}});
    file.json["nodes"][0]["extensions"] = json!({"KHR_lights_punctual": {"light": 0}});
    file
}

#[test]
fn a_pointer_moves_a_node_as_a_plain_channel_does() {
    let mut file = Gltf::new();
    point(&mut file, "/nodes/0/translation", ("VEC3", &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0]));
    assert_eq!(positions(&Drawn::at(file.open(), 1.0).warned(&[]).frame), [[2.0, 0.0, 0.0]]);
}

#[test]
fn pointers_animate_a_materials_factors_and_its_textures_transforms_in_a_loop() {
    let mut file = Gltf::textured(&png(&[[0; 4]]));
    let offset = "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset";
    point(&mut file, offset, ("VEC2", &[0.0, 0.0, 1.0, 2.0]));
    point(&mut file, "/materials/0/emissiveFactor", ("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]));
    point(
        &mut file,
        "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength",
        ("SCALAR", &[0.0, 8.0]),
    );
    for seconds in [1.0, 3.0] {
        let material = Drawn::at(file.open(), seconds).warned(&[]).materials[0];
        assert_eq!(
            (material.emissive, material.maps.color.unwrap().transform.translation),
            (Vec3::X * 2.0, Vec2::new(0.5, 1.0))
        );
    }
    file.importer.animation = Some("none".to_owned());
    assert_eq!(file.first_at(1.0).1.emissive, Vec3::ZERO);
}

#[test]
fn a_material_that_holds_still_is_not_sent_again() {
    let mut file = Gltf::new();
    point(&mut file, "/materials/0/pbrMetallicRoughness/roughnessFactor", ("SCALAR", &[0.0, 1.0]));
    let mut stage = file.open().unwrap().stage;
    let [first, same, later] = [0.5, 0.5, 1.0].map(|seconds| {
        stage.seek(seconds);
        stage.prepare().assets.materials.clone()
    });
    assert_eq!([same, later].map(|materials| materials.changes_since(&first).count()), [0, 1]);
}

#[test]
fn pointers_animate_a_lamp_that_starts_dark_and_a_cameras_lens() {
    let mut file = with_lamp(0.0);
    file.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}));
    file.json["nodes"][0]["camera"] = 0.into();
    point(&mut file, "/extensions/KHR_lights_punctual/lights/0/intensity", ("SCALAR", &[0.0, 10.0]));
    point(&mut file, "/cameras/0/perspective/yfov", ("SCALAR", &[1.0, 2.0]));
    let frame = file.at(1.0).unwrap();
    assert_eq!((frame.lights[0].intensity, frame.camera.fov), (Vec3::splat(5.0), 1.5_f64.to_degrees()));
    file.importer.without_lights = true;
    assert_eq!(file.at(1.0).unwrap().lights.len(), 1);
}

/// Node 1 is hidden, and has the triangle and a lamp below it. Node 2 shows the triangle too.
fn with_hidden_parent() -> Gltf {
    let mut file = with_lamp(1.0);
    file.push("nodes", json!({"children": [0], "extensions": {"KHR_node_visibility": {"visible": false}}}));
    file.push("nodes", json!({"mesh": 0, "translation": [1, 0, 0]}));
    file.json["scenes"][0]["nodes"] = json!([1, 2]);
    file
}

#[test]
fn a_hidden_node_hides_the_meshes_and_lamps_below_it() {
    let frame = with_hidden_parent().at(0.0).unwrap();
    assert_eq!(positions(&frame), [[1.0, 0.0, 0.0]]);
    assert!(frame.lights.iter().all(|light| matches!(light.kind, antumbra_data::LightKind::Directional { .. })));
}

#[test]
fn a_pointer_shows_a_hidden_node_and_hides_it_again() {
    let mut file = with_hidden_parent();
    point(&mut file, "/nodes/1/extensions/KHR_node_visibility/visible", ("SCALAR", &[0.0, 1.0, 1.0]));
    let (mut stage, mut slots) = (file.open().unwrap().stage, std::collections::BTreeSet::new());
    let shown = [0.5, 1.5, 2.5].map(|seconds| {
        stage.seek(seconds);
        let frame = stage.prepare();
        frame.removals.iter().for_each(|slot| _ = slots.remove(slot));
        slots.extend(frame.writes.iter().map(|(slot, _)| *slot));
        (slots.len(), frame.lights.len())
    });
    assert_eq!(shown, [(1, 0), (2, 1), (1, 0)]);
    file.importer.animation = Some("none".to_owned());
    assert_eq!(file.at(1.5).unwrap().writes.len(), 1);
}

#[test]
fn a_pointer_that_leads_nowhere_or_does_not_fit_is_a_warning() {
    for (pointer, cause) in [
        ("/materials/7/alphaCutoff", "has no such target"),
        ("/materials/0/emissiveFactor", "the keys for `emissiveFactor` do not fit"),
        ("/extensions/VENDOR_audio/gain", "drawn without the animation of /extensions/VENDOR_audio/gain"),
    ] {
        let mut file = Gltf::new();
        point(&mut file, pointer, ("SCALAR", &[0.0, 1.0]));
        assert_eq!(Drawn::at(file.open(), 1.0).warned(&[cause]).triangles.len(), 1);
    }
}
