//! Joins shards, and whole runs, into one report.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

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
        let mut faulty =
            sets.iter().filter_map(|set| Some((set[0], check_set(adapter, set, &stranded).err()?)));
        let Some((part, fault)) = faulty.next() else { continue };
        // Two sets that each lack a shard are most likely one set, with a stranger in it.
        return Err(match (&fault, faulty.next()) {
            (Error::MissingShard { .. }, Some((other, _))) => foreign(part, other),
            _ => fault,
        });
    }
    Ok(())
}

/// What the shards of one run have in common.
fn split<'a>(part: &'a Part) -> (usize, &'a BTreeSet<String>) {
    (part.selection().shard.count, &part.selection().cases)
}

fn check_whole(adapter: &str, part: &Part) -> Result<(), Error> {
    let present: BTreeSet<_> = part.report.own_results().map(key).collect();
    let cases = part.selection().cases_in_shard();
    match cases.into_iter().find(|&case| !present.contains(&(case, adapter))) {
        Some(case) => Err(Error::Damaged {
            path: part.folder.to_owned(),
            reason: format!("it lacks case {case:?} on adapter {adapter:?}"),
        }),
        None => Ok(()),
    }
}

/// `set` is ordered by shard. One of those `stranded` may have been meant for this adapter.
fn check_set(adapter: &str, set: &[&Part], stranded: &[Shard]) -> Result<(), Error> {
    let shard = |part: &Part| part.selection().shard;
    if let Some([first, second]) = set.array_windows().find(|[a, b]| shard(a) == shard(b)) {
        return Err(Error::DoubledShard {
            adapter: adapter.to_owned(),
            shard: shard(first),
            first: first.folder.to_owned(),
            second: second.folder.to_owned(),
        });
    }
    let count = shard(set[0]).count;
    let mut wanted = (1..=count).map(|number| Shard { number, count });
    match wanted.find(|it| !stranded.contains(it) && set.iter().all(|part| shard(part) != *it)) {
        Some(shard) => Err(Error::MissingShard { adapter: adapter.to_owned(), shard }),
        None => Ok(()),
    }
}

fn foreign(first: &Part, second: &Part) -> Error {
    let (ours, theirs) = (first.selection(), second.selection());
    let difference = match ours.cases.symmetric_difference(&theirs.cases).next() {
        Some(case) => format!("only one of them selects case {case:?}"),
        None => format!("it is shard {}, and the other {}", theirs.shard, ours.shard),
    };
    Error::ForeignShard { first: first.folder.into(), second: second.folder.into(), difference }
}

fn check_results(parts: &[Part]) -> Result<(), Error> {
    let mut owners = HashMap::new();
    for Part { folder: second, report } in parts {
        for key @ (case, adapter) in report.own_results().map(key) {
            if let Some(first) = owners.insert(key, second) {
                let (case, adapter, first, second) =
                    (case.into(), adapter.into(), first.into(), second.into());
                return Err(Error::DoubledResult { case, adapter, first, second });
            }
        }
    }
    Ok(())
}

/// A verdict stands without its pictures, so a lost one is only a warning.
fn copy_files(result: &mut CaseResult, from: &Path, out: &Path) -> Result<(), Error> {
    let copied = result.files().try_for_each(|file| file.copy(from, out));
    let Err(lost @ Error::Read { .. }) = copied else { return copied };
    result.warnings.push(format!("the pictures are left out: {lost}"));
    result.forget_files();
    Ok(())
}
