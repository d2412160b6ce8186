//! One flawed part costs that part and one warning, unless the importer is strict.

use std::io::Cursor;

use antumbra_import::Importer;
use glam::{Vec2, Vec3};
use serde_json::json;

use crate::assert_refused;
use crate::drawn::{Drawn, importer, png, scene_of};
use crate::gltf::{Gltf, data_uri};

const RED: [u8; 4] = [255, 0, 0, 255];

/// Holds the first file to one warning that says `cause`, and to being refused for that when strict.
#[track_caller]
fn flawed(files: &[(&str, &[u8])], cause: &str) -> Drawn {
    assert_refused(scene_of(&importer(|importer| importer.strict = true), files), cause);
    Drawn::of(files).warned(&[cause])
}

#[track_caller]
fn flawed_model(file: &Gltf, cause: &str) -> Drawn {
    flawed(&[("a.gltf", file.json.to_string().as_bytes())], cause)
}

/// A second triangle on a second node, for a test to spoil.
fn two_triangles() -> Gltf {
    let mut file = Gltf::new();
    let positions = file.floats("VEC3", &[0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0]);
    file.push("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}));
    file.push("nodes", json!({"mesh": 1}));
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file
}

#[test]
fn an_image_that_is_missing_or_broken_costs_only_its_texture() {
    let whole = png(&[RED]);
    for (uri, cause) in [
        ("absent.png".to_owned(), "absent.png: cannot be read"),
        ("../up.png".to_owned(), "outside the model's folder"),
        (data_uri(b"<html>"), "image 0: not a PNG"),
        (data_uri(&whole[..whole.len() - 20]), "image 0: not a PNG"),
    ] {
        let mut file = Gltf::textured(&whole);
        file.json["images"][0]["uri"] = uri.into();
        file.json["materials"][0]["emissiveFactor"] = json!([1, 1, 1]);
        file.json["materials"][0]["emissiveTexture"] = json!({"index": 0});
        let drawn = flawed_model(&file, cause);
        let material = drawn.materials[0];
        assert_eq!((drawn.triangles.len(), material.maps.color, material.emissive), (1, None, Vec3::ZERO));
    }
}

#[test]
fn a_scene_file_is_drawn_without_an_image_that_is_missing() {
    let scene = br#"(version: 1, textures: {"wood": (file: "oak.png")}, materials: {"a": (color_texture: "wood")},
        meshes: {"a": Plane(size: (1, 1))}, nodes: [(mesh: "a", material: "a")])"#;
    assert_eq!(flawed(&[("a.ron", scene)], r#"texture "wood": oak.png: cannot be read"#).materials[0].maps.color, None);
}

#[test]
fn an_image_named_by_another_machines_path_or_in_another_case_is_found_in_the_models_folder() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("Maps")).unwrap();
    std::fs::write(folder.path().join("Maps/Wood.png"), png(&[RED])).unwrap();
    for uri in [r"C:\Users\me\Maps\Wood.png", "file:///home/me/maps/wood.png", "../../Maps/Wood.png", r"MAPS\WOOD.PNG"]
    {
        let (mut file, path) = (Gltf::textured(&[]), folder.path().join("a.gltf"));
        file.json["images"][0]["uri"] = uri.into();
        std::fs::write(&path, file.json.to_string()).unwrap();
        let drawn = Drawn::at(Importer::default().open(&path).map_err(|error| error.to_string()), 0.0);
        assert_eq!(drawn.texture(drawn.materials[0].maps.color).texels(), RED, "{uri}");
        // A disk that ignores letter case finds the last one as it is named.
        assert!(drawn.warnings.len() == 1 || uri.starts_with("MAPS"), "{:?}", drawn.warnings);
    }
}

#[test]
fn numbers_that_json_cannot_spell_are_ignored_and_strings_are_left_alone() {
    for word in ["NaN", "-Infinity", "-nan(ind)", "1.#INF", "1e999"] {
        let mut file = Gltf::new();
        (file.json["accessors"][0]["max"], file.json["nodes"][0]["name"]) = (json!([777, 1, 0]), json!("a\\\",NaN,"));
        let text = file.json.to_string().replace("777", word);
        assert_eq!(flawed(&[("a.gltf", text.as_bytes())], "holds NaN or an infinity").triangles.len(), 1);
        let mut stage = scene_of(&Importer::default(), &[("a.gltf", text.as_bytes())]).unwrap().stage;
        let mut names = stage.world_mut().query::<&bevy_ecs::name::Name>();
        assert_eq!(names.single(stage.world()).unwrap().as_str(), "a\\\",NaN,");
    }
}

