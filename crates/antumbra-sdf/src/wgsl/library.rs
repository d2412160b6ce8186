use std::collections::HashSet;
use std::sync::LazyLock;

use antumbra_shaders::{SDF_INTERPRETER, SDF_LIBRARY};

/// The items of the WGSL library that `code` needs, directly or not, in their order.
pub(super) fn needed_by(code: &str) -> String {
    static ITEMS: LazyLock<Vec<String>> = LazyLock::new(|| items_of(&[&SDF_LIBRARY[..], &SDF_INTERPRETER].concat()));
    let mut used: HashSet<_> = identifiers(code).collect();
    let mut items = Vec::new();
    for item in ITEMS.iter().rev() {
        let name = identifiers(item).find(|word| word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("sdf")));
        if name.is_some_and(|name| used.contains(name)) {
            used.extend(identifiers(item));
            items.push(item.as_str());
        }
    }
    items.iter().rev().flat_map(|item| [item, "\n\n"]).collect()
}

/// What lies between blank lines, with LF line ends whichever the files were checked out with.
fn items_of(files: &[&str]) -> Vec<String> {
    let of_file = |file: &&str| {
        let lines: Vec<_> = file.lines().collect();
        let items = lines.split(|line| line.trim().is_empty()).filter(|item| !item.is_empty());
        items.map(|item| item.join("\n")).collect::<Vec<_>>()
    };
    files.iter().flat_map(of_file).collect()
}

pub(super) fn is_in_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Comments aside.
fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.lines().filter_map(|line| line.split("//").next()).flat_map(|line| line.split(|it| !is_in_a_word(it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkout_with_crlf_line_ends_has_the_same_items() {
        let [lf, crlf] = ["\n", "\r\n"].map(|end| {
            let files = SDF_LIBRARY.map(|file| file.lines().collect::<Vec<_>>().join(end) + end);
            items_of(&files.each_ref().map(String::as_str))
        });
        assert_eq!(lf, crlf);
        let cylinder = crlf.iter().find(|item| item.contains("fn sdf_cylinder(")).unwrap();
        assert_eq!(cylinder.matches("fn ").count(), 1, "{cylinder}");
    }
}
