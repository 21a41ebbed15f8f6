//! `lantern run`.

use std::collections::BTreeSet;

use lantern_drivers::Adapter;
use lantern_parity::internal::{CaseFile, Error, error_result, find_cases};
use lantern_report::{
    CaseResult, Cause, Report, Selection, Status, Table, details, prepare_folder,
};
use lantern_verdict::fault_names;

use super::adapters::Survey;
use super::compare::conclude;
use crate::arguments::Run;
use crate::terminal::{self, Meter, note, say};
use crate::worker::{Request, Task, Worker};

pub(crate) fn run(arguments: &Run) -> Result<Status, Error> {
    let (files, selection) = choose_cases(arguments)?;
    let baseline = arguments.baseline.as_deref().map(Report::load).transpose()?;
    prepare_folder(&arguments.out)?;

    let survey = Survey::take(arguments.patience);
    let (adapters, missing) = choose_adapters(&survey, &arguments.adapters);
    let mut results = judge_all(arguments, &files, &adapters);
    for (source, error) in &survey.broken {
        // A broken driver may be the very one that was asked for.
        if selection.every_adapter || !missing.is_empty() {
            note(format!("error: {source}: {error}"));
            results.extend(
                files.iter().map(|file| error_result(file, &source.to_string(), error.clone())),
            );
        } else {
            note(format!("warning: {source}: {error}"));
        }
    }

    let mut report =
        Report::new(adapters.iter().map(describe).collect(), selection, results, fault_names());
    for error in missing {
        report.add_problem(error.cause, error.message);
    }
    conclude(report, baseline.as_ref(), &arguments.out)
}

fn choose_cases(arguments: &Run) -> Result<(Vec<CaseFile>, Selection), Error> {
    let filter = arguments.filter.as_deref().unwrap_or_default();
    let (mut files, left_out): (Vec<_>, Vec<_>) = find_cases(&arguments.paths)?
        .into_iter()
        .partition(|file| file.name.to_lowercase().contains(&filter.to_lowercase()));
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
        match survey.select(std::slice::from_ref(selector)) {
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
    let mut meter = Meter::new(files.len() * adapters.len());
    let mut results = Vec::new();
    for adapter in adapters {
        let mut worker = Worker::new(&adapter.source, arguments.patience);
        for file in files {
            let (settings, task) =
                (arguments.judging.settings(), Task::Judge { out: arguments.out.clone() });
            let request = Request::Case {
                adapter: adapter.clone().into(),
                file: file.clone(),
                settings,
                task,
            };
            let answer = worker.ask(&request, |progress| meter.step(&file.name, progress));
            let result: CaseResult =
                answer.unwrap_or_else(|error| error_result(file, &adapter.id, error));
            if result.cause == Some(Cause::CouldNotRun) {
                worker.retire();
            }
            meter.finish_case(&entry(arguments, &table, &result));
            results.push(result);
        }
    }
    results
}

fn entry(arguments: &Run, table: &Table, result: &CaseResult) -> String {
    match arguments.verbose {
        true => format!("{}\n{}", table.row(result), details(result, Some(&arguments.out))),
        false => table.entry(result, Some(&arguments.out)),
    }
}

fn describe(adapter: &Adapter) -> lantern_report::Adapter {
    let Adapter { id, family, name, backend, driver, .. } = adapter.clone();
    lantern_report::Adapter { id, family, name, backend, driver }
}
