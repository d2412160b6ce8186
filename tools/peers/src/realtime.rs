//! Real-time lighting, with the path tracer as its reference.
//!
//! Pictures are compared as means over blocks of 8×8 pixels, so that noise counts for little and bias for much.

use std::path::Path;

use antumbra_data::{Camera, FrameData, Light, Sky};
use antumbra_frame::{Lighting, Options, Renderer, Settings, Tracer};
use antumbra_gpu::Gpu;
use glam::{DQuat, DVec3, UVec2, Vec3, Vec4};

use crate::light::CASES;
use crate::{Result, heading, median, open_scene};

const FRAMES: u32 = 64;
const BLOCK: usize = 8;
/// In each frame of its move, the camera goes this many metres to the side, and turns by this many degrees. At 60 frames a
/// second, that is 0.6 m/s and 15°/s.
const CAMERA_STEP: (f64, f64) = (0.01, 0.25);

pub(crate) fn table(gpu: &Gpu, scenes: &[String], size: UVec2, samples: u16) -> Result<()> {
    heading(&[
        "scene",
        "still: total light",
        "median block",
        "moving: total light",
        "median block",
        "frames until a lamp is 90% gone",
        "flicker in 8-bit steps: mean",
        "99.9th percentile",
    ]);
    for name in scenes {
        let mut trial = Trial::open(gpu, name, size)?;
        let reference = trial.reference(samples)?;
        let [still, moving] = [trial.settle(false)?, trial.settle(true)?].map(|it| errors(&reference, &it, size));
        let (fading, [mean, worst]) = (trial.frames_to_fade(&reference)?, trial.flicker()?);
        let [still, moving] = [still, moving].map(|[bias, block]| format!("{bias:+.1}% | {block:.1}%"));
        let name = Path::new(name).file_stem().unwrap_or_default().display();
        println!("| {name} | {still} | {moving} | {fading} | {mean:.2} | {worst} |");
    }
    Ok(())
}

/// A scene that is frozen at its golden time.
struct Trial<'a> {
    gpu: &'a Gpu,
    renderer: Renderer,
    frame: FrameData,
    options: Options,
    radiance: wgpu::Texture,
}

impl<'a> Trial<'a> {
    fn open(gpu: &'a Gpu, name: &str, size: UVec2) -> Result<Self> {
        let mut scene = open_scene(name)?;
        scene.stage.seek(scene.golden_time);
        let mut frame = scene.stage.prepare().clone();
        frame.writes.iter_mut().for_each(|(_, instance)| instance.moving = false);
        let stem = Path::new(name).file_stem().unwrap_or_default();
        if let Some(&(_, eye, target, fov, sky)) = CASES.iter().find(|case| case.0 == stem) {
            frame.camera = Camera::look_at(eye.into(), target.into(), fov);
            (frame.sky, frame.lights) = (Sky::even(Vec3::splat(sky)), Vec::new());
        }
        let mut settings = Settings::default();
        settings.tracer = Some(Tracer::best_on(gpu.device.features(), &gpu.adapter.get_info()));
        let renderer = Renderer::new(&gpu.device, &gpu.queue, settings)?;
        let radiance = renderer.create_linear_target(size.into())?;
        Ok(Self { gpu, renderer, frame, options: Options::default(), radiance })
    }

    fn draw(&mut self) -> Result<()> {
        self.renderer.render(&self.frame, &self.radiance, &self.options)?;
        self.frame.writes.clear();
        self.frame.deformations.clear();
        Ok(())
    }

    fn read(&self) -> Result<Vec<Vec3>> {
        let bytes = antumbra_gpu::read_texture(&self.gpu.device, &self.gpu.queue, &self.radiance)?;
        Ok(bytemuck::pod_collect_to_vec(&bytes).into_iter().map(Vec4::truncate).collect())
    }

    /// It also exposes the scene so that its typical pixel is a fifth of white, and leaves the default options of real time.
    fn reference(&mut self, samples: u16) -> Result<Vec<Vec3>> {
        let Options { lighting, path, .. } = &mut self.options;
        (*lighting, path.samples, path.clamp, path.denoise) = (Lighting::Path, samples, 0.0, false);
        self.draw()?;
        let reference = self.read()?;
        self.frame.exposure = (0.2 / typical(&reference)).log2() as f32;
        self.options = Options::default();
        self.options.lighting = Lighting::Realtime;
        Ok(reference)
    }

