//! A scene as a job.

use std::sync::LazyLock;
use std::time::Duration;

use lantern_core::{
    ColorSpace, Conventions, Filter, Geometry, Map, Material, Mesh, MipRule, Pass, Picture, Pixel,
    Scene, Size, SrgbDecode, Texture, Wrap, srgb,
};
use lantern_sampling::{self as sampling, Compare, Format, Sampler};

use crate::uniforms::Words;
use crate::{
    Batch, Bindings, Draw, Error, Gpu, Job, Program, Resource, Shader, Term, Variant, Window, Work,
};

/// Past this many, the kept passes are dropped, so that memory does not grow with the suite.
const KEPT: usize = 32;

/// What is bound where a material has no map.
static NO_MAP: LazyLock<Map> = LazyLock::new(|| {
    Map::new(Texture::new(Picture::blank(Size::new(1, 1)), MipRule::DropOdd), Filter::Nearest)
});

/// A picture from an adapter.
#[derive(Debug)]
pub struct Drawn {
    /// What came back.
    pub picture: Picture,
    /// See [`Outputs::elapsed`](crate::Outputs::elapsed).
    pub elapsed: Duration,
}

impl Gpu {
    /// Draws `scene` and reads it back.
    ///
    /// # Errors
    ///
    /// As [`Self::run`].
    pub fn draw(&mut self, scene: &Scene, program: &Program) -> Result<Drawn, Error> {
        let job = self.scene_job(scene, program, None)?;
        let mut outputs = self.run(&job)?;
        let picture = Picture::from_bytes(scene.size, outputs.targets.remove(0))
            .ok_or_else(|| Error::driver("short readback"))?;
        Ok(Drawn { picture, elapsed: outputs.elapsed })
    }

    /// The job that draws the picture or, for a probe, one step at one pixel.
    pub fn scene_job(
        &mut self,
        scene: &Scene,
        program: &Program,
        probe: Option<(Pixel, u32)>,
    ) -> Result<Job, Error> {
        let (shader, mesh) = (self.pass(program, scene.pass)?, scene.geometry.mesh());
        let (vertex, shape) =
            if mesh.is_some() { ("place", "triangle") } else { ("cover", "flat") };
        let (purpose, format) = match probe {
            // GL has no float target, so a probe gives bits.
            Some(_) => ("probe", Format::Rgba32Uint),
            None if program.is_integer() => ("draw", Format::Rgba8Uint),
            None => ("draw", Format::Rgba8Unorm),
        };
        let (vertex, fragment) = (shader.entry(vertex), shader.entry(format!("{purpose}_{shape}")));
        let size = [scene.size.width, scene.size.height];
        let flat = Draw::new(vertex, fragment, size, vec![Some(format)]);
        let variant = |material| Variant {
            overrides: overrides(scene, material, program, probe.is_some()),
            bindings: material_bindings(scene, material, program),
        };
        let draw = Draw {
            only: probe.map(|(pixel, _)| Window { origin: [pixel.x, pixel.y], size: [1, 1] }),

            mesh: mesh.cloned(),
            variants: scene.materials.iter().map(variant).collect(),
            batches: mesh.map_or(flat.batches, |mesh| batches(mesh)),
            ..flat
        };
        let draw = if matches!(scene.geometry, Geometry::Model(_)) {
            draw.testing_depth(Compare::LessEqual)
        } else {
            draw
        };
        let step = probe.map_or(0, |(_, step)| step);
        Ok(Job::new(Work::Draw(draw), scene_bindings(scene, program, step)))
    }

    fn pass(&mut self, program: &Program, pass: Pass) -> Result<Shader, Error> {
        let key = (program.clone(), pass);
        if let Some(shader) = self.passes.get(&key) {
            return Ok(shader.clone());
        }
        if self.passes.len() >= KEPT {
            self.passes.clear();
        }
        let shader = Shader::from_wgsl(&program.source(pass))?;
        Ok(self.passes.entry(key).or_insert(shader).clone())
    }
}

/// Each run of triangles with one material.
fn batches(mesh: &Mesh) -> Vec<Batch> {
    let runs = mesh.triangles.chunk_by(|a, b| a.material == b.material);
    runs.scan(0, |end, run| {
        let first = std::mem::replace(end, *end + 3 * run.len() as u32);
        Some(Batch { vertices: first..*end, variant: run[0].material as usize })
    })
    .collect()
}

fn scene_bindings(scene: &Scene, program: &Program, probe: u32) -> Bindings {
    let tables = srgb::TABLES.decoded.iter().chain(&srgb::TABLES.thresholds);
    let buffers = [
        Words::new(program).scene(scene, probe),
        Words::new(program).lights(scene),
        tables.map(|light| light.to_bits()).collect(),
    ];
    group(0, buffers.iter().map(|words| buffer(words)))
}

fn material_bindings(scene: &Scene, material: &Material, program: &Program) -> Bindings {
    let uniform = buffer(&Words::new(program).material(scene, material));
    let maps = material.maps.iter().flat_map(|map| {
        let map = map.as_ref().filter(|_| !program.is_integer()).unwrap_or(&NO_MAP);
        let format = match (map.color_space, scene.conventions.srgb_decode) {
            (ColorSpace::Srgb, SrgbDecode::BeforeFiltering) => Format::Rgba8UnormSrgb,
            _ => Format::Rgba8Unorm,
        };
        [Resource::Map(map.texture.clone(), format), Resource::Sampler(sampler_of(map))]
    });
    // The integer twin reads every level of every map from one buffer.
    let texels = program.is_integer().then(|| {
        let maps = material.maps.iter().flatten().chain([&*NO_MAP]);
        let levels = maps.flat_map(|map| map.texture.levels());
        Resource::Buffer(levels.map(|level| level.bytes()).collect::<Vec<_>>().concat().into())
    });
    group(1, [uniform].into_iter().chain(maps).chain(texels))
}

fn group(group: u32, resources: impl Iterator<Item = Resource>) -> Bindings {
    (0..).map(|binding| (group, binding)).zip(resources).collect()
}

fn buffer(words: &[u32]) -> Resource {
    Resource::Buffer(bytes::Bytes::copy_from_slice(bytemuck::cast_slice(words)))
}

/// The sampler through which the float passes read `map`.
pub fn sampler_of(map: &Map) -> Sampler {
    let filter = sampling::Filter::linear_if;
    let [u, v] = map.wrap;
    Sampler {
        magnify: filter(map.magnify_bilinear),
        minify: filter(map.filter.is_bilinear()),
        mip: filter(map.filter.blends_mips()),
        address: [u, v, Wrap::Clamp],
        // A clamp of 0 would make every pixel a magnified one; ¼ still rounds to level 0.
        lod_clamp: [0.0, if map.filter.uses_mips() { 32.0 } else { 0.25 }],
        compare: None,
    }
}

fn overrides(
    scene: &Scene,
    material: &Material,
    program: &Program,
    probing: bool,
) -> Vec<(&'static str, u32)> {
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
