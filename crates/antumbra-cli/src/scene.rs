use std::path::{Path, PathBuf};

use antumbra_import::{Importer, Scene};

use crate::Result;
use crate::output::check_kept;

/// What a `SCENE` argument names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SceneSource {
    Reference(&'static str),
    File(PathBuf),
}

impl SceneSource {
    pub(crate) fn find(argument: &Path) -> Result<Self> {
        let (text, names) = (argument.to_string_lossy(), || antumbra_scenes::all().map(|scene| scene.name));
        if let Some(name) = names().find(|name| *name == text) {
            return Ok(Self::Reference(name));
        }
        if argument.is_file() {
            return Ok(Self::File(argument.to_owned()));
        }
        let cause = match names().find(|name| strsim::jaro_winkler(name, &text.to_lowercase()) > 0.85) {
            _ if argument.is_dir() => "is a folder, not a scene".to_owned(),
            Some(near) => format!("no such file or reference scene; did you mean `{near}`?"),
            None if argument.extension().is_some() => "no such file".to_owned(),
            None => "no such file or reference scene; `antumbra scenes` lists those".to_owned(),
        };
        Err(format!("{text}: {cause}").into())
    }

    /// What its picture, its golden and its baseline are called.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Reference(name) => (*name).to_owned(),
            Self::File(path) => path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }

    pub(crate) fn open(&self, importer: &Importer) -> Result<Scene> {
        let scene = match self {
            Self::Reference(name) => importer.open_with(format!("{name}.ron").as_ref(), &antumbra_scenes::read)?,
            Self::File(path) => importer.open(path)?,
        };
        scene.files.iter().try_for_each(|file| check_kept(file)).map(|()| scene)
    }
}

/// Refuses two scenes that would share a golden or a baseline.
pub(crate) fn check_distinct(scenes: &[SceneSource]) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    match scenes.iter().map(SceneSource::name).find(|name| !seen.insert(name.to_lowercase())) {
        Some(name) => Err(format!("two of the scenes are called {name:?}; rename one").into()),
        None => Ok(()),
    }
}
