use crate::shell::{SCENE, Shell};

#[test]
fn a_scene_is_written_under_its_own_name_at_the_default_size() {
    let shell = Shell::new();
    shell.write("scenes/ball.ron", SCENE);
    assert_eq!(shell.run("render scenes/ball.ron", 0).stdout, "ball.png\n");
    assert_eq!(shell.picture("ball.png").dimensions(), (1280, 720));
}

#[test]
fn each_frame_of_a_sequence_is_the_picture_of_its_own_time() {
    let shell = Shell::new();
    shell.write("ball.ron", SCENE);
    shell.run("render ball.ron --size 65x33 --frames 3 --fps 10 --time 0.3 -o take.png", 0);
    shell.run("render ball.ron --size 65x33 --time 0.5 -o still.png", 0);
    assert!(shell.bytes("take-0002.png") == shell.bytes("still.png"));
    assert!(shell.bytes("take-0001.png") != shell.bytes("still.png"));
}

#[test]
fn the_shadow_view_has_three_greys_and_follows_the_camera_and_the_sun_that_are_given() {
    let shell = Shell::new();
    shell.write("ball.ron", SCENE);
    let words =
        "render ball.ron --size 21x1 --samples 1 --view shadow --eye 0,20,0 --target 0,0,0 --fov 2 --sun -1,1,0";
    let greys = |more: &[&str]| {
        shell.run_with(words, more, 0);
        [0, 7, 13].map(|x| shell.picture("ball.png")[(x, 0)][0])
    };
    assert_eq!([greys(&[]), greys(&["--disable", "shadows"])], [[128, 255, 0], [128, 255, 255]]);
    assert!(shell.run_with(words, &["--pick", "10,0"], 0).stdout.contains("slot 1, "));
}

#[test]
fn stats_name_each_pass_that_ran_and_no_other() {
    let shell = Shell::new();
    let passes = |words: &str| {
        shell.run(&format!("render {words} --size 64x36 --stats stats.json"), 0);
        let names = ["frame", "dynamic_tlas", "visibility", "sdf_march", "shadow_mask", "shade"];
        names.map(|pass| shell.json("stats.json")["gpu_ms"][pass].as_f64().is_some())
    };
    assert_eq!(passes("courtyard"), [true; 6]);
    assert_eq!(passes("orrery --disable shadows"), [true, false, true, false, false, true]);
}

#[test]
fn an_error_is_one_line_with_status_2_and_leaves_the_old_picture_alone() {
    let shell = Shell::new();
    shell.write("broken.ron", "(\n    version: 1,\n    nodes: [(at: 3)],\n)");
    shell.write("broken.png", "old");
    let cases = [
        ("render gone.glb", "gone.glb: no such file"),
        ("render courtyrad", "did you mean `courtyard`?"),
        ("render broken.ron", "broken.ron:3:1"),
        ("render orrery -o gone/a.png", "there is no folder gone"),
        ("render orrery --adapter abacus", "no adapter is called \"abacus\""),
        ("render orrery --enable shadows --disable shadows", "both enabled and disabled"),
        ("diff broken.png broken.png", "broken.png: cannot be read"),
    ];
    for (words, message) in cases {
        let ran = shell.run(words, 2);
        assert!(ran.stdout.is_empty() && ran.stderr.lines().count() == 1 && ran.stderr.contains(message), "{ran:?}");
    }
    assert_eq!(shell.bytes("broken.png"), b"old");
}

#[test]
fn scenes_and_adapters_are_listed_one_a_line() {
    let shell = Shell::new();
    let scenes = shell.run("scenes", 0).stdout;
    assert!(scenes.lines().map(|line| line.split(' ').next().unwrap()).eq(antumbra_scenes::all().map(|it| it.name)));
    assert!(shell.run("adapters", 0).stdout.contains("class lavapipe; tracer compute; gaps: none\n"));
}

#[test]
fn every_command_has_examples_and_completions_name_their_options() {
    let shell = Shell::new();
    for command in ["render", "bench", "golden check", "diff", "sdf wgsl", "sdf mesh", "completions"] {
        assert!(shell.run(&format!("{command} --help"), 0).stdout.contains(&format!("\n  antumbra {command} ")));
    }
    assert!(
        ["bash", "zsh", "fish"]
            .iter()
            .all(|it| shell.run(&format!("completions {it}"), 0).stdout.contains("turntable"))
    );
}
