//! Which result of the baseline each one follows. A name depends on what else was run, so a
//! result is known first by its file and its entry.

use crate::CaseResult;

type Likeness = fn(&CaseResult, &CaseResult) -> bool;

/// The closest comes first. Of the entries that could be one that was renamed, that which gives the
/// same result is. If none does, one with a hazard is taken, so that it cannot come in unseen.
const LIKENESSES: [Likeness; 6] = [
    |then, now| then.origin.is_some() && then.origin == now.origin && step(then) == step(now),
    |then, now| then.case == now.case,
    |then, now| may_be_of_one_file(then, now) && entry(then).is_some() && entry(then) == entry(now),
    |then, now| {
        may_be_of_one_file(then, now)
            && then.reference_sha256.is_some()
            && then.reference_sha256 == now.reference_sha256
    },
    |then, now| may_be_of_one_file(then, now) && now.hazards.iter().any(|it| it.allowed.is_none()),
    may_be_of_one_file,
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

/// Several steps of a chain may have one file and one entry.
fn step(result: &CaseResult) -> Option<&String> {
    result.step.as_ref().map(|step| &step.name)
}

fn entry(result: &CaseResult) -> Option<&String> {
    result.origin.as_ref()?.entry.as_ref()
}

/// By the file's name, since its folder may have moved, and by the outputs, of which a result that
/// was not judged has none. A result that has no origin has only a name that was made of the file's.
fn may_be_of_one_file(then: &CaseResult, now: &CaseResult) -> bool {
    let last = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
    let Some(name) = now.origin.as_ref().map(|it| last(&it.file)) else { return false };
    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    let with_entry = format!("{stem}-{}", entry(now).map_or("", String::as_str));
    let is_named_alike = match &then.origin {
        Some(origin) => last(&origin.file) == name,
        None => [stem, &name, &with_entry].contains(&&*last(&then.case)),
    };
    let [then, now] =
        [then, now].map(|it| it.outputs.iter().map(|output| &output.name).collect::<Vec<_>>());
    is_named_alike && (then == now || then.is_empty() || now.is_empty())
}
