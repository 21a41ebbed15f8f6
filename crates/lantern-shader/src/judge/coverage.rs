//! How much of a shader its runs have reached, in the user's lines.

use std::collections::{BTreeMap, HashSet};

use lantern_report::{Coverage, Place};
use naga::Span;

use super::hazards::place;
use crate::ShaderCase;
use crate::search::Outcome;

/// Of all stages together, with the lines that hold a statement which nothing has run.
pub(super) fn coverage<'a>(
    stages: impl Iterator<Item = (&'a ShaderCase, &'a [Span], &'a Outcome)>,
) -> (Coverage, Vec<Place>) {
    let (mut all, mut unreached) = (Coverage::default(), Vec::new());
    for (own, lines) in stages.map(|(case, unjudged, search)| of_stage(case, unjudged, search)) {
        all = Coverage {
            lines: all.lines + own.lines,
            judged: all.judged + own.judged,
            reached: all.reached + own.reached,
            risks: all.risks + own.risks,
            tried: all.tried + own.tried,
            trials: all.trials + own.trials,
            is_cut_short: all.is_cut_short || own.is_cut_short,
        };
        unreached.extend(lines);
    }
    (all, unreached)
}

/// `unjudged` are the statements that the calm inputs leave out.
fn of_stage(case: &ShaderCase, unjudged: &[Span], search: &Outcome) -> (Coverage, Vec<Place>) {
    let (statements, unjudged): (_, HashSet<_>) =
        (case.launch.program().statements(), unjudged.iter().map(|it| it.to_range()).collect());
    // A function that is called twice has its statements twice, and one run of them is enough.
    let found: HashSet<_> = search
        .reached
        .ones()
        .flat_map(|stretch| &statements[stretch])
        .map(|it| it.to_range())
        .collect();
    let mut lines = BTreeMap::<_, [bool; 2]>::new();
    let mut seen = HashSet::from([None]);
    for span in statements.iter().flatten().filter(|it| seen.insert(it.to_range())) {
        let [is_judged, is_reached] =
            lines.entry(Place { column: None, ..place(&case.shader, *span) }).or_insert([true; 2]);
        *is_judged &= !unjudged.contains(&span.to_range());
        *is_reached &= !unjudged.contains(&span.to_range()) || found.contains(&span.to_range());
    }
    let count = |at: usize| lines.values().filter(|it| it[at]).count() as u64;
    let coverage = Coverage {
        lines: lines.len() as u64,
        judged: count(0),
        reached: count(1),
        risks: search.risks as u64,
        tried: search.tried as u64,
        trials: search.trials,
        is_cut_short: search.is_cut_short,
    };
    (
        coverage,
        lines.into_iter().filter(|(_, [_, is_reached])| !is_reached).map(|it| it.0).collect(),
    )
}
