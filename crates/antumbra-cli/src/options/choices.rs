//! The words that options take.

use clap::ValueEnum;

#[derive(ValueEnum, Clone, Copy, Debug)]
pub(crate) enum TracerChoice {
    Auto,
    RayQuery,
    Compute,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
pub(crate) enum SampleCount {
    #[value(name = "1")]
    One,
    #[value(name = "4")]
    Four,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
pub(crate) enum ToneChoice {
    PbrNeutral,
    Agx,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
pub(crate) enum ViewChoice {
    Lit,
    Shadow,
    Depth,
    Normal,
    Albedo,
    Instance,
    SdfSteps,
    SdfBoxes,
    SdfCells,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    Shadows,
    SoftShadows,
    AmbientOcclusion,
    SdfGlow,
    OcclusionCulling,
    SdfBoxes,
    SdfWindows,
    SdfShells,
    SdfStepCache,
    SdfStepCacheAhead,
    SdfDistanceOnly,
    SdfPruning,
    BouncedLight,
    Reflections,
    TemporalAntialiasing,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
pub(crate) enum FormChoice {
    Auto,
    Code,
    Data,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
pub(crate) enum VisibilityChoice {
    Auto,
    Raster,
    Traced,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LightingChoice {
    Direct,
    Realtime,
    Path,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DenoiseChoice {
    Off,
    Filter,
    Oidn,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GroundChoice {
    None,
    Shadow,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum QualityChoice {
    /// Direct light; a noisy effect gets 8 frames
    Draft,
    /// 64 paths in a pixel, filtered
    Good,
    /// 512 paths in a pixel, filtered
    Final,
}
