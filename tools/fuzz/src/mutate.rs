//! Edits that leave a text well formed, so that they reach what lies behind its parser.

use std::ops::Range;

use fastrand::Rng;

const NUMBERS: [&str; 22] = [
    "0",
    "1",
    "2",
    "3",
    "7",
    "-1",
    "-0.0",
    "0.5",
    "180",
    "255",
    "4096",
    "65536",
    "16777216",
    "4294967295",
    "18446744073709551615",
    "1e-45",
    "1e-20",
    "1e-6",
    "1e6",
    "6e10",
    "3e38",
    "1e308",
];

pub(crate) fn mutated(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (places, others) = match rng.u8(..4) {
        0 => (fields(bytes), None),
        1 => (groups(bytes), None),
        _ => (numbers(bytes), rng.choice(NUMBERS)),
    };
    let (Some(place), Some(other)) = (rng.choice(&places), rng.choice(&places)) else { return bytes.to_vec() };
    let new = others.map_or(&bytes[other.clone()], str::as_bytes);
    [&bytes[..place.start], new, &bytes[place.end..]].concat()
}

fn numbers(bytes: &[u8]) -> Vec<Range<usize>> {
    let starts =
        (1..bytes.len()).filter(|&at| b" ([:,".contains(&bytes[at - 1]) && b"-0123456789".contains(&bytes[at]));
    starts.map(|at| at..at + bytes[at..].iter().take_while(|it| b"-.e0123456789".contains(it)).count()).collect()
}

/// What stands between brackets, with them.
fn groups(bytes: &[u8]) -> Vec<Range<usize>> {
    let (mut open, mut all) = (Vec::new(), Vec::new());
    for (at, byte) in bytes.iter().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => open.push(at),
            b')' | b']' | b'}' => all.extend(open.pop().map(|start| start..at + 1)),
            _ => {}
        }
    }
    all
}

/// What stands between commas, at any depth.
fn fields(bytes: &[u8]) -> Vec<Range<usize>> {
    let (mut starts, mut all) = (Vec::new(), Vec::new());
    for (at, byte) in bytes.iter().enumerate() {
        if b",)]}".contains(byte) {
            all.extend(starts.pop().map(|start| start..at));
        }
        if b",([{".contains(byte) {
            starts.push(at + 1);
        }
    }
    all
}
