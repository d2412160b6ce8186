//! Refuses a frame before any of it is taken in.

use antumbra_data::{Deformation, FrameData, Instance, Slot};
use antumbra_gpu::{GpuError, LEAST_SHARE};
use rayon::prelude::*;

use crate::RenderError::{Repeated, Stale, Unsound};
use crate::error::Result;
use crate::{Options, Renderer};

pub(crate) fn check_options(options: &Options) -> Result<()> {
    if options.path.clamp >= 0.0 { Ok(()) } else { Err(Unsound("the paths' clamp".to_owned())) }
}

pub(crate) fn check(frame: &FrameData) -> Result<()> {
    GpuError::check_limit("lights", frame.lights.len() as u64, Renderer::MAX_LIGHTS as u64)?;
    GpuError::check_limit("SDF objects", frame.sdfs.len() as u64, Renderer::MAX_SDF_OBJECTS as u64)?;
    if !(frame.camera.is_sound() && frame.exposure.exp2().is_normal()) {
        return Err(Unsound("the camera".to_owned()));
    }
    if !frame.sky.is_sound() {
        return Err(Unsound("the sky".to_owned()));
    }
    if let Some(index) = frame.lights.iter().position(|light| !light.is_sound()) {
        return Err(Unsound(format!("light {index}")));
    }
    check_sdfs(frame)?;
    check_deformations(frame)?;
    check_writes(frame)
}

fn check_sdfs(FrameData { sdfs, assets, .. }: &FrameData) -> Result<()> {
    for (index, (id, pose)) in sdfs.iter().enumerate() {
        if !pose.is_sound() {
            return Err(Unsound(format!("the transform of SDF object {index}")));
        }
        if !assets.sdfs.get(*id).is_some_and(|sdf| sdf.materials().iter().all(|&id| assets.materials.get(id).is_some()))
        {
            return Err(Stale(format!("SDF object {index}")));
        }
    }
    Ok(())
}

fn check_deformations(frame: &FrameData) -> Result<()> {
    for (mesh, Deformation { joints, weights, .. }) in &frame.deformations {
        let what = || format!("the deformation of mesh {}", mesh.index());
        if !(joints.iter().all(|joint| joint.is_finite()) && weights.iter().all(|weight| weight.is_finite())) {
            return Err(Unsound(what()));
        }
        frame.assets.meshes.get(*mesh).ok_or_else(|| Stale(what()))?;
    }
    Ok(())
}

fn check_writes(FrameData { writes, assets, .. }: &FrameData) -> Result<()> {
    let fault = |(slot, instance): &(Slot, Instance)| {
        let what = || format!("the instance in slot {}", slot.0);
        if slot.0 >= Slot::LIMIT || !instance.pose.is_sound() {
            return Some(Unsound(what()));
        }
        assets.meshes.get(instance.mesh).and(assets.materials.get(instance.material)).is_none().then(|| Stale(what()))
    };
    // Writes in order, as they should come, are checked in one pass.
    let is_plain =
        |index: usize| fault(&writes[index]).is_none() && (index == 0 || writes[index - 1].0 < writes[index].0);
    if (0..writes.len()).into_par_iter().with_min_len(LEAST_SHARE).all(is_plain) {
        return Ok(());
    }
    let mut slots: Vec<_> = writes.iter().map(|(slot, _)| *slot).collect();
    slots.sort_unstable();
    let repeat = slots.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| Repeated(pair[0]));
    writes.iter().find_map(fault).or(repeat).map_or(Ok(()), Err)
}
