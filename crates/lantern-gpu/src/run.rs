//! Running a job.

use std::time::Instant;

use lantern_sampling::Format;

use crate::bindings::Bound;
use crate::layout::{Layout, Supplied};
use crate::pipeline::RenderKey;
use crate::target::{Target, Targets, begin_pass};
use crate::{Bindings, Draw, Entry, Error, Gpu, Job, Outputs, Resource, Shader, Work};

impl Gpu {
    /// Runs `job`, and reads back all that it can have written.
    ///
    /// # Errors
    ///
    /// If the adapter lacks a feature that the job needs, the job passes one of its limits, the
    /// bindings or targets do not fit the shader, or the driver fails.
    pub fn run(&mut self, job: &Job) -> Result<Outputs, Error> {
        let variants = if let Work::Draw(draw) = &job.work { &draw.variants[..] } else { &[] };
        self.uploads.trim(variants.iter().map(|it| &it.bindings).chain([&job.bindings]));
        self.pipelines.trim();
        self.guarded(|gpu| match &job.work {
            Work::Dispatch { entry, workgroups } => gpu.run_dispatch(job, entry, *workgroups),
            Work::Draw(draw) => gpu.run_draw(job, draw),
        })
    }

    /// How many invocations of a compute shader make up a subgroup.
    ///
    /// # Errors
    ///
    /// If the adapter has no subgroups, or the driver fails.
    pub fn subgroup_size(&mut self) -> Result<u32, Error> {
        let entry = Shader::from_wgsl(lantern_shaders::SUBGROUP_SIZE)?.entry("subgroup_size");
        let bindings = Bindings::from([((0, 0), Resource::Buffer(vec![0; 4]))]);
        let outputs =
            self.run(&Job::new(Work::Dispatch { entry, workgroups: [1; 3] }, bindings))?;
        Ok(bytemuck::pod_read_unaligned(&outputs.written[&(0, 0)]))
    }

    fn run_dispatch(
        &mut self,
        job: &Job,
        entry: &Entry,
        [x, y, z]: [u32; 3],
    ) -> Result<Outputs, Error> {
        Error::check_limit(
            "the number of workgroups along one axis",
            x.max(y).max(z).into(),
            "max_compute_workgroups_per_dimension",
            self.device.limits().max_compute_workgroups_per_dimension.into(),
        )?;
        let layout = self.layout(&[entry], Supplied(&[&job.bindings]))?;
        let pipeline = self.compute_pipeline(entry, &layout)?;
        let bound = self.bind(&job.bindings, &layout)?;
        let groups =
            self.bind_groups(&layout, |it| pipeline.get_bind_group_layout(it), &[&bound])?;
        self.submit(&bound, &Targets { colors: Vec::new(), depth: None }, |encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            if let Some(bytes) = immediates(job, &layout) {
                pass.set_immediates(0, &bytes);
            }
            pass.dispatch_workgroups(x, y, z);
        })
    }

    fn run_draw(&mut self, job: &Job, draw: &Draw) -> Result<Outputs, Error> {
        let targets = self.targets(draw)?;
        let (mut shared, mut variants) = (None, Vec::new());
        for variant in &draw.variants {
            let supplied = Supplied(&[&variant.bindings, &job.bindings]);
            let layout = self.layout(&[&draw.vertex, &draw.fragment], supplied)?;
            let pipeline = self.render_pipeline(RenderKey {
                entries: [draw.vertex.clone(), draw.fragment.clone()],
                layout: layout.clone(),
                overrides: variant.overrides.clone(),
                targets: draw.targets.clone(),
                depth: draw.depth.map(|depth| (depth, Format::Depth32Float)),
                samples: 1,
                has_mesh: draw.mesh.is_some(),
            })?;
            let shared = match shared {
                Some(ref shared) => shared,
                None => shared.insert(self.bind(&job.bindings, &layout)?),
            };
            let bound = [&self.bind(&variant.bindings, &layout)?, shared];
            let groups =
                self.bind_groups(&layout, |it| pipeline.get_bind_group_layout(it), &bound)?;
            variants.push((pipeline, groups, immediates(job, &layout)));
        }
        let mesh = draw.mesh.as_ref().map(|mesh| self.kept_mesh(mesh)).transpose()?;

        self.submit(&shared.unwrap_or_default(), &targets, |encoder| {
            let colors: Vec<_> = targets.colors.iter().map(view).collect();
            let mut pass = begin_pass(encoder, &colors, view(&targets.depth));
            pass.set_viewport(0.0, 0.0, draw.viewport[0] as f32, draw.viewport[1] as f32, 0.0, 1.0);
            if let Some([x, y]) = draw.only {
                pass.set_scissor_rect(x, y, 1, 1);
            }
            if let Some(mesh) = &mesh {
                pass.set_vertex_buffer(0, mesh.vertices.slice(..));
                pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            for batch in &draw.batches {
                let (pipeline, groups, immediates) = &variants[batch.variant];
                pass.set_pipeline(pipeline);
                (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
                if let Some(bytes) = immediates {
                    pass.set_immediates(0, bytes);
                }
                match mesh {
                    Some(_) => pass.draw_indexed(batch.vertices.clone(), 0, 0..1),
                    None => pass.draw(batch.vertices.clone(), 0..1),
                }
            }
        })
    }

    /// Runs what `record` records, and reads back the targets and the written resources.
    fn submit(
        &self,
        bound: &Bound,
        Targets { colors, depth }: &Targets,
        record: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<Outputs, Error> {
        let start = Instant::now();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        let written = bound.iter().filter_map(|(&slot, it)| Some((slot, it.readback.as_ref()?)));
        let drawn = colors.iter().chain([depth]).flatten().flat_map(|target| &target.readback);
        drawn.chain(written.clone().map(|(_, it)| it)).for_each(|it| it.copy(&mut encoder));
        self.queue.submit([self.create(Error::Shader, |_| encoder.finish())?]);

        let read = |target: &Option<Target>| {
            target.iter().flat_map(|it| &it.readback).map(|it| it.read(self)).next().transpose()
        };
        let color = |target| read(target).map(Option::unwrap_or_default);
        Ok(Outputs {
            targets: colors.iter().map(color).collect::<Result<_, _>>()?,
            depth: read(depth)?,
            written: written
                .map(|(slot, it)| Ok((slot, it.read(self)?)))
                .collect::<Result<_, _>>()?,
            elapsed: self.wait().map(|()| start.elapsed())?,
        })
    }
}

fn view(target: &Option<Target>) -> Option<&wgpu::TextureView> {
    target.as_ref().map(|target| &target.view)
}

/// As many bytes as the shaders declare, if they declare any.
fn immediates(job: &Job, layout: &Layout) -> Option<Vec<u8>> {
    let padded = job.immediates.iter().copied().chain(std::iter::repeat(0));
    (layout.immediate_size > 0).then(|| padded.take(layout.immediate_size as usize).collect())
}
