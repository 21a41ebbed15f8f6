//! `lantern render`.

use lantern_parity::internal::{CaseFile, Error, draw};
use lantern_report::Status;

use crate::arguments::Render;
use crate::survey::first_adapter;
use crate::terminal::note;
use crate::worker::{Request, Task};

pub(crate) fn render(arguments: &Render) -> Result<Status, Error> {
    let (file, settings) = (CaseFile::new(&arguments.case), arguments.judging.settings());
    let warnings = match &arguments.adapter {
        Some(selector) => {
            let (adapter, mut worker) = first_adapter(selector, arguments.patience)?;
            let task = Task::Render { out: arguments.out.clone() };
            worker.ask(&Request::Case { adapter: adapter.into(), file, settings, task }, |_| {})?
        }
        None => draw(&file, &settings, None, &arguments.out)?,
    };
    warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
    Ok(Status::Passed)
}
