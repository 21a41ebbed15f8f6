//! An adapter whose device lives in a worker.

use std::time::Duration;

use lantern_drivers::Adapter;
use lantern_gpu::{Job, Outputs};
use lantern_parity::internal::{Errand, Error, Halt, Launch, Launcher, Observer, Run, Runner};
use lantern_report::Cause;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Request, Task, Worker};

pub(crate) struct Remote {
    adapter: Adapter,
    worker: Worker,
    /// Hears of the worker's steps.
    pub(crate) observer: Observer,
}

impl Remote {
    /// `worker` is one for the adapter's source, and has no device yet.
    pub(crate) fn new(adapter: Adapter, worker: Worker) -> Self {
        Self { adapter, worker, observer: Observer::default() }
    }

    fn ask<T: DeserializeOwned>(
        &mut self,
        task: Task,
        job: Option<Job>,
    ) -> Result<(T, Outputs), Error> {
        let request = Request::On(self.adapter.clone().into(), task);
        let answer = self.worker.ask_with(&request, job, |progress| self.observer.tell(progress));
        if answer.as_ref().is_err_and(|error| error.cause == Cause::CouldNotRun) {
            // The next request gets a fresh device.
            self.worker.retire();
        }
        answer
    }
}

impl Runner for Remote {
    fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    fn perform(&mut self, errand: Errand) -> Result<Value, Error> {
        self.ask(Task::Errand(errand.into()), None).map(|(answer, _)| answer)
    }
}

impl Launcher for Remote {
    fn id(&self) -> &str {
        &self.adapter.id
    }

    fn subgroup_size(&mut self) -> Result<Option<u32>, Error> {
        self.ask(Task::SubgroupSize, None).map(|(size, _)| size)
    }

    fn launch(&mut self, launch: &Launch, run: Run) -> Result<Outputs, Halt> {
        let (task, job) = (Task::Job { doing: run.doing().into() }, launch.job_for(run));
        let (elapsed, outputs) = self.ask::<Result<Duration, Halt>>(task, Some(job))?;
        Ok(Outputs { elapsed: elapsed?, ..outputs })
    }
}
