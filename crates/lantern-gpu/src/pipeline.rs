//! Pipelines, specialised by what a material needs and kept from case to case.

use std::collections::HashMap;

use lantern_core::{ColorSpace, Conventions, Geometry, Map, Material, Pass, Scene, SrgbDecode};
use wgpu::TextureFormat;

use crate::gpu::caught;
use crate::target::DEPTH_FORMAT;
use crate::upload::VERTEX_LAYOUT;
use crate::{Error, Gpu, Program, Term};

/// Past this many, the kept pipelines are dropped, so that memory does not grow with the suite.
const KEPT: usize = 128;

/// The values of the shaders' `override` constants, by name.
type Overrides = Vec<(&'static str, u32)>;

#[derive(Default)]
pub(crate) struct Pipelines {
    modules: HashMap<(Program, Pass), wgpu::ShaderModule>,
    pipelines: HashMap<(Program, Pass, Overrides), wgpu::RenderPipeline>,
}

/// The format that a program draws into. GL has no float target, so a probe gives bits.
pub(crate) fn target_format(program: &Program, probing: bool) -> TextureFormat {
    match (probing, program.is_integer()) {
        (true, _) => TextureFormat::Rgba32Uint,
        (false, true) => TextureFormat::Rgba8Uint,
        (false, false) => TextureFormat::Rgba8Unorm,
    }
}

impl Gpu {
    pub(crate) fn pipeline(
        &mut self,
        scene: &Scene,
        material: &Material,
        program: &Program,
        probing: bool,
    ) -> Result<wgpu::RenderPipeline, Error> {
        let key = (program.clone(), scene.pass, overrides(scene, material, program, probing));
        if let Some(pipeline) = self.pipelines.pipelines.get(&key) {
            return Ok(pipeline.clone());
        }
        if self.pipelines.pipelines.len() >= KEPT {
            self.pipelines = Pipelines::default();
        }
        let module = self.module(program, scene.pass)?;
        let constants: Vec<_> =
            key.2.iter().map(|&(name, value)| (name, f64::from(value))).collect();
        let compilation_options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let has_triangles = scene.geometry.mesh().is_some();
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&self.layouts.pipeline),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some(if has_triangles { "place" } else { "cover" }),
                compilation_options: compilation_options.clone(),
                buffers: if has_triangles { &[Some(VERTEX_LAYOUT)] } else { &[] },
            },
            primitive: wgpu::PrimitiveState::default(),
            depth_stencil: matches!(scene.geometry, Geometry::Model(_)).then(|| {
                wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::LessEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }
            }),
            multisample: wgpu::MultisampleState::default(),
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some(match (probing, has_triangles) {
                    (false, false) => "draw_flat",
                    (false, true) => "draw_triangle",
                    (true, false) => "probe_flat",
                    (true, true) => "probe_triangle",
                }),
                compilation_options,
                targets: &[Some(target_format(program, probing).into())],
            }),
            multiview_mask: None,
            cache: None,
        };
        let pipeline = caught(&self.device, Error::Shader, || {
            Ok(self.device.create_render_pipeline(&descriptor))
        })?;
        self.pipelines.pipelines.insert(key, pipeline.clone());
        Ok(pipeline)
    }

    fn module(&mut self, program: &Program, pass: Pass) -> Result<wgpu::ShaderModule, Error> {
        let key = (program.clone(), pass);
        if let Some(module) = self.pipelines.modules.get(&key) {
            return Ok(module.clone());
        }
        let module = self.compile(&program.source(pass))?;
        self.pipelines.modules.insert(key, module.clone());
        Ok(module)
    }

    pub(crate) fn compile(&self, wgsl: &str) -> Result<wgpu::ShaderModule, Error> {
        let has_f16 = self.device.features().contains(wgpu::Features::SHADER_F16);
        if wgsl.starts_with("enable f16;") && !has_f16 {
            let advice = "it computes in f16, which the adapter lacks; choose another adapter";
            return Err(Error::Shader(advice.into()));
        }
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(wgsl.into()),
        };
        caught(&self.device, Error::Shader, || Ok(self.device.create_shader_module(descriptor)))
    }
}

fn overrides(scene: &Scene, material: &Material, program: &Program, probing: bool) -> Overrides {
    let slots = |test: fn(&Map) -> bool| {
        let bit =
            |(slot, map): (u32, &Option<Map>)| u32::from(map.as_ref().is_some_and(test)) << slot;
        (0..).zip(&material.maps).map(bit).sum()
    };
    let shape = match scene.geometry {
        Geometry::Screen(_) => 0,
        Geometry::Sphere => 1,
        Geometry::Mesh(..) => 2,
        Geometry::Model(_) => 3,
    };
    let mut overrides = vec![
        ("SHAPE", shape),
        ("MAPS", slots(|_| true)),
        ("SRGB_MAPS", slots(|map| map.color_space == ColorSpace::Srgb)),
        ("GIVEN_LODS", slots(|map| map.lod.is_some())),
        ("PROBING", probing.into()),
    ];
    if !program.is_integer() {
        let (given, usual) = (&scene.conventions, Conventions::default());
        let level_by_level = given.truncate_indices || given.texel_centre != usual.texel_centre;
        overrides.extend([
            ("MASKED", material.alpha_cutoff.is_some().into()),
            ("OWN_SAMPLE", program.replaces(Term::Sample).into()),
            ("LEVEL_BY_LEVEL", level_by_level.into()),
            ("DECODE_IN_SHADER", (given.srgb_decode == SrgbDecode::AfterFiltering).into()),
        ]);
    }
    overrides
}
