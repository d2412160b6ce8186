//! From a scene file's text to its contents, with errors that say where and what.

use std::marker::PhantomData;

use ron::Error;
use ron::extensions::Extensions;
use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer};

use super::format::{MOST_LEVELS, SceneFile, VERSION};
use crate::error::suggestion;

/// A line and a column, from 1.
type Position = [usize; 2];

/// The parser counts up to five steps for each level of the format: an option, a list, its item, a struct and its field.
/// The rest is for what the innermost level holds. The exact limit is checked afterward.
const MOST_STEPS: usize = 5 * MOST_LEVELS as usize + 32;

/// Deserializes on a stack that grows as needed.
struct Stacked<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> DeserializeSeed<'de> for Stacked<T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        let mut stacked = serde_stacker::Deserializer::new(deserializer);
        stacked.red_zone = 256 << 10;
        T::deserialize(stacked)
    }
}

pub(super) fn parse(text: &str) -> Result<SceneFile, (Option<Position>, String)> {
    #[derive(Deserialize)]
    #[serde(rename = "Scene")]
    struct Versioned {
        version: u32,
    }
    let options =
        ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME).with_recursion_limit(MOST_STEPS);
    let parsed = options.from_str_seed(text, Stacked::<SceneFile>(PhantomData));
    // A newer file may hold what we cannot parse. Its version is then the cause, and not that.
    let version = parsed
        .as_ref()
        .map(|file| file.version)
        .or_else(|_| options.from_str_seed(text, Stacked::<Versioned>(PhantomData)).map(|file| file.version));
    if let Some(version) = version.ok().filter(|&version| version != VERSION) {
        let position = text.find("version").and_then(|offset| position_of(text, text.as_ptr().addr() + offset));
        return Err((position, format!("this is format version {version}, and this Antumbra reads version {VERSION}")));
    }
    parsed.map_err(|error| {
        let position = Some([error.span.start.line, error.span.start.col]);
        let hint = match &error.code {
            Error::NoSuchStructField { expected, found, .. } | Error::NoSuchEnumVariant { expected, found, .. } => {
                suggestion(found, expected.iter().copied())
            }
            Error::ExpectedStructLike => "; this takes several values, as in (x, y, z) or (name: value)".to_owned(),
            Error::ExceededRecursionLimit => return (position, format!("its parts nest more than {MOST_LEVELS} deep")),
            Error::ExpectedArray => "; this takes a list, even of one".to_owned(),
            Error::ExpectedComma if is_at_point(text, &error.span) => "; this may need a whole number".to_owned(),
            _ => String::new(),
        };
        (position, format!("{}{hint}", error.code))
    })
}

/// Whether the parser stopped at a decimal point.
fn is_at_point(text: &str, span: &ron::error::Span) -> bool {
    let line = text.lines().nth(span.end.line.saturating_sub(1)).unwrap_or_default();
    line.chars().nth(span.end.col.saturating_sub(1)) == Some('.')
}

/// Where the byte at `address` is, if it lies within `text`.
pub(super) fn position_of(text: &str, address: usize) -> Option<Position> {
    let before = text.get(..address.checked_sub(text.as_ptr().addr())?)?;
    Some([before.matches('\n').count() + 1, before.chars().rev().take_while(|&it| it != '\n').count() + 1])
}
