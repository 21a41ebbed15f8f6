//! What the size of a number hides. A range that is a small share of its value still says too little
//! if the value is a count that may be one of two, or a sum of fields whose lowest is noise.
//!
//! Neither shows in the ranges, so a few of a component's inexact values are retraced.

use std::collections::BTreeMap;

use lantern_sampling::Interval;
use lantern_verdict::{Bound, Class, NARROW, Reading, Scale};

use super::components::Components;
use super::rounding::{Rounding, is_whole};
use super::survey::Survey;
use super::trace::{Retracer, witnesses};
use crate::code::{Action, Node, OperationId, Space};
use crate::ops::Op;
use crate::ranged::{Flaw, Link, Setting};
use crate::run::Run;

/// So many values of a component are retraced.
const WITNESSES: usize = 6;
/// If so many show nothing, the rest are spared.
const FIRST_WITNESSES: usize = 2;
/// And so many components of an output.
const MOST_COMPONENTS: usize = 16;
/// A float is not looked into below this share of the widest range that is narrow, unless it is large.
const FAINT: f64 = 1.0 / 16.0;
/// A sum of many decisions meets an edge by chance. So one that is no tie must be this near the result.
const NEAR: usize = 12;
/// A field is noise from this share of its room on.
const NOISY: f64 = 1.0 / 16.0;
/// So many different upper parts tell what they are multiples of.
const UPPER_PARTS: usize = 3;
/// Signed or not.
const BYTES: Interval = Interval::new(-128.0, 255.0);

/// Lowers the scales that hide something, and tells whether there were any.
pub(super) fn lower_scales(setting: Setting, found: &Survey, all: &mut [Components]) -> bool {
    let (mut retracer, mut is_lowered) = (Retracer::new(setting, found), false);
    for (output, components) in all.iter_mut().enumerate() {
        if setting.run.sinks[output].format.is_some_and(|it| it.normalized()) {
            continue;
        }
        let bound = |index: usize| found.outcomes[output][index].bound(0.0);
        let suspects = suspects(found, output, components);
        for (at, indices) in suspects.into_iter().take(MOST_COMPONENTS) {
            let (reading, mut signs) = (components.all()[at].scale.reading, Signs::default());
            for &index in witnesses(&indices, WITNESSES) {
                if signs.heard == FIRST_WITNESSES && signs.is_blank() {
                    break;
                }
                let trail = retracer.account((output, index)).trail;
                signs.hear(setting.run, reading.range(bound(index)), &trail);
            }
            if let Some(most) = signs.scale() {
                components.limit_scale(at, most);
                is_lowered = true;
            }
        }
    }
    is_lowered
}

/// By component, the values that are narrow though they are far from exact.
fn suspects(found: &Survey, output: usize, components: &Components) -> BTreeMap<usize, Vec<usize>> {
    let is_suspect = |scale: Scale, bound: Bound| {
        let (span, width) = (scale.reading.range(bound).width(), scale.width(bound));
        let is_float = matches!(scale.reading, Reading::Field(field) if field.holds_float);
        width <= 1.0 && (span > NARROW || width > FAINT) && !is_float
    };
    let outcomes = found.outcomes[output].iter();
    let inexact = outcomes.filter(|(_, it)| it.flaw == Flaw::NONE && it.range.width() > 0.0);
    let pairs = inexact.flat_map(|(index, outcome)| {
        let bound = outcome.bound(0.0);
        let parts = components.of(index).filter(move |&at| {
            bound.class == Class::Narrow && is_suspect(components.all()[at].scale, bound)
        });
        parts.map(move |at| (at, index))
    });
    let mut suspects = BTreeMap::<_, Vec<_>>::new();
    for (at, index) in pairs {
        suspects.entry(at).or_default().push(index);
    }
    suspects
}

/// What the witnesses of one component have shown.
#[derive(Default)]
struct Signs {
    heard: usize,
    /// How many are whole numbers that hang on a rounding.
    counts: usize,
    sums: BTreeMap<OperationId, Vec<Sum>>,
}

/// A whole number that is exact, plus a part that is neither negative nor exact.
struct Sum {
    upper: u64,
    lower: Interval,
    /// How much the output moves with that part.
    weight: f64,
}

impl Signs {
    fn hear(&mut self, run: &Run, range: Interval, trail: &[Link]) {
        let rounding = Rounding::on(run, trail);
        let hangs = rounding.is_some_and(|it| {
            !it.quantises && !is_byte_of_data(run, range, &it) && (it.is_tie || it.depth <= NEAR)
        });
        self.heard += 1;
        self.counts += usize::from(hangs && is_whole(range));
        for pair in trail.windows(2) {
            if let Some(upper) = upper_part(run, &pair[0], &pair[1]) {
                let (lower, weight) = (pair[1].range, range.width() / pair[1].range.width());
                self.sums.entry(pair[0].operation).or_default().push(Sum { upper, lower, weight });
            }
        }
    }

    fn is_blank(&self) -> bool {
        self.counts == 0 && self.sums.is_empty()
    }

    /// The most that the component's ranges may be measured against.
    fn scale(&self) -> Option<f64> {
        if 2 * self.counts > self.heard {
            return Some(1.0);
        }
        self.sums.values().filter_map(|sums| room_of_noise(sums)).min_by(f64::total_cmp)
    }
}

/// Whether it may be a level that is mixed from other levels, as a grey is from red, green and blue.
fn is_byte_of_data(run: &Run, range: Interval, rounding: &Rounding) -> bool {
    let mixes = |it: OperationId| {
        matches!(run.symbols[it].name, "+" | "-" | "*" | "/" | "dot" | "mix" | "fma")
    };
    let reads_data = |node: &Node| match node.reads() {
        Some(place) => place.within.is_some() && run.space(place.variable) != Space::Invocation,
        None => matches!(node.action, Action::Image(_)),
    };
    matches!(rounding.op, Op::Float(_))
        && range.clamped(BYTES) == range
        && rounding.source.is_some_and(mixes)
        && run.program.plain.any(reads_data)
}

fn upper_part(run: &Run, sum: &Link, term: &Link) -> Option<u64> {
    let adds = matches!(run.symbols[sum.operation].name, "+" | "|" | "fma" | "dot")
        && sum.inexact_operands == 1
        && sum.slopes[..2] == [1.0; 2];
    let upper = match sum.ideal {
        Some(ideal) => ideal - term.ideal.unwrap_or(term.range.low + term.range.width() / 2.0),
        None if sum.range.width() == term.range.width() => sum.range.low - term.range.low,
        None => return None,
    };
    let is_exact = (upper - upper.round()).abs() < 1e-6;
    (adds && is_exact && term.range.low >= 0.0).then_some(upper.abs().round() as u64)
}

/// If the lower parts are noise, and fit between the upper ones: that room, in the output's units.
fn room_of_noise(sums: &[Sum]) -> Option<f64> {
    let mut uppers: Vec<_> = sums.iter().map(|it| it.upper).collect();
    uppers.sort_unstable();
    uppers.dedup();
    let room = uppers.iter().fold(0, |all, it| num_integer::gcd(all, it - uppers[0])) as f64;
    // To add 0 or 1 is to count.
    let is_field = |it: &Sum| it.lower.high <= room * 1.001 && !(is_whole(it.lower) && room <= 2.0);
    let noisy = sums.iter().filter(|it| it.lower.width() > NOISY * room).count();
    let weight = sums.iter().map(|it| it.weight).fold(0.0, f64::max);
    (uppers.len() >= UPPER_PARTS && sums.iter().all(is_field) && 2 * noisy > sums.len())
        .then_some(room * weight)
}
