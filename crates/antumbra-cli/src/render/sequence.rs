//! One scene: a picture, a sequence or a video.

use std::path::PathBuf;
use std::time::Instant;

use indicatif::ProgressBar;

use super::data_passes::Passes;
use super::outbox::{Outbox, writing};
use super::video::Video;
use super::{Arguments, cameras, catch_interrupts, numbered, refuse_any};
use crate::formats::Format;
use crate::options::ShotOptions;
use crate::options::choices::Switch;
use crate::output::{check_heard, check_writable, progress, say};
use crate::pick::describe_pick;
use crate::scene::SceneSource;
use crate::shot::{Measured, Shot};
use crate::stats::Record;
use crate::still::Still;
use crate::{Result, Verdict};

/// Where the pictures go.
struct Destination {
    output: PathBuf,
    format: Format,
    /// How many frames; `None` for a single picture, whose name gets no number.
    count: Option<i64>,
    video: Option<Video>,
    files: Outbox<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Verdict> {
    let source = SceneSource::find(&arguments.scene)?;
    let later_frames = arguments.frames.unwrap_or(1) - 1;
    let asked = &ShotOptions { later_frames, is_turntable: arguments.turntable, ..arguments.shot.clone() };
    let views = arguments.cameras.as_deref().map(|file| cameras::read(file, asked.fov)).transpose()?;
    let mut destination = Destination::of(arguments, &source, views.as_ref().map(|views| views.len() as i64))?;
    arguments.cameras.iter().try_for_each(|file| crate::output::check_kept(file))?;
    let still = arguments.still()?;

    let start = Instant::now();
    let mut importer = asked.importer()?;
    importer.camera_overridden |= views.is_some();
    let scene = source.open(&importer)?;
    let load_ms = start.elapsed().as_secs_f64() * 1e3;
    let mut shot = Shot::new(scene, &asked.device.open()?, asked, arguments.timing(), destination.format)?;
    shot.views = views.unwrap_or_default();
    if destination.count.is_some() {
        // Culling orders the draws by what the frame before saw, which could tip a tie in depth.
        shot.options.occlusion_culling = asked.enable.contains(&Switch::OcclusionCulling);
    }
    if shot.traces_paths() {
        catch_interrupts(&still)?;
    }

    let (measured, picked) = draw_all(arguments, &mut shot, &still, &mut destination, &source.name())?;
    destination.finish()?;
    if still.is_interrupted() {
        return Ok(Verdict::Interrupted);
    }
    arguments.record.write(&[Record::of(source.name(), load_ms, &shot, &measured)], &measured)?;
    picked.map(say).transpose()?;
    Ok(Verdict::Passed)
}

/// Returns the frames' costs if they are wanted, and what `--pick` finds.
fn draw_all(
    arguments: &Arguments,
    shot: &mut Shot,
    still: &Still,
    destination: &mut Destination,
    name: &str,
) -> Result<(Vec<Measured>, Option<String>)> {
    let count = destination.count.unwrap_or(1);
    let is_wanted = |number: i64| arguments.owns(number as usize) && !arguments.is_done(&destination.path_of(number));
    let wanted: Vec<_> = (0..count).map(is_wanted).collect();
    let steps = (wanted.iter().filter(|&&it| it).count() * usize::from(still.samples(shot))) as u64;
    let (bar, mut measured, mut picked) = (progress(name, steps), Vec::new(), None);
    let mut passes = Passes::of(&arguments.passes, shot)?;
    for number in 0..wanted.iter().rposition(|&it| it).map_or(0, |last| last as i64 + 1) {
        check_heard()?;
        if !wanted[number as usize] {
            // In real time each frame is lit by those before it, so none can be left out.
            if shot.is_realtime() && shot.views.is_empty() {
                still.draw(shot, number, drop).map(drop)
            } else {
                shot.skip(number)
            }?;
            continue;
        }
        let start = Instant::now();
        let mut first = still.draw(shot, number, |samples| {
            bar.inc(samples.into());
            // A time limit ends the picture before its samples do.
            if let Some(limit) = still.time_limit.filter(|_| count == 1) {
                let in_time = bar.position() as f64 * limit.div_duration_f64(start.elapsed());
                bar.set_length((in_time as u64).clamp(bar.position(), steps));
            }
        })?;
        first.gpu.take_if(|times| !times.is_valid);
        measured.extend(Some(first).filter(|_| arguments.record.is_wanted()));
        picked = arguments.pick.filter(|_| number + 1 == count).map(|pixel| describe_pick(shot, pixel)).transpose()?;
        destination.send(shot, passes.as_mut(), number, &bar)?;
        if still.is_interrupted() {
            break;
        }
    }
    Ok((measured, picked))
}

impl Destination {
    /// Refuses all that could not be written, before any work is done.
    fn of(arguments: &Arguments, source: &SceneSource, views: Option<i64>) -> Result<Self> {
        let output = arguments.output.clone().unwrap_or_else(|| format!("{}.png", source.name()).into());
        let (format, count, asked) = (Format::of(&output)?, arguments.frames.or(views), &arguments.shot);
        format.check(asked.size(), asked.transparent)?;
        refuse_any(
            &[("--format", arguments.format.is_some())],
            "is for a folder; the output's name says it for one scene",
        )?;
        refuse_any(&[("--recursive", arguments.recursive)], "is for a folder")?;
        refuse_any(
            &[("--shard", arguments.shard.is_some() && count.is_none())],
            "needs --frames, --cameras or a folder",
        )?;
        refuse_any(
            &[("a video", format.needs_ffmpeg() && count.is_none())],
            "needs --frames, as in --turntable --frames 120",
        )?;
        if arguments.pick.is_some_and(|pixel| pixel.cmpge(asked.size().into()).any()) {
            return Err("--pick is outside the picture".into());
        }
        let is_video = count.is_some() && (format.needs_ffmpeg() || format == Format::Gif);
        if is_video {
            let given = [
                ("--shard", arguments.shard.is_some()),
                ("--skip-existing", arguments.skip_existing),
                ("--passes", !arguments.passes.is_empty()),
            ];
            refuse_any(&given, "needs a file for each frame; write a sequence of .png files")?;
        }
        let first = if count.is_some() && !is_video { numbered(&output, 0) } else { output.clone() };
        arguments.files_of(&first).iter().try_for_each(|file| check_writable(file))?;
        arguments.record.check_writable()?;
        let video = is_video.then(|| Video::start(format, asked)).transpose()?;
        Ok(Self { output, format, count, video, files: Outbox::for_pictures_of(asked.size()) })
    }

    fn path_of(&self, number: i64) -> PathBuf {
        if self.count.is_some() { numbered(&self.output, number) } else { self.output.clone() }
    }

    fn send(&mut self, shot: &mut Shot, passes: Option<&mut Passes>, number: i64, bar: &ProgressBar) -> Result<()> {
        if let Some(video) = &mut self.video {
            return video.add(shot.read_back()?);
        }
        self.files.post(writing(shot, passes.map(|passes| (passes, number)), (self.path_of(number), self.format))?)?;
        while let Some(path) = self.files.next_due().transpose()? {
            bar.suspend(|| self.announce(&path))?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if let Some(video) = self.video.take() {
            antumbra_golden::write_atomically(&self.output, &video.finish()?)?;
            return self.announce(&self.output);
        }
        while let Some(path) = self.files.next_of_all().transpose()? {
            self.announce(&path)?;
        }
        Ok(())
    }

    /// Prints the path, unless the output's name has no extension, as it may then be stdout itself.
    fn announce(&self, path: &std::path::Path) -> Result<()> {
        self.output.extension().map_or(Ok(()), |_| say(path.display()))
    }
}
