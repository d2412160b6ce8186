use std::mem::offset_of;

use wgpu::util::DrawIndexedIndirectArgs;
use wgpu::{BindingResource, LoadOp, TextureFormat, TextureView, VertexFormat};

use super::cull::Draws;
use crate::error::Result;
use crate::recording::{Bindings, Image, Named, Recorder, Switch};
use crate::scene::{DrawState, Faces, GpuVertex};

const VISIBILITY_FORMAT: TextureFormat = TextureFormat::Rg32Uint;
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// For each sample, one more than the slot that it sees and which of its triangles; and its depth.
pub(super) struct VisibilityBuffer {
    pub(super) visibility: Named<TextureView>,
    pub(super) depth: Named<TextureView>,
}

impl Bindings for VisibilityBuffer {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        self.visibility.find(name).or_else(|| self.depth.find(name))
    }
}

/// Draws over `earlier`, or from blank.
pub(super) fn visibility(
    recorder: &mut Recorder,
    draws: &Draws,
    earlier: Option<VisibilityBuffer>,
) -> Result<VisibilityBuffer> {
    let (scene, samples, is_first) = (recorder.scene, recorder.options.samples.count(), earlier.is_none());
    let drawn = match earlier {
        Some(earlier) => earlier,
        None => VisibilityBuffer {
            visibility: recorder.image("visibility", Image::Attachment(VISIBILITY_FORMAT, samples))?,
            depth: recorder.image("depth", Image::Attachment(DEPTH_FORMAT, samples))?,
        },
    };
    let mut runs = Vec::new();
    for (state, batches) in scene.draw_list.runs() {
        recorder.variant.set(Switch::Cutout, state.is_cutout);
        let create = |device: &_, module: &_, layout: &_| create_pipeline(device, module, layout, *state, samples);
        let pipeline =
            recorder.pipelines.render("visibility", state.number() << 8 | samples, &recorder.variant, create)?;
        runs.push((recorder.bind(&pipeline, &[])?, pipeline, batches));
    }

    fn operations<T>(is_first: bool, blank: T) -> wgpu::Operations<T> {
        wgpu::Operations {
            load: if is_first { LoadOp::Clear(blank) } else { LoadOp::Load },
            store: wgpu::StoreOp::Store,
        }
    }
    let mut pass = recorder.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("visibility"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &drawn.visibility,
            depth_slice: None,
            resolve_target: None,
            ops: operations(is_first, wgpu::Color::TRANSPARENT),
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &drawn.depth,
            depth_ops: Some(operations(is_first, 0.0)),
            stencil_ops: None,
        }),
        timestamp_writes: recorder.timer.as_mut().and_then(|timer| timer.render_pass("visibility")),
        ..Default::default()
    });
    let (size, guard_band) = (recorder.size.as_vec2(), recorder.view.guard_band());
    if guard_band > 1.0 {
        let corner = size * (1.0 - guard_band) / 2.0;
        pass.set_viewport(corner.x, corner.y, size.x * guard_band, size.y * guard_band, 0.0, 1.0);
    }
    pass.set_index_buffer(scene.meshes.indices().slice(..), wgpu::IndexFormat::Uint32);
    pass.set_vertex_buffer(0, draws.slots.slice(..));
    pass.set_vertex_buffer(1, scene.meshes.vertices().slice(..));
    for (groups, pipeline, batches) in runs {
        pass.set_pipeline(&pipeline.inner);
        (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group.as_ref(), &[]));
        let offset = u64::from(batches.start) * size_of::<DrawIndexedIndirectArgs>() as u64;
        pass.multi_draw_indexed_indirect(&draws.arguments, offset, batches.len() as u32);
    }
    drop(pass);
    Ok(drawn)
}

fn create_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
    state: DrawState,
    samples: u32,
) -> wgpu::RenderPipeline {
    let attributes = [
        (1, VertexFormat::Float32x3, offset_of!(GpuVertex, position)),
        (2, VertexFormat::Float32x4, offset_of!(GpuVertex, uvs)),
        (3, VertexFormat::Unorm16x4, offset_of!(GpuVertex, color)),
    ]
    .map(|(shader_location, format, offset)| wgpu::VertexAttribute {
        format,
        offset: offset as u64,
        shader_location,
    });
    let buffers = &[
        Some(wgpu::VertexBufferLayout {
            array_stride: 4,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Uint32],
        }),
        Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<GpuVertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: if state.is_cutout { &attributes } else { &attributes[..1] },
        }),
    ];
    let cull_mode = match state.faces {
        Faces::CounterClockwise => Some(wgpu::Face::Back),
        Faces::Clockwise => Some(wgpu::Face::Front),
        Faces::Both => None,
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("visibility"),
        layout: Some(layout),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(VISIBILITY_FORMAT.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
