//! Running a job.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use lantern_sampling::Format;

use crate::bindings::Bound;
use crate::layout::{Layout, Supplied};
use crate::pipeline::RenderKey;
use crate::readback::Readback;
use crate::target::Targets;
use crate::upload::MeshBuffers;
use crate::{
    Bindings, Draw, Entry, Error, Feed, Gpu, Job, Outputs, Part, Piece, Resource, Shader, Window,
    Work,
};

impl Gpu {
    /// Runs `job`, and reads back all that it can have written.
    ///
    /// # Errors
    ///
    /// If the adapter lacks a feature that the job needs, the job passes one of its limits, the
    /// bindings or targets do not fit the shader, or the driver fails.
    pub fn run(&mut self, job: &Job) -> Result<Outputs, Error> {
        Outputs::gather(|receive| self.stream(job.clone(), receive))
    }

    /// As [`Self::run`], but holds no input once it is uploaded, and no output once `receive` has
    /// seen it. Gives [`Outputs::elapsed`].
    pub(crate) fn stream(
        &mut self,
        Job { work, bindings, immediates, feeds }: Job,
        receive: &mut dyn FnMut(Piece),
    ) -> Result<Duration, Error> {
        let variants = if let Work::Draw(draw) = &work { &draw.variants[..] } else { &[] };
        self.uploads.trim(variants.iter().map(|it| &it.bindings).chain([&bindings]));
        self.pipelines.trim();
        self.guarded(|gpu| match &work {
            Work::Dispatch { entry, workgroups } => {
                gpu.run_dispatch(entry, *workgroups, bindings, &immediates, receive)
            }
            Work::Draw(draw) => gpu.run_draw((draw, &feeds), bindings, &immediates, receive),
        })
    }

    /// How many invocations of a compute shader make up a subgroup.
    ///
    /// # Errors
    ///
    /// If the adapter has no subgroups, or the driver fails.
    pub fn subgroup_size(&mut self) -> Result<u32, Error> {
        let entry = Shader::from_wgsl(lantern_shaders::SUBGROUP_SIZE)?.entry("subgroup_size");
        let bindings = Bindings::from([((0, 0), Resource::Buffer(vec![0; 4].into()))]);
        let outputs =
            self.run(&Job::new(Work::Dispatch { entry, workgroups: [1; 3] }, bindings))?;
        Ok(bytemuck::pod_read_unaligned(&outputs.written[&(0, 0)]))
    }

