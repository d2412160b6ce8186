//! Keeps the tracer's WGSL names apart from its host's.

use std::collections::HashSet;

use crate::AccelError;

/// The functions that the tracer calls and the host defines.
const HOSTS: [&str; 2] = ["accept_hit", "accept_filtered_hit"];

fn is_of_a_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Each name or number, and each other character, with comments left out.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    let pieces = code.flat_map(|line| line.split_inclusive(|character| !is_of_a_name(character)).chain(["\n"]));
    pieces.flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.trim_end_matches(|it| !is_of_a_name(it)).len())))
}

/// The text, with `prefix` before each use of a name that it declares outside any braces.
pub(crate) fn prefixed(text: &str, prefix: &str) -> Result<String, AccelError> {
    if !prefix.chars().all(is_of_a_name) || prefix.starts_with(|first: char| !first.is_ascii_alphabetic()) {
        return Err(AccelError::Prefix(prefix.to_owned()));
    }
    let (mut names, mut depth, mut is_declaring) = (HashSet::from(HOSTS), 0, false);
    for token in tokens(text) {
        match token {
            "{" => depth += 1,
            "}" => depth -= 1,
            "fn" | "struct" | "const" | "var" => is_declaring = depth == 0,
            "storage" => {}
            name if is_declaring && name.starts_with(is_of_a_name) => {
                names.insert(name);
                is_declaring = false;
            }
            _ => {}
        }
    }
    Ok(tokens(text).flat_map(|token| [if names.contains(token) { prefix } else { "" }, token]).collect())
}
