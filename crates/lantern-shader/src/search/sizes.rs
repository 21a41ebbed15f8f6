//! Counts, lengths and sizes that do not fit each other as well as the calm ones do.

use std::collections::BTreeMap;

use itertools::Itertools;
use lantern_interp::{Hazard, HazardKind};
use naga::BuiltIn;

use super::pursuit::with_part;
use super::{Grade, Search};
use crate::dials::{Changes, Class};
use crate::make_up::{self, limited_axes};
use crate::read::Files;
use crate::trials::Trial;
use crate::{Description, Launch, Stage};

/// No made-up array grows past this in a trial.
const LONGEST: u32 = 1 << 17;
/// Both are odd, so that a pixel lies in the very middle.
const TARGETS: [[u32; 2]; 2] = [[63, 35], [35, 63]];

/// Whether the size of its pictures is made up.
pub(super) fn is_target_free(launch: &Launch) -> bool {
    let Description { size, resized, .. } = launch.setup.description;
    let has_pictures = launch.setup.choices.extent.has_pictures
        && matches!(launch.stage(), Stage::Fragment | Stage::Compute);
    has_pictures && size.or(resized).is_none()
}

impl Search<'_> {
    /// For each made-up array, how long a trial needs it to be.
    fn needed_lengths(&self, trial: &Trial) -> BTreeMap<usize, u32> {
        let mut needed = BTreeMap::new();
        for (goal, reading) in self.trials.goals.all().iter().zip(&trial.readings.goals) {
            let dial = || {
                self.trials.dials.size_of(goal.limit).filter(|&it| self.trials.dials.all[it].grows)
            };
            if let Some((last, dial)) = reading
                .last_index
                .filter(|_| goal.limit.is_some())
                .and_then(|it| Some((it, dial()?)))
            {
                let length = needed.entry(dial).or_insert(0);
                *length = last.saturating_add(1).max(*length);
            }
        }
        needed
    }

    /// Its changes, with arrays that are long enough, if some were not.
    pub(super) fn lengthened(&self, trial: &Trial) -> Option<Changes> {
        let (dials, mut changes) = (&self.trials.dials, trial.changes.clone());
        for (dial, length) in self.needed_lengths(trial) {
            if f64::from(length) > dials.ends(&trial.changes, dial)[0][0] && length <= LONGEST {
                changes.insert(dial, vec![[length.next_power_of_two().into(); 2]]);
            }
        }
        (changes != trial.changes).then_some(changes)
    }

    pub(super) fn try_targets(&mut self) {
        let (launch, setup) = (&self.case.launch, &self.case.launch.setup);
        let files = Files::only(setup.files.clone());
        for size in TARGETS.into_iter().filter(|_| is_target_free(launch)) {
            let description = Description { resized: Some(size), ..setup.description.clone() };
            if let Ok(draft) =
                make_up::complete(&launch.code, &setup.interface, &description, &files)
            {
                let changes = self.trials.dials.add_size(&setup.draft, &draft);
                self.pioneers.extend(self.trials.run(&changes));
                self.attempt(&changes);
            }
        }
        // A texture has grown if it was read past its edge.
        let first =
            crate::dials::Dials::new(&setup.interface, &setup.draft, &setup.draft.choices).all;
        let grown = self.trials.dials.all.iter().zip(first).enumerate();
        let grown = grown.filter(|(_, (now, first))| {
            now.class == Class::Sides && now.key == first.key && now.calm != first.calm
        });
        for (dial, ends) in grown.map(|(dial, (_, first))| (dial, first.calm)).collect_vec() {
            self.attempt(&Changes::from([(dial, ends)]));
        }
    }

    pub(super) fn try_counts(&mut self) {
        let is_count = |it: &crate::dials::Dial| {
            it.is_uniform()
                && it.given.is_none()
                && it.numbers.rows < 4
                && !it.uses.limits.is_empty()
        };
        let counts = self.trials.dials.all.iter().enumerate().filter(|it| is_count(it.1));
        for (dial, at) in
            counts.flat_map(|(dial, it)| (0..it.calm.len()).map(move |at| (dial, at))).collect_vec()
        {
            if self.case.launch.stage() == Stage::Compute {
                self.try_ragged(dial, at);
            }
        }
    }

    /// A host makes an array as long as its count calls for. Whole numbers of workgroups show how long that is, and
    /// a count between them shows whether the kernel keeps to it.
    fn try_ragged(&mut self, dial: usize, at: usize) -> Option<()> {
        let own = &self.trials.dials.all[dial];
        let axes = limited_axes(&own.uses, BuiltIn::GlobalInvocationId);
        let axis = if own.calm.len() > 1 {
            axes.contains(&at).then_some(at)
        } else {
            axes.first().copied()
        };
        let is_of_workgroups = axis.is_none()
            && !own.bounds_a_loop()
            && limited_axes(&own.uses, BuiltIn::LocalInvocationId).is_empty();
        let grain = self.trials.code.workgroup_size()[axis.unwrap_or(0)];
        (grain > 1 && !is_of_workgroups).then_some(())?;
        let dispatch = self.trials.dials.all.iter().position(|it| it.class == Class::Dispatch);
        let with_count = |search: &mut Self, count: u32, spare: u32| {
            let dials = &search.trials.dials;
            let mut changes =
                Changes::from([(dial, with_part(&dials.all[dial].calm, at, [count.into(); 2]))]);
            if let Some((axis, dispatch)) = axis.zip(dispatch) {
                changes.insert(
                    dispatch,
                    with_part(
                        &dials.all[dispatch].calm,
                        axis,
                        [(count.div_ceil(grain) + spare).into(); 2],
                    ),
                );
            }
            let trial = search.has_budget().then(|| search.trials.run(&changes))??;
            let trial =
                search.lengthened(&trial).map_or(Some(trial), |it| search.trials.run(&it))?;
            trial.readings.is_finished.then_some(trial)
        };
        let count = 3 * grain + grain / 2;
        // A spare workgroup shows that it is the count, and not the dispatch, that ends the indices.
        let [half, whole, ragged] = [
            with_count(self, 2 * grain, 1)?,
            with_count(self, 4 * grain, 1)?,
            with_count(self, count, 0)?,
        ];
        self.reached.union_with(&ragged.readings.reached);
        let [half, whole, needed] = [&half, &whole, &ragged].map(|it| self.needed_lengths(it));
        let mut changes = ragged.changes.clone();
        let mut is_overrun = false;
        for (&array, &length) in whole.iter().filter(|it| *it.1 <= LONGEST) {
            let exact = match half.get(&array) {
                Some(&half) if 2 * half == length => {
                    (u64::from(length) * u64::from(count)).div_ceil((4 * grain).into()) as u32
                }
                // `i <= count`
                Some(&half)
                    if (half, length) == (2 * grain + 1, 4 * grain + 1)
                        && (axis.is_some() || self.is_walked_to(dial, array)) =>
                {
                    count
                }
                _ => continue,
            };
            is_overrun |= needed.get(&array).is_some_and(|&it| it > exact);
            changes.insert(array, vec![[exact.into(); 2]]);
        }
        let trial = self
            .trials
            .run(&changes)
            .filter(|it| it.readings.is_finished && (is_overrun || it.readings.is_suspect))?;
        let (_, inputs) = self.trials.inputs(&changes)?;
        let units = self.trials.code.program.spread(&inputs, 0).ok()?;
        let when = format!("`{}` is no multiple of {grain}", self.trials.dials.all[dial].name());
        for hazard in self.witness(&trial, &units, None) {
            let goal = self.trials.goals.of(&hazard).next().map(|it| &self.trials.goals[it]);
            let array = goal.and_then(|it| self.trials.dials.size_of(it.limit));
            let is_ragged = match hazard.kind {
                HazardKind::OutOfBounds => array.is_some_and(|it| {
                    changes.contains_key(&it)
                        && whole.get(&it) <= Some(&LONGEST)
                        && needed.get(&it) <= whole.get(&it)
                }),
                HazardKind::DivergentBarrier => true,
                HazardKind::Uninitialised => self.is_the_only_count(dial, &hazard),
                _ => hazard.is_of_a_barrier,
            };
            if is_ragged && hazard.can_fail() {
                let is_past_any = array.is_some_and(|it| whole.get(&it) == Some(&(4 * grain + 1)));
                let when = if is_past_any {
                    format!("the array is as long as `{}` says", self.trials.dials.all[dial].name())
                } else {
                    when.clone()
                };
                self.report(hazard, Grade::Warning, &changes, when);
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

    /// Whether a count is the bound of a counter that indexes an array as it is.
    fn is_walked_to(&self, count: usize, array: usize) -> bool {
        let [count, array] = [count, array].map(|it| &self.trials.dials.all[it]);
        count.meaning == make_up::Meaning::Count
            && array.global.is_some_and(|it| count.uses.walks.contains(&it))
    }
}
