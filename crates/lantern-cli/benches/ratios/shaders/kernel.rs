//! The compute shaders that are timed, with their inputs.

use std::fs;

use anyhow::{Context, Result};
use serde::Serialize;

use super::case::Case;

/// Invocations along each side of a workgroup.
const WORKGROUP_SIDE: u32 = 16;

/// One dispatch of `main`, which fills its last buffer.
#[derive(Serialize)]
pub(super) struct Kernel {
    pub(super) wgsl: String,
    pub(super) workgroups: [u32; 3],
    /// The name and the contents of each binding of group 0.
    pub(super) buffers: Vec<(&'static str, Vec<f32>)>,
}

impl Kernel {
    pub(super) fn ray_march(side: u32, steps: u32) -> Self {
        let wgsl = with_constant(include_str!("ray_march.wgsl"), "STEPS", steps);
        Self::new(&wgsl, side, side, vec![("depths", vec![0.0; (side * side) as usize])])
    }

    pub(super) fn product(side: u32) -> Self {
        Self::product_by(include_str!("product.wgsl"), side, side)
    }

    /// Of a matrix with `rows` rows and a square one.
    pub(super) fn tiled_product(side: u32, rows: u32) -> Self {
        Self::product_by(include_str!("tiled_product.wgsl"), side, rows)
    }

    fn product_by(wgsl: &str, side: u32, rows: u32) -> Self {
        let (a, b) = (noise(rows * side, 1.0, 1), noise(side * side, 1.0, 2));
        let product = vec![0.0; (rows * side) as usize];
        Self::new(wgsl, side, rows, vec![("a", a), ("b", b), ("c", product)])
    }

    /// With one workgroup for each row.
    pub(super) fn softmax(side: u32, rows: u32) -> Self {
        let (logits, shares) = (noise(rows * side, 4.0, 1), vec![0.0; (rows * side) as usize]);
        Self {
            wgsl: with_constant(include_str!("softmax.wgsl"), "SIDE", side),
            workgroups: [rows, 1, 1],
            buffers: vec![("logits", logits), ("shares", shares)],
        }
    }

    pub(super) fn one_line(side: u32) -> Self {
        let (values, scaled) = (noise(side * side, 1.0, 1), vec![0.0; (side * side) as usize]);
        let buffers = vec![("values", values), ("scaled", scaled)];
        Self::new(include_str!("one_line.wgsl"), side, side, buffers)
    }

    /// With one invocation for each value of the last buffer.
    fn new(wgsl: &str, side: u32, rows: u32, buffers: Vec<(&'static str, Vec<f32>)>) -> Self {
        let workgroups = [side / WORKGROUP_SIDE, rows / WORKGROUP_SIDE, 1];
        Self { wgsl: with_constant(wgsl, "SIDE", side), workgroups, buffers }
    }

    /// How many values its buffers hold.
    pub(super) fn values(&self) -> usize {
        self.buffers.iter().map(|(_, values)| values.len()).sum()
    }

    pub(super) fn case(&self) -> Result<Case> {
        self.case_with("")
    }

    /// A case that holds the last buffer to these values.
    pub(super) fn case_expecting(&self, values: &[f64]) -> Result<Case> {
        let (output, _) = self.buffers.last().context("a kernel has a buffer")?;
        let case = self.case_with(&format!("[expect]\n{output} = 'expected.npy'\n"))?;
        npyz::to_file_1d(case.path("expected.npy"), values.iter().copied())?;
        Ok(case)
    }

    fn case_with(&self, tables: &str) -> Result<Case> {
        let inputs = self.buffers.iter().map(|(name, _)| format!("{name} = '{name}.bin'\n"));
        let inputs: String = inputs.collect();
        let tables = format!("dispatch = {:?}\n[inputs]\n{inputs}{tables}", self.workgroups);
        let case = Case::new(&self.wgsl, None, &tables)?;
        for (name, values) in &self.buffers {
            fs::write(case.path(&format!("{name}.bin")), bytes(values))?;
        }
        Ok(case)
    }
}

/// The same values between `-reach` and `reach` in every run.
fn noise(count: u32, reach: f32, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| reach * (2.0 * random.f32() - 1.0)).collect()
}

pub(super) fn bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// Edits the text, since `wgsl_reflect` must be given the same shader.
pub(super) fn with_constant(wgsl: &str, name: &str, value: u32) -> String {
    let start = format!("const {name} = ");
    let line = wgsl.lines().find(|line| line.starts_with(&start)).expect("the shader declares it");
    wgsl.replace(line, &format!("{start}{value}u;"))
}
