//! `settings.ron`, beside the goldens. docs/goldens.md is its manual.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::Path;

use serde::Deserialize;

use crate::{FileError, Lighting, LookAt, Origin, Setup, Tolerance, Visibility, ron_file};

/// An allowance must not be able to hide this many wrong pixels.
const TOO_MANY_PIXELS: u64 = 30;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    #[serde(rename = "version")]
    _version: u32,
    steps: Option<u8>,
    #[serde(default)]
    scenes: BTreeMap<String, Scene>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Scene {
    allowance: Option<Allowance>,
    #[serde(default)]
    second_goldens: Vec<SecondGolden>,
    size: Option<[u32; 2]>,
    camera: Option<LookAt>,
    time: Option<f64>,
    #[serde(default)]
    visibility: Visibility,
    lighting: Option<Lighting>,
    accumulate: Option<NonZeroU16>,
    bounces: Option<u8>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Allowance {
    pixels: u64,
    reason: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct SecondGolden {
    suffix: String,
    driver: Option<String>,
    tracer: Option<String>,
    reason: String,
}

impl Settings {
    pub(crate) const FILE: &str = "settings.ron";

    /// The defaults, if there is no such file.
    pub(crate) fn read(path: &Path) -> Result<Self, FileError> {
        let settings: Self = ron_file::read(path)?.unwrap_or_default();
        match settings.scenes.iter().find_map(|(name, scene)| Some((name, scene.fault()?))) {
            Some((name, fault)) => Err(FileError::new(path, format!("{name:?}: {fault}"))),
            None => Ok(settings),
        }
    }

    pub(crate) fn setup(&self, scene: &str) -> Setup {
        self.scenes.get(scene).map(Scene::setup).unwrap_or_default()
    }

    pub(crate) fn tolerance(&self, scene: &str) -> Tolerance {
        let allowance = self.scenes.get(scene).and_then(|scene| scene.allowance.as_ref());
        Tolerance {
            steps: self.steps.unwrap_or(Tolerance::default().steps),
            pixels: allowance.map_or(0, |it| it.pixels),
        }
    }

    /// The name of the scene's golden for pictures from `origin`.
    pub(crate) fn file_for(&self, scene: &str, origin: &Origin) -> String {
        let applies = |second: &&SecondGolden| {
            second.driver.as_ref().is_none_or(|driver| origin.driver.contains(driver))
                && second.tracer.as_ref().is_none_or(|tracer| origin.tracer == *tracer)
        };
        file_name(scene, self.second_goldens(scene).iter().find(applies))
    }

    /// The names of all the goldens that the scene may have.
    pub(crate) fn files_of(&self, scene: &str) -> impl Iterator<Item = String> {
        self.second_goldens(scene).iter().map(Some).chain([None]).map(move |second| file_name(scene, second))
    }

    fn second_goldens(&self, scene: &str) -> &[SecondGolden] {
        self.scenes.get(scene).map_or(&[], |scene| &scene.second_goldens)
    }
}

fn file_name(scene: &str, second: Option<&SecondGolden>) -> String {
    second.map_or_else(|| format!("{scene}.png"), |second| format!("{scene}.{}.png", second.suffix))
}

impl Scene {
    fn setup(&self) -> Setup {
        let Self { size, camera, time, visibility, lighting, accumulate, bounces, .. } = *self;
        Setup { size: size.unwrap_or(Setup::default().size), camera, time, visibility, lighting, accumulate, bounces }
    }

    fn fault(&self) -> Option<&'static str> {
        let mut reasons =
            self.allowance.iter().map(|it| &it.reason).chain(self.second_goldens.iter().map(|it| &it.reason));
        let is_plain =
            |suffix: &str| !suffix.is_empty() && suffix.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it));
        if reasons.any(|reason| reason.trim().is_empty()) {
            Some("an allowance or a second golden needs its `reason`")
        } else if self.allowance.as_ref().is_some_and(|it| it.pixels >= TOO_MANY_PIXELS) {
            Some("an allowance must be under 30 pixels; where two renderers really differ, keep a second golden")
        } else if !self
            .second_goldens
            .iter()
            .all(|it| is_plain(&it.suffix) && (it.driver.is_some() || it.tracer.is_some()))
        {
            Some("a second golden needs a `driver` or a `tracer`, and a `suffix` of letters, digits, - _ and .")
        } else {
            self.setup().fault()
        }
    }
}
