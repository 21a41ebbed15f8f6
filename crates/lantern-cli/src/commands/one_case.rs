//! `lantern render`, `lantern check` and `lantern explain`.

use std::path::Path;

use lantern_compare::encode_png;
use lantern_parity::internal::{
    self as parity, CaseFile, Device, Error, Settings, read_picture, write_whole,
};
use lantern_report::{Report, Selection, Status, details, prepare_folder, printable};
use lantern_verdict::fault_names;
use serde::de::DeserializeOwned;

use super::adapters::Survey;
use crate::arguments::{Check, Explain, Patience, Render};
use crate::terminal::{note, say, say_json, table_of};
use crate::worker::{Request, Task, Worker};

pub(crate) fn render(arguments: &Render) -> Result<Status, Error> {
    let (file, settings, out) =
        (CaseFile::new(&arguments.case), arguments.judging.settings(), &arguments.out);
    let warnings = match &arguments.adapter {
        Some(selector) => on_adapter(
            selector,
            arguments.patience,
            file,
            settings,
            Task::Render { out: out.clone() },
        )?,
        None => render_to(out, &file, &settings, None)?,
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
    let (picture, warnings) = parity::draw(file, settings, device)?;
    write_whole(out, &encode_png(picture.size().width, picture.size().height, picture.bytes()))?;
    Ok(warnings)
}

pub(crate) fn check(arguments: &Check) -> Result<Status, Error> {
    let (file, out) = (CaseFile::new(&arguments.case), arguments.out.as_deref());
    out.map(prepare_folder).transpose()?;
    let result = match read_picture(&arguments.image) {
        Ok(picture) => parity::check(&file, &arguments.judging.settings(), &picture, out),
        Err(error) => parity::error_result(&file, parity::FOREIGN, error),
    };
    if let Some(out) = out {
        Report::new(Vec::new(), Selection::default(), vec![result.clone()], fault_names())
            .write(out)?;
    }
    if arguments.json {
        say_json(&result)?;
    }
    if let (Some(cause), Some(message)) = (result.cause, &result.message) {
        return Err(Error { cause, message: message.clone() });
    }
    if !arguments.json {
        let table = table_of(std::slice::from_ref(&result));
        say(format!("{}\n{}\n{}", table.header(), table.row(&result), details(&result, out)));
    }
    Ok(result.status())
}

pub(crate) fn explain(arguments: &Explain) -> Result<Status, Error> {
    let (file, settings, pixel) =
        (CaseFile::new(&arguments.case), arguments.judging.settings(), arguments.pixel);
    let text = match &arguments.adapter {
        Some(selector) => on_adapter(
            selector,
            arguments.patience,
            file,
            settings,
            Task::Explain { x: pixel.x, y: pixel.y },
        )?,
        None => parity::explain(&file, &settings, pixel, None)?,
    };
    say(printable(text.trim_end()));
    Ok(Status::Passed)
}

/// Does `task` on the first adapter that `selector` names.
fn on_adapter<T: DeserializeOwned>(
    selector: &str,
    patience: Patience,
    file: CaseFile,
    settings: Settings,
    task: Task,
) -> Result<T, Error> {
    let adapter = Survey::take(patience).select_aloud(&[selector.to_owned()])?.swap_remove(0);
    Worker::new(&adapter.source, patience)
        .ask(&Request::Case { adapter: adapter.into(), file, settings, task }, |_| {})
}
