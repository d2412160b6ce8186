use antumbra_import::Importer;
use glam::DVec3;

#[test]
fn a_scene_of_format_version_1_opens_whole_with_the_same_chances() {
    let mut importer = Importer::default();
    importer.custom_wgsl = true;
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tools/fixtures/version-1/scene.ron");
    let mut scene = importer.open(path.as_ref()).unwrap();
    assert_eq!((scene.golden_time, scene.dynamic_capacity, scene.effects.sdf_glow), (1.5, Some(50), true));
    scene.stage.seek(scene.golden_time);
    let frame = scene.stage.prepare();
    let counts = [frame.writes.len(), frame.moving().count(), frame.lights.len(), frame.sdfs.len()];
    assert_eq!((counts, frame.assets.textures.iter().count(), frame.exposure), ([22, 11, 4, 3], 10, -0.5));
    let corners = frame.writes.iter().map(|(_, it)| it.pose.position() + it.pose.basis.as_dmat3() * DVec3::ONE);
    let sum: DVec3 = corners.sum();
    assert!(sum.abs_diff_eq(DVec3::new(10.234, 39.399, -24.704), 1e-3), "{sum}");
}
