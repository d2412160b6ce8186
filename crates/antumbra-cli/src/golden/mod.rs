mod drawing;
mod listing;
mod old_report;
mod results;

use std::path::{Path, PathBuf};

use antumbra_golden::{Goldens, Origin, Outcome, RecordedView, html_report, junit_report, write_atomically};
use antumbra_gpu::Gpu;
use clap::{Args, Subcommand};

use self::drawing::Drawing;
use self::listing::{Listing, Request};
pub(crate) use self::old_report::remove_old_report;
use self::results::{Results, Status};
use crate::options::DeviceOptions;
use crate::output::{check_heard, check_kept, check_writable, check_writable_folder, say};
use crate::scene::Overwrites;
use crate::shard::Shard;
use crate::{Result, Verdict};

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
  antumbra golden check my-scenes --dir my-goldens --adapter lavapipe --shard 2/3
  antumbra golden check my-scenes --recursive --junit goldens.xml";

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
    /// Write every scene's result as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Take the scenes in a folder's subfolders too
    #[arg(long)]
    recursive: bool,
    /// Check against another class's goldens, such as `lavapipe`, by a perceptual bound
    #[arg(long, value_name = "CLASS")]
    against: Option<String>,
    /// Take only every Nth scene, from the Kth. The first shard reports orphaned goldens
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    shard: Shard,
    #[command(flatten)]
    device: DeviceOptions,
}

pub(crate) fn run(command: &Command) -> Result<Verdict> {
    let (Command::Check(arguments) | Command::Bless(arguments)) = command;
    let is_blessing = matches!(command, Command::Bless(_));
    if is_blessing && arguments.against.is_some() {
        return Err("--against is for `golden check`; an adapter blesses only its own class's goldens".into());
    }
    let report = arguments.report.as_deref().or((!is_blessing).then_some(Path::new("golden-report.html")));
    arguments.report.iter().chain(&arguments.junit).try_for_each(|path| check_writable(path))?;
    report.into_iter().chain(arguments.junit.as_deref()).try_for_each(remove_old_report)?;
    let request = Request { names: &arguments.names, goldens: &arguments.dir, is_recursive: arguments.recursive };
    let mut listing = Listing::of(&request)?;
    check_kept(&arguments.dir.join(Goldens::SETTINGS_FILE))?;
    let gpu = arguments.device.open()?;
    let origin = origin_of(&gpu, &arguments.device);
    say(format_args!("{}, {}, {} tracer", origin.class, origin.driver, origin.tracer))?;
    if is_blessing {
        check_writable_folder(&arguments.dir.join(&origin.class))?;
    }
    let goldens = open_goldens(arguments, origin)?;
    let querying = arguments.device.querying_instead(&gpu);
    let querying = querying
        .map(|device| open_goldens(arguments, origin_of(&gpu, &device)).map(|goldens| (device, goldens)))
        .transpose()?;

    // What belongs to no scene is the first shard's to report.
    if !arguments.shard.owns(0) {
        (listing.skipped, listing.unreadable, listing.is_whole_set) = Default::default();
    }
    listing.skipped.iter().try_for_each(|(path, reason)| say(format_args!("skipped {path}: {reason}")))?;
    let mut results = Results::default();
    listing.unreadable.iter().try_for_each(|(name, cause)| results.add_error(name, cause))?;
    for (_, scene) in listing.scenes.iter().enumerate().filter(|(index, _)| arguments.shard.owns(*index)) {
        check_heard()?;
        let drawing = Drawing { scene, setup: goldens.setup(&scene.name), device: &arguments.device, gpu: &gpu };
        let holds_with_queries = || {
            let (device, goldens) = querying.as_ref()?;
            let (status, mut outcome) = check(&Drawing { device, ..drawing }, goldens).ok()?;
            outcome.summary += "; with ray queries, as the compute tracer's picture differs";
            outcome.passed.then_some((status, outcome))
        };
        match if is_blessing {
            bless(&drawing, &goldens, holds_with_queries)
        } else {
            check_either(&drawing, &goldens, holds_with_queries)
        } {
            Ok((status, outcome)) => results.add(status, outcome)?,
            // Going on would end in writing a report over that input.
            Err(error) if error.is::<Overwrites>() => return Err(error),
            Err(error) => results.add_error(&scene.name, &error.to_string())?,
        }
    }
    if listing.is_whole_set {
        let names: Vec<_> = listing.scenes.iter().map(|scene| scene.name.as_str()).collect();
        let orphans = if arguments.recursive { goldens.orphans_recursively(&names) } else { goldens.orphans(&names) };
        // Blessing deletes no golden, so an orphan is still a failure.
        orphans.into_iter().try_for_each(|orphan| results.add(Status::Failed, orphan))?;
    }

    if let Some(path) = &arguments.junit {
        write_atomically(path, junit_report(&results.outcomes, &listing.skipped).as_bytes())?;
    }
    if let Some(path) = report.filter(|_| results.outcomes.iter().any(|outcome| !outcome.passed)) {
        write_atomically(path, html_report(&results.outcomes).as_bytes())?;
        say(format_args!("report: {}", path.display()))?;
    }
    results.verdict()
}

