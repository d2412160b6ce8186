//! Small files that ask for too much.

use serde_json::json;

use crate::gltf::Gltf;
use crate::{assert_refused, open};

fn scene(fields: &str) -> Result<antumbra_data::FrameData, String> {
    open(&[("a.ron", format!("(version: 1, {fields})").as_bytes())])
}

#[test]
fn what_a_model_names_many_times_is_counted_each_time() {
    let mut file = Gltf::new();
    file.importer.thrift = 1 << 16;
    file.attribute("POSITION", "VEC3", &[0.0; 900]);
    assert!(file.open().is_ok());
    let primitive = file.json["meshes"][0]["primitives"][0].clone();
    file.json["meshes"][0]["primitives"] = vec![primitive; 4].into();
    assert_refused(file.at(0.0), "1200 vertices or more; the limit is 1024");
}

#[test]
fn accessors_without_data_cannot_ask_for_any_amount_of_memory() {
    let endless = |kind| json!({"componentType": 5126, "type": kind, "count": 4_000_000_000_u64});
    let mut file = Gltf::new();
    let index = file.push("accessors", endless("VEC3"));
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": index}}});
    assert_refused(file.at(0.0), "entities or more; the limit is 5000000");
    let index = file.push("accessors", endless("SCALAR"));
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "scale"}});
    file.push("animations", json!({"samplers": [{"input": index, "output": index}], "channels": [channel]}));
    assert_refused(file.at(0.0), "numbers in accessors or more");
    file.json["accessors"][0] = endless("VEC3");
    assert_refused(file.at(0.0), "triangles or more; the limit is 67108864");
}

#[test]
fn an_image_is_measured_before_it_is_decoded() {
    let header = |side: u32| format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {side} +X {side}\n");
    assert_refused(
        Gltf::textured(header(16_385).as_bytes()).at(0.0),
        "is 16385×16385; the limit is 16384 pixels a side",
    );
    let mut file = Gltf::textured(header(16_384).as_bytes());
    file.importer.thrift = 9;
    assert_refused(file.at(0.0), "268435456 texels or more");
}

#[test]
fn an_sdf_with_too_many_copies_in_all_or_at_one_point_is_refused() {
    let balls = |repeat: &str| scene(&format!(r#"sdfs: {{"a": (shape: Sphere(radius: 1), repeat: {repeat})}}"#));
    assert!(balls("Grid(count: (4000, 1, 4000), step: (1, 1, 1))").is_ok());
    assert_refused(balls("Grid(count: (5000, 1, 5000), step: (3, 3, 3))"), "over 16,777,216 shapes");
    let list = format!("List([{}])", "(),".repeat(16_385));
    for repeat in ["Row(count: 1000000, step: (0.00001, 0, 0))", "Ring(count: 99999, radius: 1)", &list] {
        assert_refused(balls(repeat), "over 16,384 copies overlap or are listed");
    }
}

#[test]
fn endless_nesting_is_refused_and_does_not_overflow_the_stack() {
    let nested = |field: &str| format!("({field}: [").repeat(100_000) + &"])".repeat(100_000);
    assert_refused(scene(&format!("nodes: [{}]", nested("children"))), "nest");
    assert_refused(scene(&format!(r#"sdfs: {{"a": {}}}"#, nested("union"))), "nest");
    assert_refused(open(&[("a.gltf", "[".repeat(100_000).as_bytes())]), "recursion limit");
}

#[test]
fn a_model_that_is_one_long_chain_can_be_drawn_and_despawned() {
    let mut file = Gltf::new();
    let link = |index| json!({"children": [index + 1], "translation": [1, 0, 0]});
    file.json["nodes"] = (0..50_000).map(link).chain([json!({"mesh": 0})]).collect();
    let model = file.json.to_string();
    let at = |seconds: u8| {
        let scene = format!(r#"(version: 1, golden_time: {seconds}, nodes: [(model: "b.gltf", until: 1)])"#);
        crate::positions(&open(&[("a.ron", scene.as_bytes()), ("b.gltf", model.as_bytes())]).unwrap())
    };
    assert_eq!([at(0), at(2)], [vec![[50_000.0, 0.0, 0.0]], vec![]]);
}

/// They are headers alone, so decoding any would give another error.
#[test]
fn nine_of_the_largest_images_are_refused_from_their_headers() {
    let header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16384 +X 16384\n";
    let file = Gltf::textured(header).json.to_string();
    let names: Vec<_> = (0..9).map(|number| format!("{number}.gltf")).collect();
    let list = |item: &dyn Fn(&String) -> String| names.iter().map(item).collect::<String>();
    let models = format!("nodes: [{}]", list(&|name| format!("(model: {name:?}),")));
    let textures = list(&|name| format!(r#"{name:?}: (file: "a.hdr"),"#));
    let materials = list(&|name| format!("{name:?}: (color_texture: {name:?}),"));
    for fields in [models, format!("textures: {{{textures}}}, materials: {{{materials}}}")] {
        let text = format!("(version: 1, {fields})");
        let mut files = vec![("a.ron", text.as_bytes()), ("a.hdr", header)];
        files.extend(names.iter().map(|name| (name.as_str(), file.as_bytes())));
        assert_refused(open(&files), "2415919104 texels or more");
    }
}

/// The first mesh cannot be made, so making any would give another error.
#[test]
fn meshes_past_the_limit_are_refused_from_their_counts() {
    let balls: String = (0..70).map(|number| format!(r#""b{number}": Sphere(radius: 1, segments: 1024),"#)).collect();
    let first = r#""a": Triangles(points: [], faces: [(0, 1, 2)])"#;
    assert_refused(scene(&format!("meshes: {{{first}, {balls}}}")), "triangles or more; the limit is 67108864");
}

#[test]
fn nodes_and_unions_nest_128_deep_and_no_deeper() {
    let nested = |field: &str, innermost: &str, levels: usize| {
        format!("({field}: [").repeat(levels - 1) + innermost + &"])".repeat(levels - 1)
    };
    let nodes = |levels| {
        scene(&format!(
            r#"meshes: {{"a": Sphere(radius: 1)}}, nodes: [{}]"#,
            nested("children", r#"(mesh: "a")"#, levels)
        ))
    };
    assert_eq!(nodes(128).unwrap().writes.len(), 1);
    assert_refused(nodes(129), "more than 128 deep");
    let ball = "(shape: Sphere(radius: 1))";
    for join in ["union", "smooth: 0.1, union", "at: (0, 0.01, 0), round: 0.001, union", "intersection"] {
        let unions = |levels: usize| {
            let tree = format!("({join}: [{ball}, ").repeat(levels - 1) + ball + &"])".repeat(levels - 1);
            scene(&format!(r#"sdfs: {{"a": {tree}}}, nodes: [(sdf: "a")]"#))
        };
        assert_eq!(unions(128).unwrap().sdfs.len(), 1, "{join}");
        assert_refused(unions(129), "more than 128 deep");
    }
}
