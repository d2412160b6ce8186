use antumbra_sdf::{StepCache, Techniques};
use antumbra_shaders::constants::frame as shared;

/// How one frame is drawn. What is off leaves no pass, binding or code behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Samples in each pixel, for direct lighting.
    pub samples: Samples,
    /// What finds the triangle behind each sample.
    pub visibility: Visibility,
    /// How the lit view is lit.
    pub lighting: Lighting,
    /// How paths are traced, if they are.
    pub path: PathOptions,
    /// What real-time lighting does, if that is chosen.
    pub realtime: RealtimeOptions,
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
        let mut sdf = Techniques::default();
        sdf.step_cache = StepCache::Auto;
        Self {
            samples: Samples::Four,
            visibility: Visibility::Auto,
            lighting: Lighting::Direct,
            path: PathOptions::default(),
            realtime: RealtimeOptions::default(),
            view: View::Lit,
            tone_mapping: ToneMapping::PbrNeutral,
            transparent_background: false,
            shadows: true,
            soft_shadows: false,
            ambient_occlusion: false,
            sdf_glow: false,
            accumulate: false,
            occlusion_culling: true,
            sdf,
        }
    }
}

impl Options {
    /// Whether light bounces: in path lighting, or in real time.
    pub(crate) fn traces_paths(&self) -> bool {
        self.lighting != Lighting::Direct && self.view == View::Lit
    }

    pub(crate) fn is_realtime(&self) -> bool {
        self.lighting == Lighting::Realtime && self.view == View::Lit
    }
}

/// What finds the triangle behind each sample. Both ways give one picture, but for samples that lie on an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// The faster, as judged from the scene's triangles, the picture's size and the kind of adapter. No timer has a say.
    Auto,
    /// The rasterizer, whose time grows with the triangles.
    Raster,
    /// A ray for each sample, whose time hardly does.
    Traced,
}

/// How light gets to a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Lighting {
    /// Straight from the lights and the sky.
    Direct,
    /// By every way that it can, through path tracing. Shadows are always cast and always true to a light's size, and all that
    /// glows is a light, whatever the other options say. It is noisy until frames are [accumulated](Options::accumulate).
    Path,
    /// By one short path for each pixel or each few, and the frames before. Give it every frame: a view keeps its history until
    /// its size or its options change, or it is [reset](crate::Renderer::reset_history). It follows [`PathOptions`]' `clamp` and
    /// `denoise`, and its `bounces` up to 6.
    Realtime,
}

/// The effects of real-time lighting. All are on by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RealtimeOptions {
    /// Whether matte surfaces light each other. It needs the next.
    pub bounced_light: bool,
    /// Whether anything shuts out the sky's light from them.
    pub ambient_occlusion: bool,
    /// Whether smooth surfaces reflect the scene, and not only the sky.
    pub reflections: bool,
    /// Whether a light's radius softens its shadows.
    pub soft_shadows: bool,
    /// Whether edges are smoothed over time. Without that, even a large picture has a path for each pixel.
    pub antialiasing: bool,
}

impl Default for RealtimeOptions {
    fn default() -> Self {
        Self { bounced_light: true, ambient_occlusion: true, reflections: true, soft_shadows: true, antialiasing: true }
    }
}

/// How paths are traced.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathOptions {
    /// How many paths this frame adds to each pixel. The picture depends only on their total. With 0, a frame that
    /// accumulates only develops the picture again.
    pub samples: u16,
    /// How often a path may bounce. With 0, only what is lit directly is lit.
    pub bounces: u8,
    /// The most that a path may bring back after a bounce, as radiance times the exposure. That darkens caustics, and leaves no
    /// stray bright pixels. With 0 there is no limit.
    pub clamp: f32,
    /// Whether the picture is filtered. The accumulated paths stay as they are.
    pub denoise: bool,
}

/// A renderer refuses a `clamp` that is not a number.
impl Eq for PathOptions {}

impl Default for PathOptions {
    fn default() -> Self {
        Self { samples: 1, bounces: 32, clamp: 10.0, denoise: true }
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

const _: () = {
    use View::*;
    use shared::*;
    let views = [Lit, Shadow, Depth, Normal, Albedo, Instance, SdfSteps, SdfBoxes];
    let numbers =
        [LIT_VIEW, SHADOW_VIEW, DEPTH_VIEW, NORMAL_VIEW, ALBEDO_VIEW, INSTANCE_VIEW, SDF_STEPS_VIEW, SDF_BOXES_VIEW];
    let mut index = 0;
    while index < views.len() {
        assert!(views[index] as u32 == numbers[index], "the shaders take a view by its discriminant");
        index += 1;
    }
    assert!(ToneMapping::Agx as u32 == AGX);
};
