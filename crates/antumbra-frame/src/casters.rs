//! Keeps the acceleration structures in step with the scene. Nothing is built until a frame traces.

use std::collections::BTreeMap;

use antumbra_accel::{Accel, Entry, MeshKey, Structure};
use antumbra_data::{Mesh, Store};
use antumbra_timing::{Built, Timer};
use glam::DVec3;
use wgpu::Queue;

use crate::error::Result;
use crate::stats::Stopwatch;

#[derive(Debug)]
pub(crate) struct Casters {
    pub(crate) accel: Accel,
    /// The meshes that have a BLAS.
    meshes: Store<Mesh>,
    /// The new shapes that their BLAS have yet to take, by index.
    pub(crate) shapes: BTreeMap<usize, Mesh>,
    movers: Vec<Entry>,
    is_built: bool,
}

impl Casters {
    pub(crate) fn new(accel: Accel) -> Self {
        Self { accel, meshes: Store::default(), shapes: BTreeMap::new(), movers: Vec::new(), is_built: false }
    }

    pub(crate) fn begin_frame(&mut self) {
        self.movers.clear();
        self.is_built = false;
    }

    /// The entries for this frame's dynamic TLAS.
    pub(crate) fn movers_mut(&mut self) -> &mut Vec<Entry> {
        &mut self.movers
    }

    /// Whether both TLAS are this frame's.
    pub(crate) fn is_built(&self) -> bool {
        self.is_built
    }

    pub(crate) fn moving_count(&self) -> u32 {
        self.movers.len() as u32
    }

    /// Builds and submits whatever this frame needs, unless that has been done.
    pub(crate) fn build(
        &mut self,
        queue: &Queue,
        (meshes, eye): (&Store<Mesh>, DVec3),
        timer: Option<&mut Timer>,
        stopwatch: &mut Stopwatch,
    ) -> Result<()> {
        if self.is_built {
            return Ok(());
        }
        self.accel.set_meshes(meshes.changes_since(&self.meshes).map(|(index, mesh)| (MeshKey(index as u32), mesh)))?;
        self.meshes = meshes.clone();
        if !self.shapes.is_empty() {
            let shapes = std::mem::take(&mut self.shapes);
            self.accel
                .reshape_meshes(&shapes.iter().map(|(&at, mesh)| (MeshKey(at as u32), mesh)).collect::<Vec<_>>())?;
            stopwatch.lap("blas");
        }
        self.accel.build_static(eye)?;
        stopwatch.lap("static_tlas");

        let build = self.accel.build_dynamic(&self.movers)?;
        self.is_built = true;
        let Some(build) = build else { return Ok(()) };
        let built = match self.accel.dynamic_structure() {
            Structure::Tlas(tlas) => Some(Built::Tlas(tlas)),
            Structure::Buffer(buffer) => Some(Built::Buffer(buffer)),
            _ => None,
        };
        match timer.zip(built) {
            Some((timer, built)) => {
                stopwatch.lap("dynamic_tlas");
                let bracket = timer.bracket("dynamic_tlas", built, build);
                stopwatch.lap("markers");
                queue.submit(bracket)
            }
            None => queue.submit([build]),
        };
        stopwatch.lap("dynamic_tlas");
        Ok(())
    }
}
