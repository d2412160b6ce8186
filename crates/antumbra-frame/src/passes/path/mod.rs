//! Lights a picture by path tracing. Its kernels share their resources and run in one loop, so `wavefront` drives them all.

mod wavefront;

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use wgpu::{Texture, TextureFormat, TextureView};

use self::wavefront::{Batch, Wavefront};
use super::finish::Film;
use crate::PathOptions;
use crate::error::Result;
use crate::recording::{Bindings, Image, Named, Recorder, Transients};

const MEANS: [&str; 2] = ["film_so_far", "guides_so_far"];
/// What the means, a target of radiance and the denoiser take for each pixel.
const PIXEL_BYTES: u64 = 52;
/// A large picture takes smaller batches to stay under this, down to [`SMALL_BATCH`] paths.
const MEMORY_BYTES: u64 = 1_750_000_000;
const SMALL_BATCH: u32 = 1 << 18;

/// Each pixel's means over all its paths so far.
pub(super) struct Means {
    pub(super) film: Film,
    pub(super) guides: Named<TextureView>,
}

/// `LightTotals` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LightTotals {
    sun_count: u32,
    run_count: u32,
    sun_irradiance: f32,
    sky_irradiance: f32,
}

/// The film and the guides, if the last picture was path traced.
pub(crate) fn means(transients: &Transients) -> Option<[&Texture; 2]> {
    Some([transients.texture(MEANS[0])?, transients.texture(MEANS[1])?])
}

/// Adds this frame's paths to the means.
pub(super) fn trace_paths(recorder: &mut Recorder, ground: &dyn Bindings) -> Result<Means> {
    let [film, guides] = MEANS.map(|name| recorder.image(name, Image::Readable(TextureFormat::Rgba32Uint, 1)));
    let (means, PathOptions { samples, bounces, .. }) = (vec![film?, guides?], recorder.options.path);
    trace_batches(recorder, (samples.into(), bounces), "gather", &[&means, ground])?;
    Ok(Means { film: means[0].called("film"), guides: means[1].called("guides") })
}

/// Traces `wanted` paths in each pixel, or in real time each cell. The kernel `last` reads each batch's results.
pub(super) fn trace_batches(
    recorder: &mut Recorder,
    (wanted, bounces): (u32, u8),
    last: &'static str,
    given: &[&dyn Bindings],
) -> Result<()> {
    let (totals, options, stride) = (
        recorder.uniform("light_totals", &light_totals(recorder)),
        recorder.options.path,
        recorder.view.framing.stride(),
    );
    let size = recorder.size.map(|side| side.div_ceil(stride));
    let pixels = size.element_product();
    let capacity = capacity(recorder).min(pixels.saturating_mul(wanted)).max(1);
    let wavefront = Wavefront::new(recorder, capacity)?;

    let samples_in_a_batch = (capacity / pixels).max(1);
    for earlier in (0..wanted).step_by(samples_in_a_batch as usize) {
        let samples = samples_in_a_batch.min(wanted - earlier);
        let pixels_in_a_batch = pixels.div_ceil(pixels.div_ceil(capacity));
        for first_pixel in (0..pixels).step_by(pixels_in_a_batch as usize) {
            let batch = Batch {
                first_pixel,
                path_count: pixels_in_a_batch.min(pixels - first_pixel) * samples,
                first_sample: recorder.accumulated.wrapping_add(earlier),
                samples,
                bounces: bounces.into(),
                stride,
                width: size.x,
                brightest: if options.clamp > 0.0 {
                    (options.clamp / recorder.view.exposure.exp2()).min(1e30)
                } else {
                    1e30
                },
            };
            wavefront.trace(recorder, &batch, last, &[&totals, &given])?;
        }
    }
    Ok(())
}

/// The most paths in a batch.
fn capacity(recorder: &Recorder) -> u32 {
    let spare = MEMORY_BYTES.saturating_sub(u64::from(recorder.size.element_product()) * PIXEL_BYTES);
    let affordable = (spare / Wavefront::bytes_for_a_path(recorder)).max(SMALL_BATCH.into());
    let bindable = recorder.device.limits().max_storage_buffer_binding_size / Wavefront::bytes_for_a_path(recorder);
    affordable.min(bindable).min(recorder.hardware.paths_in_a_batch().into()) as u32
}

fn light_totals(Recorder { scene, view, .. }: &Recorder) -> LightTotals {
    let gradient = (scene.sky.zenith + scene.sky.horizon + scene.sky.ground).element_sum() / 9.0;
    let sky_irradiance = PI * scene.panoramas.mean_radiance().unwrap_or(gradient).clamp(0.0, 1e30);
    let (sun_count, sun_irradiance) = view.lights.suns();
    LightTotals {
        sun_count,
        run_count: view.emitters.counts().runs,
        sun_irradiance: sun_irradiance.min(1e30),
        sky_irradiance,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_totals_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("scatter");
        antumbra_shaders::assert_layout!(
            module,
            "LightTotals",
            LightTotals { sun_count, run_count, sun_irradiance, sky_irradiance }
        );
    }
}
