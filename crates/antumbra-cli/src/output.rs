//! Results go to stdout and to files, and progress to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Result;

/// Prints a line. If the reader has gone, the work goes on quietly, so that the exit status is still the true one.
pub(crate) fn say(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("stdout cannot be written: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Fails now if the file could not be written after the work is done.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let cause = match path.metadata() {
        Ok(existing) if existing.is_dir() => "it is a folder".to_owned(),
        Ok(existing) if !existing.is_file() => return Ok(()),
        _ if !folder.exists() => format!("there is no folder {}", folder.display()),
        _ => match tempfile::tempfile_in(folder) {
            Ok(_) => return Ok(()),
            Err(error) => error.kind().to_string(),
        },
    };
    Err(format!("{}: cannot be written: {cause}", path.display()).into())
}

/// A bar that shows only on a terminal, and leaves nothing behind.
pub(crate) fn progress(name: &str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {eta}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(steps).with_style(style).with_message(name.to_owned()).with_finish(ProgressFinish::AndClear)
}
