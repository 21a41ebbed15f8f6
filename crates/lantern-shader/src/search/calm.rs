//! The grade of a hazard that the calm inputs meet, and which of them it needs.

use lantern_interp::{Aim, Hazard, HazardKind, Reading, Source};

use super::grade::WRAPPED;
use super::pursuit::with_part;
use super::{Finding, Grade, Search};
use crate::Stage;
use crate::dials::{Changes, Class, Dial};
use crate::trials::Trial;

/// So many dials are tried, to tell which of them a hazard of the calm inputs needs.
const MOST_SUSPECTS: usize = 8;

impl Search<'_> {
    /// It is an error if no made-up input matters to it.
    pub(super) fn grade_calm(&mut self, hazard: &Hazard) -> Finding {
        let mut finding = Finding::at_a_glance(&self.case.launch, hazard);
        if finding.grade == Grade::Error {
            return finding;
        }
        let [data, all] = self.trials.goals.behind(&self.trials.code.program, hazard);
        let calm = self.calm.clone();
        let goal =
            self.trials.goals.of(hazard).max_by_key(|&it| calm.readings.goals[it].met_in.is_some());
        // Noise is often meant, and how much a lost bit shows depends on all that follows.
        let is_of_degree = matches!(
            hazard.kind,
            HazardKind::Unstable | HazardKind::Precision | HazardKind::SubgroupSize
        );
        finding.grade = match goal {
            _ if is_of_degree => Grade::Warning,
            _ if !hazard.advisory
                && !all.iter().any(|&it| self.is_made_up(it))
                && self.has_no_open_size(hazard) =>
            {
                Grade::Error
            }
            Some(goal) if self.is_of_a_count(goal, &all) => Grade::Assumption,
            Some(goal) => self.grade_of_goal(goal, &calm),
            None if self.is_of_slices(hazard) => Grade::Assumption,
            None => self.grade_of(hazard, &Changes::new()),
        };
        if finding.grade != Grade::Error {
            let needs = self.needs_of_calm(goal, [&data, &all]);
            let is_told = |dial: &Dial| {
                finding.grade == Grade::Assumption
                    || dial.is_uniform()
                        && !is_of_degree
                        && (!dial.is_float() || !dial.uses.cases.is_empty())
            };
            let told = needs.iter().filter(|it| is_told(&self.trials.dials.all[*it.0])).take(3);
            finding.when =
                self.trials.dials.words(&told.map(|(dial, ends)| (*dial, ends.clone())).collect());
            if let Some(goal) = goal.filter(|&it| {
                finding.grade == Grade::Assumption && self.trials.goals[it].limit.is_some()
            }) {
                let words = self.words_for(goal, &Changes::new(), finding.grade);
                finding.when = Some(words).filter(|it| !it.is_empty()).unwrap_or(finding.when);
            }
            finding.needs = self.trials.dials.needs(&needs, &self.case.launch.setup.choices);
        }
        finding
    }

    fn is_made_up(&self, source: Source) -> bool {
        let (dials, launch) = (&self.trials.dials, &self.case.launch);
        let is_open = |dial: &Dial| dial.given.is_none();
        match (dials.behind(source), source) {
            _ if launch.setup.inheritance.reaches(source) => true,
            (Some((dial, _)), Source::Texels(_)) if !is_open(&dials.all[dial]) => {
                self.has_made_up_sampler()
            }
            (Some((dial, _)), _) => is_open(&dials.all[dial]),
            (None, Source::Argument(_)) => {
                launch.stage() == Stage::Fragment && super::sizes::is_target_free(launch)
            }
            (None, Source::Texels(_)) => self.has_made_up_sampler(),
            (None, _) => false,
        }
    }

    fn has_made_up_sampler(&self) -> bool {
        self.case.launch.inputs().iter().any(|it| it.made_up && it.type_name.starts_with("sampler"))
    }

    /// Workgroups race with each other only if there are several, a derivative is needed only for mip levels, and
    /// an override or a subgroup may size anything.
    fn has_no_open_size(&self, hazard: &Hazard) -> bool {
        let setup = &self.case.launch.setup;
        let is_between_units = hazard.kind == HazardKind::Race && !hazard.is_of_a_barrier;
        let has_one_workgroup = self.case.launch.dispatch() == Some([1; 3]);
        let reads_a_texture = self
            .trials
            .dials
            .all
            .iter()
            .any(|it| matches!(it.class, Class::Texels | Class::Sides) && it.given.is_none());
        !setup.interface.overrides.iter().any(|it| it.made_up && !it.type_name.starts_with('f'))
            && (hazard.is_of_a_barrier || !self.trials.code.program.uses_subgroups())
            && (!is_between_units || !setup.draft.is_dispatch_free || has_one_workgroup)
            && !(hazard.kind == HazardKind::DivergentDerivative
                && (reads_a_texture || self.has_made_up_sampler()))
    }

    /// Whether workgroups race only as the made-up dispatch has several along z.
    fn is_of_slices(&mut self, hazard: &Hazard) -> bool {
        let mut dials = self.trials.dials.all.iter().enumerate();
        let Some((dial, own)) =
            dials.find(|(_, it)| it.class == Class::Dispatch && it.calm[2][0] > 1.0)
        else {
            return false;
        };
        let flat = Changes::from([(dial, with_part(&own.calm, 2, [1.0; 2]))]);
        hazard.kind == HazardKind::Race
            && self.trials.run_among(&flat, 1 << 12).is_some_and(|it| !it.readings.is_suspect)
    }

    /// Whether an index is out of bounds only as a made-up count lets its loop go on.
    fn is_of_a_count(&mut self, goal: usize, sources: &[Source]) -> bool {
        let dials = &self.trials.dials;
        let is_count = |&dial: &usize| {
            dials.all[dial].given.is_none()
                && !dials.all[dial].is_size()
                && !dials.all[dial].uses.limits.is_empty()
        };
        let counts = dials
            .wired_to(sources)
            .into_keys()
            .filter(is_count)
            .filter(|&it| dials.all[it].bounds_a_loop());
        let least = counts.fold(Changes::new(), |changes, it| {
            dials.with(&changes, it, dials.all[it].all_at(1.0))
        });
        let is_index = self.trials.goals[goal].aim == Aim::Hazard(HazardKind::OutOfBounds);
        let is_inside = |it: Reading| it.is_visited && it.met_in.is_none();
        is_index
            && self.calm.readings.goals[goal].met_in.is_some()
            && self.calm.readings.goals[goal].last_index < Some(WRAPPED)
            && self.trials.run(&least).is_some_and(|it| is_inside(it.readings.goals[goal]))
    }

    /// The made-up inputs without whose calm values a hazard is gone, as far as a trial shows it.
    fn needs_of_calm(&mut self, goal: Option<usize>, [data, all]: [&[Source]; 2]) -> Changes {
        let made_up = |search: &Self, sources| {
            let dials = search.trials.dials.wired_to(sources).into_keys();
            Vec::from_iter(dials.filter(|&it| search.trials.dials.all[it].given.is_none()))
        };
        let (data, mut needs) = (made_up(self, data), Vec::new());
        let shows = |it: &Trial| {
            goal.map_or(it.readings.is_suspect, |goal| it.readings.goals[goal].met_in.is_some())
        };
        if shows(&self.calm) {
            let is_mode = |it: &usize| !data.contains(it) && self.trials.dials.all[*it].is_mode();
            let modes = Vec::from_iter(made_up(self, all).into_iter().filter(is_mode));
            for dial in modes.into_iter().chain(data.iter().copied()).take(MOST_SUSPECTS) {
                let mut values = self.trials.dials.all[dial].values().into_iter().take(4);
                let is_gone = |ends| {
                    self.trials.run(&Changes::from([(dial, ends)])).is_some_and(|it| !shows(&it))
                };
                needs.extend(values.any(is_gone).then_some(dial));
            }
        }
        let needs = if needs.is_empty() { data } else { needs };
        needs.into_iter().map(|dial| (dial, self.trials.dials.all[dial].calm.clone())).collect()
    }
}
