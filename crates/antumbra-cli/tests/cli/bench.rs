use crate::shell::{SCENE, Shell, class, has_ray_queries, in_checkout};

/// Counters do not depend on the size, so these runs are small. Lavapipe's baselines were recorded with them.
const QUICK: &str = "--size 64x36 --samples 1 --frames 3";
/// A baseline of another size holds a run to its counters alone, so that no test depends on a time.
const OTHER_SIZE: &str = "--size 96x54 --samples 1 --frames 3";

fn reference_baselines_hold(tracer: &str) {
    let names: Vec<_> = antumbra_scenes::all().map(|scene| scene.name).collect();
    let (shell, bench) = (Shell::new(), format!("bench {} --tracer {tracer}", names.join(" ")));
    let (folder, compared) = if class() == "lavapipe" {
        (in_checkout("baselines"), "compared counters, memory with")
    } else {
        antumbra_gpu::testing::say_untested("the stored budgets, which are lavapipe's; two runs are compared instead");
        shell.run(&format!("{bench} {OTHER_SIZE} --record"), 0);
        ("baselines".to_owned(), "compared counters with")
    };
    let ran = shell.run_with(&format!("{bench} {QUICK} --check"), &["--dir", &folder], 0);
    assert_eq!(ran.stdout.matches(compared).count(), names.len());
}

#[test]
fn every_reference_scene_is_within_its_budgets_with_ray_queries() {
    if has_ray_queries() {
        reference_baselines_hold("ray-query");
    }
}

#[test]
fn every_reference_scene_is_within_its_budgets_with_the_compute_tracer() {
    reference_baselines_hold("compute");
}

#[test]
fn the_orrery_uploads_its_five_movers_its_five_lights_and_the_frames_constants() {
    let shell = Shell::new();
    let instance_bytes = if class().starts_with("metal") { 72 } else { 64 };
    let querying = has_ray_queries().then_some(("ray-query", 5 * instance_bytes));
    for (tracer, tlas_bytes) in querying.into_iter().chain([("compute", 5 * 64 + 28)]) {
        shell.run(&format!("bench orrery {QUICK} --tracer {tracer} --stats stats.json"), 0);
        let stats = shell.json("stats.json");
        assert_eq!(stats["uploaded_bytes"], 5 * 80 + tlas_bytes + 5 * 64 + 208);
        assert_eq!([&stats["static_instances"], &stats["moving_instances"]], [0, 5]);
        assert!(stats["gpu_ms"]["dynamic_tlas"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn a_steady_frame_allocates_no_more_for_thousands_of_instances_than_for_two() {
    let shell = Shell::new();
    let [few, many] = [1, 3000].map(|count| {
        let copies = format!("(repeat: Scatter(count: {count}, size: (9, 9, 9)), mesh:");
        shell.write("balls.ron", &SCENE.replace("(mesh:", &copies).replace("radius: 1", "radius: 1, segments: 4"));
        shell.run(&format!("bench balls.ron {QUICK} --tracer compute --stats stats.json"), 0);
        shell.json("stats.json")["allocations"].as_u64().unwrap()
    });
    assert!(few > 0 && many < few + 30, "{few} and {many}");
}

#[test]
fn a_check_fails_without_a_baseline_and_when_a_scene_uploads_more() {
    let shell = Shell::new();
    shell.write("ball.ron", SCENE);
    let bench = |flag: &str, status| shell.run(&format!("bench ball.ron {QUICK} {flag}"), status).stdout;
    assert!(bench("--check", 1).contains("missing baseline"));
    shell.run(&format!("bench ball.ron {OTHER_SIZE} --record"), 0);
    bench("--check", 0);
    shell.write("ball.ron", &SCENE.replace("\"floor\")", "\"floor\", motion: [Spin(period: 9)])"));
    assert!(bench("--check", 1).contains("instance_writes is 2, over its budget of 1"));
}

#[test]
fn an_a_b_run_prints_a_ratio_for_each_stage_that_both_sides_have() {
    let shell = Shell::new();
    let ran =
        shell.run_with(&format!("bench orrery {QUICK} --trace trace.json"), &["--versus", "--disable shadows"], 0);
    let (_, ratios) = ran.stdout.split_once("B/A").unwrap();
    assert!(ratios.contains("visibility") && !ratios.contains("shadow_mask"), "{ratios}");
    let trace = shell.json("trace.json");
    assert_eq!(trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["name"] == "shade").count(), 3);
}

#[test]
fn a_ceiling_needs_no_baseline_and_fails_when_it_is_passed_or_its_figure_is_not_measured() {
    let shell = Shell::new();
    shell.write("ball.ron", SCENE);
    let bench = |ceilings: &str, status| shell.run(&format!("bench ball.ron {QUICK} --ceiling {ceilings}"), status);
    assert_eq!(bench("instance_writes=1,gpu_ms.frame=1e6", 0).stdout.matches("within its ceiling").count(), 2);
    let stdout = bench("instance_writes=0,gpu_ms.frame=0,gpu_ms.farme=1e6", 1).stdout;
    assert_eq!(["over its ceiling", "not measured"].map(|words| stdout.matches(words).count()), [2, 1]);
    for invalid in ["instance_write=1", "gpu_ms=1", "scene=1", "gpu_ms.frame=NaN", "gpu_ms.frame=-1", "gpu_ms.frame"] {
        assert!(bench(invalid, 2).stderr.contains("expected a"));
    }
}

#[test]
fn a_run_that_draws_something_else_cannot_replace_a_scenes_baseline() {
    for flag in ["--quality good", "--sdf-form data", "--ground shadow", "--lighting path"] {
        assert!(Shell::new().run(&format!("bench orrery --record {flag}"), 2).stderr.contains("cannot be used with"));
    }
}
