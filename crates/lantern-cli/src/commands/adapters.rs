//! `lantern adapters` and `lantern setup`, and the search for adapters that other commands share.

use lantern_drivers::{Adapter, Source, fetch, select, sources};
use lantern_parity::internal::Error;
use lantern_report::{Status, printable};

use crate::arguments::Patience;
use crate::terminal::{note, say, say_json};
use crate::worker::{Request, Worker};

/// What this machine has.
pub(crate) struct Survey {
    pub(crate) found: Vec<Adapter>,
    /// The drivers that are there but do not load.
    pub(crate) broken: Vec<(Source, Error)>,
}

impl Survey {
    /// Loads each driver in a worker of its own, all at once.
    pub(crate) fn take(patience: Patience) -> Self {
        let list = |source: &Source| {
            Worker::new(source, patience)
                .ask::<Vec<Adapter>>(&Request::List(source.clone()), |_| {})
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
        survey
    }

    /// The adapters that `selectors` name, or all.
    pub(crate) fn select(&self, selectors: &[String]) -> Result<Vec<Adapter>, Error> {
        select(&self.found, selectors).map_err(Error::could_not_run)
    }

    /// As [`Self::select`], with a warning for each broken driver.
    pub(crate) fn select_aloud(&self, selectors: &[String]) -> Result<Vec<Adapter>, Error> {
        for (source, error) in &self.broken {
            note(format!("warning: {source}: {error}"));
        }
        self.select(selectors)
    }
}

pub(crate) fn list(json: bool) -> Result<Status, Error> {
    let adapters = Survey::take(Patience::USUAL).select_aloud(&[]);
    if json {
        say_json(&adapters.as_deref().unwrap_or_default())?;
    }
    let adapters = adapters?;
    let width = adapters.iter().map(|adapter| adapter.id.len()).max().unwrap_or_default();
    for Adapter { id, kind, name, driver, .. } in adapters.iter().filter(|_| !json) {
        say(printable(&format!("{id:<width$}  {:<11}  {name}, {driver}", kind.name())));
    }
    Ok(Status::Passed)
}

pub(crate) fn set_up() -> Result<Status, Error> {
    fetch(|line| note(line)).map_err(Error::could_not_run)?;
    list(false)
}
