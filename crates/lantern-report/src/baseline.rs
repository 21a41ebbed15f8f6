//! Compares a run with an earlier one.

use std::collections::{BTreeMap, HashMap};

use crate::{Adapter, Before, CaseResult, Change, Report, Verdict};

impl Report {
    /// Marks every result with how it differs from `baseline`, and adds those that are missing.
    ///
    /// A result that the selection leaves out on purpose is not missing. Any earlier comparison,
    /// in either report, is disregarded.
    pub fn compare_with(&mut self, baseline: &Self) {
        self.results.retain(|result| !result.is_missing());
        let (adapters, earlier_adapters) = (self.known_adapters(), baseline.known_adapters());
        let predecessors: BTreeMap<&str, &Adapter> = adapters
            .values()
            .filter_map(|it| Some((it.id.as_str(), predecessor(it, &adapters, &earlier_adapters)?)))
            .collect();
        let mut unmatched: HashMap<_, _> =
            baseline.own_results().map(|it| ((it.case.clone(), it.adapter.as_str()), it)).collect();

        for result in &mut self.results {
            let counterpart = predecessors.get(result.adapter.as_str()).and_then(|&adapter| {
                Some((adapter, unmatched.remove(&(result.case.clone(), adapter.id.as_str()))?))
            });
            (result.change, result.before) = match counterpart {
                Some((earlier_adapter, earlier)) => {
                    let mut differences = differences(earlier, result);
                    differences.extend(adapter_change(earlier_adapter, &adapters[&result.adapter]));
                    (Some(change(earlier, result)), Some(before(earlier, differences)))
                }
                None => (Some(Change::New), None),
            };
        }

        let selection = &self.selection;
        let ours = selection.cases_in_shard();
        let is_wanted = |case: &str| {
            let is_found = selection.cases.contains(case) || selection.filtered_out.contains(case);
            ours.contains(case) || !is_found
        };
        for earlier in unmatched.into_values().filter(|earlier| is_wanted(&earlier.case)) {
            let successor = predecessors.iter().find(|(_, adapter)| adapter.id == earlier.adapter);
            match successor {
                Some((id, _)) => self.results.push(missing(earlier, id)),
                None if selection.every_adapter => {
                    self.results.push(missing(earlier, &earlier.adapter));
                }
                None => {}
            }
        }
        self.sort();
    }

    /// The adapters by id. One that only a result names is a family of its own.
    fn known_adapters(&self) -> BTreeMap<String, Adapter> {
        let named = self.own_results().map(|result| Adapter {
            id: result.adapter.clone(),
            family: result.adapter.clone(),
            ..Adapter::default()
        });
        named.chain(self.adapters.iter().cloned()).map(|it| (it.id.clone(), it)).collect()
    }
}

/// The same adapter in the baseline or, after a driver upgrade, one of its family that is gone.
/// Where a family has several that are new and several that are gone, they pair up in order.
fn predecessor<'a>(
    adapter: &Adapter,
    now: &BTreeMap<String, Adapter>,
    then: &'a BTreeMap<String, Adapter>,
) -> Option<&'a Adapter> {
    then.get(&adapter.id).or_else(|| {
        let is_kin = |other: &&Adapter| other.family == adapter.family;
        let new = now.values().filter(is_kin).filter(|it| !then.contains_key(&it.id));
        let gone = then.values().filter(is_kin).filter(|it| !now.contains_key(&it.id));
        new.zip(gone).find(|(new, _)| new.id == adapter.id).map(|(_, gone)| gone)
    })
}

fn change(earlier: &CaseResult, now: &CaseResult) -> Change {
    use Verdict::{Error, Fail, KnownFailure, Pass};
    match (earlier.verdict, now.verdict) {
        (Pass | KnownFailure, Fail | Error) => Change::Regressed,
        (Fail | KnownFailure | Error, Pass) => Change::Improved,
        _ if differences(earlier, now).is_empty() => Change::Identical,
        _ => Change::Drifted,
    }
}

fn differences(earlier: &CaseResult, now: &CaseResult) -> Vec<String> {
    let moved = |hash: fn(&CaseResult) -> &Option<String>| matches!((hash(earlier), hash(now)), (Some(a), Some(b)) if a != b);
    let flaws = |it: &CaseResult| it.sweep.as_ref().map(|sweep| (sweep.wrong, sweep.non_finite));
    let verdict = format!("the verdict was {}", earlier.verdict);
    let candidates = [
        (earlier.verdict != now.verdict, verdict.as_str()),
        (moved(|it| &it.reference_sha256), "the reference changed"),
        (moved(|it| &it.gpu_sha256), "the picture changed"),
        (flaws(earlier).zip(flaws(now)).is_some_and(|(a, b)| a != b), "the sweep changed"),
    ];
    candidates.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.to_owned()).collect()
}

fn adapter_change(earlier: &Adapter, now: &Adapter) -> Option<String> {
    if earlier.id != now.id {
        Some(format!("the adapter changed from {} to {}", earlier.id, now.id))
    } else if earlier.driver != now.driver {
        Some(format!("the driver changed from {} to {}", earlier.driver, now.driver))
    } else {
        None
    }
}

fn before(earlier: &CaseResult, differences: Vec<String>) -> Before {
    Before {
        adapter: earlier.adapter.clone(),
        verdict: earlier.verdict,
        metrics: earlier.metrics.clone(),
        differences,
    }
}

/// Its verdict is `error` because it was not judged: no reader may take it for a pass.
fn missing(earlier: &CaseResult, adapter: &str) -> CaseResult {
    CaseResult {
        message: Some("in the baseline, but not in this run".to_owned()),
        change: Some(Change::Missing),
        before: Some(before(earlier, Vec::new())),
        ..CaseResult::new(&earlier.case, adapter, Verdict::Error)
    }
}
