use crate::error::Fallible;

/// The item that is called `wanted`, or else has that number. A refusal lists them.
pub(crate) fn choose(kind: &str, wanted: &str, names: &[Option<&str>]) -> Fallible<usize> {
    let by_number = || wanted.parse().ok().filter(|&index| index < names.len());
    let by_name =
        |is_same: fn(&str, &str) -> bool| names.iter().position(|it| it.is_some_and(|it| is_same(it, wanted)));
    by_name(|a, b| a == b).or_else(by_number).or_else(|| by_name(str::eq_ignore_ascii_case)).ok_or_else(|| {
        let listed =
            |(index, name): (usize, &Option<&str>)| name.map_or(index.to_string(), |it| format!("{index} {it:?}"));
        let all: Vec<_> = names.iter().enumerate().map(listed).collect();
        format!("has no {kind} {wanted:?}; it has {}", if all.is_empty() { "none".to_owned() } else { all.join(", ") })
    })
}
