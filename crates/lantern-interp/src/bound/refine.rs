//! Runs again, with a tape, where intervals came out loose.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use lantern_sampling::Interval;
use rayon::prelude::*;

use super::components::Components;
use super::survey::{Outcome, Scope, TAPED_LANES, each_result, survey};
use crate::code::Action;
use crate::grid::members;
use crate::partial::Partial;
use crate::ranged::{Flaw, Gaps, Log, Machine, Path, Setting};
use crate::{At, Options};

/// The units that a thread takes at a time.
const TASK: usize = 64;
/// So many units are tried first. If the tape helps none of them, the rest are left as they are.
const TRIAL: usize = 256;
/// A range is worth tightening from this share of the widest that is narrow.
const LOOSE: f64 = 0.51;
/// Past so many paths, a unit is followed further only while one of its values may yet be narrow.
const FEW_PATHS: usize = 4;
/// A dispatch whose parties cannot be run apart is run again whole, if more than this share of what it writes is loose.
const FEW: f64 = 0.002;

/// For each output, the values that may be one of several things and nothing between.
pub(super) type Pieces = Vec<HashMap<usize, Vec<Interval>>>;

pub(super) fn refine(
    setting: Setting,
    scope: Scope,
    components: &[Components],
    outcomes: &mut [Partial<Outcome>],
) -> Pieces {
    let (run, scratch, options) =
        (setting.run, Log::default(), Options { progress: None, ..*setting.options });
    let setting = Setting { log: &scratch, options: &options, is_taped: true, ..setting };
    let width = |output: usize, index, it: &Outcome| components[output].width(index, it.bound(0.0));
    // The value is not always in the middle of its range, so half of a budget is worth tightening.
    let is_costly = |it: &Outcome| options.max_error.is_some_and(|most| it.range.width() > most);
    let is_loose = |output, index, outcome: &Outcome| {
        outcome.flaw.event().is_none()
            && (width(output, index, outcome) > LOOSE || is_costly(outcome))
    };
    let all = || {
        let outputs = outcomes.iter().enumerate();
        outputs.flat_map(|(output, all)| {
            all.iter().map(move |(index, outcome)| (output, index, outcome))
        })
    };
    let loose: Vec<_> =
        all().filter(|&(output, index, outcome)| is_loose(output, index, outcome)).collect();
    let mut pieces = vec![HashMap::new(); outcomes.len()];
    if loose.is_empty() || options.is_rough && run.writes_memory() {
        return pieces;
    }

    if run.writes_memory() {
        let is_worth_it = loose.iter().any(|it| is_costly(it.2))
            || loose.len() as f64 > FEW * all().filter(|it| it.2.is_touched).count() as f64;
        let taped = match scope {
            Scope::All(Some(screening)) | Scope::Parties(screening, _)
                if run.program.has_firm_places() =>
            {
                let parties = loose.iter().filter_map(|it| screening.party(run, (it.0, it.1)));
                let parties = Vec::from_iter(parties.collect::<BTreeSet<_>>());
                survey(setting, Scope::Parties(screening, &parties))
            }
            // Invocations that may write each other's values cannot be run apart.
            _ if is_worth_it => survey(setting, scope),
            _ => return pieces,
        };
        for (outcomes, taped) in outcomes.iter_mut().zip(taped.outcomes) {
            for (index, &taped) in taped.iter() {
                outcomes.get_mut(index).into_iter().for_each(|outcome| outcome.meet(taped));
            }
        }
        return pieces;
    }

    let size =
        if setting.code.any(|node| matches!(node.action, Action::Quad { .. })) { 4 } else { 1 };
    let unit = |(output, index, _): (usize, usize, _)| {
        run.grid.invocation_at(index / run.sinks[output].per_site.unwrap_or(1)) / size
    };
    let units: BTreeSet<_> = loose.into_iter().map(unit).collect();
    let stride = units.len().div_ceil(TRIAL);
    let (trial, rest): (Vec<_>, Vec<_>) =
        units.into_iter().enumerate().partition(|(at, _)| at % stride == 0);
    // A clipper may cut a primitive between the samples of a pixel, and each part may then take another path.
    let may_mix = run.grid.work.raster().is_some_and(|it| it.drawing().state.samples > 1);
    for units in [trial, rest] {
        let is_wanted = |(output, index): At| {
            outcomes[output].get(index).is_some_and(|it| is_loose(output, index, it))
        };
        let follow = |units| follow(setting, (units, size), components, is_wanted);
        let followed: Vec<_> = units.par_chunks(TASK).map(follow).collect();
        let mut helps = false;
        for ((output, index), paths) in followed.into_iter().flatten() {
            let Some(outcome) = outcomes[output].get_mut(index) else { continue };
            let before = width(output, index, outcome);
            let parts = outcome.meet_paths(paths);
            helps |= parts.len() > 1 || width(output, index, outcome) < 0.8 * before;
            pieces[output].extend((parts.len() > 1 && !may_mix).then_some((index, parts)));
        }
        if !helps {
            break;
        }
    }
    pieces
}

