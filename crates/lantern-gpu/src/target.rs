//! What a draw goes into.

use std::collections::BTreeMap;

use lantern_sampling::Format;
use wgpu::{DownlevelFlags, LoadOp, Operations, StoreOp, TextureUsages, TextureView};

use crate::texture::TextureKind;
use crate::{Draw, Error, Feed, Gpu, Resource};

/// A texture that is drawn into, and kept for the next draw.
#[derive(Clone)]
pub(crate) struct Target {
    spec: Spec,
    view: TextureView,
}

/// What tells targets apart.
#[derive(Clone, Copy, PartialEq)]
struct Spec {
    shape: TextureKind,
    usage: TextureUsages,
}

/// A target in one draw.
pub(crate) struct Attachment {
    pub(crate) view: TextureView,
    /// Where the mean of its samples goes.
    pub(crate) resolved: Option<TextureView>,
    /// Whether it has its first texels already.
    pub(crate) is_fed: bool,
    pub(crate) is_read: bool,
}

impl Attachment {
    /// The texture that is read back, if one is.
    pub(crate) fn read(&self) -> Option<&wgpu::Texture> {
        self.is_read.then(|| self.resolved.as_ref().unwrap_or(&self.view).texture())
    }

    fn operations<T>(&self, clear: T) -> Operations<T> {
        Operations {
            load: if self.is_fed { LoadOp::Load } else { LoadOp::Clear(clear) },
            store: StoreOp::Store,
        }
    }
}

/// The targets of one draw.
pub(crate) struct Targets {
    /// By location.
    pub(crate) colors: Vec<Option<Attachment>>,
    pub(crate) depth: Option<Attachment>,
}

impl Gpu {
    /// The last draw's targets where they fit, and else new ones.
    pub(crate) fn targets(
        &mut self,
        draw: &Draw,
        feeds: &BTreeMap<Feed, Resource>,
    ) -> Result<Targets, Error> {
        let downlevel = self.adapter.get_downlevel_capabilities().flags;
        if draw.reads_depth && !downlevel.contains(DownlevelFlags::DEPTH_TEXTURE_AND_BUFFER_COPIES)
        {
            return Err(Error::Unsupported("a way to read depths back".to_owned()));
        }
        let mut spare = std::mem::take(&mut self.targets);
        spare.retain(|it| it.spec.shape.size[..2] == draw.size);
        let mut attach = |format: Format, feed, is_read: bool| {
            let (texels, samples) = (feeds.get(&feed), draw.state.samples);
            let mut take = |samples, is_read| {
                let mut usage = TextureUsages::RENDER_ATTACHMENT;
                usage.set(TextureUsages::COPY_SRC, is_read);
                usage.set(TextureUsages::COPY_DST, texels.is_some() && !format.is_depth());
                let shape = TextureKind { samples, ..TextureKind::flat(format, draw.size) };
                self.target(Spec { shape, usage }, &mut spare)
            };
            let view = take(samples, is_read && samples == 1)?;
            let resolved = (is_read && samples > 1).then(|| take(1, true)).transpose()?;
            if let Some(Resource::Texture(texture)) = texels {
                self.set_texels(view.texture(), &(&**texture).into())?;
            }
            Ok::<_, Error>(Attachment { view, resolved, is_fed: texels.is_some(), is_read })
        };
        let colors = draw.targets.iter().enumerate();
        let colors = colors
            .map(|(at, it)| it.map(|format| attach(format, Feed::Color(at), true)).transpose());
        let colors = colors.collect::<Result<_, _>>()?;
        let depth =
            draw.state.depth.map(|_| attach(Format::Depth32Float, Feed::Depth, draw.reads_depth));
        Ok(Targets { colors, depth: depth.transpose()? })
    }

    fn target(&mut self, spec: Spec, spare: &mut Vec<Target>) -> Result<TextureView, Error> {
        let view = match spare.iter().position(|target| target.spec == spec) {
            Some(index) => spare.swap_remove(index).view,
            None => self
                .new_texture("the picture's side", spec.shape, Default::default(), spec.usage)?
                .create_view(&Default::default()),
        };
        self.targets.push(Target { spec, view: view.clone() });
        Ok(view)
    }
}

impl Targets {
    /// Clears those that are not fed.
    pub(crate) fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        [r, g, b, a]: [f64; 4],
        depth: f32,
    ) -> wgpu::RenderPass<'a> {
        let colors = self.colors.iter().map(|target| {
            target.as_ref().map(|it| wgpu::RenderPassColorAttachment {
                view: &it.view,
                depth_slice: None,
                resolve_target: it.resolved.as_ref(),
                ops: it.operations(wgpu::Color { r, g, b, a }),
            })
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colors.collect::<Vec<_>>(),
            depth_stencil_attachment: self.depth.as_ref().map(|it| {
                wgpu::RenderPassDepthStencilAttachment {
                    view: &it.view,
                    depth_ops: Some(it.operations(depth)),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        })
    }
}
