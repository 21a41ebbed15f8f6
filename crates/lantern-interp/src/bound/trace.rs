//! Runs the invocation behind one value again, to tell how the value came about.

use std::collections::BTreeMap;

use super::survey::{Survey, survey};
use crate::code::{Code, OperationId};
use crate::ranged::{Cell, Contested, Flaw, Log, Machine, Setting, Share};
use crate::run::Run;
use crate::{Blame, Class, Explanation, Options, Step, ValueRange};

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

/// Runs an invocation's unit with a tape, for the machine and each operation's part in the value.
pub(super) fn retrace<'a>(
    setting: Setting<'a>,
    invocation: u32,
    (output, index): (usize, usize),
) -> (Machine<'a>, BTreeMap<OperationId, Share>) {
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
    let shares = machine.blame(cell.unwrap_or_default());
    (machine, shares)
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
    let Some(invocation) = writer(run, found.as_ref(), output, index) else {
        return Explanation { invocation: "no invocation".into(), ..Explanation::default() };
    };
    let contested = found.as_ref().map_or(&uncontested, |found| &found.shared.contested);
    let (machine, shares) = retrace(Setting { contested, ..setting }, invocation, (output, index));

    let mut blame: Vec<_> = (shares.into_iter().filter(|(_, share)| share.added >= LEAST_SHARE))
        .map(|(at, it)| Blame {
            span: run.symbols[at].span,
            operation: run.symbols[at].name.into(),
            share: it.added,
        })
        .collect();
    blame.sort_by(|one, other| other.share.total_cmp(&one.share));
    let steps = machine.trace.into_iter().flat_map(|(_, steps)| steps).map(|step| Step {
        span: run.symbols[step.operation].span,
        name: step.name,
        values: step
            .values
            .iter()
            .map(|&(scalar, it)| (scalar, scalar.number(it.value), bound(it)))
            .collect(),
    });
    Explanation { invocation: run.grid.name(invocation), steps: steps.collect(), blame }
}

/// A variable has no scale, so any range that it has counts as narrow.
fn bound(cell: Cell) -> ValueRange {
    let class = match cell.flaw {
        Flaw::NONE => Class::Narrow,
        flaw if flaw.event().is_some() => Class::Undefined,
        _ => Class::Wide,
    };
    let bounded = |end: f64, otherwise: f64| if class == Class::Narrow { end } else { otherwise };
    ValueRange {
        low: bounded(cell.range.low, f64::NEG_INFINITY),
        high: bounded(cell.range.high, f64::INFINITY),
        class,
    }
}
