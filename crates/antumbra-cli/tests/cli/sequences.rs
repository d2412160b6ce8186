use crate::shell::{SCENE, Shell};

#[test]
fn the_shards_of_a_sequence_together_equal_the_whole() {
    let shell = Shell::new();
    let journey = "version: 1, camera: [(eye: (0, 4, 9), target: (0, 0, 0)), (time: 1, eye: (0, 4, 900), target: (0, 0, 0), fov: 1)],";
    shell.write("a.ron", &SCENE.replace("version: 1,", journey).replace("period: 4)]", "period: 4)], until: 0.7"));
    let render = |more: &str| shell.run(&format!("render a.ron --size 64x36 --frames 5 --fps 4 {more}"), 0).stdout;
    render("-o whole.png");
    assert_eq!([render("--shard 2/3"), render("--shard 3/3")], ["a-0001.png\na-0004.png\n", "a-0002.png\n"]);
    render("--shard 1/3");
    assert!((0..5).all(|it| shell.bytes(&format!("a-000{it}.png")) == shell.bytes(&format!("whole-000{it}.png"))));
    assert_eq!(render("--shard 9/9 --stats none.json"), "");
    ["0/3", "4/3", "1"].iter().for_each(|it| _ = shell.run(&format!("render a.ron --frames 2 --shard {it}"), 2));
}

#[test]
fn the_shards_of_a_golden_check_report_each_scene_and_each_orphan_once() {
    let shell = Shell::new();
    ["mine/a.ron", "mine/b.ron", "mine/c.ron"].iter().for_each(|name| shell.write(name, "(version: 1)"));
    shell.run("golden bless mine", 0);
    shell.write("goldens/lavapipe/gone.png", "");
    let names = |shard: &str, status| {
        let stdout = shell.run(&format!("golden check mine --shard {shard}"), status).stdout;
        let verdicts = stdout.lines().filter(|line| line.starts_with("ok") || line.starts_with("FAILED"));
        verdicts.filter_map(|line| line.split_whitespace().nth(1)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!([names("1/2", 1), names("2/2", 0)], ["a c gone", "b"]);
}

#[test]
fn a_turntable_goes_once_around_the_target() {
    let shell = Shell::new();
    shell.write("a.ron", &SCENE.replace("Sway(by: (2, 0, 0)", "Sway(by: (0, 0, 0)"));
    shell.run("render a.ron --size 64x36 --eye 1,4,9 --target 1,0,0 --frames 4 --turntable", 0);
    shell.run("render a.ron --size 64x36 --eye 10,4,0 --target 1,0,0", 0);
    shell.run("diff a.png a-0001.png", 0);
    shell.run("diff a.png a-0003.png", 1);
}

#[test]
fn a_shard_of_a_real_time_sequence_equals_the_whole() {
    let shell = Shell::new();
    shell.write("a.ron", SCENE);
    let render = |more: &str| {
        shell.run(&format!("render a.ron --size 64x36 --frames 4 --lighting realtime --accumulate 3 {more}"), 0)
    };
    render("-o whole.png");
    assert_eq!(render("--shard 2/2").stdout, "a-0001.png\na-0003.png\n");
    assert!(
        [1, 3].iter().all(|it| shell.bytes(&format!("a-000{it}.png")) == shell.bytes(&format!("whole-000{it}.png")))
    );
}
