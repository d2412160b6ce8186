//! Meshes and movers in the caller's buffers, masks, and the tracer's text in a crowded shader.

use antumbra_accel::{AccelError, Entry, GpuMovers, GpuShape, GpuVertices, MeshKey, Tracer};
use antumbra_data::{Mesh, Slot, shapes};
use antumbra_gpu::buffer_with;
use glam::{DVec3, Vec3};
use wgpu::naga;
use wgpu::{Buffer, BufferUsages};

use crate::rig::{CUBE, Ray, Rig, cube, with_each_tracer};

fn input(rig: &Rig, contents: &[u8]) -> Buffer {
    let usage = if rig.tracer == Tracer::RayQuery { BufferUsages::BLAS_INPUT } else { BufferUsages::STORAGE };
    buffer_with(&rig.gpu.device, contents, usage)
}

/// Of a grid of rays down onto slot 0.
fn hits(rig: &mut Rig, key: MeshKey, is_moving: bool) -> Vec<Option<(u32, i32)>> {
    let entry = Entry::new(Slot(0), key, cube(0).pose);
    if is_moving {
        rig.accel.remove_static(Slot(0))
    } else {
        rig.accel.set_static(entry).unwrap()
    }
    rig.frame(is_moving.then_some(entry));
    let origin = |at: u32| DVec3::new(f64::from(at % 40) * 0.1013 - 2.0, 5.0, f64::from(at / 40) * 0.0991 - 2.0);
    let rays: Vec<_> = (0..1600).map(|at| Ray { origin: origin(at), direction: Vec3::NEG_Y, reach: 9.0 }).collect();
    rig.trace(&rays).into_iter().map(|hit| hit.map(|hit| (hit.triangle, (hit.barycentrics.x * 16.0) as i32))).collect()
}

#[test]
fn a_mesh_that_is_refitted_or_built_on_the_gpu_is_hit_as_one_from_the_cpu_is() {
    with_each_tracer(|rig| {
        let ring = shapes::torus(1.0, 0.3, 48).unwrap();
        let keys = [MeshKey(2), MeshKey(3)];
        rig.accel.set_deformable(&keys, (&ring).into()).unwrap();
        assert!(hits(rig, keys[0], true).iter().all(Option::is_none));
        for (shear, is_moving) in [(0.3, true), (-0.5, false)] {
            let positions: Vec<_> =
                ring.vertices().iter().map(|it| (it.position + Vec3::X * shear * it.position.z).to_array()).collect();
            let bent = Mesh::from_positions(&positions, ring.triangles()).unwrap();
            rig.set_mesh(MeshKey(1), &bent);
            let expected = hits(rig, MeshKey(1), is_moving);
            assert!(expected.iter().flatten().count() > 200);

            let padded: Vec<_> = [[9.0; 3]; 5].iter().chain(&positions).map(|&[x, y, z]| [x, y, z, 9.0_f32]).collect();
            let (buffer, indices) = (input(rig, bytemuck::cast_slice(&padded)), [&[[0; 3]], ring.triangles()].concat());
            let (vertices, shape) = (GpuVertices::new(&buffer, 16), |key| GpuShape::new(key, 5, bent.bounds()));
            rig.accel.refit(vertices, &keys.map(shape)).unwrap();
            let (triangles, indices) = (1..indices.len() as u32, input(rig, bytemuck::cast_slice(&indices)));
            rig.accel.set_gpu_geometry(vertices, shape(MeshKey(4)), &indices, triangles).unwrap();
            assert!((2..=4).all(|key| hits(rig, MeshKey(key), is_moving) == expected));

            assert_eq!(rig.accel.refit(vertices, &[shape(CUBE)]), Err(AccelError::OtherTriangles(CUBE)));
            assert!(matches!(
                rig.accel.refit(GpuVertices::new(&buffer, 32), &[shape(keys[0])]),
                Err(AccelError::Misdescribed(_))
            ));
        }
    });
}

