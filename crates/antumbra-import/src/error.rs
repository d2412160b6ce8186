use std::path::{Path, PathBuf};

/// Why a file cannot be opened. It prints as `file:line:column: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {cause}", file.display(), position.map(|[line, column]| format!(":{line}:{column}")).unwrap_or_default())]
#[non_exhaustive]
pub struct ImportError {
    /// The file at fault.
    pub file: PathBuf,
    /// The line and the column, from 1, where they are known.
    pub position: Option<[usize; 2]>,
    /// What is wrong, without the file or the position.
    pub cause: String,
}

impl ImportError {
    pub(crate) fn new(file: &Path, cause: impl ToString) -> Self {
        Self { file: file.to_owned(), position: None, cause: cause.to_string() }
    }
}

/// A cause, on its way up to where the file is known.
pub(crate) type Fallible<T> = Result<T, String>;

/// "; did you mean …?" for the nearest of `known`, or nothing if none is near.
pub(crate) fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored =
        known.into_iter().map(|name| (strsim::jaro_winkler(&wrong.to_lowercase(), &name.to_lowercase()), name));
    let nearest = scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default()
}
