//! Each target returns whether its input was accepted, and panics at a fault.

use std::io;
use std::path::Path;

use antumbra_import::{Importer, Scene};
use antumbra_sdf::{Bounds, Compiler, Node, Techniques};
use glam::Vec3;
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// The only files that an input can name.
pub(crate) fn fixture(path: &Path) -> io::Result<Vec<u8>> {
    Ok(match path.to_str() {
        Some("scene.ron") => include_bytes!("../../fixtures/version-1/scene.ron").into(),
        Some("model.gltf") => include_bytes!("../../fixtures/version-1/model.gltf").into(),
        Some("blob-tree.json") => include_bytes!("../../fixtures/version-1/blob-tree.json").into(),
        Some("texels.png") => include_bytes!("../../fixtures/version-1/texels.png").into(),
        Some("model.obj") => include_bytes!("../seeds/model.obj").into(),
        Some("model.mtl") => include_bytes!("../seeds/model.mtl").into(),
        Some("model.stl") => include_bytes!("../seeds/model.stl").into(),
        Some("model.ply") => include_bytes!("../seeds/model.ply").into(),
        Some("model.fbx") => include_bytes!("../seeds/model.fbx").into(),
        Some("pointers.gltf") => include_bytes!("../seeds/pointers.gltf").into(),
        Some("draco.gltf") => include_bytes!("../seeds/draco.gltf").into(),
        Some("mesh.drc") => include_bytes!("../seeds/mesh.drc").into(),
        Some("image.ktx2") => include_bytes!("../seeds/image.ktx2").into(),
        _ => return Err(io::ErrorKind::NotFound.into()),
    })
}

fn open(name: &str, bytes: &[u8]) -> Option<Scene> {
    open_through(name, name, bytes)
}

/// Opens `first`, while the file called `name` holds these bytes.
fn open_through(first: &str, name: &str, bytes: &[u8]) -> Option<Scene> {
    let mut importer = Importer::default();
    (importer.thrift, importer.custom_wgsl) = (1000, true);
    let read = |path: &Path| {
        let bytes = if path == name { bytes.to_vec() } else { fixture(path)? };
        // `draco.gltf` gives its buffer a length that suits any input.
        let padding = if path == "mesh.drc" { 1 << 16 } else { 0 };
        Ok([bytes, vec![0; padding]].concat())
    };
    importer.open_with(first.as_ref(), &read).ok()
}

fn play(mut scene: Scene) {
    for seconds in [scene.golden_time, 0.7] {
        scene.stage.seek(seconds);
        let frame = scene.stage.prepare();
        for (_, instance) in &frame.writes {
            assert!(
                frame.assets.meshes.get(instance.mesh).and(frame.assets.materials.get(instance.material)).is_some()
            );
        }
        for (mesh, shape) in &frame.deformations {
            assert!(frame.assets.meshes.get(*mesh).map(|mesh| mesh.deformed(shape)).is_some());
        }
    }
}

pub(crate) fn scene(bytes: &[u8]) -> bool {
    open("input.ron", bytes).map(play).is_some()
}

pub(crate) fn gltf(bytes: &[u8]) -> bool {
    open("input.gltf", bytes).map(play).is_some()
}

pub(crate) fn obj(bytes: &[u8]) -> bool {
    open("input.obj", bytes).map(play).is_some()
}

pub(crate) fn stl(bytes: &[u8]) -> bool {
    open("input.stl", bytes).map(play).is_some()
}

pub(crate) fn ply(bytes: &[u8]) -> bool {
    open("input.ply", bytes).map(play).is_some()
}

pub(crate) fn fbx(bytes: &[u8]) -> bool {
    open("input.fbx", bytes).map(play).is_some()
}

pub(crate) fn mtl(bytes: &[u8]) -> bool {
    part_of("model.obj", "model.mtl", bytes)
}

pub(crate) fn draco(bytes: &[u8]) -> bool {
    part_of("draco.gltf", "mesh.drc", bytes)
}

pub(crate) fn ktx2(bytes: &[u8]) -> bool {
    part_of("draco.gltf", "image.ktx2", bytes)
}

/// A model opens without a part that is broken, so that part is accepted only if there is no warning.
fn part_of(model: &str, part: &str, bytes: &[u8]) -> bool {
    open_through(model, part, bytes).is_some_and(|scene| {
        let is_whole = scene.warnings.is_empty();
        play(scene);
        is_whole
    })
}

pub(crate) fn blob_tree(bytes: &[u8]) -> bool {
    open("input.json", bytes).map(generate_all).is_some()
}

/// The trees come from a scene file, which has words for every node.
pub(crate) fn sdf(bytes: &[u8]) -> bool {
    open("input.ron", bytes).map(generate_all).is_some()
}

/// A user's own WGSL may be anything, and the CPU cannot evaluate it, so trees that hold any are left out.
fn generate_all(scene: Scene) {
    let trees = scene.stage.assets().sdfs.iter().map(|(_, sdf)| sdf.tree());
    trees.filter(|tree| !format!("{tree:?}").contains("CustomShape")).take(2).for_each(generate);
}

fn generate(tree: &Node) {
    assert!(!tree.distance(Vec3::new(0.1, 0.2, 0.3)).is_nan());
    if let Bounds::Box { min, max } = tree.bounds() {
        assert!(min.is_finite() && max.is_finite());
    }
    assert_valid(&tree.to_wgsl("fuzz").expect("the prefix is a name"));
    let mut unpruned = Techniques::default();
    // Filling a grid takes a thousand times as long as all the rest.
    unpruned.pruning = false;
    for techniques in [unpruned, Techniques::NONE] {
        let mut compiler = Compiler::default();
        compiler.techniques = techniques;
        let program = compiler.compile([tree]);
        assert!(program.numbers().iter().all(|row| row.is_finite()));
        assert_valid(&format!("@group(0) @binding(0) var<storage> sdf_numbers: array<vec4f>;\n{}", program.wgsl()));
    }
}

fn assert_valid(wgsl: &str) {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    if let Err(error) = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module) {
        panic!("{}", error.emit_to_string(wgsl));
    }
}
