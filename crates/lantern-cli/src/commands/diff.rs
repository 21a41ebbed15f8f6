//! `lantern diff`.

use lantern_compare::{Diff, Limits};
use lantern_parity::internal::Error;
use lantern_report::{Report, Status, prepare_folder, summary};

use crate::arguments;
use crate::terminal::{say, say_json, say_results};

pub(crate) fn diff(arguments: &arguments::Diff) -> Result<Status, Error> {
    let limits = Limits { max: arguments.max, mae: arguments.mae };
    let diff = Diff::new(&arguments.a, &arguments.b, limits).map_err(Error::bad_input)?;
    let out = arguments.out.as_deref();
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
