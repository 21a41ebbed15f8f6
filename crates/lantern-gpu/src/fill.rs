//! Depth and multisampled textures cannot be copied to, so their texels are drawn.

use lantern_sampling::{Compare, DepthTest, Dimension, FixedFunction, Format, Kind, Texture};

use crate::layout::{Layout, Supplied};
use crate::pipeline::RenderKey;
use crate::target::{Attachment, Targets};
use crate::texture::{Texels, TextureKind};
use crate::{Bindings, Entry, Error, Gpu, Resource, Shader, cover};

impl Gpu {
    pub(crate) fn fill(&mut self, texture: &wgpu::Texture, texels: &Texels) -> Result<(), Error> {
        let TextureKind { format, samples, size: [.., layers], .. } = texels.shape;
        let fragment = fragment(format, samples)?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for (level, bytes) in (0..).zip(&texels.levels) {
            let size = texture.size().mip_level_size(level, texture.dimension());
            for (layer, bytes) in (0..).zip(bytes.chunks(bytes.len() / layers as usize)) {
                let source = source(format, [size.width * samples, size.height, 1], bytes);
                let layout = self.layout(&[&fragment], Supplied(&[&source]))?;
                let pipeline = self.fill_pipeline(&fragment, &layout, texels.shape)?;
                let bound = self.bind(source, &layout)?;
                let groups =
                    self.bind_groups(&layout, |it| pipeline.get_bind_group_layout(it), &[&bound])?;
                let view = texture.create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(wgpu::TextureViewDimension::D2),
                    base_mip_level: level,
                    mip_level_count: Some(1),
                    base_array_layer: layer,
                    array_layer_count: Some(1),
                    ..Default::default()
                });
                let target =
                    Some(Attachment { view, resolved: None, is_fed: false, is_read: false });
                let targets = match format.is_depth() {
                    true => Targets { colors: Vec::new(), depth: target },
                    false => Targets { colors: vec![target], depth: None },
                };
                let mut pass = targets.begin_pass(&mut encoder, [0.0; 4], 1.0);
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &groups[0], &[]);
                pass.draw(0..3, 0..1);
            }
        }
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    fn fill_pipeline(
        &mut self,
        fragment: &Entry,
        layout: &Layout,
        TextureKind { format, samples, .. }: TextureKind,
    ) -> Result<wgpu::RenderPipeline, Error> {
        let key = RenderKey {
            entries: [cover(), fragment.clone()],
            layout: layout.clone(),
            overrides: Vec::new(),
            targets: if format.is_depth() { Vec::new() } else { vec![Some(format)] },
            state: FixedFunction {
                depth: format
                    .is_depth()
                    .then_some(DepthTest { compare: Compare::Always, writes: true }),
                samples,
                ..FixedFunction::default()
            },
            depth_format: format,
            streams: Vec::new(),
            has_mesh: false,
        };
        self.render_pipeline(key).map_err(|error| match error {
            Error::Shader(why) => {
                Error::Unsupported(format!("a way to fill such a texture ({why})"))
            }
            other => other,
        })
    }
}

fn fragment(format: Format, samples: u32) -> Result<Entry, Error> {
    let texel = match format.kind() {
        Kind::Float => "f32",
        Kind::Uint => "u32",
        Kind::Sint => "i32",
    };
    let wgsl = format!("alias Texel = {texel};\nconst SAMPLES = {samples}u;\n");
    let shader = Shader::from_wgsl(&(wgsl + lantern_shaders::FILL))?;
    Ok(shader.entry(if format.is_depth() { "fill_depth" } else { "fill_color" }))
}

/// A plain texture that holds one layer of one level.
fn source(format: Format, size: [u32; 3], bytes: &[u8]) -> Bindings {
    let depth = |texel| (format.decode(texel)[0] as f32).to_le_bytes();
    let (format, bytes) = match format.is_depth() {
        true => (Format::R32Float, bytes.chunks(format.bytes()).flat_map(depth).collect()),
        false => (format, bytes.to_vec()),
    };
    let texture =
        Texture { dimension: Dimension::D2, format, size, samples: 1, levels: vec![bytes] };
    Bindings::from([((0, 0), Resource::Texture(texture.into()))])
}
