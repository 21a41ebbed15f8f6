//! Runs the invocation behind one value again, to tell how the value came about.

use std::collections::BTreeMap;

use lantern_sampling::Interval;

use super::cause::{Growth, is_parameter, name};
use super::rounding::Rounding;
use super::survey::{Outcome, Scope, Survey, survey};
use crate::code::{Code, OperationId};
use crate::plain::screen;
use crate::ranged::{Cell, Census, Contested, Flaw, Link, Log, Machine, Path, Setting, Share};
use crate::run::Run;
use crate::{At, Blame, Bound, Explanation, Options, Step};

/// A smaller share of a range is not worth a line.
const LEAST_SHARE: f64 = 0.02;
/// An invocation's doubts are followed along so many paths.
const MOST_SIDES: usize = 8;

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

/// At most `count` of `all`, spread out. Their steps are uneven, so that they follow no pattern of the data.
pub(super) fn witnesses<T>(all: &[T], count: usize) -> Vec<&T> {
    let runs = all.chunks(all.len().div_ceil(count).max(1)).enumerate();
    runs.map(|(at, run)| &run[at * (at + 1) / 2 % run.len()]).collect()
}

/// How one value came by its range.
pub(super) struct Account {
    /// Each operation's part in it.
    pub(super) shares: BTreeMap<OperationId, Share>,
    pub(super) trail: Vec<Link>,
    /// The operation that left it without one. The rest then tells of that operation's operand.
    pub(super) lost_at: Option<OperationId>,
}

impl Account {
    /// `machine` has run the unit of `invocation`. The survey may know that the value is `lost`, since
    /// a write that may go anywhere leaves it without a range, whoever wrote it.
    fn of(
        machine: &mut Machine,
        run: &Run,
        (invocation, at): (u32, At),
        lost: Option<OperationId>,
    ) -> Self {
        let lane = (invocation % run.grid.unit_size) as usize;
        let cell = cell_of(machine, run, lane, at).unwrap_or_default();
        // The survey has no operation for a pixel that only another GPU draws.
        let lost_at = cell.flaw.unbounded_at().or(lost.filter(|&it| it != OperationId::default()));
        // A clamp or a branch gives a range to what had none, and leaves the blame where it was lost.
        let source = machine.trail(cell).pop().filter(|link| link.ideal.is_none());
        let regained =
            source.map(|it| it.operation).filter(|&it| machine.cause_of_loss(it, lane).is_some());
        let lost_at = lost_at.or(regained);
        let cell = lost_at.map_or(cell, |at| machine.cause_of_loss(at, lane).unwrap_or_default());
        Self { shares: machine.blame(cell), trail: machine.trail(cell), lost_at }
    }
}

/// What a machine has for a value. Where a pixel may be discarded, it is whether that is drawn.
fn cell_of(machine: &Machine, run: &Run, lane: usize, (output, index): At) -> Option<Cell> {
    let sink = &run.sinks[output];
    let Some(width) = sink.per_site else {
        return machine.shared.slots[sink.variable.index()].get(index).cell;
    };
    let alive = run.symbols.alive.map(|alive| machine.private(alive, 0, lane));
    let exists = index % width < run.memory[sink.variable.index()].cells;
    let own = exists.then(|| machine.private(sink.variable, index % width, lane));
    alive.filter(|it| !it.is_exact()).or(own)
}

/// Runs the unit of an invocation with a tape. With paths, its lanes take one side of each doubt.
fn retrace(setting: Setting, invocation: u32, paths: Vec<Path>) -> (Machine, Vec<Path>) {
    let (grid, size) = (setting.run.grid, setting.run.grid.unit_size);
    let mut machine = Machine::new(Setting { is_taped: true, ..setting }, size as usize);
    machine.trace = Some((invocation, Vec::new()));
    let paths = machine.run_batch(grid.invocations(&[invocation / size]), paths);
    (machine, paths)
}

/// Gives the accounts of a survey's values. Those of one unit share a run, if they are asked for in a row.
pub(super) struct Retracer<'a> {
    setting: Setting<'a>,
    found: &'a Survey,
    last: Option<(u32, Machine<'a>)>,
}

impl<'a> Retracer<'a> {
    pub(super) fn new(setting: Setting<'a>, found: &'a Survey) -> Self {
        Self { setting, found, last: None }
    }

