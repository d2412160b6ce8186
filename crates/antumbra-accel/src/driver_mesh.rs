//! One mesh, as the driver's BLAS.

use antumbra_gpu::buffer_with;
use bytemuck::cast_slice;
use wgpu::{AccelerationStructureFlags as Flags, Blas, Buffer, BufferUsages, CommandEncoder, Device};

use crate::Geometry;

#[derive(Clone, Debug)]
pub(crate) struct DriverMesh {
    /// One, unless the mesh is too large for that. Each part then starts with as many empty geometries as there are parts before it,
    /// since that index is all that a hit can tell of its BLAS.
    pub(crate) parts: Vec<Blas>,
    pub(crate) triangle_count: usize,
}

impl DriverMesh {
    /// How many triangles a part has, of a mesh with over twice that. Lavapipe's limit alone would let a BLAS outgrow its
    /// largest allocation.
    pub(crate) fn part_triangles(device: &Device) -> u32 {
        (device.limits().max_blas_primitive_count / 4).max(1)
    }

    /// Records its build, and returns it with the bytes uploaded.
    pub(crate) fn build(device: &Device, mesh: &Geometry, flags: Flags, encoder: &mut CommandEncoder) -> (Self, u64) {
        let (positions, triangle_count) = (mesh.positions(), mesh.triangles.len());
        let (length, mut uploaded) = (Self::part_triangles(device) as usize, 0);
        let mut input = |contents: &[u8]| {
            uploaded += contents.len() as u64;
            buffer_with(device, contents, BufferUsages::BLAS_INPUT)
        };
        // wgpu holds the vertices to the limit on triangles too.
        let parts = if triangle_count <= 2 * length && positions.len() <= 4 * length {
            let (vertices, indices) = (input(cast_slice(&positions)), input(cast_slice(mesh.triangles)));
            vec![build_blas(device, &[(&vertices, Some(&indices))], flags, encoder)]
        } else {
            let part = |(earlier, triangles): (usize, &[[u32; 3]])| {
                let corners: Vec<_> = triangles.as_flattened().iter().map(|&at| positions[at as usize]).collect();
                let (empty, own) = (input(cast_slice(&[corners[0]; 3])), input(cast_slice(&corners)));
                let geometries: Vec<_> = std::iter::repeat_n((&empty, None), earlier).chain([(&own, None)]).collect();
                build_blas(device, &geometries, flags, encoder)
            };
            mesh.triangles.chunks(length).enumerate().map(part).collect()
        };
        (Self { parts, triangle_count }, uploaded)
    }
}

/// Each geometry is its vertices, and its indices if it has any.
fn build_blas(
    device: &Device,
    geometries: &[(&Buffer, Option<&Buffer>)],
    flags: Flags,
    encoder: &mut CommandEncoder,
) -> Blas {
    const STRIDE: u64 = size_of::<[f32; 3]>() as u64;
    let size = |(vertices, indices): &(&Buffer, Option<&Buffer>)| wgpu::BlasTriangleGeometrySizeDescriptor {
        vertex_format: wgpu::VertexFormat::Float32x3,
        vertex_count: (vertices.size() / STRIDE) as u32,
        index_format: indices.map(|_| wgpu::IndexFormat::Uint32),
        index_count: indices.map(|indices| (indices.size() / 4) as u32),
        flags: wgpu::AccelerationStructureGeometryFlags::OPAQUE,
    };
    let (sizes, update_mode) =
        (Vec::from_iter(geometries.iter().map(size)), wgpu::AccelerationStructureUpdateMode::Build);
    let blas = device.create_blas(
        &wgpu::CreateBlasDescriptor { label: Some("mesh"), flags, update_mode },
        wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: sizes.clone() },
    );
    let geometries =
        sizes.iter().zip(geometries).map(|(size, &(vertex_buffer, index_buffer))| wgpu::BlasTriangleGeometry {
            size,
            vertex_buffer,
            first_vertex: 0,
            vertex_stride: STRIDE,
            index_buffer,
            first_index: index_buffer.map(|_| 0),
            transform_buffer: None,
            transform_buffer_offset: None,
        });
    let geometry = wgpu::BlasGeometries::TriangleGeometries(geometries.collect());
    encoder.build_acceleration_structures([&wgpu::BlasBuildEntry { blas: &blas, geometry }], []);
    blas
}
