use std::sync::Arc;

use antumbra_gpu::{Gpu, catch};
use wgpu::util::TextureBlitter;
use wgpu::{CurrentSurfaceTexture, Surface, SurfaceConfiguration, Texture, TextureFormat};
use winit::window::Window;

use crate::Result;

/// A window and its surface, into which each picture is copied.
pub(super) struct Screen {
    window: Arc<Window>,
    gpu: Gpu,
    surface: Surface<'static>,
    configuration: SurfaceConfiguration,
    is_configured: bool,
    blitter: TextureBlitter,
}

impl Screen {
    pub(super) fn new(window: Window, gpu: &Gpu) -> Result<Self> {
        const UNFIT: &str = "this adapter cannot draw in a window; `antumbra adapters` lists the others";
        let window = Arc::new(window);
        let surface = gpu.instance.create_surface(Arc::clone(&window))?;
        let mut configuration = surface.get_default_config(&gpu.adapter, 1, 1).ok_or(UNFIT)?;
        // A picture holds sRGB bytes already, so the surface must not encode them again.
        let is_plain = |it: &TextureFormat| matches!(it, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        configuration.format =
            surface.get_capabilities(&gpu.adapter).formats.into_iter().find(is_plain).ok_or(UNFIT)?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        let blitter = TextureBlitter::new(&gpu.device, configuration.format);
        Ok(Self { window, gpu: gpu.clone(), surface, configuration, is_configured: false, blitter })
    }

    pub(super) fn window(&self) -> &Window {
        &self.window
    }

    /// `None` while it is minimised.
    pub(super) fn visible_size(&self) -> Option<[u32; 2]> {
        let size: [u32; 2] = self.window.inner_size().into();
        (!size.contains(&0) && self.window.is_minimized() != Some(true)).then_some(size)
    }

    pub(super) fn show(&mut self, picture: &Texture) -> Result<()> {
        let Self { window, gpu: Gpu { device, queue, .. }, surface, configuration, is_configured, blitter } = self;
        catch(device, || {
            let size = (picture.width(), picture.height());
            if !std::mem::replace(is_configured, true) || (configuration.width, configuration.height) != size {
                (configuration.width, configuration.height) = size;
                surface.configure(device, configuration);
            }
            let frame = match surface.get_current_texture() {
                CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => frame,
                CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Timeout => {
                    *is_configured = false;
                    window.request_redraw();
                    return Ok(());
                }
                CurrentSurfaceTexture::Occluded => return Ok(()),
                _ => return Err("the window's surface was lost".into()),
            };
            let mut encoder = device.create_command_encoder(&Default::default());
            let [from, to] = [picture, &frame.texture].map(|it| it.create_view(&Default::default()));
            blitter.copy(device, &mut encoder, &from, &to);
            queue.submit([encoder.finish()]);
            window.pre_present_notify();
            queue.present(frame);
            Ok(())
        })
    }
}
