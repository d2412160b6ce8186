//! Skins and morph targets on the GPU, and `deform.wgsl`, which poses the meshes' vertices where they lie.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use antumbra_data::{Aabb, FrameData, Mesh, Store};
use antumbra_gpu::kernels::{Kernels, READ, WRITTEN, dispatch_in_rows};
use antumbra_gpu::{GpuError, GrowingBuffer, Pages, Pool, Uploader};
use antumbra_shaders::constants::movers::{self, ROW_GROUPS, WORKGROUP};
use antumbra_timing::Timer;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::{BufferUsages, Device, Queue};

use super::meshes::{GpuMesh, Meshes};

const RIGS: u32 = 3;
const VERTICES: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Job {
    record: GpuMesh,
    mesh: u32,
    rig: u32,
    vertices: u32,
    influences: u32,
    first_number: u32,
    joints: u32,
    weights: u32,
    first_group: u32,
}

#[derive(Debug)]
pub(crate) struct Rigs {
    device: Device,
    queue: Queue,
    words: Pool<u32>,
    /// By the index of each mesh that has been deformed.
    places: HashMap<usize, Arc<Range<u32>>>,
    /// The same by its address, which aliases share.
    shared: HashMap<usize, Weak<Range<u32>>>,
    jobs: GrowingBuffer,
    numbers: GrowingBuffer,
    kernels: Option<([Pages; 2], Kernels<1>)>,
}

impl Rigs {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let [jobs, numbers] =
            ["deformations", "joints"].map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        let (words, (places, shared, kernels)) =
            (Pool::new(device, queue, "rigs", BufferUsages::STORAGE).paged(), Default::default());
        Self { device: device.clone(), queue: queue.clone(), words, places, shared, jobs, numbers, kernels }
    }

    pub(super) fn forget_changed(&mut self, meshes: &Store<Mesh>, earlier: &Store<Mesh>) {
        let unused =
            meshes.changes_since(earlier).filter_map(|(index, _)| Arc::into_inner(self.places.remove(&index)?));
        if unused.map(|range| self.words.free(range)).count() > 0 {
            self.shared.retain(|_, place| place.strong_count() > 0);
        }
    }

    /// Submits the frame's deformations, each of which has a box in `bounds`. Returns the bytes uploaded.
    pub(super) fn deform(
        &mut self,
        frame: &FrameData,
        bounds: &[Aabb],
        meshes: &Meshes,
        uploader: &mut Uploader,
        timer: Option<&mut Timer>,
    ) -> Result<u64, GpuError> {
        let (mut jobs, mut numbers, mut groups, mut uploaded) = (Vec::with_capacity(bounds.len()), Vec::new(), 0, 0);
        for ((id, deformation), &bounds) in frame.deformations.iter().zip(bounds) {
            let Some(mesh) = frame.assets.meshes.get(*id).filter(|mesh| !mesh.triangles().is_empty()) else { continue };
            let vertices = mesh.vertices().len() as u32;
            jobs.push(Job {
                record: GpuMesh::of(bounds, meshes.place(id.index())),
                mesh: id.index() as u32,
                rig: self.rig_of(id.index(), mesh, &mut uploaded)?,
                vertices,
                influences: (mesh.influences().len() / mesh.vertices().len()) as u32,
                first_number: numbers.len() as u32,
                joints: deformation.joints.len() as u32,
                weights: deformation.weights.len() as u32,
                first_group: groups,
            });
            deformation.joints.iter().for_each(|joint| numbers.extend_from_slice(&joint.to_cols_array()));
            numbers.extend_from_slice(&deformation.weights);
            groups += vertices.div_ceil(WORKGROUP);
        }
        let Some(size) = wgpu::BufferSize::new(size_of_val(&*jobs) as u64) else { return Ok(0) };
        self.jobs.reserve(size.get())?;
        self.numbers.reserve(size_of_val(&*numbers) as u64)?;
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("deform") });
        uploaded += uploader.write(&mut encoder, self.jobs.buffer(), 0, &jobs)
            + uploader.write(&mut encoder, self.numbers.buffer(), 0, &numbers);
        uploader.finish(&encoder);

        let pages @ [rigs, vertices] = [self.words.pages(), meshes.pages().vertices];
        self.kernels.take_if(|(known, _)| *known != pages);
        let (_, kernels) = self.kernels.get_or_insert_with(|| {
            let paged = rigs
                .numbers(RIGS)
                .map(|number| (number, READ))
                .chain(vertices.numbers(VERTICES).map(|number| (number, WRITTEN)));
            (
                pages,
                Kernels::new(
                    &self.device,
                    wgsl(pages),
                    [(0, READ), (1, READ), (2, WRITTEN)].into_iter().chain(paged),
                    ["deform"],
                ),
            )
        });
        let jobs = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: self.jobs.buffer(),
            offset: 0,
            size: Some(size),
        });
        let own = (0..).zip([jobs, self.numbers.buffer().as_entire_binding(), meshes.records().as_entire_binding()]);
        let group = kernels.bind(
            own.chain(rigs.numbered(RIGS, self.words.buffer())).chain(vertices.numbered(VERTICES, meshes.vertices())),
        );
        let timestamp_writes = timer.and_then(|timer| timer.early_pass("deform"));
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("deform"), timestamp_writes });
        pass.set_pipeline(&kernels.pipelines()[0]);
        pass.set_bind_group(0, &group, &[]);
        dispatch_in_rows(&mut pass, groups, ROW_GROUPS);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        Ok(uploaded)
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        self.words.buffer().size() + self.jobs.buffer().size() + self.numbers.buffer().size()
    }

    fn rig_of(&mut self, index: usize, mesh: &Mesh, uploaded: &mut u64) -> Result<u32, GpuError> {
        if let Some(place) = self.places.get(&index) {
            return Ok(place.start);
        }
        let address = std::ptr::from_ref(mesh).addr();
        let place = match self.shared.get(&address).and_then(Weak::upgrade) {
            Some(place) => place,
            None => Arc::new(self.words.insert(&words_of(mesh)).inspect(|place| *uploaded += 4 * place.len() as u64)?),
        };
        self.shared.insert(address, Arc::downgrade(&place));
        Ok(self.places.entry(index).or_insert(place).start)
    }
}

