//! `lantern run`.

use std::collections::BTreeSet;

use lantern_drivers::Adapter;
use lantern_parity::internal::{CaseFile, CaseJudge, Error, Runner, Settings, find_cases};
use lantern_report::{CaseResult, Change, Report, Selection, Status, Table, Verdict, details};
use lantern_scene::fault_names;

use super::report::{compare_with, conclude};
use crate::arguments::Run;
use crate::meter::Meter;
use crate::survey::Survey;
use crate::terminal::{self, note, report_error, say};
use crate::watch::watch;
use crate::worker::Remote;

pub(crate) fn run(arguments: &Run) -> Result<Status, Error> {
    if !arguments.watch {
        return run_once(arguments);
    }
    watch(&arguments.paths, &arguments.judging.settings(), || {
        run_once(arguments).unwrap_or_else(|error| report_error(&error));
    })
}

fn run_once(arguments: &Run) -> Result<Status, Error> {
    let (found, left_out) = find_cases(&arguments.paths, &arguments.judging.settings());
    let (files, selection) = match choose_cases(arguments, found) {
        Ok(chosen) => chosen,
        Err(error) if left_out.is_empty() => return Err(error),
        Err(_) => return Ok(left_out.iter().map(report_error).fold(Status::BadInput, Status::max)),
    };
    let _turn = terminal::take_folder(&arguments.out)?;

    let mut survey = Survey::take(&arguments.adapters, arguments.patience);
    let (adapters, missing) = choose_adapters(&survey, &arguments.adapters);
    let mut results = judge_all(arguments, &files, survey.remotes(&adapters));
    for (source, error) in &survey.broken {
        // A broken driver may be the very one that was asked for.
        if selection.every_adapter || !missing.is_empty() {
            note(format!("error: {error}"));
            results.extend(
                files
                    .iter()
                    .map(|file| CaseResult::error(&file.name, source.to_string(), error.clone())),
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
    compare_with(&mut report, arguments.baseline.as_deref(), &arguments.out);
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

fn judge_all(arguments: &Run, files: &[CaseFile], mut remotes: Vec<Remote>) -> Vec<CaseResult> {
    let table = terminal::table(
        files.iter().map(|file| &file.name),
        remotes.iter().map(|remote| &remote.adapter().id),
    );
    if !remotes.is_empty() || files.iter().any(CaseFile::is_shader) {
        say(table.header());
    }
    let settings =
        Settings { compares_adapters: remotes.len() > 1, ..arguments.judging.settings() };
    let out = &arguments.out;
    let meter = Meter::new(files.len() * remotes.len().max(1));
    let mut results = Vec::new();
    for file in files {
        let (observer, first) = (meter.observer(&file.name), results.len());
        let mut judge = CaseJudge::new(file, &settings, &observer);
        let mut record = |result| {
            meter.finish_case(&entry(arguments, &table, &result, &results[first..]));
            results.push(result);
        };
        for remote in &mut remotes {
            remote.observer = observer.clone();
            judge.on(Some(remote), out).into_iter().for_each(&mut record);
        }
        if remotes.is_empty() {
            judge.on(None, out).into_iter().for_each(record);
        }
    }
    results
}

/// What is said of a case is the same on most adapters, and is spelled out only once.
fn entry(arguments: &Run, table: &Table, result: &CaseResult, earlier: &[CaseResult]) -> String {
    let (row, out) = (table.row(result), Some(&*arguments.out));
    let words = |result: &CaseResult| {
        let CaseResult { verdict, message, warnings, known_failure, hazards, .. } = result;
        format!("{:?}", (verdict, message, warnings, known_failure, hazards))
    };
    let is_new = earlier.iter().all(|earlier| words(earlier) != words(result));
    let is_shader = result.values.is_some() || !result.hazards.is_empty();
    match result.verdict {
        _ if arguments.verbose => format!("{row}\n{}", details(result, out)),
        _ if is_new => table.entry(result, out),
        Verdict::Pass => row,
        Verdict::Fail | Verdict::KnownFailure if !is_shader => table.entry(result, out),
        _ => format!("{row}  as above"),
    }
}

/// The rows printed during the run could not say how each result compares with the baseline.
fn list_changes(report: &Report) {
    let is_changed = |result: &&CaseResult| result.change.is_some_and(|it| it != Change::Identical);
    let table = terminal::table_of(report.results());
    let describe = |result: &CaseResult| match result.change {
        Some(Change::Regressed) => table.change(result),
        _ => table.row(result),
    };
    let rows: Vec<_> = report.results().iter().filter(is_changed).map(describe).collect();
    if !rows.is_empty() {
        say(format!("\nchanged since the baseline:\n{}", rows.join("\n")));
    }
}

fn describe(adapter: &Adapter) -> lantern_report::Adapter {
    let Adapter { id, family, kind, name, backend, driver, .. } = adapter.clone();
    lantern_report::Adapter { id, family, kind: kind.name().to_owned(), name, backend, driver }
}
