use crate::shell::{SCENE, Shell, class, has_ray_queries, in_checkout};

fn reference_goldens_hold(tracer: &str) {
    let report = format!("{}/golden-report-{tracer}.html", env!("CARGO_TARGET_TMPDIR"));
    let more = ["--dir", &in_checkout("goldens"), "--report", &report];
    let has_own = std::path::Path::new(&in_checkout("goldens")).join(class()).exists();
    if !has_own {
        antumbra_gpu::testing::say_untested(&format!("exact pixels, as {} has no goldens of its own", class()));
    }
    let against = if has_own { "" } else { " --against lavapipe" };
    let ran = Shell::new().run_with(&format!("golden check --tracer {tracer}{against}"), &more, 0);
    assert_eq!(ran.stdout.lines().filter(|line| line.starts_with("ok ")).count(), antumbra_scenes::all().count());
}

#[test]
fn every_reference_scene_matches_its_golden_with_ray_queries() {
    if has_ray_queries() {
        reference_goldens_hold("ray-query");
    }
}

#[test]
fn every_reference_scene_matches_its_golden_with_the_compute_tracer() {
    reference_goldens_hold("compute");
}

#[test]
fn a_golden_is_bit_for_bit_what_render_writes_in_another_run() {
    let shell = Shell::new();
    shell.run("golden bless courtyard", 0);
    shell.run("render courtyard --size 640x360", 0);
    assert!(shell.bytes("courtyard.png") == shell.bytes(&format!("goldens/{}/courtyard.png", class())));
}

#[test]
fn a_users_folder_fails_when_a_golden_is_missing_wrong_or_orphaned() {
    let shell = Shell::new();
    shell.write("mine/a.ron", SCENE);
    assert!(shell.run("golden check mine", 1).stdout.contains("missing golden"));
    shell.run("golden bless mine", 0);
    shell.run("golden check mine --report passed.html", 0);
    assert!(!shell.path("passed.html").exists());

    shell.write("mine/a.ron", &SCENE.replace("(0, 2, 0)", "(0, 2.01, 0)"));
    assert!(shell.run("golden check mine/a.ron --report failed.html", 1).stdout.contains("by more than a step"));
    assert!(shell.path("failed.html").exists());

    std::fs::rename(shell.path("mine/a.ron"), shell.path("mine/b.ron")).unwrap();
    assert!(shell.run("golden bless mine", 1).stdout.contains("orphaned golden"));
    let [a, b] = ["a", "b"].map(|name| format!("goldens/{}/{name}.png", class()));
    shell.run(&format!("diff {a} {a}"), 0);
    shell.run(&format!("diff {a} {b}"), 1);
    shell.run(&format!("diff {a} {b} --steps 255"), 0);
}

#[test]
fn diff_tells_two_radiances_above_white_apart() {
    let shell = Shell::new();
    for (name, radiance) in [("dim.exr", 2.9), ("bright.exr", 266.0)] {
        image::Rgb32FImage::from_pixel(4, 4, image::Rgb([radiance; 3])).save(shell.path(name)).unwrap();
    }
    shell.run("diff dim.exr dim.exr", 0);
    assert!(shell.run("diff dim.exr bright.exr --report report.html", 1).stdout.contains("16 by more than a step"));
    shell.run("diff dim.exr gone.exr --report report.html", 2);
    assert!(!shell.path("report.html").exists());
}
