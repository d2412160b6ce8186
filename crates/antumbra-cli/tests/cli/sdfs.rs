use crate::shell::Shell;

const SCENE: &str = r##"(
    version: 1,
    camera: [(eye: (0, 0, 10), target: (0, 0, 0))],
    materials: {"red": (color: "#ff0000"), "blue": (color: "#0000ff")},
    sdfs: {"beads": (repeat: Row(count: 3, step: (3, 0, 0)), smooth: 0.2, union: [
        (name: "large", shape: Sphere(radius: 1), material: "red"),
        (name: "small", shape: Sphere(radius: 0.6), at: (0, 1.3, 0), material: "blue"),
    ])},
    nodes: [(sdf: "beads", motion: [Sway(by: (0, 0, 1), period: 4)])],
)"##;

/// A blend of 200 balls, which is held as data and pruned.
fn cloud() -> String {
    let ball = |index: u32| {
        let [x, y, z] = [1.3, 2.9, 0.7].map(|rate| (rate * index as f32).sin());
        format!("(shape: Sphere(radius: 0.15), at: ({x:.3}, {y:.3}, {z:.3})),")
    };
    let balls: String = (0..200).map(ball).collect();
    format!(r#"(version: 1, sdfs: {{"cloud": (smooth: 0.1, union: [{balls}])}}, nodes: [(sdf: "cloud")])"#)
}

/// How many pixels of two pictures differ by more than `steps`.
fn differences(shell: &Shell, [a, b]: [&str; 2], steps: u8) -> usize {
    let [a, b] = [a, b].map(|name| shell.picture(name));
    a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > steps)).count()
}

/// Holds each switch to under 0.1% of the pixels, and to fewer or other steps where it should act.
fn assert_switches_keep_the_picture(shell: &Shell, scene: &str, switches: &[&str]) {
    for view in ["lit", "depth", "shadow"] {
        let render =
            |more: &str| shell.run(&format!("render {scene} --size 160x90 --samples 1 --view {view} {more}"), 0);
        render("-o usual.png");
        for switch in switches {
            render(&format!("-o switched.png {switch}"));
            let (steps, most) = if switch.ends_with("distance-only") { (0, 0) } else { (1, 160 * 90 / 1000) };
            let changed = differences(shell, ["usual.png", "switched.png"], steps);
            assert!(changed <= most, "{switch} changes {changed} pixels of {scene}'s {view} view");
        }
    }
}

#[test]
fn boxes_shells_and_distance_only_keep_the_picture() {
    let switches = ["--disable sdf-boxes", "--disable sdf-shells", "--disable sdf-distance-only"];
    assert_switches_keep_the_picture(&Shell::new(), "noise-library", &switches);
}

#[test]
fn windows_and_the_step_cache_keep_the_picture() {
    let switches = ["--disable sdf-windows", "--enable sdf-step-cache", "--enable sdf-step-cache-ahead"];
    assert_switches_keep_the_picture(&Shell::new(), "lamps", &switches);
}

#[test]
fn pruning_keeps_the_picture() {
    let shell = Shell::new();
    shell.write("cloud.ron", &cloud());
    assert_switches_keep_the_picture(&shell, "cloud.ron", &["--disable sdf-pruning"]);
}

#[test]
fn code_and_data_give_one_picture() {
    assert_switches_keep_the_picture(&Shell::new(), "lamps", &["--sdf-form data", "--sdf-form code"]);
}

#[test]
fn the_step_cache_leaves_out_a_part_that_fills_its_box() {
    let shell = Shell::new();
    shell.run("render menger --size 64x36 --samples 1 --view depth --enable sdf-step-cache --stats stats.json", 0);
    assert_eq!(shell.json("stats.json")["sdf_cached_steps"], 0);
}

