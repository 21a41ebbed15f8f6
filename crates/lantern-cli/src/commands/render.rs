//! `lantern render`.

use std::path::Path;

use lantern_compare::encode_png;
use lantern_parity::internal::{CaseFile, Device, Error, Settings, draw};
use lantern_report::{Status, write_whole};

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
        None => render_to(&arguments.out, &file, &settings, None)?,
    };
    warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
    Ok(Status::Passed)
}

/// Writes a case's picture, and gives the case's warnings.
pub(crate) fn render_to(
    out: &Path,
    file: &CaseFile,
    settings: &Settings,
    device: Option<&mut Device>,
) -> Result<Vec<String>, Error> {
    let (picture, warnings) = draw(file, settings, device)?;
    write_whole(out, &encode_png(picture.size().width, picture.size().height, picture.bytes()))?;
    Ok(warnings)
}
