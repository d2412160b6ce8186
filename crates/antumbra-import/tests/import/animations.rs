use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Mat4, Vec3};
use serde_json::json;

use crate::drawn::Drawn;
use crate::gltf::Gltf;
use crate::{assert_refused, positions};

/// Adds an animation of one channel, with keys at 0 and 2 seconds.
fn animate(file: &mut Gltf, (node, path): (usize, &str), interpolation: &str, (kind, values): (&str, &[f32])) {
    let (input, output) = (file.floats("SCALAR", &[0.0, 2.0]), file.floats(kind, values));
    let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
    let channel = json!({"sampler": 0, "target": {"node": node, "path": path}});
    file.push("animations", json!({"name": format!("{path} {node}"), "samplers": [sampler], "channels": [channel]}));
}

fn slide(file: &mut Gltf, node: usize, to: f32) {
    animate(file, (node, "translation"), "LINEAR", ("VEC3", &[0.0, 0.0, 0.0, to, 0.0, 0.0]));
}

fn corner(file: &Gltf, seconds: f64, index: usize) -> Vec3 {
    let pose = file.at(seconds).unwrap().writes[0].1.pose;
    pose.basis * file.first_at(seconds).0.vertices()[index].position + pose.position().as_vec3()
}

#[test]
fn each_interpolation_gives_gltfs_value_and_an_animation_loops_without_a_smear() {
    let spline = [[0.0; 3], [0.0; 3], [4.0, 0.0, 0.0], [0.0; 3], [8.0, 0.0, 0.0], [0.0; 3]];
    let line = [0.0, 0.0, 0.0, 8.0, 0.0, 0.0];
    // A quarter of the way, Hermite's weights are 0.15625 for the end and 0.140625 for the first slope.
    for (interpolation, values, expected) in
        [("STEP", &line[..], 0.0), ("LINEAR", &line, 2.0), ("CUBICSPLINE", spline.as_flattened(), 2.375)]
    {
        let mut file = Gltf::new();
        animate(&mut file, (0, "translation"), interpolation, ("VEC3", values));
        let x = |seconds| positions(&file.at(seconds).unwrap())[0][0];
        assert_eq!([0.0, 0.5, 2.0, 2.5, -1.5].map(x), [0.0, expected, 8.0, expected, expected], "{interpolation}");
        assert!(x(2.005) < 0.1 && file.at(0.5).unwrap().writes[0].1.moving);
    }
}

#[test]
fn a_rotation_takes_the_shorter_arc_at_an_even_speed() {
    let mut file = Gltf::new();
    animate(
        &mut file,
        (0, "rotation"),
        "LINEAR",
        ("VEC4", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2]),
    );
    let (sine, cosine) = 22.5_f32.to_radians().sin_cos();
    assert!(corner(&file, 0.5, 1).abs_diff_eq(Vec3::new(cosine, sine, 0.0), 1e-5));
}

#[test]
fn unasked_the_first_animation_plays_with_those_of_other_nodes_and_any_one_can_be_chosen() {
    let mut file = Gltf::new();
    (file.json["nodes"], file.json["scenes"][0]["nodes"]) = (json!([{"mesh": 0}, {"mesh": 0}]), json!([0, 1]));
    [(0, 2.0), (0, 4.0), (1, 6.0)].into_iter().for_each(|(node, to)| slide(&mut file, node, to));
    for (wanted, expected) in
        [(None, [1.0, 3.0]), (Some("1"), [2.0, 0.0]), (Some("Translation 1"), [0.0, 3.0]), (Some("none"), [0.0; 2])]
    {
        file.importer.animation = wanted.map(str::to_owned);
        assert_eq!(positions(&file.at(1.0).unwrap()), expected.map(|x| [x, 0.0, 0.0]));
    }
    file.importer.animation = Some("run".to_owned());
    assert_refused(file.at(0.0), r#"has no animation "run"; it has 0 "translation 0", 1"#);
}

/// The second corner hangs half from a joint that stands at y = 5, through a second set of influences.
fn skinned() -> Gltf {
    let mut file = Gltf::new();
    file.attribute("JOINTS_0", "VEC4", &[0.0; 12]);
    file.attribute("WEIGHTS_0", "VEC4", &[1.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]);
    file.attribute("JOINTS_1", "VEC4", &[1.0; 12]);
    file.attribute("WEIGHTS_1", "VEC4", &[0.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let binds = file.floats("MAT4", bytemuck::cast_slice(&[Mat4::IDENTITY, Mat4::from_translation(Vec3::Y * -5.0)]));
    file.push("skins", json!({"joints": [1, 3], "inverseBindMatrices": binds}));
    file.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [9, 9, 9], "scale": [2, 2, 2]}, {"children": [2]}, {"children": [3], "translation": [0, 5, 0]}, {},
    ]);
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file
}

