//! A sequence as one file: a GIF, or whatever ffmpeg makes.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use antumbra_gpu::Readback;
use tempfile::TempDir;

use super::outbox::Outbox;
use crate::Result;
use crate::formats::{Format, gif_frame};
use crate::options::ShotOptions;

const NO_FFMPEG: &str = "a video needs ffmpeg on the PATH. Install it, as with `apt install ffmpeg`, `brew install ffmpeg` or \
                         `winget install ffmpeg`; or write a .gif, or a sequence of .png files";
/// Players treat any shorter delay in a GIF as a tenth of a second.
const LEAST_CENTISECONDS: f64 = 2.0;

pub(super) enum Video {
    Gif(Gif),
    Ffmpeg(Ffmpeg),
}

impl Video {
    pub(super) fn start(format: Format, asked: &ShotOptions) -> Result<Self> {
        Ok(if format == Format::Gif {
            Self::Gif(Gif::start(asked)?)
        } else {
            Self::Ffmpeg(Ffmpeg::start(format, asked)?)
        })
    }

    pub(super) fn add(&mut self, picture: Readback) -> Result<()> {
        match self {
            Self::Gif(gif) => {
                let size = gif.size;
                gif.frames.post(move || Ok(gif_frame(size, picture.finish()?)))?;
                gif.write(Outbox::next_due)
            }
            Self::Ffmpeg(ffmpeg) => {
                ffmpeg.frames.post(move || Ok(picture.finish()?))?;
                ffmpeg.write(Outbox::next_due)
            }
        }
    }

    /// Returns the whole file's bytes.
    pub(super) fn finish(self) -> Result<Vec<u8>> {
        match self {
            Self::Gif(mut gif) => {
                gif.write(Outbox::next_of_all)?;
                Ok(gif.encoder.into_inner()?)
            }
            Self::Ffmpeg(mut ffmpeg) => {
                ffmpeg.write(Outbox::next_of_all)?;
                ffmpeg.wait()?;
                Ok(std::fs::read(&ffmpeg.file)?)
            }
        }
    }
}

type Next<T> = fn(&mut Outbox<T>) -> Option<Result<T>>;

pub(super) struct Gif {
    size: [u32; 2],
    encoder: gif::Encoder<Vec<u8>>,
    frames: Outbox<gif::Frame<'static>>,
    /// In hundredths of a second: a frame's time, and that of all so far.
    each: f64,
    elapsed: f64,
}

impl Gif {
    fn start(asked: &ShotOptions) -> Result<Self> {
        let size = asked.size();
        let mut encoder = gif::Encoder::new(Vec::new(), size[0] as u16, size[1] as u16, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let each = (100.0 / asked.frame_rate()).max(LEAST_CENTISECONDS);
        Ok(Self { size, encoder, frames: Outbox::for_pictures_of(size), each, elapsed: 0.0 })
    }

    fn write(&mut self, next: Next<gif::Frame<'static>>) -> Result<()> {
        while let Some(mut frame) = next(&mut self.frames).transpose()? {
            frame.delay = ((self.elapsed + self.each).round() - self.elapsed.round()) as u16;
            self.elapsed += self.each;
            self.encoder.write_lzw_pre_encoded_frame(&frame)?;
        }
        Ok(())
    }
}

/// ffmpeg writes into a temporary folder, so it never parses the user's file names, and a failure leaves nothing behind.
pub(super) struct Ffmpeg {
    child: Child,
    frames: Outbox<Vec<u8>>,
    file: PathBuf,
    folder: TempDir,
}

impl Ffmpeg {
    fn start(format: Format, asked: &ShotOptions) -> Result<Self> {
        let (folder, [width, height]) = (tempfile::tempdir()?, asked.size());
        let file = folder.path().join("video").with_extension(format.extension());
        let input = format!("-f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {} -i -", asked.frame_rate());
        let colors = "-vf scale=out_color_matrix=bt709:flags=accurate_rnd -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";
        let coding = match format {
            Format::Mp4 => "-pix_fmt yuv420p -crf 17 -movflags +faststart",
            _ if asked.transparent => "-pix_fmt yuva420p -crf 24 -b:v 0",
            _ => "-pix_fmt yuv420p -crf 24 -b:v 0",
        };
        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel error", &input, colors, coding].iter().flat_map(|words| words.split(' '))).arg(&file);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(std::fs::File::create(folder.path().join("log"))?);
        // Ctrl-C then reaches only us, and we can still hand over the frames so far.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => NO_FFMPEG.to_owned(),
            _ => format!("ffmpeg cannot be run: {error}"),
        })?;
        Ok(Self { child, frames: Outbox::for_pictures_of([width, height]), file, folder })
    }

    fn write(&mut self, next: Next<Vec<u8>>) -> Result<()> {
        while let Some(texels) = next(&mut self.frames).transpose()? {
            if self.child.stdin.as_mut().is_none_or(|stdin| stdin.write_all(&texels).is_err()) {
                self.wait()?;
                return Err("ffmpeg stopped before the last frame".into());
            }
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        if self.child.wait()?.success() {
            return Ok(());
        }
        let log = std::fs::read(self.folder.path().join("log"))?;
        Err(format!("ffmpeg failed: {}", String::from_utf8_lossy(&log).lines().next().unwrap_or("it gave no reason"))
            .into())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
