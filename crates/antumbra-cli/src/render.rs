use std::path::{Path, PathBuf};
use std::time::Instant;

use antumbra_frame::Picked;
use antumbra_golden::{encode_png, write_atomically};
use clap::Args;
use glam::UVec2;

use crate::options::{MOST_FRAMES, ShotOptions, list};
use crate::output::{check_writable, progress, say};
use crate::record::{Record, RecordOptions};
use crate::scene::SceneSource;
use crate::shot::{Shot, Timing};
use crate::{Result, Verdict};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A reference scene's name, or a .ron, .gltf, .glb or .json file
    scene: PathBuf,
    /// [default: the scene's name, with .png]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a sequence: the output's name with -0000.png onward
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..=MOST_FRAMES))]
    frames: Option<i64>,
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
    if output.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
        return Err(format!("{}: pictures are written as .png", output.display()).into());
    }
    if arguments.pick.is_some_and(|pixel| pixel.cmpge(options.size().into()).any()) {
        return Err("--pick is outside the picture".into());
    }
    let path_of = |number| if frames.is_some() { numbered(&output, number) } else { output.clone() };
    check_writable(&path_of(0))?;
    record.check_writable()?;

    let start = Instant::now();
    let scene = source.open(&options.device.trust.importer())?;
    let load_ms = start.elapsed().as_secs_f64() * 1e3;
    let mut shot =
        Shot::new(scene, &options.device.open()?, options, if record.is_wanted() { Timing::On } else { Timing::Off })?;

    let (bar, mut measured) = (progress(&source.name(), frames.unwrap_or(1) as u64), Vec::new());
    for number in 0..frames.unwrap_or(1) {
        measured.extend(Some(shot.draw(number)?).filter(|_| record.is_wanted()));
        write_atomically(&path_of(number), &encode_png(&shot.picture()?))?;
        // A name without `.png` may be stdout itself.
        if output.extension().is_some() {
            bar.suspend(|| say(path_of(number).display()))?;
        }
        bar.inc(1);
    }
    drop(bar);
    record.write(&[Record::of(source.name(), load_ms, &shot, &measured)], &measured)?;
    if let Some(pixel) = arguments.pick {
        say(describe_pick(&mut shot, pixel)?)?;
    }
    Ok(Verdict::Passed)
}

fn numbered(path: &Path, number: i64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:04}.png"));
    path.with_file_name(name)
}

fn describe_pick(shot: &mut Shot, pixel: UVec2) -> Result<String> {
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
