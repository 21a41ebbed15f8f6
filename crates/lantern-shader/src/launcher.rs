//! Running a launch on an adapter.

use lantern_gpu::{Device, Outputs, Window};
use lantern_interp::{Output, Values};
use lantern_verdict::{Error, Halt};

use crate::Launch;
use crate::prediction::Actual;

/// What is run of a launch. The default is the shader itself, everywhere.
#[derive(Clone, Copy, Debug, Default)]
pub struct Run {
    /// An index into [`Launch::mutants`], of one that [`Launch::mutated`] accepts.
    pub mutant: Option<usize>,
    /// Some of a fragment shader's pixels, within [`Launch::size`]. Other stages ignore it.
    ///
    /// The targets and the depths that come back hold only these pixels, row by row and tightly
    /// packed, with the values that a whole run gives them. Buffers and storage textures come back
    /// whole, but only the quads that the window touches have written to them.
    pub window: Option<Window>,
    /// Fewer workgroups than a compute shader's launch has.
    pub workgroups: Option<[u32; 3]>,
}

impl Run {
    /// The step's name, in progress and in the message of a time-out.
    pub fn doing(self) -> &'static str {
        if self.mutant.is_some() { "running a mutant" } else { "running the shader" }
    }
}

/// An adapter, in this process or in another.
pub trait Launcher {
    /// The adapter's id.
    fn id(&self) -> &str;

    /// The size of its subgroups, if it has any.
    fn subgroup_size(&mut self) -> Result<Option<u32>, Error>;

    /// Runs `launch`, or what `run` picks of it. The CPU has shown that the run ends.
    fn launch(&mut self, launch: &Launch, run: Run) -> Result<Outputs, Halt>;
}

impl Launcher for Device {
    fn id(&self) -> &str {
        &self.adapter().id
    }

    fn subgroup_size(&mut self) -> Result<Option<u32>, Error> {
        self.run("measuring the subgroups", |gpu| match gpu.subgroup_size() {
            Err(lantern_gpu::Error::Unsupported(_)) => Ok(None),
            size => size.map(Some),
        })
    }

    fn launch(&mut self, launch: &Launch, run: Run) -> Result<Outputs, Halt> {
        self.run_job(run.doing(), launch.job_for(run))
    }
}

impl Launch {
    /// The subgroup size of `launcher`, if the result depends on it.
    pub fn subgroup_size_on(
        &self,
        launcher: Option<&mut (dyn Launcher + '_)>,
    ) -> Result<Option<u32>, Error> {
        launcher
            .filter(|_| self.program().uses_subgroups())
            .map_or(Ok(None), Launcher::subgroup_size)
    }

    /// What an adapter returned, as values in the order of the CPU's.
    pub(crate) fn actual(&self, plain: &Values, returned: &Outputs) -> Result<Actual, Error> {
        let decode = |output: &Output| {
            let values = self.decode(output, returned);
            values
                .filter(|values| values.len() == output.values.len())
                .ok_or_else(|| self.cut_short(output))
        };
        plain.outputs.iter().map(decode).collect::<Result<_, _>>().map(Actual)
    }

    pub(crate) fn cut_short(&self, output: &Output) -> Error {
        Error::could_not_run(format!(
            "the adapter did not return all of `{}`",
            self.output_name(output)
        ))
    }

    /// One run, for a command that cannot go on without it.
    pub(crate) fn run_once(
        &self,
        plain: &Values,
        launcher: &mut dyn Launcher,
    ) -> Result<Actual, Error> {
        match launcher.launch(self, Run::default()) {
            Ok(returned) => self.actual(plain, &returned),
            Err(Halt::Failed(error)) => Err(error),
            Err(Halt::Refused(why)) => {
                Err(Error::could_not_run(format!("{}: {why}", launcher.id())))
            }
        }
    }
}
