use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use antumbra_gpu::testing;
use image::RgbaImage;
use tempfile::TempDir;

/// A ball over a floor.
pub(crate) const SCENE: &str = r#"(
    version: 1,
    meshes: {"ball": Sphere(radius: 1), "floor": Plane(size: (9, 9))},
    nodes: [(mesh: "floor"), (mesh: "ball", at: (0, 2, 0), motion: [Sway(by: (2, 0, 0), period: 4)])],
)"#;

/// An empty folder to run `antumbra` in.
pub(crate) struct Shell(TempDir);

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// A path in the checkout.
pub(crate) fn in_checkout(path: &str) -> String {
    format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The class of the adapter that tests draw on, which names its folder of goldens.
pub(crate) fn class() -> &'static str {
    static CLASS: LazyLock<String> = LazyLock::new(|| antumbra_gpu::adapter_class(&testing::open().adapter.get_info()));
    &CLASS
}

/// Whether that adapter has ray queries. If it has not, this says what goes untested.
pub(crate) fn has_ray_queries() -> bool {
    testing::has_ray_queries(&testing::open())
}

impl Shell {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap_or(Path::new(""))).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn picture(&self, name: &str) -> RgbaImage {
        antumbra_golden::read_image(&self.path(name)).unwrap()
    }

    pub(crate) fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.bytes(name)).unwrap()
    }

    /// Runs `antumbra` with `words` split at spaces, and holds it to an exit status.
    #[track_caller]
    pub(crate) fn run(&self, words: &str, status: i32) -> Ran {
        self.run_with(words, &[], status)
    }

    /// The same, with more arguments that may hold spaces.
    #[track_caller]
    pub(crate) fn run_with(&self, words: &str, more: &[&str], status: i32) -> Ran {
        let (found, ran) = self.try_run(words, more);
        assert_eq!(found, Some(status), "antumbra {words}\n{}{}", ran.stdout, ran.stderr);
        ran
    }

    /// The same, for any exit status.
    pub(crate) fn try_run(&self, words: &str, more: &[&str]) -> (Option<i32>, Ran) {
        self.finish(Command::new(env!("CARGO_BIN_EXE_antumbra")).args(words.split(' ')).args(more))
    }

    /// Runs a line of `sh`, in which `$0` is `antumbra`.
    #[cfg(unix)]
    pub(crate) fn script(&self, line: &str) -> (Option<i32>, Ran) {
        self.finish(Command::new("sh").args(["-c", line, env!("CARGO_BIN_EXE_antumbra")]))
    }

    /// Makes a command run here, on the adapter that tests draw on.
    pub(crate) fn inside<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.current_dir(&self.0).env("WGPU_ADAPTER_NAME", testing::adapter_name()).env_remove("RUST_LOG")
    }

    fn finish(&self, command: &mut Command) -> (Option<i32>, Ran) {
        let output = self.inside(command).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code(), Ran { stdout, stderr })
    }
}
