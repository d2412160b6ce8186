//! The `antumbra` command: arguments in, library calls, files out.

mod bench;
mod diff;
mod formats;
mod golden;
mod info;
mod lists;
mod metering;
mod oidn;
mod options;
mod output;
mod patience;
mod pick;
mod render;
mod scene;
mod sdf;
mod shard;
mod shot;
mod stats;
mod still;
#[cfg(feature = "view")]
mod view;

use std::alloc::System;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use antumbra_gpu::GpuError;
use clap::{CommandFactory, Parser, Subcommand};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tracing_subscriber::EnvFilter;

/// Counts allocations, for `bench`.
#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How a command that met no error ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Passed,
    /// A comparison or a budget failed.
    Failed,
    /// Ctrl-C stopped it, and the picture so far was written.
    Interrupted,
}

impl Verdict {
    fn of(has_passed: bool) -> Self {
        if has_passed { Self::Passed } else { Self::Failed }
    }
}

/// Renders meshes and SDFs with ray-traced shadows or by path tracing, on any GPU or none.
#[derive(Parser)]
#[command(name = "antumbra", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  antumbra render courtyard
  antumbra render model.glb -o model.png --size 1920x1080
  antumbra info model.glb
  antumbra view my-scene.ron
  antumbra bench town --versus '--disable occlusion-culling'
  antumbra golden check my-scenes --dir my-goldens
  antumbra sdf mesh menger -o sponge.stl

Exit status: 0 for success, 1 for a failed comparison or budget, 2 for any error,
130 after an interrupt, and 141 if stdout was closed while work remained.";

#[derive(Subcommand)]
enum Command {
    /// Render a scene to a picture, a sequence or a video, or a folder of models to pictures
    Render(render::Arguments),
    /// Say what a file holds: its size, counts, cameras, animations, variants and flaws
    Info(info::Arguments),
    /// Show a scene in a window, and again whenever its file is saved
    #[cfg(feature = "view")]
    View(view::Arguments),
    /// Time scenes, and hold them to their baselines
    Bench(bench::Arguments),
    /// Compare scenes with their goldens, or make new ones
    #[command(subcommand)]
    Golden(golden::Command),
    /// Compare any two images
    Diff(diff::Arguments),
    /// Export a scene's SDFs, as a shader or as a mesh
    #[command(subcommand)]
    Sdf(sdf::Command),
    /// List the reference scenes
    Scenes,
    /// List the adapters, each with its tracer and its gaps
    Adapters,
    /// Print a script that completes these commands in your shell
    #[command(
        after_help = "Example:\n  antumbra completions bash > ~/.local/share/bash-completion/completions/antumbra"
    )]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    start_logging();
    // In rayon's pool, this thread starts on parallel work at once, and does not sleep while the workers wake up.
    let _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
    let ended = match command {
        Command::Render(mut arguments) => render::run(&mut arguments),
        Command::Info(arguments) => info::run(&arguments),
        #[cfg(feature = "view")]
        Command::View(arguments) => view::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Golden(command) => golden::run(&command),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Sdf(command) => sdf::run(&command),
        Command::Scenes => lists::scenes(),
        Command::Adapters => lists::adapters(),
        Command::Completions { shell } => lists::completions(shell, Arguments::command()),
    };
    match ended {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Ok(Verdict::Interrupted) => ExitCode::from(130),
        // What a shell reports of any program that a closed pipe ends.
        Err(error) if error.is::<output::Unheard>() => ExitCode::from(141),
        Err(error) => {
            let is_full = error.to_string().ends_with(&GpuError::OutOfMemory.to_string());
            let advice = if is_full { "; try --samples 1, or a smaller --size" } else { "" };
            let _ = writeln!(io::stderr(), "error: {error}{advice}");
            ExitCode::from(2)
        }
    }
}

fn start_logging() {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("antumbra=warn"));
    let has_color = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let format = tracing_subscriber::fmt().without_time().with_target(false).log_internal_errors(false);
    format.with_env_filter(filter).with_ansi(has_color).with_writer(io::stderr).init();
}
