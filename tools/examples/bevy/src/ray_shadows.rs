//! Keeps an `Accel` in step with Bevy's meshes, and darkens each pixel from which a ray to the sun is blocked.

use std::collections::HashMap;

use antumbra_accel::{Accel, Entry, Geometry, MeshKey, Settings, Slot, Tracer, TracerShader, mint, wgpu};
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthStencilTexture, ViewTarget};
use bevy::render::{Extract, RenderApp, RenderStartup};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

pub struct RayShadowsPlugin;

/// Marks an entity that belongs in the dynamic TLAS.
#[derive(Component)]
pub struct Moving;

#[derive(Resource)]
struct Shadows {
    accel: Accel,
    keys: HashMap<AssetId<Mesh>, MeshKey>,
    movers: Vec<Entry>,
    to_sun: Vec3,
    pipelines: HashMap<(TracerShader, wgpu::TextureFormat), wgpu::RenderPipeline>,
}

impl Plugin for RayShadowsPlugin {
    fn build(&self, app: &mut App) {
        app.sub_app_mut(RenderApp)
            .add_systems(RenderStartup, start)
            .add_systems(ExtractSchedule, extract.run_if(resource_exists::<Shadows>))
            .add_systems(Core3d, draw.in_set(Core3dSystems::EarlyPostProcess));
    }
}

/// Bevy's device is a plain wgpu one, and the compute tracer needs no feature of it.
fn start(mut commands: Commands, device: Res<RenderDevice>, queue: Res<RenderQueue>) -> Result {
    let accel = Accel::new(device.wgpu_device(), &queue, Settings::new(Tracer::Compute))?;
    commands.insert_resource(Shadows {
        accel,
        keys: default(),
        movers: default(),
        to_sun: Vec3::Y,
        pipelines: default(),
    });
    Ok(())
}

type Caster = (Entity, &'static Mesh3d, &'static GlobalTransform, Has<Moving>);

fn extract(
    mut shadows: ResMut<Shadows>,
    meshes: Extract<Res<Assets<Mesh>>>,
    casters: Extract<Query<Caster>>,
    mut removed: Extract<RemovedComponents<Mesh3d>>,
    suns: Extract<Query<&GlobalTransform, With<DirectionalLight>>>,
) -> Result {
    let Shadows { accel, keys, movers, to_sun, .. } = &mut *shadows;
    *to_sun = suns.iter().next().map_or(Vec3::Y, |sun| *sun.back());
    removed.read().for_each(|entity| accel.remove_static(Slot(entity.index_u32())));
    movers.clear();
    for (entity, handle, transform, is_moving) in &casters {
        let Some(mesh) = meshes.get(handle) else { continue };
        if !keys.contains_key(&handle.id()) {
            let key = MeshKey(keys.len() as u32);
            let positions =
                mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|it| it.as_float3()).ok_or("no positions")?;
            let indices: Vec<_> = mesh.indices().ok_or("no indices")?.iter().map(|index| index as u32).collect();
            accel.set_geometries([(key, Some(Geometry::new(positions, indices.as_chunks().0)?))])?;
            keys.insert(handle.id(), key);
        }
        // Bevy has another glam than Antumbra, so the matrix goes by way of mint.
        let pose = mint::ColumnMatrix4::from(transform.to_matrix()).into();
        let entry = Entry::new(Slot(entity.index_u32()), keys[&handle.id()], pose);
        if is_moving {
            accel.remove_static(entry.slot);
            movers.push(entry);
        } else {
            accel.set_static(entry)?;
        }
    }
    Ok(())
}

fn draw(
    view: ViewQuery<(&ExtractedView, &ViewTarget, &ViewDepthStencilTexture)>,
    mut shadows: ResMut<Shadows>,
    mut context: RenderContext,
) -> Result {
    let ((view, target, depth), Shadows { accel, movers, to_sun, pipelines, .. }) = (view.into_inner(), &mut *shadows);
    accel.build_static(view.world_from_view.translation().as_dvec3().to_array().into())?;
    accel.build_dynamic(movers)?.into_iter().for_each(|build| context.add_command_buffer(build));

    let device = &context.render_device().wgpu_device().clone();
    let key @ (tracer, format) = (accel.shader(), target.main_texture_format());
    let pipeline = pipelines.entry(key).or_insert_with(|| create_pipeline(device, tracer, format));
    let to_tlas = Mat4::from_translation(-Vec3::from(accel.origin().position().as_vec3().to_array()));
    let tlas_from_clip = to_tlas * view.world_from_view.to_matrix() * view.clip_from_view.inverse();
    let numbers = tlas_from_clip.to_cols_array().into_iter().chain(to_sun.extend(0.0).to_array());
    let contents: &Vec<_> = &numbers.flat_map(f32::to_ne_bytes).collect();
    let constants =
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage: wgpu::BufferUsages::UNIFORM });
    let depth = depth
        .texture()
        .create_view(&wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..default() });
    let entries = &[(0, constants.as_entire_binding()), (1, wgpu::BindingResource::TextureView(&depth))]
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    let own = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });

    let color_attachments = &[Some(target.get_unsampled_color_attachment())];
    let mut pass =
        context.command_encoder().begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..default() });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &own, &[]);
    pass.set_bind_group(1, accel.bind_group(), &[]);
    pass.draw(0..3, 0..1);
    Ok(())
}

/// Its blend state multiplies what Bevy has drawn by the shadow.
fn create_pipeline(device: &wgpu::Device, tracer: TracerShader, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl((tracer.wgsl(1) + include_str!("ray_shadows.wgsl")).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let constants = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let depth = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Depth,
        view_dimension: default(),
        multisampled: false,
    };
    let entries = &[(0, constants), (1, depth)].map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    });
    let layouts = [
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries }),
        tracer.layout(device),
    ];
    let bind_group_layouts = &layouts.each_ref().map(Some);
    let color = wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Dst, ..wgpu::BlendComponent::REPLACE };
    let targets =
        &[Some(wgpu::ColorTargetState { blend: Some(wgpu::BlendState { color, alpha: color }), ..format.into() })];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("ray shadows"),
        layout: Some(
            &device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..default() }),
        ),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState { module, entry_point: None, compilation_options: default(), targets }),
        primitive: default(),
        depth_stencil: None,
        multisample: default(),
        multiview_mask: None,
        cache: None,
    })
}
