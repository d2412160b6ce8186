use antumbra_data::{Mesh, Store};
use antumbra_gpu::{GpuError, GrowingBuffer};
use wgpu::{Buffer, BufferUsages, Device, Queue};

/// The table of `extra_uvs.wgsl`. Few scenes have any, so an edit to any mesh uploads it all.
#[derive(Debug)]
pub(super) struct ExtraUvs {
    table: GrowingBuffer,
    is_current: bool,
}

impl ExtraUvs {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        Self {
            table: GrowingBuffer::new(device, queue, "texture coordinates", BufferUsages::STORAGE),
            is_current: false,
        }
    }

    pub(super) fn update(
        &mut self,
        meshes: &Store<Mesh>,
        earlier: &Store<Mesh>,
        is_used: bool,
    ) -> Result<u64, GpuError> {
        self.is_current &= meshes.changes_since(earlier).next().is_none();
        if self.is_current || !is_used {
            return Ok(0);
        }
        let mut table = vec![[0_u32; 2]; meshes.index_limit()];
        for (id, mesh) in meshes.iter().filter(|(_, mesh)| !mesh.extra_uvs().is_empty()) {
            let sets = mesh.extra_uvs();
            table[id.index()] = [table.len() as u32, sets.len() as u32];
            let of_vertex = |vertex: usize| sets.iter().map(move |set| set[vertex].to_array().map(f32::to_bits));
            table.extend((0..mesh.vertices().len()).flat_map(of_vertex));
        }
        self.is_current = true;
        self.table.write(0, &table)
    }

    pub(super) fn buffer(&self) -> &Buffer {
        self.table.buffer()
    }
}
