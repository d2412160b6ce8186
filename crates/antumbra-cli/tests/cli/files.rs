//! The command among real files, pipes and limits.

use crate::shell::{SCENE, Shell, in_checkout};

const SMALL: &str = "--size 32x18 --samples 1";

#[track_caller]
fn assert_fails(shell: &Shell, line: &str, cause: &str) {
    let (status, ran) = shell.script(line);
    assert!(status == Some(2) && ran.stderr.contains(cause), "{line}: {status:?}, {ran:?}");
}

#[test]
fn a_scene_gives_the_same_picture_from_any_folder_under_any_name() {
    let shell = Shell::new();
    let scene = r#"(version: 1, sky: (file: "mes images\\Été.PNG"))"#;
    shell.write("Mon café/Scène 1.RON", scene);
    shell.write("Mon café/mes images/Été.PNG", "");
    std::fs::copy(in_checkout("tools/fixtures/version-1/texels.png"), shell.path("Mon café/mes images/Été.PNG"))
        .unwrap();
    shell.script(&format!("$0 render 'Mon café/Scène 1.RON' {SMALL} && cd Mon*/mes* && $0 render ../Sc* {SMALL}"));
    assert!(shell.bytes("Scène 1.png") == shell.bytes("Mon café/mes images/Scène 1.png"));
    shell.write("Mon café/b.ron", &scene.replace("Été.PNG", "été.png"));
    assert_fails(&shell, "$0 render Mon*/b.ron", "no such file; did you mean `Été.PNG`?");
}

#[test]
fn a_model_leaves_its_folder_only_if_allowed_and_reads_no_pipe() {
    let shell = Shell::new();
    let model = r#"{"asset": {"version": "2.0"}, "scenes": [{}], "buffers": [{"uri": "URI", "byteLength": 1}]}"#;
    shell.write("secret", "x");
    shell.script("mkdir in && ln -s ../secret in/link && mkfifo in/pipe");
    for uri in ["../secret", "..%2Fsecret", "..\\\\secret", "link", &shell.path("secret").to_string_lossy()] {
        shell.write("in/a.gltf", &model.replace("URI", uri));
        assert_fails(&shell, "$0 render in/a.gltf", "is outside the model's folder");
        shell.run(&format!("render in/a.gltf {SMALL} --allow-outside-files"), 0);
    }
    shell.write("in/a.gltf", &model.replace("URI", "pipe"));
    assert_fails(&shell, "$0 render in/a.gltf", "is not a regular file");
}

#[test]
fn a_full_disk_leaves_the_old_file_and_no_other() {
    let shell = Shell::new();
    shell.write("a.stl", "old");
    // The limit would stop lavapipe too, so this command draws nothing.
    assert_fails(&shell, "trap '' XFSZ; ulimit -f 1; $0 sdf mesh menger --resolution 16 -o a.stl", "cannot be written");
    assert_eq!(shell.script("ls -A; cat a.stl").1.stdout, "a.stl\nold");
}

#[test]
fn pictures_goldens_and_baselines_are_replaced_and_never_written_into() {
    let shell = Shell::new();
    for (words, file) in [
        ("render ball.ron --size 8x8", "ball.png"),
        ("golden bless ball.ron", "goldens/lavapipe/ball.png"),
        ("bench ball.ron --size 8x8 --frames 1 --record", "baselines/lavapipe/ball.json"),
    ] {
        let old = r#"{"version": 1, "runs": []}"#;
        [("ball.ron", SCENE), (file, old)].into_iter().for_each(|(name, text)| shell.write(name, text));
        shell.script(&format!("ln -f {file} old && $0 {words}"));
        assert!(shell.bytes("old") == old.as_bytes() && shell.bytes(file) != old.as_bytes(), "{words}");
    }
}

#[test]
fn an_unwritable_output_is_reported_before_the_scene_is_even_read() {
    let shell = Shell::new();
    shell.write("broken.ron", "(");
    shell.script("echo > kept.png && chmod a-w kept.png");
    for words in
        ["render -o kept.png", "render --stats .", "golden bless --dir kept.png", "bench --record --dir kept.png"]
    {
        assert_fails(&shell, &format!("$0 {words} broken.ron"), "cannot be written");
    }
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let shell = Shell::new();
    shell.write("a.ron", r#"(version: 1, sky: (file: "a.png"))"#);
    std::fs::copy(in_checkout("tools/fixtures/version-1/texels.png"), shell.path("a.png")).unwrap();
    std::fs::copy(in_checkout("scenes/files/windmill.glb"), shell.path("b.glb")).unwrap();
    shell.write("b.ron", r#"(version: 1, sdfs: {"a": (shape: Dome(radius: 1))}, nodes: [(sdf: "a", model: "b.glb")])"#);
    for words in ["render a.ron", "render b.ron --stats ./b.ron", "sdf mesh b.ron", "diff a.png a.png --report a.png"] {
        assert_fails(&shell, &format!("$0 {words}"), "is an input");
    }
    assert_fails(&shell, "$0 render b.ron --stats b.png", "two outputs have that name");
}

#[test]
fn a_closed_pipe_ends_the_work_quietly() {
    let shell = Shell::new();
    shell.write("ball.ron", SCENE);
    let (_, ran) = shell.script(&format!("($0 render ball.ron {SMALL} --frames 9999; echo $? > status) | head -n 1"));
    assert_eq!((&*ran.stdout, &*ran.stderr, &*shell.bytes("status")), ("ball-0000.png\n", "", &b"141\n"[..]));
    assert!(!shell.path("ball-9998.png").exists());
}

#[test]
fn past_a_limit_the_refusal_needs_little_memory() {
    let shell = Shell::new();
    shell.write("crowd.ron", &SCENE.replace("(mesh:", "(repeat: Row(count: 3000000, step: (1, 0, 0)), mesh:"));
    shell.write("huge.glb", "");
    std::fs::File::create(shell.path("huge.glb")).unwrap().set_len(5 << 30).unwrap();
    let nine = |item: fn(u32) -> String| (0..9).map(item).collect::<String>();
    let textures = nine(|number| format!(r#""{number}": (file: "wide.hdr"),"#));
    let materials = nine(|number| format!(r#""{number}": (color_texture: "{number}"),"#));
    shell.write("wide.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16384 +X 16384\n");
    shell.write("images.ron", &format!("(version: 1, textures: {{{textures}}}, materials: {{{materials}}})"));
    let balls: String = (0..130).map(|number| format!(r#""{number}": Sphere(radius: 1, segments: 1024),"#)).collect();
    shell.write("balls.ron", &format!("(version: 1, meshes: {{{balls}}})"));
    for (words, cause) in [
        ("images.ron", "texels or more; the limit is 2147483648"),
        ("balls.ron", "or more; the limit is 67108864"),
        ("crowd.ron", "entities or more; the limit is 5000000"),
        ("huge.glb", "bytes of files or more"),
        ("orrery --size 16384x16384", "the limit is as many pixels as 8192x8192"),
        ("orrery --frames 1000001", "1..=1000000"),
    ] {
        assert_fails(&shell, &format!("ulimit -d 200000; RAYON_NUM_THREADS=2 $0 render {words}"), cause);
    }
}

#[test]
fn a_picture_that_outgrows_the_adapter_is_refused_by_name() {
    let shell = Shell::new();
    shell.write("a.ron", SCENE);
    assert_fails(&shell, "$0 render a.ron --size 8192x8192", "bytes of visibility on this adapter");
}
