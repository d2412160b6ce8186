use wgpu::{Buffer, TextureView};

use crate::error::Result;
use crate::passes::finish::{Film, film, finish_film};
use crate::passes::surfaces::Surfaces;
use crate::recording::{Named, Recorder, Switch};

/// Returns each pixel's radiance or, if more is to be laid over it, each sample's.
pub(super) fn shade(
    recorder: &mut Recorder,
    surfaces: &Surfaces,
    light_lists: &Option<Named<Buffer>>,
    mask: &Option<Named<TextureView>>,
    glows: &Option<Named<TextureView>>,
) -> Result<Film> {
    if !recorder.variant.has(Switch::SeeThrough) {
        return finish_film(recorder, "shade", &[surfaces, light_lists, mask, glows]);
    }
    let samples = film(recorder, "shaded samples", recorder.options.samples.count())?;
    recorder.for_each_pixel("shade", &[surfaces, light_lists, mask, glows, &samples.called("next_film")])?;
    Ok(samples)
}
