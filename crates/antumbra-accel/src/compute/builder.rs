//! Records `build_tree.wgsl`, which builds a tree on the GPU.

use antumbra_gpu::kernels::{Kernels, READ, WRITTEN, dispatch_in_rows};
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader, buffer_with};
use antumbra_shaders::constants::movers::{FAN, FEW, ROW_GROUPS, WORKGROUP};
use antumbra_shaders::{BUILD_MOVERS, BUILD_TRIANGLES};
use bytemuck::{Pod, Zeroable};
use wgpu::{BindGroup, Buffer, BufferBindingType, BufferUsages, Device, Queue};

use super::pools::{Paging, Pools};
use crate::structures::Timed;

/// The most merge passes: each merges four runs, so twelve sort 2²⁴ keys.
const LEVELS: u32 = 12;
/// The alignment that any device accepts for a uniform.
const LEVEL_STRIDE: u32 = 256;
/// The size of the shader's whole `Header`, with the members that only the GPU writes.
const HEADER_BYTES: usize = 100;

/// The start of `Header` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Header {
    pub(super) count: u32,
    pub(super) root: u32,
    pub(super) first_item: u32,
    pub(super) end: u32,
    pub(super) source: [u32; 3],
}

/// What a tree is built over.
#[derive(Clone, Copy)]
pub(super) enum Items<'a> {
    /// The first instances, which are [raw](super::leaves::Instance::raw).
    Movers {
        roots: &'a Buffer,
    },
    Triangles {
        vertices: &'a Buffer,
        indices: &'a Buffer,
    },
}

/// The kernels and the scratch buffers for one kind of [`Items`].
#[derive(Debug)]
pub(super) struct Builder {
    device: Device,
    kernels: Option<(Paging, Kernels<6>)>,
    levels: Buffer,
    header: Buffer,
    keys: GrowingBuffer,
    boxes: GrowingBuffer,
    /// The movers' bind group, keyed by those of its buffers that may be replaced.
    bound: Option<([Buffer; 4], BindGroup)>,
}

impl Builder {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let levels: Vec<_> = (0..LEVELS).map(|level| [level; LEVEL_STRIDE as usize / 4]).collect();
        let [keys, boxes] = ["a build's keys", "a build's boxes"]
            .map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        Self {
            device: device.clone(),
            kernels: None,
            levels: buffer_with(device, bytemuck::cast_slice(levels.as_flattened()), BufferUsages::UNIFORM),
            header: buffer_with(device, &[0; HEADER_BYTES], BufferUsages::STORAGE | BufferUsages::COPY_DST),
            keys,
            boxes,
            bound: None,
        }
    }

    /// Compiles the kernels if need be, makes room for `count` items, and returns the build's bind group.
    pub(super) fn prepare(&mut self, count: u32, items: Items, pools: &Pools) -> Result<BindGroup, GpuError> {
        self.keys.reserve(2 * 8 * u64::from(count))?;
        self.boxes.reserve(32 * u64::from(count + count / (FAN - 1)))?;
        let (text, vertices, own) = match items {
            Items::Movers { roots } => {
                (BUILD_MOVERS, None, [Some((5, WRITTEN, pools.instances.buffer())), Some((6, READ, roots))])
            }
            Items::Triangles { vertices, indices } => {
                (BUILD_TRIANGLES, Some(vertices), [Some((7, READ, indices)), None])
            }
        };
        let shared = (1..)
            .zip([&self.header, self.keys.buffer(), self.boxes.buffer()])
            .map(|(number, buffer)| (number, WRITTEN, buffer));
        let (storage, paging) = (shared.chain(own.into_iter().flatten()), pools.paging(&self.device, vertices));
        self.kernels.take_if(|(known, _)| *known != paging);
        let (_, kernels) = self.kernels.get_or_insert_with(|| {
            let bindings = storage.clone().map(|(number, ty, _)| (number, ty)).chain([(0, BufferBindingType::Uniform)]);
            let functions = ["survey", "prepare", "encode", "merge", "raise_pyramid", "link"];
            (paging, Kernels::new(&self.device, paging.wgsl(text), bindings.chain(paging.bindings()), functions))
        });
        let bind = || {
            let level = wgpu::BufferBinding { buffer: &self.levels, offset: 0, size: wgpu::BufferSize::new(16) };
            let resources = storage.map(|(number, _, buffer)| (number, buffer.as_entire_binding()));
            kernels.bind(
                resources.chain([(0, wgpu::BindingResource::Buffer(level))]).chain(pools.resources(paging, vertices)),
            )
        };
        // A group for triangles is not cached, as it would keep the caller's buffers alive.
        let Items::Movers { roots } = items else { return Ok(bind()) };
        let buffers = [pools.nodes.buffer(), pools.instances.buffer(), self.keys.buffer(), roots];
        self.bound.take_if(|(bound, _)| bound.each_ref() != buffers);
        Ok(self.bound.get_or_insert_with(|| (buffers.map(Buffer::clone), bind())).1.clone())
    }

    /// `group` is from [`prepare`](Self::prepare). Returns the bytes uploaded.
    pub(super) fn record(&self, header: Header, group: &BindGroup, uploader: &mut Uploader, pass: Timed) -> u64 {
        let Some((_, kernels)) = &self.kernels else { return 0 };
        let uploaded = uploader.write(pass.encoder, &self.header, 0, &[header]);
        pass.encoder.clear_buffer(&self.header, uploaded, None);
        let (mut pass, count) = (pass.begin(), header.count);
        let [survey, prepare, encode, merge, raise_pyramid, link] = kernels.pipelines();
        let mut run = |pipeline, level: u32, threads: u32| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[level * LEVEL_STRIDE]);
            dispatch_in_rows(&mut pass, threads.div_ceil(WORKGROUP), ROW_GROUPS);
        };
        run(survey, 0, 1);
        run(prepare, 0, count);
        run(encode, 0, count);
        (0..).take_while(|&level| 4_u32.pow(level) < count).for_each(|level| run(merge, level, count));
        let layers = (0..).map(|level| (level, count / FAN.pow(level))).take_while(|&(_, length)| length > FEW);
        layers.for_each(|(level, length)| run(raise_pyramid, level, length / FAN));
        run(link, 0, count);
        uploaded
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        [&self.levels, &self.header, self.keys.buffer(), self.boxes.buffer()].map(Buffer::size).iter().sum()
    }
}
