//! What an adapter is asked to run, and what it answers.
//!
//! A module cannot be sent to another process, so the adapter's side loads the case again.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use lantern_gpu::Outputs;
use lantern_image::sha256_hex;
use lantern_interp::Values;
use lantern_shader::Launch;
use serde::{Deserialize, Serialize};

use super::findings::Loaded;
use super::reference::Actual;
use crate::case::ShaderCase;
use crate::runner::{Runner, Task};
use crate::{CaseFile, Device, Error, Settings};

/// Runs that the CPU has shown to end.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Order {
    /// For each run, the index of a mutant, or none for the shader itself.
    runs: Vec<Option<usize>>,
    /// Of the source that the CPU ran.
    source_sha256: String,
}

/// What one run wrote, or why the adapter cannot do it.
pub(super) type Answer = Result<Written, Refusal>;

/// The adapter lacks a feature, has a lower limit, or cannot compile the shader.
#[derive(Serialize, Deserialize)]
pub(crate) struct Refusal(pub(super) String);

/// [`Outputs`], in a form that JSON carries quickly.
#[derive(Serialize, Deserialize)]
pub(crate) struct Written {
    targets: Vec<String>,
    depth: Option<String>,
    variables: Vec<((u32, u32), String)>,
    pub(super) elapsed: Duration,
}

/// An adapter, at work on one case.
pub(super) struct Client<'a, 'r> {
    pub(super) loaded: &'a Loaded<'a>,
    pub(super) runner: &'a mut (dyn Runner + 'r),
}

impl Client<'_, '_> {
    /// The adapter's subgroup size, if the shader depends on it and the adapter has one.
    pub(super) fn subgroup_size(&mut self) -> Result<Option<u32>, Error> {
        match self.loaded.case.launch.program().uses_subgroups() {
            true => self.runner.ask(self.loaded.file, self.loaded.settings, Task::SubgroupSize),
            false => Ok(None),
        }
    }

    pub(super) fn run(&mut self, runs: Vec<Option<usize>>) -> Result<Vec<Answer>, Error> {
        let order = Order { runs, source_sha256: source_sha256(&self.loaded.case) };
        self.runner.ask(self.loaded.file, self.loaded.settings, Task::RunShader(order))
    }

    /// One run of the shader itself, for a command that cannot go on without it.
    pub(super) fn run_once(&mut self, reference: &Values) -> Result<Actual, Error> {
        let answer = self.run(vec![None])?.swap_remove(0);
        let id = &self.runner.adapter().id;
        let written =
            answer.map_err(|Refusal(why)| Error::could_not_run(format!("{id}: {why}")))?;
        written.decode(&self.loaded.case.launch, reference)
    }
}

impl Order {
    pub(crate) fn carry_out(
        &self,
        file: &CaseFile,
        settings: &Settings,
        device: &mut Device,
    ) -> Result<Vec<Result<Written, Refusal>>, Error> {
        let case = ShaderCase::load(file, settings)?;
        if source_sha256(&case) != self.source_sha256 {
            return Err(Error::bad_input("the shader's source changed while it was being judged"));
        }
        let has_mutants = self.runs.iter().any(Option::is_some);
        let mutants = if has_mutants { case.launch.mutants() } else { Vec::new() };
        let job = case.launch.job();
        let run = |run: &Option<usize>| {
            let mutant = run.and_then(|index| mutants.get(index));
            let mutated = mutant.and_then(|it| case.launch.mutated(it)).map(|it| it.job());
            let doing = if mutant.is_some() { "running a mutant" } else { "running the shader" };
            device.run(doing, |gpu| match gpu.run(mutated.as_ref().unwrap_or(&job)) {
                Ok(outputs) => Ok(Ok(Written::from(outputs))),
                Err(error @ lantern_gpu::Error::Driver(_)) => Err(error),
                Err(refusal) => Ok(Err(Refusal(refusal.to_string()))),
            })
        };
        self.runs.iter().map(run).collect()
    }
}

pub(crate) fn subgroup_size(device: &mut Device) -> Result<Option<u32>, Error> {
    device.run("measuring the subgroups", |gpu| match gpu.subgroup_size() {
        Err(lantern_gpu::Error::Unsupported(_)) => Ok(None),
        size => size.map(Some),
    })
}

impl From<Outputs> for Written {
    fn from(Outputs { targets, depth, written, elapsed }: Outputs) -> Self {
        let text = |bytes| BASE64_STANDARD.encode(bytes);
        Self {
            targets: targets.into_iter().map(text).collect(),
            depth: depth.map(text),
            variables: written.into_iter().map(|(slot, bytes)| (slot, text(bytes))).collect(),
            elapsed,
        }
    }
}

impl Written {
    /// Its values, in the order of the reference's.
    pub(super) fn decode(self, launch: &Launch, reference: &Values) -> Result<Actual, Error> {
        let bytes = |text: String| BASE64_STANDARD.decode(text).unwrap_or_default();
        let outputs = Outputs {
            targets: self.targets.into_iter().map(bytes).collect(),
            depth: self.depth.map(bytes),
            written: self.variables.into_iter().map(|(slot, text)| (slot, bytes(text))).collect(),
            elapsed: self.elapsed,
        };
        let decode = |output: &lantern_interp::Output| {
            let values = launch.decode(output, &outputs);
            values.filter(|values| values.len() == output.values.len()).ok_or_else(|| {
                let name = launch.output_name(output);
                Error::could_not_run(format!("the adapter did not return all of `{name}`"))
            })
        };
        reference.outputs.iter().map(decode).collect()
    }
}

fn source_sha256(case: &ShaderCase) -> String {
    sha256_hex(case.shader.files().iter().map(|file| file.text()).collect::<String>().as_bytes())
}
