//! What stays on the device from one job to the next.

use std::any::Any;
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Weak};

use lantern_core::{Mesh, Vertex};
use lantern_sampling::Primitive;
use lantern_sampling::{Format, Sampler};
use wgpu::{BindingType, BufferUsages};

use crate::pieces::PIECE;
use crate::texture::Texels;
use crate::{Bindings, Error, Feed, Gpu, Resource};

/// The attributes of `Vertex` in `shape.wgsl`.
pub(crate) const VERTEX_LAYOUT: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<PackedVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![
        0 => Sint32x4, 1 => Sint32x4, 2 => Sint32x3, 3 => Sint32x4, 4 => Sint32x3, 5 => Sint32x4
    ],
};

type PackedVertex = [i32; 22];

/// A mesh on the device.
#[derive(Clone)]
pub(crate) struct MeshBuffers {
    pub(crate) vertices: Vec<wgpu::Buffer>,
    pub(crate) indices: Option<wgpu::Buffer>,
}

/// Whoever holds what was uploaded.
type Owner = Weak<dyn Any + Send + Sync>;

/// What has been uploaded, by the address of its source. The `Weak` keeps that address from reuse.
#[derive(Default)]
pub(crate) struct Uploads {
    textures: HashMap<(usize, Format, BindingType), (Owner, wgpu::TextureView)>,
    meshes: HashMap<usize, (Weak<Mesh>, MeshBuffers)>,
    pub(crate) samplers: Vec<(Sampler, wgpu::Sampler)>,
}

impl Uploads {
    /// Frees the textures that are not `wanted`, and the meshes that nothing holds.
    pub(crate) fn trim<'a>(&mut self, wanted: impl Iterator<Item = &'a Bindings>) {
        let singles = wanted.flat_map(Bindings::values).flat_map(|resource| match resource {
            Resource::Array(elements) => elements,
            single => std::slice::from_ref(single),
        });
        let key = |resource: &Resource| match resource {
            Resource::Texture(texture) => Some((address(texture), texture.format)),
            Resource::Map(map, format) => Some((address(map), *format)),
            _ => None,
        };
        let wanted: HashSet<_> = singles.filter_map(key).collect();
        self.textures.retain(|&(address, format, _), _| wanted.contains(&(address, format)));
        self.meshes.retain(|_, (source, _)| source.strong_count() > 0);
    }
}

impl Gpu {
    /// Frees the targets, and the textures that no later job can bind.
    pub(crate) fn release(&mut self) {
        self.targets.clear();
        self.uploads.textures.retain(|_, (source, _)| source.strong_count() > 0);
    }

    /// The texture that holds the `texels` of `source`, which are uploaded only once.
    pub(crate) fn kept_texture<T: Any + Send + Sync>(
        &mut self,
        source: &Arc<T>,
        texels: &Texels,
        ty: BindingType,
    ) -> Result<wgpu::TextureView, Error> {
        let key = (address(source), texels.shape.format, ty);
        if let Some((_, view)) = self.uploads.textures.get(&key) {
            return Ok(view.clone());
        }
        let (source, view) = (Arc::downgrade(source), self.upload_texture(texels, ty)?);
        self.uploads.textures.insert(key, (source, view.clone()));
        Ok(view)
    }

    pub(crate) fn kept_mesh(&mut self, mesh: &Arc<Mesh>) -> Result<MeshBuffers, Error> {
        if let Some((_, buffers)) = self.uploads.meshes.get(&address(mesh)) {
            return Ok(buffers.clone());
        }
        let buffers = MeshBuffers {
            vertices: vec![self.packed(BufferUsages::VERTEX, &mesh.vertices, pack)?],
            indices: Some(self.packed(BufferUsages::INDEX, &mesh.triangles, |it| it.corners)?),
        };
        self.uploads.meshes.insert(address(mesh), (Arc::downgrade(mesh), buffers.clone()));
        Ok(buffers)
    }

    pub(crate) fn fed_mesh(
        &self,
        feeds: &BTreeMap<Feed, Resource>,
        primitive: Primitive,
    ) -> Result<MeshBuffers, Error> {
        let mut mesh = MeshBuffers { vertices: Vec::new(), indices: None };
        for (feed, resource) in feeds {
            let Resource::Buffer(bytes) = resource else { continue };
            let mut words = Cow::from(bytes.as_chunks::<4>().0);
            // OpenGL takes a flat varying from a primitive's last corner, and wgpu leaves it so.
            if *feed == Feed::Indices && self.adapter.get_info().backend == wgpu::Backend::Gl {
                words
                    .to_mut()
                    .chunks_exact_mut(primitive as usize)
                    .for_each(|it| it.rotate_left(1));
            }
            let upload = |usage| self.packed(usage, &words, |word| *word);
            match feed {
                Feed::Indices => mesh.indices = Some(upload(BufferUsages::INDEX)?),
                _ => mesh.vertices.push(upload(BufferUsages::VERTEX)?),
            }
        }
        Ok(mesh)
    }

    fn packed<T, P: bytemuck::Pod>(
        &self,
        usage: BufferUsages,
        items: &[T],
        pack: impl Fn(&T) -> P,
    ) -> Result<wgpu::Buffer, Error> {
        let size = (items.len().max(1) * size_of::<P>()) as u64;
        let buffer = self.new_buffer("the mesh's size in bytes", usage, size)?;
        let per_piece = PIECE / size_of::<P>();
        for (index, piece) in items.chunks(per_piece).enumerate() {
            let packed: Vec<P> = piece.iter().map(&pack).collect();
            let offset = (index * per_piece * size_of::<P>()) as u64;
            self.queue.write_buffer(&buffer, offset, bytemuck::cast_slice(&packed));
            self.flush()?;
        }
        Ok(buffer)
    }

    /// An empty buffer. wgpu's own helper for a filled one panics once the device is lost.
    pub(crate) fn new_buffer(
        &self,
        what: &'static str,
        usage: BufferUsages,
        size: u64,
    ) -> Result<wgpu::Buffer, Error> {
        Error::check_limit(what, size, "max_buffer_size", self.device.limits().max_buffer_size)?;
        Ok(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        }))
    }

    /// Finishes the uploads so far, which frees their staging copies.
    pub(crate) fn flush(&self) -> Result<(), Error> {
        self.queue.submit([]);
        self.wait()
    }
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
