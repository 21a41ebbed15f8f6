//! The way back to the CPU.

use std::sync::mpsc;

use wgpu::{BufferUsages, Extent3d, Origin3d};

use crate::pieces::{PIECE, bands, padded, volume};
use crate::{Error, Gpu, Part, Piece, Window};

/// What is read when a job has run.
#[derive(Clone)]
pub(crate) enum Readback {
    /// So many of a buffer's bytes.
    Buffer(wgpu::Buffer, usize),
    /// The first mip level: one window of it, or else all.
    Texture(wgpu::Texture, Option<Window>),
}

impl Gpu {
    /// Hands over `source` piece by piece, with no padding.
    pub(crate) fn read_back(
        &self,
        part: Part,
        source: &Readback,
        receive: &mut dyn FnMut(Piece),
    ) -> Result<(), Error> {
        let mut receive = |whole: usize, bytes: &[u8]| receive(Piece { part, whole, bytes });
        match source {
            Readback::Buffer(buffer, length) => self.read_buffer(buffer, *length, &mut receive),
            Readback::Texture(texture, only) => self.read_texture(texture, *only, &mut receive),
        }
    }

    fn read_buffer(
        &self,
        buffer: &wgpu::Buffer,
        length: usize,
        receive: &mut dyn FnMut(usize, &[u8]),
    ) -> Result<(), Error> {
        (0..buffer.size()).step_by(PIECE).try_for_each(|start| {
            let size = (buffer.size() - start).min(PIECE as u64);
            self.stage(
                size,
                |encoder, staging| encoder.copy_buffer_to_buffer(buffer, start, staging, 0, size),
                |bytes| receive(length, &bytes[..bytes.len().min(length - start as usize)]),
            )
        })
    }

    fn read_texture(
        &self,
        texture: &wgpu::Texture,
        only: Option<Window>,
        receive: &mut dyn FnMut(usize, &[u8]),
    ) -> Result<(), Error> {
        let all = (Origin3d::ZERO, texture.size());
        let (corner, wanted) =
            only.map_or(all, |Window { origin: [x, y], size: [width, height] }| {
                (Origin3d { x, y, z: 0 }, Extent3d { width, height, depth_or_array_layers: 1 })
            });
        let texel = texture.format().block_copy_size(None).unwrap_or_default();
        let (whole, tight) = (volume(wanted) * texel as usize, (wanted.width * texel) as usize);
        // wgpu copies depths only all at once.
        let is_depth = texture.format().has_depth_aspect();
        let copies = if is_depth { vec![all] } else { bands(corner, wanted, texel) };
        let mut packed = Vec::new();
        for (origin, size) in copies {
            let row = padded(size.width * texel);
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(row),
                rows_per_image: Some(size.height),
            };
            let source = wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
            let left = ((corner.x - origin.x) * texel) as usize;
            let above = corner.y.saturating_sub(origin.y) as usize;
            let rows = (size.height.min(wanted.height) * size.depth_or_array_layers) as usize;
            self.stage(
                u64::from(row) * u64::from(size.height * size.depth_or_array_layers),
                |encoder, buffer| {
                    let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
                    encoder.copy_texture_to_buffer(source, destination, size);
                },
                |bytes| {
                    if bytes.len() == rows * tight {
                        return receive(whole, bytes);
                    }
                    packed.clear();
                    for row in bytes.chunks(row as usize).skip(above).take(rows) {
                        packed.extend_from_slice(&row[left..][..tight]);
                    }
                    receive(whole, &packed);
                },
            )?;
        }
        Ok(())
    }

    /// Has `copy` fill a buffer of `size` bytes, waits for that, and lets `read` see them.
    fn stage(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
        read: impl FnOnce(&[u8]),
    ) -> Result<(), Error> {
        let staging =
            self.new_buffer("the picture's size in bytes", BufferUsages::MAP_READ, size)?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &staging);
        self.queue.submit([self.create(Error::Shader, |_| encoder.finish())?]);
        let (sender, receiver) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
        self.wait()?;
        receiver.try_recv().map_err(Error::driver)?.map_err(Error::driver)?;
        read(&staging.get_mapped_range(..).map_err(Error::driver)?);
        staging.unmap();
        Ok(())
    }
}