    fn run_dispatch(
        &mut self,
        entry: &Entry,
        [x, y, z]: [u32; 3],
        bindings: Bindings,
        immediates: &[u8],
        receive: &mut dyn FnMut(Piece),
    ) -> Result<Duration, Error> {
        Error::check_limit(
            "the number of workgroups along one axis",
            x.max(y).max(z).into(),
            "max_compute_workgroups_per_dimension",
            self.device.limits().max_compute_workgroups_per_dimension.into(),
        )?;
        let layout = self.layout(&[entry], Supplied(&[&bindings]))?;
        let pipeline = self.compute_pipeline(entry, &layout)?;
        let bound = self.bind(bindings, &layout)?;
        let groups =
            self.bind_groups(&layout, |it| pipeline.get_bind_group_layout(it), &[&bound])?;
        self.submit(written(&bound).collect(), receive, |encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            if let Some(bytes) = declared(immediates, &layout) {
                pass.set_immediates(0, &bytes);
            }
            pass.dispatch_workgroups(x, y, z);
        })
    }

    fn run_draw(
        &mut self,
        (draw, feeds): (&Draw, &BTreeMap<Feed, Resource>),
        bindings: Bindings,
        immediates: &[u8],
        receive: &mut dyn FnMut(Piece),
    ) -> Result<Duration, Error> {
        let targets = self.targets(draw, feeds)?;
        let entries = [&draw.vertex, &draw.fragment];
        let layouts = (draw.variants.iter())
            .map(|variant| self.layout(&entries, Supplied(&[&variant.bindings, &bindings])))
            .collect::<Result<Vec<_>, _>>()?;
        let (mut bindings, mut shared, mut variants) = (Some(bindings), Bound::new(), Vec::new());
        for (variant, layout) in draw.variants.iter().zip(layouts) {
            let pipeline = self.render_pipeline(RenderKey {
                entries: [draw.vertex.clone(), draw.fragment.clone()],
                layout: layout.clone(),
                overrides: variant.overrides.clone(),
                targets: draw.targets.clone(),
                state: draw.state,
                depth_format: Format::Depth32Float,
                streams: draw.streams.clone(),
                has_mesh: draw.mesh.is_some(),
            })?;
            if let Some(bindings) = bindings.take() {
                shared = self.bind(bindings, &layout)?;
            }
            let bound = [&self.bind(variant.bindings.clone(), &layout)?, &shared];
            let groups =
                self.bind_groups(&layout, |it| pipeline.get_bind_group_layout(it), &bound)?;
            variants.push((pipeline, groups, declared(immediates, &layout)));
        }
        let MeshBuffers { vertices, indices } = match &draw.mesh {
            Some(mesh) => self.kept_mesh(mesh)?,
            None => self.fed_mesh(feeds, draw.state.primitive)?,
        };

        self.submit(
            drawn(&targets, draw.only).chain(written(&shared)).collect(),
            receive,
            |encoder| {
                let mut pass = targets.begin_pass(encoder, draw.clear_color, draw.clear_depth);
                pass.set_viewport(
                    0.0,
                    0.0,
                    draw.viewport[0] as f32,
                    draw.viewport[1] as f32,
                    0.0,
                    1.0,
                );
                if let Some(blend) = draw.state.blend {
                    let [r, g, b, a] = blend.constant.map(|it| it.0.into());
                    pass.set_blend_constant(wgpu::Color { r, g, b, a });
                }
                if let Some(window) = draw.only {
                    let Window { origin: [x, y], size: [width, height] } =
                        window.in_quads(draw.size);
                    pass.set_scissor_rect(x, y, width, height);
                }
                (0..)
                    .zip(&vertices)
                    .for_each(|(slot, buffer)| pass.set_vertex_buffer(slot, buffer.slice(..)));
                if let Some(indices) = &indices {
                    pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                }
                for batch in &draw.batches {
                    let (pipeline, groups, immediates) = &variants[batch.variant];
                    pass.set_pipeline(pipeline);
                    (0..)
                        .zip(groups)
                        .for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
                    if let Some(bytes) = immediates {
                        pass.set_immediates(0, bytes);
                    }
                    match indices {
                        Some(_) => {
                            pass.draw_indexed(batch.vertices.clone(), 0, draw.instances.clone());
                        }
                        None => pass.draw(batch.vertices.clone(), draw.instances.clone()),
                    }
                }
            },
        )
    }

    /// Runs what `record` records, and reads back `outputs`.
    fn submit(
        &self,
        outputs: Vec<(Part, Readback)>,
        receive: &mut dyn FnMut(Piece),
        record: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<Duration, Error> {
        let start = Instant::now();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([self.create(Error::Shader, |_| encoder.finish())?]);
        for (part, source) in outputs {
            self.read_back(part, &source, receive)?;
        }
        self.wait().map(|()| start.elapsed())
    }
}

fn drawn(targets: &Targets, only: Option<Window>) -> impl Iterator<Item = (Part, Readback)> {
    let colors = (0..).map(Part::Target).zip(&targets.colors);
    colors.chain([(Part::Depth, &targets.depth)]).filter_map(move |(part, target)| {
        Some((part, Readback::Texture(target.as_ref()?.read()?.clone(), only)))
    })
}

fn written(bound: &Bound) -> impl Iterator<Item = (Part, Readback)> {
    bound.iter().filter_map(|(&slot, it)| Some((Part::Written(slot), it.readback.clone()?)))
}

/// As many bytes as the shaders declare, if they declare any.
fn declared(immediates: &[u8], layout: &Layout) -> Option<Vec<u8>> {
    let padded = immediates.iter().copied().chain(std::iter::repeat(0));
    (layout.immediate_size > 0).then(|| padded.take(layout.immediate_size as usize).collect())
}
