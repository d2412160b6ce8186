use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use image::RgbaImage;

use crate::settings::Settings;
use crate::{Comparison, FileError, Tolerance, encode_png, read_image, write_atomically};

/// What drew a picture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The adapter's class, which names the goldens' folder.
    pub class: String,
    /// The driver's name and version.
    pub driver: String,
    /// The tracer's name.
    pub tracer: String,
}

impl Origin {
    /// An origin from its parts.
    pub fn new(class: &str, driver: &str, tracer: &str) -> Self {
        Self { class: class.to_owned(), driver: driver.to_owned(), tracer: tracer.to_owned() }
    }
}

/// How one picture fared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The scene's name.
    pub name: String,
    /// Whether it is as expected.
    pub passed: bool,
    /// How it differs, or why it could not be compared.
    pub summary: String,
    pub(crate) expected: Option<RgbaImage>,
    pub(crate) actual: Option<RgbaImage>,
    pub(crate) comparison: Option<Comparison>,
}

impl Outcome {
    /// Compares two pictures. Those of different sizes fail.
    pub fn of(name: &str, expected: RgbaImage, actual: RgbaImage, tolerance: Tolerance) -> Self {
        let compared = Comparison::of(&expected, &actual);
        Self {
            name: name.to_owned(),
            passed: compared.as_ref().is_ok_and(|comparison| comparison.is_within(tolerance)),
            summary: compared.as_ref().map_or_else(ToString::to_string, ToString::to_string),
            expected: Some(expected),
            actual: Some(actual),
            comparison: compared.ok(),
        }
    }

    fn failure(name: &str, summary: String, expected: Option<RgbaImage>, actual: Option<RgbaImage>) -> Self {
        Self { name: name.to_owned(), passed: false, summary, expected, actual, comparison: None }
    }
}

/// A folder of goldens, `<folder>/<class>/<scene>.png`, as seen from one origin.
#[derive(Debug)]
pub struct Goldens {
    folder: PathBuf,
    origin: Origin,
    settings: Settings,
}

impl Goldens {
    /// The name of the settings file in the folder. It is optional.
    pub const SETTINGS_FILE: &str = Settings::FILE;

    /// Reads the folder's settings. The folder need not exist yet.
    pub fn open(folder: &Path, origin: Origin) -> Result<Self, FileError> {
        Ok(Self { settings: Settings::read(&folder.join(Settings::FILE))?, folder: folder.join(&origin.class), origin })
    }

    /// Where a scene's golden is kept.
    pub fn path_of(&self, scene: &str) -> PathBuf {
        self.folder.join(self.settings.file_for(scene, &self.origin))
    }

    /// Compares a picture with its golden. One that is missing or unreadable is a failure.
    pub fn check(&self, scene: &str, actual: RgbaImage) -> Outcome {
        let path = self.path_of(scene);
        match read_image(&path) {
            Ok(expected) => Outcome::of(scene, expected, actual, self.settings.tolerance(scene)),
            Err(error) if path.exists() => Outcome::failure(scene, error.to_string(), None, Some(actual)),
            Err(_) => Outcome::failure(scene, format!("missing golden {}", path.display()), None, Some(actual)),
        }
    }

    /// Makes the picture that failed the new golden. One that passed is left alone, so that noise never reaches a commit.
    pub fn bless(&self, outcome: &Outcome) -> Result<(), FileError> {
        let Some(actual) = outcome.actual.as_ref().filter(|_| !outcome.passed) else { return Ok(()) };
        std::fs::create_dir_all(&self.folder).map_err(|error| FileError::new(&self.folder, error))?;
        write_atomically(&self.path_of(&outcome.name), &encode_png(actual))
    }

    /// A failure for each golden that belongs to none of `scenes`.
    pub fn orphans(&self, scenes: &[&str]) -> Vec<Outcome> {
        let owned: BTreeSet<_> = scenes.iter().flat_map(|scene| self.settings.files_of(scene)).collect();
        let files = std::fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let files: BTreeSet<_> = files.map(|file| file.file_name().to_string_lossy().into_owned()).collect();
        // A name that starts with a dot is a file manager's, and no one's golden.
        let orphans =
            files.difference(&owned).filter(|file| file.to_lowercase().ends_with(".png") && !file.starts_with('.'));
        let failure = |file: &String| {
            let path = self.folder.join(file);
            let summary = format!("orphaned golden: no scene owns {}; delete it, or name its scene", path.display());
            Outcome::failure(&file[..file.len() - ".png".len()], summary, read_image(&path).ok(), None)
        };
        orphans.map(failure).collect()
    }
}
