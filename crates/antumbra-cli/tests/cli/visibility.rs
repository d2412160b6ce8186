use antumbra_frame::{Options, Renderer, Settings};
use antumbra_import::Importer;

use crate::shell::{Shell, class, has_ray_queries};

/// The share of pixels that differ by more than eight steps.
fn differing(shell: &Shell, words: &str) -> f64 {
    let [rasterized, traced] = ["raster", "traced"].map(|visibility| {
        shell.run(
            &format!(
                "render {words} --lighting direct --accumulate 1 --visibility {visibility} --stats s.json -o a.png"
            ),
            0,
        );
        assert!(shell.json("s.json")["visibility"] == visibility || shell.json("s.json")["static_instances"] == 0);
        shell.picture("a.png")
    });
    let is_apart = |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 8);
    rasterized.pixels().zip(traced.pixels()).filter(is_apart).count() as f64
        / f64::from(traced.width() * traced.height())
}

/// The rasterizer snaps corners to a 256th of a pixel, which hands a sample on an edge to the other side.
fn traced_visibility_gives_the_rasterizers_picture(scenes: impl Iterator<Item = &'static str>, samples: u32) {
    let shell = Shell::new();
    for (scene, index) in scenes.zip(0..) {
        // The scenes take turns with the tracers.
        let tracer = if index % 2 == 1 && has_ray_queries() { "ray-query" } else { "compute" };
        let words = format!("{scene} --size 256x144 --samples {samples} --tracer {tracer}");
        let share = differing(&shell, &words);
        println!("{words}: {share}");
        assert!(share < 0.01, "{words}: {share}");
    }
}

#[test]
fn traced_visibility_draws_half_of_the_reference_scenes_as_the_rasterizer_does_with_four_samples() {
    traced_visibility_gives_the_rasterizers_picture(antumbra_scenes::all().map(|it| it.name).step_by(2), 4);
}

#[test]
fn traced_visibility_draws_the_other_half_as_the_rasterizer_does_with_one_sample() {
    traced_visibility_gives_the_rasterizers_picture(antumbra_scenes::all().map(|it| it.name).skip(1).step_by(2), 1);
}

#[test]
fn a_dense_scene_is_traced_unasked_and_lavapipe_takes_the_compute_tracer() {
    let shell = Shell::new();
    shell.run("render beadwork --size 64x36 --stats s.json", 0);
    assert_eq!(shell.json("s.json")["visibility"], "traced");
    if class() == "lavapipe" {
        shell.run("render orrery --size 64x36 --stats s.json", 0);
        assert_eq!([&shell.json("s.json")["visibility"], &shell.json("s.json")["tracer"]], ["raster", "compute"]);
    }
}

#[test]
fn a_renderer_that_has_met_what_is_despawned_later_draws_as_one_that_never_did() {
    let antumbra_gpu::Gpu { device, queue, .. } = antumbra_gpu::testing::open();
    let open =
        |name: &str| Importer::default().open_with(format!("{name}.ron").as_ref(), &antumbra_scenes::read).unwrap();
    let despawning: Vec<_> = antumbra_scenes::all().filter(|scene| open(scene.name).has_despawns).collect();
    assert!(!despawning.is_empty());
    for reference in despawning {
        let [fresh, seasoned] = [false, true].map(|has_met| {
            let (mut scene, options) = (open(reference.name), Options::default());
            let mut renderer = Renderer::new(&device, &queue, Settings::default()).unwrap();
            let target = renderer.create_target([320, 180]).unwrap();
            if has_met {
                renderer.skip(scene.stage.prepare(), &options).unwrap();
            }
            scene.stage.seek(scene.golden_time);
            renderer.render(scene.stage.prepare(), &target, &options).unwrap();
            antumbra_gpu::read_texture(&device, &queue, &target).unwrap()
        });
        assert!(fresh == seasoned, "{}", reference.name);
    }
}
