use std::fmt::Write;

use antumbra_gpu::Pages;
use antumbra_shaders::{BVH, TRACE_COMMON, TRACE_COMPUTE, TRACE_RAY_QUERY, TRACE_RAY_QUERY_CUTOUT, constants};
use wgpu::{BindGroupLayout, BindingType, Device, Features, ShaderStages};

use crate::{AccelError, Tracer, prefix};

/// A variant of the tracer's WGSL. An empty TLAS has no binding and no query in it, because even an empty query takes
/// time. Keep a pipeline for each variant that you meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TracerShader {
    /// What answers.
    pub tracer: Tracer,
    /// Whether the static TLAS is asked.
    pub has_static: bool,
    /// Whether the dynamic TLAS is asked.
    pub has_dynamic: bool,
    /// Whether the host's `accept_hit` is called.
    pub has_cutouts: bool,
    /// Whether any entry has a [mask](crate::Entry::mask).
    pub has_masks: bool,
    /// Set this to have `fn accept_filtered_hit(ray: FilteredRay, hit: Hit) -> bool` called in place of `accept_hit`, so that
    /// the answer can depend on the ray. It changes only the text, and so neither the layout nor the bind group.
    pub filters_by_ray: bool,
    /// Whether a subgroup's rays take the compute tracer's nodes one at a time, the earliest first. Each ray still meets
    /// the same nodes in the same order.
    pub(crate) in_packets: bool,
    /// Whether the trees are so shallow that coherent rays gain less from the nearest-first order than its stack costs.
    pub(crate) is_shallow: bool,
    pub(crate) splits: Splits,
}

/// How what is too large for the adapter has been split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Splits {
    pub(crate) nodes: Pages,
    pub(crate) quads: Pages,
    /// The triangles in each BLAS of a mesh that has several, or 0 if none has.
    pub(crate) part_triangles: u32,
}

/// What the tracer may bind. The discriminant is the binding's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    StaticTlas,
    DynamicTlas,
    Nodes,
    Instances,
    Quads,
    Masks,
}

impl TracerShader {
    /// The variant for an empty scene.
    pub fn new(tracer: Tracer) -> Self {
        let [has_static, has_dynamic, has_cutouts, has_masks, filters_by_ray, in_packets, is_shallow] = [false; 7];
        Self {
            tracer,
            has_static,
            has_dynamic,
            has_cutouts,
            has_masks,
            filters_by_ray,
            in_packets,
            is_shallow,
            splits: Splits::default(),
        }
    }

    /// `new`, tuned for a device. Lavapipe loads a node that all lanes share much faster than one for each.
    pub(crate) fn on(device: &Device, tracer: Tracer) -> Self {
        let is_lavapipe = antumbra_gpu::adapter_class(&device.adapter_info()) == "lavapipe";
        let in_packets = is_lavapipe && device.features().contains(Features::SUBGROUP);
        Self { in_packets, is_shallow: tracer == Tracer::Compute, ..Self::new(tracer) }
    }

    /// The text that defines the [types and the functions](crate) for tracing, with its bindings in `group`. It may begin with
    /// an `enable` line, so it goes in front of other text. Its other names are `NO_SLOT`, `no_hit`, `hit_or`,
    /// `static_tlas`, `dynamic_tlas`, and those that start with `bvh` or `trace`, in any case.
    pub fn wgsl(&self, group: u32) -> String {
        self.directives().to_owned() + &self.plain_definitions(group)
    }

