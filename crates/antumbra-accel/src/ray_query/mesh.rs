//! One mesh, as the driver's BLAS.

use std::ops::Range;

use antumbra_gpu::buffer_with;
use bytemuck::cast_slice;
use wgpu::{AccelerationStructureFlags as Flags, Blas, Buffer, BufferUsages, CommandEncoder, Device};

use crate::{Geometry, GpuShape, GpuVertices};

/// What a BLAS is built from.
#[derive(Clone)]
pub(crate) struct Triangles<'a> {
    buffer: &'a Buffer,
    stride: u32,
    vertices: Range<u32>,
    /// A buffer, and which triangles in it.
    indices: Option<(&'a Buffer, Range<u32>)>,
}

impl<'a> Triangles<'a> {
    pub(crate) fn on_gpu(
        from: GpuVertices<'a>,
        shape: &GpuShape,
        count: u32,
        indices: (&'a Buffer, Range<u32>),
    ) -> Self {
        let vertices = shape.first_vertex..shape.first_vertex + count;
        Self { buffer: from.buffer, stride: from.stride, vertices, indices: Some(indices) }
    }

    /// All of these buffers, in which vertices are bare positions.
    fn whole(buffer: &'a Buffer, indices: Option<&'a Buffer>) -> Self {
        let triples = |buffer: &Buffer| 0..(buffer.size() / 12) as u32;
        Self {
            buffer,
            stride: 12,
            vertices: triples(buffer),
            indices: indices.map(|indices| (indices, triples(indices))),
        }
    }
}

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
            vec![build_blas(device, &[Triangles::whole(&vertices, Some(&indices))], flags, encoder)]
        } else {
            let part = |(earlier, triangles): (usize, &[[u32; 3]])| {
                let corners: Vec<_> = triangles.as_flattened().iter().map(|&at| positions[at as usize]).collect();
                let (empty, own) = (input(cast_slice(&[corners[0]; 3])), input(cast_slice(&corners)));
                let geometries: Vec<_> =
                    std::iter::repeat_n(&empty, earlier).chain([&own]).map(|it| Triangles::whole(it, None)).collect();
                build_blas(device, &geometries, flags, encoder)
            };
            mesh.triangles.chunks(length).enumerate().map(part).collect()
        };
        (Self { parts, triangle_count }, uploaded)
    }

    /// Records its build, for speed more than for quality.
    pub(crate) fn build_from(device: &Device, triangles: Triangles, encoder: &mut CommandEncoder) -> Self {
        let triangle_count = triangles.indices.as_ref().map_or(0, |(_, range)| range.len());
        Self { parts: vec![build_blas(device, &[triangles], Flags::PREFER_FAST_BUILD, encoder)], triangle_count }
    }
}

fn build_blas(device: &Device, geometries: &[Triangles], flags: Flags, encoder: &mut CommandEncoder) -> Blas {
    let size = |Triangles { vertices, indices, .. }: &Triangles| wgpu::BlasTriangleGeometrySizeDescriptor {
        vertex_format: wgpu::VertexFormat::Float32x3,
        vertex_count: vertices.len() as u32,
        index_format: indices.as_ref().map(|_| wgpu::IndexFormat::Uint32),
        index_count: indices.as_ref().map(|(_, triangles)| 3 * triangles.len() as u32),
        flags: wgpu::AccelerationStructureGeometryFlags::OPAQUE,
    };
    let (sizes, update_mode) =
        (Vec::from_iter(geometries.iter().map(size)), wgpu::AccelerationStructureUpdateMode::Build);
    let blas = device.create_blas(
        &wgpu::CreateBlasDescriptor { label: Some("mesh"), flags, update_mode },
        wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: sizes.clone() },
    );
    let geometries = sizes.iter().zip(geometries).map(|(size, triangles)| wgpu::BlasTriangleGeometry {
        size,
        vertex_buffer: triangles.buffer,
        first_vertex: triangles.vertices.start,
        vertex_stride: triangles.stride.into(),
        index_buffer: triangles.indices.as_ref().map(|(buffer, _)| *buffer),
        first_index: triangles.indices.as_ref().map(|(_, range)| 3 * range.start),
        transform_buffer: None,
        transform_buffer_offset: None,
    });
    let geometry = wgpu::BlasGeometries::TriangleGeometries(geometries.collect());
    encoder.build_acceleration_structures([&wgpu::BlasBuildEntry { blas: &blas, geometry }], []);
    blas
}
