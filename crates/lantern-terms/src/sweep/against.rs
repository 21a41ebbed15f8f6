//! The user's own reference, in the place of Lantern's.

use lantern_interp::Hazard;
use lantern_verdict::{Bound, Class, Range};

use super::bench::{Bench, place};
use super::cpu::{Arguments, Cpu};
use super::trials::any_finite;
use crate::Linked;

/// The share of a value that a function's own rounding may excuse. Beyond it, the function is unstable.
const EXCUSED: f64 = 1.0 / 64.0;

/// A reference whose range is wider than this share of its value shows nothing.
const VAGUE: f64 = 0.25;

/// Smaller values count as this large, since an error in them is not seen.
const LEAST_SIZE: f64 = 0.01;

/// Of this many inputs, a reference may be silent at one: a plain formula often is at an edge.
const PER_GAP: usize = 20;

/// The inputs at which a reference has no value to compare with.
#[derive(Clone)]
pub(super) struct Gap {
    pub(super) sentence: String,
    pub(super) fails: bool,
}

/// Whether a function's range meets the `right` one, other than by being wide.
pub(super) fn agrees(right: Bound, own: Bound) -> bool {
    let reach = EXCUSED * size(right) + (right.high - right.low);
    let (low, high) = (own.low.max(own.expected - reach), own.high.min(own.expected + reach));
    right.overlaps(Bound { low, high, ..own })
}

fn size(bound: Bound) -> f64 {
    bound.expected.abs().max(LEAST_SIZE)
}

impl<E> Bench<'_, '_, E> {
    /// The ranges of `against`, with the room that Lantern's `usual` ones leave for rounded inputs and guards.
    pub(super) fn bounds_from(
        &self,
        against: &Linked,
        arguments: &[Arguments],
        usual: &[Bound],
    ) -> (Vec<Bound>, Option<Gap>) {
        let run = |cpu: Cpu| cpu.bounds(arguments, self.profile).map_err(|it| it.to_string());
        let (theirs, why) = match Cpu::new(against, &self.bindings).and_then(run) {
            Ok((theirs, hazards)) => (theirs, reason(against, &hazards)),
            Err(error) => (None, error),
        };
        let theirs = theirs.unwrap_or_else(|| vec![Bound::undefined(f64::NAN); usual.len()]);
        let bounds: Vec<_> =
            usual.iter().zip(theirs).map(|(&it, their)| moved(it, their)).collect();

        let judged = |bounds: &[Bound]| {
            let is_narrow = |it: &Bound| it.class == Class::Narrow;
            bounds.chunks(self.width).filter(|value| value.iter().all(is_narrow)).count()
        };
        let due = judged(usual);
        let missing = due - judged(&bounds);
        let gap = (missing > 0).then(|| Gap {
            sentence: format!(
                "The reference under `[against]` has no value to compare with at {:.1}% of the inputs: {why}.",
                (100.0 * missing as f64 / due as f64).max(0.1)
            ),
            fails: missing * PER_GAP > due,
        });
        (bounds, gap)
    }
}

fn reason(against: &Linked, hazards: &[Hazard]) -> String {
    match hazards.iter().find(|hazard| !hazard.advisory) {
        Some(Hazard { message, span, .. }) => format!("{message}{}", place(against, *span)),
        None => "rounding can move it too far".into(),
    }
}

fn moved(usual: Bound, their: Bound) -> Bound {
    let width = their.high - their.low;
    if usual.class != Class::Narrow || !width.is_finite() {
        return any_finite(their.expected);
    }
    let scale =
        if usual.expected.abs() > 1.0 { (their.expected / usual.expected).abs() } else { 1.0 };
    let room = scale * (usual.high - usual.expected).max(usual.expected - usual.low);
    let class = if width > 4.0 * room + VAGUE * size(their) { Class::Wide } else { Class::Narrow };
    Bound { low: their.low - room, high: their.high + room, class, ..their }
}
