//! Keeps the acceleration structures in step with the scene. Nothing is built until a frame traces.

use std::collections::{BTreeMap, HashSet};

use antumbra_accel::{Accel, Entry, GpuShape, GpuVertices, MeshKey, Structure, Tracer};
use antumbra_data::{Aabb, Deformation, FrameData, Mesh, MeshId, Store};
use antumbra_timing::{Built, Timer};
use wgpu::{CommandEncoder, Queue};

use crate::error::Result;
use crate::scene::{GpuVertex, Scene};
use crate::stats::Stopwatch;

#[derive(Debug)]
pub(crate) struct Casters {
    pub(crate) accel: Accel,
    /// The meshes that have a BLAS.
    meshes: Store<Mesh>,
    /// The indices of the meshes that have been deformed since they were added or replaced.
    deformed: HashSet<usize>,
    /// By mesh index: the box of each new shape that its BLAS has yet to be refitted to.
    shapes: BTreeMap<usize, Aabb>,
    /// By mesh index: the first deformation of each mesh that has no deformable BLAS yet.
    firsts: BTreeMap<usize, (MeshId, Deformation)>,
    movers: Vec<Entry>,
    is_built: bool,
}

impl Casters {
    pub(crate) fn new(accel: Accel) -> Self {
        let (meshes, deformed, shapes, firsts, movers) = Default::default();
        Self { accel, meshes, deformed, shapes, firsts, movers, is_built: false }
    }

    /// Notes which BLAS the next build must refit. `bounds` has a box for each of the frame's deformations.
    pub(crate) fn note_shapes(&mut self, frame: &FrameData, bounds: &[Aabb], earlier: &Store<Mesh>) {
        for (index, _) in frame.assets.meshes.changes_since(earlier) {
            self.deformed.remove(&index);
            self.shapes.remove(&index);
            self.firsts.remove(&index);
        }
        let has_triangles = |id| frame.assets.meshes.get(id).is_some_and(|mesh| !mesh.triangles().is_empty());
        for (shape @ (id, _), &bounds) in
            frame.deformations.iter().zip(bounds).filter(|((id, _), _)| has_triangles(*id))
        {
            self.shapes.insert(id.index(), bounds);
            if self.deformed.insert(id.index()) {
                self.firsts.insert(id.index(), shape.clone());
            }
        }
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

    /// Builds whatever this frame needs, unless that has been done. The movers' tree goes in `encoder` if it can, which saves a
    /// submit and two marker passes. All else is submitted.
    pub(crate) fn build(
        &mut self,
        (queue, encoder): (&Queue, Option<&mut CommandEncoder>),
        scene: &Scene,
        mut timer: Option<&mut Timer>,
        stopwatch: &mut Stopwatch,
    ) -> Result<()> {
        if self.is_built {
            return Ok(());
        }
        let (meshes, is_ours) = (&scene.assets.meshes, self.accel.shader().tracer == Tracer::Compute);
        let at_rest = meshes.changes_since(&self.meshes).filter(|(index, _)| !self.firsts.contains_key(index));
        self.accel.set_meshes(at_rest.map(|(index, mesh)| (MeshKey(index as u32), mesh)))?;
        self.meshes = meshes.clone();
        if !self.shapes.is_empty() {
            self.refit(scene, timer.as_deref_mut().filter(|_| is_ours))?;
            stopwatch.lap("blas");
        }
        self.accel.build_static(scene.camera.eye)?;
        stopwatch.lap("static_tlas");

        if let Some(encoder) = encoder.filter(|_| is_ours && !self.movers.is_empty()) {
            self.accel.record_dynamic(
                &self.movers,
                encoder,
                timer.and_then(|timer| timer.compute_pass("dynamic_tlas")),
            )?;
            self.is_built = true;
            stopwatch.lap("dynamic_tlas");
            return Ok(());
        }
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

    fn refit(&mut self, scene: &Scene, timer: Option<&mut Timer>) -> Result<()> {
        // Aliases share a tree. It is made for the shape of the first, since a mesh at rest may look nothing like it.
        let (firsts, mut aliases) = (std::mem::take(&mut self.firsts), Vec::new());
        aliases.extend(
            firsts
                .values()
                .filter_map(|(id, shape)| Some((scene.assets.meshes.get(*id)?, MeshKey(id.index() as u32), shape))),
        );
        aliases.sort_by_key(|(mesh, ..)| std::ptr::from_ref(*mesh));
        let mut groups: Vec<_> = aliases.chunk_by(|a, b| std::ptr::eq(a.0, b.0)).collect();
        // Addresses differ from run to run.
        groups.sort_by_key(|group| group[0].1.0);
        for group in groups {
            let (rest, keys) = (group[0].0, Vec::from_iter(group.iter().map(|(_, key, _)| *key)));
            self.accel.set_deformable(&keys, rest.deformed(group[0].2).as_ref().unwrap_or(rest).into())?;
        }
        let shape =
            |(index, bounds)| GpuShape::new(MeshKey(index as u32), scene.meshes.place(index).vertices.start, bounds);
        let shapes: Vec<_> = std::mem::take(&mut self.shapes).into_iter().map(shape).collect();
        let vertices = GpuVertices::new(scene.meshes.vertices(), size_of::<GpuVertex>() as u32);
        Ok(self.accel.refit_timed(vertices, &shapes, timer.and_then(|timer| timer.early_pass("blas")))?)
    }
}
