//! The way from one file to its bytes, and to the files that it names.

use std::borrow::Cow;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use crate::Importer;
use crate::budget::Budget;
use crate::error::{Fallible, suggestion};
use crate::warnings::Warnings;

/// The caller's stand-in for the disk. What it returns is not counted against the limit on bytes.
pub(crate) type Read<'a> = &'a (dyn Fn(&Path) -> io::Result<Vec<u8>> + Sync);

/// One file to read, with the settings, limits and warnings that all of a scene's files share.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) path: &'a Path,
    /// Stands in for the disk.
    pub(crate) read: Option<Read<'a>>,
    pub(crate) importer: &'a Importer,
    pub(crate) budget: &'a Budget,
    /// What has been read from the disk.
    pub(crate) opened: &'a Mutex<Vec<PathBuf>>,
    pub(crate) warnings: &'a Warnings,
}

impl Source<'_> {
    pub(crate) fn bytes(&self) -> Fallible<Vec<u8>> {
        let bytes = match self.read {
            Some(read) => read(self.path),
            None => match self.path.metadata() {
                // A pipe or a device may never end.
                Ok(it) if !it.is_file() => return Err("is not a regular file".to_owned()),
                Ok(it) => {
                    self.budget.bytes.spend(it.len())?;
                    self.opened.lock().iter_mut().for_each(|all| all.push(self.path.to_owned()));
                    std::fs::read(self.path)
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    return Err(format!("cannot be read: no such file{}", self.near_name()));
                }
                Err(error) => Err(error),
            },
        };
        bytes.map_err(|error| format!("cannot be read: {error}"))
    }

    /// Reports a fault in one part of the file, and what was done about it.
    pub(crate) fn flaw(&self, cause: impl ToString, remedy: impl ToString) {
        self.warnings.add(self.path, cause.to_string(), Some(remedy.to_string()));
    }

    /// Reports something that is no fault of the file, and so is never an error.
    pub(crate) fn notice(&self, cause: impl ToString) {
        self.warnings.add(self.path, cause.to_string(), None);
    }

    /// Turns the failure of one part into a flaw. An exceeded limit still refuses the whole file.
    pub(crate) fn tolerate<T>(&self, part: Fallible<T>, remedy: &str) -> Fallible<Option<T>> {
        match (part, self.budget.refusal()) {
            (Ok(part), _) => Ok(Some(part)),
            (Err(cause), Some(limit)) => Err(if cause.contains(limit) { cause } else { limit.to_owned() }),
            (Err(cause), None) => {
                self.flaw(cause, remedy);
                Ok(None)
            }
        }
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref())
    }

    fn near_name(&self) -> String {
        let entries = self.folder().read_dir().into_iter().flatten().flatten();
        let names: Vec<_> = entries.map(|it| it.file_name().to_string_lossy().into_owned()).collect();
        suggestion(&self.path.file_name().unwrap_or_default().to_string_lossy(), names.iter().map(String::as_str))
    }

    /// The path of a file that this one names. Either kind of slash separates folders.
    pub(crate) fn beside(&self, relative: &str) -> PathBuf {
        self.path.parent().unwrap_or(self.path).join(relative.replace('\\', "/"))
    }

    pub(crate) fn read_beside(&self, relative: &str) -> Fallible<Vec<u8>> {
        let path = &self.beside(relative);
        Source { path, ..*self }.bytes().map_err(|cause| format!("{}: {cause}", path.display()))
    }

    /// Whether `relative` leaves this file's folder, by its own words or through a link. Caches and build tools make every
    /// file a link, so the folder that this file's own link leads to counts as well.
    pub(crate) fn is_left_by(&self, relative: &str) -> bool {
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let is_linked_out = || {
            let (target, own) = (self.beside(relative).canonicalize().ok()?, self.path.canonicalize().ok()?);
            Some(!target.starts_with(self.folder().canonicalize().ok()?) && !target.starts_with(own.parent()?))
        };
        !Path::new(&relative.replace('\\', "/")).components().all(is_plain)
            || self.read.is_none() && is_linked_out() == Some(true)
    }

    /// This file's text, in UTF-8 or what a byte-order mark says. Bytes that are neither are a flaw.
    pub(crate) fn text_of<'a>(&self, bytes: &'a [u8]) -> Fallible<Cow<'a, str>> {
        const ADVICE: &str = "is not UTF-8 text; save it as UTF-8";
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        // UTF-16 without its mark is valid UTF-8, with a NUL in its first character.
        if text.bytes().take(2).any(|byte| byte == 0) {
            return Err(ADVICE.to_owned());
        }
        if is_malformed {
            let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
            self.flaw(format!("line {line} {ADVICE}"), "the letters that cannot be read are replaced");
        }
        if text.trim().is_empty() { Err("is empty".to_owned()) } else { Ok(text) }
    }
}

/// As [`Source::text_of`], for a format that names no encoding, where a stray byte in a name or a comment is no flaw.
#[cfg(any(feature = "obj", feature = "ply", feature = "stl"))]
pub(crate) fn lossy_text_of(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
