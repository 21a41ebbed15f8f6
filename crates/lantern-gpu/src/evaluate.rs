//! One term's value at chosen inputs, with no picture around it. See `sweep.wgsl`.

use lantern_core::{Pass, Scene, Size};
use wgpu::BufferUsages;

use crate::gpu::caught;
use crate::target::TargetSpec;
use crate::upload::buffer;
use crate::{Error, Gpu, OwnTerm, Program, Term};

/// Inputs in one row of the target.
const PER_ROW: u32 = 256;
/// GL has no float target, so values come back as bits.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

/// A user's term, compiled for [`Gpu::evaluate`].
pub struct Evaluator(wgpu::RenderPipeline);

/// What a term gave for one input.
#[derive(Clone, Copy, Debug)]
pub struct Evaluated {
    /// Its components come first.
    pub value: [f32; 4],
    /// Whether `strict_pow` met a negative base on the way.
    pub met_negative_base: bool,
}

impl Gpu {
    /// Compiles `own`, which may call the `strict_pow` functions of `sweep.wgsl`.
    ///
    /// # Errors
    ///
    /// If the WGSL is refused, or the driver fails.
    pub fn evaluator(&mut self, own: &OwnTerm) -> Result<Evaluator, Error> {
        let wgsl = Program::Own(own.clone()).source(Pass::Filter) + lantern_shaders::SWEEP;
        let name = Term::NAMED.into_iter().find(|&(_, term)| term == own.term);
        let entry_point = name.map(|(name, _)| format!("sweep_{name}"));
        self.guarded(|gpu| {
            let module = gpu.compile(&wgsl)?;
            let descriptor = wgpu::RenderPipelineDescriptor {
                label: None,
                layout: Some(&gpu.layouts.pipeline),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some("cover_unclipped"),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: entry_point.as_deref(),
                    compilation_options: Default::default(),
                    targets: &[Some(FORMAT.into())],
                }),
                multiview_mask: None,
                cache: None,
            };
            let create = || Ok(Evaluator(gpu.device.create_render_pipeline(&descriptor)));
            caught(&gpu.device, Error::Shader, create)
        })
    }

    /// The term's value at each input, which holds the components of its arguments in order.
    /// The `sample` term reads the base colour map of the scene's first material.
    ///
    /// # Errors
    ///
    /// As [`Self::draw`].
    pub fn evaluate(
        &mut self,
        Evaluator(pipeline): &Evaluator,
        scene: &Scene,
        inputs: &[Vec<f32>],
    ) -> Result<Vec<Evaluated>, Error> {
        let Some(first) = inputs.first() else { return Ok(Vec::new()) };
        let count = inputs.len() as u32;
        let header = [f32::NAN.to_bits(), PER_ROW, count, first.len() as u32];
        let arguments = inputs.iter().flatten().map(|argument| argument.to_bits());
        let words: Vec<_> = header.into_iter().chain(arguments).collect();
        let size = Size::new(2 * PER_ROW, 2 * count.div_ceil(PER_ROW));
        let bytes = self.guarded(|gpu| {
            let spec = TargetSpec { size, format: FORMAT, has_depth: false, only: None };
            let target = gpu.target(spec)?;
            let inputs = buffer((&gpu.device, &gpu.queue), BufferUsages::STORAGE, &words);
            let scene_group = gpu.scene_group_with(scene, &Program::Float, 0, &inputs);
            let material_group = gpu.material_group(scene, &scene.materials[0], &Program::Float)?;
            target.capture((&gpu.device, &gpu.queue), |pass| {
                let [width, height] = [size.width, size.height].map(|side| 2.0 * side as f32);
                pass.set_viewport(0.0, 0.0, width, height, 0.0, 1.0);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &scene_group, &[]);
                pass.set_bind_group(1, &material_group, &[]);
                pass.draw(0..3, 0..1);
            })
        })?;
        let pair = size_of::<[[u32; 4]; 2]>();
        let upper_rows = bytes.chunks(pair * PER_ROW as usize).step_by(2);
        let read = |pixels| {
            let [value, [flag, ..]]: [[u32; 4]; 2] = bytemuck::pod_read_unaligned(pixels);
            Evaluated { value: value.map(f32::from_bits), met_negative_base: flag != 0 }
        };
        Ok(upper_rows.flat_map(|row| row.chunks(pair)).take(inputs.len()).map(read).collect())
    }
}