#[test]
fn a_skin_follows_its_joints_and_not_its_own_node_and_moves_only_if_animated() {
    let mut file = skinned();
    assert!(corner(&file, 0.0, 1).abs_diff_eq(Vec3::X, 1e-5) && !file.at(0.0).unwrap().writes[0].1.moving);
    slide(&mut file, 3, 8.0);
    // Between two ticks.
    assert!(
        corner(&file, 0.51, 1).abs_diff_eq(Vec3::X * 2.02, 1e-5) && corner(&file, 0.51, 2).abs_diff_eq(Vec3::Y, 1e-5)
    );
    let mut stage = file.open().unwrap().stage;
    let sent = [0.5, 0.5, 1.0].map(|seconds| {
        stage.seek(seconds);
        (stage.prepare().deformations.len(), stage.prepare().moving().count())
    });
    assert_eq!(sent, [(1, 1), (0, 1), (1, 1)]);
}

#[test]
fn morph_weights_come_from_the_mesh_the_node_or_an_animation() {
    let mut file = Gltf::new();
    let targets =
        [[0.0, 0.0, 1.0], [0.0, 2.0, 0.0]].map(|by| json!({"POSITION": file.floats("VEC3", [by; 3].as_flattened())}));
    file.json["meshes"][0]["primitives"][0]["targets"] = json!(targets);
    file.json["meshes"][0]["weights"] = json!([0.5, 0]);
    assert_eq!(corner(&file, 0.0, 0), Vec3::Z * 0.5);
    file.json["nodes"][0]["weights"] = json!([0, -1]);
    assert_eq!(corner(&file, 0.0, 0), Vec3::Y * -2.0);
    animate(&mut file, (0, "weights"), "LINEAR", ("SCALAR", &[0.0, 0.0, 2.0, 1.0]));
    assert!(corner(&file, 0.51, 0).abs_diff_eq(Vec3::new(0.0, 0.51, 0.51), 1e-6));
}

#[test]
fn the_camera_frames_a_whole_animation_or_rides_its_own_node() {
    let mut file = Gltf::new();
    slide(&mut file, 0, 100.0);
    let camera = file.at(0.0).unwrap().camera;
    assert!(
        (camera.rotation.inverse() * (glam::DVec3::X * 101.0 - camera.eye)).normalize().z
            < -(17.5_f64.to_radians().cos())
    );
    file.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}));
    file.json["nodes"][0]["camera"] = 0.into();
    assert!((file.at(0.51).unwrap().camera.eye.x - 25.5).abs() < 1e-4);
}

#[test]
fn a_broken_animation_or_skin_is_refused_by_its_cause_when_strict() {
    for (values, cause) in [
        (&[0.0; 4][..], "has 2 numbers for each key, and not 3"),
        (&[f32::NAN; 6], "not finite"),
        (&[0.0; 3], "do not fit"),
    ] {
        let mut file = Gltf::new();
        animate(&mut file, (0, "scale"), "LINEAR", ("SCALAR", values));
        assert_refused(file.strictly().at(0.0), cause);
    }
    for (joints, cause) in
        [(json!([1]), "uses 2 joints, but skin 0 has 1"), (json!([1, 7]), "joint 1 of skin 0 is not in the scene")]
    {
        let mut file = skinned();
        file.json["skins"][0]["joints"] = joints;
        assert_refused(file.strictly().at(0.0), cause);
    }
}

#[test]
fn a_broken_channel_leaves_its_node_at_rest() {
    let mut file = Gltf::new();
    animate(&mut file, (0, "scale"), "LINEAR", ("VEC3", &[f32::NAN; 6]));
    assert_eq!(Drawn::at(file.open(), 1.0).warned(&["animation 0: sampler 0"]).bounds()[1], [1.0, 1.0, 0.0]);
}

#[test]
fn an_animated_scale_with_one_zero_flattens_and_does_not_hide() {
    let mut file = Gltf::new();
    animate(&mut file, (0, "scale"), "LINEAR", ("VEC3", &[2.0, 2.0, 0.0, 2.0, 2.0, 0.0]));
    let drawn = Drawn::at(file.open(), 1.0).warned(&[]);
    assert!(!drawn.frame.writes[0].1.pose.is_collapsed() && drawn.bounds()[1] == [2.0, 2.0, 0.0]);
}

#[test]
fn a_skin_is_drawn_though_its_own_node_is_scaled_to_nothing() {
    let mut file = skinned();
    file.json["nodes"][0]["scale"] = json!([0, 0, 0]);
    assert_eq!(Drawn::at(file.open(), 0.0).warned(&[]).bounds(), [[0.0; 3], [1.0, 1.0, 0.0]]);
}
