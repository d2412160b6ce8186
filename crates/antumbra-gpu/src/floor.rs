use wgpu::Features;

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
}
