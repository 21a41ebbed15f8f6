//! A plain run of a few invocations, which tells how near each [goal](crate::Goal) is.

use fixedbitset::FixedBitSet;
use naga::Span;

use super::batch::Batch;
use super::lookout::Lookout;
use super::machine::{Duty, Machine};
use super::traffic::Touches;
use super::{Schedule, Stop};
use crate::code::{Action, Node, OperationId};
use crate::goals::{Edge, Post};
use crate::mask::Mask;
use crate::run::Run;
use crate::{Options, Scalar};

/// A number is whole if it is this near to one, as a share of its size.
const TIE: f64 = 1.0 / (1 << 20) as f64;

/// What a run shows of one goal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// Whether its operation was run, on operands that no other hazard has spoilt.
    pub is_visited: bool,
    /// The first and the last workgroup, quad or call that met it.
    pub met_in: Option<[u32; 2]>,
    /// Whether all the invocations that came to it together met it.
    pub is_everywhere: bool,
    /// Of the numbers that pass through 0 where it is met, the nearest to that. Only if it is watched.
    pub margin: Option<f64>,
    /// Its first two operands, in the last invocation that met it.
    pub(crate) operands: [f32; 2],
    /// The greatest index or coordinate, if it has one. One below 0 is huge.
    pub last_index: Option<u32>,
}

/// What a run of a few invocations shows.
#[derive(Clone, Debug)]
pub struct Readings {
    /// For each goal.
    pub goals: Vec<Reading>,
    /// The stretches of statements that were run. [`Program::statements`](crate::Program::statements) has their text.
    pub reached: FixedBitSet,
    /// Whether some invocation may have a hazard, a race included.
    pub is_suspect: bool,
    /// False if a loop was given up.
    pub is_finished: bool,
    /// That loop and its unit, if nothing shows that it would end.
    pub endless: Option<(Span, u32)>,
    /// How many units were run.
    pub units: usize,
    /// The most instructions that a batch took.
    pub steps: u64,
    /// What it cost, in simple instructions of one invocation.
    pub effort: u64,
}

pub(super) struct Gauge<'a> {
    posts: &'a [Option<Post>],
    watched: &'a FixedBitSet,
    unit_size: u32,
    readings: Vec<Reading>,
}

/// With a `focus`, only that operation's hazards make an invocation suspect.
pub(crate) fn gauge(
    run: &Run,
    options: &Options,
    watched: &FixedBitSet,
    focus: Option<OperationId>,
) -> Readings {
    let (goals, touches) = (run.program.goals(), Touches::new(run));
    let readings = vec![Reading::default(); goals.all().len()];
    let mut lookout = Lookout::new(run, run.program.screened(), options.profile, &touches);
    lookout.gauge =
        Some(Gauge { posts: &goals.posts, watched, unit_size: run.grid.unit_size, readings });
    lookout.focus = focus;
    let mut machine = Machine::new(run, options, Schedule::InOrder, Duty::Look(Box::new(lookout)));
    machine.patience = options.step_limit / 2;
    let (units, mut steps) = (run.grid.units(1), 0);
    let stop = units.chunks(run.batch_units()).find_map(|batch| {
        let stop = machine.run_batch(run.grid.invocations(batch)).err();
        steps = machine.steps.max(steps);
        stop
    });
    let Machine { duty: Duty::Look(mut lookout), batch, has_split, .. } = machine else {
        unreachable!("its duty does not change")
    };
    if stop.is_some() {
        lookout.finish(&batch);
    }
    let goals = lookout.gauge.take().map(|it| it.readings).unwrap_or_default();
    let sightings = std::mem::take(&mut lookout.sightings);
    Readings {
        goals,
        reached: (0..).zip(sightings.reached).filter(|it| it.1).map(|it| it.0).collect(),
        is_suspect: !sightings.suspects.is_empty()
            || focus.is_none()
                && (has_split || sightings.has_several_indices || touches.has_shared_write()),
        is_finished: stop.is_none(),
        endless: match stop {
            Some(Stop::Endless(it)) => {
                Some((run.symbols[it.operation].span, it.invocation / run.grid.unit_size))
            }
            _ => None,
        },
        units: units.len(),
        steps,
        effort: sightings.effort,
    }
}

impl Gauge<'_> {
    /// Looks at a node that has just run, or at a branch before it does. `sound` are the lanes whose operands
    /// are defined, and `troubled` those in which the result is not.
    #[inline]
    pub(super) fn note(&mut self, node: &Node, batch: &Batch, lanes: impl FnOnce() -> [Mask; 2]) {
        let Some(post) = self.posts[node.number as usize] else { return };
        let [sound, troubled] = lanes();
        match post {
            _ if sound.is_empty() => {}
            Post::Truth(goals) => {
                let is_branch = node.results.is_empty();
                let truths = if is_branch { batch.operand(node, 0) } else { batch.result(node) };
                let is_open = |&goal: &usize| self.readings[goal].met_in.is_none();
                if goals.iter().any(is_open) {
                    let holding = sound.filtered(|lane| truths[lane] != 0);
                    for (goal, met) in goals.into_iter().zip([sound - holding, holding]) {
                        self.read(
                            goal,
                            (!is_branch).then_some(Edge::Equality),
                            (node, batch),
                            [sound, met],
                        );
                    }
                }
            }
            Post::Edge(Edge::Tie, goal) => {
                let numbers = batch.operand(node, 0);
                let tied = sound.filtered(|lane| {
                    let number = Scalar::F32.number(numbers[lane]);
                    number.abs() > 0.5 && (number - number.round()).abs() <= TIE * number.abs()
                });
                self.read(goal, Some(Edge::Tie), (node, batch), [sound, tied]);
            }
            Post::Edge(edge, goal) => {
                let places = match edge {
                    Edge::Index => 0..1,
                    Edge::Texel => 1..3,
                    _ => 0..0,
                };
                for indices in places.map(|at| batch.operand(node, at)) {
                    let last = &mut self.readings[goal].last_index;
                    *last = sound.lanes().map(|lane| indices[lane]).max().max(*last);
                }
                self.read(goal, Some(edge), (node, batch), [sound, sound & troubled]);
            }
        }
    }

    fn read(
        &mut self,
        goal: usize,
        edge: Option<Edge>,
        (node, batch): (&Node, &Batch),
        [sound, met]: [Mask; 2],
    ) {
        let reading = &mut self.readings[goal];
        reading.is_visited = true;
        if let (Some(first), Some(last)) = (met.lanes().next(), met.lanes().last()) {
            if let Action::Compute(_, scalar) = node.action {
                reading.operands =
                    [0, 1].map(|at| scalar.number(batch.operand(node, at)[last]) as f32);
            }
            let [first, last] = [first, last].map(|lane| batch.invocations[lane] / self.unit_size);
            reading.met_in = Some([reading.met_in.map_or(first, |it| it[0]), last]);
            reading.is_everywhere |= met == sound;
        }
        let (Some(edge), &Action::Compute(op, scalar)) = (edge, &node.action) else { return };
        if !self.watched.contains(goal) || reading.met_in.is_some() {
            return;
        }
        let ([a, b], results) = ([0, 1].map(|at| batch.operand(node, at)), batch.result(node));
        let margin = |lane: usize| {
            edge.margin(
                [a[lane], b[lane]].map(|it| scalar.number(it)),
                op.result(scalar).number(results[lane]),
            )
        };
        let all = reading.margin.into_iter().chain(sound.lanes().filter_map(margin));
        reading.margin = all.filter(|it| it.is_finite()).min_by(|a, b| a.abs().total_cmp(&b.abs()));
    }
}
