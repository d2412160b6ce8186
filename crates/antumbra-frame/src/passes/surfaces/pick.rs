use antumbra_data::{SdfId, Slot};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec3, Vec2};
use wgpu::{Buffer, BufferUsages, Device, Queue};

use crate::error::Result;
use crate::recording::{Named, Recorder};
use crate::view::ViewData;

/// The surface behind a point of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The object that the surface belongs to.
    pub picked: Picked,
    /// Along the ray from the eye, in metres.
    pub distance: f32,
    /// Where it is in the world.
    pub position: DVec3,
}

/// An object that was picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Picked {
    /// A mesh's instance.
    #[non_exhaustive]
    Instance {
        /// Its slot.
        slot: Slot,
        /// The index of the triangle in its mesh.
        triangle: u32,
    },
    /// An SDF object.
    #[non_exhaustive]
    Sdf {
        /// Its index in the frame data's list.
        index: usize,
        /// Its tree.
        sdf: SdfId,
        /// Which of the tree's shapes, in their order. [`Node::locate`](antumbra_sdf::Node::locate) takes this and `copy`.
        shape: u32,
        /// Which copy of that shape, if it is in arrays.
        copy: u32,
    },
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Picking {
    point: Vec2,
    slot: u32,
    triangle: u32,
    sdf: u32,
    distance: f32,
    shape: u32,
    copy: u32,
}

/// A pick that has been recorded.
pub(crate) struct Asked(Named<Buffer>);

pub(crate) fn pick(recorder: &mut Recorder, point: Vec2) -> Result<Asked> {
    let (asked, usage) = (Picking { point, ..Picking::zeroed() }, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let picking = Named::new("picking", antumbra_gpu::buffer_with(recorder.device, bytemuck::bytes_of(&asked), usage));
    recorder.compute("pick", &[("pick", UVec3::ONE)], &[&picking])?;
    Ok(Asked(picking))
}

impl Asked {
    pub(crate) fn answer(&self, device: &Device, queue: &Queue, view: &ViewData) -> Result<Option<Pick>> {
        let Picking { point, slot, triangle, sdf, distance, shape, copy } =
            antumbra_gpu::read_buffer(device, queue, &self.0)?[0];
        let instance = (slot < Slot::LIMIT).then_some(Picked::Instance { slot: Slot(slot), triangle });
        let picked = view.sdfs.source_of(sdf).map(|(index, sdf)| Picked::Sdf { index, sdf, shape, copy }).or(instance);
        let (origin, direction) = view.optics.camera.ray_through(point.as_dvec2(), view.framing.size.as_dvec2());
        Ok(picked.map(|picked| Pick { picked, distance, position: origin + direction * f64::from(distance) }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_record_is_laid_out_as_the_shader_reads_it() {
        let module = crate::recording::module_with_everything("pick");
        antumbra_shaders::assert_layout!(
            module,
            "Picking",
            Picking { point, slot, triangle, sdf, distance, shape, copy }
        );
    }
}
