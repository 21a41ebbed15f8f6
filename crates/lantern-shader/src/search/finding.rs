//! From a trial that meets a goal to a hazard, with the fewest inputs that it needs.

use std::rc::Rc;

use itertools::Itertools;
use lantern_interp::{Aim, Hazard, HazardKind, OperationId, Options};

use super::pursuit::with_part;
use super::{Grade, Search, Tier};
use crate::dials::{Changes, Class, Dial, Ends};
use crate::spelling::respell;
use crate::trials::{INVOCATIONS, Trial};
use crate::{Launch, Stage, Table};

/// The ranged machine takes about so many times as long as the plain one.
pub(super) const RANGED_COST: u64 = 32;

/// A hazard, and what brings it about.
pub(crate) struct Finding {
    pub(crate) hazard: Hazard,
    pub(crate) grade: Grade,
    /// Such as "`mode` = 3". It may be empty.
    pub(crate) when: String,
    pub(crate) needs: Table,
    /// The inputs that show a warning, if the calm ones do not.
    pub(crate) witness: Option<Launch>,
    pub(crate) is_calm: bool,
}

impl Finding {
    /// A hazard of the calm inputs, with no trial to go by.
    pub(crate) fn at_a_glance(launch: &Launch, hazard: &Hazard) -> Self {
        let grade = if !hazard.advisory && launch.made_up().is_empty() {
            Grade::Error
        } else {
            Grade::Warning
        };
        Self {
            hazard: hazard.clone(),
            grade,
            when: String::new(),
            needs: Table::new(),
            witness: None,
            is_calm: true,
        }
    }
}

