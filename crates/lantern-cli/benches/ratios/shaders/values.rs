//! The interpreter's plain values, against another interpreter and against a compiler.

use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use lantern_gpu::{Job, Shader};
use lantern_interp::{Entry, Inputs, Options, Program, Resource, Rules, Work};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use serde::Deserialize;

use super::kernel::{Kernel, bytes};
use crate::passes::open;
use crate::process::npm_package;
use crate::ratio::{Goal, row, time};

/// What `peer.mjs` prints.
#[derive(Deserialize)]
struct PeerRun {
    seconds: f64,
    output: Vec<f32>,
}

/// The kernels are small here, since the peer is slow.
pub(crate) fn against_peer() -> Result<()> {
    let folder = npm_package("wgsl_reflect", "1")?;
    let (script, input) = (folder.join("peer.mjs"), tempfile::NamedTempFile::new()?);
    fs::write(&script, include_str!("peer.mjs"))?;
    for (name, kernel) in
        [("a ray march", Kernel::ray_march(32, 48)), ("a matrix product", Kernel::product(64))]
    {
        fs::write(&input, serde_json::to_vec(&kernel)?)?;
        let plain = Plain::new(&kernel)?;
        row(&format!("plain values of {name} / wgsl_reflect"), Goal::new(0.02, 0.01), 3, || {
            let printed = Command::new("node").arg(&script).arg(input.path()).output()?;
            ensure!(printed.status.success(), "{}", String::from_utf8_lossy(&printed.stderr));
            let PeerRun { seconds, output } = serde_json::from_slice(&printed.stdout)?;
            Ok([plain.time_for(&output)?, Duration::from_secs_f64(seconds)])
        })?;
    }
    Ok(())
}

pub(crate) fn against_swiftshader() -> Result<()> {
    let mut gpu = open("swiftshader")?;
    for (name, kernel) in
        [("a ray march", Kernel::ray_march(512, 48)), ("a matrix product", Kernel::product(256))]
    {
        let buffer = |(binding, (_, values)): (u32, &(_, Vec<f32>))| {
            ((0, binding), lantern_gpu::Resource::Buffer(bytes(values).into()))
        };
        let entry = Shader::from_wgsl(&kernel.wgsl)?.entry("main");
        let work = lantern_gpu::Work::Dispatch { entry, workgroups: kernel.workgroups };
        let (job, plain) = (
            Job::new(work, (0..).zip(&kernel.buffers).map(buffer).collect()),
            Plain::new(&kernel)?,
        );
        row(&format!("plain values of {name} / SwiftShader"), Goal::new(10.0, 3.0), 7, || {
            let outputs = gpu.run(&job)?;
            let words = outputs.written.values().flat_map(|bytes| bytes.as_chunks().0);
            let output: Vec<_> = words.map(|&word| f32::from_le_bytes(word)).collect();
            Ok([plain.time_for(&output)?, outputs.elapsed])
        })?;
    }
    Ok(())
}

/// A kernel, compiled for the interpreter.
struct Plain {
    program: Program,
    inputs: Inputs,
}

impl Plain {
    fn new(kernel: &Kernel) -> Result<Self> {
        let module = naga::front::wgsl::parse_str(&kernel.wgsl)?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
        let buffers = module.global_variables.iter().filter_map(|(handle, global)| {
            let (_, values) = &kernel.buffers[global.binding?.binding as usize];
            Some((handle, Resource::Buffer(bytes(values).into())))
        });
        let work = Work::Dispatch { workgroups: kernel.workgroups, subgroup_size: 4 };
        let program = Program::compile(&module, &info, Entry::Point(0), Rules::Wgsl)?;
        Ok(Self { program, inputs: Inputs { resources: buffers.collect(), work } })
    }

    /// The time of one run, if it computes what the other side did.
    fn time_for(&self, theirs: &[f32]) -> Result<Duration> {
        let run = || self.program.values(&self.inputs, &Options::default());
        let ours = run()?.outputs.remove(0).values;
        let agreeing = ours
            .iter()
            .zip(theirs)
            .filter(|&(ours, &theirs)| (ours - f64::from(theirs)).abs() < 0.01);
        // A ray that grazes a surface may go either way.
        ensure!(
            100 * agreeing.count() >= 99 * ours.len(),
            "the two sides compute different values"
        );
        Ok(time(run))
    }
}
