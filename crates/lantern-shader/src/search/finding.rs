//! From a trial that meets a goal to a hazard, with the fewest inputs that it needs.

use std::rc::Rc;

use itertools::Itertools;
use lantern_interp::{Aim, Hazard, HazardKind, OperationId, Options};

use super::{Grade, Search, Tier};
use crate::dials::{Changes, Class, Dial};
use crate::spelling::respell;
use crate::trials::{INVOCATIONS, Trial};
use crate::{Launch, Stage, Table};

/// The ranged machine takes about so many times as long as the plain one.
pub(super) const RANGED_COST: u64 = 32;
/// A little more than it takes to call a loop endless.
const ENDLESS_STEPS: u64 = 5 << 20;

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
        let mut grade = self.grade_at(self.trials.goals[goal].operation);
        let may_be_graver = match grade {
            None => !self.goes_without_saying(goal, &trial.changes),
            // Without some of its changes, the rest may be usual.
            Some(Grade::Assumption) => {
                tier == Tier::Usual
                    && (trial.changes.len() > 1
                        || self.grade_of_goal(goal, trial) > Grade::Assumption)
            }
            Some(Grade::Warning | Grade::Error) => false,
        };
        if may_be_graver && self.is_open(goal, tier) && self.can_overdraw() {
            self.approaches[tier as usize][goal].strikes += 1;
            grade = self.confirm(goal, trial).max(grade);
        }
        for (tier, least) in [(Tier::Usual, Grade::Warning), (Tier::Any, Grade::Assumption)] {
            if grade >= Some(least) {
                self.approaches[tier as usize][goal].met = Some(trial.clone());
            }
        }
    }

    /// Of what has been found at an operation so far.
    pub(super) fn grade_at(&self, operation: OperationId) -> Option<Grade> {
        self.findings
            .iter()
            .filter(|it| it.hazard.operation == Some(operation))
            .map(|it| it.grade)
            .max()
    }

    fn confirm(&mut self, goal: usize, trial: &Rc<Trial>) -> Option<Grade> {
        let own = &self.trials.goals[goal];
        if own.aim == Aim::Hazard(HazardKind::Unstable) {
            self.look_at_a_tie(trial);
            return self.grade_at(own.operation);
        }
        let meets = |it: Rc<Trial>| {
            it.readings.is_finished >= trial.readings.is_finished
                && it.readings.goals[goal].met_in.is_some()
        };
        let changes = self.shrunk(&trial.changes, |search, changes| {
            search.trials.run_like(trial, changes).is_some_and(meets)
        });
        let shrunk =
            (changes != trial.changes).then(|| self.trials.run_like(trial, &changes)).flatten();
        // What shrinking takes away may be what let the hazard reach an output.
        shrunk.iter().chain([trial]).find_map(|it| self.grade_and_show(goal, it))
    }

    fn grade_and_show(&mut self, goal: usize, trial: &Trial) -> Option<Grade> {
        // No adapter could be shown inputs on which a trial does not end.
        if trial.readings.is_finished && self.grade_of_goal(goal, trial) == Grade::Warning {
            let trial = self.with_its_modes(goal, trial);
            let when = self.words_for(goal, &trial.changes, Grade::Warning);
            return self.show(goal, &trial, Grade::Warning, when).map(|()| Grade::Warning);
        }
        let is_news = self.grade_at(self.trials.goals[goal].operation).is_none()
            && !self.goes_without_saying(goal, &trial.changes);
        let when = is_news.then(|| self.words_for(goal, &trial.changes, Grade::Assumption))?;
        self.show(goal, trial, Grade::Assumption, when).map(|()| Grade::Assumption)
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
    fn with_its_modes(&mut self, goal: usize, trial: &Trial) -> Trial {
        let mut changes = trial.changes.clone();
        for dial in self.wires[goal].control.clone() {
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
        Trial { changes, ..trial.clone() }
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

    /// Among about so many `invocations`, if the trial has ended and is suspect.
    pub(super) fn hazards_of(&mut self, trial: &Trial, invocations: u32) -> Option<Vec<Hazard>> {
        (trial.readings.is_finished && trial.readings.is_suspect).then_some(())?;
        let (_, inputs) = self.trials.inputs(&trial.changes)?;
        let units = self.trials.code.program.spread(&inputs, invocations).ok()?;
        Some(self.witness(trial, &units, None))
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
        match Vec::from_iter(self.wires[goal].data.keys().copied())[..] {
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