/// A rig, as `deform.wgsl` describes it.
fn words_of(mesh: &Mesh) -> Vec<u32> {
    let bits = |vectors: [Vec3; 3]| bytemuck::cast::<_, [u32; 9]>(vectors);
    let targets =
        mesh.targets().zip(0..).flat_map(|(moved, target)| moved.iter().map(move |(vertex, by)| (*vertex, target, by)));
    let mut displacements: Vec<_> = targets.collect();
    displacements.sort_by_key(|(vertex, ..)| *vertex);
    let each = mesh.influences().len() / mesh.vertices().len();
    let (records, mut words, mut first) = (mesh.vertices().len() * (11 + 2 * each), Vec::new(), 0);
    for (index, vertex) in mesh.vertices().iter().enumerate() {
        let count = displacements[first..].iter().take_while(|(moved, ..)| *moved as usize == index).count();
        words.extend(bits([vertex.position, vertex.normal, vertex.tangent.truncate()]));
        words.extend([(records + 10 * first) as u32, count as u32]);
        words.extend(
            mesh.influences()[index * each..][..each].iter().flat_map(|it| [it.joint.into(), it.weight.to_bits()]),
        );
        first += count;
    }
    for (_, target, by) in displacements {
        words.extend([target].into_iter().chain(bits([by.position, by.normal, by.tangent])));
    }
    words
}

pub(crate) fn wgsl([rigs, vertices]: [Pages; 2]) -> String {
    [movers::WGSL, antumbra_shaders::DEFORM].concat()
        + &rigs.declarations([0, RIGS], "storage", "rigs", "u32")
        + &rigs.reader("rig_word(index: u32) -> u32", "rigs", "")
        + &vertices.declarations([0, VERTICES], "storage, read_write", "vertices", "Vertex")
        + &vertices.reader("vertex_at(index: u32) -> Vertex", "vertices", "")
        + &vertices.writer("set_vertex(index: u32, value: Vertex)", "vertices")
}
