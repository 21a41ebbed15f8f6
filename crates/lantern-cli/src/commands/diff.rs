//! `lantern diff`.

use std::path::Path;

use lantern_compare::{Diff, Limits};
use lantern_parity::internal::Error;
use lantern_report::{Report, Status, prepare_folder, summary};

use crate::arguments;
use crate::terminal::{say, say_json, say_results};

pub(crate) fn diff(arguments: &arguments::Diff) -> Result<Status, Error> {
    let limits = Limits { max: arguments.max, mae: arguments.mae };
    let diff = Diff::new(&arguments.a, &arguments.b, limits).map_err(Error::bad_input)?;
    let out = arguments.out.as_deref();
    if let Some(out) =
        out.filter(|out| is_within(out, &arguments.a) || is_within(out, &arguments.b))
    {
        return Err(Error::in_file(
            out,
            "a report in a folder that is compared would join its images",
        ));
    }
    out.map(prepare_folder).transpose()?;
    let report = Report::of_diff(&diff, out)?;
    out.map(|out| report.write(out)).transpose()?;
    match report.results() {
        [only] if arguments.json && !diff.of_folders() => say_json(only)?,
        _ if arguments.json => say_json(&report)?,
        results => {
            say_results(results, out);
            say(summary(&report, out));
        }
    }
    Ok(report.status())
}

/// `path` need not exist yet.
fn is_within(path: &Path, folder: &Path) -> bool {
    let real = Path::new(".").join(path).ancestors().find_map(|part| part.canonicalize().ok());
    real.zip(folder.canonicalize().ok()).is_some_and(|(path, folder)| path.starts_with(folder))
}
