//! Whether a hazard is the shader's fault whatever it is given, needs values that a real program meets, or needs
//! what the host is expected to rule out.

use itertools::Itertools;
use lantern_interp::{Aim, Hazard, HazardKind, Reading, Source};

use super::pursuit::with_part;
use super::{Finding, Search};
use crate::Stage;
use crate::dials::{Bearing, Changes, Class, Dial, Ends};
use crate::make_up::Meaning;
use crate::trials::Trial;

/// An index from here on has come from below 0.
const WRAPPED: u32 = 1 << 31;
/// A texture that is read at most so far past its edge is meant to have the size that it has.
const FRINGE: f64 = 8.0;
/// So many dials are tried, to tell which of them a hazard of the calm inputs needs.
const MOST_SUSPECTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grade {
    Assumption,
    Warning,
    Error,
}

impl Search<'_> {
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
            let is_mode = |it: &usize| {
                !data.contains(it)
                    && self.trials.dials.all[*it].is_uniform()
                    && self.trials.dials.all[*it].uses.is_only_tested()
            };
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

    /// Of a hazard at a goal that `trial` has met.
    pub(super) fn grade_of_goal(&mut self, goal: usize, trial: &Trial) -> Grade {
        let (own, reading, changes) =
            (&self.trials.goals[goal], trial.readings.goals[goal], &trial.changes);
        let Aim::Hazard(kind) = own.aim else { return Grade::Warning };
        let data = Vec::from_iter(self.wires[goal].0.keys().copied());
        if self.is_ruled_out(kind, &data, changes) {
            return if self.is_capped(goal, trial) { Grade::Warning } else { Grade::Assumption };
        }
        let dials = &self.trials.dials;
        let is_made_up =
            |&dial: &usize| dials.all[dial].given.is_none() && !dials.all[dial].is_size();
        let is_uniform = |dial: &usize| is_made_up(dial) && dials.all[*dial].is_uniform();
        let is_turned_by_uniforms =
            changes.keys().all(is_uniform) && changes.keys().any(|it| data.contains(it));
        let is_of_the_host =
            own.is_of_uniforms() || is_turned_by_uniforms || self.is_of_tables(goal);
        let is_of_uniforms = reading.is_everywhere && is_of_the_host && data.iter().any(is_made_up);
        let is_assumed = match (kind, dials.size_of(own.limit)) {
            // No length helps, unless an offset is made up.
            (HazardKind::OutOfBounds, _) if reading.last_index >= Some(WRAPPED) => {
                let others =
                    data.iter().copied().filter(|&it| dials.all[it].uses.limits.is_empty());
                self.has_made_up_index(&Vec::from_iter(others), changes)
            }
            (HazardKind::OutOfBounds, _) if self.has_made_up_index(&data, changes) => true,
            // It follows the texture's size, and is past the edge at any.
            (HazardKind::OutOfBounds, Some(size))
                if dials.all[size].class == Class::Sides
                    && reading.last_index.is_some()
                    && data.contains(&size) =>
            {
                false
            }
            (HazardKind::OutOfBounds, Some(size)) if dials.all[size].class == Class::Sides => {
                !self.is_in_the_fringe(goal, changes, size)
            }
            (HazardKind::OutOfBounds, Some(size)) if dials.all[size].grows => true,
            (HazardKind::OutOfBounds, _) => {
                is_of_uniforms && data.iter().any(|&it| dials.all[it].is_float())
            }
            (HazardKind::Domain | HazardKind::Overflow, _)
                if is_of_uniforms
                    || own.is_of_two_inputs && data.len() > 1 && data.iter().any(is_made_up) =>
            {
                true
            }
            (HazardKind::Domain, _) => {
                self.is_a_coincidence(goal, changes) || self.has_large_weights(goal, changes)
            }
            (HazardKind::Overflow, _) => self.is_too_much(goal, changes),
            _ => false,
        };
        if is_assumed { Grade::Assumption } else { Grade::Warning }
    }

    /// The made-up dials of a goal's data, each with whether it is changed.
    fn made_up_data<'s>(
        &'s self,
        goal: usize,
        changes: &'s Changes,
    ) -> impl Iterator<Item = (&'s Dial, bool)> {
        let all = self.wires[goal]
            .0
            .keys()
            .map(|at| (&self.trials.dials.all[*at], changes.contains_key(at)));
        all.filter(|(dial, _)| dial.given.is_none() && !dial.is_size())
    }

    /// Texels and data are often exactly 0, and so is a pixel's offset from the middle. Other floats must be tuned
    /// to it. And attributes that are packed into integers have a code that random bits do not keep.
    fn is_a_coincidence(&self, goal: usize, changes: &Changes) -> bool {
        let is_of_the_middle =
            changes.keys().any(|&it| self.trials.dials.all[it].class == Class::Target);
        self.made_up_data(goal, changes).any(|(dial, is_changed)| match dial.class {
            Class::Record if !dial.is_float() => !dial.uses.addresses,
            Class::Uniform | Class::Record | Class::Varying
                if dial.is_float() && self.trials.goals[goal].is_exact =>
            {
                is_changed
                    || dial.meaning == Meaning::Position && !dial.is_uniform() && !is_of_the_middle
            }
            _ => false,
        })
    }

    /// Activations may be large, but not weights too.
    fn has_large_weights(&self, goal: usize, changes: &Changes) -> bool {
        let is_large = |(dial, ends): &(&usize, &Ends)| {
            let own = &self.trials.dials.all[**dial];
            self.wires[goal].0.contains_key(dial)
                && own.class == Class::Data
                && own.given.is_none()
                && ends[0][0].abs() > 1.0
        };
        changes.iter().filter(is_large).count() > 1
    }

    /// Whether a loop's count takes an index out of bounds although the shader limits it, and so expects a large one.
    fn is_capped(&mut self, goal: usize, trial: &Trial) -> bool {
        let (last, dials) = (trial.readings.goals[goal].last_index, &self.trials.dials);
        let Ok((&dial, ends)) = trial.changes.iter().exactly_one() else { return false };
        let is_count = dials.all[dial].is_uniform()
            && dials.all[dial].uses.computed
            && !self.wires[goal].0.contains_key(&dial);
        let more = Changes::from([(dial, ends.iter().map(|it| it.map(|end| 2.0 * end)).collect())]);
        is_count
            && ends[0][0] > 1.0
            && self.trials.goals[goal].limit.is_none()
            && self.wires[goal].0.is_empty()
            && last.is_some()
            && self.trials.run(&more).is_some_and(|it| {
                it.readings.is_finished
                    && it.readings.goals[goal].last_index == last
                    && it.readings.steps == trial.readings.steps
            })
    }

    /// A result that no `f16` holds is no step's fault, and nor is a ray that leaves a made-up world.
    fn is_too_much(&self, goal: usize, changes: &Changes) -> bool {
        let all = || self.made_up_data(goal, changes);
        let is_data = |dial: &Dial| {
            dial.class == Class::Data || dial.class == Class::Record && dial.global.is_some()
        };

        let is_of_a_scene = all()
            .any(|(dial, is_changed)| is_changed && dial.class == Class::Varying)
            && all().any(|it| it.0.is_uniform());
        self.has_large_weights(goal, changes)
            || is_of_a_scene
            || self.trials.goals[goal].name == "f16" && all().any(|it| is_data(it.0))
    }

    /// Whether all the floats behind a goal are the host's own, as a light's are, or go through a made-up matrix.
    fn is_of_tables(&self, goal: usize) -> bool {
        let dials = &self.trials.dials;
        let is_the_hosts = |&source: &Source| match dials.behind(source).map(|it| &dials.all[it.0])
        {
            Some(dial) if dial.class == Class::Record => dial.global.is_some() || !dial.is_float(),
            Some(dial) => dial.is_uniform() || dial.is_size(),
            None => !matches!(source, Source::Argument(_) | Source::Texels(_) | Source::Derivative),
        };
        let is_a_matrix =
            |&dial: &usize| dials.all[dial].numbers.columns > 1 && dials.all[dial].given.is_none();
        let is_vertex = self.case.launch.stage() == Stage::Vertex;
        self.trials.goals[goal].data.iter().all(is_the_hosts)
            || is_vertex && self.wires[goal].0.keys().any(is_a_matrix)
    }

    /// Of any hazard that some `changes` bring about.
    pub(super) fn grade_of(&self, hazard: &Hazard, changes: &Changes) -> Grade {
        let [data, _] = self.trials.goals.behind(&self.trials.code.program, hazard);
        let data = Vec::from_iter(self.trials.dials.wired_to(&data).into_keys());
        let is_of_places = hazard.kind == HazardKind::OutOfBounds
            || hazard.kind == HazardKind::Race && !hazard.is_of_a_barrier;
        let is_of_uniforms = hazard.kind == HazardKind::EndlessLoop
            && changes.keys().all(|&it| {
                self.trials.dials.all[it].is_uniform()
                    && self.trials.dials.all[it].given.is_none()
                    && !self.trials.dials.all[it].uses.is_only_tested()
            });
        match self.is_ruled_out(hazard.kind, &data, changes)
            || is_of_places && self.has_made_up_index(&data, changes)
            || is_of_uniforms
        {
            true => Grade::Assumption,
            false => Grade::Warning,
        }
    }

    fn is_ruled_out(&self, kind: HazardKind, data: &[usize], changes: &Changes) -> bool {
        !self.is_usual(changes, |dial| {
            // What a variable would have held does not decide whether it is set.
            if data.contains(&dial) && kind != HazardKind::Uninitialised {
                Bearing::Data(kind)
            } else {
                Bearing::Control
            }
        })
    }

    /// Strides, offsets and indices fit each other in a real program, and those that are made up need not.
    fn has_made_up_index(&self, data: &[usize], changes: &Changes) -> bool {
        data.iter().any(|&at| {
            let (dial, ends) = (&self.trials.dials.all[at], self.trials.dials.ends(changes, at));
            let is_tested_for = dial.is_uniform()
                && ends.iter().all(|it| it[0] > 1.0 && dial.uses.matches.contains(&it[0]));
            let is_index = !dial.is_float() || dial.uses.whole && dial.is_uniform();
            dial.given.is_none()
                && !dial.is_size()
                && is_index
                && dial.class != Class::Parameter
                && !is_tested_for
        })
    }

    /// Whether a texture of the target's size is read just past its edge, and not at another scale.
    fn is_in_the_fringe(&mut self, goal: usize, changes: &Changes, size: usize) -> bool {
        let dials = &self.trials.dials;
        let larger = dials
            .ends(&dials.in_full(changes), size)
            .iter()
            .map(|it| it.map(|side| side + FRINGE))
            .collect();
        let trial = self.trials.run(&dials.with(changes, size, larger));
        trial.is_some_and(|it| it.readings.goals[goal].met_in.is_none())
    }
}