    /// The `enable` lines that it needs, if any. Yours can come before or after them, and all must come before any definition.
    pub fn directives(&self) -> &'static str {
        if self.is_querying() { "enable wgpu_ray_query;\n\n" } else { "" }
    }

    /// The rest of [`wgsl`](Self::wgsl), with `prefix` before every name that it declares or expects of you: with `rt_`, you call
    /// `rt_occluded(rt_Ray(…))` and define `rt_accept_hit`. The prefix may be empty.
    ///
    /// # Errors
    ///
    /// If a WGSL name cannot start with the prefix.
    pub fn definitions(&self, group: u32, prefix: &str) -> Result<String, AccelError> {
        prefix::prefixed(&self.plain_definitions(group), prefix)
    }

    fn is_querying(&self) -> bool {
        self.tracer == Tracer::RayQuery && (self.has_static || self.has_dynamic)
    }

    fn has_candidates(&self) -> bool {
        self.has_cutouts || self.has_masks
    }

    fn plain_definitions(&self, group: u32) -> String {
        let bindings = self.bindings();
        let mut text =
            format!("{}const TRACER_HAS_MASKS: bool = {};\n{TRACE_COMMON}", constants::tracer::WGSL, self.has_masks);
        let Splits { nodes, quads, part_triangles } = self.splits;
        text.extend(bindings.iter().map(|&binding| self.declaration(group, binding)));
        if self.is_querying() {
            text.extend([TRACE_RAY_QUERY, if self.has_candidates() { TRACE_RAY_QUERY_CUTOUT } else { "" }]);
            let flags =
                if self.has_masks { "select(0u, tracer_masks[slot], slot < arrayLength(&tracer_masks))" } else { "0u" };
            let _ = write!(text, "\nfn tracer_flags_of(slot: u32) -> u32 {{\n    return {flags};\n}}\n");
            let _ = writeln!(text, "\nconst TRACER_PART_TRIANGLES: u32 = {part_triangles}u;");
        } else if !bindings.is_empty() {
            let turn = if self.in_packets { "subgroupMin(link)" } else { "link" };
            text.extend([constants::bvh::WGSL, BVH, TRACE_COMPUTE]);
            text += &nodes.reader("bvh_node_row(index: u32, row: u32) -> vec4u", "bvh_nodes", "[row]");
            text += &quads.reader("bvh_quad_row(index: u32, row: u32) -> vec4u", "bvh_quads", "[row]");
            let _ = write!(text, "\nfn bvh_turn(link: u32) -> u32 {{\n    return {turn};\n}}\n");
        }
        let test = match (self.has_cutouts && !bindings.is_empty(), self.filters_by_ray) {
            (false, _) => "true",
            (true, false) => "accept_hit(hit.slot, hit.triangle, hit.barycentrics)",
            (true, true) => "accept_filtered_hit(ray, hit)",
        };
        let _ = write!(text, "\nfn tracer_accepts(ray: FilteredRay, hit: Hit) -> bool {{\n    return {test};\n}}\n");
        text += &self.search();
        text
    }

    /// The layout of its bind group, for compute and fragment shaders.
    pub fn layout(&self, device: &Device) -> BindGroupLayout {
        let entry = |(binding, kind)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: ShaderStages::COMPUTE | ShaderStages::FRAGMENT,
            ty: match kind {
                Binding::StaticTlas | Binding::DynamicTlas => {
                    BindingType::AccelerationStructure { vertex_return: false }
                }
                _ => BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Storage { read_only: true },
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
            },
            count: None,
        };
        let entries: Vec<_> = self
            .bindings()
            .into_iter()
            .flat_map(|kind| self.numbers(kind).map(move |number| (number, kind)))
            .map(entry)
            .collect();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("tracer"), entries: &entries })
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let tlases = [self.has_static.then_some(Binding::StaticTlas), self.has_dynamic.then_some(Binding::DynamicTlas)];
        if self.tracer == Tracer::Compute && tlases != [None, None] {
            return vec![Binding::Nodes, Binding::Instances, Binding::Quads];
        }
        tlases.into_iter().flatten().chain((self.is_querying() && self.has_masks).then_some(Binding::Masks)).collect()
    }

    pub(crate) fn numbers(&self, binding: Binding) -> impl Iterator<Item = u32> + use<> {
        self.pages(binding).numbers(binding as u32)
    }

    fn pages(&self, binding: Binding) -> Pages {
        match binding {
            Binding::Nodes => self.splits.nodes,
            Binding::Quads => self.splits.quads,
            _ => Pages::default(),
        }
    }

    fn declaration(&self, group: u32, binding: Binding) -> String {
        let tlas = |name| format!("@group({group}) @binding({}) var {name}: acceleration_structure;\n", binding as u32);
        let array = |name, item| self.pages(binding).declarations([group, binding as u32], "storage", name, item);
        match binding {
            Binding::StaticTlas => tlas("static_tlas"),
            Binding::DynamicTlas => tlas("dynamic_tlas"),
            Binding::Nodes => array("bvh_nodes", "array<vec4u, 2>"),
            Binding::Instances => array("bvh_instances", "array<vec4u, 4>"),
            Binding::Masks => array("tracer_masks", "u32"),
            Binding::Quads => array("bvh_quads", "array<vec4u, 4>"),
        }
    }

    /// The function behind every query, which asks each TLAS that holds anything.
    fn search(&self) -> String {
        let mut body = "    if (ray.mask & 0xffu) == 0u { return hit; }\n".to_owned();
        if self.tracer == Tracer::RayQuery {
            let tlases = [self.has_static.then_some("static_tlas"), self.has_dynamic.then_some("dynamic_tlas")];
            for query in ["trace"].into_iter().chain(self.has_candidates().then_some("trace_cutouts")) {
                for tlas in tlases.into_iter().flatten() {
                    let _ = writeln!(body, "    hit = {query}({tlas}, ray, hit, any_will_do);");
                    body += "    if any_will_do && hit.slot != NO_SLOT { return hit; }\n";
                }
            }
        } else if self.has_static || self.has_dynamic {
            // One walk goes through both.
            let first = if self.has_static { "BVH_STATIC" } else { "BVH_DYNAMIC" };
            let last = if self.has_dynamic { "BVH_END" } else { "BVH_DYNAMIC" };
            let in_fixed_order =
                if self.in_packets || self.is_shallow { "any_will_do || ray.is_coherent" } else { "any_will_do" };
            body += &format!(
                "    if {in_fixed_order} {{ return bvh_walk_threaded({first}, {last}, ray, hit, any_will_do); }}\n    \
                 hit = bvh_walk_ordered({first}, {last}, ray, hit);\n"
            );
        }
        format!(
            "\nfn tracer_search(ray: FilteredRay, any_will_do: bool) -> Hit {{\n    \
             var hit = Hit(NO_SLOT, 0u, ray.t_max, vec2f());\n{body}    return hit;\n}}\n"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_tlas_is_not_queried_and_an_opaque_scene_accepts_every_hit_unasked() {
        for tracer in [Tracer::RayQuery, Tracer::Compute] {
            for [has_static, has_dynamic, has_cutouts] in (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0)) {
                let wgsl = TracerShader { has_static, has_dynamic, has_cutouts, ..TracerShader::new(tracer) }.wgsl(0);
                assert_eq!(wgsl.contains("(static_tlas,") || wgsl.contains("(BVH_STATIC,"), has_static);
                assert_eq!(wgsl.contains("(dynamic_tlas,") || wgsl.contains("BVH_END, ray"), has_dynamic);
                assert_eq!(wgsl.contains("accept_hit("), has_cutouts && (has_static || has_dynamic));
            }
        }
    }
}
