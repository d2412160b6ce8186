use glam::UVec3;
use wgpu::BufferUsages;

use crate::error::Result;
use crate::recording::{Named, Recorder, Threads};

/// Fills the grids of the trees that are new or were edited.
pub(crate) fn sdf_prune(recorder: &mut Recorder) -> Result<()> {
    let taken = Named::new("sdf_taken", antumbra_gpu::buffer_with(recorder.device, &[0; 32], BufferUsages::STORAGE));
    let (scene, mut stages) = (recorder.scene, Vec::new());
    for (job, threads) in scene.sdf_trees.unpruned().iter().flat_map(|pruning| pruning.stages()) {
        let kernel = recorder.kernel("sdf_prune", "sdf_prune", &[&recorder.uniform("pruning", &job), &taken])?;
        stages.push((kernel, Threads::AtLeast(UVec3::new(threads, 1, 1))));
    }
    recorder.dispatch("sdf_prune", stages.iter().map(|(kernel, threads)| (kernel, *threads)));
    Ok(())
}
