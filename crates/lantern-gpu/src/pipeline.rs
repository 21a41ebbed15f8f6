//! Pipelines, kept from job to job.

use std::borrow::Cow;
use std::collections::HashMap;

use lantern_sampling::{DepthBias, DepthTest, FixedFunction, Format, Kind};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Handle, ImageClass, ImageDimension, Module, Type, TypeInner, VectorSize};

use crate::error::with_causes;
use crate::formats::{
    blend_state, compare_function, primitive_state, texture_format, vertex_format,
};
use crate::layout::Layout;
use crate::upload::VERTEX_LAYOUT;
use crate::{Entry, Error, Gpu, Shader, Stream};

/// Past this many, the kept pipelines are dropped, so that memory does not grow with the suite.
const KEPT: usize = 128;

/// The features that adapters most often lack, by the names that users know.
const COMMON_FEATURES: [(Capabilities, &str); 5] = [
    (Capabilities::SHADER_FLOAT16, "f16"),
    (Capabilities::SUBGROUP, "subgroups"),
    (Capabilities::SHADER_INT64, "64-bit integers"),
    (Capabilities::FLOAT64, "f64"),
    (Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY, "binding arrays"),
];

#[derive(Default)]
pub(crate) struct Pipelines {
    modules: HashMap<Shader, wgpu::ShaderModule>,
    compute: HashMap<(Entry, Layout), wgpu::ComputePipeline>,
    render: HashMap<RenderKey, wgpu::RenderPipeline>,
}

/// All that a render pipeline is made from.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct RenderKey {
    pub(crate) entries: [Entry; 2],
    pub(crate) layout: Layout,
    pub(crate) overrides: Vec<(&'static str, u32)>,
    pub(crate) targets: Vec<Option<Format>>,
    pub(crate) state: FixedFunction,
    pub(crate) depth_format: Format,
    pub(crate) streams: Vec<Stream>,
    pub(crate) has_mesh: bool,
}

impl Pipelines {
    pub(crate) fn trim(&mut self) {
        if self.modules.len().max(self.compute.len() + self.render.len()) >= KEPT {
            *self = Self::default();
        }
    }
}

impl Gpu {
    pub(crate) fn compute_pipeline(
        &mut self,
        entry: &Entry,
        layout: &Layout,
    ) -> Result<wgpu::ComputePipeline, Error> {
        let key = (entry.clone(), layout.clone());
        if let Some(pipeline) = self.pipelines.compute.get(&key) {
            return Ok(pipeline.clone());
        }
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: None,
            module: &self.module(&entry.shader)?,
            layout: Some(&self.pipeline_layout(layout)?),
            entry_point: Some(&entry.name),
            compilation_options: Default::default(),
            cache: None,
        };
        // The module is valid and the layout is its own, so only a limit can stand in the way.
        let pipeline =
            self.create(no_room, |device| device.create_compute_pipeline(&descriptor))?;
        Ok(self.pipelines.compute.entry(key).or_insert(pipeline).clone())
    }

    pub(crate) fn render_pipeline(
        &mut self,
        key: RenderKey,
    ) -> Result<wgpu::RenderPipeline, Error> {
        if let Some(pipeline) = self.pipelines.render.get(&key) {
            return Ok(pipeline.clone());
        }
        let [vertex, fragment] = &key.entries;
        let constants: Vec<_> =
            key.overrides.iter().map(|&(name, value)| (name, f64::from(value))).collect();
        let options = |entry: &Entry| wgpu::PipelineCompilationOptions {
            constants: if entry.shader == fragment.shader { &constants } else { &[] },
            ..Default::default()
        };
        let targets: Vec<_> = key
            .targets
            .iter()
            .map(|it| it.map(|format| self.target_state(format, &key.state)).transpose())
            .collect::<Result<_, _>>()?;
        let attributes: Vec<_> = key.streams.iter().map(attributes).collect();
        let streams = key.streams.iter().zip(&attributes).map(|(stream, attributes)| {
            let array_stride = attributes.iter().map(|it| it.format.size()).sum();
            let step_mode = if stream.is_per_instance {
                wgpu::VertexStepMode::Instance
            } else {
                wgpu::VertexStepMode::Vertex
            };
            Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
        });
        let buffers: Vec<_> =
            key.has_mesh.then_some(Some(VERTEX_LAYOUT)).into_iter().chain(streams).collect();
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: None,
            vertex: wgpu::VertexState {
                module: &self.module(&vertex.shader)?,
                entry_point: Some(&vertex.name),
                compilation_options: options(vertex),
                buffers: &buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.module(&fragment.shader)?,
                entry_point: Some(&fragment.name),
                compilation_options: options(fragment),
                targets: &targets,
            }),
            layout: Some(&self.pipeline_layout(&key.layout)?),
            primitive: primitive_state(&key.state),
            depth_stencil: key
                .state
                .depth
                .map(|test| depth_state(test, key.state.depth_bias, key.depth_format)),
            multisample: wgpu::MultisampleState { count: key.state.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        };
        let pipeline =
            self.create(Error::Shader, |device| device.create_render_pipeline(&descriptor))?;
        Ok(self.pipelines.render.entry(key).or_insert(pipeline).clone())
    }

    fn target_state(
        &self,
        format: Format,
        state: &FixedFunction,
    ) -> Result<wgpu::ColorTargetState, Error> {
        let blend = state.blend.filter(|_| format.kind() == Kind::Float).map(blend_state);
        let flags = self.adapter.get_texture_format_features(texture_format(format)).flags;
        if blend.is_some() && !flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE) {
            return Err(Error::Unsupported(format!("blending for {}", format.name())));
        }
        Ok(wgpu::ColorTargetState { blend, ..texture_format(format).into() })
    }

    fn module(&mut self, shader: &Shader) -> Result<wgpu::ShaderModule, Error> {
        if let Some(module) = self.pipelines.modules.get(shader) {
            return Ok(module.clone());
        }
        if self.adapter.get_info().backend == wgpu::Backend::Gl
            && let Some(feature) = misbound_on_gl(shader.module())
        {
            return Err(Error::Unsupported(feature.into()));
        }
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Naga(Cow::Owned(shader.module().clone())),
        };
        let refused = |why| self.missing_feature(shader).map_or(no_room(why), Error::Unsupported);
        let module = self.create(refused, |device| device.create_shader_module(descriptor))?;
        Ok(self.pipelines.modules.entry(shader.clone()).or_insert(module).clone())
    }

    /// What the adapter lacks for a module, which is valid where nothing is lacking.
    fn missing_feature(&self, shader: &Shader) -> Option<String> {
        let refusal = |capabilities| {
            Validator::new(ValidationFlags::all(), capabilities).validate(shader.module()).err()
        };
        let downlevel = self.adapter.get_downlevel_capabilities().flags;
        let offered =
            wgpu_naga_bridge::features_to_naga_capabilities(self.device.features(), downlevel);
        let error = refusal(offered)?;
        let common = COMMON_FEATURES.into_iter().find(|&(feature, _)| {
            !offered.contains(feature) && refusal(Capabilities::all() - feature).is_some()
        });
        Some(common.map_or_else(
            || format!("a feature of the shader ({})", with_causes(error.as_inner())),
            |(_, name)| name.to_owned(),
        ))
    }

    fn pipeline_layout(&self, layout: &Layout) -> Result<wgpu::PipelineLayout, Error> {
        let mut groups = Vec::new();
        for group in 0..layout.group_count() {
            let entries: Vec<_> = layout.group(group).copied().collect();
            let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
            groups.push(self.create(no_room, |it| it.create_bind_group_layout(&descriptor))?);
        }
        let descriptor = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &groups.iter().map(Some).collect::<Vec<_>>(),
            immediate_size: layout.immediate_size,
        };
        self.create(no_room, |device| device.create_pipeline_layout(&descriptor))
    }
}

