//! Times a TLAS build, in a program that uses nothing else of Antumbra. The adapter needs ray queries.

use antumbra_timing::wgpu::util::{BufferInitDescriptor, DeviceExt};
use antumbra_timing::{Built, Timer, wgpu};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const INSTANCES: usize = 10_000;
const FLAGS: wgpu::AccelerationStructureFlags = wgpu::AccelerationStructureFlags::PREFER_FAST_BUILD;
const MODE: wgpu::AccelerationStructureUpdateMode = wgpu::AccelerationStructureUpdateMode::Build;

fn main() -> Result<()> {
    build_times()?.iter().for_each(|ms| println!("{INSTANCES} instances: {ms:.3} ms"));
    Ok(())
}

fn build_times() -> Result<Vec<f64>> {
    let (device, queue) = open_device()?;
    let mut timer = Timer::new(&device, &queue).ok_or("the device has no timestamps")?;
    let blas = triangle(&device, &queue);
    let max_instances = INSTANCES as u32;
    let mut tlas =
        device.create_tlas(&wgpu::CreateTlasDescriptor { label: None, max_instances, flags: FLAGS, update_mode: MODE });
    let build = |tlas: &wgpu::Tlas| {
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.build_acceleration_structures([], [tlas]);
        encoder.finish()
    };
    // The marker before a build reads the TLAS, which must therefore have been built once.
    queue.submit([build(&tlas)]);

    for frame in 0..3_u8 {
        for index in 0..INSTANCES {
            let place = [1.0, 0.0, 0.0, index as f32, 0.0, 1.0, 0.0, frame.into(), 0.0, 0.0, 1.0, 0.0];
            tlas[index] = Some(wgpu::TlasInstance::new(&blas, place, 0, 0xff));
        }
        queue.submit(timer.bracket("tlas", Built::Tlas(&tlas), build(&tlas)));
        let mut encoder = device.create_command_encoder(&Default::default());
        timer.end_frame(&mut encoder);
        queue.submit([encoder.finish()]);
    }
    // A game would not wait, but ask in each frame for those that have finished.
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(std::iter::from_fn(|| timer.finished()).filter_map(|times| times.milliseconds("tlas")).collect())
}

fn open_device() -> Result<(wgpu::Device, wgpu::Queue)> {
    let required_features = wgpu::Features::EXPERIMENTAL_RAY_QUERY | Timer::FEATURES;
    let adapters = pollster::block_on(wgpu::Instance::default().enumerate_adapters(wgpu::Backends::all()));
    let adapter =
        adapters.iter().find(|it| it.features().contains(required_features)).ok_or("no adapter has ray queries")?;
    #[expect(unsafe_code)]
    // SAFETY: wgpu asks this of anyone who uses ray queries.
    let experimental_features = unsafe { wgpu::ExperimentalFeatures::enabled() };
    let required_limits = adapter.limits();
    let descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits, experimental_features, ..Default::default() };
    Ok(pollster::block_on(adapter.request_device(&descriptor))?)
}

fn triangle(device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::Blas {
    let corners: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let (contents, usage) = (bytemuck::cast_slice(&corners), wgpu::BufferUsages::BLAS_INPUT);
    let size = &wgpu::BlasTriangleGeometrySizeDescriptor {
        vertex_format: wgpu::VertexFormat::Float32x3,
        vertex_count: 3,
        index_format: None,
        index_count: None,
        flags: wgpu::AccelerationStructureGeometryFlags::OPAQUE,
    };
    let blas = device.create_blas(
        &wgpu::CreateBlasDescriptor { label: None, flags: FLAGS, update_mode: MODE },
        wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: vec![size.clone()] },
    );
    let vertex_buffer = &device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let geometry = wgpu::BlasGeometries::TriangleGeometries(vec![wgpu::BlasTriangleGeometry {
        size,
        vertex_buffer,
        first_vertex: 0,
        vertex_stride: 12,
        index_buffer: None,
        first_index: None,
        transform_buffer: None,
        transform_buffer_offset: None,
    }]);
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.build_acceleration_structures([&wgpu::BlasBuildEntry { blas: &blas, geometry }], []);
    queue.submit([encoder.finish()]);
    blas
}

#[test]
fn each_frames_build_has_a_time() -> Result<()> {
    if antumbra_gpu::testing::has_ray_queries(&antumbra_gpu::testing::open()) {
        assert!(matches!(build_times()?[..], [first, _, _] if first > 0.0));
    }
    Ok(())
}
