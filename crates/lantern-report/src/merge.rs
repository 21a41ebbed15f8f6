//! Joins shards, and whole runs, into one report.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use crate::files::damaged;
use crate::{CaseResult, Cause, Error, Report, Selection, Shard};

/// A report, and the folder that it came from.
struct Part<'a> {
    folder: &'a Path,
    report: Report,
}

impl Part<'_> {
    fn selection(&self) -> &Selection {
        &self.report.selection
    }

    /// Whether it lacks an adapter that it was asked for, which fails the merged report anyway.
    fn is_stranded(&self) -> bool {
        self.report.problems.iter().any(|problem| problem.cause == Cause::CouldNotRun)
    }
}

impl Report {
    /// Merges the reports in `folders`, and copies their pictures to `out`, which may be one of them.
    ///
    /// Nothing is copied unless each adapter's shards are all there, once each, and no case is
    /// given twice for one adapter. Call [`Report::write`] next.
    pub fn merge(folders: &[impl AsRef<Path>], out: &Path) -> Result<Self, Error> {
        let load = |folder| Self::load(folder).map(|report| Part { folder, report });
        let parts = folders.iter().map(AsRef::as_ref).map(load).collect::<Result<Vec<_>, _>>()?;
        check_shards(&parts)?;
        check_results(&parts)?;

        let mut selection = Selection { every_adapter: true, ..Selection::default() };
        let (mut adapters, mut results, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        let mut catalogue = BTreeSet::new();
        let present: BTreeSet<_> =
            parts.iter().flat_map(|part| part.report.own_results()).map(owned_key).collect();
        for Part { folder, report } in parts {
            for mut result in report.results {
                if !(result.is_missing() && present.contains(&owned_key(&result))) {
                    copy_files(&mut result, folder, out)?;
                    results.push(result);
                }
            }
            catalogue.extend(report.score.catalogue().cloned());
            adapters.extend(report.adapters);
            problems.extend(report.problems);
            selection.cases.extend(report.selection.cases);
            selection.filtered_out.extend(report.selection.filtered_out);
        }
        selection.filtered_out.retain(|case| !selection.cases.contains(case));

        let mut merged = Self::new(adapters, selection, results, catalogue);
        // Every shard notices the same missing results.
        merged.results.dedup_by(|a, b| a.is_missing() && key(a) == key(b));
        problems.into_iter().for_each(|it| merged.add_problem(it.cause, it.message));
        Ok(merged)
    }

    /// Records a problem unless an adapter is of this kind, family or id; any will do for `all`.
    /// The shards themselves cannot tell that all those of one adapter are lost.
    pub fn require_adapter(&mut self, selector: &str) {
        let names = self.adapters.iter().flat_map(|it| ["all", &it.kind, &it.family, &it.id]);
        if !names.into_iter().any(|name| name.eq_ignore_ascii_case(selector)) {
            self.add_problem(Cause::BadInput, format!("every shard of {selector:?} is missing"));
        }
    }
}

fn key(result: &CaseResult) -> (&str, &str) {
    (&result.case, &result.adapter)
}

fn owned_key(result: &CaseResult) -> (String, String) {
    (result.case.clone(), result.adapter.clone())
}

/// CI splits adapters by shards, so each adapter must have a whole set of its own.
fn check_shards(parts: &[Part]) -> Result<(), Error> {
    let mut by_adapter = BTreeMap::<&str, Vec<&Part>>::new();
    for part in parts.iter().filter(|part| part.selection().shard != Shard::WHOLE) {
        for adapter in &part.report.adapters {
            check_whole(&adapter.id, part)?;
            by_adapter.entry(&adapter.id).or_default().push(part);
        }
    }
    let stranded: Vec<_> =
        parts.iter().filter(|part| part.is_stranded()).map(|part| part.selection().shard).collect();
    for (adapter, mut parts) in by_adapter {
        parts.sort_by_key(|part| (split(part), part.selection().shard.number));
        let sets: Vec<_> = parts.chunk_by(|a, b| split(a) == split(b)).collect();
        for [first, second] in sets.iter().flat_map(|set| set.array_windows()) {
            let shard = first.selection().shard;
            if shard == second.selection().shard {
                return Err(twice(&format!("shard {shard} of adapter {adapter:?}"), first, second));
            }
        }
        let lacking: Vec<_> =
            sets.iter().filter_map(|set| Some((set[0], missing(set, &stranded)?))).collect();
        match lacking[..] {
            [] => {}
            [(_, shard)] => {
                return Err(Error::bad_input(format!(
                    "shard {shard} of adapter {adapter:?} is missing"
                )));
            }
            // Two sets that each lack a shard are most likely one set, with a stranger in it.
            [(first, _), (second, _), ..] => return Err(foreign(first, second)),
        }
    }
    Ok(())
}

/// What the shards of one run have in common.
fn split<'a>(part: &'a Part) -> (usize, &'a BTreeSet<String>) {
    (part.selection().shard.count, &part.selection().cases)
}

fn check_whole(adapter: &str, part: &Part) -> Result<(), Error> {
    let here = part.report.own_results().filter(|result| result.adapter == adapter);
    let present: BTreeSet<_> = here.flat_map(CaseResult::selected_as).collect();
    let cases = part.selection().cases_in_shard();
    let lacking = cases.into_iter().find(|&case| !present.contains(case));
    lacking.map_or(Ok(()), |case| {
        Err(damaged(part.folder, format!("it lacks case {case:?} on adapter {adapter:?}")))
    })
}

/// A shard that `set` lacks. One of those `stranded` may have been meant for this adapter.
fn missing(set: &[&Part], stranded: &[Shard]) -> Option<Shard> {
    let count = set[0].selection().shard.count;
    let mut wanted = (1..=count).map(|number| Shard { number, count });
    wanted.find(|it| !stranded.contains(it) && set.iter().all(|part| part.selection().shard != *it))
}

fn twice(what: &str, first: &Part, second: &Part) -> Error {
    let [first, second] = [first, second].map(|it| it.folder.display());
    Error::bad_input(format!("{what} is given twice: in {first} and in {second}"))
}

fn foreign(first: &Part, second: &Part) -> Error {
    let (ours, theirs) = (first.selection(), second.selection());
    let difference = match ours.cases.symmetric_difference(&theirs.cases).next() {
        Some(case) => format!("only one of them selects case {case:?}"),
        None => format!("it is shard {}, and the other {}", theirs.shard, ours.shard),
    };
    Error::in_file(
        second.folder,
        format!("it is a shard of another run than {}: {difference}", first.folder.display()),
    )
}

fn check_results(parts: &[Part]) -> Result<(), Error> {
    let mut owners = HashMap::new();
    for part in parts {
        for key @ (case, adapter) in part.report.own_results().map(key) {
            if let Some(first) = owners.insert(key, part) {
                return Err(twice(&format!("case {case:?} on adapter {adapter:?}"), first, part));
            }
        }
    }
    Ok(())
}

/// A verdict stands without its pictures, so a lost one is only a warning.
fn copy_files(result: &mut CaseResult, from: &Path, out: &Path) -> Result<(), Error> {
    let Some(lost) = result.files().find_map(|file| file.read(from).err()) else {
        return result.files().try_for_each(|file| file.copy(from, out));
    };
    result.warnings.push(format!("the pictures are left out: {lost}"));
    result.forget_files();
    Ok(())
}
