use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use antumbra_frame::Picked;
use antumbra_golden::write_atomically;
use clap::Args;
use glam::UVec2;
use signal_hook::consts::SIGINT;

use crate::choices::{DenoiseChoice, Switch};
use crate::oidn::Oidn;
use crate::options::{MOST_FRAMES, ShotOptions};
use crate::output::{check_heard, check_writable, progress, say};
use crate::record::{Record, RecordOptions};
use crate::scene::SceneSource;
use crate::shard::Shard;
use crate::shot::{Format, Shot, Timing};
use crate::still::Still;
use crate::values::{list, positive, share};
use crate::{Result, Verdict};

const EXAMPLES: &str = "\
Examples:
  antumbra render courtyard
  antumbra render model.glb -o model.png --size 1920x1080 --sun -0.3,0.8,0.5
  antumbra render model.glb --environment studio.hdr --enable soft-shadows,ambient-occlusion
  antumbra render room.glb --lighting path --accumulate 256
  antumbra render model.glb --turntable --frames 120 --shard 1/4";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// A reference scene's name, or a .ron, .gltf, .glb, .obj, .stl, .ply, .fbx or .json file
    scene: PathBuf,
    /// A .png, or an .exr for radiance as it is [default: the scene's name, with .png]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a sequence: the output's name with -0000.png onward
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..=MOST_FRAMES))]
    frames: Option<i64>,
    /// Take the camera once around what it looks at, over the sequence
    #[arg(long, requires = "frames")]
    turntable: bool,
    /// Write only every Nth frame, from the Kth. The N shards together equal the whole sequence
    #[arg(long, value_name = "K/N", requires = "frames", conflicts_with = "pick")]
    shard: Option<Shard>,
    /// Make each picture the mean of this many [default: 64 paths; 32 with soft-shadows, ambient-occlusion or sdf-glow, or else 1]
    #[arg(long, value_name = "N")]
    accumulate: Option<NonZeroU16>,
    /// Stop adding samples to a picture after this long. Without --accumulate, paths go on until then
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true, value_parser = positive)]
    time_limit: Option<f64>,
    /// Blur motion: the share of a frame's time for which the shutter is open
    #[arg(long, value_name = "SHARE", allow_hyphen_values = true, value_parser = share)]
    shutter: Option<f64>,
    /// Say what lies behind this pixel of the last frame
    #[arg(long, value_name = "X,Y", value_parser = |text: &str| list(text, &[',']).map(UVec2::from_array).ok_or("expected a pixel, as in 640,360"))]
    pick: Option<UVec2>,
    #[command(flatten)]
    shot: ShotOptions,
    #[command(flatten)]
    record: RecordOptions,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Verdict> {
    let Arguments { frames, shot: options, record, .. } = arguments;
    let source = SceneSource::find(&arguments.scene)?;
    let output = arguments.output.clone().unwrap_or_else(|| format!("{}.png", source.name()).into());
    let format = match output.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
        None | Some("png") => Format::Png,
        Some("exr") => Format::Exr,
        _ => return Err(format!("{}: pictures are written as .png or .exr", output.display()).into()),
    };
    if arguments.pick.is_some_and(|pixel| pixel.cmpge(options.size().into()).any()) {
        return Err("--pick is outside the picture".into());
    }
    let path_of = |number| if frames.is_some() { numbered(&output, number) } else { output.clone() };
    check_writable(&path_of(0))?;
    record.check_writable()?;

    let still = Still {
        samples: arguments.accumulate,
        time_limit: arguments.time_limit.map(Duration::from_secs_f64),
        shutter: arguments.shutter.unwrap_or(0.0),
        oidn: (options.light.denoise == Some(DenoiseChoice::Oidn)).then(Oidn::load).transpose()?,
        ..Still::default()
    };

    let start = Instant::now();
    let mut importer = options.importer()?;
    importer.frames_all_sides = arguments.turntable;
    let scene = source.open(&importer)?;
    let load_ms = start.elapsed().as_secs_f64() * 1e3;
    let timing = if record.is_wanted() { Timing::On } else { Timing::Off };
    let mut shot = Shot::new(scene, &options.device.open()?, options, timing, format)?;
    if let Some(frames) = *frames {
        shot.turn = if arguments.turntable { std::f64::consts::TAU / frames as f64 } else { 0.0 };
        // Culling orders the draws by what the frame before saw, which could tip a tie in depth.
        shot.options.occlusion_culling = options.enable.contains(&Switch::OcclusionCulling);
    }

    if shot.traces_paths() {
        // The first interrupt finishes the picture, and a second ends the command at once.
        signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&still.interrupt))?;
        signal_hook::flag::register(SIGINT, Arc::clone(&still.interrupt))?;
    }

    let is_owned = |number: &i64| arguments.shard.is_none_or(|shard| shard.owns(*number as usize));
    let steps = (0..frames.unwrap_or(1)).filter(is_owned).count() * usize::from(still.samples(&shot));
    let (bar, mut measured) = (progress(&source.name(), steps as u64), Vec::new());
    for number in 0..frames.unwrap_or(1) {
        check_heard()?;
        if !is_owned(&number) {
            shot.skip(number)?;
            continue;
        }
        let start = Instant::now();
        let mut first = still.draw(&mut shot, number, |samples| {
            bar.inc(samples.into());
            // A time limit ends the picture before its samples do.
            if let Some(limit) = still.time_limit.filter(|_| frames.is_none()) {
                let in_time = bar.position() as f64 * limit.div_duration_f64(start.elapsed());
                bar.set_length((in_time as u64).clamp(bar.position(), steps as u64));
            }
        })?;
        first.gpu.take_if(|times| !times.is_valid);
        measured.extend(Some(first).filter(|_| record.is_wanted()));
        write_atomically(&path_of(number), &shot.encode()?)?;
        // A name without `.png` may be stdout itself.
        if output.extension().is_some() {
            bar.suspend(|| say(path_of(number).display()))?;
        }
        if still.is_interrupted() {
            return Ok(Verdict::Interrupted);
        }
    }
    drop(bar);
    record.write(&[Record::of(source.name(), load_ms, &shot, &measured)], &measured)?;
    if let Some(pixel) = arguments.pick {
        say(describe_pick(&mut shot, pixel)?)?;
    }
    Ok(Verdict::Passed)
}

pub(crate) fn numbered(path: &Path, number: i64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:04}."));
    name.push(path.extension().unwrap_or("png".as_ref()));
    path.with_file_name(name)
}

pub(crate) fn describe_pick(shot: &mut Shot, pixel: UVec2) -> Result<String> {
    let Some(pick) = shot.renderer.pick(pixel.as_vec2() + 0.5)? else { return Ok("sky".to_owned()) };
    let what = match pick.picked {
        Picked::Instance { slot, triangle, .. } => format!("slot {}, triangle {triangle}", slot.0),
        Picked::Sdf { index, sdf, shape, copy, .. } => {
            let location = shot.assets().sdfs.get(sdf).and_then(|sdf| sdf.tree().locate(shape, copy));
            let named = location.filter(|it| !it.path.is_empty()).map(|it| format!(" of {it}")).unwrap_or_default();
            format!("SDF object {index}, shape {shape}{named}")
        }
        other => format!("{other:?}"),
    };
    let [x, y, z] = pick.position.to_array();
    Ok(format!("{what}, {:.4} m away, at {x:.4},{y:.4},{z:.4}", pick.distance))
}
