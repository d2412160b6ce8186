use std::num::NonZeroU32;

use antumbra_data::{ColorSpace, Filter, Mipmaps, Sampler, Store, Texture, TextureId, Wrap};
use antumbra_gpu::GpuError;
use antumbra_shaders::constants::frame::ONE_TAP;
use rayon::prelude::*;
use wgpu::{BindGroup, BindGroupLayout, BindingResource, BindingType, Device, FilterMode, Queue, TextureView};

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
    samplers: Vec<(Sampler, wgpu::Sampler)>,
    bound: Option<(TextureCapacity, BindGroup)>,
    memory_bytes: u64,
}

impl Textures {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let (device, queue) = (device.clone(), queue.clone());
        Self { device, queue, views: Vec::new(), samplers: Vec::new(), bound: None, memory_bytes: 0 }
    }

    pub(super) fn check(&self, textures: &Store<Texture>, earlier: &Store<Texture>) -> Result<(), GpuError> {
        let added = textures.changes_since(earlier).filter_map(|(_, texture)| texture);
        let Some(longest_side) = added.flat_map(Texture::size).max() else { return Ok(()) };
        let limits = self.device.limits();
        let what = "texels along a texture's side on this adapter";
        GpuError::check_limit(what, longest_side.into(), limits.max_texture_dimension_2d.into())?;
        let most = limits.max_binding_array_elements_per_shader_stage / 2;
        GpuError::check_limit("textures on this adapter", textures.index_limit() as u64, most.min(ONE_TAP).into())
    }

    pub(super) fn update(&mut self, textures: &Store<Texture>, earlier: &Store<Texture>) -> u64 {
        let changes: Vec<_> = textures.changes_since(earlier).collect();
        if changes.is_empty() {
            return 0;
        }
        self.views.resize(self.views.len().max(textures.index_limit()), None);
        let mut uploaded = 0;
        // A few at a time, so that the mipmaps and the staging copies of a large model do not all exist at once.
        for batch in changes.chunks(rayon::current_num_threads()) {
            let levels: Vec<_> = batch.par_iter().map(|(_, texture)| texture.map(mipmaps::smaller_levels)).collect();
            for (&(index, texture), levels) in batch.iter().zip(levels) {
                self.views[index] = texture.zip(levels).map(|(texture, levels)| self.upload(texture, &levels));
                uploaded += self.views[index].as_ref().map_or(0, bytes_of);
            }
            self.queue.submit([]);
        }
        self.memory_bytes = self.views.iter().flatten().map(bytes_of).sum();
        self.bound = self.bind();
        uploaded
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

    fn upload(&mut self, texture: &Texture, smaller: &[mipmaps::Level]) -> TextureView {
        if self.samplers.iter().all(|(sampler, _)| *sampler != texture.sampler) {
            self.samplers.push((texture.sampler, create_sampler(&self.device, texture.sampler)));
        }
        let extent = |[width, height]: [u32; 2]| wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let is_srgb = texture.color_space == ColorSpace::Srgb;
        let created = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("material"),
            size: extent(texture.size()),
            mip_level_count: 1 + smaller.len() as u32,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: if is_srgb { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm },
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let smaller = smaller.iter().map(|(size, texels)| (*size, texels.as_flattened()));
        for (mip_level, (size, bytes)) in (0..).zip([(texture.size(), texture.texels())].into_iter().chain(smaller)) {
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * size[0]), rows_per_image: None };
            let level = wgpu::TexelCopyTextureInfo { mip_level, ..created.as_image_copy() };
            self.queue.write_texture(level, bytes, layout, extent(size));
        }
        created.create_view(&Default::default())
    }

    /// Not every adapter allows gaps in an array, so they are filled with an item that is there.
    fn bind(&self) -> Option<(TextureCapacity, BindGroup)> {
        let filler = self.views.iter().flatten().next()?;
        let [textures, samplers] = [self.views.len(), self.samplers.len()].map(usize::next_power_of_two);
        let capacity = TextureCapacity { textures: textures as u32, samplers: samplers as u32 };
        let views: Vec<_> =
            (0..textures).map(|at| self.views.get(at).and_then(Option::as_ref).unwrap_or(filler)).collect();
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
