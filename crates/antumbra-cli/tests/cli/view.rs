//! The viewer, in a real window on a display of its own.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use crate::shell::{SCENE, Shell};

/// A program that is stopped with the test, and what it prints.
struct Running(Child, Lines<BufReader<ChildStdout>>);

impl Running {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, lines)
    }

    fn next_line(&mut self) -> String {
        self.1.next().unwrap().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    assert!((0..600).any(|_| is_so() || {
        std::thread::sleep(Duration::from_millis(100));
        false
    }));
}

#[test]
fn without_a_display_the_viewer_says_so() {
    let (status, ran) = Shell::new().script("env -u DISPLAY -u WAYLAND_DISPLAY -u WAYLAND_SOCKET $0 view orrery");
    assert!(status == Some(2) && ran.stderr.contains("no display"), "{ran:?}");
}

#[test]
#[ignore = "needs Xvfb and xdotool; .ci/run runs it"]
fn the_viewer_follows_the_mouse_the_keys_the_window_and_the_file() {
    let shell = Shell::new();
    shell.write("a.ron", SCENE);
    let mut server = Running::start(Command::new("Xvfb").args(["-displayfd", "1", "-screen", "0", "320x240x24"]));
    let display = format!(":{}", server.next_line());
    let mut command = Command::new(env!("CARGO_BIN_EXE_antumbra"));
    shell.inside(&mut command).env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
    let mut viewer = Running::start(command.args("view a.ron --size 160x120 --time 0".split(' ')));
    let xdotool = |words: &str| shell.script(&format!("DISPLAY={display} xdotool {words}")).1.stdout;
    let on_window = |words: &str| xdotool(&format!("search --name '^a - ' {words}"));
    let title_has = |text: &str| wait_until(|| on_window("getwindowname").contains(text));
    let screenshot = |viewer: &mut Running| {
        xdotool("key p");
        shell.picture(&viewer.next_line())
    };
    let rendered = |more: &str| {
        shell.run(&format!("render a.ron -o expected.png --size {more}"), 0);
        shell.picture("expected.png")
    };

    title_has("0.00 s (paused) - CPU");
    on_window("windowfocus --sync mousemove --window %1 80 80");
    let first = rendered("160x120");
    assert!(screenshot(&mut viewer) == first);
    xdotool("click 1");
    assert!(viewer.next_line().starts_with("slot 0, "));

    xdotool("mousedown 1 mousemove_relative 30 0 mouseup 1");
    wait_until(|| screenshot(&mut viewer) != first);
    xdotool("key r Right 2 F1");
    assert_eq!([viewer.next_line(), viewer.next_line()], ["--view shadow", "--disable shadows"]);
    on_window("windowunmap --sync windowmap --sync windowsize --sync 200 100 windowfocus --sync");
    let second = rendered("200x100 --time 0.1 --view shadow --disable shadows");
    wait_until(|| screenshot(&mut viewer) == second);

    shell.write("a.ron", "(version: 1, nodez: [])");
    title_has("error: a.ron:1:14");
    assert!(screenshot(&mut viewer) == second);
    shell.write("a.ron", "(version: 1)");
    title_has("0 movers");
    assert!(screenshot(&mut viewer).pixels().all(|it| it[0] == 128));

    shell.write("b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    shell.write("a.ron", r#"(version: 1, nodes: [(model: "b.obj")])"#);
    wait_until(|| screenshot(&mut viewer).pixels().any(|it| it[0] != 128));
    shell.write("b.obj", "nothing");
    title_has("b.obj");
    xdotool("key l l l");
    assert_eq!([(); 3].map(|()| viewer.next_line()), ["--lighting realtime", "--lighting path", "--lighting direct"]);
    shell.write("a.ron", "(version: 1)");

    xdotool("key space");
    wait_until(|| on_window("getwindowname").contains(" s - CPU"));
    xdotool("key Escape");
    wait_until(|| viewer.0.try_wait().unwrap().is_some_and(|status| status.success()));
}
