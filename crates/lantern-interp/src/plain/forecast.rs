//! Tells a loop that is long from one that does not end.
//!
//! Once a loop has run for long, the comparisons that decide its end are sampled over as many turns
//! again. It counts to an end if the two sides of one of them close in on each other, and will meet.

use std::collections::{BTreeSet, HashMap};

use crate::code::{Action, Node, OperationId};
use crate::dependence::Dependence;
use crate::mask::Mask;
use crate::ops::{Op, Relation};
use crate::{Program, Scalar};

/// A forecast rests on so many turns.
const SAMPLES: u64 = 16;
/// Floats are taken to land on each other only if they are multiples of this.
const GRAIN: f64 = 1.0 / 1024.0;

/// What has been seen of one loop.
pub(super) struct Forecast {
    tests: BTreeSet<OperationId>,
    /// For each comparison, by its address, and each lane.
    trends: HashMap<(*const Node, usize), Trend>,
    stride: u64,
    samples: u64,
    /// The turn that is sampled next.
    pub(super) due: u64,
}

/// What a forecast comes to.
pub(super) enum Outlook {
    /// Nothing shows that this lane will ever leave.
    Endless(usize),
    /// Each lane counts to an end. This many turns are left, unless something else may end it sooner.
    Ends(Option<f64>),
}

struct Trend {
    relation: Relation,
    scalar: Scalar,
    /// Each turn, with both sides.
    samples: Vec<(u64, [f64; 2])>,
}

impl Forecast {
    /// Of a loop that has had so many `turns`.
    pub(super) fn new(program: &Program, repeat: OperationId, turns: u64) -> Self {
        let code = Dependence::new(&program.whole);
        let copies = code.loops().filter(|&at| code.node(at).operation == repeat);
        let tests = copies.flat_map(|at| code.ending(at)).map(|at| code.node(at).operation);
        let (tests, stride) = (tests.collect(), turns.div_ceil(SAMPLES));
        Self { tests, trends: HashMap::new(), stride, samples: 0, due: turns }
    }

    /// Is shown each node of the turn that is due, with its operands.
    pub(super) fn note(&mut self, node: &Node, active: &Mask, registers: &[Vec<u32>]) {
        let Action::Compute(Op::Compare(relation), scalar) = node.action else { return };
        for lane in active.lanes().filter(|_| self.tests.contains(&node.operation)) {
            let blank = || Trend { relation, scalar, samples: Vec::new() };
            let trend = self.trends.entry((std::ptr::from_ref(node), lane)).or_insert_with(blank);
            if trend.samples.last().is_none_or(|&(turn, _)| turn != self.due) {
                let side = |at: usize| scalar.number(registers[node.operands[at].index()][lane]);
                trend.samples.push((self.due, [side(0), side(1)]));
            }
        }
    }

    /// Ends the turn that was due. Once there are enough, it speaks of the lanes that are still `active`.
    pub(super) fn advance(&mut self, active: &Mask) -> Option<Outlook> {
        self.samples += 1;
        // Uneven strides show the step of a counter, and fall in with no period.
        self.due += self.stride + self.samples % 2;
        if self.samples < SAMPLES {
            return None;
        }
        let mut forecasts = HashMap::<_, Vec<_>>::new();
        for (&(_, lane), trend) in &self.trends {
            forecasts.entry(lane).or_default().push(trend.turns_left());
        }
        let mut longest = None;
        for lane in active.lanes() {
            let all = forecasts.remove(&lane).unwrap_or_default();
            let Some(soonest) = all.iter().flatten().copied().reduce(f64::min) else {
                return Some(Outlook::Endless(lane));
            };
            if all.iter().all(Option::is_some) {
                longest = Some(soonest.max(longest.unwrap_or(0.0)));
            }
        }
        Some(Outlook::Ends(longest))
    }
}

impl Trend {
    /// Until the comparison changes its answer, if it is bound to.
    fn turns_left(&self) -> Option<f64> {
        let (&(start, first), &(now, last)) = (self.samples.first()?, self.samples.last()?);
        let gaps: Vec<_> = self.samples.iter().map(|&(_, [left, right])| right - left).collect();
        let (before, gap) = (first[1] - first[0], last[1] - last[0]);
        let closes_in = gaps.windows(2).all(|it| (0.0..=1.0).contains(&(it[1] / it[0])));
        if !closes_in || gap == before {
            return None;
        }
        let step = (before - gap).abs() / (now - start) as f64;
        let turns = gap.abs() / step;
        let meeting = match first[1] == last[1] {
            true => last[1],
            false => last[0] + (last[0] - first[0]) / (now - start) as f64 * turns,
        };
        let stalls = self.scalar.is_float() && (meeting + step) as f32 == meeting as f32;
        let changes = match self.relation {
            Relation::Equal | Relation::NotEqual => lands_on_zero(&gaps),
            Relation::Less if gap > 0.0 => true,
            Relation::LessEqual if gap < 0.0 => true,
            // One side must pass the other, as `i` never does in `i >= 0u`.
            Relation::Less | Relation::LessEqual => !is_last_of(self.scalar, meeting),
        };
        (changes && !stalls).then_some(turns)
    }
}

fn lands_on_zero(gaps: &[f64]) -> bool {
    let grains = |number: f64| (number / GRAIN).abs() as u64;
    let step = gaps.windows(2).map(|it| grains(it[1] - it[0])).fold(0, num_integer::gcd);
    gaps.iter().all(|&gap| gap % GRAIN == 0.0 && grains(gap).is_multiple_of(step))
}

fn is_last_of(scalar: Scalar, number: f64) -> bool {
    match scalar {
        Scalar::I32 => number <= f64::from(i32::MIN) || number >= f64::from(i32::MAX),
        Scalar::U32 | Scalar::Bool => number <= 0.0 || number >= f64::from(u32::MAX),
        Scalar::F16 | Scalar::F32 => false,
    }
}
