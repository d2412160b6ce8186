//! The rules that let a team take one crate without the rest.

use std::process::Command;

use crate::shell::in_checkout;

/// The names of all that a crate brings into a build.
fn dependencies(name: &str) -> Vec<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "tree",
        "--frozen",
        "--edges",
        "normal",
        "--prefix",
        "none",
        "--no-default-features",
        "--package",
        name,
    ]);
    let output = cargo.current_dir(in_checkout("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .skip(1)
        .filter_map(|it| Some(it.split_once(' ')?.0.into()))
        .collect()
}

#[test]
fn no_crate_depends_on_what_the_architecture_keeps_from_it() {
    for (name, forbidden) in [
        ("data", "wgpu bevy_ecs"),
        ("shaders", "wgpu bevy_ecs naga_oil"),
        ("gpu", "bevy_ecs"),
        ("timing", "antumbra-accel antumbra-data antumbra-gpu bevy_ecs"),
        ("accel", "antumbra-frame antumbra-sdf bevy_ecs naga_oil"),
        ("sdf", "antumbra-data wgpu bevy_ecs naga_oil"),
        ("world", "wgpu"),
        ("import", "wgpu"),
        ("frame", "bevy_ecs"),
        ("golden", "wgpu bevy_ecs"),
        ("scenes", "wgpu"),
        ("cli", "winit"),
    ] {
        let found = dependencies(&format!("antumbra-{name}"));
        assert_eq!(forbidden.split(' ').find(|it| found.iter().any(|name| name == it)), None, "antumbra-{name}");
    }
    assert!(dependencies("antumbra-frame").contains(&"wgpu".to_owned()));
}
