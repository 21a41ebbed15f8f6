//! Counts that are no multiple of what a kernel works on at a time.
//!
//! A host makes an array as long as its count calls for, and nothing in a shader says how long that is. But where
//! twice the count needs twice the length, a length follows for every other count. A kernel that needs more there
//! has rounded the count up, and lacks a check.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use lantern_interp::{Hazard, HazardKind};
use naga::BuiltIn::{GlobalInvocationId, WorkGroupId};

use super::pursuit::with_part;
use super::sizes::LONGEST;
use super::{Grade, Search};
use crate::Stage;
use crate::dials::{Changes, Class, Dial};
use crate::make_up::{Meaning, limited_axes};
use crate::trials::Trial;

/// No kernel is taken to work on more than this at a time.
const GREATEST_STEP: u32 = 1024;
/// So many invocations are run, since the last that has work need not be in the last workgroup.
const INVOCATIONS: u32 = 512;

/// One component of a made-up uniform that is the bound of something.
#[derive(Clone, Copy)]
struct Count {
    dial: usize,
    at: usize,
    /// Of the invocations' ids that it limits.
    axis: Option<usize>,
}

impl Search<'_> {
    /// Each gets an equal share of what is left of the stage.
    pub(super) fn try_counts(&mut self) {
        let is_count = |it: &Dial| {
            it.is_uniform()
                && it.given.is_none()
                && it.numbers.rows < 4
                && (it.uses.guards || !it.uses.limits.is_empty())
        };
        let dials =
            self.trials.dials.all.iter().enumerate().filter(|it| {
                is_count(it.1) && (!it.1.is_float() || it.1.meaning == Meaning::Fixed)
            });
        let counts = dials.flat_map(|(dial, own)| {
            let axes = limited_axes(&own.uses, GlobalInvocationId);
            (0..own.calm.len()).map(move |at| {
                let axis = if own.calm.len() > 1 {
                    axes.contains(&at).then_some(at)
                } else {
                    axes.first().copied()
                };
                Count { dial, at, axis }
            })
        });
        let (counts, limit) = (counts.collect_vec(), self.limit);
        for (done, &count) in counts.iter().enumerate() {
            self.limit = self.trials.spent
                + limit.saturating_sub(self.trials.spent) / (counts.len() - done) as u64;
            self.look_for_overruns(count);
            self.look_at_a_ragged_end(count);
        }
        self.limit = limit;
    }

    /// With a dispatch that covers `value`.
    fn with_count(&self, Count { dial, at, axis }: Count, value: u32) -> Changes {
        let dials = &self.trials.dials;
        let mut changes =
            Changes::from([(dial, with_part(&dials.all[dial].calm, at, [value.into(); 2]))]);
        if let Some(dispatch) = dials.all.iter().position(|it| it.class == Class::Dispatch) {
            let mut workgroups = dials.all[dispatch].calm.clone();
            match (axis, &limited_axes(&dials.all[dial].uses, WorkGroupId)[..]) {
                (Some(axis), _) => {
                    workgroups[axis] =
                        [value.div_ceil(self.trials.code.workgroup_size()[axis]).into(); 2]
                }
                (None, &[axis]) => workgroups[axis] = [value.min(2).into(); 2],
                _ => {}
            }
            changes = dials.with(&changes, dispatch, workgroups);
        }
        changes
    }

    fn run_with(&mut self, changes: &Changes) -> Option<Rc<Trial>> {
        let trial = self.has_budget().then(|| self.trials.run_among(changes, INVOCATIONS))??;
        self.reached.union_with(&trial.readings.reached);
        trial.readings.is_finished.then_some(trial)
    }

    /// Doubles the count until each array that depends on it does too.
    fn look_for_overruns(&mut self, count: Count) -> Option<()> {
        let depends = |&goal: &usize| {
            self.wires[goal].0.contains_key(&count.dial) || self.wires[goal].1.contains(&count.dial)
        };
        let limits = (0..self.wires.len())
            .filter(depends)
            .filter_map(|it| self.trials.dials.size_of(self.trials.goals[it].limit));
        let mut open = limits
            .filter(|&it| self.trials.dials.all[it].is_fitted_length())
            .sorted_unstable()
            .dedup()
            .collect_vec();
        (!open.is_empty()).then_some(())?;
        let first = self.run_with(&self.with_count(count, 1))?;
        let (mut step, mut needed) = (1, self.needed_lengths(&first));
        while !open.is_empty() && step <= GREATEST_STEP {
            let trial = self.run_with(&self.with_count(count, 2 * step))?;
            let doubled = self.needed_lengths(&trial);
            let both = |array: &usize| {
                needed
                    .get(array)
                    .copied()
                    .zip(doubled.get(array).copied())
                    .filter(|it| it.1 <= LONGEST)
            };
            let whole: BTreeMap<_, _> = open
                .iter()
                .filter_map(|it| {
                    both(it).filter(|(one, two)| 2 * one == *two).map(|(one, _)| (*it, one))
                })
                .collect();
            if step == 1 {
                let is_one_past = |it: &&usize| {
                    both(it) == Some((2, 3)) && self.counts_its_elements(count, **it, &trial)
                };
                let past = open.iter().filter(is_one_past).map(|&it| (it, 2)).collect();
                let name = self.trials.dials.all[count.dial].name();
                self.overrun(
                    count,
                    (2, past),
                    Grade::Warning,
                    &format!("the array has `{name}` elements"),
                );
            } else {
                self.round_up(count, (step, &whole), &trial);
            }
            open.retain(|it| !whole.contains_key(it));
            (step, needed) = (2 * step, doubled);
        }
        None
    }

    /// Whether every index into an array is the very number that a count limits, as in `i <= count`.
    fn counts_its_elements(&self, count: Count, array: usize, trial: &Trial) -> bool {
        let [own, array] = [count.dial, array].map(|it| &self.trials.dials.all[it]);
        let mut goals = self
            .trials
            .goals
            .all()
            .iter()
            .zip(&trial.readings.goals)
            .filter(|it| it.0.limit == array.global);
        (own.meaning == Meaning::Count || count.axis.is_some())
            && array.global.is_some_and(|it| own.uses.walks.contains(&it))
            && goals.all(|(_, reading)| reading.last_index.is_none_or(|it| it == 2))
    }

    /// `whole` are the lengths of some arrays for a count of `step`, and `doubled` has twice that count.
    fn round_up(
        &mut self,
        count: Count,
        (step, whole): (u32, &BTreeMap<usize, u32>),
        doubled: &Trial,
    ) -> Option<()> {
        let value = (!whole.is_empty()).then_some(step + 1)?;
        let loose = self.trials.run_among(&self.with_count(count, value), INVOCATIONS)?;
        let needed = self.needed_lengths(&loose);
        let exact =
            |length: u32| (u64::from(length) * u64::from(value)).div_ceil(step.into()) as u32;
        let excess = whole
            .iter()
            .filter_map(|(array, &length)| needed.get(array)?.checked_sub(exact(length)))
            .max();
        // The dispatch has been made for this count, so its end proves nothing unless the count ends something too.
        let ends = |it: &Trial| {
            it.readings.goals.iter().map(|it| (it.last_index, it.met_in.is_some())).collect_vec()
        };
        (excess? > 0 && (count.axis.is_none() || ends(&loose) != ends(doubled))).then_some(())?;
        // Vectors and blocks are a matter of the data's format. A workgroup is the kernel's own affair.
        let is_own = self.case.launch.stage() == Stage::Compute
            && self.trials.code.workgroup_size().contains(&step)
            && step > 4
            && excess >= Some(step / 2);
        let grade = if is_own { Grade::Warning } else { Grade::Assumption };
        let when =
            format!("`{}` is no multiple of {step}", self.trials.dials.all[count.dial].name());
        self.overrun(
            count,
            (value, whole.iter().map(|(&array, &length)| (array, exact(length))).collect()),
            grade,
            &when,
        )
    }

    /// Reports each access that goes past these `lengths`.
    fn overrun(
        &mut self,
        count: Count,
        (value, lengths): (u32, BTreeMap<usize, u32>),
        grade: Grade,
        when: &str,
    ) -> Option<()> {
        (!lengths.is_empty()).then_some(())?;
        let loose = self.trials.run_among(&self.with_count(count, value), INVOCATIONS)?;
        let mut changes = self.lengthened(&loose).unwrap_or_else(|| loose.changes.clone());
        changes.extend(lengths.iter().map(|(&array, &length)| (array, vec![[length.into(); 2]])));
        let trial =
            self.trials.run_among(&changes, INVOCATIONS).filter(|it| it.readings.is_finished)?;
        for (goal, own) in self.trials.goals.all().iter().enumerate() {
            if self.trials.dials.size_of(own.limit).is_some_and(|it| lengths.contains_key(&it))
                && self.can_overdraw()
            {
                self.show(goal, &trial, grade, when.to_owned());
            }
        }
        None
    }

    /// Invocations with no work may leave before a barrier, or leave their part of the workgroup's memory unset.
    fn look_at_a_ragged_end(&mut self, count: Count) -> Option<()> {
        let grain = self.trials.code.workgroup_size()[count.axis.unwrap_or(0)];
        (self.case.launch.stage() == Stage::Compute
            && grain > 1
            && self.trials.code.program.has_barriers())
        .then_some(())?;
        let mut trial = self.run_with(&self.with_count(count, grain + grain / 2))?;
        if let Some(changes) = self.lengthened(&trial) {
            trial = self.run_with(&changes)?;
        }
        let (_, inputs) =
            self.trials.inputs(&trial.changes).filter(|_| trial.readings.is_suspect)?;
        let units = self.trials.code.program.spread(&inputs, 0).ok()?;
        for hazard in self.witness(&trial, &units, None) {
            let is_unset = hazard.kind == HazardKind::Uninitialised
                && self.is_the_only_count(count.dial, &hazard);
            if (is_unset || hazard.is_of_a_barrier) && hazard.can_fail() {
                let when = format!(
                    "`{}` is no multiple of {grain}",
                    self.trials.dials.all[count.dial].name()
                );
                self.report(hazard, Grade::Warning, &trial.changes, when);
            }
        }
        None
    }

    /// Two counts may have to be equal, as the sides of a matrix and of its transpose do.
    fn is_the_only_count(&self, count: usize, hazard: &Hazard) -> bool {
        let (dials, [_, all]) =
            (&self.trials.dials, self.trials.goals.behind(&self.trials.code.program, hazard));
        dials.wired_to(&all).into_keys().all(|it| {
            it == count || dials.all[it].given.is_some() || dials.all[it].uses.limits.is_empty()
        })
    }
}