    /// The last of some frames from a cut, at which the camera is where the scene has it.
    fn settle(&mut self, is_moving: bool) -> Result<Vec<Vec3>> {
        let camera = self.frame.camera;
        self.renderer.reset_history();
        for left in (0..FRAMES).rev().map(|left| if is_moving { f64::from(left) } else { 0.0 }) {
            self.frame.camera.eye = camera.eye + camera.rotation * DVec3::X * CAMERA_STEP.0 * left;
            self.frame.camera.rotation = DQuat::from_rotation_y((CAMERA_STEP.1 * left).to_radians()) * camera.rotation;
            self.draw()?;
        }
        self.read()
    }

    /// Of a lamp that is added a metre before the camera, and is made bright enough to add half to the picture's light.
    fn frames_to_fade(&mut self, reference: &[Vec3]) -> Result<u32> {
        let cap = Vec3::splat(10.0 * typical(reference) as f32);
        let total = |picture: Vec<Vec3>| picture.iter().map(|it| f64::from(it.min(cap).element_sum())).sum::<f64>();
        let (without, camera) = (total(self.settle(false)?), self.frame.camera);
        let lamp = camera.eye + camera.rotation * DVec3::NEG_Z;
        self.frame.lights.push(Light::point(lamp, cap, f32::INFINITY));
        let mut with = total(self.settle(false)?);
        for _ in 0..4 {
            if with < 1.5 * without {
                self.frame.lights.last_mut().into_iter().for_each(|lamp| lamp.intensity *= 8.0);
                with = total(self.settle(false)?);
            }
        }
        self.frame.lights.pop();
        for frames in 1..=4 * FRAMES {
            self.draw()?;
            if total(self.read()?) - without < 0.1 * (with - without) {
                return Ok(frames);
            }
        }
        Err("the lamp's light never went".into())
    }

    /// How much the channels of a still picture change from one frame to the next.
    fn flicker(&mut self) -> Result<[f64; 2]> {
        self.renderer.reset_history();
        let target = self.renderer.create_target([self.radiance.width(), self.radiance.height()])?;
        let mut after = |frames: u32| -> Result<Vec<u8>> {
            (0..frames).try_for_each(|_| self.renderer.render(&self.frame, &target, &self.options).map(drop))?;
            Ok(antumbra_gpu::read_texture(&self.gpu.device, &self.gpu.queue, &target)?)
        };
        let pairs = after(FRAMES)?.into_iter().zip(after(1)?).enumerate().filter(|(at, _)| at % 4 < 3);
        let mut steps: Vec<_> = pairs.map(|(_, (a, b))| a.abs_diff(b)).collect();
        steps.sort_unstable();
        let mean = steps.iter().map(|&step| f64::from(step)).sum::<f64>() / steps.len() as f64;
        Ok([mean, steps[steps.len() * 999 / 1000].into()])
    }
}

/// The median of what is not black.
fn typical(picture: &[Vec3]) -> f64 {
    let lit: Vec<_> = picture.iter().map(|it| f64::from(it.element_sum()) / 3.0).filter(|&mean| mean > 0.0).collect();
    if lit.is_empty() { 1.0 } else { median(lit) }
}

/// Of the total light and of the median block, in percent.
fn errors(reference: &[Vec3], picture: &[Vec3], size: UVec2) -> [f64; 2] {
    let (typical, width) = (typical(reference) as f32, size.x as usize);
    let blocks = |picture: &[Vec3]| {
        let mut means = vec![Vec3::ZERO; picture.len() / (BLOCK * BLOCK)];
        for (at, pixel) in picture.iter().enumerate() {
            means[at / width / BLOCK * (width / BLOCK) + at % width / BLOCK] += pixel / (BLOCK * BLOCK) as f32;
        }
        // A lamp or a sun in view would outweigh the rest.
        means.into_iter().map(|mean| mean.min(Vec3::splat(10.0 * typical))).collect::<Vec<_>>()
    };
    let (expected, found) = (blocks(reference), blocks(picture));
    let total = |blocks: &[Vec3]| blocks.iter().map(|block| f64::from(block.element_sum())).sum::<f64>();
    let error = |(expected, found): (&Vec3, &Vec3)| {
        f64::from((found - expected).abs().element_sum() / (expected.element_sum() + 0.3 * typical))
    };
    [total(&found) / total(&expected) - 1.0, median(expected.iter().zip(&found).map(error).collect())]
        .map(|it| 100.0 * it)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_within_a_block_is_no_error_and_a_bias_is() {
        let (size, grey) = (UVec2::splat(16), vec![Vec3::ONE; 256]);
        let speckled: Vec<_> = (0..256).map(|at| Vec3::splat((at % 2 * 2) as f32)).collect();
        assert_eq!(errors(&grey, &speckled, size), [0.0; 2]);
        assert_eq!(errors(&grey, &vec![Vec3::splat(1.22); 256], size).map(f64::round), [22.0, 20.0]);
    }
}
