//! Compares a run with an earlier one.

mod change;
mod pairing;

use std::collections::BTreeMap;
use std::path::Path;

use crate::{Adapter, Before, CaseResult, Change, Error, Pictures, Report, Verdict};

impl Report {
    /// Compares with the report in the folder `baseline`, as [`Self::compare_with`] does, and
    /// copies its pictures of what has changed to `out`, which may be the same folder.
    pub fn compare_with_folder(&mut self, baseline: &Path, out: &Path) -> Result<(), Error> {
        self.compare_with(&Self::load(baseline)?);
        for pictures in self.results.iter_mut().flat_map(CaseResult::all_pictures_mut) {
            // A comparison stands without its pictures.
            let is_copied = |it: &Pictures| it.files().all(|file| file.copy(baseline, out).is_ok());
            pictures.baseline = pictures.baseline.take().filter(|it| is_copied(it));
        }
        Ok(())
    }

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
        let mut unmatched = BTreeMap::<_, Vec<_>>::new();
        baseline.own_results().for_each(|it| unmatched.entry(&it.adapter).or_default().push(it));
        let mut counterparts = vec![None; self.results.len()];
        for (&id, &adapter) in &predecessors {
            let ours = self.results.iter().enumerate().filter(|(_, it)| it.adapter == id);
            let (places, ours): (Vec<_>, Vec<_>) = ours.unzip();
            let paired = pairing::pair(&ours, unmatched.entry(&adapter.id).or_default());
            places
                .into_iter()
                .zip(paired)
                .for_each(|(at, it)| counterparts[at] = Some(adapter).zip(it));
        }

        for (result, counterpart) in self.results.iter_mut().zip(counterparts) {
            (result.change, result.before) = (Some(Change::New), None);
            result.all_pictures_mut().for_each(|pictures| pictures.baseline = None);
            result.hazards.iter_mut().for_each(|hazard| hazard.new = false);
            if let Some((earlier_adapter, earlier)) = counterpart {
                change::mark_new_hazards(earlier, result);
                let (change, mut differences) = change::between(earlier, result);
                differences.extend(adapter_change(earlier_adapter, &adapters[&result.adapter]));
                (result.change, result.before) = (Some(change), Some(before(earlier, differences)));
                if change != Change::Identical {
                    refer_to_pictures(earlier, result);
                }
            }
        }

        let selection = &self.selection;
        let ours = selection.cases_in_shard();
        let is_wanted = |result: &CaseResult| {
            let names = result.selected_as();
            let is_found =
                |case| selection.cases.contains(case) || selection.filtered_out.contains(case);
            names.iter().any(|case| ours.contains(case)) || !names.into_iter().any(is_found)
        };
        for earlier in unmatched.into_values().flatten().filter(|earlier| is_wanted(earlier)) {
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

fn adapter_change(earlier: &Adapter, now: &Adapter) -> Option<String> {
    if earlier.id != now.id {
        Some(format!("the adapter changed from {} to {}", earlier.id, now.id))
    } else if earlier.driver != now.driver {
        Some(format!("the driver changed from {} to {}", earlier.driver, now.driver))
    } else {
        None
    }
}

fn refer_to_pictures(earlier: &CaseResult, now: &mut CaseResult) {
    let refer = |then: Option<&Pictures>, now: &mut Option<Pictures>| {
        if let (Some(Pictures { actual: actual @ Some(_), values, .. }), Some(now)) = (then, now) {
            let (actual, values) = (actual.clone(), values.clone());
            now.baseline = Some(Box::new(Pictures { actual, values, ..Pictures::default() }));
        }
    };
    refer(earlier.pictures.as_ref(), &mut now.pictures);
    for output in &mut now.outputs {
        let then = earlier.outputs.iter().find(|it| it.name == output.name);
        refer(then.and_then(|it| it.pictures.as_ref()), &mut output.pictures);
    }
}

fn before(earlier: &CaseResult, differences: Vec<String>) -> Before {
    Before {
        adapter: earlier.adapter.clone(),
        verdict: earlier.verdict,
        metrics: earlier.metrics.clone(),
        values: earlier.values,
        differences,
    }
}

/// Its verdict is `error` because it was not judged: no reader may take it for a pass.
fn missing(earlier: &CaseResult, adapter: &str) -> CaseResult {
    CaseResult {
        step: earlier.step.clone(),
        message: Some("in the baseline, but not in this run".to_owned()),
        change: Some(Change::Missing),
        before: Some(before(earlier, Vec::new())),
        ..CaseResult::new(&earlier.case, adapter, Verdict::Error)
    }
}
