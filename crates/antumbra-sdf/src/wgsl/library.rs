use std::collections::HashSet;

/// The items of the WGSL library that `code` needs, directly or not, in their order.
pub(super) fn needed_by(code: &str) -> String {
    let mut used: HashSet<_> = identifiers(code).collect();
    let mut items = Vec::new();
    for item in antumbra_shaders::SDF_LIBRARY.iter().rev().flat_map(|file| file.rsplit("\n\n")) {
        let name = identifiers(item).find(|word| word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("sdf")));
        if name.is_some_and(|name| used.contains(name)) {
            used.extend(identifiers(item));
            items.push(item.trim_end());
        }
    }
    items.iter().rev().flat_map(|item| [item, "\n\n"]).collect()
}

pub(super) fn is_in_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Comments aside.
fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.lines().filter_map(|line| line.split("//").next()).flat_map(|line| line.split(|it| !is_in_a_word(it)))
}
