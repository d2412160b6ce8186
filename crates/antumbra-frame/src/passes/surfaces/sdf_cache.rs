use glam::UVec2;

use crate::error::Result;
use crate::recording::Recorder;

/// Fills the step caches that are out of date. They are in their trees' own space, so no motion outdates one.
pub(crate) fn sdf_cache(recorder: &mut Recorder, threads: UVec2) -> Result<()> {
    recorder.compute("sdf_cache", &[("fill", threads.extend(1))], &[])
}
