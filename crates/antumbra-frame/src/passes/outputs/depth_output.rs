use wgpu::{Device, PipelineLayout, RenderPipeline, ShaderModule, Texture};

use crate::Output;
use crate::error::Result;
use crate::passes::surfaces::Surfaces;
use crate::recording::Recorder;

pub(super) fn depth_output(recorder: &mut Recorder, surfaces: &Surfaces, depth: &Texture) -> Result<()> {
    let pipeline = recorder.pipelines.render("depth_output", 0, &recorder.variant, create_pipeline)?;
    let groups = recorder.bind(&pipeline, &[surfaces])?;
    let mut pass = recorder.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("depth_output"),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth.create_view(&Default::default()),
            depth_ops: Some(wgpu::Operations::default()),
            stencil_ops: None,
        }),
        timestamp_writes: recorder.timer.as_mut().and_then(|timer| timer.render_pass("depth_output")),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline.inner);
    pass.set_bind_group(0, groups[0].as_ref(), &[]);
    pass.draw(0..3, 0..1);
    Ok(())
}

fn create_pipeline(device: &Device, module: &ShaderModule, layout: &PipelineLayout) -> RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("depth_output"),
        layout: Some(layout),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: Output::Depth.format(),
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[],
        }),
        multiview_mask: None,
        cache: None,
    })
}
