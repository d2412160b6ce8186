//! Needs no GPU: every shader is valid under its switches, and can be written for Vulkan, Metal and Direct3D.

use std::collections::HashSet;

use antumbra_accel::Tracer;
use antumbra_sdf::{Blend, Compiler, Join, Node, Noise, Relief, Shape, Techniques};
use glam::Vec3;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use rayon::prelude::*;

use super::*;

/// It needs every technique.
fn sdf_code(techniques: Techniques) -> SdfCode {
    let ball = |x: u8| Node::shape(Shape::Sphere { radius: 0.4 }).translated(Vec3::X * f32::from(x));
    let large = Node::join(Join::Union, Blend::Smooth(0.1), (0..200).map(ball));
    let rough = ball(0).with_relief(Relief::new(Noise::Ripples, 0.1, 0.2)).named("#import \" */ \\\n}");
    let mut compiler = Compiler::default();
    (compiler.techniques, compiler.probes) = (techniques, true);
    SdfCode::of(&compiler.compile([&rough.union(ball(1).ring(3, 1.0)), &large]), false)
}

/// The nearest variant that a frame can have.
fn possible(switches: u32, tracer: TracerShader, code: &SdfCode) -> Variant {
    let mut variant = Variant { switches, ..Variant::default() };
    let needs = [
        (Switch::StepCache, Switch::Sdfs),
        (Switch::CacheAhead, Switch::StepCache),
        (Switch::LatePhase, Switch::OcclusionCulling),
        (Switch::Glow, Switch::Sdfs),
        (Switch::SeeThrough, Switch::Meshes),
        (Switch::SoftShadows, Switch::Shadows),
        (Switch::AmbientOcclusion, Switch::Shadows),
    ];
    needs.into_iter().for_each(|(switch, needed)| variant.set(switch, variant.has(switch) && variant.has(needed)));
    let textures = variant.has(Switch::Textures).then_some(TextureCapacity { textures: 4, samplers: 2 });
    let tracer = if variant.has(Switch::Meshes) { tracer } else { TracerShader::new(tracer.tracer) };
    let code = variant.has(Switch::Sdfs).then(|| code.clone());
    variant.with_parts(textures, Some(tracer), code)
}

fn tracer(bits: u32) -> TracerShader {
    let mut shader = TracerShader::new(if bits & 8 != 0 { Tracer::Compute } else { Tracer::RayQuery });
    [shader.has_static, shader.has_dynamic, shader.has_cutouts] = [1, 2, 4].map(|bit| bits & bit != 0);
    shader
}

const ALL_ON: u32 = (1 << SWITCHES.len()) - 1;

/// There are millions. These have each switch alone, each one missing, each tracer, and a spread of mixtures.
fn samples() -> Vec<Variant> {
    let code = sdf_code(Techniques::default());
    let single = (0..SWITCHES.len()).flat_map(|bit| [1 << bit, ALL_ON ^ 1 << bit]);
    let mixed = (0..32_u32).map(|index| index.wrapping_mul(0x9e37_79b9) >> 7 & ALL_ON);
    let switches = [ALL_ON; 16].into_iter().chain(single).chain(mixed);
    switches.zip(0..).map(|(switches, index)| possible(switches, tracer(index), &code)).collect()
}

pub(crate) fn everything() -> Variant {
    possible(ALL_ON, tracer(15), &sdf_code(Techniques::default()))
}

fn translate(module: &Module) -> std::result::Result<(), Box<dyn std::error::Error>> {
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module)?;
    spv::write_vec(module, &info, &spv::Options { lang_version: (1, 5), ..Default::default() }, None)?;

    let options = msl::Options { lang_version: (3, 1), ..Default::default() };
    let (_, written) = msl::write_string(module, &info, &options, &Default::default())?;
    written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;

    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_5, ..Default::default() };
    let written = hlsl::Writer::new(&mut String::new(), &options, &Default::default()).write(module, &info, None)?;
    Ok(written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
}

#[test]
fn every_shader_validates_and_translates_to_spirv_msl_and_hlsl() {
    let variants = samples();
    let mut jobs = Vec::new();
    for shader in Shader::all() {
        let runs = |variant: &&Variant| match shader.name() {
            "glow" => variant.has(Switch::Glow),
            "veil_tiles" | "see_through" => variant.has(Switch::SeeThrough),
            name => variant.sdf_code.is_some() || !name.starts_with("sdf_"),
        };
        let (dependence, mut seen) = (Dependence::of(shader), HashSet::new());
        let distinct =
            variants.iter().filter(runs).map(|it| it.narrowed(dependence)).filter(|it| seen.insert(it.clone()));
        jobs.extend(distinct.map(|variant| (shader, variant)));
    }
    assert!(Shader::all().all(|shader| jobs.iter().any(|job| job.0 == shader)));
    jobs.par_iter().for_each_init(Composer::default, |composer, (shader, variant)| {
        let name = format!("{} with switches {:b} and {:?}", shader.name(), variant.switches, variant.tracer);
        let module = variant.compose(composer, *shader).unwrap_or_else(|error| panic!("{name}: {error}"));
        translate(&module).unwrap_or_else(|error| panic!("{name}: {error:?}"));
    });
    translate(&naga::front::wgsl::parse_str(&antumbra_shaders::movers_build()).unwrap()).unwrap();
}

#[test]
fn an_sdf_technique_that_is_off_leaves_no_function_or_binding_in_the_shader() {
    let names = |techniques, has_cache| {
        let variant = Variant { sdf_code: Some(sdf_code(techniques)), ..everything() };
        let shader = Shader::all().find(|it| it.name() == "sdf_march").unwrap();
        let module = variant.with(Switch::StepCache, has_cache).compose(&mut Composer::default(), shader).unwrap();
        let functions = module.functions.iter().map(|(_, it)| &it.name);
        functions.chain(module.global_variables.iter().map(|(_, it)| &it.name)).flatten().cloned().collect::<String>()
    };
    let (on, off) = (names(Techniques::default(), true), names(Techniques::NONE, false));
    for name in ["box_gap", "ring_window", "sdf_shell", "cached_step", "sdf_cache", "part_0_distance", "sdf_cells"] {
        assert!(on.contains(name) && !off.contains(name), "{name}");
    }
}
