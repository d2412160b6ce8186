use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use antumbra_frame::Lighting;
use antumbra_golden::{encode_png, write_atomically};
use antumbra_gpu::Gpu;
use clap::ValueEnum;
use glam::{DVec3, UVec2};

use super::rig::Rig;
use crate::Result;
use crate::formats::Format;
use crate::options::choices::{DenoiseChoice, LightingChoice, Switch, ViewChoice};
use crate::options::light::LightOptions;
use crate::options::{Purpose, ShotOptions};
use crate::output::say;
use crate::pick::describe_pick;
use crate::render::numbered;
use crate::scene::SceneSource;
use crate::shot::{Shot, Timing};
use crate::still::Still;

/// While nothing changes, paths are added up to this many in a pixel.
const REFINED_PATHS: u16 = 4096;

/// When a file was last written, and its length.
type Stamp = Option<(SystemTime, u64)>;

/// The viewer's state: the scene, its clock, the user's camera and the options. It draws to a texture, and needs no window.
pub(super) struct Viewer {
    source: SceneSource,
    /// The scene's file and those that it names, as they were when it was last opened.
    watched: Vec<(PathBuf, Stamp)>,
    /// The command line's light options, which come back when the key L returns to path lighting.
    path_options: LightOptions,
    /// Why the last save is not shown.
    fault: Option<String>,
    asked: ShotOptions,
    shot: Shot,
    rig: Option<Rig>,
    seconds: f64,
    is_playing: bool,
    last_drawn: Instant,
    /// How many frames have been drawn since anything changed.
    settled: u16,
    stats: String,
}

impl Viewer {
    /// With `--time` it starts paused there. Paths start paused too, so that they refine.
    pub(super) fn open(source: SceneSource, asked: ShotOptions) -> Result<Self> {
        if asked.light.denoise == Some(DenoiseChoice::Oidn) {
            return Err("--denoise oidn is for `render`; the viewer has the built-in filter".into());
        }
        let asked = ShotOptions { purpose: Purpose::Viewing, ..asked };
        let shot = shot_of(None, &source, &asked.device.open()?, &asked)?;
        let (seconds, is_playing) = (asked.time.unwrap_or(0.0), asked.time.is_none() && !shot.traces_paths());
        let (fault, rig, stats, last_drawn) = (None, None, String::new(), Instant::now());
        let (watched, path_options) = (stamped(&source, shot.files()), asked.light);
        Ok(Self {
            source,
            watched,
            path_options,
            fault,
            asked,
            shot,
            rig,
            seconds,
            is_playing,
            last_drawn,
            settled: 0,
            stats,
        })
    }

    pub(super) fn gpu(&self) -> &Gpu {
        &self.shot.gpu
    }

    pub(super) fn size(&self) -> [u32; 2] {
        self.asked.size()
    }

    /// Whether another frame would differ from the last.
    pub(super) fn has_news(&self) -> bool {
        self.is_playing
            || self.settled
                < if self.shot.traces_paths() { REFINED_PATHS } else { Still::default().samples(&self.shot) }
    }

    pub(super) fn draw(&mut self, size: [u32; 2], heading: DVec3) -> Result<&wgpu::Texture> {
        // After a stall, such as a shader's compilation, it goes on from where it was.
        let passed = std::mem::replace(&mut self.last_drawn, Instant::now()).elapsed().as_secs_f64().min(0.25);
        if heading != DVec3::ZERO {
            self.rig().fly(heading * passed / 2.0);
        }
        if self.is_playing || self.asked.size.replace(size) != Some(size) {
            (self.asked.size, self.settled) = (Some(size), 0);
            self.seconds += if self.is_playing { passed } else { 0.0 };
        }
        if self.has_news() {
            self.shot.ask(self.request())?;
            self.shot.options.accumulate = self.settled > 0;
            let measured = self.shot.draw(0)?;
            let cpu: f64 = measured.stats.cpu_ms.iter().map(|(_, ms)| ms).sum();
            let gpu = measured.gpu.map(|it| format!(", GPU {:.1} ms", it.total())).unwrap_or_default();
            self.stats = format!("CPU {cpu:.1} ms{gpu}, {} movers", measured.stats.moving_instances);
            if self.shot.traces_paths() {
                self.stats += &format!(", {} paths a pixel", measured.stats.path_samples);
            }
            if measured.stats.is_sdf_provisional {
                self.stats += ", SDFs as data";
            }
            self.settled += 1;
        }
        Ok(&self.shot.target)
    }

    pub(super) fn title(&self) -> String {
        let pause = if self.is_playing { "" } else { " (paused)" };
        let news = self.fault.as_ref().map_or_else(|| self.stats.clone(), |fault| format!("error: {fault}"));
        format!("{} - {:.2} s{pause} - {news}", self.source.name(), self.seconds)
    }

    pub(super) fn reload_if_saved(&mut self) {
        // Some editors remove a file for a moment as they save it.
        if self.watched.iter().any(|(file, stamp)| stamp_of(file).is_some_and(|now| Some(now) != *stamp)) {
            self.watched.iter_mut().for_each(|(file, stamp)| *stamp = stamp_of(file));
            self.reload();
        }
    }

    /// Opens a file that was dropped on the window. The old file's camera, scene, animation and variant do not carry over.
    pub(super) fn open_another(&mut self, file: PathBuf) {
        let mut asked = ShotOptions {
            eye: None,
            target: None,
            model_scene: None,
            camera: None,
            animation: None,
            ..self.asked.clone()
        };
        asked.model.forget_variant();
        let source = SceneSource::File(file);
        if self.replace(&source, &asked) {
            (self.source, self.asked, self.rig, self.seconds) = (source, asked, None, 0.0);
        }
    }

