use image::Rgb32FImage;

use crate::shell::{SCENE, Shell};

fn mean(shell: &Shell, words: &str) -> f32 {
    shell.run(&format!("render {words} --size 64x36 --samples 1 -o a.exr"), 0);
    let radiances = image::open(shell.path("a.exr")).unwrap().into_rgb32f();
    radiances.iter().sum::<f32>() / radiances.len() as f32
}

#[test]
fn an_environment_stands_in_for_the_sky_and_the_sun_and_an_exr_holds_its_radiance_unexposed() {
    let shell = Shell::new();
    shell.write(
        "a.ron",
        &SCENE
            .replace("nodes: [", r#"materials: {"white": ()}, nodes: [(material: "white", children: ["#)
            .replace("4)])],", "4)])])],"),
    );
    shell.write("b.ron", r#"(version: 1, sky: (file: "even.HDR", brightness: 0.5))"#);
    Rgb32FImage::from_pixel(8, 4, [80_000.0; 3].into()).save(shell.path("even.HDR")).unwrap();
    for (words, expected) in [("a.ron --environment even.HDR --exposure 3", 80_000.0), ("b.ron", 40_000.0)] {
        assert!((mean(&shell, words) / expected - 1.0).abs() < 0.01, "{words}");
    }
    assert!(shell.run("render a.ron --environment a.ron", 2).stderr.contains("a.ron: not an HDR, EXR"));
    assert!(shell.run("render a.ron --camera 0", 2).stderr.contains("only a model has"));
}

#[test]
fn the_lamps_light_their_square_when_asked() {
    let (shell, view) = (Shell::new(), "lamps --eye 0.6,0.5,8 --target 0.6,0,8.1");
    assert!(mean(&shell, &format!("{view} --enable sdf-glow --accumulate 4")) > 2.0 * mean(&shell, view));
}

#[test]
fn a_noisy_effect_is_accumulated_unasked_the_same_each_time_and_for_each_frame_of_a_sequence() {
    let shell = Shell::new();
    shell.write("a.ron", SCENE);
    let render =
        |more: &str| shell.run(&format!("render a.ron --size 64x36 --enable soft-shadows,ambient-occlusion {more}"), 0);
    render("--frames 2 --fps 1 -o sequence.png");
    render("--time 1 --accumulate 32 -o still.png");
    render("--time 1 --accumulate 1 -o noisy.png");
    assert!(
        shell.bytes("sequence-0001.png") == shell.bytes("still.png")
            && shell.bytes("still.png") != shell.bytes("noisy.png")
    );
}

#[test]
fn a_model_under_its_own_lamp_is_exposed_well_in_any_units() {
    let shell = Shell::new();
    let corners: [f32; 9] = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
    std::fs::write(shell.path("a.bin"), bytemuck::cast_slice(&corners)).unwrap();
    let grey = |candela: f64, more: &str| {
        let model = serde_json::json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
            "nodes": [{"mesh": 0}, {"translation": [0, 0, 4], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a.bin", "byteLength": 36}],
            "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": candela}]}},
        });
        shell.write("a.gltf", &model.to_string());
        let ran = shell.run(&format!("render a.gltf --size 32x32{more}"), 0);
        (shell.picture("a.png")[(16, 16)][1], ran.stderr.contains("--exposure"))
    };
    for (grey, is_told) in [grey(0.5, ""), grey(54_000.0, "")] {
        assert!((170..250).contains(&grey) && is_told, "{grey}");
    }
    assert_eq!(grey(100.0, ""), grey(100.0, " --exposure 0"));
    assert_eq!(grey(54_000.0, " --exposure 0"), (255, false));
    assert_eq!(grey(54_000.0, " --without-lights"), grey(0.0, ""));
}
