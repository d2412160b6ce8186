//! The files that a model names: its buffers, images and material libraries. They must lie within its folder.

use std::path::Path;

use crate::error::Fallible;
use crate::files::Source;

/// How many of a path's last parts are tried beside the model.
const MOST_PARTS: usize = 4;

impl Source<'_> {
    /// Reads a file that this model names. Models travel without their folders, and between systems that ignore letter
    /// case and those that do not. So a file that is not where it should be is sought by the end of its path, in any
    /// case, and that is a flaw.
    pub(crate) fn read_companion(&self, named: &str) -> Fallible<Vec<u8>> {
        let cause = match self.read_confined(named) {
            Err(cause) if self.budget.refusal().is_none() => cause,
            read => return read,
        };
        let parts: Vec<_> = named.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let ends = (parts.len().saturating_sub(MOST_PARTS)..parts.len()).map(|start| parts[start..].join("/"));
        let in_textures = parts.last().map(|name| format!("textures/{name}"));
        for guess in std::iter::once(parts.join("/")).chain(ends).chain(in_textures) {
            let guess = self.respelled(&guess).unwrap_or(guess);
            // A guess never leaves the folder, whatever is allowed.
            if let Some(Ok(bytes)) = (!self.is_left_by(&guess)).then(|| self.read_beside(&guess)) {
                self.flaw(format!("there is no {named} in the model's folder"), format!("{guess} is used instead"));
                return Ok(bytes);
            }
        }
        Err(cause)
    }

    /// Reads exactly the file that is named.
    pub(crate) fn read_confined(&self, named: &str) -> Fallible<Vec<u8>> {
        if named.contains("://") {
            return Err(format!("{named} is not a file; download it, and name it by its path"));
        }
        if self.is_left_by(named) && !self.importer.outside_files {
            return Err(format!("{named} is outside the model's folder; --allow-outside-files permits that"));
        }
        self.read_beside(named)
    }

    /// The path in the letter case that the disk has.
    fn respelled(&self, relative: &str) -> Option<String> {
        let mut found = Vec::<String>::new();
        for part in relative.split('/').filter(|_| self.read.is_none()) {
            let entries = self.folder().join(Path::new(&found.join("/"))).read_dir().ok()?.flatten();
            let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
            let alike = names.filter(|name| name.to_lowercase() == part.to_lowercase());
            found.push(alike.min_by_key(|name| (name != part, name.clone()))?);
        }
        (!found.is_empty()).then(|| found.join("/"))
    }
}
