//! From a scene file's text to its contents, with errors that say where and what.

use ron::Error;
use ron::extensions::Extensions;
use serde::Deserialize;

use super::format::{SceneFile, VERSION};
use crate::error::suggestion;

/// A line and a column, from 1.
type Position = [usize; 2];

pub(super) fn parse(text: &str) -> Result<SceneFile, (Option<Position>, String)> {
    #[derive(Deserialize)]
    #[serde(rename = "Scene")]
    struct Versioned {
        version: u32,
    }
    let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    let parsed = options.from_str::<SceneFile>(text);
    // A newer file may hold what we cannot parse. Its version is then the cause, and not that.
    let version =
        parsed.as_ref().map(|file| file.version).or_else(|_| options.from_str::<Versioned>(text).map(|it| it.version));
    if let Some(version) = version.ok().filter(|&version| version != VERSION) {
        let position = text.find("version").and_then(|offset| position_of(text, text.as_ptr().addr() + offset));
        return Err((position, format!("this is format version {version}, and this Antumbra reads version {VERSION}")));
    }
    parsed.map_err(|error| {
        let hint = match &error.code {
            Error::NoSuchStructField { expected, found, .. } | Error::NoSuchEnumVariant { expected, found, .. } => {
                suggestion(found, expected.iter().copied())
            }
            _ => String::new(),
        };
        (Some([error.span.start.line, error.span.start.col]), format!("{}{hint}", error.code))
    })
}

/// Where the byte at `address` is, if it lies within `text`.
pub(super) fn position_of(text: &str, address: usize) -> Option<Position> {
    let before = text.get(..address.checked_sub(text.as_ptr().addr())?)?;
    Some([before.matches('\n').count() + 1, before.chars().rev().take_while(|&it| it != '\n').count() + 1])
}
