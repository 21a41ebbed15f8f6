//! `lantern explain`.

use lantern_parity::internal::{CaseFile, Error, Runner, Settings, open};
use lantern_report::{Status, printable};

use crate::arguments::Explain;
use crate::meter::Meter;
use crate::survey::first_adapter;
use crate::terminal::say;

pub(crate) fn explain(arguments: &Explain) -> Result<Status, Error> {
    let settings = Settings { against: arguments.against.clone(), ..arguments.reading.settings() };
    let file = CaseFile::one(&arguments.case, &settings);
    let mut remote = first_adapter(arguments.adapter.as_deref(), arguments.patience)?;
    let runner = remote.as_mut().map(|remote| remote as &mut dyn Runner);
    let meter = Meter::new(1);
    let text = open(&file, &settings, &meter.observer(&file.name))?.explain(
        &arguments.spot,
        arguments.verbose,
        runner,
    )?;
    drop(meter);
    say(printable(text.trim_end()));
    Ok(Status::Passed)
}
