//! Asks generated shaders for their answers.

use antumbra_gpu::Gpu;
use antumbra_sdf::{Compiler, Node, Program, Techniques};
use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Vec3, Vec4};
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Answer {
    /// That of the distance-only fold. The rest is from the full one.
    pub(crate) distance: f32,
    pub(crate) full_distance: f32,
    pub(crate) material: u32,
    pub(crate) other_material: u32,
    pub(crate) blend: f32,
    pub(crate) shape: u32,
    pub(crate) copy: u32,
}

/// Runs `wgsl`'s entry point for each of `count` results. Those are binding 0, and the inputs follow.
pub(crate) fn run<T: Pod>(wgsl: &str, inputs: &[&[u8]], count: usize) -> Vec<T> {
    run_in_turn(wgsl, inputs, count, &[(Vec::new(), count as u32)])
}

/// Each dispatch has so many threads, after its bytes have been written over the first input.
fn run_in_turn<T: Pod>(wgsl: &str, inputs: &[&[u8]], count: usize, dispatches: &[(Vec<u8>, u32)]) -> Vec<T> {
    let Gpu { device, queue, .. } = &antumbra_gpu::testing::open();
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions::default(),
        cache: None,
    });
    let (blank, usage) =
        (vec![0; count * size_of::<T>()], BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
    let buffer = |contents| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let buffers: Vec<_> = std::iter::once(&blank[..]).chain(inputs.iter().copied()).map(buffer).collect();
    let entry = |(binding, buffer)| wgpu::BindGroupEntry { binding, resource: wgpu::Buffer::as_entire_binding(buffer) };
    let (layout, entries): (_, Vec<_>) = (&pipeline.get_bind_group_layout(0), (0..).zip(&buffers).map(entry).collect());
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });

    for (bytes, threads) in dispatches {
        buffers.get(1).inspect(|first| queue.write_buffer(first, 0, bytes));
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(threads.div_ceil(64), 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]);
    }
    antumbra_gpu::read_buffer(device, queue, &buffers[0]).unwrap()
}

const HOST: &str = "
    struct Answer { distance: f32, surface: SdfSurface }
    struct Question { p: vec3f, tolerance: f32, part: vec4f }
    @group(0) @binding(0) var<storage, read_write> answers: array<Answer>;
    @group(0) @binding(1) var<storage> questions: array<Question>;
    @group(0) @binding(2) var<storage> sdf_numbers: array<vec4f>;
    @group(0) @binding(3) var<storage> sdf_cells: array<u32>;

    @compute @workgroup_size(64)
    fn ask(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&answers) {
            let it = questions[id.x];
            let part = vec2u(it.part.xy);
            answers[id.x] =
                Answer(sdf_distance(part.x, part.y, it.p, it.tolerance), sdf_surface(part.x, part.y, it.p, it.tolerance));
        }
    }
";

const PRUNER_HOST: &str = "
    @group(0) @binding(0) var<storage, read_write> sdf_cells: array<u32>;
    @group(0) @binding(1) var<storage> job: SdfPruning;
    @group(0) @binding(2) var<storage> sdf_numbers: array<vec4f>;
    @group(0) @binding(3) var<storage, read_write> sdf_taken: array<atomic<u32>, 8>;

    @compute @workgroup_size(64)
    fn prune(@builtin(global_invocation_id) id: vec3u) {
        sdf_prune_cell(job, id.x);
    }
";

/// The contents of `sdf_cells`, whoever is to prune them.
pub(crate) fn cells_of(program: &Program) -> Vec<u32> {
    let Some(pruner) = program.pruner_wgsl().filter(|_| program.cell_words() > 0) else {
        let cells = program.cells().concat();
        return if cells.is_empty() && program.reads_cells() { vec![0] } else { cells };
    };
    let stages = program.prunings().iter().flat_map(|pruning| pruning.stages());
    let dispatches: Vec<_> = stages.map(|(job, threads)| (cast_slice(&job).to_vec(), threads)).collect();
    let inputs = [&[0; 32], cast_slice(program.numbers()), &[0; 32]];
    run_in_turn(&[pruner, PRUNER_HOST].concat(), &inputs, program.cell_words(), &dispatches)
}

pub(crate) fn compiler_with(techniques: Techniques, adjust: impl Fn(&mut Compiler)) -> Compiler {
    let mut compiler = Compiler::default();
    compiler.techniques = techniques;
    adjust(&mut compiler);
    compiler
}

/// Compiles the trees as one program. Each is asked at its points, with `w` for the tolerance.
pub(crate) fn ask(techniques: Techniques, trees: &[(Node, Vec<Vec4>)]) -> Vec<Vec<Answer>> {
    ask_by(&mut compiler_with(techniques, |_| {}), trees)
}

pub(crate) fn ask_by(compiler: &mut Compiler, trees: &[(Node, Vec<Vec4>)]) -> Vec<Vec<Answer>> {
    let program = compiler.compile(trees.iter().map(|(tree, _)| tree));
    let questions: Vec<_> = (program.parts().iter())
        .flat_map(|part| {
            let name = Vec4::new(part.code as f32, part.first_number as f32, 0.0, 0.0);
            trees[part.tree].1.iter().map(move |&point| [point, name])
        })
        .collect();
    let cells = cells_of(&program);
    let mut inputs = vec![cast_slice(&questions), cast_slice(program.numbers()), cast_slice(&cells)];
    inputs.retain(|bytes: &&[u8]| !bytes.is_empty());
    let mut answers = run::<Answer>(&[program.wgsl(), HOST].concat(), &inputs, questions.len()).into_iter();

    let mut nearest = vec![Vec::<Answer>::new(); trees.len()];
    for part in program.parts() {
        let known = std::mem::take(&mut nearest[part.tree]);
        let nearer =
            |(index, new): (usize, Answer)| *known.get(index).filter(|it| it.distance < new.distance).unwrap_or(&new);
        nearest[part.tree] = answers.by_ref().take(trees[part.tree].1.len()).enumerate().map(nearer).collect();
    }
    nearest
}

/// One tree's answers, with one tolerance.
pub(crate) fn ask_at(techniques: Techniques, tree: &Node, points: &[Vec3], tolerance: f32) -> Vec<Answer> {
    ask(techniques, &[(tree.clone(), points.iter().map(|p| p.extend(tolerance)).collect())]).concat()
}

/// Whether two evaluations differ by no more than rounding, and a driver's sines, allow.
pub(crate) fn agree(a: f32, b: f32) -> bool {
    (a - b).abs() <= 5e-5 * (1.0 + a.abs())
}
