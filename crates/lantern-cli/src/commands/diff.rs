//! `lantern diff`.

use std::path::Path;

use lantern_image::{Diff, Limits};
use lantern_parity::internal::{Error, command_line, flags, path_argument};
use lantern_report::{CaseResult, Report, Status, summary};

use crate::arguments;
use crate::terminal::{say, say_json, say_results, take_folder};

pub(crate) fn diff(arguments: &arguments::Diff) -> Result<Status, Error> {
    let limits = Limits { max: arguments.max, mae: arguments.mae };
    let diff = Diff::new(&arguments.a, &arguments.b, limits)?;
    let diff = diff.within(arguments.part.scope()?);
    let out = arguments.out.as_deref();
    if let Some(out) =
        out.filter(|out| is_within(out, &arguments.a) || is_within(out, &arguments.b))
    {
        return Err(Error::in_file(
            out,
            "a report in a folder that is compared would join its images",
        ));
    }
    let _turn = out.map(take_folder).transpose()?;
    let mut report = Report::of_diff(&diff, out)?;
    report.reproduce_with(|result| Some(command(arguments, diff.of_folders, result)));
    out.map(|out| report.write(out)).transpose()?;
    match report.results() {
        [only] if arguments.json && !diff.of_folders => say_json(only)?,
        _ if arguments.json => say_json(&report)?,
        results => {
            say_results(results, out);
            say(summary(&report, out));
        }
    }
    Ok(report.status())
}

/// The command that compares one pair again. A file with no partner shows only among the folders.
fn command(arguments: &arguments::Diff, of_folders: bool, result: &CaseResult) -> String {
    let arguments::Diff { a, b, max, mae, part, .. } = arguments;
    let sides = [a, b].map(|side| match of_folders && result.only_in.is_none() {
        true => path_argument(&side.join(&result.case)),
        false => path_argument(side),
    });
    let given = [
        ("--max", max.map(|limit| limit.to_string())),
        ("--mae", mae.map(|limit| limit.to_string())),
        ("--mask", part.mask.as_deref().map(path_argument)),
    ];
    let mut words = [vec!["diff", &sides[0], &sides[1]], flags(&given)].concat();
    words.extend(part.ignore_alpha.then_some("--ignore-alpha"));
    command_line(&words)
}

/// `path` need not exist yet.
fn is_within(path: &Path, folder: &Path) -> bool {
    let real = Path::new(".").join(path).ancestors().find_map(|part| part.canonicalize().ok());
    real.zip(folder.canonicalize().ok()).is_some_and(|(path, folder)| path.starts_with(folder))
}
