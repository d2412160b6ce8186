//! How a scene's golden is drawn.

use std::num::NonZeroU16;

use serde::Deserialize;

const LONGEST_SIDE: u32 = 16_384;
const MOST_PIXELS: u32 = 1 << 26;
/// The largest coordinate, in metres, and the latest moment, in seconds.
const LARGEST: f64 = 6e10;

/// What the settings file says about drawing one scene. Where a field is `None`, the scene decides.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Setup {
    /// In pixels. It is 640×360 unless given.
    pub size: [u32; 2],
    /// Stands in for the scene's camera.
    pub camera: Option<LookAt>,
    /// The moment, in seconds.
    pub time: Option<f64>,
    /// What finds the surface behind each sample.
    pub visibility: Visibility,
    /// How surfaces are lit.
    pub lighting: Option<Lighting>,
    /// How many frames the picture is the mean of.
    pub accumulate: Option<NonZeroU16>,
    /// How many times light may bounce.
    pub bounces: Option<u8>,
}

impl Default for Setup {
    fn default() -> Self {
        let (visibility, lighting) = Default::default();
        Self { size: [640, 360], camera: None, time: None, visibility, lighting, accumulate: None, bounces: None }
    }
}

/// A camera with +Y up.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LookAt {
    /// Its position in the world, in metres.
    pub eye: [f64; 3],
    /// The point that it looks at, which is not `eye`.
    pub target: [f64; 3],
    /// The vertical field of view, in degrees.
    pub fov: Option<f64>,
}

/// What finds the surface behind each sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub enum Visibility {
    /// The renderer's choice, which may change with the adapter.
    Auto,
    /// The rasterizer.
    #[default]
    Raster,
    /// Rays from the camera.
    Traced,
}

/// How surfaces are lit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub enum Lighting {
    /// Lights and the sky, with no bounce.
    Direct,
    /// Path tracing.
    Path,
    /// Path tracing with few paths, which reuses earlier frames.
    Realtime,
}

impl Visibility {
    /// Its word in the settings file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Raster => "raster",
            Self::Traced => "traced",
        }
    }
}

impl Lighting {
    /// Its word in the settings file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Path => "path",
            Self::Realtime => "realtime",
        }
    }
}

impl TryFrom<String> for Visibility {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        choose("visibility", &word, [Self::Auto, Self::Raster, Self::Traced], Self::name)
    }
}

impl TryFrom<String> for Lighting {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        choose("lighting", &word, [Self::Direct, Self::Realtime, Self::Path], Self::name)
    }
}

fn choose<T: Copy, const N: usize>(
    field: &str,
    word: &str,
    choices: [T; N],
    name: fn(T) -> &'static str,
) -> Result<T, String> {
    let chosen = choices.into_iter().find(|&choice| name(choice) == word);
    chosen.ok_or_else(|| format!("`{field}` is {word:?}, and must be one of {:?}", choices.map(name)))
}

impl Setup {
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let [width, height] = self.size;
        if !self.size.iter().all(|side| (1..=LONGEST_SIDE).contains(side)) || width * height > MOST_PIXELS {
            Some("`size` needs sides from 1 to 16384, and no more pixels than 8192x8192 has")
        } else if !self.time.is_none_or(is_in_range) {
            Some("`time` must be within ±6e10")
        } else if self.bounces.is_some() && self.lighting == Some(Lighting::Direct) {
            Some("`bounces` does nothing with direct lighting")
        } else {
            self.camera?.fault()
        }
    }
}

impl LookAt {
    fn fault(self) -> Option<&'static str> {
        if !self.eye.into_iter().chain(self.target).all(is_in_range) || self.eye == self.target {
            Some("a camera needs an `eye` and a `target` that differ, within ±6e10")
        } else if !self.fov.is_none_or(is_field_of_view) {
            Some("`fov` must be between 0 and 180 degrees")
        } else {
            None
        }
    }
}

pub(crate) fn is_in_range(number: f64) -> bool {
    number.abs() <= LARGEST
}

pub(crate) fn is_field_of_view(degrees: f64) -> bool {
    degrees > 0.0 && degrees < 180.0
}
