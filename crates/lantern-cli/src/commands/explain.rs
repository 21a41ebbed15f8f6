//! `lantern explain`.

use lantern_parity::internal::{self as parity, CaseFile, Error};
use lantern_report::{Status, printable};

use crate::arguments::Explain;
use crate::survey::first_adapter;
use crate::terminal::say;
use crate::worker::{Request, Task};

pub(crate) fn explain(arguments: &Explain) -> Result<Status, Error> {
    let (file, settings) = (CaseFile::new(&arguments.case), arguments.judging.settings());
    let text = match &arguments.adapter {
        Some(selector) => {
            let (adapter, mut worker) = first_adapter(selector, arguments.patience)?;
            let task = Task::Explain { x: arguments.pixel.x, y: arguments.pixel.y };
            worker.ask(&Request::Case { adapter: adapter.into(), file, settings, task }, |_| {})?
        }
        None => parity::explain(&file, &settings, arguments.pixel, None)?,
    };
    say(printable(text.trim_end()));
    Ok(Status::Passed)
}
