use antumbra_data::FrameData;
use serde_json::{Value, json};

use crate::drawn::Drawn;
use crate::gltf::Gltf;
use crate::{assert_refused, open, positions};

/// A square's four corners, and then the indices 0, 1, 2 and 9 as bytes.
fn buffer() -> Vec<u8> {
    let corners: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    [bytemuck::cast_slice(&corners), &[0, 1, 2, 9][..]].concat()
}

/// One triangle, on the child of a scaled node.
fn document() -> Value {
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1], "scale": [2, 2, 2]}, {"mesh": 0, "translation": [1, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": 4}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
            {"bufferView": 1, "componentType": 5121, "type": "SCALAR", "count": 3},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 4}],
        "buffers": [{"uri": "my%20data.bin", "byteLength": 52}],
        "extensionsRequired": [],
    })
}

/// Opens the document with each of `edits` put at its JSON pointer.
fn edited(edits: &[(&str, Value)]) -> Result<FrameData, String> {
    let mut document = document();
    edits.iter().for_each(|(pointer, value)| *document.pointer_mut(pointer).unwrap() = value.clone());
    open(&[("a.gltf", document.to_string().as_bytes()), ("my data.bin", &buffer())])
}

fn glb() -> Vec<u8> {
    let mut document = document();
    document["buffers"][0] = json!({"byteLength": 52});
    let json = format!("{:<1000}", document.to_string());
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let chunks = [chunk(b"JSON", json.as_bytes()), chunk(b"BIN\0", &buffer())].concat();
    [&b"glTF\x02\0\0\0"[..], &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat()
}

fn triangles(frame: &FrameData) -> &[[u32; 3]] {
    frame.assets.meshes.get(frame.writes[0].1.mesh).unwrap().triangles()
}

#[test]
fn gltf_and_glb_give_the_same_instance_framed_and_lit() {
    for frame in [edited(&[]), edited(&[("/nodes/1/mesh", json!(0.0))]), open(&[("A.GLB", &glb())])].map(Result::unwrap)
    {
        assert_eq!((positions(&frame), triangles(&frame)), (vec![[2.0, 0.0, 0.0]], &[[0, 1, 2]][..]));
        let toward_middle = (glam::DVec3::new(3.0, 1.0, 0.0) - frame.camera.eye).normalize();
        assert!(toward_middle.abs_diff_eq(frame.camera.rotation * glam::DVec3::NEG_Z, 1e-9));
        assert_eq!(frame.lights.len(), 1);
    }
}

#[test]
fn strips_and_fans_keep_their_winding() {
    let of_mode = |mode: u32| {
        let primitive = json!({"attributes": {"POSITION": 0}, "mode": mode});
        triangles(&edited(&[("/meshes/0/primitives/0", primitive)]).unwrap()).to_vec()
    };
    assert_eq!([of_mode(5), of_mode(6)], [[[0, 1, 2], [1, 3, 2]], [[1, 2, 0], [2, 3, 0]]]);
}

#[test]
fn a_broken_model_is_refused_by_its_cause_when_strict() {
    let cases = [
        ("/asset/version", json!("1.0"), "export it as glTF 2.0"),
        ("/extensionsRequired", json!(["VENDOR_fur"]), "requires VENDOR_fur"),
        ("/accessors/0/count", json!(2), "a triangle uses vertex 2, but there are only 2"),
        ("/accessors/0/count", json!(5), "run past the end of buffer view 0"),
        ("/accessors/0/count", json!(1_u64 << 40), "run past the end"),
        ("/accessors/1/count", json!(1_u64 << 40), "triangles or more; the limit is"),
        ("/bufferViews/0/byteLength", json!(99), "cut short"),
        ("/nodes/1/mesh", json!("0"), "node 1: mesh: invalid type"),
        ("/nodes/1/mesh", json!(3), "there is no mesh 3"),
        ("/nodes/0/children", json!([0]), "its own ancestor"),
        ("/nodes/0/scale", json!([1e39, 1, 1]), "not finite"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin: cannot be read"),
        ("/buffers/0/uri", json!("../a.bin"), "outside the model's folder"),
        ("/buffers/0/uri", json!("https://example.invalid/a.bin"), "is not a file"),
    ];
    cases.into_iter().for_each(|(pointer, value, message)| assert_refused(edited(&[(pointer, value)]), message));
}

#[test]
fn a_glb_that_is_cut_anywhere_is_refused() {
    let whole = glb();
    assert!((0..whole.len()).all(|length| open(&[("a.glb", &whole[..length])]).is_err()));
}

#[test]
fn a_primitive_keeps_only_the_vertices_that_it_uses() {
    let mut file = Gltf::new();
    file.attribute("POSITION", "VEC3", &(0..3000).map(|it| it as f32).collect::<Vec<_>>());
    let view = file.view(bytemuck::cast_slice(&[900_u32, 7, 500]));
    let indices = json!({"bufferView": view, "componentType": 5125, "type": "SCALAR", "count": 3});
    file.json["meshes"][0]["primitives"][0]["indices"] = file.push("accessors", indices).into();
    let mesh = file.first_at(0.0).0;
    let corners = mesh.triangles()[0].map(|it| mesh.vertices()[it as usize].position.x);
    assert_eq!((mesh.vertices().len(), corners), (3, [2700.0, 21.0, 1500.0]));
}

#[test]
fn a_node_that_is_flattened_along_one_axis_is_still_drawn() {
    let matrix = [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1];
    for node in [json!({"mesh": 0, "matrix": matrix}), json!({"mesh": 0, "scale": [2, 2, 0], "rotation": [0, 0, 1, 1]})]
    {
        let mut file = Gltf::new();
        file.json["nodes"][0] = node;
        let basis = file.at(0.0).unwrap().writes[0].1.pose.basis;
        assert!(basis.determinant() > 0.0 && (basis * glam::Vec3::ONE).abs_diff_eq(glam::vec3(-2.0, 2.0, 0.0), 1e-4));
    }
}

#[test]
fn a_model_is_framed_whole_in_an_upright_picture() {
    let mut file = Gltf::new();
    file.importer.aspect = Some(0.25);
    let camera = file.at(0.0).unwrap().camera;
    let across = [glam::DVec3::ZERO, glam::DVec3::X, glam::DVec3::Y].map(|corner| {
        let seen = camera.rotation.inverse() * (corner - camera.eye);
        (seen.x / seen.z).abs() / (0.25 * camera.view_height() / 2.0)
    });
    assert!(across.iter().all(|it| (0.8..1.0).contains(it)), "{across:?}");
}

#[test]
fn points_and_lines_become_small_closed_solids_that_show_their_colour() {
    for (mode, triangles) in [(0, 24), (1, 8), (2, 24), (3, 16)] {
        let mut file = Gltf::new();
        file.json["meshes"][0]["primitives"][0]["mode"] = mode.into();
        let drawn = Drawn::at(file.open(), 0.0).warned(&[]);
        assert_eq!((drawn.triangles.len(), drawn.materials[0].unlit), (triangles, true), "mode {mode}");
        let volume: f32 = drawn.triangles.iter().map(|[a, b, c]| a.position.dot(b.position.cross(c.position))).sum();
        assert!(volume > 0.0 && drawn.area().length() < 1e-6, "mode {mode}");
        assert!((0.001..0.02).contains(&drawn.bounds()[1][2]), "mode {mode}: {:?}", drawn.bounds());
    }
}
