//! Depth and multisampled textures cannot be copied to, so their texels are drawn.

use lantern_sampling::{Format, Kind};

use crate::formats::texture_format;
use crate::pipeline::depth_state;
use crate::target::begin_pass;
use crate::texture::{Texels, TextureKind};
use crate::{Depth, Error, Gpu, Shader, cover};

impl Gpu {
    pub(crate) fn fill(&mut self, texture: &wgpu::Texture, texels: &Texels) -> Result<(), Error> {
        let TextureKind { format, samples, size: [.., layers], .. } = texels.shape;
        let pipeline = self.fill_pipeline(format, samples)?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for (level, bytes) in (0..).zip(&texels.levels) {
            let size = texture.size().mip_level_size(level, texture.dimension());
            for (layer, bytes) in (0..).zip(bytes.chunks(bytes.len() / layers as usize)) {
                let source =
                    self.fill_source(format, [size.width * samples, size.height], bytes)?;
                let resource = wgpu::BindingResource::TextureView(&source);
                let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout: &pipeline.get_bind_group_layout(0),
                    entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
                });
                let view = texture.create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(wgpu::TextureViewDimension::D2),
                    base_mip_level: level,
                    mip_level_count: Some(1),
                    base_array_layer: layer,
                    array_layer_count: Some(1),
                    ..Default::default()
                });
                let mut pass = match format.is_depth() {
                    true => begin_pass(&mut encoder, &[], Some(&view)),
                    false => begin_pass(&mut encoder, &[Some(&view)], None),
                };
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.draw(0..3, 0..1);
            }
        }
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// A plain texture that holds one layer of one level.
    fn fill_source(
        &mut self,
        format: Format,
        size: [u32; 2],
        bytes: &[u8],
    ) -> Result<wgpu::TextureView, Error> {
        let depths: Vec<_>;
        let (format, bytes) = match format.is_depth() {
            true => {
                depths =
                    bytes.chunks(format.bytes()).map(|it| format.decode(it)[0] as f32).collect();
                (Format::R32Float, bytemuck::cast_slice(&depths))
            }
            false => (format, bytes),
        };
        let texels = Texels { shape: TextureKind::flat(format, size), levels: vec![bytes] };
        let ty = wgpu::BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        self.upload_texture(&texels, ty)
    }

    fn fill_pipeline(
        &mut self,
        format: Format,
        samples: u32,
    ) -> Result<wgpu::RenderPipeline, Error> {
        let texel = match format.kind() {
            Kind::Float => "f32",
            Kind::Uint => "u32",
            Kind::Sint => "i32",
        };
        let wgsl = format!("alias Texel = {texel};\nconst SAMPLES = {samples}u;\n");
        let shader = Shader::from_wgsl(&(wgsl + lantern_shaders::FILL))?;
        let (vertex, is_depth) = (cover(), format.is_depth());
        let color = [Some(texture_format(format).into())];
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &self.module(&vertex.shader)?,
                entry_point: Some(&vertex.name),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.module(&shader)?,
                entry_point: Some(if is_depth { "fill_depth" } else { "fill_color" }),
                compilation_options: Default::default(),
                targets: if is_depth { &[] } else { &color },
            }),
            primitive: Default::default(),
            depth_stencil: is_depth.then(|| depth_state(Depth::Output, format)),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        };
        let refused = |why| Error::Unsupported(format!("a way to fill such a texture ({why})"));
        self.create(refused, |device| device.create_render_pipeline(&descriptor))
    }
}