#[test]
fn a_flawed_part_is_named_and_the_rest_is_drawn() {
    let lamp = json!({"KHR_lights_punctual": {"light": 4}});
    for (pointer, value, cause, triangles) in [
        ("/nodes/1", json!({"mesh": 1, "translation": [null, 0, 0]}), "node 1: translation", 2),
        ("/nodes/1", json!({"mesh": 1, "matrix": vec![None::<f32>; 16]}), "node 1: matrix", 2),
        ("/nodes/1", json!({"mesh": 1, "scale": [1e39, 1, 1]}), "node 1: its transform is not finite", 1),
        ("/nodes/1", json!({"mesh": 9}), "there is no mesh 9", 1),
        ("/nodes/1", json!({"mesh": 1, "skin": 3}), "node 1: there is no skin 3", 2),
        ("/nodes/1", json!({"mesh": 1, "camera": 3}), "node 1: there is no camera 3", 2),
        ("/nodes/1", json!({"mesh": 1, "extensions": lamp}), "node 1: there is no light 4", 2),
        ("/nodes/1", json!({"mesh": 1, "children": [1]}), "node 1 has two parents, or is its own ancestor", 2),
        ("/materials/0", json!({"emissiveFactor": [null, 0, 0]}), "material 0: emissiveFactor", 2),
        ("/materials/0", json!({"normalTexture": {"index": 5}}), "material 0: there is no texture 5", 2),
        ("/meshes/0/primitives/0/material", json!(7), "mesh 0: there is no material 7", 2),
        ("/accessors/1/count", json!(30), "mesh 1: accessor 1", 1),
        ("/scenes/0/nodes", json!([0, 1, 8]), "there is no node 8", 2),
        ("/scenes", json!([]), "has no scene to draw", 2),
    ] {
        let mut file = two_triangles();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_eq!(flawed_model(&file, cause).triangles.len(), triangles, "{cause}");
    }
}

#[test]
fn a_position_that_is_not_finite_costs_its_triangles_alone() {
    let mut file = Gltf::new();
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::NAN, Vec3::ONE];
    file.attribute("POSITION", "VEC3", bytemuck::cast_slice(&corners));
    let drawn = flawed_model(&file, "vertex 4 holds a number that is not finite").warned(&["one triangle was dropped"]);
    assert_eq!(drawn.bounds(), [[0.0; 3], [1.0, 1.0, 0.0]]);
}

#[test]
fn a_child_that_is_also_a_root_is_drawn_once_under_its_parent() {
    let mut file = Gltf::new();
    file.push("nodes", json!({"children": [0], "translation": [5, 0, 0]}));
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    assert_eq!(crate::positions(&flawed_model(&file, "node 0 is a root of the scene").frame), [[5.0, 0.0, 0.0]]);
}

#[test]
fn a_set_of_coordinates_that_is_absent_gives_way_to_the_first() {
    let mut file = Gltf::textured(&png(&[RED]));
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 2.into();
    let drawn = flawed_model(&file, "TEXCOORD_2 is absent");
    assert_eq!(drawn.materials[0].maps.color.unwrap().uv_of(&drawn.corner_at([1.0, 0.0, 0.0])), Vec2::X);
}

#[test]
fn a_required_extension_that_nothing_uses_does_not_refuse_the_file() {
    let mut file = Gltf::new();
    file.json["extensionsRequired"] = json!(["VENDOR_fur"]);
    assert_eq!(flawed_model(&file, "it requires VENDOR_fur").triangles.len(), 1);
}

#[test]
fn an_extension_that_is_only_used_is_a_warning_even_when_strict() {
    let mut file = Gltf::new();
    (file.json["extensionsUsed"], file.importer.strict) = (json!(["VENDOR_fur"]), true);
    file.json["materials"][0]["extensions"] = json!({"VENDOR_fur": {}});
    Drawn::at(file.open(), 0.0).warned(&["drawn without VENDOR_fur"]);
}

