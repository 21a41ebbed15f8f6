//! Runs the invocation behind one value again, to tell how the value came about.

use std::collections::BTreeMap;

use super::survey::{Outcome, Survey, survey};
use crate::code::{Code, OperationId};
use crate::ranged::{Cell, Contested, Flaw, Log, Machine, Setting, Share};
use crate::run::Run;
use crate::{Blame, Bound, Explanation, Options, Step};

/// A smaller share of a range is not worth a line.
const LEAST_SHARE: f64 = 0.02;

/// The invocation that writes a value, if any does.
pub(super) fn writer(
    run: &Run,
    found: Option<&Survey>,
    output: usize,
    index: usize,
) -> Option<u32> {
    let sink = &run.sinks[output];
    match sink.per_site {
        Some(width) => Some(run.grid.invocation_at(index / width)),
        None => {
            Some(found?.shared.slots.get(sink.variable.index())?.get(index).writer()?.invocation)
        }
    }
}

/// Runs an invocation's unit with a tape, for each operation's part in the value, its flaw, and the
/// machine.
pub(super) fn retrace<'a>(
    setting: Setting<'a>,
    invocation: u32,
    (output, index): (usize, usize),
) -> (BTreeMap<OperationId, Share>, Flaw, Machine<'a>) {
    let (run, sink) = (setting.run, &setting.run.sinks[output]);
    let size = run.grid.unit_size;
    let mut machine = Machine::new(Setting { is_taped: true, ..setting }, size as usize);
    machine.trace = Some((invocation, Vec::new()));
    machine.run_batch(run.grid.invocations(&[invocation / size]), Vec::new());
    let cell = match sink.per_site {
        Some(width) => (index % width < run.memory[sink.variable.index()].cells)
            .then(|| machine.private(sink.variable, index % width, (invocation % size) as usize)),
        None => machine.shared.slots[sink.variable.index()].get(index).cell,
    };
    let cell = cell.unwrap_or_default();
    (machine.blame(cell), cell.flaw, machine)
}

pub(crate) fn explain(
    run: &Run,
    code: &Code,
    options: &Options,
    output: usize,
    index: usize,
) -> Explanation {
    let (log, uncontested) = (Log::default(), Contested::default());
    let setting =
        Setting { run, code, options, log: &log, contested: &uncontested, is_taped: false };
    let found = run.sinks[output].per_site.is_none().then(|| survey(setting));
    let blame = |(at, share): (OperationId, f64)| Blame {
        span: run.symbols[at].span,
        operation: run.symbols[at].name.into(),
        share,
    };
    // A write that may go anywhere leaves a value without a range, whoever wrote that.
    let lost = found.as_ref().and_then(|found| found.outcomes[output][index].flaw.unbounded_at());
    let Some(invocation) = writer(run, found.as_ref(), output, index) else {
        let blame = Vec::from_iter(lost.map(|at| blame((at, 1.0))));
        return Explanation { invocation: "no invocation".into(), steps: Vec::new(), blame };
    };
    let contested = found.as_ref().map_or(&uncontested, |found| &found.shared.contested);
    let (shares, flaw, machine) =
        retrace(Setting { contested, ..setting }, invocation, (output, index));
    let shares = shares.into_iter().map(|(at, it)| (at, it.added)).filter(|it| it.1 >= LEAST_SHARE);
    let mut blame: Vec<_> = match flaw.unbounded_at().or(lost) {
        Some(at) => vec![blame((at, 1.0))],
        None => shares.map(blame).collect(),
    };
    blame.sort_by(|one, other| other.share.total_cmp(&one.share));
    let steps = machine.trace.into_iter().flat_map(|(_, steps)| steps).map(|step| Step {
        span: run.symbols[step.operation].span,
        name: step.name,
        values: step
            .values
            .iter()
            .map(|&(scalar, it)| (scalar, bound(it, scalar.number(it.value))))
            .collect(),
    });
    Explanation { invocation: run.grid.name(invocation), steps: steps.collect(), blame }
}

/// A variable has no scale, so any range that it has counts as narrow.
fn bound(Cell { range, flaw, gaps, .. }: Cell, expected: f64) -> Bound {
    match flaw {
        Flaw::ORDER => Bound::open(expected),
        _ => Outcome { range, flaw, gaps, is_touched: true }.bound(expected),
    }
}
