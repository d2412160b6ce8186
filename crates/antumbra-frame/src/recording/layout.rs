//! Reads a pipeline's layout off its shader, so that bindings are declared once, in WGSL.

use wgpu::naga::valid::ModuleInfo;
use wgpu::naga::{AddressSpace, GlobalVariable, ImageClass, Module, ScalarKind, ShaderStage, StorageAccess, TypeInner};
use wgpu::{BindGroupLayoutEntry, BindingType, BufferBindingType, ShaderStages, TextureSampleType};

/// What some entry points bind.
#[derive(Debug, Default)]
pub(super) struct Reflection {
    /// Group 0's bindings, with their names.
    pub(super) bindings: Vec<(String, BindGroupLayoutEntry)>,
    pub(super) uses_group: [bool; 3],
    pub(super) workgroup_size: [u32; 3],
}

impl Reflection {
    pub(super) fn of(module: &Module, info: &ModuleInfo, functions: &[&str]) -> Self {
        let entry_points = || module.entry_points.iter().enumerate().filter(|(_, it)| functions.contains(&&*it.name));
        let workgroup_size = entry_points().next().map_or([1; 3], |(_, it)| it.workgroup_size);
        let mut reflection = Self { workgroup_size, ..Self::default() };
        for (handle, global) in module.global_variables.iter() {
            let users = entry_points().filter(|&(index, _)| !info.get_entry_point(index)[handle].is_empty());
            let visibility: ShaderStages = users.map(|(_, it)| stage(it.stage)).collect();
            let Some(place) = global.binding.as_ref().filter(|_| !visibility.is_empty()) else { continue };
            reflection.uses_group[place.group as usize] = true;
            if place.group == 0 {
                let name = antumbra_shaders::declared_name(global.name.as_deref().unwrap_or_default());
                let ty = binding_type(module, global);
                let entry = BindGroupLayoutEntry { binding: place.binding, visibility, ty, count: None };
                reflection.bindings.push((name.to_owned(), entry));
            }
        }
        reflection
    }
}

fn stage(stage: ShaderStage) -> ShaderStages {
    match stage {
        ShaderStage::Vertex => ShaderStages::VERTEX,
        ShaderStage::Fragment => ShaderStages::FRAGMENT,
        _ => ShaderStages::COMPUTE,
    }
}

fn binding_type(module: &Module, global: &GlobalVariable) -> BindingType {
    let TypeInner::Image { arrayed, class, .. } = module.types[global.ty].inner else {
        let ty = match global.space {
            AddressSpace::Storage { access } => {
                BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) }
            }
            _ => BufferBindingType::Uniform,
        };
        return BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    };
    let view_dimension = if arrayed { wgpu::TextureViewDimension::D2Array } else { wgpu::TextureViewDimension::D2 };
    let (sample_type, multisampled) = match class {
        ImageClass::Storage { format, access } => {
            use wgpu::StorageTextureAccess::{ReadWrite, WriteOnly};
            let (access, format) =
                (if access.contains(StorageAccess::LOAD) { ReadWrite } else { WriteOnly }, storage_format(format));
            return BindingType::StorageTexture { access, format, view_dimension };
        }
        ImageClass::Depth { multi } => (TextureSampleType::Depth, multi),
        ImageClass::Sampled { kind: ScalarKind::Uint, multi } => (TextureSampleType::Uint, multi),
        _ => (TextureSampleType::Float { filterable: false }, false),
    };
    BindingType::Texture { sample_type, view_dimension, multisampled }
}

/// The formats that our passes write. Any other fails wgpu's check of the pipeline against its layout.
fn storage_format(format: wgpu::naga::StorageFormat) -> wgpu::TextureFormat {
    use wgpu::naga::StorageFormat;
    match format {
        StorageFormat::R32Uint => wgpu::TextureFormat::R32Uint,
        StorageFormat::R32Float => wgpu::TextureFormat::R32Float,
        StorageFormat::Rg32Uint => wgpu::TextureFormat::Rg32Uint,
        StorageFormat::Rg32Float => wgpu::TextureFormat::Rg32Float,
        StorageFormat::Rgba16Float => wgpu::TextureFormat::Rgba16Float,
        StorageFormat::Rgba32Uint => wgpu::TextureFormat::Rgba32Uint,
        StorageFormat::Rgba32Float => wgpu::TextureFormat::Rgba32Float,
        _ => wgpu::TextureFormat::Rgba8Unorm,
    }
}
