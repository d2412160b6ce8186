use std::collections::HashMap;

use antumbra_gpu::GpuError;
use glam::UVec2;
use wgpu::{Buffer, BufferUsages, Device, TextureFormat, TextureUsages, TextureView};

use super::Named;

/// The passes' own buffers and textures. Each is kept, with its contents, for as long as every frame asks for it.
#[derive(Debug)]
pub(crate) struct Transients {
    device: Device,
    buffers: HashMap<&'static str, Kept<Buffer>>,
    images: HashMap<&'static str, Kept<(UVec2, Image, TextureView)>>,
    second: Option<Box<Self>>,
}

#[derive(Debug)]
struct Kept<T> {
    resource: T,
    is_used: bool,
}

/// A kind of texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Image {
    /// Rasterized into, with this many samples.
    Attachment(TextureFormat, u32),
    /// Written by a compute pass, as an array of this many layers.
    Layers(TextureFormat, u32),
    /// The same, and it can be read back.
    Readable(TextureFormat, u32),
}

/// wgpu states no limit on a texture's bytes, and would ask the driver for more than one allocation may hold.
pub(crate) fn check_image(
    device: &Device,
    name: &str,
    size: UVec2,
    format: TextureFormat,
    layers: u32,
) -> Result<(), GpuError> {
    let extent = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let bytes = format.theoretical_memory_footprint(extent) * u64::from(layers);
    let what = format_args!("bytes of {name} on this adapter (a smaller picture, or one sample, needs fewer)");
    GpuError::check_limit(what, bytes, device.limits().max_buffer_size)
}

impl Transients {
    pub(crate) fn new(device: &Device) -> Self {
        Self { device: device.clone(), buffers: HashMap::new(), images: HashMap::new(), second: None }
    }

    /// A storage buffer of at least `words` 32-bit words. A new one holds zeros.
    pub(crate) fn buffer(
        &mut self,
        name: &'static str,
        words: u64,
        usage: BufferUsages,
    ) -> Result<Named<Buffer>, GpuError> {
        let fitting = self.buffers.remove(name).map(|kept| kept.resource).filter(|buffer| buffer.size() >= 4 * words);
        let maximum = self.device.limits().max_storage_buffer_binding_size;
        GpuError::check_limit(format_args!("bytes of {name} on this adapter"), 4 * words, maximum)?;
        let resource = fitting.unwrap_or_else(|| {
            // An eighth to spare, so that a scene that grows a little in each frame does not replace it in each.
            let (size, usage) = ((4 * (words + words / 8 + 16)).min(maximum & !3), usage | BufferUsages::STORAGE);
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(name),
                size,
                usage,
                mapped_at_creation: false,
            })
        });
        self.buffers.insert(name, Kept { resource: resource.clone(), is_used: true });
        Ok(Named::new(name, resource))
    }

    pub(crate) fn image(
        &mut self,
        name: &'static str,
        size: UVec2,
        image: Image,
    ) -> Result<Named<TextureView>, GpuError> {
        let (Image::Attachment(format, count) | Image::Layers(format, count) | Image::Readable(format, count)) = image;
        check_image(&self.device, name, size, format, count)?;
        let fitting = self.images.remove(name).map(|kept| kept.resource).filter(|it| (it.0, it.1) == (size, image));
        let view = fitting.map_or_else(|| self.create_image(name, size, image), |(.., view)| view);
        self.images.insert(name, Kept { resource: (size, image, view.clone()), is_used: true });
        Ok(Named::new(name, view))
    }

    pub(crate) fn texture(&self, name: &str) -> Option<&wgpu::Texture> {
        self.images.get(name).map(|kept| kept.resource.2.texture())
    }

    /// Another set, for passes that run a second time in a frame.
    pub(crate) fn second(&mut self) -> &mut Self {
        self.second.get_or_insert_with(|| Box::new(Self::new(&self.device)))
    }

    pub(crate) fn drop_unused(&mut self) {
        self.second.iter_mut().for_each(|second| second.drop_unused());
        self.buffers.retain(|_, kept| std::mem::take(&mut kept.is_used));
        self.images.retain(|_, kept| std::mem::take(&mut kept.is_used));
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        let textures = self.images.values().map(|kept| kept.resource.2.texture());
        let texels =
            textures.map(|it| it.format().theoretical_memory_footprint(it.size()) * u64::from(it.sample_count()));
        texels
            .chain(self.buffers.values().map(|kept| kept.resource.size()))
            .chain(self.second.as_deref().map(Self::memory_bytes))
            .sum()
    }

    fn create_image(&self, name: &str, size: UVec2, image: Image) -> TextureView {
        let (format, sample_count, layers, usage) = match image {
            Image::Attachment(format, samples) => (format, samples, None, TextureUsages::RENDER_ATTACHMENT),
            Image::Layers(format, layers) => (format, 1, Some(layers), TextureUsages::STORAGE_BINDING),
            Image::Readable(format, layers) => {
                (format, 1, Some(layers), TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC)
            }
        };
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(name),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: layers.unwrap_or(1) },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let dimension = layers.map(|_| wgpu::TextureViewDimension::D2Array);
        texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
    }
}
