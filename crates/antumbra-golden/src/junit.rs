use std::fmt::Write;

use crate::Outcome;
use crate::report::escaped;

/// JUnit XML, which CI services show as a list of tests. `skipped` has the name of each thing that was left out, and why.
pub fn junit_report(outcomes: &[Outcome], skipped: &[(String, String)]) -> String {
    let verdict = |outcome: &Outcome| match outcome {
        Outcome { passed: true, .. } => None,
        Outcome { is_error: true, .. } => Some("error"),
        Outcome { .. } => Some("failure"),
    };
    let checked = outcomes.iter().map(|outcome| (&outcome.name, verdict(outcome), &outcome.summary));
    let cases: Vec<_> = checked.chain(skipped.iter().map(|(name, why)| (name, Some("skipped"), why))).collect();
    let [failures, errors, skipped] =
        ["failure", "error", "skipped"].map(|tag| cases.iter().filter(|(_, verdict, _)| *verdict == Some(tag)).count());
    let counts = format!(r#"tests="{}" failures="{failures}" errors="{errors}""#, cases.len());

    let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    let _ = writeln!(text, r#"<testsuites name="Antumbra goldens" {counts}>"#);
    let _ = writeln!(text, r#"  <testsuite name="goldens" {counts} skipped="{skipped}">"#);
    for (name, verdict, summary) in cases {
        let (name, summary) = (xml_text(name), xml_text(summary));
        let body = match verdict {
            Some(tag) => format!(r#"<{tag} message="{summary}">{summary}</{tag}>"#),
            None => format!("<system-out>{summary}</system-out>"),
        };
        let _ = writeln!(text, r#"    <testcase classname="goldens" name="{name}">{body}</testcase>"#);
    }
    text + "  </testsuite>\n</testsuites>\n"
}

/// XML has no way to write most control characters, and a file's name may hold them.
fn xml_text(text: &str) -> String {
    escaped(text).replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ")
}
