use antumbra_shaders::constants::frame::GROUND_SIDE;
use glam::UVec2;
use wgpu::{TextureFormat, TextureView};

use crate::error::Result;
use crate::recording::{Image, Named, Recorder};

/// The ground's shadow. It is traced again only when the scene has changed.
pub(crate) fn ground(recorder: &mut Recorder) -> Result<Named<TextureView>> {
    let (size, kind) = (UVec2::splat(GROUND_SIDE), Image::Layers(TextureFormat::R32Float, 1));
    let shadow = recorder.transients.image("ground_shadow", size, kind)?;
    if recorder.view.backdrop.is_ground_stale {
        let rough = recorder.transients.image("next_ground_shadow", size, kind)?;
        recorder.compute("ground", &[("trace_ground", size.extend(1))], &[&rough])?;
        let (from, to) = (rough.called("ground_shadow"), shadow.called("next_ground_shadow"));
        recorder.compute("ground", &[("blur_ground", size.extend(1))], &[&from, &to])?;
        recorder.flush();
    }
    Ok(shadow)
}
