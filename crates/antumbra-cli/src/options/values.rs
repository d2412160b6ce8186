//! Parsers for the options' values.

use std::str::FromStr;

use antumbra_data::{Anchor, srgb_to_linear};
use glam::{DVec3, Vec3};

const LONGEST_SIDE: u32 = 16_384;
const MOST_PIXELS: u32 = 1 << 26;

type Parsed<T> = std::result::Result<T, &'static str>;

pub(crate) fn list<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    text.split(separators).map(|part| part.trim().parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub(crate) fn size(text: &str) -> Parsed<[u32; 2]> {
    let fits = |sides: &[u32; 2]| sides.iter().all(|side| (1..=LONGEST_SIDE).contains(side));
    let sides = list(text, &['x', 'X', '×']).filter(fits);
    let [width, height] = sides.ok_or("expected a width and a height from 1 to 16384, as in 1280x720")?;
    (width * height <= MOST_PIXELS).then_some([width, height]).ok_or("the limit is as many pixels as 8192x8192 has")
}

pub(crate) fn number(text: &str) -> Parsed<f64> {
    text.trim().parse().ok().filter(|it: &f64| it.abs() <= Anchor::REACH).ok_or("expected a number within ±6e10")
}

pub(crate) fn rate(text: &str) -> Parsed<f64> {
    number(text).ok().filter(|&it| it >= 0.001).ok_or("expected a number from 0.001")
}

pub(crate) fn fov(text: &str) -> Parsed<f64> {
    number(text).ok().filter(|&it| it > 0.0 && it < 180.0).ok_or("expected degrees between 0 and 180")
}

pub(crate) fn vector(text: &str) -> Parsed<DVec3> {
    let is_within_reach = |it: &DVec3| it.abs().cmple(DVec3::splat(Anchor::REACH)).all();
    list(text, &[','])
        .map(DVec3::from_array)
        .filter(is_within_reach)
        .ok_or("expected three numbers within ±6e10, as in 1,2.5,-3")
}

pub(crate) fn direction(text: &str) -> Parsed<DVec3> {
    vector(text)?.try_normalize().ok_or("a direction cannot be 0,0,0")
}

pub(crate) fn stops(text: &str) -> Parsed<f64> {
    number(text).ok().filter(|it| it.abs() <= 64.0).ok_or("expected stops from -64 to 64")
}

pub(crate) fn positive(text: &str) -> Parsed<f64> {
    number(text).ok().filter(|&it| it >= 1e-6).ok_or("expected a number above 0")
}

pub(crate) fn limit(text: &str) -> Parsed<f64> {
    number(text).ok().filter(|&it| it >= 0.0).ok_or("expected a number from 0")
}

pub(crate) fn share(text: &str) -> Parsed<f64> {
    number(text).ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("expected a number from 0 to 1")
}

/// With or without its `f/`.
pub(crate) fn fstop(text: &str) -> Parsed<f64> {
    positive(text.trim().trim_start_matches(['f', 'F', '/'])).map_err(|_| "expected an f-number, as in 2.8")
}

/// Reads `#rgb`, `#rrggbb`, `white` or `black` as sRGB, and returns it linear.
pub(crate) fn color(text: &str) -> Parsed<Vec3> {
    let digits = match text.trim().to_lowercase().as_str() {
        "white" => "fff".to_owned(),
        "black" => "000".to_owned(),
        other => other.strip_prefix('#').unwrap_or(other).to_owned(),
    };
    let bytes = match digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[red, green, blue]) => [red, green, blue].map(|digit| 17 * digit),
        Some(&[a, b, c, d, e, f]) => [16 * a + b, 16 * c + d, 16 * e + f],
        _ => return Err("expected a colour, as in '#ffffff' with its quotes; --transparent gives none"),
    };
    Ok(bytes.map(|byte| srgb_to_linear(byte as f32 / 255.0)).into())
}

pub(crate) fn orbit(text: &str) -> Parsed<[f64; 2]> {
    let is_sound = |[azimuth, elevation]: &[f64; 2]| azimuth.abs() <= 1e6 && elevation.abs() <= 90.0;
    list(text, &[',']).filter(is_sound).ok_or("expected two angles, as in 30,15; the second is from -90 to 90")
}

pub(crate) fn margin(text: &str) -> Parsed<f64> {
    number(text).ok().filter(|it| (0.0..0.5).contains(it)).ok_or("expected a share from 0 to under 0.5, as in 0.1")
}

pub(crate) fn sun_size(text: &str) -> Parsed<f64> {
    number(text).ok().filter(|it| (0.0..=85.0).contains(it)).ok_or("expected degrees from 0 to 85")
}
