//! The RON files in a folder of goldens.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::FileError;

pub(crate) const VERSION: u32 = 1;

/// `None` if there is no such file.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, FileError> {
    match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(FileError::new(path, format!("cannot be read: {error}"))),
        Ok(bytes) => parse(&encoding_rs::UTF_8.decode(&bytes).0).map(Some).map_err(|cause| FileError::new(path, cause)),
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let options = ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
    let Versioned { version } = options.from_str(text).map_err(|error| error.to_string())?;
    if version != VERSION {
        return Err(format!("this is format version {version}, and this Antumbra reads version {VERSION}"));
    }
    options.from_str(text).map_err(|error| error.to_string())
}
