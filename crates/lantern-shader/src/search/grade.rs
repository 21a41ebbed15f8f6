//! Whether a hazard needs values that a real program meets, or what the host is expected to rule out.

use itertools::Itertools;
use lantern_interp::{Aim, Hazard, HazardKind, Source};

use super::Search;
use crate::Stage;
use crate::dials::{Bearing, Changes, Class, Dial, Ends};
use crate::make_up::Meaning;
use crate::trials::Trial;

/// An index from here on has come from below 0.
pub(super) const WRAPPED: u32 = 1 << 31;
/// A texture that is read at most so far past its edge is meant to have the size that it has.
const FRINGE: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grade {
    Assumption,
    Warning,
    Error,
}

impl Search<'_> {
    /// Of a hazard at a goal that `trial` has met.
    pub(super) fn grade_of_goal(&mut self, goal: usize, trial: &Trial) -> Grade {
        let (own, reading, changes) =
            (&self.trials.goals[goal], trial.readings.goals[goal], &trial.changes);
        let Aim::Hazard(kind) = own.aim else { return Grade::Warning };
        let data = Vec::from_iter(self.wires[goal].data.keys().copied());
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
            .data
            .keys()
            .map(|at| (&self.trials.dials.all[*at], changes.contains_key(at)));
        all.filter(|(dial, _)| dial.given.is_none() && !dial.is_size())
    }

    /// Texels and data are often exactly 0, and so is a pixel's offset from the middle. Other floats must be tuned
    /// to it. And attributes that are packed into integers have a code that random bits do not keep, as some
    /// data has a sign.
    fn is_a_coincidence(&self, goal: usize, changes: &Changes) -> bool {
        let is_of_the_middle =
            changes.keys().any(|&it| self.trials.dials.all[it].class == Class::Target);
        self.made_up_data(goal, changes).any(|(dial, is_changed)| match dial.class {
            Class::Record if !dial.is_float() => !dial.uses.addresses || dial.uses.bits,
            Class::Data if is_changed && self.trials.goals[goal].needs_a_sign() => {
                changes.values().any(|it| it[0][0] < 0.0)
            }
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
            self.wires[goal].data.contains_key(dial)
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
            && !self.wires[goal].data.contains_key(&dial);
        let more = Changes::from([(dial, ends.iter().map(|it| it.map(|end| 2.0 * end)).collect())]);
        is_count
            && ends[0][0] > 1.0
            && self.trials.goals[goal].limit.is_none()
            && self.wires[goal].data.is_empty()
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
            || is_vertex && self.wires[goal].data.keys().any(is_a_matrix)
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