    /// From direct lighting to real time to paths, which refine only while it is paused.
    pub(super) fn switch_lighting(&mut self) -> Result<()> {
        let (lighting, rest) = match self.shot.options_for(&self.asked)?.lighting {
            Lighting::Direct => (LightingChoice::Realtime, LightOptions::default()),
            Lighting::Realtime => (LightingChoice::Path, self.path_options),
            _ => (LightingChoice::Direct, LightOptions::default()),
        };
        self.asked.light = LightOptions { lighting: Some(lighting), ..rest };
        (self.is_playing, self.settled) = (self.is_playing && lighting != LightingChoice::Path, 0);
        say(format_args!("--lighting {}", name_of(&lighting)))
    }

    fn reload(&mut self) {
        self.replace(&self.source.clone(), &self.request());
    }

    /// The old scene stays unless the new one draws.
    fn replace(&mut self, source: &SceneSource, asked: &ShotOptions) -> bool {
        let drawn = shot_of(Some(&self.shot.renderer), source, self.gpu(), asked)
            .and_then(|mut shot| shot.draw(0).map(|_| shot));
        let keep = |shot: Shot| {
            // A file that was saved again meanwhile keeps its older stamp, and so is opened once more.
            let earlier = std::mem::replace(&mut self.watched, stamped(source, shot.files()));
            for (file, stamp) in &mut self.watched {
                *stamp = earlier.iter().find(|(known, _)| known == file).map_or(*stamp, |(_, older)| *older);
            }
            self.shot = shot;
        };
        self.fault = drawn.map(keep).err().map(|error| error.to_string());
        self.fault.iter().for_each(|fault| tracing::error!("{fault}"));
        self.settled = 0;
        self.fault.is_none()
    }

    fn request(&self) -> ShotOptions {
        let (eye, target) = self.rig.map_or((self.asked.eye, self.asked.target), |it| (Some(it.eye), Some(it.target)));
        ShotOptions { time: Some(self.seconds), eye, target, ..self.asked.clone() }
    }

    /// Takes the camera over from the scene.
    pub(super) fn rig(&mut self) -> &mut Rig {
        self.settled = 0;
        self.rig.get_or_insert_with(|| Rig::of(&self.shot.camera, self.shot.focus()))
    }

    pub(super) fn drop_rig(&mut self) {
        (self.rig, self.settled) = (None, 0);
    }

    pub(super) fn toggle_pause(&mut self) {
        (self.is_playing, self.settled, self.last_drawn) = (!self.is_playing, 0, Instant::now());
    }

    pub(super) fn scrub(&mut self, by: f64) {
        (self.seconds, self.is_playing, self.settled) = ((self.seconds + by).max(0.0), false, 0);
        if by < 0.0 && self.shot.has_despawns() {
            self.reload();
        }
    }

    pub(super) fn show(&mut self, view: ViewChoice) -> Result<()> {
        (self.asked.view, self.settled) = (Some(view), 0);
        say(format_args!("--view {}", name_of(&view)))
    }

    pub(super) fn toggle(&mut self, switch: Switch) -> Result<()> {
        let with = |is_on: bool| {
            let (mut asked, lone) = (self.asked.clone(), vec![switch]);
            [&mut asked.enable, &mut asked.disable].into_iter().for_each(|list| list.retain(|it| *it != switch));
            if is_on { &mut asked.enable } else { &mut asked.disable }.extend(lone);
            asked
        };
        let was_on = self.shot.options_for(&with(true))? == self.shot.options_for(&self.asked)?;
        (self.asked, self.settled) = (with(!was_on), 0);
        say(format_args!("--{} {}", if was_on { "disable" } else { "enable" }, name_of(&switch)))
    }

    pub(super) fn pick(&mut self, pixel: UVec2) -> Result<()> {
        say(describe_pick(&mut self.shot, pixel)?)
    }

    /// A failure is no reason to close the window.
    pub(super) fn take_screenshot(&mut self) {
        let write = || -> Result<()> {
            let name = PathBuf::from(format!("{}.png", self.source.name()));
            let path = (0..10_000).map(|it| numbered(&name, it)).find(|it| !it.exists()).ok_or("no name is free")?;
            write_atomically(&path, &encode_png(&self.shot.picture()?))?;
            say(path.display())
        };
        write().unwrap_or_else(|error| tracing::error!("{error}"));
    }
}

fn shot_of(
    earlier: Option<&antumbra_frame::Renderer>,
    source: &SceneSource,
    gpu: &Gpu,
    asked: &ShotOptions,
) -> Result<Shot> {
    Shot::after(earlier, source.open(&asked.importer()?)?, gpu, asked, Timing::On, Format::Png)
}

fn stamped(source: &SceneSource, files: &[PathBuf]) -> Vec<(PathBuf, Stamp)> {
    let own = if let SceneSource::File(path) = source { Some(path) } else { None };
    own.into_iter().chain(files).map(|file| (file.clone(), stamp_of(file))).collect()
}

fn stamp_of(file: &Path) -> Stamp {
    file.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len())))
}

fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|it| it.get_name().to_owned()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_file_replaces_the_scene_unless_it_cannot_be_drawn() {
        let mut asked = ShotOptions { size: Some([16, 16]), ..ShotOptions::default() };
        asked.device.adapter = Some(antumbra_gpu::testing::adapter_name());
        let mut viewer = Viewer::open(SceneSource::Reference("orrery"), asked).unwrap();
        viewer.open_another("Cargo.toml".into());
        assert!(viewer.title().starts_with("orrery") && viewer.title().contains("error: Cargo.toml"));
        viewer.open_another("../../scenes/files/windmill.glb".into());
        assert!(viewer.title().starts_with("windmill") && !viewer.title().contains("error"));
    }
}
