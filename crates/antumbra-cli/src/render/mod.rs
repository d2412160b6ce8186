//! `antumbra render`.

mod cameras;
mod data_passes;
mod folder;
mod outbox;
mod sequence;
mod video;

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use glam::UVec2;
use signal_hook::consts::SIGINT;

use self::data_passes::Pass;
use crate::formats::Format;
use crate::oidn::Oidn;
use crate::options::choices::DenoiseChoice;
use crate::options::values::{list, positive, share};
use crate::options::{MOST_FRAMES, Purpose, ShotOptions};
use crate::scene::ambiguity_of;
use crate::shard::Shard;
use crate::shot::Timing;
use crate::stats::RecordOptions;
use crate::still::Still;
use crate::{Result, Verdict};

const EXAMPLES: &str = "\
Examples:
  antumbra render courtyard
  antumbra render model.glb -o model.png --size 1920x1080 --sun -0.3,0.8,0.5
  antumbra render model.glb --environment studio --background white --ground shadow --orbit 30,15 --quality good
  antumbra render room.glb --lighting path --accumulate 256
  antumbra render model.glb --turntable --frames 120 -o model.mp4
  antumbra render models -o thumbnails --size 256x256 --margin 0.05
  antumbra render model.glb --cameras views.json --passes depth,normal,id";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// A reference scene's name, or a .ron, .gltf, .glb, .obj, .stl, .ply, .fbx or .json file, or a folder of models
    scene: PathBuf,
    /// A .png, .jpg, .webp or .gif; an .exr for radiance as it is; an .mp4 or a .webm; or a folder for a folder [default: the scene's name, with .png]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a sequence: the output's name with -0000.png onward, or one .gif, .mp4 or .webm
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..=MOST_FRAMES))]
    frames: Option<i64>,
    /// Take the camera once around what it looks at, over the sequence
    #[arg(long, requires = "frames")]
    turntable: bool,
    /// Write a sequence with a picture for each camera in this JSON file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["frames", "eye", "camera", "orbit", "margin", "orthographic"])]
    cameras: Option<PathBuf>,
    /// Write these beside each picture, as NAME.passes.exr, with the camera and the ids' names in NAME.json
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    passes: Vec<Pass>,
    /// Write only every Nth frame or model, from the Kth. The N shards together equal the whole
    #[arg(long, value_name = "K/N", conflicts_with = "pick")]
    shard: Option<Shard>,
    /// Leave the pictures that are there already, and so resume a sequence or a folder
    #[arg(long, conflicts_with = "pick")]
    skip_existing: bool,
    /// What a folder's pictures are written as [default: png]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Take a folder's subfolders too
    #[arg(long)]
    recursive: bool,
    /// Make each picture the mean of this many [default: 64 paths; 32 frames before a real-time picture; 32 with soft-shadows, ambient-occlusion or sdf-glow, or else 1]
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

pub(crate) fn run(arguments: &mut Arguments) -> Result<Verdict> {
    arguments.shot.purpose = Purpose::Pictures(arguments.accumulate);
    let is_folder = arguments.scene.is_dir() && ambiguity_of(&arguments.scene).is_none();
    if is_folder { folder::run(arguments) } else { sequence::run(arguments) }
}

impl Arguments {
    fn still(&self) -> Result<Still> {
        Ok(Still {
            samples: self.accumulate,
            time_limit: self.time_limit.map(Duration::from_secs_f64),
            shutter: self.shutter.unwrap_or(0.0),
            oidn: (self.shot.light.denoise == Some(DenoiseChoice::Oidn)).then(Oidn::load).transpose()?,
            ..Still::default()
        })
    }

    fn timing(&self) -> Timing {
        if self.record.is_wanted() { Timing::On } else { Timing::Off }
    }

    fn owns(&self, item: usize) -> bool {
        self.shard.is_none_or(|shard| shard.owns(item))
    }

    /// The picture, and then any files that go beside it.
    fn files_of(&self, picture: &Path) -> Vec<PathBuf> {
        let beside = (!self.passes.is_empty()).then(|| data_passes::files_beside(picture));
        [picture.to_owned()].into_iter().chain(beside.into_iter().flatten()).collect()
    }

    fn is_done(&self, picture: &Path) -> bool {
        self.skip_existing && self.files_of(picture).iter().all(|file| file.is_file())
    }
}

/// After this, a first Ctrl-C finishes the picture with the samples that it has, and a second ends the command at once.
fn catch_interrupts(still: &Still) -> Result<()> {
    signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&still.interrupt))?;
    signal_hook::flag::register(SIGINT, Arc::clone(&still.interrupt))?;
    Ok(())
}

fn refuse_any(given: &[(&str, bool)], reason: &str) -> Result<()> {
    given.iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(flag, _)| Err(format!("{flag} {reason}").into()))
}

pub(crate) fn numbered(path: &Path, number: i64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:04}."));
    name.push(path.extension().unwrap_or("png".as_ref()));
    path.with_file_name(name)
}