/// The outcome of each value of some units, on each path that they may take.
fn follow(
    setting: Setting,
    (units, size): (&[(usize, u32)], u32),
    components: &[Components],
    is_wanted: impl Fn(At) -> bool,
) -> BTreeMap<At, Vec<Outcome>> {
    let mut machine = Machine::new(setting, TAPED_LANES);
    let mut pending: Vec<_> = units.iter().map(|&(_, unit)| (unit, Path::default())).collect();
    let (mut found, mut unforked) = (BTreeMap::<At, Vec<Outcome>>::new(), BTreeSet::new());
    while !pending.is_empty() {
        let batch = pending.drain(pending.len().saturating_sub(TAPED_LANES / size as usize)..);
        let (units, paths): (Vec<_>, Vec<_>) = batch.unzip();
        let invocations = members(&units, size);
        let paths = machine.run_batch(invocations.clone(), paths);
        let mut lanes = invocations.into_iter().enumerate();
        for (unit, path) in units.into_iter().zip(paths) {
            let mut results = Vec::new();
            for (lane, invocation) in lanes.by_ref().take(size as usize) {
                each_result(setting, &mut machine, lane, invocation, |at, it| {
                    results.push((at, it));
                });
            }
            if path.forks() && unforked.contains(&unit) {
                continue;
            }
            // A flaw on one path leaves a value as it was. Once all have one, the unit is given up.
            let wanted: Vec<_> = results.iter().filter(|(at, _)| is_wanted(*at)).copied().collect();
            let least = wanted.iter().map(|(_, it)| it.flaw).min().unwrap_or_default();
            for &(at, it) in &results {
                found.entry(at).or_default().push(Outcome { flaw: it.flaw.max(least), ..it });
            }
            let is_wide = |&(at @ (output, index), own): &(At, Outcome)| {
                let range = found[&at].iter().fold(own.range, |hull, it| hull.hull(it.range));
                components[output].width(index, Outcome { range, ..own }.bound(0.0)) > 1.0
            };
            if least != Flaw::NONE {
                continue;
            }
            if path.ways() > FEW_PATHS && wanted.iter().all(is_wide) {
                // No other path can make it narrow, so one run takes both sides of every doubt.
                results.iter().for_each(|(at, _)| _ = found.remove(at));
                pending.retain(|&(other, _)| other != unit);
                pending.push((unit, Path::unforked()));
                unforked.insert(unit);
            } else {
                pending.extend(path.branches().map(|it| (unit, it)));
            }
        }
    }
    found
}

impl Outcome {
    /// Keeps what both runs allow. Gaps hold only for their own range, so of two packed words the
    /// closer one is kept whole.
    fn meet(&mut self, other: Self) {
        if other.flaw.spoils() || self.flaw.event().is_some() {
            return;
        }
        let open_bits = |it: &Self| it.bound(0.0).spread().count_ones();
        let is_packed = [self.gaps, other.gaps] != [Gaps::NONE; 2];
        *self = match is_packed {
            _ if self.flaw.spoils() => other,
            true if open_bits(&other) < open_bits(self) => other,
            true => Self { range: self.range, gaps: self.gaps, ..other },
            false => Self { range: other.range.clamped(self.range), ..other },
        };
    }

    /// Gives the separate parts of the new range.
    fn meet_paths(&mut self, mut paths: Vec<Self>) -> Vec<Interval> {
        if self.flaw.event().is_some() || paths.iter().any(|path| path.flaw != Flaw::NONE) {
            return Vec::new();
        }
        paths.sort_by(|one, other| one.range.low.total_cmp(&other.range.low));
        let is_touched = paths.iter().any(|path| path.is_touched);
        let hull = paths.iter().fold(paths[0].range, |hull, path| hull.hull(path.range));
        let gaps = if let [only] = paths[..] { only.gaps } else { Gaps::NONE };
        self.meet(Self { range: hull, is_touched, gaps, flaw: Flaw::NONE });
        if self.gaps != Gaps::NONE {
            return Vec::new();
        }
        let mut parts: Vec<Interval> = Vec::new();
        for range in paths.iter().map(|path| path.range.clamped(self.range)) {
            match parts.last_mut() {
                Some(last) if range.low <= last.high => *last = last.hull(range),
                _ => parts.push(range),
            }
        }
        parts
    }
}