#[test]
fn movers_that_a_shader_writes_are_traced_and_its_gaps_are_not() {
    const WRITER: &str = "
        @group(0) @binding(0) var<storage, read_write> movers: array<Mover>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            let basis = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, f32(id.x != 2u));
            let height = bitcast<f32>(select(0u, 0x7fc00000u, id.x == 3u));
            movers[id.x] = mover(id.x, select(0u, 1u << (4u * id.x), id.x == 1u || id.x == 5u), basis, vec3f(2.0 * f32(id.x), height, 0.0));
        }";
    with_each_tracer(|rig| {
        let device = &rig.gpu.device.clone();
        let buffer =
            buffer_with(device, &[0; 7 * GpuMovers::BYTES as usize], BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let bindings = [(0, antumbra_gpu::kernels::WRITTEN)].into_iter();
        let writer =
            antumbra_gpu::kernels::Kernels::new(device, [GpuMovers::WGSL, WRITER].concat(), bindings, ["main"]);
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&writer.pipelines()[0]);
        pass.set_bind_group(0, &writer.bind([(0, buffer.as_entire_binding())].into_iter()), &[]);
        pass.dispatch_workgroups(7, 1, 1);
        drop(pass);
        let build = rig.accel.build_dynamic_from(GpuMovers::new(&buffer, 7));
        if rig.tracer == Tracer::RayQuery {
            return assert!(matches!(build, Err(AccelError::NeedsComputeTracer(_))));
        }
        rig.gpu.queue.submit([encoder.finish(), build.unwrap()]);
        assert_eq!(rig.casters(7), [0, 4, 6]);
        assert!(rig.accel.build_dynamic_from(GpuMovers::new(&buffer, 8)).is_err());
    });
}

#[test]
fn a_ray_meets_only_entries_whose_masks_share_a_bit_with_its_own() {
    with_each_tracer(|rig| {
        let entries = [(0, 0b0001, false), (1, 0b0110, false), (2, 0b1000, true), (3, 0xff, false)].map(
            |(slot, mask, is_cutout)| {
                let mut entry = Entry::new(Slot(slot), CUBE, cube(0).pose);
                (entry.pose.offset.y, entry.mask, entry.is_cutout) = (-2.0 * slot as f32, mask, is_cutout);
                entry
            },
        );
        entries.iter().step_by(2).for_each(|&entry| rig.accel.set_static(entry).unwrap());
        rig.frame([entries[1], entries[3]]);
        rig.filters = vec![
            "",
            "filtered.mask = 4u;",
            "filtered.mask = 8u;",
            "filtered.mask = 8u; filtered.payload.x = 2u;",
            "filtered.mask = 0u;",
            "filtered.skips_opaque = true; filtered.payload.x = 2u;",
        ];
        let hits = rig.trace(&[Ray { origin: DVec3::new(0.1, 5.0, 0.2), direction: Vec3::NEG_Y, reach: 20.0 }; 6]);
        assert_eq!(
            Vec::from_iter(hits.iter().map(|hit| hit.map(|hit| hit.slot))),
            [Some(0), Some(1), Some(3), Some(2), None, Some(2)]
        );
    });
}

#[test]
fn with_a_prefix_the_host_keeps_every_name_and_its_own_enable_lines() {
    with_each_tracer(|rig| {
        let mut entry = cube(0);
        (entry.is_cutout, entry.mask) = (true, 1);
        rig.frame([entry]);
        let shader = rig.accel.shader();
        let own = "fn accept_hit(slot: u32, triangle: u32, barycentrics: vec2f) -> bool { return true; }
                   fn rt_accept_hit(slot: u32, triangle: u32, barycentrics: vec2f) -> bool { return true; }
                   fn both() -> bool { return rt_occluded(rt_Ray()) && occluded(Ray()); }";
        let definitions = [shader.definitions(0, "rt_").unwrap(), shader.definitions(1, "").unwrap()].concat();
        let module =
            naga::front::wgsl::parse_str(&["enable f16;", shader.directives(), &definitions, own].concat()).unwrap();
        naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all()).validate(&module).unwrap();
        assert!(["9", "a b", "__", "é"].iter().all(|prefix| shader.definitions(0, prefix).is_err()));
    });
}