#[test]
fn a_mesh_for_a_slicer_is_in_millimetres_with_z_up() {
    let shell = Shell::new();
    let block = r#"(fillet: 0.004, union: [(shape: Box(size: (0.06, 0.01, 0.02))), (shape: Box(size: (0.01, 0.04, 0.02)), at: (0, 0.015, 0.005))])"#;
    shell.write("part.ron", &format!(r#"(version: 1, sdfs: {{"part": {block}}}, nodes: [(sdf: "part")])"#));
    shell.run("sdf mesh part.ron --resolution 48 --tolerance 0.05 --units mm --up z -o part.stl", 0);
    shell.run("sdf mesh part.ron --resolution 48 --tolerance 0.05mm -o part.glb", 0);
    let bytes = shell.bytes("part.stl");
    let corners =
        bytes[84..].chunks(50).flat_map(|triangle| bytemuck::pod_collect_to_vec::<u8, glam::Vec3>(&triangle[12..48]));
    let antumbra_data::Aabb { min, max } = antumbra_data::Aabb::around(corners);
    assert!(min.abs_diff_eq([-30.0, -15.0, -5.0].into(), 0.05) && max.abs_diff_eq([30.0, 10.0, 35.0].into(), 0.05));
    assert!(bytes.len() < 100_000 && shell.bytes("part.glb").len() < 100_000);
    shell.run("render part.glb --size 32x32 --strict", 0);
    assert!(shell.run("sdf mesh part.ron --tolerance 0.00002 --units mm", 2).stderr.contains("too fine"));
    assert!(shell.run("sdf mesh part.ron --tolerance 2ft", 2).stderr.contains("m, cm, mm or in"));
}

#[test]
fn stats_show_the_steps_that_the_cache_and_the_shells_save() {
    let shell = Shell::new();
    let steps = |words: &str| {
        shell.run(
            &format!("render {words} --sdf-form code --size 64x36 --samples 1 --view depth --stats stats.json"),
            0,
        );
        ["sdf_steps", "sdf_cached_steps"].map(|name| shell.json("stats.json")[name].as_f64().unwrap())
    };
    let [plain, here, ahead] = ["--disable sdf-step-cache", "--enable sdf-step-cache", "--enable sdf-step-cache-ahead"]
        .map(|switch| steps(&format!("optics-bench {switch}")));
    assert!(plain[1] == 0.0 && here[1] > 0.0 && here[0] < plain[0] / 2.0, "{plain:?} and {here:?}");
    assert!(ahead[0] <= here[0] && ahead[1] > 0.0 && ahead != here, "{here:?} and {ahead:?}");
    assert!(steps("noise-library")[0] < steps("noise-library --disable sdf-shells")[0]);
}

#[test]
fn each_view_of_a_march_shows_its_own_technique() {
    let shell = Shell::new();
    shell.write("beads.ron", SCENE);
    shell.write("cloud.ron", &cloud());
    for (words, switch) in [
        ("lamps --view sdf-steps", "--enable sdf-step-cache"),
        ("beads.ron --view sdf-boxes", "--disable sdf-windows"),
        ("lamps --view sdf-cells", "--enable sdf-step-cache"),
        ("cloud.ron --view sdf-cells", "--disable sdf-pruning"),
    ] {
        shell.run(&format!("render {words} --size 64x36 -o usual.png"), 0);
        shell.run(&format!("render {words} --size 64x36 -o switched.png {switch}"), 0);
        assert!(differences(&shell, ["usual.png", "switched.png"], 8) > 50, "{words} {switch}");
    }
}

#[test]
fn a_pick_between_two_ticks_names_the_node_and_the_copy_where_they_then_are() {
    let shell = Shell::new();
    shell.write("beads.ron", SCENE);
    let words = "render beads.ron --size 1x1 --fov 0.01 --eye 3,1.5,10 --target 3,1.5,0 --time 0.025 --pick 0,0";
    let answer = shell.run(words, 0).stdout;
    assert!(answer.contains("shape 1 of beads[2] / small"), "{answer}");
    // The ticks on either side have swayed it by 0.0245 and 0.0491, and the ball is 0.566 deep there.
    let z: f64 = answer.trim().rsplit(',').next().unwrap().parse().unwrap();
    assert!((z - 0.566 - 0.0393).abs() < 0.003, "{answer}");
}

#[test]
fn a_scenes_own_wgsl_runs_only_with_the_flag_and_its_errors_are_shown() {
    let shell = Shell::new();
    let scene = |shape: &str| SCENE.replace("shape: Sphere(radius: 1)", shape);
    shell.write("beads.ron", SCENE);
    shell.write("own.ron", &scene(r#"wgsl: (body: "return norm(p) - numbers.x;", helpers: "fn norm(p: vec3f) -> f32 { return length(p); }", numbers: [1], size: (3, 3, 3))"#));
    shell.write("broken.ron", &scene(r#"wgsl: (body: "return lenght(p);")"#));
    assert!(shell.run("render own.ron --size 64x36", 2).stderr.contains("--allow-wgsl"));
    shell.run("render own.ron --size 64x36 --allow-wgsl", 0);
    shell.run("render beads.ron --size 64x36", 0);
    assert_eq!(differences(&shell, ["own.png", "beads.png"], 1), 0);
    assert!(shell.run("render broken.ron --size 64x36 --allow-wgsl", 2).stderr.contains("lenght"));
}

#[test]
fn exported_wgsl_is_a_whole_module_with_the_materials() {
    let shell = Shell::new();
    shell.write("beads.ron", SCENE);
    for scene in ["beads.ron", "shelf"] {
        let text = shell.run(&format!("sdf wgsl {scene} --prefix toy"), 0).stdout;
        let module = wgpu::naga::front::wgsl::parse_str(&text).unwrap();
        let mut validator = wgpu::naga::valid::Validator::new(
            wgpu::naga::valid::ValidationFlags::all(),
            wgpu::naga::valid::Capabilities::empty(),
        );
        validator.validate(&module).unwrap();
        let names: Vec<_> = module.functions.iter().filter_map(|(_, it)| it.name.as_deref()).collect();
        assert!(names.iter().all(|name| name.starts_with("toy_")) && module.global_variables.is_empty());
        assert!(["toy_distance", "toy_normal", "toy_color"].iter().all(|name| names.contains(name)));
    }
    assert!(shell.run("sdf wgsl beads.ron --object 1", 2).stderr.contains("has no SDF object 1; it has 1"));
    assert!(shell.run("sdf wgsl orrery", 2).stderr.contains("has no SDF object"));
}

#[test]
fn an_exported_mesh_looks_like_its_sdf() {
    let shell = Shell::new();
    shell.write("beads.ron", SCENE);
    shell.run("sdf mesh beads.ron --time 1", 0);
    for (file, more) in [("beads.ron", "-o sdf.png --time 1"), ("beads.glb", "-o mesh.png")] {
        shell.run(
            &format!(
                "render {file} --size 640x360 --samples 1 --eye 0,0,10 --target 0,0,0 --fov 45 --view albedo {more}"
            ),
            0,
        );
    }
    assert!(shell.picture("sdf.png").pixels().filter(|it| it[0] > 200 && it[2] < 50).count() > 16_000);
    // Under 0.1%, which leaves room for the march's tenth of a pixel along 1,300 pixels of outline.
    assert!(differences(&shell, ["sdf.png", "mesh.png"], 60) < 230);

    shell.run("sdf mesh beads.ron --resolution 32 -o beads.STL", 0);
    let bytes = shell.bytes("beads.STL");
    let triangles = u32::from_le_bytes(bytes[80..84].try_into().unwrap()) as usize;
    assert!(triangles > 1000 && bytes.len() == 84 + 50 * triangles);
    assert!(shell.run("sdf mesh beads.ron -o beads.obj", 2).stderr.contains(".glb or .stl"));
}
