//! What is wrong with a file that is drawn all the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::ImportError;

/// How many warnings are logged, and how many causes an error lists.
const MOST_LOGGED: usize = 10;
const MOST_CAUSES: usize = 3;

/// They are kept sorted, so that their order does not depend on threads.
#[derive(Default)]
pub(crate) struct Warnings(Mutex<BTreeSet<Warning>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Warning {
    file: PathBuf,
    cause: String,
    /// What was done about a flaw. A sound file that we draw only in part has none.
    remedy: Option<String>,
}

impl Warnings {
    fn lock(&self) -> MutexGuard<'_, BTreeSet<Warning>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn add(&self, file: &Path, cause: String, remedy: Option<String>) {
        self.lock().insert(Warning { file: file.to_owned(), cause, remedy });
    }

    /// The causes of a file's first few flaws, if it has any.
    pub(crate) fn flaws_of(&self, file: &Path) -> Option<String> {
        let warnings = self.lock();
        let own = warnings.iter().filter(|warning| warning.file == file && warning.remedy.is_some());
        let causes: Vec<_> = own.take(MOST_CAUSES).map(|warning| warning.cause.as_str()).collect();
        (!causes.is_empty()).then(|| causes.join(". Also, "))
    }

    /// Logs the first few, and returns them all. If `is_strict`, the first flaw is an error.
    pub(crate) fn settle(&self, is_strict: bool) -> Result<Vec<ImportError>, ImportError> {
        let warnings = std::mem::take(&mut *self.lock());
        if let Some(flaw) = warnings.iter().find(|warning| is_strict && warning.remedy.is_some()) {
            return Err(ImportError::new(&flaw.file, &flaw.cause));
        }
        let worded = |Warning { file, cause, remedy }| match remedy {
            Some(remedy) => ImportError::new(&file, format!("{cause}; {remedy}")),
            None => ImportError::new(&file, cause),
        };
        let warnings: Vec<_> = warnings.into_iter().map(worded).collect();
        warnings.iter().take(MOST_LOGGED).for_each(|warning| tracing::warn!("{warning}"));
        if warnings.len() > MOST_LOGGED {
            tracing::warn!("and {} more warnings", warnings.len() - MOST_LOGGED);
        }
        Ok(warnings)
    }
}
