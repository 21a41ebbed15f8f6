//! An adapter at work, which says what it is about to do so that a watchdog can time it.

use std::time::{Duration, Instant};

use lantern_drivers::{Adapter, Opened};
use lantern_verdict::{Error, Halt, Progress};

use crate::{Gpu, Job, Outputs, Piece};

/// An open device on one adapter.
pub struct Device {
    adapter: Adapter,
    gpu: Gpu,
    observer: Box<dyn Fn(Progress) + Send>,
    share: f32,
    busy: Duration,
}

impl Device {
    /// Loads the adapter's driver in this process. `observer` hears of each step before it starts.
    pub fn open(
        adapter: &Adapter,
        observer: impl Fn(Progress) + Send + 'static,
    ) -> Result<Self, Error> {
        Self::open_among(None, adapter, observer)
    }

    /// The same, without loading the driver again if its adapters are already `listed`.
    pub fn open_among(
        listed: Option<Opened>,
        adapter: &Adapter,
        observer: impl Fn(Progress) + Send + 'static,
    ) -> Result<Self, Error> {
        observer(Progress {
            doing: "opening the adapter".to_owned(),
            in_adapter: true,
            share: 0.0,
        });
        let opened =
            listed.map_or_else(|| adapter.source.open(), Ok).map_err(Error::could_not_run)?;
        let (_, handle) = opened
            .into_iter()
            .find(|(found, _)| found.id == adapter.id)
            .ok_or_else(|| Error::could_not_run(format!("{} is no longer there", adapter.id)))?;
        let mut device = Self {
            adapter: adapter.clone(),
            gpu: Gpu::new(&handle)?,
            observer: Box::new(observer),
            share: 0.0,
            busy: Duration::ZERO,
        };
        device.announce("loading", 0.0);
        Ok(device)
    }

    /// Its adapter.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// Announces work on the CPU, with the share of the case that is done before it.
    pub fn announce(&mut self, doing: &str, share: f32) {
        self.share = share;
        (self.observer)(Progress { doing: doing.to_owned(), in_adapter: false, share });
    }

    /// Does `work` in the adapter.
    pub fn run<T>(
        &mut self,
        doing: &str,
        work: impl FnOnce(&mut Gpu) -> Result<T, crate::Error>,
    ) -> Result<T, Error> {
        (self.observer)(Progress { doing: doing.to_owned(), in_adapter: true, share: self.share });
        let start = Instant::now();
        let result = work(&mut self.gpu);
        self.busy += start.elapsed();
        self.announce(doing, self.share);
        Ok(result?)
    }

    /// Runs a job, unless the adapter refuses it.
    pub fn run_job(&mut self, doing: &str, job: Job) -> Result<Outputs, Halt> {
        Outputs::gather(|receive| self.stream_job(doing, job, receive))
    }

    /// The same, but `receive` gets the outputs piece by piece. The answer is [`Outputs::elapsed`].
    /// The device then frees the job's memory, which the CPU needs for what it does next.
    pub fn stream_job(
        &mut self,
        doing: &str,
        job: Job,
        receive: &mut dyn FnMut(Piece),
    ) -> Result<Duration, Halt> {
        self.run(doing, |gpu| {
            let answer = gpu.stream(job, receive);
            gpu.release();
            match answer {
                Err(error @ crate::Error::Driver(_)) => Err(error),
                answer => Ok(answer.map_err(|refusal| Halt::Refused(refusal.to_string()))),
            }
        })?
    }

    /// The time spent in the adapter since this was last asked.
    pub fn take_busy_time(&mut self) -> Duration {
        std::mem::take(&mut self.busy)
    }
}
