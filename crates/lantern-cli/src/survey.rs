//! Finding this machine's adapters, without loading a driver into this process.

use lantern_drivers::{Adapter, Source, select, skipped_sources, sources};
use lantern_parity::internal::Error;

use crate::arguments::Patience;
use crate::terminal::note;
use crate::worker::{Remote, Request, Worker};

/// What this machine has.
pub(crate) struct Survey {
    found: Vec<Adapter>,
    /// The drivers that are there but do not load.
    pub(crate) broken: Vec<(Source, Error)>,
}

impl Survey {
    /// Loads each driver in a worker of its own, all at once.
    pub(crate) fn take(patience: Patience) -> Self {
        let list = |source: &Source| {
            Worker::new(source, patience)
                .ask::<Vec<Adapter>>(&Request::List(source.clone()), |_| {})
                .map_err(|cause| Error::could_not_run(format!("cannot load {source}: {cause}")))
        };
        let (sources, mut survey) = (sources(), Self { found: Vec::new(), broken: Vec::new() });
        std::thread::scope(|scope| {
            let lists: Vec<_> = sources.iter().map(|source| scope.spawn(|| list(source))).collect();
            for (source, list) in sources.iter().zip(lists) {
                match list.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                    Ok(adapters) => survey.found.extend(adapters),
                    Err(error) => survey.broken.push((source.clone(), error)),
                }
            }
        });
        skipped_sources().iter().for_each(|words| note(format!("note: {words}")));
        survey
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
    let adapter = Survey::take(patience).select_aloud(selector)?.swap_remove(0);
    Ok(Some(Remote::new(adapter, patience)))
}