impl Search<'_> {
    /// `trial` has met `goal`, which is a hazard only if it reaches an output.
    pub(super) fn follow_up(&mut self, goal: usize, trial: &Rc<Trial>, tier: Tier) {
        let own = &self.trials.goals[goal];
        let known = self.findings.iter().filter(|it| it.hazard.operation == Some(own.operation));
        let known = known.map(|it| it.grade).max();
        let may_be_better =
            known.is_none() || known == Some(Grade::Assumption) && tier == Tier::Usual;
        let grade = match known {
            Some(Grade::Warning | Grade::Error) => known,
            _ if may_be_better && self.is_open(goal, tier) && self.can_overdraw() => {
                self.confirm(goal, trial).max(known)
            }
            _ => known,
        };
        for tier in [Tier::Usual, Tier::Any].into_iter().filter(|&it| it == tier || it == Tier::Any)
        {
            let approach = &mut self.approaches[tier as usize][goal];
            match grade {
                Some(Grade::Assumption) if tier == Tier::Usual => approach.strikes += 1,
                Some(_) => approach.met = Some(trial.clone()),
                None => approach.strikes += 1,
            }
        }
    }

    fn confirm(&mut self, goal: usize, trial: &Trial) -> Option<Grade> {
        let own = &self.trials.goals[goal];
        let meets = |search: &mut Self, changes: &Changes| {
            search.trials.run_like(trial, changes).is_some_and(|it| {
                it.readings.is_finished >= trial.readings.is_finished
                    && it.readings.goals[goal].met_in.is_some()
            })
        };
        if own.aim == Aim::Hazard(HazardKind::Unstable) {
            return self.confirm_tie(own.operation, trial);
        }
        // What shrinking takes away may be what let the hazard reach an output.
        [self.shrunk(&trial.changes, meets), trial.changes.clone()].into_iter().dedup().find_map(
            |changes| {
                let trial = self.trials.run_like(trial, &changes)?;
                // No adapter could be shown inputs on which a trial does not end.
                let grade = if trial.readings.is_finished {
                    self.grade_of_goal(goal, &trial)
                } else {
                    Grade::Assumption
                };
                (grade > Grade::Assumption || !self.has_finding_at(own.operation)).then_some(())?;
                (grade > Grade::Assumption || !self.goes_without_saying(goal, &changes))
                    .then_some(())?;
                let trial = if grade > Grade::Assumption {
                    self.with_its_modes(goal, trial)
                } else {
                    trial
                };
                self.show(goal, &trial, grade, self.words_for(goal, &trial.changes, grade))
                    .map(|()| grade)
            },
        )
    }

    /// That an array is as long as its count says.
    fn goes_without_saying(&self, goal: usize, changes: &Changes) -> bool {
        let dials = &self.trials.dials;
        let is_count = |&it: &usize| {
            dials.all[it].is_fitted_length()
                || dials.all[it].is_uniform() && dials.all[it].uses.is_a_bound()
        };
        dials
            .size_of(self.trials.goals[goal].limit)
            .is_some_and(|it| dials.all[it].is_fitted_length())
            && !changes.is_empty()
            && changes.keys().all(is_count)
    }

    /// The same trial, with the calm modes that lead to the goal among its changes.
    fn with_its_modes(&mut self, goal: usize, trial: Rc<Trial>) -> Rc<Trial> {
        let mut changes = trial.changes.clone();
        for dial in self.wires[goal].1.clone() {
            let own = self.trials.dials.all[dial].clone();
            let is_gone = |ends| {
                let other = self.trials.run(&self.trials.dials.with(&trial.changes, dial, ends));
                other.is_some_and(|it| !it.readings.goals[goal].is_visited)
            };
            if own.is_mode()
                && !changes.contains_key(&dial)
                && own.values().into_iter().take(3).any(is_gone)
            {
                changes.insert(dial, own.calm);
            }
        }
        Rc::new(Trial { changes, ..Trial::clone(&trial) })
    }

    /// Reports the hazard that `trial` meets at a goal, if it reaches an output. A warning takes ranges to be sure.
    pub(super) fn show(
        &mut self,
        goal: usize,
        trial: &Trial,
        grade: Grade,
        when: String,
    ) -> Option<()> {
        let units = self.units(&trial.changes, &trial.readings.goals[goal].met_in?)?;
        let (_, inputs) = self.trials.inputs(&trial.changes)?;
        self.trials.spent += trial.effort_of(&units);
        let mut hazard = self
            .trials
            .code
            .program
            .suspicion(&inputs, &self.trials.options, &units, goal)
            .ok()??;
        if grade > Grade::Assumption {
            hazard =
                self.witness(trial, &units, hazard.operation).into_iter().find(Hazard::can_fail)?;
        }
        self.report(hazard, grade, &trial.changes, when);
        Some(())
    }

    fn has_finding_at(&self, operation: OperationId) -> bool {
        self.findings.iter().any(|it| it.hazard.operation == Some(operation))
    }

    /// Those that must be run to see what some `wanted` ones do.
    fn units(&mut self, changes: &Changes, wanted: &[u32]) -> Option<Vec<u32>> {
        let (program, (_, inputs)) = (&self.trials.code.program, self.trials.inputs(changes)?);
        match self.case.launch.stage() {
            _ if program.needs_all_units(&inputs) => program.spread(&inputs, 0).ok(),
            Stage::Compute => Some(vec![*wanted.last()?]),
            // One pixel may be discarded, where another shows it.
            _ => program
                .spread(&inputs, INVOCATIONS)
                .ok()
                .map(|all| all.into_iter().merge(wanted.iter().copied()).dedup().collect()),
        }
    }

    /// The hazards of some of the units of a trial, or those of `only` one operation. How much they spoil there
    /// says nothing.
    pub(super) fn witness(
        &mut self,
        trial: &Trial,
        units: &[u32],
        only: Option<OperationId>,
    ) -> Vec<Hazard> {
        let Some((_, inputs)) = self.trials.inputs(&trial.changes) else { return Vec::new() };
        self.trials.spent += RANGED_COST * trial.effort_of(units);
        let found = self.trials.code.program.witness(
            &inputs,
            &trial.paced(self.trials.options),
            units,
            only,
        );
        found.unwrap_or_default().into_iter().map(|it| Hazard { count: 0, ..it }).collect()
    }

    /// Two inputs that must differ are named, and not their values. So is what an array must be long enough for.
    pub(super) fn words_for(&self, goal: usize, changes: &Changes, grade: Grade) -> String {
        let (dials, own) = (&self.trials.dials, &self.trials.goals[goal]);
        if let Some(array) = dials.size_of(own.limit).map(|it| &dials.all[it])
            && array.is_fitted_length()
            && grade == Grade::Assumption
        {
            let causes =
                changes.keys().map(|&it| &dials.all[it]).filter(|it| it.class != Class::Length);
            let name = |it: &Dial| {
                if it.class == Class::Dispatch {
                    "the dispatch".into()
                } else {
                    format!("`{}`", it.name())
                }
            };
            let causes = Some(causes.map(name).join(" and ")).filter(|it| !it.is_empty());
            return format!(
                "`{}` is too short for {}",
                array.name(),
                causes.as_deref().unwrap_or("its indices")
            );
        }
        let alike =
            |one: usize, other: usize| dials.ends(changes, one) == dials.ends(changes, other);
        match Vec::from_iter(self.wires[goal].0.keys().copied())[..] {
            [one, other]
                if own.is_of_two_inputs
                    && alike(one, other)
                    && changes.keys().all(|it| [one, other].contains(it)) =>
            {
                format!("`{}` = `{}`", dials.all[other].name(), dials.all[one].name())
            }
            _ => dials.words(changes),
        }
    }

    /// Without each change for which it `still` holds. Many are dropped together first.
    pub(super) fn fewest(
        &mut self,
        changes: &Changes,
        mut still: impl FnMut(&mut Self, &Changes) -> bool,
    ) -> Changes {
        let (mut changes, mut together) = (changes.clone(), changes.len().next_power_of_two());
        while together > 1 {
            together /= 2;
            // The uniforms go last, since they are what a host can rule out.
            let all = changes
                .keys()
                .copied()
                .sorted_by_key(|&it| !self.trials.dials.all[it].is_uniform())
                .collect_vec();
            for dials in all.rchunks(together) {
                let mut fewer = changes.clone();
                fewer.retain(|dial, _| !dials.contains(dial));
                if !fewer.is_empty() && still(self, &fewer) {
                    changes = fewer;
                }
            }
        }
        changes
    }

    /// As near to the calm inputs as it `still` holds: with the fewest dials, the fewest components and round numbers.
    pub(super) fn shrunk(
        &mut self,
        changes: &Changes,
        mut still: impl FnMut(&mut Self, &Changes) -> bool,
    ) -> Changes {
        let mut changes = self.fewest(changes, &mut still);
        let mut prefer = |search: &mut Self, changes: &mut Changes, dial: usize, ends: Ends| {
            let other = search.trials.dials.with(changes, dial, ends);
            if other != *changes && still(search, &other) {
                *changes = other;
            }
        };
        for dial in Vec::from_iter(changes.keys().copied()) {
            let own = self.trials.dials.all[dial].clone();
            let is_clear = own.class == Class::Texels && changes[&dial] == own.all_at(0.0)
                || own.is_cut_out(&changes[&dial]);
            if own.is_size() || own.numbers.columns > 1 || is_clear {
                continue;
            }
            for at in (0..own.calm.len()).filter(|_| own.calm.len() > 1) {
                let ends = with_part(self.trials.dials.ends(&changes, dial), at, own.calm[at]);
                prefer(self, &mut changes, dial, ends);
            }
            for digits in [1, 2] {
                let Some(now) = changes.get(&dial).filter(|_| own.is_float()) else { break };
                let round = |(&ends, calm): (&[f64; 2], &[f64; 2])| {
                    if ends == *calm { ends } else { ends.map(|it| rounded(it, digits)) }
                };
                let ends = own.held(now.iter().zip(&own.calm).map(round).collect());
                prefer(self, &mut changes, dial, ends);
            }
        }
        changes
    }

    /// Keeps a hazard, unless one like it has as high a grade.
    pub(super) fn report(
        &mut self,
        mut hazard: Hazard,
        grade: Grade,
        changes: &Changes,
        when: String,
    ) {
        respell(&self.case.shader, &mut hazard);
        let is_twin = |it: &Finding| {
            (it.hazard.kind, it.hazard.span) == (hazard.kind, hazard.span)
                && (it.hazard.operation == hazard.operation || it.hazard.message == hazard.message)
        };
        // That an array is long enough is said once, and not for each access.
        let is_said = |it: &Finding| {
            grade == Grade::Assumption
                && hazard.kind == HazardKind::OutOfBounds
                && (it.hazard.kind, &it.when) == (hazard.kind, &when)
        };
        if self.findings.iter().any(|it| is_twin(it) && it.grade >= grade || is_said(it)) {
            return;
        }
        self.findings.retain(|it| it.is_calm || !is_twin(it));
        let Some((choices, inputs)) = self.trials.inputs(changes) else { return };
        let needs = self.trials.dials.needs(changes, &choices);
        let witness =
            (grade == Grade::Warning).then(|| self.case.launch.with_inputs(choices, inputs));
        crate::unwritten::reword_alone(&mut hazard, &self.trials.code.module);
        self.findings.push(Finding { hazard, grade, when, needs, witness, is_calm: false });
    }

    /// A trial is impatient, so a loop that it gave up is run again with the usual patience.
    pub(super) fn follow_up_loop(&mut self, trial: &Trial) {
        let Some((span, unit)) = trial.readings.endless.filter(|it| !self.endless.contains(&it.0))
        else {
            return;
        };
        self.endless.push(span);
        let is_endless = |search: &mut Self, changes: &Changes| {
            search
                .trials
                .run(changes)
                .is_some_and(|it| it.readings.endless.is_some_and(|it| it.0 == span))
        };
        let changes = self.shrunk(&trial.changes, is_endless);
        let unit =
            self.trials.run(&changes).and_then(|it| it.readings.endless).map_or(unit, |it| it.1);
        let Some((_, inputs)) = self.trials.inputs(&changes) else { return };
        let options = Options { step_limit: ENDLESS_STEPS, ..self.trials.options };
        self.trials.spent += ENDLESS_STEPS;
        let found = self.trials.code.program.endless(&inputs, &options, unit);
        if let Some(hazard) = found.ok().flatten() {
            let (grade, when) =
                (self.grade_of(&hazard, &changes), self.trials.dials.words(&changes));
            self.report(hazard, grade, &changes, when);
        }
    }
}

/// A little more than it takes to call a loop endless.
const ENDLESS_STEPS: u64 = 5 << 20;

/// To so many significant digits.
fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}
