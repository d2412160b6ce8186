//! Needs no GPU: every shader is valid under its switches, and can be written for Vulkan, Metal and Direct3D.

use std::collections::{BTreeSet, HashSet};

use antumbra_accel::Tracer;
use antumbra_sdf::{Blend, Compiler, Join, Node, Noise, Relief, Shape, Techniques};
use antumbra_shaders::{BUILD_MOVERS, BUILD_TRIANGLES, BVH, REFIT, constants};
use glam::Vec3;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Block, Expression, Handle, Statement, TypeInner};
use rayon::prelude::*;

use super::*;
use crate::scene::sdf_code::Driver;

const DRIVER: Driver = Driver { wants_a_uniform: false, compiles_slowly: false, prunes: true };

/// It needs every technique.
fn sdf_code(techniques: Techniques) -> SdfCode {
    let ball = |x: u8| Node::shape(Shape::Sphere { radius: 0.4 }).translated(Vec3::X * f32::from(x));
    let large = Node::join(Join::Union, Blend::Smooth(0.1), (0..200).map(ball));
    let rough = ball(0).with_relief(Relief::new(Noise::Ripples, 0.1, 0.2)).named("#import \" */ \\\n}");
    let mut compiler = Compiler::default();
    (compiler.techniques, compiler.probes, compiler.prunes_on_gpu) = (techniques, true, true);
    SdfCode::of(&compiler.compile([&rough.union(ball(1).ring(3, 1.0)), &large]), DRIVER)
}

/// The nearest variant that a frame can have.
fn possible(switches: u64, tracer: TracerShader, code: &SdfCode) -> Variant {
    let mut variant = Variant { switches, ..Variant::default() };
    let needs = [
        (Switch::StepCache, Switch::Sdfs),
        (Switch::CacheAhead, Switch::StepCache),
        (Switch::LatePhase, Switch::OcclusionCulling),
        (Switch::Glow, Switch::Sdfs),
        (Switch::SeeThrough, Switch::Meshes),
        (Switch::Half, Switch::Linear),
        (Switch::SizedLamps, Switch::LightTree),
        (Switch::EmissiveTriangles, Switch::LightTree),
        (Switch::SoftShadows, Switch::Shadows),
        (Switch::AmbientOcclusion, Switch::Shadows),
    ];
    needs.into_iter().for_each(|(switch, needed)| variant.set(switch, variant.has(switch) && variant.has(needed)));
    let textures = variant.has(Switch::Textures).then_some(TextureCapacity { textures: 4, samplers: 2 });
    let tracer = if variant.has(Switch::Meshes) { tracer } else { TracerShader::new(tracer.tracer) };
    let code = variant.has(Switch::Sdfs).then(|| code.clone());
    variant.set_tracer(Some(tracer));
    let tracer = variant.tracer;
    variant.with_parts(textures, tracer, code)
}

fn tracer(bits: u32) -> TracerShader {
    let mut shader = TracerShader::new(if bits & 8 != 0 { Tracer::Compute } else { Tracer::RayQuery });
    [shader.has_static, shader.has_dynamic, shader.has_cutouts, shader.has_masks] =
        [1, 2, 4, 16].map(|bit| bits & bit != 0);
    shader
}

const ALL_ON: u64 = (1 << SWITCHES.len()) - 1;

/// There are millions. These have each switch alone, each one missing, each tracer, and a spread of mixtures.
fn samples() -> Vec<Variant> {
    let code = sdf_code(Techniques::default());
    let single = (0..SWITCHES.len()).flat_map(|bit| [1 << bit, ALL_ON ^ 1 << bit]);
    let mixed = (0..24_u64).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 7 & ALL_ON);
    let switches = [ALL_ON; 16].into_iter().chain(single).chain(mixed);
    switches.zip(0..).map(|(switches, index)| possible(switches, tracer(index), &code)).collect()
}

pub(crate) fn everything() -> Variant {
    possible(ALL_ON, tracer(15), &sdf_code(Techniques::default()))
}

