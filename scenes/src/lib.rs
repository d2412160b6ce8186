//! Antumbra's reference scenes, embedded, so that an installed program needs no checkout.
//!
//! Each is a scene file like any other, made by this project, with a fixed camera path and a golden time. To open one,
//! give `<name>.ron` and [`read`] to `antumbra_import::Importer::open_with`.
//!
//! ```
//! let scene = antumbra_scenes::all().find(|scene| scene.name == "courtyard").ok_or("no such scene")?;
//! let text = String::from_utf8(antumbra_scenes::read(format!("{}.ron", scene.name).as_ref())?)?;
//! assert!(text.contains("version: 1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io;
use std::path::Path;

macro_rules! scenes {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../files/", $name, ".ron")))),*]
    };
}

const SCENES: &[(&str, &str)] = scenes!(
    "courtyard",
    "orrery",
    "shadows",
    "uv-grid",
    "pbr-sweep",
    "normal-tangent",
    "far-coplanar",
    "minification",
    "texture-wall",
    "model",
    "shelf",
    "noise-library",
    "lamps",
    "optics-bench",
    "menger",
    "showcase",
    "foliage",
    "many-lights",
    "soft-shadows",
    "skinned",
    "town",
    "swarm",
    "beadwork",
    "reading-room",
    "still-life",
    "prism",
    "hall",
    "flight",
    "coral",
    "trinkets"
);

/// `tools/make-model` writes them.
const MODELS: [(&str, &[u8]); 2] = [
    ("windmill.glb", include_bytes!("../files/windmill.glb")),
    ("octopus.glb", include_bytes!("../files/octopus.glb")),
];

/// A reference scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReferenceScene {
    /// What the command line calls it.
    pub name: &'static str,
    /// One line on what it shows.
    pub summary: &'static str,
}

/// Every reference scene.
pub fn all() -> impl Iterator<Item = ReferenceScene> {
    let summary = |text: &'static str| text.lines().next().unwrap_or_default().trim_start_matches("// ");
    SCENES.iter().map(move |&(name, text)| ReferenceScene { name, summary: summary(text) })
}

/// The bytes of `<name>.ron`, or of a file that one of the scenes names.
///
/// # Errors
///
/// `NotFound`, for any other name.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let scene =
        SCENES.iter().find(|(name, _)| path == Path::new(&format!("{name}.ron"))).map(|(_, text)| text.as_bytes());
    let bytes = scene.or(MODELS.iter().find(|(name, _)| path == Path::new(name)).map(|(_, bytes)| *bytes));
    bytes.map(<[u8]>::to_vec).ok_or(io::ErrorKind::NotFound.into())
}