/// What wgpu takes for OpenGL without an error, and then gets wrong.
fn misbound_on_gl(module: &Module) -> Option<&'static str> {
    // Only its first slice is bound.
    let is_stored_volume = |(_, ty): (_, &Type)| {
        matches!(
            ty.inner,
            TypeInner::Image { dim: ImageDimension::D3, class: ImageClass::Storage { .. }, .. }
        )
    };
    let volume = module.types.iter().any(is_stored_volume).then_some("3D storage textures");
    volume
        .or(has_two_row_uniform(module)
            .then_some("WGSL's layout for a uniform matrix with two rows"))
}

/// wgpu leaves such a matrix to OpenGL's `std140`, whose columns are twice as far apart as WGSL's.
fn has_two_row_uniform(module: &Module) -> bool {
    fn holds_one(module: &Module, ty: Handle<Type>) -> bool {
        match module.types[ty].inner {
            TypeInner::Matrix { rows, .. } => rows == VectorSize::Bi,
            TypeInner::Array { base, .. } => holds_one(module, base),
            TypeInner::Struct { ref members, .. } => {
                members.iter().any(|it| holds_one(module, it.ty))
            }
            _ => false,
        }
    }
    let mut globals = module.global_variables.iter().map(|(_, global)| global);
    globals.any(|it| it.space == AddressSpace::Uniform && holds_one(module, it.ty))
}

fn attributes(stream: &Stream) -> Vec<wgpu::VertexAttribute> {
    let attribute = |end: &mut u64, &(shader_location, kind, components)| {
        let format = vertex_format(kind, components);
        let offset = std::mem::replace(end, *end + format.size());
        Some(wgpu::VertexAttribute { format, offset, shader_location })
    };
    stream.attributes.iter().scan(0, attribute).collect()
}

fn depth_state(
    DepthTest { compare, writes }: DepthTest,
    DepthBias { units, slope }: DepthBias,
    format: Format,
) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: texture_format(format),
        depth_write_enabled: Some(writes),
        depth_compare: Some(compare_function(compare)),
        stencil: Default::default(),
        bias: wgpu::DepthBiasState { constant: units, slope_scale: slope.0, clamp: 0.0 },
    }
}

fn no_room(why: String) -> Error {
    Error::Unsupported(format!("what the shader declares ({why})"))
}
