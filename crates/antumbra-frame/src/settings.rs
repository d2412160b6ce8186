use antumbra_accel::Tracer;
use antumbra_sdf::Techniques;

/// What a [`Renderer`](crate::Renderer) is made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// What answers rays. `None` takes ray queries where the device has them.
    pub tracer: Option<Tracer>,
    /// How many Moving Instances cast shadows. Past it, the lowest slots do.
    pub dynamic_capacity: u32,
    /// Whether the driver's BLAS are compacted. Turn it off if another thread may submit to the queue while a frame is
    /// taken in; [`antumbra_accel::Settings::compaction`] says why.
    pub compaction: bool,
    /// Whether passes are [timed](crate::Renderer::finished_times), where the device can.
    pub timing: bool,
    /// Whether the shadow pass is also compiled ahead for the first and the last Moving Instance and static instance, so
    /// that their coming and going causes no hitch. Turn it off for a single picture.
    pub precompile: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let dynamic_capacity = antumbra_accel::Settings::DEFAULT_DYNAMIC_CAPACITY;
        Self { tracer: None, dynamic_capacity, compaction: true, timing: false, precompile: true }
    }
}

/// How one frame is drawn. What is off leaves no pass, binding or code behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Samples in each pixel.
    pub samples: Samples,
    /// What the picture shows.
    pub view: View,
    /// How the lit view's radiance becomes bytes.
    pub tone_mapping: ToneMapping,
    /// Whether the lit view is transparent where it would show the sky, which still gives its light.
    pub transparent_background: bool,
    /// Whether lights cast shadows. The next three need it, and are noisy until frames are accumulated.
    pub shadows: bool,
    /// Whether a light's radius softens its shadows.
    pub soft_shadows: bool,
    /// Whether what is near shuts out the sky's light.
    pub ambient_occlusion: bool,
    /// Whether glowing SDFs light their surroundings.
    pub sdf_glow: bool,
    /// Whether the picture is the mean of this frame and those before it, back to the last that lacked this, or had another
    /// size or other options. Each takes other rays, and other samples in a pixel. It is for frames of one moment.
    pub accumulate: bool,
    /// Whether instances that are hidden behind others are skipped.
    pub occlusion_culling: bool,
    /// What makes the SDFs' marches cheaper.
    pub sdf: Techniques,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            samples: Samples::Four,
            view: View::Lit,
            tone_mapping: ToneMapping::PbrNeutral,
            transparent_background: false,
            shadows: true,
            soft_shadows: false,
            ambient_occlusion: false,
            sdf_glow: false,
            accumulate: false,
            occlusion_culling: true,
            sdf: Techniques::default(),
        }
    }
}

/// Samples in each pixel. Each distinct surface among them is traced and shaded once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Samples {
    /// One, at the pixel's centre.
    One,
    /// Four, on a rotated grid.
    Four,
}

impl Samples {
    /// 1 or 4.
    pub fn count(self) -> u32 {
        match self {
            Self::One => 1,
            Self::Four => 4,
        }
    }
}

/// A curve from radiance to what a screen can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Khronos PBR Neutral: under white light, base colours come out as they were authored.
    PbrNeutral,
    /// AgX: it has more range, and bright colours fade to white.
    Agx,
}

/// What a picture shows. Only `Lit` is tone mapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum View {
    /// The shaded scene.
    Lit,
    /// 255 where the first light arrives, 0 where it is blocked or the surface faces away, and 128 for the sky.
    Shadow,
    /// The logarithm of depth: white at the near plane, and black 2²⁰ times as far.
    Depth,
    /// The normal in the world, after normal mapping, from −1 to 1 in each channel.
    Normal,
    /// The base colour.
    Albedo,
    /// A colour for each slot and each SDF object.
    Instance,
    /// How often the eye's ray evaluated an SDF: blue for 5 times, red for 31, yellow for 180 and white for 1,023.
    SdfSteps,
    /// The culling boxes and the copies that the eye's ray opened, as panes of coloured glass.
    SdfBoxes,
    /// A pruned tree's cells, blue for a list of 1, red for 10 and yellow for 63; and a step cache's, in cyan.
    SdfCells,
}

impl View {
    pub(crate) fn is_of_marches(self) -> bool {
        matches!(self, Self::SdfSteps | Self::SdfBoxes | Self::SdfCells)
    }
}