#[test]
fn a_name_that_is_not_utf_8_does_not_refuse_the_file() {
    let mut file = Gltf::new();
    file.json["nodes"][0]["name"] = "caf~".into();
    let bytes: Vec<_> = file.json.to_string().bytes().map(|byte| if byte == b'~' { 0xe9 } else { byte }).collect();
    assert_eq!(flawed(&[("a.gltf", &bytes)], "line 1 is not UTF-8").triangles.len(), 1);
}

#[test]
fn extras_of_any_type_are_no_flaw() {
    let mut file = Gltf::new();
    (file.json["nodes"][0]["extras"], file.json["materials"][0]["extras"]) = (json!("a note"), json!([1]));
    file.json["meshes"][0]["extras"] = json!(3);
    assert_eq!(Drawn::at(file.open(), 0.0).warned(&[]).triangles.len(), 1);
}

fn sky_of(drawn: &Drawn) -> String {
    format!("{:?}", drawn.frame.sky.environment.as_ref().unwrap().background())
}

#[test]
fn a_panoramas_texels_that_are_not_finite_are_clamped() {
    let scene = br#"(version: 1, sky: (file: "sky.exr"))"#;
    let exr = |texels: [f32; 2]| {
        let image = image::Rgb32FImage::from_fn(2, 1, |x, _| [texels[x as usize]; 3].into());
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, image::ImageFormat::OpenExr).unwrap();
        bytes.into_inner()
    };
    let clamped = flawed(&[("a.ron", scene), ("sky.exr", &exr([f32::INFINITY, f32::NAN]))], "not a finite radiance");
    assert!(sky_of(&clamped) == sky_of(&Drawn::of(&[("a.ron", scene), ("sky.exr", &exr([65_504.0, 0.0]))])));
}

#[test]
fn a_radiance_file_may_name_any_program() {
    let sky = |program: &str| {
        let bytes =
            [format!("#?{program}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n").as_bytes(), &[9, 8, 7, 130]].concat();
        Drawn::of(&[("a.ron", br#"(version: 1, sky: (file: "a.hdr"))"#), ("a.hdr", &bytes)]).warned(&[])
    };
    assert!(sky_of(&sky("RGBE")) == sky_of(&sky("RADIANCE")));
}

#[test]
fn a_speck_far_away_is_left_out_of_the_frame() {
    let mut file = two_triangles();
    file.json["nodes"][1] = json!({"mesh": 1, "translation": [1e5, 0, 0], "scale": [0.01, 0.01, 0.01]});
    let (camera, alone) = (flawed_model(&file, "specks").frame.camera, Gltf::new().at(0.0).unwrap().camera);
    assert!(camera.eye.abs_diff_eq(alone.eye, 1e-6), "{camera:?}");
}

#[test]
fn a_picture_that_would_be_empty_is_warned_of_unless_the_caller_places_the_camera() {
    let (mut apart, mut turned, mut bare) = (two_triangles(), Gltf::new(), Gltf::new());
    apart.json["nodes"][1]["translation"] = json!([1e5, 0, 0]);
    turned.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}));
    turned.push("nodes", json!({"camera": 0, "translation": [0, 0, -5]}));
    (turned.json["scenes"][0]["nodes"], bare.json["nodes"][0]) = (json!([0, 1]), json!({}));
    flawed_model(&bare, "has nothing to draw");
    Drawn::of(&[("a.ron", b"(version: 1)")]).warned(&["has nothing to draw"]);
    for (mut file, cause) in [(apart, "the framed picture is empty"), (turned, "its camera sees nothing")] {
        flawed_model(&file, cause);
        file.importer.camera_overridden = true;
        Drawn::at(file.open(), 0.0).warned(&[]);
    }
}

#[test]
fn a_model_whose_flaws_leave_nothing_to_draw_is_refused() {
    let mut file = Gltf::new();
    file.json["buffers"][0]["uri"] = "gone.bin".into();
    let opened = scene_of(&Importer::default(), &[("a.gltf", file.json.to_string().as_bytes())]);
    assert_refused(opened, "gone.bin: cannot be read");
}
