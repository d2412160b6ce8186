//! Records `refit.wgsl`, for meshes whose vertices the GPU moves.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use antumbra_gpu::kernels::{Kernels, READ, dispatch_in_rows};
use antumbra_gpu::{GpuError, Pool, buffer_with};
use antumbra_shaders::constants::movers::{ROW_GROUPS, WORKGROUP};
use bytemuck::{Pod, Zeroable};
use wgpu::{BufferUsages, Device, Queue};

use super::blas::{Blas, Meshes};
use super::pools::{Paging, Pools};
use crate::structures::Timed;
use crate::{Geometry, GpuShape, GpuVertices, MeshKey};

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Job {
    plan: u32,
    leaves: u32,
    levels: u32,
    first_group: u32,
    first_word: u32,
    stride: u32,
    first_node: u32,
    first_quad: u32,
}

#[derive(Debug)]
struct Plan {
    rows: Range<u32>,
    levels: u32,
    vertices: u32,
    triangles: usize,
}

#[derive(Debug)]
pub(super) struct Refitter {
    device: Device,
    rows: Pool<[u32; 4]>,
    plans: HashMap<MeshKey, Arc<Plan>>,
    kernels: Option<(Paging, Kernels<2>)>,
}

impl Refitter {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let rows = Pool::new(device, queue, "deformable meshes' trees", BufferUsages::STORAGE);
        Self { device: device.clone(), rows, plans: HashMap::new(), kernels: None }
    }

    /// Returns the bytes uploaded.
    pub(super) fn add(
        &mut self,
        keys: &[MeshKey],
        typical: &Geometry,
        meshes: &mut Meshes,
        pools: &mut Pools,
    ) -> Result<u64, GpuError> {
        let blas = Blas::over(typical);
        let (rows, levels) = rows_of(&blas, typical);
        pools.nodes.reserve(keys.len() * blas.tree.0.len())?;
        pools.quads.reserve(keys.len() * blas.pairs.len())?;
        let (vertices, triangles) = (typical.vertex_count() as u32, typical.triangles.len());
        let plan = Arc::new(Plan { rows: self.rows.insert(&rows)?, levels, vertices, triangles });
        for &key in keys {
            let (nodes, quads) = (pools.nodes.allocate(blas.tree.0.len())?, pools.quads.allocate(blas.pairs.len())?);
            meshes.put(key, Blas { nodes, quads, ..Blas::default() });
            self.plans.insert(key, Arc::clone(&plan));
        }
        Ok(size_of_val(&*rows) as u64)
    }

    pub(super) fn remove(&mut self, key: MeshKey) {
        if let Some(unused) = self.plans.remove(&key).and_then(Arc::into_inner) {
            self.rows.free(unused.rows);
        }
    }

    pub(super) fn vertices_of(&self, key: MeshKey) -> Option<u32> {
        Some(self.plans.get(&key)?.vertices)
    }

    /// Returns the bytes uploaded.
    pub(super) fn record(
        &mut self,
        vertices: GpuVertices,
        shapes: &[GpuShape],
        meshes: &mut Meshes,
        pools: &Pools,
        pass: Timed,
    ) -> u64 {
        let (stride, mut groups) = (vertices.stride / 4, 0);
        let job = |shape: &GpuShape| {
            let (plan, blas) = (&self.plans[&shape.key], meshes.get_mut(shape.key));
            blas.note_written(shape.bounds, plan.triangles);
            let (leaves, first_group) = (blas.quads.len() as u32, groups);
            groups += leaves.div_ceil(WORKGROUP);
            let (first_word, first_node, first_quad) =
                (shape.first_vertex * stride, blas.nodes.start, blas.quads.start);
            Job {
                plan: plan.rows.start,
                leaves,
                levels: plan.levels,
                first_group,
                first_word,
                stride,
                first_node,
                first_quad,
            }
        };
        let jobs: Vec<_> = shapes.iter().map(job).collect();
        let jobs = buffer_with(&self.device, bytemuck::cast_slice(&jobs), BufferUsages::STORAGE);

        let paging = pools.paging(&self.device, Some(vertices.buffer));
        self.kernels.take_if(|(known, _)| *known != paging);
        let (_, kernels) = self.kernels.get_or_insert_with(|| {
            let bindings = [(0, READ), (1, READ)].into_iter().chain(paging.bindings());
            (
                paging,
                Kernels::new(
                    &self.device,
                    paging.wgsl(antumbra_shaders::REFIT),
                    bindings,
                    ["fit_leaves", "fit_branches"],
                ),
            )
        });
        let own = [(0, jobs.as_entire_binding()), (1, self.rows.buffer().as_entire_binding())];
        let mut pass = pass.begin();
        pass.set_bind_group(
            0,
            &kernels.bind(own.into_iter().chain(pools.resources(paging, Some(vertices.buffer)))),
            &[],
        );
        for (pipeline, groups) in kernels.pipelines().iter().zip([groups, shapes.len() as u32]) {
            pass.set_pipeline(pipeline);
            dispatch_in_rows(&mut pass, groups, ROW_GROUPS);
        }
        jobs.size()
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        self.rows.buffer().size()
    }
}

/// A plan as `refit.wgsl` describes it, and how many levels it has.
fn rows_of(Blas { tree, pairs, .. }: &Blas, mesh: &Geometry) -> (Vec<[u32; 4]>, u32) {
    let (mut heights, mut leaves, mut levels) = (vec![0; tree.0.len()], vec![[[0; 4]; 3]; pairs.len()], Vec::new());
    // Children come before their parents, but for the root.
    for index in (1..tree.0.len()).chain([0]) {
        let (branch, node) = (tree.0[index], index as u32);
        if let Some(below) = tree.children(index).map(|child| heights[child]).max() {
            heights[index] = below + 1;
            levels.resize(levels.len().max(below + 1), Vec::new());
            levels[below].push([node, branch.skip, branch.link, tree.children(index).count() as u32]);
        } else {
            let pair = pairs[branch.link as usize];
            leaves[branch.link as usize] =
                [pair.vertices(mesh), bytemuck::cast(pair.quad(mesh).labels), [node, branch.skip, 0, 0]];
        }
    }
    let mut next = (levels.len() + 3 * leaves.len()) as u32;
    let heading = |level: &Vec<[u32; 4]>| {
        next += level.len() as u32;
        [next - level.len() as u32, level.len() as u32, 0, 0]
    };
    let rows = levels.iter().map(heading).chain(leaves.into_iter().flatten()).chain(levels.iter().flatten().copied());
    (rows.collect(), levels.len() as u32)
}
