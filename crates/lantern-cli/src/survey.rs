//! Finding this machine's adapters, without loading a driver into this process.

use lantern_drivers::{Adapter, Source, likely_sources, select, skipped_sources, sources};
use lantern_parity::internal::Error;

use crate::arguments::Patience;
use crate::terminal::note;
use crate::worker::{Remote, Request, Worker};

/// What this machine has, as far as that was asked.
pub(crate) struct Survey {
    found: Vec<Adapter>,
    /// The drivers that are there but do not load.
    pub(crate) broken: Vec<(Source, Error)>,
    /// Those that listed the adapters, and so have their drivers loaded.
    workers: Vec<Worker>,
    patience: Patience,
}

impl Survey {
    /// Looks for what `selectors` name: where it is likely to be, and else everywhere.
    pub(crate) fn take(selectors: &[String], patience: Patience) -> Self {
        let mut survey =
            Self { found: Vec::new(), broken: Vec::new(), workers: Vec::new(), patience };
        let likely = likely_sources(selectors);
        survey.load(&likely);
        if select(&survey.found, selectors).is_err() {
            survey.load(&Vec::from_iter(sources().into_iter().filter(|it| !likely.contains(it))));
        }
        skipped_sources().iter().for_each(|words| note(format!("note: {words}")));
        survey
    }

    /// Loads each driver in a worker of its own, all at once.
    fn load(&mut self, sources: &[Source]) {
        let patience = self.patience;
        let list = |source: &Source| {
            let mut worker = Worker::new(source, patience);
            match worker.ask::<Vec<Adapter>>(&Request::List(source.clone()), |_| {}) {
                Ok(adapters) => Ok((adapters, worker)),
                Err(cause) => Err(Error::could_not_run(format!("cannot load {source}: {cause}"))),
            }
        };
        std::thread::scope(|scope| {
            let lists: Vec<_> = sources.iter().map(|source| scope.spawn(|| list(source))).collect();
            for (source, list) in sources.iter().zip(lists) {
                match list.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                    Ok((adapters, worker)) => {
                        self.found.extend(adapters);
                        self.workers.push(worker);
                    }
                    Err(error) => self.broken.push((source.clone(), error)),
                }
            }
        });
    }

    /// Gives each adapter a worker: the one that listed it, if that is free. The rest end.
    pub(crate) fn remotes(&mut self, adapters: &[Adapter]) -> Vec<Remote> {
        let mut free = std::mem::take(&mut self.workers);
        let remote = |adapter: &Adapter| {
            let worker = match free.iter().position(|it| *it.source() == adapter.source) {
                Some(index) => free.swap_remove(index),
                None => Worker::new(&adapter.source, self.patience),
            };
            Remote::new(adapter.clone(), worker)
        };
        adapters.iter().map(remote).collect()
    }

    /// The adapters that `selector` names, of which there is at least one.
    pub(crate) fn select(&self, selector: &str) -> Result<Vec<Adapter>, Error> {
        let named = self.found.iter().filter(|adapter| adapter.matches(selector));
        named
            .filter_map(Adapter::unfitness)
            .for_each(|why| note(format!("note: {why}, and is skipped")));
        select(&self.found, &[selector.to_owned()])
    }

    /// As [`Self::select`], with a warning for each broken driver.
    pub(crate) fn select_aloud(&self, selector: &str) -> Result<Vec<Adapter>, Error> {
        self.broken.iter().for_each(|(_, error)| note(format!("warning: {error}")));
        self.select(selector)
    }
}

/// The first adapter that `selector` names, if there is a selector.
pub(crate) fn first_adapter(
    selector: Option<&str>,
    patience: Patience,
) -> Result<Option<Remote>, Error> {
    let Some(selector) = selector else { return Ok(None) };
    let mut survey = Survey::take(&[selector.to_owned()], patience);
    let adapters = survey.select_aloud(selector)?;
    Ok(survey.remotes(&adapters[..1]).pop())
}
