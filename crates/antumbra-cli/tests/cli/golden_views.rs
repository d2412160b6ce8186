//! A golden's camera, exposure and settings.

use crate::shell::{SCENE, Shell, class};

/// A triangle under a lamp, with no camera. Scaled with its lamp, or moved, it frames and meters to the same picture.
fn write_model(shell: &Shell, scale: f64, x: f64, candela: f64) {
    let corners: [f32; 9] = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
    let model = serde_json::json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": candela * scale * scale}]}},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"mesh": 0, "scale": [scale, scale, scale], "translation": [x, 0, 0], "children": [1]},
            {"translation": [0, 0, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "min": [-1, -1, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "a.bin", "byteLength": 36}],
    });
    shell.write("mine/a.gltf", &model.to_string());
    std::fs::write(shell.path("mine/a.bin"), bytemuck::bytes_of(&corners)).unwrap();
}

fn with_a_blessed_model() -> (Shell, String) {
    let shell = Shell::new();
    shell.write("goldens/settings.ron", r#"(version: 1, scenes: {"a": (size: (64, 36))})"#);
    write_model(&shell, 1.0, 0.0, 50.0);
    shell.run("golden bless mine", 0);
    (shell, format!("goldens/{}/a.view", class()))
}

#[test]
fn a_model_fails_once_it_is_scaled_moved_or_lit_more_brightly() {
    let (shell, _) = with_a_blessed_model();
    assert!(!shell.run("golden check mine", 0).stdout.contains("not as recorded"));
    for (scale, x, candela) in [(100.0, 0.0, 50.0), (1.0, 5.0, 50.0), (1.0, 0.0, 800.0)] {
        write_model(&shell, scale, x, candela);
        shell.run("golden check mine", 1);
    }
}

#[test]
fn blessing_a_changed_model_frames_and_meters_it_as_render_does() {
    let (shell, _) = with_a_blessed_model();
    write_model(&shell, 1.0, 5.0, 800.0);
    assert!(shell.run("golden bless mine", 0).stdout.contains("\nblessed a"));
    assert!(shell.run("golden bless mine", 0).stdout.contains("\nok      a"));
    shell.run("golden check mine", 0);
    shell.run("render mine/a.gltf --size 64x36", 0);
    shell.run(&format!("diff a.png goldens/{}/a.png", class()), 0);
}

#[test]
fn a_golden_without_a_record_passes_and_blessing_adds_only_the_record() {
    let (shell, record) = with_a_blessed_model();
    let files = || [record.clone(), record.replace(".view", ".png")].map(|file| shell.bytes(&file));
    let blessed = files();
    std::fs::remove_file(shell.path(&record)).unwrap();
    assert!(shell.run("golden check mine", 0).stdout.contains("`golden bless` mends"));
    shell.run("golden bless mine", 0);
    assert!(files() == blessed);
}

#[test]
fn a_broken_record_is_an_error_until_blessing_replaces_it() {
    let (shell, record) = with_a_blessed_model();
    shell.write(&record, "<<<<<<< HEAD");
    assert!(shell.run("golden check mine", 2).stderr.contains("a.view"));
    shell.run("golden bless mine", 0);
    shell.run("golden check mine", 0);
}

#[test]
fn a_record_gives_way_to_a_camera_that_the_scene_gains_and_blessing_removes_it() {
    let (shell, record) = with_a_blessed_model();
    shell.write(
        "mine/a.ron",
        &SCENE.replace("version: 1,", "version: 1, camera: [(eye: (0, 4, 9), target: (0, 0, 0))],"),
    );
    shell.run("render mine/a.ron --size 64x36", 0);
    std::fs::copy(shell.path("a.png"), shell.path(&record.replace(".view", ".png"))).unwrap();
    shell.run("golden check mine", 0);
    shell.run("golden bless mine", 0);
    assert!(!shell.path(&record).exists());
}

#[test]
fn settings_give_a_golden_its_size_camera_time_and_frames() {
    let shell = Shell::new();
    shell.write("a.ron", &SCENE.replace("version: 1,", "version: 1, effects: (ambient_occlusion: true),"));
    let scene = "(size: (40, 50), camera: (eye: (1, 4, 9), target: (0, 1, 0), fov: 30), time: 0.5, accumulate: 2)";
    shell.write("goldens/settings.ron", &format!(r#"(version: 1, scenes: {{"a": {scene}}})"#));
    shell.run("golden bless a.ron", 0);
    shell.run("render a.ron --size 40x50 --eye 1,4,9 --target 0,1,0 --fov 30 --time 0.5 --accumulate 2", 0);
    assert!(shell.bytes("a.png") == shell.bytes(&format!("goldens/{}/a.png", class())));
}
