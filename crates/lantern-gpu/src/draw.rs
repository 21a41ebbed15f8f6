//! Drawing a scene.

use std::time::{Duration, Instant};

use lantern_core::{Geometry, Picture, Pixel, Scene};

use crate::pipeline::target_format;
use crate::target::{Target, TargetSpec};
use crate::{Error, Gpu, Program};

/// A picture from an adapter.
#[derive(Debug)]
pub struct Drawn {
    /// What came back.
    pub picture: Picture,
    /// From recording the draw to the end of readback. A software adapter compiles on the first
    /// draw with each pipeline, so only a second draw is free of that.
    pub elapsed: Duration,
}

impl Gpu {
    /// Draws `scene` and reads it back.
    ///
    /// # Errors
    ///
    /// If the scene passes one of the adapter's limits, the WGSL is refused, or the driver fails.
    pub fn draw(&mut self, scene: &Scene, program: &Program) -> Result<Drawn, Error> {
        let (bytes, elapsed) = self.guarded(|gpu| gpu.capture(scene, program, None))?;
        let picture = Picture::from_bytes(scene.size, bytes)
            .ok_or_else(|| Error::driver("short readback"))?;
        Ok(Drawn { picture, elapsed })
    }

    /// The bytes of the picture or, for a probe, of one step at one pixel.
    pub(crate) fn capture(
        &mut self,
        scene: &Scene,
        program: &Program,
        probe: Option<(Pixel, u32)>,
    ) -> Result<(Vec<u8>, Duration), Error> {
        let target = self.target(TargetSpec {
            size: scene.size,
            format: target_format(program, probe.is_some()),
            has_depth: matches!(scene.geometry, Geometry::Model(_)),
            only: probe.map(|(pixel, _)| pixel),
        })?;
        let scene_group = self.scene_group(scene, program, probe.map_or(0, |(_, step)| step));
        let mut materials = Vec::new();
        for material in &scene.materials {
            let pipeline = self.pipeline(scene, material, program, probe.is_some())?;
            materials.push((pipeline, self.material_group(scene, material, program)?));
        }
        let upload = |mesh| Ok((mesh, self.uploads.mesh((&self.device, &self.queue), mesh)?));
        let mesh = scene.geometry.mesh().map(upload).transpose()?;

        let start = Instant::now();
        let bytes = target.capture((&self.device, &self.queue), |pass| {
            let select = |pass: &mut wgpu::RenderPass, material: u32| {
                let (pipeline, group) = &materials[material as usize];
                pass.set_pipeline(pipeline);
                pass.set_bind_group(1, group, &[]);
            };
            pass.set_bind_group(0, &scene_group, &[]);
            let Some((mesh, buffers)) = &mesh else {
                select(pass, 0);
                return pass.draw(0..3, 0..1);
            };
            pass.set_vertex_buffer(0, buffers.vertices.slice(..));
            pass.set_index_buffer(buffers.indices.slice(..), wgpu::IndexFormat::Uint32);
            let mut first = 0;
            for run in mesh.triangles.chunk_by(|a, b| a.material == b.material) {
                let end = first + 3 * run.len() as u32;
                select(pass, run[0].material);
                pass.draw_indexed(first..end, 0, 0..1);
                first = end;
            }
        })?;
        Ok((bytes, start.elapsed()))
    }

    /// The last target if it fits, or else a new one.
    pub(crate) fn target(&mut self, spec: TargetSpec) -> Result<Target, Error> {
        let target = match self.target.take().filter(|target| target.spec == spec) {
            Some(target) => target,
            None => Target::new(&self.device, spec)?,
        };
        Ok(self.target.insert(target).clone())
    }
}
