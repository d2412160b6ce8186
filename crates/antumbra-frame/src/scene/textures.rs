use std::borrow::Cow;
use std::collections::HashMap;
use std::num::NonZeroU32;

use antumbra_data::{ColorSpace, Filter, Mipmaps, Sampler, Store, Texture, TextureId, Wrap};
use antumbra_gpu::GpuError;
use antumbra_shaders::constants::frame::{EXTRA_SET, ONE_TAP};
use rayon::prelude::*;
use wgpu::{BindGroup, BindGroupLayout, BindingResource, BindingType, Device, FilterMode, Queue};
use wgpu::{TextureFormat, TextureView};

use super::mipmaps;

/// The lengths of the two binding arrays. They are powers of two, so that few additions change the shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureCapacity {
    pub(crate) textures: u32,
    pub(crate) samplers: u32,
}

impl TextureCapacity {
    pub(crate) fn layout(&self, device: &Device) -> BindGroupLayout {
        let sample_type = wgpu::TextureSampleType::Float { filterable: true };
        let texture =
            BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false };
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let visibility = wgpu::ShaderStages::COMPUTE | wgpu::ShaderStages::FRAGMENT;
        let entries = &[(0, texture, self.textures), (1, sampler, self.samplers)].map(|(binding, ty, count)| {
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: NonZeroU32::new(count) }
        });
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("textures"), entries })
    }
}

/// All textures by index, and the samplers that they have asked for.
#[derive(Debug)]
pub(crate) struct Textures {
    device: Device,
    queue: Queue,
    views: Vec<Option<TextureView>>,
    /// The caller's own textures, which stand in for the assets with these handles.
    borrowed: HashMap<TextureId, TextureView>,
    /// The store's handles, by index.
    ids: Vec<Option<TextureId>>,
    samplers: Vec<(Sampler, wgpu::Sampler)>,
    bound: Option<(TextureCapacity, BindGroup)>,
    memory_bytes: u64,
    /// Written since the last wait.
    staged_bytes: usize,
}

/// Uploads wait for the GPU after this many bytes, so that little is ever held twice.
const MOST_STAGED_BYTES: usize = 1 << 24;

/// A texture's mip levels, ready for the GPU.
struct Levels<'a> {
    format: TextureFormat,
    bytes: Vec<Cow<'a, [u8]>>,
}

impl<'a> Levels<'a> {
    fn of(texture: &'a Texture, takes_blocks: bool) -> Self {
        let (format, bytes) = match takes_blocks.then(|| texture.bc7_levels()).flatten() {
            Some(levels) => (TextureFormat::Bc7RgbaUnorm, levels.into_iter().map(Cow::Owned).collect()),
            None => {
                let texels = texture.take_texels();
                let smaller = mipmaps::smaller_levels(texture, &texels).into_iter().map(Cow::Owned);
                (TextureFormat::Rgba8Unorm, [texels].into_iter().chain(smaller).collect())
            }
        };
        Self { format: if texture.color_space == ColorSpace::Srgb { format.add_srgb_suffix() } else { format }, bytes }
    }
}

