//! Textures and meshes on the device.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use lantern_core::{Mesh, Texture, Vertex};
use wgpu::{BufferUsages, TextureFormat};

use crate::Error;

/// The attributes of `Vertex` in `shape.wgsl`.
pub(crate) const VERTEX_LAYOUT: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<PackedVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![
        0 => Sint32x4, 1 => Sint32x4, 2 => Sint32x3, 3 => Sint32x4, 4 => Sint32x3, 5 => Sint32x4
    ],
};

type PackedVertex = [i32; 22];

/// Uploads are sent in pieces of about this many bytes, so that their staging copies stay small.
const PIECE: usize = 16 << 20;

/// A mesh on the device.
#[derive(Clone)]
pub(crate) struct MeshBuffers {
    pub(crate) vertices: wgpu::Buffer,
    pub(crate) indices: wgpu::Buffer,
}

/// What has been uploaded, by the address of its source. The `Weak` keeps that address from reuse.
#[derive(Default)]
pub(crate) struct Uploads {
    textures: HashMap<(usize, TextureFormat), (Weak<Texture>, wgpu::TextureView)>,
    meshes: HashMap<usize, (Weak<Mesh>, MeshBuffers)>,
}

impl Uploads {
    /// Frees the textures that the next scene does not want, and the meshes that no scene holds.
    pub(crate) fn sweep(&mut self, wanted: &[(&Arc<Texture>, TextureFormat)]) {
        self.textures.retain(|&key, _| {
            wanted.iter().any(|&(texture, format)| key == (address(texture), format))
        });
        self.meshes.retain(|_, (source, _)| source.strong_count() > 0);
    }

    pub(crate) fn texture(
        &mut self,
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        texture: &Arc<Texture>,
        format: TextureFormat,
    ) -> Result<wgpu::TextureView, Error> {
        if let Some((_, view)) = self.textures.get(&(address(texture), format)) {
            return Ok(view.clone());
        }
        let levels = texture.levels();
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let uploaded = crate::target::new_texture(
            device,
            "a texture's side",
            levels[0].size(),
            levels.len(),
            format,
            usage,
        )?;
        for (mip_level, level) in (0..).zip(levels) {
            let size = level.size();
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(4 * size.width),
                ..Default::default()
            };
            let destination = wgpu::TexelCopyTextureInfo { mip_level, ..uploaded.as_image_copy() };
            queue.write_texture(destination, level.bytes(), layout, crate::target::extent(size));
            if level.bytes().len() >= PIECE {
                flush(device, queue)?;
            }
        }
        let view = uploaded.create_view(&Default::default());
        self.textures.insert((address(texture), format), (Arc::downgrade(texture), view.clone()));
        Ok(view)
    }

    pub(crate) fn mesh(
        &mut self,
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        mesh: &Arc<Mesh>,
    ) -> Result<MeshBuffers, Error> {
        if let Some((_, buffers)) = self.meshes.get(&address(mesh)) {
            return Ok(buffers.clone());
        }
        let buffers = MeshBuffers {
            vertices: stream((device, queue), BufferUsages::VERTEX, &mesh.vertices, pack)?,
            indices: stream((device, queue), BufferUsages::INDEX, &mesh.triangles, |triangle| {
                triangle.corners
            })?,
        };
        self.meshes.insert(address(mesh), (Arc::downgrade(mesh), buffers.clone()));
        Ok(buffers)
    }
}

/// A small buffer that holds `words`. wgpu's own helper for this panics once the device is lost.
pub(crate) fn buffer(
    (device, queue): (&wgpu::Device, &wgpu::Queue),
    usage: BufferUsages,
    words: &[u32],
) -> wgpu::Buffer {
    let buffer = new_buffer(device, usage, size_of_val(words) as u64);
    queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
    buffer
}

pub(crate) fn new_buffer(device: &wgpu::Device, usage: BufferUsages, size: u64) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

fn stream<T, P: bytemuck::Pod>(
    (device, queue): (&wgpu::Device, &wgpu::Queue),
    usage: BufferUsages,
    items: &[T],
    pack: impl Fn(&T) -> P,
) -> Result<wgpu::Buffer, Error> {
    let size = (items.len().max(1) * size_of::<P>()) as u64;
    Error::check_limit(
        "the mesh's size in bytes",
        size,
        "max_buffer_size",
        device.limits().max_buffer_size,
    )?;
    let buffer = new_buffer(device, usage, size);
    let per_piece = PIECE / size_of::<P>();
    for (index, piece) in items.chunks(per_piece).enumerate() {
        let packed: Vec<P> = piece.iter().map(&pack).collect();
        queue.write_buffer(
            &buffer,
            (index * per_piece * size_of::<P>()) as u64,
            bytemuck::cast_slice(&packed),
        );
        flush(device, queue)?;
    }
    Ok(buffer)
}

fn flush(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), Error> {
    queue.submit([]);
    device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(Error::driver)
}

fn pack(vertex: &Vertex) -> PackedVertex {
    let [x, y] = vertex.position.map(|at| at.to_bits());
    let rest = (vertex.uv.as_flattened().iter().chain(&vertex.normal).chain(&vertex.tangent))
        .chain([&vertex.tangent_sign])
        .chain(&vertex.to_eye)
        .chain(&vertex.color);
    let mut packed = [0; 22];
    let place = [x, y, vertex.w.to_bits(), vertex.depth.to_bits() as i32];
    for (word, bits) in
        packed.iter_mut().zip(place.into_iter().chain(rest.map(|value| value.to_bits())))
    {
        *word = bits;
    }
    packed
}

fn address<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}
