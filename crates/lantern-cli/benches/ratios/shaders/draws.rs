//! A whole draw of 100,000 triangles, held to the goals of a ray march.

use std::fs;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use itertools::iproduct;
use lantern_interp::Options;
use lantern_sampling::{Compare, DepthTest};
use lantern_shader::{Description, Draw, File, Launch};
use lantern_source::Request;

use super::case::Case;
use super::kernel::bytes;
use super::{memory, verdicts};
use crate::passes::open;
use crate::ratio::{Goal, row, time};

const SUBJECT: &str = "a draw of 100,000 triangles at 1920×1080";
const SIZE: [u32; 2] = [1920, 1080];
/// Of the grid's cells, each of which is two triangles.
const COLUMNS: u32 = 250;
const ROWS: u32 = 200;

const WGSL: &str = include_str!("hills.wgsl");
const INPUTS: &str = "position = { file = 'vertices.bin', stride = 24 }
    normal = { file = 'vertices.bin', stride = 24, offset = 12 }
    ground = { pattern = 'detail', size = [256, 256] }
    ground_sampler = { filter = 'trilinear', wrap = 'repeat' }";

pub(crate) fn verdict() -> Result<()> {
    let keys = "vertex = 'place'\nindices = 'indices.bin'\ndepth = 'less'";
    let case = Case::new(WGSL, Some(SIZE), &format!("{keys}\n[inputs]\n{INPUTS}"))?;
    fs::write(case.path("vertices.bin"), vertices())?;
    fs::write(case.path("indices.bin"), indices())?;
    verdicts::over_plain_run(SUBJECT, 6.0, &case)?;
    memory::for_a_picture(SUBJECT, &case)
}

/// The CPU's time takes in the vertex shader and the rasteriser, and the compiling of both shaders.
pub(crate) fn against_swiftshader() -> Result<()> {
    let files = vec![lantern_source::File::new("hills.wgsl", WGSL)];
    let shader = lantern_source::load(&Request { files, ..Request::default() });
    let shader = shader.map_err(|it| anyhow!("{it}"))?;
    let mut draw = Draw::new(Arc::new(shader.clone()), Some("place".into()));
    draw.indices = Some("indices.bin".into());
    draw.state.depth = Some(DepthTest { compare: Compare::Less, writes: true });
    let description = Description {
        entry: Some("shade".into()),
        size: Some(SIZE),
        inputs: toml::from_str(INPUTS)?,
        draw: Some(Arc::new(draw)),
        ..Description::default()
    };
    let (vertices, indices) = (vertices(), indices());
    let file = |name: &str| {
        Ok(File::Raw(if name == "indices.bin" { &indices } else { &vertices }.clone()))
    };
    let plain = || {
        let launch = Launch::new(&shader, &description, &file).map_err(|it| anyhow!(it.message))?;
        let values = launch.values(&Options::default()).map_err(|it| anyhow!(it.message))?;
        Ok::<_, anyhow::Error>((launch, values))
    };
    let ((launch, values), mut gpu) = (plain()?, open("swiftshader")?);
    row(&format!("plain values of {SUBJECT} / SwiftShader"), Goal::new(10.0, 3.0), 7, || {
        let outputs = gpu.run(&launch.job())?;
        let pairs = values.outputs[0].values.iter().zip(&outputs.targets[0]);
        let agreeing =
            pairs.filter(|&(ours, &theirs)| (ours - f64::from(theirs) / 255.0).abs() < 0.02);
        ensure!(
            100 * agreeing.count() >= 99 * outputs.targets[0].len(),
            "the two sides draw different pictures"
        );
        Ok([time(plain), outputs.elapsed])
    })
}

/// Each has a position and a normal.
fn vertices() -> Vec<u8> {
    let vertex = |(row, column): (u32, u32)| {
        let (x, z) =
            (8.4 * column as f32 / COLUMNS as f32 - 4.2, 4.8 * row as f32 / ROWS as f32 - 1.8);
        let [(sine_x, cosine_x), (sine_z, cosine_z)] = [3.0 * x, 4.0 * z].map(f32::sin_cos);
        [x, 0.25 * sine_x * sine_z, z, -0.75 * cosine_x * sine_z, 1.0, -sine_x * cosine_z]
    };
    bytes(&Vec::from_iter(iproduct!(0..=ROWS, 0..=COLUMNS).flat_map(vertex)))
}

fn indices() -> Vec<u8> {
    let cell = |(row, column)| {
        [0, COLUMNS + 1, 1, 1, COLUMNS + 1, COLUMNS + 2].map(|it| row * (COLUMNS + 1) + column + it)
    };
    iproduct!(0..ROWS, 0..COLUMNS).flat_map(cell).flat_map(u32::to_le_bytes).collect()
}
