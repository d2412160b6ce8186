//! Files in, frame data or a clear refusal out.
#![cfg(test)]

mod animations;
mod blob_trees;
mod extensions;
mod frozen;
mod gltf;
mod limits;
mod models;
mod scene_files;
mod sdfs;

use std::io::ErrorKind;
use std::path::Path;

use antumbra_data::FrameData;
use antumbra_import::Importer;

/// Opens the first of some named files, and returns its frame at its golden time, or the error as it prints.
fn open(files: &[(&str, &[u8])]) -> Result<FrameData, String> {
    let read = |path: &Path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, bytes)| bytes.to_vec()).ok_or(ErrorKind::NotFound.into())
    };
    let mut scene = Importer::default().open_with(files[0].0.as_ref(), &read).map_err(|error| error.to_string())?;
    scene.stage.seek(scene.golden_time);
    Ok(scene.stage.prepare().clone())
}

fn positions(frame: &FrameData) -> Vec<[f64; 3]> {
    let rounded = |number: f64| (number * 1e4).round() / 1e4;
    frame.writes.iter().map(|(_, instance)| instance.pose.position().to_array().map(rounded)).collect()
}

#[track_caller]
fn assert_refused(opened: Result<FrameData, String>, expected: &str) {
    let message = opened.err().unwrap_or_else(|| panic!("it opened, and did not say {expected:?}"));
    assert!(message.contains(expected), "{message:?} does not say {expected:?}");
}
