use std::fmt::Write;

use antumbra_shaders::{BVH, TRACE_COMMON, TRACE_COMPUTE, TRACE_RAY_QUERY, TRACE_RAY_QUERY_CUTOUT};
use wgpu::{BindGroupLayout, BindingType, Device, Features, ShaderStages};

use crate::Tracer;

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
    /// Whether a subgroup's rays take the compute tracer's nodes one at a time, the earliest first. Each ray still meets
    /// the same nodes in the same order.
    pub(crate) in_packets: bool,
}

/// What the tracer may bind. The discriminant is the binding's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    StaticTlas,
    DynamicTlas,
    Nodes,
    Instances,
    Quads,
}

impl TracerShader {
    /// The variant for an empty scene.
    pub fn new(tracer: Tracer) -> Self {
        Self { tracer, has_static: false, has_dynamic: false, has_cutouts: false, in_packets: false }
    }

    /// The same for a device. Lavapipe loads a node that all lanes share much faster than one for each.
    pub(crate) fn on(device: &Device, tracer: Tracer) -> Self {
        let is_lavapipe = antumbra_gpu::adapter_class(&device.adapter_info()) == "lavapipe";
        Self { in_packets: is_lavapipe && device.features().contains(Features::SUBGROUP), ..Self::new(tracer) }
    }

    /// The text that defines `Ray`, `Hit`, `NO_SLOT`, `occluded`, `closest_hit` and `closest_cutout`, with its bindings in `group`. It may
    /// begin with an `enable` line, so it goes in front of other text.
    pub fn wgsl(&self, group: u32) -> String {
        let bindings = self.bindings();
        let is_querying = self.tracer == Tracer::RayQuery && !bindings.is_empty();
        let mut text = format!("{}{TRACE_COMMON}\n", if is_querying { "enable wgpu_ray_query;\n\n" } else { "" });
        for &binding in &bindings {
            let _ = writeln!(text, "@group({group}) @binding({}) {};", binding as u32, binding.declaration());
        }
        if is_querying {
            text += TRACE_RAY_QUERY;
            if self.has_cutouts {
                text += TRACE_RAY_QUERY_CUTOUT;
            }
        } else if !bindings.is_empty() {
            let asked =
                "bvh_instance(instance).is_cutout == 0u || accept_hit(hit.slot, hit.triangle, hit.barycentrics)";
            let _ = write!(
                text,
                "\n{BVH}\n{TRACE_COMPUTE}\nfn bvh_accepts(instance: u32, hit: Hit) -> bool {{\n    return {};\n}}\n",
                if self.has_cutouts { asked } else { "true" }
            );
            let turn = if self.in_packets { "subgroupMin(link)" } else { "link" };
            let _ = write!(text, "\nfn bvh_turn(link: u32) -> u32 {{\n    return {turn};\n}}\n");
        }
        text + &self.entry_points()
    }

    /// The layout of its bind group, for compute and fragment shaders.
    pub fn layout(&self, device: &Device) -> BindGroupLayout {
        let entry = |binding| wgpu::BindGroupLayoutEntry {
            binding: binding as u32,
            visibility: ShaderStages::COMPUTE | ShaderStages::FRAGMENT,
            ty: match self.tracer {
                Tracer::RayQuery => BindingType::AccelerationStructure { vertex_return: false },
                Tracer::Compute => BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Storage { read_only: true },
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
            },
            count: None,
        };
        let entries: Vec<_> = self.bindings().into_iter().map(entry).collect();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("tracer"), entries: &entries })
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let tlases = [self.has_static.then_some(Binding::StaticTlas), self.has_dynamic.then_some(Binding::DynamicTlas)];
        if self.tracer == Tracer::Compute && tlases != [None, None] {
            return vec![Binding::Nodes, Binding::Instances, Binding::Quads];
        }
        tlases.into_iter().flatten().collect()
    }

    fn entry_points(&self) -> String {
        // A function, and the arguments that come after the usual ones.
        let (all, cutouts): (&[_], _) = match self.tracer {
            Tracer::Compute => (&[("trace", ", false")], ("trace", ", true")),
            Tracer::RayQuery if self.has_cutouts => (&[("trace", ""), ("trace_cutouts", "")], ("trace_cutouts", "")),
            Tracer::RayQuery => (&[("trace", "")], ("trace_cutouts", "")),
        };
        let tlases = match (self.tracer, self.has_static, self.has_dynamic) {
            (Tracer::RayQuery, ..) => {
                [self.has_static.then_some("static_tlas"), self.has_dynamic.then_some("dynamic_tlas")]
            }
            // One walk goes through both.
            (Tracer::Compute, true, true) => [Some("BVH_STATIC, BVH_END"), None],
            (Tracer::Compute, ..) => [
                self.has_static.then_some("BVH_STATIC, BVH_DYNAMIC"),
                self.has_dynamic.then_some("BVH_DYNAMIC, BVH_END"),
            ],
        };
        let calls = |queries: &[(&str, &str)], line: fn(&str, &str, &str) -> String| -> String {
            let each = |&(function, rest): &(&str, &str)| {
                tlases.into_iter().flatten().map(|it| line(function, it, rest)).collect::<String>()
            };
            queries.iter().map(each).collect()
        };
        let any = calls(all, |function, tlas, rest| {
            format!("    if {function}({tlas}, ray, no_hit(ray), true{rest}).slot != NO_SLOT {{ return true; }}\n")
        });
        let closest = |name: &str, queries: &[(&str, &str)]| {
            let body = calls(queries, |function, tlas, rest| {
                format!("    hit = {function}({tlas}, ray, hit, false{rest});\n")
            });
            format!("\nfn {name}(ray: Ray) -> Hit {{\n    var hit = no_hit(ray);\n{body}    return hit;\n}}\n")
        };
        format!("\nfn occluded(ray: Ray) -> bool {{\n{any}    return false;\n}}\n")
            + &closest("closest_hit", all)
            + &closest("closest_cutout", self.has_cutouts.then_some(cutouts).as_slice())
    }
}

impl Binding {
    fn declaration(self) -> &'static str {
        match self {
            Self::StaticTlas => "var static_tlas: acceleration_structure",
            Self::DynamicTlas => "var dynamic_tlas: acceleration_structure",
            Self::Nodes => "var<storage> bvh_nodes: array<array<vec4u, 2>>",
            Self::Instances => "var<storage> bvh_instances: array<array<vec4u, 4>>",
            Self::Quads => "var<storage> bvh_quads: array<BvhQuad>",
        }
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
