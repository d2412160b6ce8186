//! What a check of a folder takes, and what it reports.

use crate::shell::{Shell, class};

const EMPTY: &str = "(version: 1)";

/// Empty scenes in `mine`, with small goldens.
fn with_scenes(names: &[&str]) -> Shell {
    let shell = Shell::new();
    names.iter().for_each(|name| shell.write(&format!("mine/{name}.ron"), EMPTY));
    let sizes: Vec<_> = names.iter().map(|name| format!("{name:?}: (size: (8, 8))")).collect();
    shell.write("goldens/settings.ron", &format!("(version: 1, scenes: {{{}}})", sizes.join(", ")));
    shell
}

#[test]
fn a_name_of_both_a_folder_and_a_reference_scene_is_refused_by_golden_and_warned_of_elsewhere() {
    let shell = with_scenes(&["a"]);
    std::fs::rename(shell.path("mine"), shell.path("orrery")).unwrap();
    for command in ["check", "bless"] {
        assert!(shell.run(&format!("golden {command} orrery"), 2).stderr.contains("`./orrery` or `reference:orrery`"));
    }
    assert!(shell.run("golden bless ./orrery", 0).stdout.contains("\nblessed a "));
    assert!(shell.run("render orrery --size 8x8", 0).stderr.contains("both a reference scene and a folder"));
    let ran = shell.run("render reference:orrery --size 8x8", 0);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("orrery.png\n", ""));
}

#[test]
fn a_folder_check_names_each_subfolder_and_possible_scene_that_it_skips() {
    let shell = with_scenes(&["a", "sub/b"]);
    let skipped = [".draft.ron", "a.glb", "a.gltf", "part.obj", "sub", "tree.json"];
    skipped.iter().filter(|name| **name != "sub").for_each(|name| shell.write(&format!("mine/{name}"), ""));
    let stdout = shell.run("golden bless mine", 0).stdout;
    let lines = stdout.lines().filter_map(|line| line.strip_prefix("skipped mine")?[1..].split(':').next());
    let mut named: Vec<_> = lines.collect();
    named.sort_unstable();
    assert_eq!(named, skipped);
}

#[test]
fn a_recursive_check_keeps_goldens_in_subfolders_and_finds_orphans_there() {
    let shell = with_scenes(&["a", "sub/a"]);
    shell.run("golden bless mine --recursive", 0);
    assert!(shell.path(&format!("goldens/{}/sub/a.png", class())).exists());
    assert!(shell.run("golden check mine --recursive", 0).stdout.contains("\nok      sub/a "));
    std::fs::remove_dir_all(shell.path("mine/sub")).unwrap();
    assert!(shell.run("golden check mine --recursive", 1).stdout.contains("\nFAILED  sub/a "));
}

#[test]
fn an_unreadable_scene_hides_no_other_result_and_is_in_both_reports() {
    let shell = with_scenes(&["a", "b", "c"]);
    shell.run("golden bless mine/b.ron", 0);
    shell.write("mine/a.ron", "(");
    shell.write("mine/tree.json", "");
    let ran = shell.run("golden check mine --junit goldens.xml", 2);
    assert!(["\nERROR   a ", "\nok      b ", "\nFAILED  c "].iter().all(|line| ran.stdout.contains(line)), "{ran:?}");
    assert!(ran.stderr.contains("a.ron:1:"), "{ran:?}");
    let text = |name| String::from_utf8(shell.bytes(name)).unwrap();
    assert!(text("golden-report.html").contains("2 of 3 failed"));
    assert!(text("goldens.xml").contains(r#"tests="4" failures="1" errors="1" skipped="1""#));
}

#[cfg(unix)]
#[test]
fn a_link_to_a_scene_that_is_gone_is_an_error() {
    let shell = with_scenes(&["a"]);
    std::os::unix::fs::symlink("gone.ron", shell.path("mine/b.ron")).unwrap();
    assert!(shell.run("golden bless mine", 2).stdout.contains("\nERROR   b "));
}

#[test]
fn no_report_outlives_its_run_and_no_other_file_is_removed() {
    let shell = with_scenes(&["a"]);
    let reports = || ["golden-report.html", "goldens.xml"].map(|name| shell.path(name).exists());
    shell.run("golden check mine --junit goldens.xml", 1);
    assert_eq!(reports(), [true, true]);
    shell.run("golden check gone --junit goldens.xml", 2);
    assert_eq!(reports(), [false, false]);

    shell.run("golden check mine", 1);
    shell.run("golden bless mine", 0);
    shell.run("golden check mine --junit goldens.xml", 0);
    assert_eq!(reports(), [false, true]);

    assert!(shell.run("golden check mine --report mine/a.ron", 2).stderr.contains("is an input"));
    assert_eq!(shell.bytes("mine/a.ron"), EMPTY.as_bytes());
}

#[test]
fn another_classs_goldens_are_used_only_when_asked_for_and_are_never_blessed() {
    let shell = with_scenes(&["a"]);
    shell.run("golden bless mine", 0);
    std::fs::rename(shell.path(&format!("goldens/{}", class())), shell.path("goldens/other")).unwrap();
    shell.run("golden check mine", 1);
    assert!(shell.run("golden check mine --against other", 0).stdout.contains("worst block"));
    shell.run("golden bless mine --against other", 2);
}
