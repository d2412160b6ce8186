use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use image::RgbaImage;

use crate::settings::Settings;
use crate::{FileError, Outcome, RecordedView, Setup, encode_png, perceptual, read_image, write_atomically};

/// What drew a picture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The adapter's class, which names the goldens' folder.
    pub class: String,
    /// The driver's name and version. A second golden applies if this contains its `driver`.
    pub driver: String,
    /// The tracer's name. A second golden applies if this equals its `tracer`.
    pub tracer: String,
}

impl Origin {
    /// `class` is used as a folder's name, unchecked.
    pub fn new(class: &str, driver: &str, tracer: &str) -> Self {
        Self { class: class.to_owned(), driver: driver.to_owned(), tracer: tracer.to_owned() }
    }
}

/// A folder of goldens, `<folder>/<class>/<scene>.png`, as seen from one origin. A scene's name may have `/` in it, for a
/// subfolder.
#[derive(Debug)]
pub struct Goldens {
    folder: PathBuf,
    origin: Origin,
    settings: Settings,
    /// Whether they are another class's, and so are compared by FLIP and never written.
    is_borrowed: bool,
}

impl Goldens {
    /// The name of the settings file in the folder. It is optional.
    pub const SETTINGS_FILE: &str = Settings::FILE;

    /// Reads the folder's settings. The folder need not exist yet.
    ///
    /// # Errors
    ///
    /// If the settings are unreadable or invalid.
    pub fn open(folder: &Path, origin: Origin) -> Result<Self, FileError> {
        let settings = Settings::read(&folder.join(Settings::FILE))?;
        Ok(Self { settings, folder: folder.join(&origin.class), origin, is_borrowed: false })
    }

    /// The same with the goldens of another `class`, for an origin that has none of its own. A picture then passes if its
    /// mean FLIP error is at most 0.04, and at most 0.3 in every block of 32×32 pixels. FLIP does not see alpha.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn open_borrowed(folder: &Path, origin: Origin, class: &str) -> Result<Self, FileError> {
        Ok(Self { folder: folder.join(class), is_borrowed: true, ..Self::open(folder, origin)? })
    }

    /// Where a scene's golden is kept.
    pub fn path_of(&self, scene: &str) -> PathBuf {
        self.folder.join(self.settings.file_for(scene, &self.origin))
    }

    /// How the settings ask for a scene to be drawn.
    pub fn setup(&self, scene: &str) -> Setup {
        self.settings.setup(scene)
    }

    /// What the scene's golden was drawn with. It is empty if nothing was recorded, or if the golden is gone.
    ///
    /// # Errors
    ///
    /// If the record is unreadable or invalid.
    pub fn view(&self, scene: &str) -> Result<RecordedView, FileError> {
        if self.path_of(scene).exists() {
            RecordedView::read(&self.view_path(scene))
        } else {
            Ok(RecordedView::default())
        }
    }

    /// Records what the scene's golden was drawn with. An empty view removes the record.
    ///
    /// # Errors
    ///
    /// If the goldens are borrowed, or cannot be written.
    pub fn record_view(&self, scene: &str, view: RecordedView) -> Result<(), FileError> {
        let path = self.view_path(scene);
        self.prepare_to_write(&path)?;
        view.write(&path)
    }

    /// Compares a picture with its golden. One that is missing or unreadable is a failure.
    pub fn check(&self, scene: &str, actual: RgbaImage) -> Outcome {
        let path = self.path_of(scene);
        match read_image(&path) {
            Ok(expected) if self.is_borrowed => perceptual::compare(scene, expected, actual),
            Ok(expected) => Outcome::of(scene, expected, actual, self.settings.tolerance(scene)),
            Err(error) if path.exists() => Outcome::failure(scene, error.to_string(), None, Some(actual)),
            Err(_) => Outcome::failure(scene, format!("missing golden {}", path.display()), None, Some(actual)),
        }
    }

    /// Makes the picture that failed the new golden. One that passed is left alone, so that noise never reaches a commit.
    ///
    /// # Errors
    ///
    /// If the goldens are borrowed, or cannot be written.
    pub fn bless(&self, outcome: &Outcome) -> Result<(), FileError> {
        let Some(actual) = outcome.actual.as_ref().filter(|_| !outcome.passed) else { return Ok(()) };
        let path = self.path_of(&outcome.name);
        self.prepare_to_write(&path)?;
        write_atomically(&path, &encode_png(actual))
    }

    /// A failure for each golden that belongs to none of `scenes`, and for each record of a view that has neither a scene
    /// nor a golden. Subfolders are left out.
    pub fn orphans(&self, scenes: &[&str]) -> Vec<Outcome> {
        self.orphans_among(files_in(&self.folder, false), scenes)
    }

    /// As [`orphans`](Self::orphans), in subfolders too.
    pub fn orphans_recursively(&self, scenes: &[&str]) -> Vec<Outcome> {
        self.orphans_among(files_in(&self.folder, true), scenes)
    }

    fn orphans_among(&self, files: BTreeSet<String>, scenes: &[&str]) -> Vec<Outcome> {
        let owned: BTreeSet<_> = scenes.iter().flat_map(|scene| self.settings.files_of(scene)).collect();
        let failure = |file: &String| {
            let ((name, extension), path) = (file.rsplit_once('.')?, self.folder.join(file));
            let golden = format!("{name}.png");
            let (what, picture) = match extension {
                _ if extension.eq_ignore_ascii_case("png") => ("golden", read_image(&path).ok()),
                RecordedView::EXTENSION if !owned.contains(&golden) && !files.contains(&golden) => ("view", None),
                _ => return None,
            };
            let summary = format!("orphaned {what}: no scene owns {}; delete it, or name its scene", path.display());
            Some(Outcome::failure(name, summary, picture, None))
        };
        files.difference(&owned).filter_map(failure).collect()
    }

    fn view_path(&self, scene: &str) -> PathBuf {
        self.path_of(scene).with_extension(RecordedView::EXTENSION)
    }

    fn prepare_to_write(&self, path: &Path) -> Result<(), FileError> {
        if self.is_borrowed {
            return Err(FileError::new(path, format!("belongs to another class than {}", self.origin.class)));
        }
        let folder = path.parent().unwrap_or(&self.folder);
        std::fs::create_dir_all(folder).map_err(|error| FileError::new(folder, error))
    }
}

/// Paths from `folder`, with `/` on every system.
fn files_in(folder: &Path, is_recursive: bool) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        // A name that starts with a dot is a file manager's, and no one's golden.
        if name.starts_with('.') {
            continue;
        }
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.insert(name);
        } else if is_recursive {
            files.extend(files_in(&entry.path(), true).iter().map(|file| format!("{name}/{file}")));
        }
    }
    files
}
