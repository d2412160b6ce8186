//! Folders, file formats, videos, and the manual's recipes.

use crate::shell::{SCENE, Shell, in_checkout};
use crate::studio::MODEL;

#[test]
fn a_folder_gives_each_models_own_picture_goes_on_past_a_bad_one_and_can_be_sharded_and_resumed() {
    let shell = Shell::new();
    for (name, text) in
        [("a.ron", SCENE), ("b.glb", "broken"), ("c.RON", MODEL), ("notes.txt", ""), ("deep/d.ron", SCENE)]
    {
        shell.write(&format!("in/{name}"), text);
    }
    std::fs::copy(in_checkout("scenes/files/windmill.glb"), shell.path("in/c.glb")).unwrap();
    let ran = shell.run("render in -o out --size 48x32", 2);
    assert!(ran.stderr.contains("b.glb") && ran.stderr.contains("3 rendered, 0 there already, 1 failed"), "{ran:?}");
    for (model, picture) in [("a.ron", "a.png"), ("c.RON", "c.RON.png"), ("c.glb", "c.glb.png")] {
        shell.run(&format!("render in/{model} --size 48x32 -o alone.png"), 0);
        assert!(shell.bytes("alone.png") == shell.bytes(&format!("out/{picture}")), "{model}");
    }
    let ran = shell.run("render in -o out --size 48x32 --recursive --shard 1/2 --skip-existing", 0);
    assert!(ran.stdout.ends_with("1 rendered, 2 there already, 0 failed\n") && shell.path("out/deep/d.png").exists());
    assert!(shell.run("render in", 2).stderr.contains("give -o a folder"));
}

#[test]
fn a_resumed_sequence_draws_only_what_is_missing_as_it_was() {
    let shell = Shell::new();
    shell.write("a.ron", SCENE);
    let words = "render a.ron --size 32x18 --frames 3 --fps 2 --skip-existing";
    shell.run(words, 0);
    std::fs::rename(shell.path("a-0001.png"), shell.path("was.png")).unwrap();
    assert_eq!(shell.run(words, 0).stdout, "a-0001.png\n");
    assert!(shell.bytes("a-0001.png") == shell.bytes("was.png"));
}

#[test]
fn each_format_holds_the_picture_and_a_png_says_that_it_is_srgb() {
    let shell = Shell::new();
    shell.write("a.ron", MODEL);
    ["png", "JPEG", "webp", "gif"]
        .iter()
        .for_each(|it| _ = shell.run(&format!("render a.ron --size 96x54 --background white -o a.{it}"), 0));
    let png = shell.picture("a.png");
    assert!(shell.bytes("a.png").windows(4).any(|chunk| chunk == b"sRGB") && shell.picture("a.webp") == png);
    let error =
        |other: &[u8]| png.iter().zip(other).map(|(a, &b)| f64::from(a.abs_diff(b))).sum::<f64>() / png.len() as f64;
    assert!(shell.bytes("a.JPEG").starts_with(&[0xff, 0xd8]) && error(&shell.picture("a.JPEG")) < 1.0);
    let frames = gif_frames(&shell, "a.gif");
    assert!(error(&frames[0].buffer) < 1.0 && frames[0].buffer[..4] == [255; 4]);

    shell.run("render a.ron --size 48x27 --turntable --frames 6 --fps 30 -o turn.gif", 0);
    let frames = gif_frames(&shell, "turn.gif");
    assert!(frames.iter().map(|frame| frame.delay).eq([3, 4, 3, 3, 4, 3]) && frames[0].buffer != frames[1].buffer);
}

fn gif_frames(shell: &Shell, name: &str) -> Vec<gif::Frame<'static>> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    options.read_info(&*shell.bytes(name)).unwrap().into_iter().map(Result::unwrap).collect()
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_that_is_missing_or_fails_is_reported_and_leaves_the_old_video() {
    let shell = Shell::new();
    shell.write("a.mp4", "old");
    shell.write("bin/ffmpeg", "#!/bin/sh\necho no such codec >&2\nexit 1\n");
    for (path, cause) in [("/nowhere", "needs ffmpeg on the PATH"), ("$PWD/bin", "ffmpeg failed: no such codec")] {
        let (status, ran) = shell
            .script(&format!("chmod +x bin/ffmpeg; PATH={path} $0 render orrery --size 32x18 --frames 2 -o a.mp4"));
        assert!(status == Some(2) && ran.stderr.contains(cause) && shell.bytes("a.mp4") == b"old", "{ran:?}");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs ffmpeg, which .ci/run installs"]
fn a_video_has_the_sequences_frames_in_order_and_in_their_colours() {
    let shell = Shell::new();
    shell.write("a.ron", MODEL);
    let words = "render a.ron --size 96x54 --turntable --frames 5 --background 3080c0";
    shell.run(words, 0);
    for video in ["a.mp4", "a.webm"] {
        shell.run(&format!("{words} -o {video}"), 0);
        shell.script(&format!("ffmpeg -y -i {video} -f rawvideo -pix_fmt rgba frames"));
        let frames = shell.bytes("frames");
        assert_eq!(frames.len(), 5 * 96 * 54 * 4);
        for (number, frame) in frames.chunks(96 * 54 * 4).enumerate() {
            let expected = shell.picture(&format!("a-000{number}.png"));
            assert!(
                frame.iter().zip(&*expected).map(|(a, &b)| u32::from(a.abs_diff(b))).sum::<u32>()
                    < 3 * frame.len() as u32
            );
        }
    }
}

/// They run smaller, and on a model of our own.
#[cfg(unix)]
#[test]
#[ignore = "needs ffmpeg, which .ci/run installs"]
fn the_manuals_recipes_run() {
    let (shell, manual) = (Shell::new(), std::fs::read_to_string(in_checkout("docs/recipes.md")).unwrap());
    let blocks = |language: &str| {
        manual
            .split(&format!("```{language}"))
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    shell.write("views.json", &blocks("json")[0]);
    shell.script(&format!(
        "mkdir models && cp '{}' model.glb && cp model.glb models",
        in_checkout("scenes/files/windmill.glb")
    ));
    for recipe in blocks("sh") {
        let smaller = |pair: &[&str]| match pair[0] {
            "--size" => "32x32".to_owned(),
            "--frames" => "3".to_owned(),
            _ => pair[1].to_owned(),
        };
        let words: Vec<_> = recipe.split_whitespace().filter(|&word| word != "\\").collect();
        let (status, ran) =
            shell.script(&format!("$0 {}", words.windows(2).map(smaller).collect::<Vec<_>>().join(" ")));
        assert_eq!(status, Some(0), "{recipe}: {ran:?}");
    }
    assert!(
        ["shot.png", "turntable.mp4", "thumbnails/model.jpg", "view-0002.passes.exr"]
            .iter()
            .all(|file| shell.path(file).exists())
    );
}
