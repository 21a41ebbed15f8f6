//! `lantern adapters` and `lantern setup`.

use lantern_drivers::{Adapter, fetch};
use lantern_parity::internal::Error;
use lantern_report::{Status, printable};

use crate::arguments::Patience;
use crate::survey::Survey;
use crate::terminal::{note, say, say_json};

pub(crate) fn list(json: bool) -> Result<Status, Error> {
    let adapters = Survey::take(Patience::USUAL).select_aloud("all");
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
