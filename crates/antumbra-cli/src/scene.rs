use std::path::{Path, PathBuf};

use antumbra_import::{Importer, Scene};

use crate::Result;
use crate::output::check_kept;

/// A prefix that asks for the reference scene, even if a file or a folder has its name.
const REFERENCE: &str = "reference:";

/// What a `SCENE` argument names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SceneSource {
    Reference(&'static str),
    File(PathBuf),
}

/// One of a scene's files is also an output of the command.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Overwrites(String);

impl SceneSource {
    /// A reference scene wins over a file or a folder of its name, with a warning.
    pub(crate) fn find(argument: &Path) -> Result<Self> {
        if let Some(ambiguity) = ambiguity_of(argument) {
            tracing::warn!("{ambiguity}. The reference scene is taken");
        }
        let (text, names) = (argument.to_string_lossy(), || antumbra_scenes::all().map(|scene| scene.name));
        if let Some(name) = names().find(|name| *name == text.strip_prefix(REFERENCE).unwrap_or(&text)) {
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
        let kept = |file: &PathBuf| check_kept(file).map_err(|error| Overwrites(error.to_string()));
        let scene = match self {
            Self::Reference(name) => importer.open_with(format!("{name}.ron").as_ref(), &antumbra_scenes::read)?,
            Self::File(path) => kept(path).map(|()| importer.open(path))??,
        };
        scene.files.iter().try_for_each(kept)?;
        Ok(scene)
    }
}

/// What to tell the user, if the argument names both a reference scene and something on the disk.
pub(crate) fn ambiguity_of(argument: &Path) -> Option<String> {
    let name = antumbra_scenes::all().map(|scene| scene.name).find(|name| argument.as_os_str() == *name)?;
    let kind = if argument.metadata().ok()?.is_dir() { "folder" } else { "file" };
    Some(format!("`{name}` is both a reference scene and a {kind} here; write `./{name}` or `{REFERENCE}{name}`"))
}

/// Refuses two scenes that would share a golden or a baseline.
pub(crate) fn check_distinct(names: impl IntoIterator<Item = String>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    match names.into_iter().find(|name| !seen.insert(name.to_lowercase())) {
        Some(name) => Err(format!("two of the scenes are called {name:?}; rename one").into()),
        None => Ok(()),
    }
}
