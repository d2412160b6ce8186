use std::path::PathBuf;

use antumbra_world::Stage;
use glam::DVec3;

use crate::{Contents, ImportError};

/// A file's world, and how it asks to be rendered.
#[derive(Default)]
#[non_exhaustive]
pub struct Scene {
    /// The world. All that moves in it is a function of time, so [`Stage::seek`] reaches any moment.
    pub stage: Stage,
    /// The moment that a single picture shows, in seconds.
    pub golden_time: f64,
    /// How many Moving Instances it wants room for, if it says.
    pub dynamic_capacity: Option<u32>,
    /// Whether anything in it is despawned as time passes.
    pub has_despawns: bool,
    /// The costlier light that it asks for.
    pub effects: Effects,
    /// Whether it is a model under its own lights, or under an environment. It then says nothing of its exposure, and its
    /// light may be in any units.
    pub lacks_exposure: bool,
    /// A point to orbit: its camera's target at about its golden time, or else the middle of its objects.
    pub focus: DVec3,
    /// The files on the disk that it was made from, its own first.
    pub files: Vec<PathBuf>,
    /// Its flaws, and what it is drawn without. The first few have also been logged.
    pub warnings: Vec<ImportError>,
    /// Whether its camera was chosen for it, as it has none.
    pub is_framed: bool,
    /// What a model offers to choose from. For a scene file, only `lights` is filled in.
    pub contents: Contents,
}

/// Light that takes many frames to converge. A renderer's options have the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Effects {
    /// Whether lights' sizes soften their shadows.
    pub soft_shadows: bool,
    /// Whether what is near shuts out the sky's light.
    pub ambient_occlusion: bool,
    /// Whether glowing SDFs light their surroundings.
    pub sdf_glow: bool,
    /// How many frames a still is the mean of, if it says.
    pub accumulate: Option<std::num::NonZeroU16>,
    /// How it is lit, if it says.
    #[serde(skip)]
    pub lighting: Option<Lighting>,
    /// How many times a path may bounce, if it says.
    #[serde(skip)]
    pub bounces: Option<u32>,
    /// The firefly clamp on what a path gathers after a bounce, if it says. With 0 there is no limit.
    #[serde(skip)]
    pub clamp: Option<f32>,
    /// Its lens's f-number, if it asks for depth of field.
    #[serde(skip)]
    pub fstop: Option<f32>,
    /// How far away its lens is focused, in metres, if it says.
    #[serde(skip)]
    pub focus: Option<f32>,
}

// A file's numbers are never NaN.
impl Eq for Effects {}

/// How a scene asks to be lit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[non_exhaustive]
pub enum Lighting {
    /// By its lights and its sky alone.
    Direct,
    /// By path tracing, so that light bounces.
    Path,
    /// By path tracing with few paths, which reuses earlier frames to run in real time.
    Realtime,
}
