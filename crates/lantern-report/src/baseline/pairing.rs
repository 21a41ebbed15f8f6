//! Which result of the baseline each one follows. A name depends on what else was run, so a
//! result is known first by its file and its entry.

use crate::CaseResult;

/// The closest likeness comes first.
const LIKENESSES: [fn(&CaseResult, &CaseResult) -> bool; 4] = [
    |then, now| then.origin.is_some() && then.origin == now.origin,
    |then, now| then.case == now.case,
    // An entry was renamed, or could not be read on one side.
    |then, now| {
        let is_same_file = then.origin.iter().zip(&now.origin).any(|(a, b)| a.file == b.file);
        is_same_file && has_like_outputs(then, now)
    },
    // The baseline has only names, and a file has gained an entry or a namesake since, or lost one.
    |then, now| {
        let Some(origin) = now.origin.as_ref().filter(|_| then.origin.is_none()) else {
            return false;
        };
        let name = origin.file.rsplit('/').next().unwrap_or_default();
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let entry = origin.entry.as_ref().map(|entry| format!("{stem}-{entry}"));
        let spellings = [Some(stem), Some(name), entry.as_deref()];
        let was = then.case.rsplit('/').next();
        spellings.contains(&was) && has_like_outputs(then, now)
    },
];

/// For each of `now`, its counterpart, which is taken out of `earlier`. They are of one adapter.
pub(super) fn pair<'a>(
    now: &[&CaseResult],
    earlier: &mut Vec<&'a CaseResult>,
) -> Vec<Option<&'a CaseResult>> {
    let mut counterparts = vec![None; now.len()];
    for is_like in LIKENESSES {
        for (now, counterpart) in now.iter().zip(&mut counterparts).filter(|(_, it)| it.is_none()) {
            *counterpart =
                earlier.iter().position(|then| is_like(then, now)).map(|at| earlier.remove(at));
        }
    }
    counterparts
}

/// A result that was not judged has none, and may be anything.
fn has_like_outputs(then: &CaseResult, now: &CaseResult) -> bool {
    let [then, now] =
        [then, now].map(|it| it.outputs.iter().map(|output| &output.name).collect::<Vec<_>>());
    then == now || then.is_empty() || now.is_empty()
}
