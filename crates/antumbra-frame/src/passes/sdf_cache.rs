use crate::error::Result;
use crate::recording::Recorder;

/// Fills the step caches that are out of date. They are in their trees' own space, so no motion outdates one.
pub(super) fn sdf_cache(recorder: &mut Recorder) -> Result<()> {
    match recorder.scene.sdfs.trees().unfilled_cells() {
        Some(threads) => recorder.compute("sdf_cache", &[("fill", threads.extend(1))], &[]),
        None => Ok(()),
    }
}
