use std::path::PathBuf;

use antumbra_golden::{Outcome, Tolerance, html_report, write_atomically};
use clap::Args;

use crate::golden::remove_old_report;
use crate::output::{check_kept, check_writable, say};
use crate::{Result, Verdict};

#[derive(Args)]
#[command(after_help = "Example:\n  antumbra diff before.png after.png --report report.html")]
pub(crate) struct Arguments {
    /// The expected picture, a PNG, a JPEG, an EXR or a Radiance .hdr
    a: PathBuf,
    /// The actual one
    b: PathBuf,
    /// The most that a pixel may differ by, in 8-bit steps. In an HDR picture a step is a 255th of the value
    #[arg(long, default_value_t = Tolerance::default().steps)]
    steps: u8,
    /// How many pixels may differ by more
    #[arg(long, default_value_t = Tolerance::default().pixels)]
    pixels: u64,
    /// Write an HTML report
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Verdict> {
    arguments.report.iter().try_for_each(|path| check_writable(path))?;
    [&arguments.a, &arguments.b].into_iter().try_for_each(|path| check_kept(path))?;
    let Arguments { a, b, steps, pixels, report } = arguments;
    let mut tolerance = Tolerance::default();
    (tolerance.steps, tolerance.pixels) = (*steps, *pixels);
    report.iter().try_for_each(|path| remove_old_report(path))?;
    let outcome = Outcome::of_files(&format!("{} and {}", a.display(), b.display()), a, b, tolerance)?;
    say(&outcome.summary)?;
    let verdict = Verdict::of(outcome.passed);
    if let Some(path) = report {
        write_atomically(path, html_report(&[outcome]).as_bytes())?;
    }
    Ok(verdict)
}
