//! An adapter whose device lives in a worker.

use lantern_drivers::Adapter;
use lantern_parity::internal::{Errand, Error, Observer, Runner};
use lantern_report::Cause;
use serde_json::Value;

use super::{Request, Worker};
use crate::arguments::Patience;

pub(crate) struct Remote {
    adapter: Adapter,
    worker: Worker,
    /// Hears of the worker's steps.
    pub(crate) observer: Observer,
}

impl Remote {
    pub(crate) fn new(adapter: Adapter, patience: Patience) -> Self {
        let worker = Worker::new(&adapter.source, patience);
        Self { adapter, worker, observer: Observer::default() }
    }
}

impl Runner for Remote {
    fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    fn perform(&mut self, errand: Errand) -> Result<Value, Error> {
        let (adapter, errand) = (self.adapter.clone().into(), errand.into());
        let request = Request::Case { adapter, errand };
        let answer = self.worker.ask(&request, |progress| self.observer.tell(progress));
        if answer.as_ref().is_err_and(|error| error.cause == Cause::CouldNotRun) {
            // The next request gets a fresh device.
            self.worker.retire();
        }
        answer
    }
}