/// A function that does so.
fn storing_by_variable_index(module: &Module, info: &ModuleInfo) -> Option<String> {
    fn stored_to(block: &Block, pointers: &mut Vec<Handle<Expression>>) {
        for statement in block {
            match statement {
                Statement::Store { pointer, .. } => pointers.push(*pointer),
                Statement::Block(inner) => stored_to(inner, pointers),
                Statement::If { accept: a, reject: b, .. } | Statement::Loop { body: a, continuing: b, .. } => {
                    [a, b].into_iter().for_each(|inner| stored_to(inner, pointers));
                }
                Statement::Switch { cases, .. } => cases.iter().for_each(|case| stored_to(&case.body, pointers)),
                _ => {}
            }
        }
    }
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entry_points =
        module.entry_points.iter().enumerate().map(|(at, entry)| (&entry.function, info.get_entry_point(at)));
    let mut all = functions.chain(entry_points);
    let guilty = all.find(|(function, info)| {
        let mut pointers = Vec::new();
        stored_to(&function.body, &mut pointers);
        pointers.into_iter().any(|pointer| {
            let Expression::Access { base, .. } = function.expressions[pointer] else { return false };
            let pointee = info[base].ty.inner_with(&module.types).pointer_base_type();
            pointee.is_some_and(|pointee| matches!(pointee.inner_with(&module.types), TypeInner::Vector { .. }))
        })
    });
    guilty.map(|(function, _)| function.name.clone().unwrap_or_default())
}

#[test]
fn a_store_to_a_vector_by_a_variable_index_is_caught_and_one_to_an_array_is_not() {
    let is_translated = |ty: &str| {
        let text =
            format!("fn f(i: u32) {{ var v: array<{ty}, 2>; loop {{ if i > 0u {{ v[i][i] = 1.0; }} break; }} }}");
        translate(&naga::front::wgsl::parse_str(&text).unwrap()).is_ok()
    };
    assert!(!is_translated("vec4f") && is_translated("array<f32, 4>"));
}

#[test]
fn the_shaders_test_exactly_the_switches_that_a_variant_has() {
    let asked: BTreeSet<_> = Shader::all().flat_map(|shader| shader.switches()).collect();
    let numbers = ["REFLECTION_LEVELS", "TEXTURE_CAPACITY", "SAMPLER_CAPACITY"];
    assert_eq!(asked, SWITCHES.iter().map(|(_, name)| *name).chain(numbers).collect());
}

fn translate(module: &Module) -> std::result::Result<(), Box<dyn std::error::Error>> {
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module)?;
    if let Some(function) = storing_by_variable_index(module, &info) {
        return Err(format!("{function} stores to a vector's component by a variable index, which FXC refuses").into());
    }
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
            "march_paths" => variant.has(Switch::Sdfs),
            "transparency_tiles" | "see_through" => variant.has(Switch::SeeThrough),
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
    let mut compiler = Compiler::default();
    (compiler.is_universal, compiler.probes, compiler.prunes_on_gpu) = (true, true, true);
    let universal = Variant { sdf_code: Some(SdfCode::of(&compiler.compile([]), DRIVER)), ..everything() };
    for shader in Shader::all().filter(|shader| ["sdf_march", "sdf_prune"].contains(&shader.name())) {
        translate(&universal.compose(&mut Composer::default(), shader).unwrap()).unwrap();
    }
    let beside = "@group(0) @binding(4) var<storage, read_write> nodes: array<BvhNode>;
        fn node_at(index: u32) -> BvhNode { return nodes[index]; }
        fn set_node(index: u32, value: BvhNode) { nodes[index] = value; }
        fn set_quad(index: u32, value: BvhQuad) {}
        fn vertex_word(index: u32) -> f32 { return 0.0; }";
    let builds = [BUILD_MOVERS, BUILD_TRIANGLES, REFIT]
        .map(|own| [constants::bvh::WGSL, constants::movers::WGSL, BVH, own, beside].concat());
    for text in builds.into_iter().chain([crate::scene::rigs::wgsl(Default::default())]) {
        translate(&naga::front::wgsl::parse_str(&text).unwrap()).unwrap();
    }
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
