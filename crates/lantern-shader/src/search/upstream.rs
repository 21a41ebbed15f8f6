//! Other inputs of a draw's vertex shader, which give its fragment shader other varyings.

use fixedbitset::FixedBitSet;
use lantern_interp::{Goal, Hazard, HazardKind, Source, Work};

use super::finding::RANGED_COST;
use super::{Finding, Grade, Search};
use crate::dials::{Bearing, Changes};
use crate::read::Files;
use crate::spelling::respell;
use crate::trials::Trials;

/// The fragments of a trial. A varying's extremes may lie in few of them.
const INVOCATIONS: u32 = 1024;
/// What it costs to draw again, for each vertex and for each pixel, in simple instructions.
const PER_VERTEX: u64 = 512;
const PER_PIXEL: u64 = 8;

impl Search<'_> {
    /// Only values that real programs meet are tried, one input at a time.
    pub(super) fn try_vertices(&mut self) {
        let (launch, options) = (&self.case.launch, self.trials.options);
        // An exact 0 is a coincidence of some varying and some pixel.
        let is_aim = |it: &Goal| {
            it.aim.is_hazard()
                && !it.is_exact
                && it.data.iter().any(|it| matches!(it, Source::Argument(_)))
        };
        let Some(stage) =
            launch.vertex.as_ref().filter(|_| self.trials.goals.all().iter().any(is_aim))
        else {
            return;
        };
        let (vertex, setup) = (&stage.launch, &stage.launch.setup);
        let (files, Work::Calls { count, .. }) =
            (Files::only(setup.files.clone()), &vertex.inputs.work)
        else {
            return;
        };
        let mut theirs = Trials::new(
            (&vertex.code, &setup.interface, &setup.draft),
            (&setup.choices, &vertex.inputs),
            &files,
            options,
        );
        // What the fragment shader reads too has been turned there.
        let is_shared = |key: &[String]| {
            launch.inputs().iter().any(|it| it.is_read && key.starts_with(&it.key))
        };
        let dials = theirs
            .dials
            .all
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.is_size() && it.numbers.columns == 1 && !is_shared(&it.key));
        let mut turns: Vec<_> = dials
            .flat_map(|(at, dial)| {
                let usual = dial
                    .values()
                    .into_iter()
                    .filter(|ends| dial.is_usual(ends, Bearing::Data(HazardKind::Domain)));
                usual.enumerate().map(move |(rank, ends)| (rank, Changes::from([(at, ends)])))
            })
            .collect();
        turns.sort_by_key(|it| it.0);
        let cost = PER_VERTEX * u64::from(*count)
            + PER_PIXEL * u64::from(launch.size()[0] * launch.size()[1]);
        for (_, changes) in turns {
            if !self.has_budget() {
                return;
            }
            (self.trials.spent, self.trials.count) =
                (self.trials.spent + cost, self.trials.count + 1);
            let Some((choices, inputs)) = theirs.inputs(&changes) else { continue };
            let needs = theirs.dials.needs(&changes, &choices);
            let Some(other) = launch.redrawn(vertex.with_inputs(choices, inputs), &options) else {
                continue;
            };
            let (program, inputs) = (other.program(), &other.inputs);
            let Ok(units) = program.spread(inputs, INVOCATIONS) else { continue };
            let Ok(readings) = program.gauge(inputs, &options, &units, &FixedBitSet::new()) else {
                continue;
            };
            self.trials.spent += readings.effort;
            self.reached.union_with(&readings.reached);
            let met = self
                .trials
                .goals
                .all()
                .iter()
                .zip(&readings.goals)
                .filter(|(goal, it)| is_aim(goal) && it.met_in.is_some());
            for (goal, _) in met.take_while(|_| readings.is_finished && readings.is_suspect) {
                if self.grade_at(goal.operation) >= Some(Grade::Warning) {
                    continue;
                }
                self.trials.spent += RANGED_COST * readings.effort;
                let found = program
                    .witness(inputs, &options, &units, Some(goal.operation))
                    .unwrap_or_default();
                let Some(mut hazard) = found.into_iter().find(|it| !it.advisory) else { continue };
                respell(&self.case.shader, &mut hazard);
                self.findings.retain(|it| it.is_calm || !it.hazard.is_like(&hazard));
                self.findings.push(Finding {
                    hazard: Hazard { count: 0, ..hazard },
                    grade: Grade::Warning,
                    when: theirs.dials.words(&changes),
                    needs: needs.clone(),
                    witness: Some(other.clone()),
                    is_calm: false,
                });
            }
        }
    }
}
