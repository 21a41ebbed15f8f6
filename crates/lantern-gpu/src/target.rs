//! What a draw goes into.

use lantern_sampling::Format;
use wgpu::{DownlevelFlags, LoadOp, Operations, StoreOp, TextureUsages, TextureView};

use crate::texture::TextureKind;
use crate::{Depth, Draw, Error, Gpu};

/// A texture that is drawn into.
#[derive(Clone)]
pub(crate) struct Target {
    spec: Spec,
    pub(crate) view: TextureView,
}

impl Target {
    /// Its texture, if that is read back.
    pub(crate) fn read(&self) -> Option<&wgpu::Texture> {
        self.spec.is_read.then(|| self.view.texture())
    }
}

/// What tells targets apart.
#[derive(Clone, Copy, PartialEq)]
struct Spec {
    shape: TextureKind,
    is_read: bool,
}

/// The targets of one draw.
pub(crate) struct Targets {
    /// By location.
    pub(crate) colors: Vec<Option<Target>>,
    pub(crate) depth: Option<Target>,
}

impl Gpu {
    /// The last draw's targets where they fit, and else new ones.
    pub(crate) fn targets(&mut self, draw: &Draw) -> Result<Targets, Error> {
        let downlevel = self.adapter.get_downlevel_capabilities().flags;
        if draw.depth == Some(Depth::Output)
            && !downlevel.contains(DownlevelFlags::DEPTH_TEXTURE_AND_BUFFER_COPIES)
        {
            return Err(Error::Unsupported("a way to read depths back".to_owned()));
        }
        let spec = |format, is_read| Spec { shape: TextureKind::flat(format, draw.size), is_read };
        let colors: Vec<_> = draw.targets.iter().map(|it| Some(spec((*it)?, true))).collect();
        let depth = draw.depth.map(|depth| spec(Format::Depth32Float, depth == Depth::Output));

        let mut spare = std::mem::take(&mut self.targets);
        spare.retain(|it| colors.contains(&Some(it.spec)) || depth == Some(it.spec));
        let mut take = |spec: Option<Spec>| {
            let Some(spec) = spec else { return Ok(None) };
            let target = match spare.iter().position(|target| target.spec == spec) {
                Some(index) => spare.swap_remove(index),
                None => self.new_target(spec)?,
            };
            self.targets.push(target.clone());
            Ok::<_, Error>(Some(target))
        };
        let colors = colors.into_iter().map(&mut take).collect::<Result<_, _>>()?;
        Ok(Targets { colors, depth: take(depth)? })
    }

    fn new_target(&self, spec: Spec) -> Result<Target, Error> {
        let mut usage = TextureUsages::RENDER_ATTACHMENT;
        usage.set(TextureUsages::COPY_SRC, spec.is_read);
        let texture =
            self.new_texture("the picture's side", spec.shape, Default::default(), usage)?;
        Ok(Target { spec, view: texture.create_view(&Default::default()) })
    }
}

/// Clears the colours to 0 and the depth to 1.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colors: &[Option<&TextureView>],
    depth: Option<&TextureView>,
) -> wgpu::RenderPass<'a> {
    let color = |view| wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: Operations { load: LoadOp::Clear(wgpu::Color::TRANSPARENT), store: StoreOp::Store },
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colors.iter().map(|view| view.map(color)).collect::<Vec<_>>(),
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(Operations { load: LoadOp::Clear(1.0), store: StoreOp::Store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
