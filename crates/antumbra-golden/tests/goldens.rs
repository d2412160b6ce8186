//! A folder of goldens, as a team would keep it.
#![cfg(test)]

use std::fs;
use std::path::Path;

use antumbra_golden::{Comparison, Goldens, Origin, Outcome, Tolerance, html_report};
use image::{Rgba, RgbaImage};

/// A grey picture whose first `pixels` are redder by `steps`.
fn picture(pixels: u32, steps: u8) -> RgbaImage {
    RgbaImage::from_fn(64, 36, |x, y| Rgba([100 + if y * 64 + x < pixels { steps } else { 0 }, 100, 100, 255]))
}

fn open(folder: &Path, driver: &str) -> Goldens {
    Goldens::open(folder, Origin::new("class", driver, "compute")).unwrap()
}

#[test]
fn a_comparison_says_how_many_pixels_changed_and_by_how_much() {
    let mut actual = picture(5, 1);
    actual.put_pixel(9, 9, Rgba([100, 100, 100, 248]));
    let text = Comparison::of(&picture(0, 0), &actual).unwrap().to_string();
    assert!(text.starts_with("6 of 2304 pixels changed, 1 by more than a step, by 7 at most; FLIP mean "), "{text}");
    assert!(!Outcome::of("a", picture(0, 0), RgbaImage::new(36, 64), Tolerance::default()).passed);
}

#[test]
fn flip_agrees_with_nvidias_own_evaluator() {
    let expected = RgbaImage::from_fn(64, 36, |x, y| Rgba([4 * x as u8, 7 * y as u8, 128, 255]));
    let mut actual = expected.clone();
    (20..30).for_each(|x| (10..13).for_each(|y| actual.put_pixel(x, y, Rgba([255, 255, 0, 255]))));
    actual.put_pixel(63, 0, Rgba([0, 0, 0, 255]));
    let comparison = Comparison::of(&expected, &actual).unwrap();
    // From flip-evaluator 1.7, in LDR mode with its defaults.
    assert!((comparison.mean_flip() - 0.058415).abs() < 1e-4, "{comparison}");
    assert!((comparison.largest_flip() - 0.98771).abs() < 1e-3, "{comparison}");
}

#[test]
fn a_missing_golden_fails_and_blessing_rewrites_only_what_fails() {
    let folder = tempfile::tempdir().unwrap();
    let goldens = open(folder.path(), "");
    let check_and_bless = |actual| {
        let outcome = goldens.check("a", actual);
        goldens.bless(&outcome).unwrap();
        (outcome.passed, antumbra_golden::read_image(&goldens.path_of("a")).unwrap())
    };
    assert_eq!(check_and_bless(picture(0, 0)), (false, picture(0, 0)));
    assert_eq!(check_and_bless(picture(999, 1)), (true, picture(0, 0)));
    assert_eq!(check_and_bless(picture(1, 2)), (false, picture(1, 2)));
    fs::write(goldens.path_of("a"), "version https://git-lfs.github.com/spec/v1").unwrap();
    assert_eq!(check_and_bless(picture(0, 0)), (false, picture(0, 0)));
}

#[test]
fn an_allowance_covers_its_own_scene_and_a_second_golden_its_own_driver() {
    let folder = tempfile::tempdir().unwrap();
    let settings = r#"(version: 1, scenes: {
        "a": (allowance: (pixels: 3, reason: "edges")),
        "b": (second_goldens: [(suffix: "old", driver: "Mesa 25", reason: "filtering")]),
    })"#;
    fs::write(folder.path().join(Goldens::SETTINGS_FILE), format!("\u{feff}{settings}")).unwrap();
    let [new, old] = ["Mesa 26.2", "Mesa 25.0"].map(|driver| open(folder.path(), driver));
    ["a", "b", "gone"].into_iter().for_each(|scene| new.bless(&new.check(scene, picture(0, 0))).unwrap());
    old.bless(&old.check("b", picture(99, 9))).unwrap();

    let passes = |goldens: &Goldens, scene, pixels| goldens.check(scene, picture(pixels, 9)).passed;
    assert_eq!([passes(&new, "a", 3), passes(&new, "a", 4), passes(&new, "b", 1)], [true, false, false]);
    assert_eq!([passes(&old, "b", 99), passes(&old, "b", 0), passes(&new, "b", 99)], [true, false, false]);
    let orphans: Vec<_> = new.orphans(&["a", "b"]).into_iter().map(|it| (it.name, it.passed)).collect();
    assert_eq!(orphans, [("gone".to_owned(), false)]);
}

#[test]
fn settings_that_could_hide_a_fault_are_refused() {
    let cases = [
        (r#"(version: 1, scenes: {"a": (allowance: (pixels: 30, reason: "why"))})"#, "under 30 pixels"),
        (r#"(version: 1, scenes: {"a": (allowance: (pixels: 1, reason: " "))})"#, "needs its `reason`"),
        (r#"(version: 1, scenes: {"a": (second_goldens: [(suffix: "/", tracer: "b", reason: "c")])})"#, "`suffix`"),
        ("(version: 1, step: 2)", "Unexpected field named `step`"),
        ("(version: 2, new: 1)", "format version 2"),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (settings, cause) in cases {
        fs::write(folder.path().join(Goldens::SETTINGS_FILE), settings).unwrap();
        let error = Goldens::open(folder.path(), Origin::new("", "", "")).unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn the_report_holds_its_own_pictures_and_a_scenes_name_stays_text() {
    let name = "<img src=x>\"&<!-- outcomes -->";
    let report =
        html_report(&[0, 9].map(|pixels| Outcome::of(name, picture(0, 0), picture(pixels, 9), Tolerance::default())));
    assert_eq!(report.matches("&lt;img src=x&gt;&quot;&amp;&lt;!-- outcomes --&gt;").count(), 2);
    assert_eq!((report.matches("<img ").count(), report.matches("src=\"data:image/png").count()), (3, 3));
}

#[test]
fn settings_of_format_version_1_open_whole() {
    let folder = tempfile::tempdir().unwrap();
    let frozen = include_str!("../../../tools/fixtures/version-1/goldens/settings.ron");
    std::fs::write(folder.path().join(Goldens::SETTINGS_FILE), frozen).unwrap();
    let goldens = open(folder.path(), "Mesa 25.0");
    goldens.bless(&goldens.check("a", picture(0, 0))).unwrap();
    assert!(folder.path().join("class/a.old.png").exists());
    assert_eq!([(99, 3), (4, 4), (5, 4)].map(|it| goldens.check("a", picture(it.0, it.1)).passed), [true, true, false]);
}
