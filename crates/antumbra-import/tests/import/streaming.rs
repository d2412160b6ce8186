//! What comes into a world that already runs, and goes again.

use antumbra_import::Importer;
use antumbra_world::{Stage, Transform};

use crate::open;

#[test]
fn a_model_from_another_thread_is_spawned_many_times_and_leaves_nothing_behind() {
    let mut stage = Stage::default();
    let counts = |stage: &Stage| {
        let assets = stage.assets();
        [assets.meshes.iter().count(), assets.materials.iter().count(), assets.textures.iter().count()]
    };
    let [mut mill, mut octopus] = ["windmill", "octopus"].map(|name| {
        let path = format!("{}/../../scenes/files/{name}.glb", env!("CARGO_MANIFEST_DIR"));
        std::thread::spawn(move || Importer::default().load(path.as_ref())).join().unwrap().unwrap().add_to(&mut stage)
    });
    let loaded = counts(&stage);
    mill.spawn(&mut stage, Transform::default(), None).unwrap();
    let copies = [None, Some("curl")].map(|clip| octopus.spawn(&mut stage, Transform::default(), clip).unwrap());
    assert!(octopus.spawn(&mut stage, Transform::default(), Some("fly")).unwrap_err().to_string().contains("curl"));
    let frame = stage.prepare();
    let materials = frame
        .writes
        .iter()
        .map(|(_, it)| *frame.assets.meshes.get(it.mesh).and(frame.assets.materials.get(it.material)).unwrap());
    let textures: Vec<_> = materials.filter_map(|material| material.maps.color).collect();
    assert!(!textures.is_empty() && textures.iter().all(|map| frame.assets.textures.get(map.texture).is_some()));
    let instances = frame.writes.len();
    assert!(frame.deformations.len() >= 16);

    stage.world_mut().despawn(copies[0]);
    octopus.despawn(&mut stage, copies[1]);
    assert_eq!(counts(&stage), loaded);
    [mill, octopus].into_iter().for_each(|prefab| prefab.unload(&mut stage));
    assert_eq!((counts(&stage), stage.prepare().removals.len()), ([0; 3], instances));
}

#[test]
fn nodes_and_their_meshes_are_there_only_within_their_distance_of_the_camera() {
    let text = r#"(version: 1, camera: [(eye: (0, 0, 0), target: (0, 0, -1)), (time: 1, eye: (100, 0, 0), target: (100, 0, -1))],
        meshes: {"ball": Sphere(radius: 1), "ring": Torus(radius: 1, tube: 0.1)},
        nodes: [(within: 9, casts_shadow: false, children: [(mesh: "ball"), (mesh: "ball", visible: false)]), (mesh: "ring", at: (99, 0, 0), within: 9)])"#;
    let mut stage = Importer::default().open_with("a.ron".as_ref(), &|_| Ok(text.into())).unwrap().stage;
    let seen = [0.0, 0.5, 1.0, 0.0].map(|seconds| {
        stage.seek(seconds);
        let frame = stage.prepare();
        let mut rays: Vec<_> = frame.writes.iter().map(|(_, it)| (it.casts_shadow, it.is_visible)).collect();
        rays.sort_unstable();
        (rays, frame.removals.len(), frame.assets.meshes.iter().count())
    });
    let balls = vec![(false, false), (false, true)];
    assert_eq!(seen, [(balls.clone(), 0, 1), (vec![], 2, 0), (vec![(true, true)], 0, 1), (balls, 1, 1)]);
    assert!(open(&[("a.ron", b"(version: 1, nodes: [(within: 1)])")]).unwrap_err().contains("`camera`"));
}
