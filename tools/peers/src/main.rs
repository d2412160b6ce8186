//! Times Antumbra beside its peers, and prints the tables of docs/performance.md. `tools/peers/run` builds and runs it.

mod bare;
mod builds;
mod commands;
#[cfg(feature = "pipeline")]
mod driver;
mod engine;
mod export;
mod field;
mod kernel;
mod light;
#[cfg(feature = "pipeline")]
mod pipeline;
mod plots;
mod race;
mod ray_sets;
mod rays;
mod realtime;
mod referee;
mod sdfs;
#[cfg(feature = "fidget")]
mod solids;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use antumbra_gpu::Gpu;
use antumbra_import::{Importer, Scene};
use clap::{Parser, Subcommand};
use glam::UVec2;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[cfg(not(feature = "pipeline"))]
const NO_PEER: &str = "this adapter has no ray queries; build with `--features pipeline` for its ray-tracing pipeline";

/// Times Antumbra beside its peers. Times are medians, in milliseconds unless the table says.
#[derive(Parser)]
#[command(name = "tools/peers/run")]
struct Arguments {
    #[command(subcommand)]
    table: Table,
    /// Part of an adapter's name. F3D and Blender choose their own [default: the best]
    #[arg(long, global = true)]
    adapter: Option<String>,
    /// Of the grid of rays, or of the picture. Both sides are multiples of 8
    #[arg(long, global = true, value_name = "WxH", default_value = "2560x1440", value_parser = size)]
    size: UVec2,
    /// How often each contender is measured
    #[arg(long, global = true, default_value_t = 31, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

#[derive(Subcommand)]
enum Table {
    /// Rays and static builds: the compute tracer and the driver's own traversal
    Rays {
        /// `spheres`, reference scenes' names, or files
        #[arg(required = true)]
        scenes: Vec<String>,
        #[arg(long, value_delimiter = ',', default_value = "empty,shadow,alpha-tested,camera,bounce,third-bounce")]
        kinds: Vec<ray_sets::Kind>,
    },
    /// The dynamic TLAS's build: ours and the driver's
    Builds {
        #[arg(default_values = ["town", "swarm"])]
        scenes: Vec<String>,
    },
    /// What an engine asks for: a crowd of skins, a million movers from a shader, and rays in a tree that has been edited
    Engine,
    /// From a model to a 1280×720 PNG: Antumbra, F3D and Blender
    Commands {
        model: PathBuf,
        /// Where their pictures are left
        #[arg(long, default_value = "target/peers")]
        pictures: PathBuf,
    },
    /// Path tracing: the time to an equal error, beside Mitsuba or Cycles
    Light(light::Arguments),
    /// Real-time lighting: its error against the path tracer, how soon it follows a change, and its flicker
    Realtime {
        /// Reference scenes' names, or files
        #[arg(required = true)]
        scenes: Vec<String>,
        /// Paths in each pixel of the reference
        #[arg(long, default_value_t = 1024, value_parser = clap::value_parser!(u16).range(1..))]
        samples: u16,
    },
    /// SDFs: a large tree whose parts all move, many objects, and live edits
    Sdfs {
        /// A blob tree of about a metre, such as molecule.json
        tree: String,
    },
    /// SDFs on the CPU: evaluating and meshing, beside Fidget
    #[cfg(feature = "fidget")]
    Solids,
    /// A frame's cost against instances, movers, lights and pixels, as a table and an SVG
    Plots { output: PathBuf },
}

fn size(text: &str) -> std::result::Result<UVec2, &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (8..=8192).contains(side) && side % 8 == 0);
    let sides = text.split_once('x').and_then(|(width, height)| side(width).zip(side(height)));
    sides.map(UVec2::from).ok_or("expected two multiples of 8 up to 8192, as in 640x360")
}

fn main() -> ExitCode {
    // As the `antumbra` command does.
    let _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
    print_table(&Arguments::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn print_table(Arguments { table, adapter, size, rounds }: &Arguments) -> Result<()> {
    let (gpu, rounds) = (open(adapter.as_deref())?, usize::from(*rounds));
    let info = gpu.adapter.get_info();
    println!("{}, {}\n", info.name, info.driver_info);
    match table {
        Table::Rays { scenes, kinds } => rays::table(&gpu, scenes, kinds, *size, rounds),
        Table::Builds { scenes } => builds::table(&gpu, scenes, *size, rounds),
        Table::Engine => engine::table(&gpu, *size, rounds),
        Table::Commands { model, pictures } => commands::table(model, pictures, rounds, &info.name),
        Table::Light(arguments) => light::table(&gpu, arguments, *size),
        Table::Realtime { scenes, samples } => realtime::table(&gpu, scenes, *size, *samples),
        Table::Sdfs { tree } => sdfs::table(&gpu, tree, *size, rounds),
        #[cfg(feature = "fidget")]
        Table::Solids => solids::table(rounds),
        Table::Plots { output } => plots::table(output, *size, rounds, &info.name),
    }
}

/// With timestamps in encoders, the only kind that a ray-tracing pass can be timed by.
fn open(adapter: Option<&str>) -> Result<Gpu> {
    let mut gpu = Gpu::open(adapter)?;
    (gpu.device, gpu.queue) = pollster::block_on(gpu.adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: gpu.device.features() | wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS,
        required_limits: gpu.device.limits(),
        #[expect(unsafe_code)]
        // SAFETY: as for the device that this one replaces, whose features it has.
        experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
        ..Default::default()
    }))?;
    Ok(gpu)
}

/// A file, or a reference scene.
fn open_scene(name: &str) -> Result<Scene> {
    let (path, importer) = (Path::new(name), Importer::default());
    Ok(match path.extension() {
        Some(_) => importer.open(path)?,
        None => importer.open_with(&path.with_extension("ron"), &antumbra_scenes::read)?,
    })
}

/// Starts a Markdown table.
fn heading(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The command that was built beside this tool.
fn antumbra() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("antumbra"))
}

/// Runs a program, whose output is shown only if it fails.
fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {name}: {error}"))?;
    if output.status.success() {
        Ok(())
    } else {
        Err(format!("{name}: {}", String::from_utf8_lossy(&output.stderr)).into())
    }
}
