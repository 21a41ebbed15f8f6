//! Counts that are no multiple of what a kernel works on at a time.
//!
//! A host makes an array as long as its count calls for, and nothing in a shader says how long that is. But where
//! twice the count needs twice the length, a length follows for every other count. A kernel that needs more there
//! has rounded the count up, and lacks a check.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use lantern_interp::{Hazard, HazardKind, Source};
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
/// An array that needs at most so many elements for a count of 1 may be meant to have just one.
const HALO: u32 = 9;
/// So many invocations are run, since the last that has work need not be in the last workgroup.
const INVOCATIONS: u32 = 512;

/// One component of a uniform that is the bound of something.
#[derive(Clone, Copy)]
pub(super) struct Count {
    pub dial: usize,
    pub at: usize,
    /// Of the invocations' ids that it limits.
    pub axis: Option<usize>,
}

impl Search<'_> {
    /// Each gets an equal share of what is left of the stage.
    pub(super) fn try_counts(&mut self) {
        let is_count = |it: &Dial| {
            it.is_uniform() && it.numbers.rows < 4 && (it.uses.guards || !it.uses.limits.is_empty())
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
            self.look_at_a_shape(&[count]);
        }
        self.limit = limit;
        let sides = [0, 1].map(|axis| {
            counts.iter().filter(|it| it.axis == Some(axis)).exactly_one().ok().copied()
        });
        if let [Some(across), Some(down)] = sides {
            self.look_at_a_shape(&[across, down]);
            self.look_at_a_shape(&[down, across]);
        }
    }

    /// With a dispatch that covers `value`.
    pub(super) fn with_count(&self, count: Count, value: u32) -> Changes {
        self.and_count(Changes::new(), count, value)
    }

    fn and_count(
        &self,
        mut changes: Changes,
        Count { dial, at, axis }: Count,
        value: u32,
    ) -> Changes {
        let dials = &self.trials.dials;
        changes.insert(dial, with_part(dials.ends(&changes, dial), at, [value.into(); 2]));
        if let Some(dispatch) = dials.all.iter().position(|it| it.class == Class::Dispatch) {
            let mut workgroups = dials.ends(&changes, dispatch).clone();
            match (axis, &limited_axes(&dials.all[dial].uses, WorkGroupId)[..]) {
                (Some(axis), _) => {
                    workgroups[axis] =
                        [value.div_ceil(self.trials.code.workgroup_size()[axis]).into(); 2];
                }
                (None, &[axis]) => workgroups[axis] = [value.min(2).into(); 2],
                _ => {}
            }
            changes = dials.with(&changes, dispatch, workgroups);
        }
        changes
    }

    pub(super) fn run_with(&mut self, changes: &Changes) -> Option<Rc<Trial>> {
        let trial = self.has_budget().then(|| self.trials.run_among(changes, INVOCATIONS))??;
        self.reached.union_with(&trial.readings.reached);
        trial.readings.is_finished.then_some(trial)
    }

    /// Doubles the count until each array that depends on it does too.
    fn look_for_overruns(&mut self, count: Count) -> Option<()> {
        let depends = |&goal: &usize| {
            count.axis.is_some()
                || self.wires[goal].data.contains_key(&count.dial)
                || self.wires[goal].control.contains(&count.dial)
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
                let past = open.iter().filter_map(|&it| {
                    both(&it)
                        .filter(|&(one, two)| (2..=HALO).contains(&one) && two == one + 1)
                        .map(|_| it)
                });
                past.collect_vec()
                    .into_iter()
                    .for_each(|array| _ = self.run_past(count, array, &trial));
            } else {
                self.round_up(count, (step, &whole), &trial);
            }
            open.retain(|it| !whole.contains_key(it));
            (step, needed) = (2 * step, doubled);
        }
        None
    }

    /// `wanted` or, if the case gives the count, a value of its own that is no multiple of `step`.
    fn value_for(&self, count: Count, wanted: u32, step: u32) -> Option<u32> {
        let Some(given) = &self.trials.dials.all[count.dial].given else { return Some(wanted) };
        let [low, high] = given[count.at].map(|it| it as u32);
        [wanted.clamp(low, high), high, high.saturating_sub(1).max(low)]
            .into_iter()
            .find(|&it| !it.is_multiple_of(step) && it <= LONGEST)
    }

    /// An array needs a few more elements than the count says, as `trial` has shown for a count of 2. Offsets and
    /// halos do. It is a slip if the very number that the count limits goes that far, as in `i <= count`.
    fn run_past(&mut self, count: Count, array: usize, trial: &Trial) -> Option<()> {
        let [own, of_array] = [count.dial, array].map(|it| &self.trials.dials.all[it]);
        let goals = self
            .trials
            .goals
            .all()
            .iter()
            .zip(&trial.readings.goals)
            .filter(|it| it.0.limit == of_array.global);
        let lasts = goals
            .filter_map(|(goal, reading)| {
                Some((goal.data.contains(&Source::Lane), reading.last_index?))
            })
            .collect_vec();
        let is_alone = |&(of_ids, last): &(bool, u32)| {
            last == 2 && lasts.iter().all(|it| it.0 != of_ids || it.1 == 2)
        };
        let is_slip = (own.meaning == Meaning::Count || count.axis.is_some())
            && of_array.global.is_some_and(|it| own.uses.walks.contains(&it))
            && lasts.iter().any(is_alone);
        let when = format!("`{}` has no more than `{}` elements", of_array.name(), own.name());
        let value = self.value_for(
            count,
            2,
            self.trials.code.workgroup_size()[count.axis.unwrap_or(0)].max(3),
        )?;
        self.overrun(
            count,
            (value, BTreeMap::from([(array, value)])),
            if is_slip { Grade::Warning } else { Grade::Assumption },
            &when,
        )
    }

    /// `whole` are the lengths of some arrays for a count of `step`, and `doubled` has twice that count.
    fn round_up(
        &mut self,
        count: Count,
        (step, whole): (u32, &BTreeMap<usize, u32>),
        doubled: &Trial,
    ) -> Option<()> {
        let value = self.value_for(count, step + 1, step).filter(|_| !whole.is_empty())?;
        let loose = self.trials.run_among(&self.with_count(count, value), INVOCATIONS)?;
        let needed = self.needed_lengths(&loose);
        let exact =
            |length: u32| (u64::from(length) * u64::from(value)).div_ceil(step.into()) as u32;
        let excess = whole
            .iter()
            .filter_map(|(array, &length)| needed.get(array)?.checked_sub(exact(length)))
            .max();
        // The dispatch has been made for this count, so its end proves nothing unless the count ends something too.
        let is_of_the_dispatch =
            count.axis.is_some_and(|it| step >= self.trials.code.workgroup_size()[it]);
        let ends = |it: &Trial| {
            it.readings.goals.iter().map(|it| (it.last_index, it.met_in.is_some())).collect_vec()
        };
        (excess? > 0
            && (!is_of_the_dispatch || value != step + 1 || ends(&loose) != ends(doubled)))
        .then_some(())?;
        // Among the sides of tensors, vectors and blocks are a matter of the format. A workgroup is the kernel's own affair.
        let is_own = self.case.launch.stage() == Stage::Compute
            && self.trials.code.workgroup_size().contains(&step)
            && step > 4
            && excess >= Some(step / 2);
        let is_alone = self
            .other_integers(
                &[count],
                (0..self.trials.dials.all.len())
                    .filter(|&it| self.trials.dials.all[it].is_uniform()),
            )
            .next()
            .is_none();
        let grade = if is_own || is_alone { Grade::Warning } else { Grade::Assumption };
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
        // The lengths hold only beside the other integers.
        let own = [count];
        let others = self
            .other_integers(&own, 0..self.trials.dials.all.len())
            .filter(|&it| self.trials.dials.all[it].is_uniform());
        changes.extend(others.map(|it| (it, self.trials.dials.all[it].calm.clone())).collect_vec());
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

    /// One count, or the two sides of a grid, that end within a workgroup and differ. Invocations with no work may then
    /// leave before a barrier, leave their part of its memory unset, or write where others do.
    fn look_at_a_shape(&mut self, counts: &[Count]) -> Option<()> {
        let grain = |count: &Count| self.trials.code.workgroup_size()[count.axis.unwrap_or(0)];
        let grains = counts.iter().map(grain).collect_vec();
        let is_made_up = |it: &Count| self.trials.dials.all[it.dial].given.is_none();
        let is_worth_it = counts[0].axis.is_some() || self.trials.code.program.has_barriers();
        (self.case.launch.stage() == Stage::Compute
            && grains[0] > 1
            && is_worth_it
            && counts.iter().all(is_made_up))
        .then_some(())?;
        let shaped = |search: &Self, values: Vec<u32>| {
            counts.iter().zip(values).fold(Changes::new(), |changes, (&count, value)| {
                search.and_count(changes, count, value)
            })
        };
        let values = grains
            .iter()
            .zip([3, 1])
            .map(|(grain, halves)| (grain * halves / 2).max(1))
            .collect_vec();
        let mut trial = self.run_with(&shaped(self, values.clone()))?;
        let mut changes = self.lengthened(&trial).unwrap_or_else(|| trial.changes.clone());
        let mut exact = BTreeMap::new();
        if let [first, second] = grains[..] {
            // On a square of whole workgroups, every stride and every guard is right.
            let side = first.max(second);
            let square = self.run_with(&shaped(self, vec![side; 2]))?;
            exact = self.needed_lengths(&square);
            exact.retain(|_, length| length.is_multiple_of(side * side) && *length <= LONGEST);
            let cells = values.iter().product::<u32>();
            changes.extend(exact.iter().map(|(&array, length)| {
                (array, vec![[(length / (side * side) * cells).into(); 2]])
            }));
        }
        if changes != trial.changes {
            trial = self.run_with(&changes)?;
        }
        let hazards = self.hazards_of(&trial, 0)?;
        let when = match counts {
            [only] => format!(
                "`{}` is no multiple of {}",
                self.trials.dials.all[only.dial].name(),
                grains[0]
            ),
            _ => self
                .trials
                .dials
                .words(&counts.iter().map(|it| (it.dial, changes[&it.dial].clone())).collect()),
        };
        for hazard in hazards.into_iter().filter(Hazard::can_fail) {
            let limit = self
                .trials
                .goals
                .of(&hazard)
                .next()
                .and_then(|it| self.trials.dials.size_of(self.trials.goals[it].limit));
            let is_of_the_shape = match hazard.kind {
                _ if hazard.is_of_a_barrier => true,
                HazardKind::OutOfBounds if !limit.is_some_and(|it| exact.contains_key(&it)) => {
                    false
                }
                HazardKind::Race if !self.has_only_their_axes(counts, &changes) => false,
                HazardKind::Uninitialised | HazardKind::Race | HazardKind::OutOfBounds => {
                    self.has_no_other_integer(counts, &hazard)
                }
                _ => false,
            };
            if is_of_the_shape {
                self.report(hazard, Grade::Warning, &changes, when.clone());
            }
        }
        None
    }

    /// Whether the dispatch has one workgroup along each axis that none of the counts limits.
    fn has_only_their_axes(&self, counts: &[Count], changes: &Changes) -> bool {
        let workgroups = self.trials.choices(changes).extent.workgroups;
        (0..3).all(|axis| workgroups[axis] == 1 || counts.iter().any(|it| it.axis == Some(axis)))
    }

    /// Another that is made up may have to agree with them, as a stride must.
    fn has_no_other_integer(&self, counts: &[Count], hazard: &Hazard) -> bool {
        let [_, all] = self.trials.goals.behind(&self.trials.code.program, hazard);
        self.other_integers(counts, self.trials.dials.wired_to(&all).into_keys()).next().is_none()
    }

    pub(super) fn other_integers(
        &self,
        counts: &[Count],
        dials: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = usize> {
        dials.filter(move |&at| {
            let dial = &self.trials.dials.all[at];
            !dial.is_float()
                && !dial.is_size()
                && !dial.is_mode()
                && dial.given.is_none()
                && counts.iter().all(|it| it.dial != at)
        })
    }
}
