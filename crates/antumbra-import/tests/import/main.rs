//! Files in, frame data or a clear refusal out.
#![cfg(test)]

mod animations;
mod blob_trees;
#[cfg(any(feature = "draco", feature = "ktx2"))]
mod compression;
mod drawn;
mod extensions;
#[cfg(feature = "fbx")]
mod fbx;
mod flaws;
mod frozen;
mod gltf;
mod limits;
mod materials;
mod models;
#[cfg(feature = "obj")]
mod obj;
#[cfg(feature = "ply")]
mod ply;
mod pointers;
mod scene_files;
mod sdfs;
#[cfg(feature = "stl")]
mod stl;
mod streaming;

use antumbra_data::FrameData;

/// Opens the first of some named files strictly, and returns its frame at its golden time, or the error as it prints.
fn open(files: &[(&str, &[u8])]) -> Result<FrameData, String> {
    let mut scene = drawn::scene_of(&drawn::importer(|importer| importer.strict = true), files)?;
    scene.stage.seek(scene.golden_time);
    Ok(scene.stage.prepare().clone())
}

fn positions(frame: &FrameData) -> Vec<[f64; 3]> {
    let rounded = |number: f64| (number * 1e4).round() / 1e4;
    frame.writes.iter().map(|(_, instance)| instance.pose.position().to_array().map(rounded)).collect()
}

#[track_caller]
fn assert_refused<T>(opened: Result<T, String>, expected: &str) {
    let message = opened.err().unwrap_or_else(|| panic!("it opened, and did not say {expected:?}"));
    assert!(message.contains(expected), "{message:?} does not say {expected:?}");
}
