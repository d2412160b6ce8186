//! A folder of goldens, as a team would keep it.
#![cfg(test)]

use std::fs;
use std::path::Path;

use antumbra_golden::{
    Comparison, Goldens, Lighting, Origin, Outcome, RecordedCamera, RecordedView, Tolerance, Visibility, html_report,
    junit_report,
};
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

#[test]
fn hdr_pictures_are_compared_as_radiance_at_any_brightness() {
    let folder = tempfile::tempdir().unwrap();
    let passes = |extension: &str, radiances: [f32; 2]| {
        let [a, b] = [0, 1].map(|index| {
            let path = folder.path().join(format!("{index}.{extension}"));
            // One pixel differs, among others and a sun.
            let value = |x| [radiances[index], radiances[0], radiances[0], 1e6][x as usize];
            image::Rgb32FImage::from_fn(4, 1, |x, _| image::Rgb([value(x); 3])).save(&path).unwrap();
            path
        });
        Outcome::of_files("a", &a, &b, Tolerance::default()).unwrap().passed
    };
    for extension in ["exr", "hdr"] {
        let pairs = [[2.9, 2.9], [256.0, 256.5], [2.9, 266.0], [256.0, 262.0], [1e-6, 1e-5], [1.0, 0.0]];
        assert_eq!(pairs.map(|pair| passes(extension, pair)), [true, true, false, false, false, false], "{extension}");
    }
    assert_eq!([f32::NAN, f32::INFINITY, -1.0].map(|odd| passes("exr", [1.0, odd])), [false; 3]);
}

#[test]
fn an_hdr_picture_never_equals_the_png_that_it_clips_to() {
    let folder = tempfile::tempdir().unwrap();
    let [exr, png] = ["a.exr", "a.png"].map(|name| folder.path().join(name));
    image::Rgb32FImage::from_pixel(2, 2, image::Rgb([9.0; 3])).save(&exr).unwrap();
    RgbaImage::from_pixel(2, 2, Rgba([255; 4])).save(&png).unwrap();
    assert!(!Outcome::of_files("a", &exr, &png, Tolerance::default()).unwrap().passed);
}

#[test]
fn a_scenes_setup_is_read_and_is_raster_and_direct_unless_given() {
    let folder = tempfile::tempdir().unwrap();
    let settings =
        r#"(version: 1, scenes: {"a": (visibility: "traced", lighting: "path", accumulate: 8, bounces: 3)})"#;
    fs::write(folder.path().join(Goldens::SETTINGS_FILE), settings).unwrap();
    let [given, absent] = ["a", "b"].map(|scene| open(folder.path(), "").setup(scene));
    assert_eq!((given.visibility, given.lighting, given.bounces), (Visibility::Traced, Some(Lighting::Path), Some(3)));
    assert_eq!(given.accumulate.map(u16::from), Some(8));
    assert_eq!((absent.visibility, absent.lighting, absent.size), (Visibility::Raster, None, [640, 360]));
}

#[test]
fn a_setup_that_can_make_no_picture_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (field, cause) in [
        ("size: (0, 9)", "`size` needs"),
        ("size: (16384, 16384)", "`size` needs"),
        ("size: (4000000000, 4000000000)", "`size` needs"),
        ("time: NaN", "`time` must"),
        ("camera: (eye: (1, 1, 1), target: (1, 1, 1))", "that differ"),
        ("camera: (eye: (1, 1, 1), target: (0, 0, 0), fov: 180)", "`fov` must"),
        (r#"visibility: "rays""#, r#"["auto", "raster", "traced"]"#),
        (r#"lighting: "gi""#, r#"["direct", "realtime", "path"]"#),
        ("accumulate: 0", "nonzero"),
        (r#"lighting: "direct", bounces: 2"#, "does nothing with direct lighting"),
    ] {
        let settings = format!(r#"(version: 1, scenes: {{"a": ({field})}})"#);
        fs::write(folder.path().join(Goldens::SETTINGS_FILE), settings).unwrap();
        let error = Goldens::open(folder.path(), Origin::new("", "", "")).unwrap_err();
        assert!(error.cause.contains(cause), "{field}: {error}");
    }
}

#[test]
fn a_recorded_view_comes_back_exactly_and_counts_only_beside_its_golden() {
    let folder = tempfile::tempdir().unwrap();
    let (goldens, mut view) = (open(folder.path(), ""), RecordedView::default());
    view.camera = Some(RecordedCamera::new([0.1 + 0.2, -1e-300, 5e10 / 3.0], [0.6, 0.0, 0.0, 0.8], 35.0, 1e-9));
    view.exposure = Some(-3.5);
    goldens.record_view("a.1", view).unwrap();
    assert_eq!(goldens.view("a.1"), Ok(RecordedView::default()));
    assert!(matches!(&goldens.orphans(&[])[..], [only] if only.summary.starts_with("orphaned view")));

    goldens.bless(&goldens.check("a.1", picture(0, 0))).unwrap();
    assert_eq!(goldens.view("a.1"), Ok(view));
    assert_eq!([&["a.1"][..], &[]].map(|scenes| goldens.orphans(scenes).len()), [0, 1]);
}

#[test]
fn borrowed_goldens_allow_faint_noise_but_no_tint_and_no_missing_object() {
    let folder = tempfile::tempdir().unwrap();
    let grey = |level: &dyn Fn(u32, u32) -> u32| {
        RgbaImage::from_fn(320, 180, |x, y| Rgba([level(x, y), level(x, y), level(x, y), 255].map(|value| value as u8)))
    };
    let own = open(folder.path(), "");
    own.bless(&own.check("a", grey(&|_, _| 150))).unwrap();
    let borrowed = Goldens::open_borrowed(folder.path(), Origin::new("other", "", ""), "class").unwrap();
    let noisy = grey(&|x, y| 147 + (x + y) % 2 * 6);
    assert!(!own.check("a", noisy.clone()).passed && borrowed.check("a", noisy).passed);
    assert!(!borrowed.check("a", grey(&|_, _| 158)).passed);
    let holed =
        borrowed.check("a", grey(&|x, y| if (20..42).contains(&x) && (20..42).contains(&y) { 20 } else { 150 }));
    assert!(!holed.passed && borrowed.bless(&holed).is_err(), "{}", holed.summary);
}

#[test]
fn a_junit_report_tells_failures_errors_and_skips_apart_and_a_name_stays_text() {
    let compared = |pixels| Outcome::of("<a>\"&\u{1}", picture(0, 0), picture(pixels, 9), Tolerance::default());
    let report =
        junit_report(&[compared(0), compared(9), Outcome::error("b", "broken")], &[("c".into(), "why".into())]);
    assert_eq!(report.matches(r#"name="&lt;a&gt;&quot;&amp; ""#).count(), 2);
    let tags = ["<testcase ", "<failure ", r#"<error message="broken""#, r#"<skipped message="why""#];
    assert_eq!(tags.map(|tag| report.matches(tag).count()), [4, 1, 1, 1]);
}
