//! `lantern run`.

use std::collections::{BTreeSet, HashSet};

use lantern_drivers::Adapter;
use lantern_parity::internal::{CaseFile, Error, error_result, find_cases};
use lantern_report::{
    CaseResult, Cause, Change, Report, Selection, Status, Table, Verdict, details, prepare_folder,
};
use lantern_verdict::fault_names;

use super::report::{compare_with, conclude};
use crate::arguments::Run;
use crate::meter::Meter;
use crate::survey::Survey;
use crate::terminal::{self, note, report_error, say};
use crate::worker::{Request, Task, Worker};

pub(crate) fn run(arguments: &Run) -> Result<Status, Error> {
    let (found, left_out) = find_cases(&arguments.paths);
    let (files, selection) = match choose_cases(arguments, found) {
        Ok(chosen) => chosen,
        Err(error) if left_out.is_empty() => return Err(error),
        Err(_) => return Ok(left_out.iter().map(report_error).fold(Status::BadInput, Status::max)),
    };
    prepare_folder(&arguments.out)?;

    let survey = Survey::take(arguments.patience);
    let (adapters, missing) = choose_adapters(&survey, &arguments.adapters);
    let mut results = judge_all(arguments, &files, &adapters);
    for (source, error) in &survey.broken {
        // A broken driver may be the very one that was asked for.
        if selection.every_adapter || !missing.is_empty() {
            note(format!("error: {error}"));
            results.extend(
                files.iter().map(|file| error_result(file, &source.to_string(), error.clone())),
            );
        } else {
            note(format!("warning: {error}"));
        }
    }

    let mut report =
        Report::new(adapters.iter().map(describe).collect(), selection, results, fault_names());
    for error in left_out.into_iter().chain(missing) {
        report.add_problem(error.cause, error.message);
    }
    compare_with(&mut report, arguments.baseline.as_deref());
    list_changes(&report);
    Ok(conclude(&report, &arguments.out))
}

fn choose_cases(
    arguments: &Run,
    found: Vec<CaseFile>,
) -> Result<(Vec<CaseFile>, Selection), Error> {
    let filter = arguments.filter.as_deref().unwrap_or_default();
    let (mut files, left_out): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|file| file.is_selected_by(filter));
    if files.is_empty() {
        return Err(Error::bad_input(format!(
            "the filter `{filter}` selects none of the {} cases",
            left_out.len()
        )));
    }
    let names =
        |files: &[CaseFile]| files.iter().map(|file| file.name.clone()).collect::<BTreeSet<_>>();
    let selection = Selection {
        cases: names(&files),
        filtered_out: names(&left_out),
        shard: arguments.shard.unwrap_or_default(),
        every_adapter: arguments.adapters.is_empty()
            || arguments.adapters.iter().any(|name| name.eq_ignore_ascii_case("all")),
    };
    let in_shard = selection.cases_in_shard();
    files.retain(|file| in_shard.contains(file.name.as_str()));
    Ok((files, selection))
}

/// The adapters that are there, and an error for each that was asked for and is not.
fn choose_adapters(survey: &Survey, selectors: &[String]) -> (Vec<Adapter>, Vec<Error>) {
    let all = ["all".to_owned()];
    let (mut adapters, mut missing) = (Vec::<Adapter>::new(), Vec::new());
    for selector in if selectors.is_empty() { &all } else { selectors } {
        match survey.select(selector) {
            Ok(mut chosen) => {
                chosen.retain(|new| adapters.iter().all(|old| old.id != new.id));
                adapters.extend(chosen);
            }
            Err(error) => missing.push(error),
        }
    }
    (adapters, missing)
}

fn judge_all(arguments: &Run, files: &[CaseFile], adapters: &[Adapter]) -> Vec<CaseResult> {
    let table = terminal::table(
        files.iter().map(|file| &file.name),
        adapters.iter().map(|adapter| &adapter.id),
    );
    if !adapters.is_empty() {
        say(table.header());
    }
    let settings = arguments.judging.settings();
    let mut meter = Meter::new(files.len() * adapters.len());
    let (mut results, mut said) = (Vec::new(), HashSet::new());
    for adapter in adapters {
        let mut worker = Worker::new(&adapter.source, arguments.patience);
        for file in files {
            let request = Request::Case {
                adapter: adapter.clone().into(),
                file: file.clone(),
                settings: settings.clone(),
                task: Task::Judge { out: arguments.out.clone() },
            };
            let answer = worker.ask(&request, |progress| meter.step(&file.name, progress));
            let result = answer.unwrap_or_else(|error| CaseResult {
                reproduce: Some(settings.run_command(file, &adapter.id)),
                ..error_result(file, &adapter.id, error)
            });
            if result.cause == Some(Cause::CouldNotRun) {
                worker.retire();
            }
            meter.finish_case(&entry(arguments, &table, &result, &mut said));
            results.push(result);
        }
    }
    results
}

/// A case's error or warnings are the same on most adapters, and are spelled out only once.
fn entry(
    arguments: &Run,
    table: &Table,
    result: &CaseResult,
    said: &mut HashSet<String>,
) -> String {
    let (row, out) = (table.row(result), Some(&*arguments.out));
    let CaseResult { case, verdict, message, warnings, known_failure, .. } = result;
    let is_new = said.insert(format!("{:?}", (case, verdict, message, warnings, known_failure)));
    match verdict {
        _ if arguments.verbose => format!("{row}\n{}", details(result, out)),
        Verdict::Error if !is_new => format!("{row}  as above"),
        Verdict::Pass if !is_new => row,
        _ => table.entry(result, out),
    }
}

/// The rows printed during the run could not say how each result compares with the baseline.
fn list_changes(report: &Report) {
    let is_changed = |result: &&CaseResult| result.change.is_some_and(|it| it != Change::Identical);
    let table = terminal::table_of(report.results());
    let rows: Vec<_> = report.results().iter().filter(is_changed).map(|it| table.row(it)).collect();
    if !rows.is_empty() {
        say(format!("\nchanged since the baseline:\n{}", rows.join("\n")));
    }
}

fn describe(adapter: &Adapter) -> lantern_report::Adapter {
    let Adapter { id, family, kind, name, backend, driver, .. } = adapter.clone();
    lantern_report::Adapter { id, family, kind: kind.name().to_owned(), name, backend, driver }
}