impl Textures {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let (device, queue) = (device.clone(), queue.clone());
        let (views, borrowed, ids, samplers) = Default::default();
        Self { device, queue, views, borrowed, ids, samplers, bound: None, memory_bytes: 0, staged_bytes: 0 }
    }

    pub(crate) fn borrow(&mut self, id: TextureId, texture: Option<&wgpu::Texture>) {
        match texture {
            Some(texture) => self.borrowed.insert(id, texture.create_view(&Default::default())),
            None => self.borrowed.remove(&id),
        };
        self.bound = self.bind();
    }

    pub(super) fn check(&self, textures: &Store<Texture>, earlier: &Store<Texture>) -> Result<(), GpuError> {
        let added = textures.changes_since(earlier).filter_map(|(_, texture)| texture);
        let Some(longest_side) = added.flat_map(Texture::size).max() else { return Ok(()) };
        let limits = self.device.limits();
        let what = "texels along a texture's side on this adapter";
        GpuError::check_limit(what, longest_side.into(), limits.max_texture_dimension_2d.into())?;
        let most = limits.max_binding_array_elements_per_shader_stage / 2;
        GpuError::check_limit("textures on this adapter", textures.index_limit() as u64, most.min(EXTRA_SET).into())
    }

    pub(super) fn update<'a>(
        &mut self,
        textures: &'a Store<Texture>,
        earlier: &'a Store<Texture>,
    ) -> Result<u64, GpuError> {
        let changes: Vec<_> = textures.changes_since(earlier).collect();
        if changes.is_empty() {
            return Ok(0);
        }
        self.views.resize(self.views.len().max(textures.index_limit()), None);
        let mut uploaded = 0;
        self.staged_bytes = 0;
        let takes_blocks = self.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC);
        // A few at a time, so that the mipmaps of a large model do not all exist at once.
        for batch in changes.chunks(rayon::current_num_threads()) {
            let prepare = |(_, texture): &(usize, Option<&'a Texture>)| texture.map(|it| Levels::of(it, takes_blocks));
            let levels: Vec<_> = batch.par_iter().map(prepare).collect();
            for (&(index, texture), levels) in batch.iter().zip(levels) {
                self.views[index] = texture.zip(levels).map(|(it, levels)| self.upload(it, levels)).transpose()?;
                uploaded += self.views[index].as_ref().map_or(0, bytes_of);
            }
        }
        self.borrowed.retain(|id, _| textures.get(*id).is_some() || earlier.get(*id).is_none());
        self.ids = vec![None; self.views.len()];
        textures.iter().for_each(|(id, _)| self.ids[id.index()] = Some(id));
        self.memory_bytes = self.views.iter().flatten().map(bytes_of).sum();
        self.bound = self.bind();
        Ok(uploaded)
    }

    /// How a map names a texture to the shaders, unless that has been removed.
    pub(super) fn reference(&self, textures: &Store<Texture>, id: TextureId) -> Option<u32> {
        let wanted = textures.get(id)?.sampler;
        let sampler = self.samplers.iter().position(|(sampler, _)| *sampler == wanted)?;
        let is_one_tap = wanted.mipmaps == Mipmaps::Off || wanted.minify == Filter::Nearest;
        Some((sampler << 24 | id.index()) as u32 | (ONE_TAP * u32::from(is_one_tap)))
    }

    /// `None` if there are no textures.
    pub(crate) fn capacity(&self) -> Option<TextureCapacity> {
        self.bound.as_ref().map(|(capacity, _)| *capacity)
    }

    pub(crate) fn bind_group(&self) -> Option<&BindGroup> {
        self.bound.as_ref().map(|(_, group)| group)
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        self.memory_bytes
    }

    fn upload(&mut self, texture: &Texture, levels: Levels) -> Result<TextureView, GpuError> {
        if self.samplers.iter().all(|(sampler, _)| *sampler != texture.sampler) {
            self.samplers.push((texture.sampler, create_sampler(&self.device, texture.sampler)));
        }
        let [width, height] = texture.size();
        let created = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("material"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: levels.bytes.len() as u32,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: levels.format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        (0..).zip(levels.bytes).try_for_each(|(level, bytes)| self.write_level(&created, level, &bytes))?;
        Ok(created.create_view(&Default::default()))
    }

    fn write_level(&mut self, texture: &wgpu::Texture, mip_level: u32, bytes: &[u8]) -> Result<(), GpuError> {
        let size = texture.size().mip_level_size(mip_level, texture.dimension()).physical_size(texture.format());
        let (_, block_height) = texture.format().block_dimensions();
        let row_bytes = bytes.len() / (size.height / block_height) as usize;
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
        let mut origin = wgpu::Origin3d::ZERO;
        for strip in bytes.chunks(MOST_STAGED_BYTES / row_bytes * row_bytes) {
            let height = (strip.len() / row_bytes) as u32 * block_height;
            let place = wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() };
            self.queue.write_texture(place, strip, layout, wgpu::Extent3d { height, ..size });
            origin.y += height;
            self.staged_bytes += strip.len();
            if self.staged_bytes >= MOST_STAGED_BYTES {
                antumbra_gpu::wait(&self.device, Some(self.queue.submit([])))?;
                self.staged_bytes = 0;
            }
        }
        Ok(())
    }

    /// Not every adapter allows gaps in an array, so they are filled with an item that is there.
    fn bind(&self) -> Option<(TextureCapacity, BindGroup)> {
        let filler = self.views.iter().flatten().next()?;
        let [textures, samplers] = [self.views.len(), self.samplers.len()].map(usize::next_power_of_two);
        let capacity = TextureCapacity { textures: textures as u32, samplers: samplers as u32 };
        let view = |at: usize| self.borrowed.get(self.ids.get(at)?.as_ref()?).or(self.views[at].as_ref());
        let views: Vec<_> = (0..textures).map(|at| view(at).unwrap_or(filler)).collect();
        let samplers: Vec<_> = self.samplers.iter().map(|(_, sampler)| sampler).cycle().take(samplers).collect();
        let entries = &[(0, BindingResource::TextureViewArray(&views)), (1, BindingResource::SamplerArray(&samplers))]
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let layout = &capacity.layout(&self.device);
        Some((
            capacity,
            self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("textures"), layout, entries }),
        ))
    }
}

fn bytes_of(view: &TextureView) -> u64 {
    let texture = view.texture();
    let sizes = (0..texture.mip_level_count()).map(|level| texture.size().mip_level_size(level, texture.dimension()));
    sizes.map(|size| texture.format().theoretical_memory_footprint(size)).sum()
}

fn create_sampler(device: &Device, sampler: Sampler) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        _ => wgpu::AddressMode::Repeat,
    });
    let [mag_filter, min_filter] = [sampler.magnify, sampler.minify]
        .map(|filter| if filter == Filter::Nearest { FilterMode::Nearest } else { FilterMode::Linear });
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter,
        mipmap_filter: if sampler.mipmaps == Mipmaps::Linear {
            wgpu::MipmapFilterMode::Linear
        } else {
            wgpu::MipmapFilterMode::Nearest
        },
        // Above 0 the texture counts as minified, and under a half the nearest level is its first.
        lod_max_clamp: if sampler.mipmaps == Mipmaps::Off { 0.25 } else { 32.0 },
        ..Default::default()
    })
}
