use antumbra_data::FrameData;
use antumbra_sdf::Node;
use glam::Vec3;

use crate::{assert_refused, open};

/// The matrix of a node that lies `x` along its parent's X.
fn moved(x: f32) -> String {
    format!(r#""matrix": [1, 0, 0, {}, 0, 1, 0, 0, 0, 0, 1, 0]"#, -x)
}

fn primitive(x: f32, fields: &str) -> String {
    format!(r#"{{"nodeType": "primitive", "color": [1, 0.5, 0], {}, {fields}}}"#, moved(x))
}

fn sphere(x: f32, radius: f32) -> String {
    primitive(x, &format!(r#""primitiveType": "sphere", "radius": {radius}"#))
}

/// An operator, up to its children.
fn head(x: f32, mode: &str, k: f32) -> String {
    format!(r#"{{"nodeType": "binaryOperator", "blendMode": "{mode}", "blendRadius": {k}, {}"#, moved(x))
}

fn operator(x: f32, mode: &str, k: f32, left: &str, right: &str) -> String {
    format!(r#"{}, "leftChild": {left}, "rightChild": {right}}}"#, head(x, mode, k))
}

fn read(text: &str) -> Result<FrameData, String> {
    open(&[("a.json", text.as_bytes())])
}

fn tree(text: &str) -> Node {
    let frame = read(text).unwrap();
    frame.assets.sdfs.get(frame.sdfs[0].0).unwrap().tree().clone()
}

#[track_caller]
fn assert_field(tree: &Node, p: [f32; 3], expected: f32) {
    assert!((tree.distance(p.into()) - expected).abs() < 1e-3, "{} at {p:?}", tree.distance(p.into()));
}

#[test]
fn each_primitive_has_the_formats_sizes() {
    let cylinder = tree(&primitive(0.0, r#""primitiveType": "cylinder", "radius": 1, "height": 4"#));
    assert_field(&cylinder, [0.0, 3.0, 0.0], 1.0);
    let cone = tree(&primitive(0.0, r#""primitiveType": "cone", "radius": 1, "height": 4"#));
    assert_field(&cone, [0.0, 2.0, 0.0], 0.0);
    assert_field(&cone, [1.0, -2.0, 0.0], 0.0);
    let fields = r#""primitiveType": "box", "sides": [2, 2, 2], "bevel": [0, 1, 0, 0], "round_x": 0.25, "round_y": 0"#;
    let block = tree(&primitive(0.0, fields));
    assert_field(&block, [1.0, 0.0, 1.0], 0.0);
    assert_field(&block, [1.0, 0.0, -1.0], 0.5 * (2f32.sqrt() - 1.0));
    assert_field(&block, [1.0, 1.0, 0.0], 0.25 * (2f32.sqrt() - 1.0));
    assert_field(&block, [1.0, -1.0, 0.0], 0.0);
}

#[test]
fn operators_blend_and_place_their_children() {
    let pair = |mode, k| tree(&operator(10.0, mode, k, &sphere(-1.0, 2.0), &sphere(1.0, 2.0)));
    assert_field(&pair("union", 0.4), [10.0, 0.0, 0.0], -1.1);
    assert_field(&pair("inter", 0.4), [10.0, 0.0, 0.0], -0.9);
    assert_field(&pair("sub", 0.0), [8.0, 0.0, 0.0], -1.0);
    // Here the larger branch is the one that is taken away.
    let bitten = tree(&operator(
        0.0,
        "sub",
        0.0,
        &sphere(0.0, 3.0),
        &operator(0.0, "union", 0.0, &sphere(2.0, 1.0), &sphere(-2.0, 1.0)),
    ));
    assert_field(&bitten, [0.0, 0.0, 0.0], -1.0);
    assert_field(&bitten, [2.0, 0.0, 0.0], 1.0);
}

#[test]
fn a_tree_may_nest_to_the_limit_on_either_side() {
    let chain = |joins: usize, shallow: &str, deep: &str| {
        let link = format!(r#"{}, "{shallow}": {}, "{deep}": "#, head(0.5, "union", 0.01), sphere(0.0, 0.1));
        [link.repeat(joins), sphere(0.0, 0.2), "}".repeat(joins)].concat()
    };
    for [shallow, deep] in [["leftChild", "rightChild"], ["rightChild", "leftChild"]] {
        let beads = tree(&chain(65_535, shallow, deep));
        assert!(beads.distance(Vec3::X * 20_000.0) < 0.0 && beads.distance(Vec3::X * 20_000.25) > 0.0);
    }
    assert_refused(read(&chain(131_072, "leftChild", "rightChild")), "over 131,072 shapes");
}

#[test]
fn a_scene_file_can_place_one() {
    let scene = br#"(version: 1, nodes: [(model: "b.json", at: (0, 5, 0))])"#;
    let frame = open(&[("a.ron", scene), ("b.json", sphere(0.0, 1.0).as_bytes())]).unwrap();
    assert_eq!(frame.sdfs[0].1.position().y, 5.0);
}

#[test]
fn a_broken_one_is_refused_by_cause() {
    let ball = sphere(0.0, 1.0);
    for (text, cause) in [
        (r#"{"name": "a package"}"#.to_owned(), "has no `nodeType`"),
        (ball[..40].to_owned(), "a.json:1:40: EOF"),
        (ball.replace("sphere", "teapot"), "unknown variant `teapot`"),
        (ball.replace("0.5", "128"), "a `color` is three numbers from 0 to 1"),
        (ball.replace("[1, 0, 0,", "[0, 0, 0,"), "must not scale by 0"),
        (sphere(0.0, -1.0), "not negative"),
        (operator(0.0, "xor", 0.0, &ball, &ball), "unknown variant `xor`"),
        (head(0.0, "union", 0.0) + "}", "an operator has a `leftChild` and a `rightChild`"),
    ] {
        assert_refused(read(&text), cause);
    }
}
