//! The two bind groups: the scene's, and a material's.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use lantern_core::{
    ColorSpace, Filter, Map, Material, MipRule, Picture, Scene, Size, Slot, SrgbDecode, Texture,
    Wrap, srgb,
};
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages, TextureFormat};

use crate::uniforms::Words;
use crate::upload::buffer;
use crate::{Error, Gpu, Program};

/// What is bound where a material has no map.
static NO_MAP: LazyLock<Map> = LazyLock::new(|| {
    Map::new(Texture::new(Picture::blank(Size::new(1, 1)), MipRule::DropOdd), Filter::Nearest)
});

/// One layout serves every pass of both families.
pub(crate) struct Layouts {
    scene: wgpu::BindGroupLayout,
    material: wgpu::BindGroupLayout,
    pub(crate) pipeline: wgpu::PipelineLayout,
    srgb_tables: wgpu::Buffer,
    samplers: HashMap<(Filter, bool, [Wrap; 2]), wgpu::Sampler>,
}

impl Layouts {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let buffer_of =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let uniform = buffer_of(BufferBindingType::Uniform);
        let storage = buffer_of(BufferBindingType::Storage { read_only: true });
        let texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let maps = [texture, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)]
            .repeat(Slot::ALL.len());
        let layout = |types: &[BindingType]| {
            let entry = |(binding, &ty)| {
                let stages = if ty == uniform {
                    wgpu::ShaderStages::VERTEX_FRAGMENT
                } else {
                    wgpu::ShaderStages::FRAGMENT
                };
                wgpu::BindGroupLayoutEntry { binding, visibility: stages, ty, count: None }
            };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            })
        };
        let (scene, material) = (
            layout(&[uniform, storage, storage]),
            layout(&[&[uniform], &maps[..], &[storage]].concat()),
        );
        let pipeline = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&scene), Some(&material)],
            ..Default::default()
        });
        let tables = srgb::TABLES.decoded.iter().chain(&srgb::TABLES.thresholds);
        let tables: Vec<_> = tables.map(|light| light.to_bits()).collect();
        let srgb_tables = buffer((device, queue), BufferUsages::STORAGE, &tables);
        Self { scene, material, pipeline, srgb_tables, samplers: HashMap::new() }
    }

    fn sampler(&mut self, device: &wgpu::Device, map: &Map) -> wgpu::Sampler {
        let within_level =
            |bilinear| if bilinear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        let [address_mode_u, address_mode_v] = map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        });
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: within_level(map.magnify_bilinear),
            min_filter: within_level(map.filter.is_bilinear()),
            mipmap_filter: match map.filter.blends_mips() {
                true => wgpu::MipmapFilterMode::Linear,
                false => wgpu::MipmapFilterMode::Nearest,
            },
            // A clamp of 0 would make every pixel a magnified one; ¼ still rounds to level 0.
            lod_max_clamp: if map.filter.uses_mips() { 32.0 } else { 0.25 },
            ..Default::default()
        };
        let key = (map.filter, map.magnify_bilinear, map.wrap);
        self.samplers.entry(key).or_insert_with(|| device.create_sampler(&descriptor)).clone()
    }
}

impl Gpu {
    pub(crate) fn scene_group(
        &mut self,
        scene: &Scene,
        program: &Program,
        probe: u32,
    ) -> wgpu::BindGroup {
        let lights = buffer(
            (&self.device, &self.queue),
            BufferUsages::STORAGE,
            &Words::new(program).lights(scene),
        );
        self.scene_group_with(scene, program, probe, &lights)
    }

    /// The scene's group, with any buffer in the place of its lights.
    pub(crate) fn scene_group_with(
        &mut self,
        scene: &Scene,
        program: &Program,
        probe: u32,
        lights: &wgpu::Buffer,
    ) -> wgpu::BindGroup {
        let maps = scene.maps().chain([&*NO_MAP]);
        self.uploads.sweep(&maps.map(|map| upload_of(scene, map)).collect::<Vec<_>>());
        let uniform = buffer(
            (&self.device, &self.queue),
            BufferUsages::UNIFORM,
            &Words::new(program).scene(scene, probe),
        );
        let buffers = [&uniform, lights, &self.layouts.srgb_tables];
        bind(&self.device, &self.layouts.scene, buffers.map(wgpu::Buffer::as_entire_binding))
    }

    pub(crate) fn material_group(
        &mut self,
        scene: &Scene,
        material: &Material,
        program: &Program,
    ) -> Result<wgpu::BindGroup, Error> {
        let mut maps = Vec::new();
        for map in &material.maps {
            let map = map.as_ref().filter(|_| !program.is_integer()).unwrap_or(&NO_MAP);
            let (texture, format) = upload_of(scene, map);
            let view = self.uploads.texture((&self.device, &self.queue), texture, format)?;
            maps.push((view, self.layouts.sampler(&self.device, map)));
        }
        let uniform = buffer(
            (&self.device, &self.queue),
            BufferUsages::UNIFORM,
            &Words::new(program).material(scene, material),
        );
        let texels = match program {
            Program::Integer => self.texel_buffer(material)?,
            Program::Float | Program::Own(_) => self.layouts.srgb_tables.clone(),
        };
        let maps = maps.iter().flat_map(|(view, sampler)| {
            [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
        });
        let resources = [uniform.as_entire_binding()]
            .into_iter()
            .chain(maps)
            .chain([texels.as_entire_binding()]);
        Ok(bind(&self.device, &self.layouts.material, resources))
    }

    /// Every level of every map, for the integer twin.
    fn texel_buffer(&self, material: &Material) -> Result<wgpu::Buffer, Error> {
        let maps = material.maps.iter().flatten().chain([&*NO_MAP]);
        let levels = maps.flat_map(|map| map.texture.levels());
        let size = levels.clone().map(|level| level.bytes().len() as u64).sum();
        let allowed = self.device.limits().max_storage_buffer_binding_size;
        Error::check_limit(
            "the maps' size in bytes",
            size,
            "max_storage_buffer_binding_size",
            allowed,
        )?;
        let texels: Vec<_> = levels
            .flat_map(|level| level.pixels())
            .map(|&texel| u32::from_le_bytes(texel))
            .collect();
        Ok(buffer((&self.device, &self.queue), BufferUsages::STORAGE, &texels))
    }
}

fn upload_of<'a>(scene: &Scene, map: &'a Map) -> (&'a Arc<Texture>, TextureFormat) {
    match (map.color_space, scene.conventions.srgb_decode) {
        (ColorSpace::Srgb, SrgbDecode::BeforeFiltering) => {
            (&map.texture, TextureFormat::Rgba8UnormSrgb)
        }
        _ => (&map.texture, TextureFormat::Rgba8Unorm),
    }
}

fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