    pub(super) fn account(&mut self, at @ (output, index): At) -> Account {
        let (setting, run, outcome) =
            (self.setting, self.setting.run, self.found.outcomes[output][index]);
        // What only another GPU writes has no writer. Any unit may show why.
        let invocation = writer(run, Some(self.found), output, index).unwrap_or(0);
        let (unit, lost) = (invocation / run.grid.unit_size, outcome.flaw.unbounded_at());
        self.last.take_if(|(known, _)| *known != unit);
        let (_, machine) =
            self.last.get_or_insert_with(|| (unit, retrace(setting, invocation, Vec::new()).0));
        let account = Account::of(machine, run, (invocation, at), lost);

        // The two sides of a doubt may meet, as those of a `floor` do in smooth noise. The doubt is
        // not to blame if one side alone is about as wide as the value.
        let has_doubt = account.trail.iter().any(|link| link.decision.is_some());
        if !has_doubt || lost.is_some() || run.writes_memory() {
            return account;
        }
        let (mut machine, _) = retrace(setting, invocation, vec![Path::default()]);
        let side = Account::of(&mut machine, run, (invocation, at), None);
        let width = side.trail.first().map_or(0.0, |link| link.range.width());
        if side.lost_at.is_none() && 2.0 * width >= outcome.range.width() { side } else { account }
    }

    /// The range of a value if each doubt of its writer is followed by itself. A survey does that only
    /// where no memory is shared. None if there are many paths, or the value has no range on one.
    pub(super) fn range_on_all_sides(&self, at @ (output, index): At) -> Option<Interval> {
        let (run, size) = (self.setting.run, self.setting.run.grid.unit_size as usize);
        let invocation = writer(run, Some(self.found), output, index)?;
        let (lane, mut pending) = (invocation as usize % size, vec![Path::default()]);
        let mut sides = Vec::new();
        while let Some(path) = pending.pop() {
            let mut paths = vec![Path::default(); size];
            paths[lane] = path;
            let (mut machine, paths) = retrace(self.setting, invocation, paths);
            let cell = machine.settled(cell_of(&machine, run, lane, at)?);
            pending.extend(paths[lane].branches());
            sides.push(cell.range);
            if cell.flaw != Flaw::NONE || sides.len() + pending.len() > MOST_SIDES {
                return None;
            }
        }
        sides.into_iter().reduce(Interval::hull)
    }
}

pub(crate) fn explain(
    run: &Run,
    code: &Code,
    options: &Options,
    output: usize,
    index: usize,
) -> Explanation {
    let (log, uncontested, census) =
        (Log::default(), Contested::default(), &Census::new(run.program));
    let setting =
        Setting { run, code, options, log: &log, contested: &uncontested, census, is_taped: false };
    let found = run.sinks[output].per_site.is_none().then(|| {
        let screening = Some(screen(run, options).2)
            .filter(|it| !it.is_entangled && run.program.has_firm_places());
        let party =
            screening.as_ref().map(|it| (it, Vec::from_iter(it.party(run, (output, index)))));
        survey(
            setting,
            party.as_ref().map_or(Scope::All(None), |(it, own)| Scope::Parties(it, own)),
        )
    });
    let blame = |(at, place, share): (OperationId, OperationId, f64)| Blame {
        span: run.symbols[place].span,
        operation: name(run, at),
        share,
    };
    let lost =
        found.as_ref().and_then(|found| found.outcomes[output].get(index)?.flaw.unbounded_at());
    let Some(invocation) = writer(run, found.as_ref(), output, index) else {
        let blame = Vec::from_iter(lost.map(|at| blame((at, at, 1.0))));
        return Explanation { invocation: "no invocation".into(), blame, ..Explanation::default() };
    };
    let contested = found.as_ref().map_or(&uncontested, |found| &found.shared.contested);
    let (mut machine, _) = retrace(Setting { contested, ..setting }, invocation, Vec::new());
    let account = |it: &mut Machine| Account::of(it, run, (invocation, (output, index)), lost);
    // An error that is too slight to matter anywhere else is not to blame for a step that it turns.
    if let Some(rounding) = Rounding::on(run, &account(&mut machine).trail) {
        machine.convict(rounding.operation);
    }
    let Account { shares, trail, lost_at } = account(&mut machine);
    // A varying's error is shown where the shader makes something of it.
    let place = |at| match is_parameter(run, at) {
        true => Growth::from(run, at, &shares, &[&trail]).place(run),
        false => at,
    };
    let parts = shares.iter().filter(|(_, it)| it.added >= LEAST_SHARE);
    let mut blame: Vec<_> = match lost_at {
        Some(at) => vec![blame((at, at, 1.0))],
        None => parts.map(|(&at, it)| blame((at, place(at), it.added))).collect(),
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
    let mut story =
        Explanation { invocation: run.grid.name(invocation), blame, ..Explanation::default() };
    steps.for_each(|step| story.add(step));
    story
}

/// A variable has no scale, so any range that it has counts as narrow.
fn bound(Cell { range, flaw, gaps, .. }: Cell, expected: f64) -> Bound {
    match flaw {
        Flaw::ORDER => Bound::open(expected),
        _ => Outcome { range, flaw, gaps, is_touched: true }.bound(expected),
    }
}
