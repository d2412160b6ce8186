//! `--lighting path`, and the options around it.

use crate::shell::{SCENE, Shell};

const PATHS: &str = "render a.ron --size 48x32 --lighting path";

fn with_scene() -> Shell {
    let shell = Shell::new();
    shell.write("a.ron", SCENE);
    shell
}

fn radiances(shell: &Shell, more: &str) -> Vec<f32> {
    shell.run(&format!("{PATHS} {more} -o a.exr"), 0);
    image::open(shell.path("a.exr")).unwrap().into_rgb32f().into_raw()
}

fn error(picture: &[f32], truth: &[f32]) -> f32 {
    picture.iter().zip(truth).map(|(a, b)| (a - b).powi(2)).sum()
}

#[test]
fn one_command_gives_one_file_and_a_scene_or_a_goldens_settings_can_ask_for_paths() {
    let shell = with_scene();
    shell.run(&format!("{PATHS} --accumulate 20 --bounces 3 -o asked.png"), 0);
    shell.write(
        "own.ron",
        &SCENE.replace("version: 1,", "version: 1, lighting: Path, bounces: 3, effects: (accumulate: 20),"),
    );
    shell.run("render own.ron --size 48x32", 0);
    shell.write(
        "goldens/settings.ron",
        r#"(version: 1, scenes: {"a": (size: (48, 32), lighting: "path", accumulate: 20, bounces: 3)})"#,
    );
    shell.run("golden bless a.ron", 0);
    shell.run("golden check a.ron", 0);
    shell.run("render own.ron --size 48x32 --lighting direct -o direct.png", 0);
    let [asked, own, golden, direct] =
        ["asked.png", "own.png", &format!("goldens/{}/a.png", crate::shell::class()), "direct.png"]
            .map(|name| shell.bytes(name));
    assert!(asked == own && asked == golden && asked != direct);
}

#[test]
fn an_option_that_would_do_nothing_is_refused_by_name() {
    let shell = with_scene();
    for (words, cause) in [
        ("--bounces 4", "--bounces needs --lighting path"),
        ("--fstop f/2", "--fstop needs --lighting path"),
        ("--lighting path --focus 3", "--focus needs --fstop"),
        ("--lighting path --clamp -1", "expected a number from 0"),
        ("--shutter 2", "from 0 to 1"),
    ] {
        assert!(shell.run(&format!("render a.ron {words}"), 2).stderr.contains(cause), "{words}");
    }
}

#[test]
fn a_time_limit_that_has_passed_leaves_one_sample_and_a_whole_picture() {
    let shell = with_scene();
    assert!(
        shell
            .run(&format!("{PATHS} --time-limit 0.000001 --accumulate 99 --stats s.json"), 0)
            .stderr
            .contains("after 1 of 99")
    );
    shell.run(&format!("{PATHS} --accumulate 1 -o one.png"), 0);
    assert!(shell.json("s.json")["path_samples"] == 1 && shell.bytes("a.png") == shell.bytes("one.png"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_keeps_the_picture_so_far() {
    use std::io::BufRead;
    use std::process::{Command, Stdio};

    let shell = with_scene();
    let mut command = Command::new(env!("CARGO_BIN_EXE_antumbra"));
    shell.inside(command.args(PATHS.split(' ')).args(["--accumulate", "65535"])).env("RUST_LOG", "antumbra=debug");
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = std::io::BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.contains("compiling gather")).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(lines.filter(|line| line.contains("stopped after")).count(), 1);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(shell.picture("a.png").pixels().all(|pixel| pixel[2] > 0));
}

#[test]
fn an_open_shutter_gives_the_mean_of_the_moments_that_it_spans() {
    let shell = with_scene();
    let still = |time: f64| {
        radiances(&shell, &format!("--eye 0,3,9 --target 0,1,0 --denoise off --accumulate 32 --time {time}"))
    };
    let moments = [0.125, 0.375, 0.625, 0.875].map(still);
    let mean: Vec<_> =
        (0..moments[0].len()).map(|at| moments.iter().map(|moment| moment[at]).sum::<f32>() / 4.0).collect();
    let blurred = radiances(&shell, "--eye 0,3,9 --target 0,1,0 --denoise off --accumulate 64 --fps 1 --shutter 1");
    assert!(moments.iter().all(|moment| 3.0 * error(&blurred, &mean) < error(moment, &mean)));
}

#[cfg(unix)]
#[test]
fn a_missing_open_image_denoise_is_met_with_how_to_install_it() {
    let (status, ran) = with_scene().script(&format!("ANTUMBRA_OIDN=./none.so $0 {PATHS} --denoise oidn"));
    assert!(status == Some(2) && ran.stderr.contains("conda install -c conda-forge openimagedenoise"), "{ran:?}");
}

#[test]
#[ignore = "needs Open Image Denoise, which .ci/run installs"]
fn open_image_denoise_takes_most_of_the_noise_out() {
    let shell = with_scene();
    let [truth, raw, denoised] = ["512 --denoise off", "4 --denoise off", "4 --denoise oidn"]
        .map(|words| radiances(&shell, &format!("--eye 0,9,9 --target 0,0,0 --fov 12 --accumulate {words}")));
    assert!(3.0 * error(&denoised, &truth) < error(&raw, &truth));
}
