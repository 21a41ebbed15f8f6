//! What a scene is drawn into, and the way back to the CPU.

use std::sync::mpsc;

use lantern_core::{Pixel, Size};
use wgpu::{TextureFormat, TextureUsages};

use crate::Error;
use crate::upload::new_buffer;

pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// A colour texture, a depth texture if one is needed, and a buffer to read pixels through.
#[derive(Clone)]
pub(crate) struct Target {
    pub(crate) spec: TargetSpec,
    color: wgpu::Texture,
    depth: Option<wgpu::Texture>,
    /// The top-left pixel and the size of the part that is drawn and read.
    window: (Pixel, Size),
    readback: wgpu::Buffer,
}

/// What tells targets apart.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TargetSpec {
    pub(crate) size: Size,
    pub(crate) format: TextureFormat,
    pub(crate) has_depth: bool,
    /// The one pixel to draw, or else all.
    pub(crate) only: Option<Pixel>,
}

impl Target {
    pub(crate) fn new(device: &wgpu::Device, spec: TargetSpec) -> Result<Self, Error> {
        let texture =
            |format, usage| new_texture(device, "the picture's side", spec.size, 1, format, usage);
        let color =
            texture(spec.format, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC)?;
        let depth = spec
            .has_depth
            .then(|| texture(DEPTH_FORMAT, TextureUsages::RENDER_ATTACHMENT))
            .transpose()?;
        let window =
            spec.only.map_or((Pixel::default(), spec.size), |pixel| (pixel, Size::new(1, 1)));
        let size = u64::from(row_bytes(spec.format, window.1).1) * u64::from(window.1.height);
        Error::check_limit(
            "the picture's size in bytes",
            size,
            "max_buffer_size",
            device.limits().max_buffer_size,
        )?;
        let readback = new_buffer(device, wgpu::BufferUsages::MAP_READ, size);
        Ok(Self { spec, color, depth, window, readback })
    }

    /// Clears the target, lets `record` draw, and gives the window's bytes with no padding.
    pub(crate) fn capture(
        &self,
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        record: impl FnOnce(&mut wgpu::RenderPass),
    ) -> Result<Vec<u8>, Error> {
        let (corner, size) = self.window;
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = self.begin(&mut encoder);
        pass.set_scissor_rect(corner.x, corner.y, size.width, size.height);
        record(&mut pass);
        drop(pass);

        let (tight, padded) = row_bytes(self.color.format(), size);
        let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 };
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded), ..Default::default() };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin, ..self.color.as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout },
            extent(size),
        );
        queue.submit([encoder.finish()]);

        let (sender, receiver) = mpsc::channel();
        self.readback.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(Error::driver)?;
        receiver.try_recv().map_err(Error::driver)?.map_err(Error::driver)?;
        let mut bytes = Vec::with_capacity(tight as usize * size.height as usize);
        for row in
            self.readback.get_mapped_range(..).map_err(Error::driver)?.chunks(padded as usize)
        {
            bytes.extend_from_slice(&row[..tight as usize]);
        }
        self.readback.unmap();
        Ok(bytes)
    }

    fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let color = self.color.create_view(&Default::default());
        let depth = self.depth.as_ref().map(|depth| depth.create_view(&Default::default()));
        let clear_depth =
            wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: depth.as_ref().map(|view| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(clear_depth),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        })
    }
}

/// A 2D texture, once its size is known to fit the adapter.
pub(crate) fn new_texture(
    device: &wgpu::Device,
    what: &'static str,
    size: Size,
    levels: usize,
    format: TextureFormat,
    usage: TextureUsages,
) -> Result<wgpu::Texture, Error> {
    let (side, allowed) = (size.width.max(size.height), device.limits().max_texture_dimension_2d);
    Error::check_limit(what, side.into(), "max_texture_dimension_2d", allowed.into())?;
    Ok(device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: extent(size),
        mip_level_count: levels as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }))
}

pub(crate) fn extent(size: Size) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 }
}

/// A row's bytes, without and with the padding that a copy needs.
fn row_bytes(format: TextureFormat, size: Size) -> (u32, u32) {
    let tight = size.width * format.block_copy_size(None).unwrap_or_default();
    (tight, tight.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT))
}
