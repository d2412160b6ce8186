use antumbra_data::FrameData;
use antumbra_import::Importer;

use crate::shell::{Shell, in_checkout};

/// Static and moving instances, each with their triangles; and the triangles of the distinct meshes.
fn counts(name: &str) -> ([(usize, usize); 2], usize) {
    let mut scene = Importer::default().open_with(format!("{name}.ron").as_ref(), &antumbra_scenes::read).unwrap();
    scene.stage.seek(scene.golden_time);
    let FrameData { writes, assets, .. } = &*scene.stage.prepare();
    let of = |moving: bool| {
        let instances = writes.iter().filter(|(_, instance)| instance.moving == moving);
        let triangles = instances.map(|(_, instance)| assets.meshes.get(instance.mesh).unwrap().triangles().len());
        (triangles.clone().count(), triangles.sum())
    };
    ([of(false), of(true)], assets.meshes.iter().map(|(_, mesh)| mesh.triangles().len()).sum())
}

#[test]
fn the_town_and_the_swarm_are_frozen() {
    assert_eq!(counts("town"), ([(250_000, 4_419_122), (10_000, 20_000)], 312));
    assert_eq!(counts("swarm"), ([(2, 194), (100_000, 800_000)], 202));
    assert!(counts("beadwork").0[0].1 > 100_000_000);
}

#[test]
fn the_manuals_example_scenes_render() {
    let shell = Shell::new();
    let text = std::fs::read_to_string(in_checkout("docs/scene-format.md")).unwrap();
    let examples: Vec<_> = text.split("```ron").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        shell.write("example.ron", example);
        shell.run("render example.ron --size 64x36", 0);
    }
}
