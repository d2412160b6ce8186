//! A picture for each model in a folder, on one device and with one set of shaders.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use antumbra_frame::Renderer;
use antumbra_gpu::Gpu;
use antumbra_import::Importer;
use indicatif::ProgressBar;

use super::data_passes::Passes;
use super::outbox::{Outbox, writing};
use super::{Arguments, catch_interrupts, refuse_any};
use crate::formats::Format;
use crate::output::{check_heard, check_writable, check_writable_folder, progress, say};
use crate::shot::Shot;
use crate::stats::Record;
use crate::still::Still;
use crate::{Result, Verdict};

struct Batch<'a> {
    arguments: &'a Arguments,
    format: Format,
    importer: Importer,
    gpu: Gpu,
    still: Still,
    /// The last model's renderer, whose compiled shaders the next model reuses.
    renderer: Option<Renderer>,
    is_catching_interrupts: bool,
    files: Outbox<PathBuf>,
    records: Vec<Record>,
    written: usize,
    failed: usize,
}

pub(super) fn run(arguments: &Arguments) -> Result<Verdict> {
    let (folder, format, asked) = (&arguments.scene, arguments.format.unwrap_or(Format::Png), &arguments.shot);
    let output = check(arguments, format)?;
    let mut models = Vec::new();
    list(folder, arguments.recursive, &mut models)
        .map_err(|error| format!("{}: cannot be read: {error}", folder.display()))?;
    if models.is_empty() {
        let advice = if arguments.recursive { "" } else { "; --recursive looks in its subfolders" };
        return Err(format!("{}: holds no model and no scene file{advice}", folder.display()).into());
    }
    let pictures = pictures_for(&models, folder, output, format);
    let owned =
        models.iter().zip(&pictures).enumerate().filter(|(index, _)| arguments.owns(*index)).map(|(_, job)| job);
    let (done, jobs): (Vec<_>, Vec<_>) = owned.partition(|(_, picture)| arguments.is_done(picture));

    let mut batch = Batch {
        arguments,
        format,
        importer: asked.importer()?,
        still: arguments.still()?,
        gpu: asked.device.open()?,
        renderer: None,
        is_catching_interrupts: false,
        files: Outbox::for_pictures_of(asked.size()),
        records: Vec::new(),
        written: 0,
        failed: 0,
    };
    let bar = progress(&folder.display().to_string(), jobs.len() as u64);
    for (model, picture) in jobs {
        check_heard()?;
        if let Err(error) = batch.draw(model, picture) {
            let (name, cause) = (model.display().to_string(), error.to_string());
            batch
                .report(Err(if cause.starts_with(&name) { cause } else { format!("{name}: {cause}") }.into()), &bar)?;
        }
        while let Some(result) = batch.files.next_due() {
            batch.report(result, &bar)?;
        }
        bar.inc(1);
        if batch.still.is_interrupted() {
            break;
        }
    }
    while let Some(result) = batch.files.next_of_all() {
        batch.report(result, &bar)?;
    }
    drop(bar);
    arguments.record.write(&batch.records, &[])?;
    let summary = format!("{} rendered, {} there already, {} failed", batch.written, done.len(), batch.failed);
    if batch.failed > 0 {
        return Err(summary.into());
    }
    say(summary)?;
    Ok(if batch.still.is_interrupted() { Verdict::Interrupted } else { Verdict::Passed })
}

/// Refuses options that do not suit a folder, and returns the folder for the pictures.
fn check(arguments: &Arguments, format: Format) -> Result<&Path> {
    let name = arguments.scene.display();
    let output =
        arguments.output.as_deref().ok_or(format!("{name}: is a folder; give -o a folder for its pictures"))?;
    if output.is_file() || !output.is_dir() && output.extension().is_some() && Format::of(output).is_ok() {
        return Err(format!("{name}: is a folder, so -o must name one too; --format says what its pictures are").into());
    }
    let given = [
        ("--frames", arguments.frames.is_some()),
        ("--cameras", arguments.cameras.is_some()),
        ("--pick", arguments.pick.is_some()),
        ("--trace", arguments.record.has_trace()),
        ("a video", format.needs_ffmpeg()),
    ];
    refuse_any(&given, "is for one scene, and not for a folder")?;
    let asked = &arguments.shot;
    format.check(asked.size(), asked.transparent)?;
    asked.frame_options(Default::default())?;
    arguments.record.check_writable()?;
    check_writable_folder(output).map(|()| output)
}

/// In the order of their paths. Hidden files, and links to folders, are passed over.
fn list(folder: &Path, is_recursive: bool, models: &mut Vec<PathBuf>) -> std::io::Result<()> {
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    for path in paths {
        if path.is_dir() {
            (is_recursive && !path.is_symlink()).then(|| list(&path, true, models)).transpose()?;
        } else if antumbra_import::is_model(&path) || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron"))
        {
            models.push(path);
        }
    }
    Ok(())
}

/// `a.glb` gives `a.png`. If there is an `a.obj` too, they give `a.glb.png` and `a.obj.png`.
fn pictures_for(models: &[PathBuf], folder: &Path, output: &Path, format: Format) -> Vec<PathBuf> {
    let (key, mut counts) = (|model: &Path| model.with_extension("").to_string_lossy().to_lowercase(), HashMap::new());
    models.iter().for_each(|model| *counts.entry(key(model)).or_insert(0) += 1);
    let picture = |model: &PathBuf| {
        let path = output.join(model.strip_prefix(folder).unwrap_or(model));
        if counts[&key(model)] > 1 {
            path.with_added_extension(format.extension())
        } else {
            path.with_extension(format.extension())
        }
    };
    models.iter().map(picture).collect()
}

impl Batch<'_> {
    fn draw(&mut self, model: &Path, picture: &Path) -> Result<()> {
        let Self { arguments, still, .. } = self;
        picture.parent().map(std::fs::create_dir_all).transpose()?;
        arguments.files_of(picture).iter().try_for_each(|file| check_writable(file))?;
        let (source, start) = (crate::scene::SceneSource::File(model.to_owned()), Instant::now());
        let scene = source.open(&self.importer)?;
        let load_ms = start.elapsed().as_secs_f64() * 1e3;
        let mut shot = Shot::after(
            self.renderer.take().as_ref(),
            scene,
            &self.gpu,
            &arguments.shot,
            arguments.timing(),
            self.format,
        )?;
        if shot.traces_paths() && !std::mem::replace(&mut self.is_catching_interrupts, true) {
            catch_interrupts(still)?;
        }
        let measured = still.draw(&mut shot, 0, drop)?;
        self.records
            .extend(arguments.record.is_wanted().then(|| Record::of(source.name(), load_ms, &shot, &[measured])));
        let mut passes = Passes::of(&arguments.passes, &shot)?;
        self.files.post(writing(
            &mut shot,
            passes.as_mut().map(|passes| (passes, 0)),
            (picture.to_owned(), self.format),
        )?)?;
        self.renderer = Some(shot.renderer);
        Ok(())
    }

    fn report(&mut self, result: Result<PathBuf>, bar: &ProgressBar) -> Result<()> {
        *if result.is_ok() { &mut self.written } else { &mut self.failed } += 1;
        bar.suspend(|| match result {
            Ok(path) => say(path.display()),
            Err(error) => {
                tracing::error!("{error}");
                Ok(())
            }
        })
    }
}
