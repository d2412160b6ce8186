//! Results go to stdout and to files, and progress to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Result;

static IS_UNHEARD: AtomicBool = AtomicBool::new(false);

/// Work was left undone, because no one reads stdout any more.
#[derive(Debug, thiserror::Error)]
#[error("stdout was closed")]
pub(crate) struct Unheard;

/// Prints a line. A closed pipe is only noted for `check_heard`, as there may be no work left to stop.
pub(crate) fn say(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => IS_UNHEARD.store(true, Ordering::Relaxed),
        written => written.map_err(|error| format!("stdout cannot be written: {error}"))?,
    }
    Ok(())
}

/// Fails if stdout has been closed. Call it before each further frame or scene.
pub(crate) fn check_heard() -> Result<()> {
    if IS_UNHEARD.load(Ordering::Relaxed) { Err(Unheard.into()) } else { Ok(()) }
}

/// The files that this command is going to replace.
static OUTPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Refuses an input that is also one of the outputs that have been [checked](check_writable).
pub(crate) fn check_kept(input: &Path) -> Result<()> {
    let is_output = input.canonicalize().is_ok_and(|it| OUTPUTS.lock().is_ok_and(|all| all.contains(&it)));
    if is_output {
        Err(format!("{}: is an input; give the output another name", input.display()).into())
    } else {
        Ok(())
    }
}

/// Fails now if the file could not be written after the work is done.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let in_folder = |_| folder.canonicalize().map(|it| it.join(path.file_name().unwrap_or_default()));
    let (whole, mut outputs) = (path.canonicalize().or_else(in_folder).unwrap_or_default(), OUTPUTS.lock()?);
    let cause = match path.metadata() {
        Ok(existing) if existing.is_dir() => "it is a folder".to_owned(),
        Ok(existing) if !existing.is_file() => return Ok(()),
        Ok(existing) if existing.permissions().readonly() => "it is read-only".to_owned(),
        _ if !folder.exists() => format!("there is no folder {}", folder.display()),
        _ if outputs.contains(&whole) => "two outputs have that name".to_owned(),
        _ => match tempfile::tempfile_in(folder) {
            Ok(_) => {
                outputs.push(whole);
                return Ok(());
            }
            Err(error) => error.kind().to_string(),
        },
    };
    Err(format!("{}: cannot be written: {cause}", path.display()).into())
}

/// Fails now if files could not be written in the folder, which need not exist yet.
pub(crate) fn check_writable_folder(folder: &Path) -> Result<()> {
    let existing = folder.ancestors().find(|it| it.exists()).unwrap_or(".".as_ref());
    let probe = tempfile::tempfile_in(existing).map(drop);
    Ok(probe.map_err(|error| format!("{}: cannot be written: {}", folder.display(), error.kind()))?)
}

/// A bar that shows only on a terminal, and leaves nothing behind.
pub(crate) fn progress(name: &str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {eta}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(steps).with_style(style).with_message(name.to_owned()).with_finish(ProgressFinish::AndClear)
}
