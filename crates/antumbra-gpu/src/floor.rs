use wgpu::{Features, Limits};

/// The features without which the renderer cannot run. Ray queries are not among them.
pub const FLOOR: Features = Features::PRIMITIVE_INDEX
    .union(Features::INDIRECT_FIRST_INSTANCE)
    .union(Features::TEXTURE_BINDING_ARRAY)
    .union(Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING)
    // For multisampled integer targets.
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

/// The names of the [`FLOOR`]'s features that are not in `features`.
pub fn gaps(features: Features) -> Vec<&'static str> {
    FLOOR.difference(features).iter_names().map(|(name, _)| name).collect()
}

/// The limits that are too low for the renderer, each with the least that it needs. wgpu's default limits are too low, so
/// ask for the adapter's own.
pub fn short_limits(limits: &Limits) -> Vec<&'static str> {
    macro_rules! least {
        ($($limit:ident: $least:literal,)*) => {
            [$((limits.$limit < $least).then_some(concat!(stringify!($limit), " of ", $least))),*]
        };
    }
    let short = least! {
        max_storage_buffers_per_shader_stage: 16,
        max_storage_textures_per_shader_stage: 8,
        max_bind_groups: 3,
        // One texture and its sampler. A scene with more textures than the adapter can bind is refused later.
        max_binding_array_elements_per_shader_stage: 2,
        max_binding_array_sampler_elements_per_shader_stage: 1,
        max_compute_invocations_per_workgroup: 256,
        max_compute_workgroup_size_x: 256,
    };
    short.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_gap_is_named_and_no_other_feature() {
        let lacking = Features::PRIMITIVE_INDEX | Features::TEXTURE_BINDING_ARRAY;
        let mut names = gaps(FLOOR - lacking);
        names.sort_unstable();
        assert_eq!(names, ["PRIMITIVE_INDEX", "TEXTURE_BINDING_ARRAY"]);
        assert!(gaps(FLOOR).is_empty());
    }

    #[test]
    fn every_short_limit_is_named_with_what_it_needs_and_no_other() {
        let enough = Limits {
            max_storage_buffers_per_shader_stage: 16,
            max_storage_textures_per_shader_stage: 8,
            max_bind_groups: 3,
            max_binding_array_elements_per_shader_stage: 2,
            max_binding_array_sampler_elements_per_shader_stage: 1,
            ..Limits::default()
        };
        assert!(short_limits(&enough).is_empty());
        let short = Limits { max_bind_groups: 2, max_compute_invocations_per_workgroup: 255, ..enough };
        assert_eq!(short_limits(&short), ["max_bind_groups of 3", "max_compute_invocations_per_workgroup of 256"]);
        assert_eq!(short_limits(&Limits::default()).len(), 4);
    }
}
