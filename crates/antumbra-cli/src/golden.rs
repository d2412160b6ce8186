use std::path::{Path, PathBuf};

use antumbra_golden::{Goldens, Origin, html_report, write_atomically};
use clap::{Args, Subcommand};

use crate::options::{DeviceOptions, ShotOptions};
use crate::output::{check_heard, check_writable, check_writable_folder, progress, say};
use crate::scene::{SceneSource, check_distinct};
use crate::shard::Shard;
use crate::shot::{Format, Shot, Timing};
use crate::{Result, Verdict};

const SIZE: [u32; 2] = [640, 360];

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Fail if a picture differs from its golden, or a golden is missing or orphaned
    Check(Arguments),
    /// Rewrite the goldens that fail, and no others
    Bless(Arguments),
}

const EXAMPLES: &str = "\
Examples:
  antumbra golden bless my-scenes --dir my-goldens
  antumbra golden check my-scenes --dir my-goldens --adapter lavapipe --shard 2/3";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Reference scenes, scene files, or folders of them [default: every reference scene]
    #[arg(value_name = "NAME")]
    names: Vec<PathBuf>,
    /// The folder of goldens, which has a folder for each class of adapter
    #[arg(long, default_value = "goldens")]
    dir: PathBuf,
    /// Where the HTML report goes if anything fails [default: golden-report.html for check, none for bless]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Take only every Nth scene, from the Kth. The first shard reports orphaned goldens
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    shard: Shard,
    #[command(flatten)]
    device: DeviceOptions,
}

pub(crate) fn run(command: &Command) -> Result<Verdict> {
    let (Command::Check(arguments) | Command::Bless(arguments)) = command;
    let is_blessing = matches!(command, Command::Bless(_));
    let (scenes, is_whole_set) = scenes_named(&arguments.names)?;
    arguments.report.iter().try_for_each(|path| check_writable(path))?;

    let (device, gpu) = (&arguments.device, arguments.device.open()?);
    let adapter = gpu.device.adapter_info();
    let origin =
        Origin::new(&antumbra_gpu::adapter_class(&adapter), &adapter.driver_info, device.tracer_on(&gpu).name());
    say(format_args!("{}, {}, {} tracer", origin.class, origin.driver, origin.tracer))?;
    if is_blessing {
        check_writable_folder(&arguments.dir.join(&origin.class))?;
    }
    let goldens = Goldens::open(&arguments.dir, origin)?;

    let options = ShotOptions { size: Some(SIZE), device: device.clone(), ..ShotOptions::default() };
    let mut outcomes = Vec::new();
    let owned: Vec<_> = scenes.iter().enumerate().filter(|(index, _)| arguments.shard.owns(*index)).collect();
    for (_, scene) in owned {
        check_heard()?;
        let mut shot = Shot::new(scene.open(&device.trust.importer())?, &gpu, &options, Timing::Off, Format::Png)?;
        let bar = progress(&scene.name(), shot.frames_in_a_still(None).into());
        shot.draw_still(0, None, || bar.inc(1))?;
        drop(bar);
        let outcome = goldens.check(&scene.name(), shot.picture()?);
        if is_blessing {
            goldens.bless(&outcome)?;
        }
        let word = match (outcome.passed, is_blessing) {
            (true, _) => "ok",
            (false, true) => "blessed",
            (false, false) => "FAILED",
        };
        say(format_args!("{word:<8}{:<16} {}", outcome.name, outcome.summary))?;
        outcomes.push(outcome);
    }
    let names: Vec<_> = scenes.iter().map(SceneSource::name).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let orphans = if is_whole_set && arguments.shard.owns(0) { goldens.orphans(&names) } else { Vec::new() };
    orphans.iter().try_for_each(|orphan| say(format_args!("FAILED  {:<16} {}", orphan.name, orphan.summary)))?;

    // Blessing deletes nothing, so an orphan is still a failure.
    let verdict = Verdict::of(orphans.is_empty() && (is_blessing || outcomes.iter().all(|outcome| outcome.passed)));
    outcomes.extend(orphans);
    let report = arguments.report.as_deref().or((!is_blessing).then_some(Path::new("golden-report.html")));
    if let Some(path) = report.filter(|_| outcomes.iter().any(|outcome| !outcome.passed)) {
        write_atomically(path, html_report(&outcomes).as_bytes())?;
        say(format_args!("report: {}", path.display()))?;
    }
    Ok(verdict)
}

/// The scenes, and whether they are all that the goldens are for, so that any other golden is an orphan.
fn scenes_named(names: &[PathBuf]) -> Result<(Vec<SceneSource>, bool)> {
    if names.is_empty() {
        return Ok((antumbra_scenes::all().map(|scene| SceneSource::Reference(scene.name)).collect(), true));
    }
    let (mut scenes, mut has_folder) = (Vec::new(), false);
    for name in names {
        match SceneSource::find(name) {
            Err(_) if name.is_dir() => {
                scenes.extend(scenes_in(name)?);
                has_folder = true;
            }
            found => scenes.push(found?),
        }
    }
    check_distinct(&scenes)?;
    Ok((scenes, has_folder))
}

fn scenes_in(folder: &Path) -> Result<Vec<SceneSource>> {
    let listed = std::fs::read_dir(folder).map_err(|error| format!("{}: cannot be read: {error}", folder.display()))?;
    // Most JSON files are not blob trees, so those count only when they are named.
    let kind = |path: &Path| {
        ["ron", "gltf", "glb"].iter().position(|it| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it)))
    };
    let is_scene = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        path.is_file() && kind(path).is_some() && !name.starts_with('.') && name != Goldens::SETTINGS_FILE
    };
    let mut files: Vec<_> = listed.flatten().map(|entry| entry.path()).filter(is_scene).collect();
    files.sort_by_key(|path| (path.with_extension(""), kind(path)));
    // A model with a scene file's name is taken to be that scene's.
    files.dedup_by(|model, scene| kind(scene) == Some(0) && model.file_stem() == scene.file_stem());
    if files.is_empty() {
        return Err(format!("{}: holds no .ron, .gltf or .glb file", folder.display()).into());
    }
    Ok(files.into_iter().map(SceneSource::File).collect())
}
