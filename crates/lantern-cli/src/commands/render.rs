//! `lantern render`.

use lantern_parity::internal::{CaseFile, Error, Runner, open};
use lantern_report::Status;

use crate::arguments::Render;
use crate::meter::Meter;
use crate::survey::first_adapter;
use crate::terminal::note;

pub(crate) fn render(arguments: &Render) -> Result<Status, Error> {
    let settings = arguments.reading.settings();
    let file = CaseFile::one(&arguments.case, &settings);
    let mut remote = first_adapter(arguments.adapter.as_deref(), arguments.patience)?;
    let runner = remote.as_mut().map(|remote| remote as &mut dyn Runner);
    let meter = Meter::new(1);
    let warnings =
        open(&file, &settings, &meter.observer(&file.name))?.render(runner, &arguments.out)?;
    drop(meter);
    warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
    Ok(Status::Passed)
}
