use std::fmt::Write;

use base64::Engine;
use image::{Rgba, RgbaImage};

use crate::{Comparison, Outcome, encode_png};

/// A web page that needs no other file. For each failure it shows the expected and the actual picture under a slider,
/// and a heat map, all zoomed together.
pub fn html_report(outcomes: &[Outcome]) -> String {
    let (passes, failures): (Vec<_>, Vec<_>) = outcomes.iter().partition(|outcome| outcome.passed);
    let mut body = format!("<h1>{} of {} failed</h1>\n", failures.len(), outcomes.len());
    for outcome in failures {
        let (name, summary) = (escaped(&outcome.name), escaped(&outcome.summary));
        let _ = write!(body, "<section>\n<h2>{name}</h2>\n<p>{summary}</p>\n{}</section>\n", figures(outcome));
    }
    for outcome in passes {
        let _ = writeln!(
            body,
            "<p class=\"pass\"><b>{}</b> passed: {}</p>",
            escaped(&outcome.name),
            escaped(&outcome.summary)
        );
    }
    include_str!("report.html").replacen("<!-- outcomes -->", &body, 1)
}

fn figures(outcome: &Outcome) -> String {
    let figure = |caption: &str, images: &str| {
        format!("<figure><figcaption>{caption}</figcaption><div class=\"pane\"><div>{images}</div></div></figure>\n")
    };
    let [expected, actual] = [("expected", &outcome.expected), ("actual", &outcome.actual)]
        .map(|(name, picture)| picture.as_ref().map(|picture| image(name, picture)));
    if expected.is_none() && actual.is_none() {
        return String::new();
    }
    let mut controls =
        "<label>Zoom <input class=\"zoom\" type=\"range\" min=\"0\" max=\"4\" value=\"0\"></label>".to_owned();
    let figures = match (&outcome.comparison, &outcome.expected, expected, actual) {
        (Some(comparison), Some(picture), Some(expected), Some(actual)) => {
            controls += "<label>Split <input class=\"split\" type=\"range\" value=\"50\"></label><button>Flip</button>";
            figure("Expected on the left, actual on the right", &(expected + &actual))
                + &figure(
                    "Blue: one step. Red to yellow: more, by FLIP",
                    &image("heat", &heat_map(comparison, picture)),
                )
        }
        (.., expected, actual) => {
            let shown = [("Expected", expected), ("Actual", actual)];
            shown.into_iter().filter_map(|(caption, image)| Some(figure(caption, &image?))).collect()
        }
    };
    format!("<nav>{controls}</nav>\n<div class=\"figures\">\n{figures}</div>\n")
}

fn image(name: &str, picture: &RgbaImage) -> String {
    let data = base64::engine::general_purpose::STANDARD.encode(encode_png(picture));
    format!("<img class=\"{name}\" alt=\"{name}\" src=\"data:image/png;base64,{data}\">")
}

/// Every changed pixel, however faint its change, over a dim copy of the picture.
fn heat_map(comparison: &Comparison, expected: &RgbaImage) -> RgbaImage {
    let mut map = expected.clone();
    for ((pixel, steps), flip) in map.pixels_mut().zip(&comparison.steps).zip(&comparison.flip) {
        *pixel = Rgba(match steps {
            0 => [pixel[1] / 5, pixel[1] / 5, pixel[1] / 5, 255],
            1 => [40, 90, 220, 255],
            _ => [255, (flip * 255.0) as u8, 40, 255],
        });
    }
    map
}

pub(crate) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
