//! A job's resources on the device, and their bind groups.

use std::collections::BTreeMap;

use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages, StorageTextureAccess};

use crate::formats::sampler_descriptor;
use crate::layout::Layout;
use crate::pieces::PIECE;
use crate::readback::Readback;
use crate::{Bindings, Error, Gpu, Resource};

/// Resources on the device, by group and binding.
pub(crate) type Bound = BTreeMap<(u32, u32), Elements>;

/// The one resource of a binding, or the elements of an array. They are all of one kind.
#[derive(Default)]
pub(crate) struct Elements {
    buffers: Vec<wgpu::Buffer>,
    views: Vec<wgpu::TextureView>,
    samplers: Vec<wgpu::Sampler>,
    /// Of a single resource that the shader may write.
    pub(crate) readback: Option<Readback>,
}

impl Gpu {
    /// Uploads those of `bindings` that `layout` has, and lets go of each before the next.
    pub(crate) fn bind(&mut self, bindings: Bindings, layout: &Layout) -> Result<Bound, Error> {
        let mut bound = Bound::new();
        for (slot, resource) in bindings {
            if let Some(entry) = layout.entries.get(&slot) {
                self.add(bound.entry(slot).or_default(), &resource, entry.ty)?;
            }
        }
        Ok(bound)
    }

    fn add(
        &mut self,
        to: &mut Elements,
        resource: &Resource,
        ty: BindingType,
    ) -> Result<(), Error> {
        match resource {
            Resource::Buffer(bytes) => {
                let buffer = self.binding_buffer(bytes, ty)?;
                if is_written(ty) {
                    to.readback = Some(Readback::Buffer(buffer.clone(), bytes.len()));
                }
                to.buffers.push(buffer);
            }
            Resource::Texture(texture) if is_written(ty) => {
                let view = self.upload_texture(&(&**texture).into(), ty)?;
                to.readback = Some(Readback::Texture(view.texture().clone(), None));
                to.views.push(view);
            }
            Resource::Texture(texture) => {
                to.views.push(self.kept_texture(texture, &(&**texture).into(), ty)?);
            }
            Resource::Map(map, format) => {
                to.views.push(self.kept_texture(map, &(&**map, *format).into(), ty)?);
            }
            Resource::Sampler(sampler) => {
                let kept = &mut self.uploads.samplers;
                let index = kept.iter().position(|(it, _)| it == sampler).unwrap_or_else(|| {
                    kept.push((*sampler, self.device.create_sampler(&sampler_descriptor(sampler))));
                    kept.len() - 1
                });
                to.samplers.push(kept[index].1.clone());
            }
            Resource::Array(elements) => {
                elements.iter().try_for_each(|element| self.add(to, element, ty))?;
                to.readback = None;
            }
        }
        Ok(())
    }

    fn binding_buffer(&self, bytes: &[u8], ty: BindingType) -> Result<wgpu::Buffer, Error> {
        let limits = self.device.limits();
        let (usage, unit, limit, allowed) = match ty {
            BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => (
                BufferUsages::UNIFORM,
                16,
                "max_uniform_buffer_binding_size",
                limits.max_uniform_buffer_binding_size,
            ),
            _ => (
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
                4,
                "max_storage_buffer_binding_size",
                limits.max_storage_buffer_binding_size,
            ),
        };
        let size = bytes.len().max(1).next_multiple_of(unit) as u64;
        Error::check_limit("a buffer's size in bytes", size, limit, allowed)?;
        let buffer = self.new_buffer("a buffer's size in bytes", usage, size)?;
        // Only whole words can be written.
        let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
        for (start, piece) in (0..).step_by(PIECE).zip(words.chunks(PIECE)) {
            self.queue.write_buffer(&buffer, start, piece);
            if words.len() >= PIECE {
                self.flush()?;
            }
        }
        if !rest.is_empty() {
            self.queue.write_buffer(&buffer, words.len() as u64, &[rest, &[0; 3]].concat()[..4]);
        }
        Ok(buffer)
    }

    /// The groups of `layout`, whose resources are in one of `bound`.
    pub(crate) fn bind_groups(
        &self,
        layout: &Layout,
        group_layout: impl Fn(u32) -> wgpu::BindGroupLayout,
        bound: &[&Bound],
    ) -> Result<Vec<wgpu::BindGroup>, Error> {
        let bind_group = |group| {
            let listed: Vec<_> = (layout.group(group))
                .filter_map(|entry| {
                    let elements = bound.iter().find_map(|it| it.get(&(group, entry.binding)))?;
                    Some((entry, elements.listed()))
                })
                .collect();
            let entries: Vec<_> = (listed.iter())
                .map(|(entry, listed)| wgpu::BindGroupEntry {
                    binding: entry.binding,
                    resource: listed.resource(entry.count.is_some()),
                })
                .collect();
            let layout = &group_layout(group);
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
            self.create(Error::Shader, |device| device.create_bind_group(&descriptor))
        };
        (0..layout.group_count()).map(bind_group).collect()
    }
}

/// [`Elements`], in the form in which wgpu borrows them.
struct Listed<'a> {
    buffers: Vec<wgpu::BufferBinding<'a>>,
    views: Vec<&'a wgpu::TextureView>,
    samplers: Vec<&'a wgpu::Sampler>,
}

impl Elements {
    fn listed(&self) -> Listed<'_> {
        Listed {
            buffers: self.buffers.iter().map(wgpu::Buffer::as_entire_buffer_binding).collect(),
            views: self.views.iter().collect(),
            samplers: self.samplers.iter().collect(),
        }
    }
}

impl Listed<'_> {
    fn resource(&self, is_array: bool) -> BindingResource<'_> {
        match (&self.buffers[..], &self.views[..], &self.samplers[..]) {
            ([buffer], ..) if !is_array => BindingResource::Buffer(buffer.clone()),
            (_, [view], _) if !is_array => BindingResource::TextureView(view),
            (.., [sampler]) if !is_array => BindingResource::Sampler(sampler),
            ([], [], samplers) => BindingResource::SamplerArray(samplers),
            ([], views, _) => BindingResource::TextureViewArray(views),
            (buffers, ..) => BindingResource::BufferArray(buffers),
        }
    }
}

fn is_written(ty: BindingType) -> bool {
    match ty {
        BindingType::Buffer { ty, .. } => ty == BufferBindingType::Storage { read_only: false },
        BindingType::StorageTexture { access, .. } => access != StorageTextureAccess::ReadOnly,
        _ => false,
    }
}
