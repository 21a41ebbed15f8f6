//! Hazards that no single operation's operands show: races, unset variables, `unstable` and `precision`.
//!
//! They take ranges, or many invocations, so they are looked for only on a few inputs: those that reach new
//! lines, and some settings that real programs come to.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use lantern_interp::{Aim, Hazard, HazardKind, Options, Program, Source, Values};
use naga::Span;

use super::Search;
use super::finding::RANGED_COST;
use crate::dials::{Bearing, Changes, Class, Dial, Ends, Turn};
use crate::make_up::Meaning;
use crate::trials::{INVOCATIONS, Trial};
use crate::{Stage, precision};

/// The invocations of a plain look at new lines, and of one with ranges.
const WIDE: u32 = 1024;
const RANGED: u32 = 128;
/// So many sets of new lines get ranges.
const MOST_VIEWS: usize = 6;
/// How far out a camera may be, in metres, and how wide a texture.
const FAR_OUT: f64 = 10_000.0;
const WIDE_SIDE: f64 = 4096.0;
/// A phone's value is worth a closer look if it is this far off.
const SEEN: f64 = 4.0 / 255.0;

impl Search<'_> {
    /// `unreached` are the statements that the calm inputs leave out.
    pub(super) fn look_at_views(&mut self, unreached: &[Span]) {
        let launch = &self.case.launch;
        let phone =
            launch.at_lowest_precision(&self.case.shader, self.case.policy.profile).ok().flatten();
        let phone = phone.as_ref().map(|it| it.program());
        for changes in self.settings().into_iter().chain(self.views_of(unreached)) {
            if self.has_budget() {
                self.look_for_instability(&changes);
                phone.into_iter().for_each(|phone| self.look_for_imprecision(phone, &changes));
            }
        }
        let cut_out =
            self.cut_outs().into_iter().filter_map(|it| self.trials.run(&it)).collect_vec();
        self.pioneers.splice(..0, cut_out);
        // What they add to the pioneers is not looked at in turn.
        for pioneer in std::mem::take(&mut self.pioneers) {
            if self.has_budget() {
                self.look_widely(&pioneer);
            }
        }
    }

    /// An hour's time, a scene that lies far out, and large textures.
    fn settings(&self) -> Vec<Changes> {
        let (dials, sources) = (&self.trials.dials, self.trials.goals.sources());
        let each = |change: &dyn Fn(&Dial) -> Option<Ends>| -> Changes {
            let open = dials.all.iter().enumerate();
            open.filter_map(|(at, dial)| {
                Some((at, dial.held(change(dial)?))).filter(|it| it.1 != dial.calm)
            })
            .collect()
        };
        let late = each(&|it| match &it.given {
            Some(given) => it.is_uniform().then(|| {
                given.iter().map(|&[low, high]| [if high < -low { low } else { high }; 2]).collect()
            }),
            None => it.turned(Turn::Large).filter(|_| it.meaning == Meaning::Clock),
        });
        let far_out = each(&|it| {
            let moved = it
                .calm
                .iter()
                .enumerate()
                .map(|(at, ends)| ends.map(|end| if at == 0 { end + FAR_OUT } else { end }));
            (it.is_in_the_world() && self.case.launch.stage() == Stage::Fragment)
                .then(|| moved.collect())
        });
        let width = f64::from(self.case.launch.size()[0]);
        let large = each(&|it| match it.class {
            Class::Sides
                if !it.grows
                    && it.calm.len() == 2
                    && it.global.is_some_and(|it| sources.contains(&Source::Size(it))) =>
            {
                Some(vec![[WIDE_SIDE; 2], [16.0; 2]])
            }
            _ if it.meaning == Meaning::Texel && it.given.is_none() => {
                let scale = |(at, ends): (usize, &[f64; 2])| {
                    ends.map(|it| if at < 2 { it * width / WIDE_SIDE } else { WIDE_SIDE })
                };
                Some(it.calm.iter().enumerate().map(scale).collect())
            }
            _ => None,
        });
        [late, far_out, large].into_iter().filter(|it| !it.is_empty()).collect()
    }

    /// Each made-up texture that may split a quad before a derivative, with an outline that does.
    fn cut_outs(&self) -> Vec<Changes> {
        let (dials, goals) = (&self.trials.dials, self.trials.goals.all().iter().zip(&self.wires));
        let steering = goals
            .filter(|it| it.0.aim == Aim::Hazard(HazardKind::DivergentDerivative))
            .flat_map(|(_, wires)| &wires.control);
        let textures =
            steering.filter(|&&it| dials.all[it].class == Class::Texels).sorted_unstable().dedup();
        textures
            .filter_map(|&dial| Some(Changes::from([(dial, dials.all[dial].turned(Turn::Wide)?)])))
            .collect()
    }

    /// A few of the pioneers, which run as many of those statements as they can.
    fn views_of(&self, unreached: &[Span]) -> Vec<Changes> {
        let statements = self.trials.code.program.statements().iter();
        let mut left: FixedBitSet =
            statements.positions(|all| all.iter().any(|it| unreached.contains(it))).collect();
        let next = || {
            let gain = |it: &Trial| it.readings.reached.intersection_count(&left);
            let best = self
                .pioneers
                .iter()
                .filter(|it| self.is_lifelike(&it.changes))
                .min_by_key(|it| Reverse(gain(it)))
                .filter(|it| gain(it) > 0)?;
            left.difference_with(&best.readings.reached);
            Some(best.changes.clone())
        };
        std::iter::from_fn(next).take(MOST_VIEWS).collect()
    }

    /// How wide a result is depends on all that goes into it, so no value may be there only to reach a line.
    fn is_lifelike(&self, changes: &Changes) -> bool {
        self.is_usual(changes, |_| Bearing::Data(HazardKind::Unstable))
    }

    /// A quad that a branch splits, or an invocation that leaves a variable unset, may be rare.
    fn look_widely(&mut self, pioneer: &Trial) -> Option<()> {
        let is_kernel = self.case.launch.stage() == Stage::Compute;
        if !is_kernel {
            let wide = self.trials.run_among(&pioneer.changes, WIDE)?;
            self.absorb(&wide);
        }
        let hazards_of = |search: &mut Self, changes: &Changes| {
            let trial = search.trials.run(changes)?;
            search.hazards_of(&trial, INVOCATIONS)
        };
        let found = hazards_of(self, &pioneer.changes)?;
        self.report_each(found, &pioneer.changes, |search, changes| {
            hazards_of(search, changes).unwrap_or_default()
        });
        None
    }

    /// Those that are new, and that no goal stands for. `again` gives the hazards of other changes.
    fn report_each(
        &mut self,
        found: Vec<Hazard>,
        changes: &Changes,
        again: impl Fn(&mut Self, &Changes) -> Vec<Hazard>,
    ) {
        for hazard in found {
            let has_a_goal = hazard.kind != HazardKind::Unstable
                && self.trials.goals.of(&hazard).next().is_some();
            if has_a_goal || !hazard.can_fail() || self.is_known(&hazard) {
                continue;
            }
            let same = |all: Vec<Hazard>| all.into_iter().find(|it| it.is_like(&hazard));
            let fewer =
                self.fewest(changes, |search, changes| same(again(search, changes)).is_some());
            let hazard =
                (fewer != *changes).then(|| same(again(self, &fewer))).flatten().unwrap_or(hazard);
            // Whether a vertex with unset outputs is out of view takes all of them too.
            if hazard.kind == HazardKind::Unstable
                || hazard.unset.is_some() && self.case.launch.stage() == Stage::Vertex
            {
                self.confirm_in_full(&fewer, hazard.kind);
            } else {
                let (grade, when) =
                    (self.grade_of(&hazard, &fewer), self.trials.dials.words(&fewer));
                self.report(hazard, grade, &fewer, when);
            }
        }
    }

    fn is_known(&self, hazard: &Hazard) -> bool {
        let is_at = |known: &Hazard| {
            known.span == hazard.span || known.related.iter().any(|it| it.0 == hazard.span)
        };
        self.findings.iter().any(|it| it.hazard.kind == hazard.kind && is_at(&it.hazard))
    }

    fn examine(&mut self, changes: &Changes) -> Option<Vec<Hazard>> {
        let trial = self.trials.run(changes).filter(|it| it.readings.is_finished)?;
        let (program, (_, inputs)) = (&self.trials.code.program, self.trials.inputs(changes)?);
        let units = program.spread(&inputs, RANGED).ok()?;
        let cost = 2 * RANGED_COST * trial.effort_of(&units);
        (self.trials.spent + cost / 2 < self.limit).then_some(())?;
        self.trials.spent += cost;
        let options = Options {
            is_rough: self.case.launch.stage() == Stage::Fragment,
            ..trial.paced(self.trials.options)
        };
        program.examine(&inputs, &options, &units).ok().map(|it| it.hazards)
    }

    fn look_for_instability(&mut self, changes: &Changes) {
        let mut found = self.examine(changes).unwrap_or_default();
        found.retain(|it| it.kind == HazardKind::Unstable);
        self.report_each(found, changes, |search, changes| {
            search.examine(changes).unwrap_or_default()
        });
    }

    /// A number that is rounded is whole in `trial`. Only a range shows whether it may fall to either side.
    pub(super) fn look_at_a_tie(&mut self, trial: &Trial) {
        let is_listed = self.case.launch.stage() != Stage::Fragment;
        if is_listed && self.is_lifelike(&trial.changes) && !trial.changes.is_empty() {
            self.look_for_instability(&trial.changes);
        }
    }

    fn look_for_imprecision(&mut self, phone: &Program, changes: &Changes) {
        let Some(calm) = self.share_seen(phone, &Changes::new()) else { return };
        let is_worse = |search: &mut Self, changes: &Changes| {
            search.share_seen(phone, changes).is_some_and(|it| it > 1.5 * calm + 0.01)
        };
        if is_worse(self, changes) {
            let fewer = self.fewest(changes, is_worse);
            self.confirm_in_full(&fewer, HazardKind::Precision);
        }
    }

    /// Of the values of a few invocations, the share in which a phone can be seen to differ.
    fn share_seen(&mut self, phone: &Program, changes: &Changes) -> Option<f64> {
        let trial = self.trials.run(changes).filter(|it| it.readings.is_finished)?;
        let (program, (choices, inputs)) =
            (&self.trials.code.program, self.trials.inputs(changes)?);
        let pixels = choices.extent.size.iter().product::<u32>();
        let options = Options { every: (pixels / (2 * RANGED)) | 1, ..self.trials.options };
        self.trials.spent += 8 * trial.readings.effort + 8 * u64::from(pixels);
        let [desktop, phone] = [program, phone].map(|it| it.values(&inputs, &options));
        Some(share_apart(&desktop.ok()?, &phone.ok()?))
    }

    /// Both kinds are judged by how much of the result they spoil, so a sample can only point to them.
    fn confirm_in_full(&mut self, changes: &Changes, kind: HazardKind) -> Option<()> {
        let (choices, inputs) = self.trials.inputs(changes).filter(|_| !changes.is_empty())?;
        self.trials.spent += 64 * self.trials.run(changes)?.readings.effort;
        let prediction = self.case.predict(self.case.launch.with_inputs(choices, inputs)).ok()?;
        let found = match kind {
            HazardKind::Precision => precision::examine(self.case, &prediction).ok()?.0,
            _ => prediction.bounds.hazards,
        };
        for hazard in found.into_iter().filter(|it| it.kind == kind && it.can_fail()) {
            self.report(
                hazard.clone(),
                self.grade_of(&hazard, changes),
                changes,
                self.trials.dials.words(changes),
            );
        }
        None
    }
}

fn share_apart(desktop: &Values, phone: &Values) -> f64 {
    let (mut apart, mut all) = (0_u32, 0_u32);
    for (ours, theirs) in desktop.outputs.iter().zip(&phone.outputs) {
        let is_computed = |&at: &usize| ours.computed.as_ref().is_none_or(|it| it[at]);
        let is_apart = |&at: &usize| {
            let (ours, theirs) = (ours.values.at(at), theirs.values.at(at));
            ours.is_finite()
                && (theirs.is_nan() || (ours - theirs).abs() > SEEN * ours.abs().max(1.0))
        };
        all += (0..ours.values.len()).filter(is_computed).count() as u32;
        apart +=
            ours.values.differences(&theirs.values).filter(is_computed).filter(is_apart).count()
                as u32;
    }
    if phone.finished { f64::from(apart) / f64::from(all.max(1)) } else { 1.0 }
}