fn origin_of(gpu: &Gpu, device: &DeviceOptions) -> Origin {
    let adapter = gpu.device.adapter_info();
    Origin::new(&antumbra_gpu::adapter_class(&adapter), &adapter.driver_info, device.tracer_on(gpu).name())
}

fn open_goldens(arguments: &Arguments, origin: Origin) -> Result<Goldens> {
    Ok(match &arguments.against {
        Some(class) => Goldens::open_borrowed(&arguments.dir, origin, class)?,
        None => Goldens::open(&arguments.dir, origin)?,
    })
}

/// A golden on lavapipe may have been blessed with ray queries, which decide a few grazing rays differently. So if the picture
/// differs, `again` tries with those.
fn check_either(
    drawing: &Drawing,
    goldens: &Goldens,
    again: impl Fn() -> Option<(Status, Outcome)>,
) -> Result<(Status, Outcome)> {
    let first = check(drawing, goldens)?;
    Ok(if differs(&first.1) { again().unwrap_or(first) } else { first })
}

fn differs(outcome: &Outcome) -> bool {
    !outcome.passed && outcome.was_compared()
}

fn check(drawing: &Drawing, goldens: &Goldens) -> Result<(Status, Outcome)> {
    let (name, recorded) = (&drawing.scene.name, goldens.view(&drawing.scene.name)?);
    let (picture, used) = drawing.draw(recorded)?;
    let mut outcome = goldens.check(name, picture);
    if outcome.passed && used != recorded {
        outcome.summary += "; its camera or exposure is not as recorded, which `golden bless` mends";
    }
    Ok((if outcome.passed { Status::Ok } else { Status::Failed }, outcome))
}

/// A scene that passes with its recorded view keeps that view. Any other is framed and metered anew.
fn bless(
    drawing: &Drawing,
    goldens: &Goldens,
    again: impl Fn() -> Option<(Status, Outcome)>,
) -> Result<(Status, Outcome)> {
    let (name, stored) = (&drawing.scene.name, goldens.view(&drawing.scene.name).ok());
    let recorded = stored.unwrap_or_default();
    let (picture, mut used) = drawing.draw(recorded)?;
    let mut outcome = goldens.check(name, picture);
    if let Some((_, held)) = differs(&outcome).then(again).flatten() {
        outcome = held;
    }
    let has_passed = outcome.passed;
    if !has_passed && recorded != RecordedView::default() {
        let (picture, fresh) = drawing.draw(RecordedView::default())?;
        (outcome, used) = (goldens.check(name, picture), fresh);
    }
    let is_new_view = stored != Some(used);
    if is_new_view || !has_passed {
        goldens.record_view(name, used)?;
    }
    goldens.bless(&outcome)?;
    if is_new_view && outcome.passed {
        outcome.summary += "; the record of its camera and exposure is renewed";
    }
    Ok((if has_passed && !is_new_view { Status::Ok } else { Status::Blessed }, outcome))
}
