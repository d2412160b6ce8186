use crate::error::Result;
use crate::passes::finish::{Film, film, finish_film};
use crate::recording::{Bindings, Recorder, Switch};

/// Reads the surfaces, and whichever there are of the light lists, the shadow mask, the glows and the ground's shadow. Returns
/// each pixel's radiance or, if more is to be laid over it, each sample's.
pub(super) fn shade(recorder: &mut Recorder, given: &[&dyn Bindings]) -> Result<Film> {
    if !recorder.variant.has(Switch::SeeThrough) {
        return finish_film(recorder, "shade", given);
    }
    let samples = film(recorder, "shaded samples", recorder.options.samples.count())?;
    recorder.for_each_pixel("shade", &[&given, &samples.called("next_film")])?;
    Ok(samples)
}
