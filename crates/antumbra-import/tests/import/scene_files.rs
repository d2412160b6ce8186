use antumbra_data::{FrameData, LightKind};
use antumbra_import::{Effects, Importer, Lighting};
use glam::Vec3;

use crate::{assert_refused, open, positions};

/// A scene whose third line is `fields`.
fn scene(fields: &str) -> Result<FrameData, String> {
    open(&[("a.ron", format!("(version: 1,\nmeshes: {{\"ball\": Sphere(radius: 1)}},\n{fields}\n)").as_bytes())])
}

#[test]
fn a_file_gives_the_same_scene_however_an_editor_saved_it() {
    let text = "// Café\n(\n version: 1,\n meshes: {\"é\": Sphere(radius: 1)},\n nodes: [(mesh: \"é\", at: (1, 2.0, -3e0),),],\n)";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let saved: [Vec<u8>; 5] = [
        text.into(),
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in saved {
        assert_eq!(positions(&open(&[("Mon Café.RON", &bytes)]).unwrap()), [[1.0, 2.0, -3.0]]);
    }
    assert_refused(open(&[("a.ron", b"// Caf\xe9\n(version: 1)")]), "save it as UTF-8");
    assert_refused(open(&[("a.ron", b"\r\n")]), "a.ron: is empty");
    assert_refused(open(&[("a.ron", b"(\0)\0")]), "save it as UTF-8");
}

#[test]
fn a_mistake_is_named_with_its_line_and_column() {
    let cases = [
        (r#"nodes: [(mesh: "bal")]"#, "a.ron:3:17: no mesh is called \"bal\"; did you mean `ball`?"),
        (r#"nodes: [(mesh: "ball", materal: "x")]"#, "a.ron:3:24: Unexpected field named `materal`"),
        (r#"nodes: [(mesh: "ball", materal: "x")]"#, "did you mean `material`?"),
        (r#"nodes: [(at: (1, "two", 3))]"#, "a.ron:3:1"),
        (r#"nodes: [(light: Sun(toward: (0, 0, 0), lux: 1))]"#, "a direction cannot be (0, 0, 0)"),
        (r#"nodes: [(at: (NaN, 0, 0))]"#, "not NaN"),
        (r#"nodes: [(model: "gone.glb")]"#, "a.ron:3:18: gone.glb: cannot be read"),
        (r#"nodes: [(model: "a.ron")]"#, "a.ron:3:18: a.ron: a scene file is not a model"),
        (
            r#"camera: [(eye: (1, 1, 1), target: (1, 1, 1))]"#,
            "a.ron:3:45: camera key 1 has the same `eye` and `target`",
        ),
        (r#"materials: {"a": (), "a": ()}"#, "\"a\" is defined twice"),
        (r#"materials: {"a": (color: "red")}"#, "a colour, as"),
        (r#"materials: {"a": (color: (200, 120, 40))}"#, "run from 0 to 1"),
        (r#"nodes: [(repeat: Row(count: 3.0, step: (1, 0, 0)))]"#, "a whole number"),
        (r#"nodes: [(repeat: Row(count: 3, step: 2))]"#, "as in (x, y, z)"),
        (r#"nodes: [(motion: Spin(period: 1))]"#, "a list, even of one"),
        (r#"prefabs: {"a": (prefab: "b"), "b": (prefab: "a")}, nodes: [(prefab: "a")]"#, "\"a\" contains itself"),
        (r#"sdfs: {"a": (union: [])}"#, "a.ron:3:9: a join needs at least one child"),
    ];
    cases.into_iter().for_each(|(fields, message)| assert_refused(scene(fields), message));
}

#[test]
fn a_newer_format_is_refused_as_that_whatever_else_it_holds() {
    assert_refused(open(&[("a.ron", b"(fog: Thick(3),\n version: 2)")]), "a.ron:2:2: this is format version 2");
}

#[test]
fn a_scene_that_unfolds_past_the_limit_is_refused_before_it_is_spawned() {
    let grid = "repeat: Grid(count: (4000000000, 4000000000, 4000000000), step: (1, 1, 1))";
    assert_refused(scene(&format!("nodes: [({grid}, children: [({grid})])]")), "the limit is 5000000");
}

#[test]
fn children_and_copies_stand_where_the_manual_says() {
    let placed = |node: &str| positions(&scene(&format!("nodes: [({node})]")).unwrap());
    let child = r#"children: [(mesh: "ball", at: (0, 0, 1))]"#;
    assert_eq!(placed(&format!("at: (0, 5, 0), rotate: (0, 90, 0), scale: 2, {child}")), [[2.0, 5.0, 0.0]]);
    assert_eq!(placed(&format!("rotate: (90, 90, 0), {child}")), [[0.0, -1.0, 0.0]]);
    assert_eq!(placed(r#"mesh: "ball", repeat: Row(count: 2, step: (4, 0, 0))"#), [[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    assert_eq!(placed(r#"mesh: "ball", repeat: Ring(count: 4, radius: 3)"#)[..2], [[0.0, 0.0, 3.0], [3.0, 0.0, 0.0]]);
}

#[test]
fn motion_is_a_function_of_time_and_makes_moving_instances_of_its_children() {
    let orbit = r#"(at: (0, 0, 2), motion: [Orbit(period: 4)], children: [(mesh: "ball", at: (0, 0, 1))])"#;
    let frame =
        scene(&format!(r#"golden_time: 1001, nodes: [{orbit}, (mesh: "ball"), (mesh: "ball", until: 9)]"#)).unwrap();
    assert_eq!(positions(&frame), [[3.0, 0.0, 0.0], [0.0; 3]]);
    assert_eq!(frame.moving().count(), 1);
}

#[test]
fn a_scene_gets_a_sun_only_if_it_has_neither_a_light_nor_a_sky() {
    let kinds = |fields| scene(fields).unwrap().lights.iter().map(|light| light.kind).collect::<Vec<_>>();
    assert!(matches!(kinds("")[..], [LightKind::Directional { .. }]));
    assert!(matches!(kinds("nodes: [(light: Point(candela: 1))]")[..], [LightKind::Point { .. }]));
    assert_eq!(kinds("sky: (zenith: (1, 1, 1), horizon: (1, 1, 1), ground: (0, 0, 0))"), []);
}

#[test]
fn a_nodes_material_paints_the_parts_of_its_sdf_that_name_none() {
    let frame = scene(
        r#"materials: {"a": (metallic: 0.25), "b": (metallic: 0.5), "own": (metallic: 1)},
        sdfs: {"s": (union: [(shape: Sphere(radius: 1)), (shape: Sphere(radius: 2), material: "own")])},
        nodes: [(sdf: "s"), (sdf: "s", materials: ["a", "b"], repeat: Ring(count: 2, radius: 9))]"#,
    );
    let FrameData { sdfs, assets, .. } = frame.unwrap();
    let metallic =
        |id| assets.sdfs.get(id).unwrap().materials().iter().map(|&it| assets.materials.get(it).unwrap().metallic);
    assert!(sdfs.iter().flat_map(|(id, _)| metallic(*id)).eq([0.0, 1.0, 0.25, 1.0, 0.5, 1.0]));
}

#[test]
fn a_scene_without_a_camera_is_framed_at_its_golden_time() {
    let frame =
        scene(r#"golden_time: 5, nodes: [(mesh: "ball", motion: [Sway(by: (100, 0, 0), period: 20)])]"#).unwrap();
    assert!(frame.camera.eye.distance(frame.writes[0].1.pose.position()) < 10.0);
}

#[test]
fn a_flattened_floor_is_drawn_and_a_ball_on_an_endless_one_is_framed() {
    assert!(!scene(r#"nodes: [(mesh: "ball", scale: (9, 0, 9))]"#).unwrap().writes[0].1.pose.is_collapsed());
    let on_a_floor = r#"sdfs: {"a": (union: [(shape: Plane), (shape: Sphere(radius: 1), at: (50, 1, 0))])}"#;
    let eye = scene(&format!(r#"{on_a_floor}, nodes: [(sdf: "a")]"#)).unwrap().camera.eye;
    assert!(eye.y > 1.0 && (eye.x - 50.0).abs() < 5.0, "{eye}");
}

#[test]
fn a_rectangle_faces_its_direction_with_a_level_width_and_the_candela_of_its_area() {
    for direction in [Vec3::NEG_Z, Vec3::NEG_Y, Vec3::Y, Vec3::new(0.6, -0.8, 0.0)] {
        let light = format!("Rectangle(direction: {:?}, size: (4, 0.5), nits: 10)", <(_, _, _)>::from(direction));
        let light = scene(&format!("nodes: [(light: {light})]")).unwrap().lights[0];
        let LightKind::Rectangle { right, up, .. } = light.kind else { panic!("{light:?}") };
        assert!(up.cross(right).abs_diff_eq(direction * 0.5, 1e-6) && light.is_sound(), "{light:?}");
        assert_eq!((right.length(), right.y, light.intensity), (2.0, 0.0, Vec3::splat(20.0)));
    }
}

#[test]
fn a_scene_says_how_it_is_lit_and_its_lens_is_that_of_its_golden_time() {
    let effects = |fields: &str| {
        let read = |_: &_| Ok(format!("(version: 1, {fields})").into());
        Importer::default().open_with("a.ron".as_ref(), &read).unwrap().effects
    };
    let key = |time, lens| format!("(time: {time}, eye: (0, 0, 1), target: (0, 0, 0), {lens})");
    let keys = [key(0, "fstop: 2"), key(1, "fstop: 4"), key(2, "fstop: 8, focus: 3")].join(", ");
    let asked = effects(&format!("lighting: Path, bounces: 5, golden_time: 1.5, camera: [{keys}]"));
    assert_eq!((asked.lighting, asked.bounces), (Some(Lighting::Path), Some(5)));
    assert_eq!((asked.fstop, asked.focus), (Some(4.0), Some(3.0)));
    assert_eq!(effects(""), Effects::default());
}

#[test]
fn a_material_can_bound_a_solid_that_absorbs_and_disperses() {
    let glass = "(thickness: 2, attenuation_color: (1, 0.5, 0), attenuation_distance: 3, dispersion: 0.25)";
    let frame = scene(&format!(r#"materials: {{"a": {glass}}}, nodes: [(mesh: "ball", material: "a")]"#)).unwrap();
    let glass = frame.assets.materials.get(frame.writes[0].1.material).unwrap();
    assert_eq!([glass.thickness, glass.attenuation_distance, glass.dispersion], [2.0, 3.0, 0.25]);
    assert_eq!(glass.attenuation_color, Vec3::new(1.0, 0.5, 0.0));
}
