//! The error that is guaranteed: how far from a reference a correct GPU may be at the worst.
//!
//! Ranges that overlap say nothing of this. A sloppier shader has a wider range, and still agrees.

use std::collections::BTreeMap;

use lantern_verdict::{Bound, Class, Error, grouped};
use rayon::prelude::*;

use super::{Meeting, order};
use crate::judge::evidence;
use crate::judge::hazards::place;
use crate::spelling::culprit;
use crate::view::number;
use crate::{Prediction, ShaderCase};

/// Of all the values that one reference has.
pub(crate) struct Accuracy {
    /// Infinite if a value may be anything.
    error: f64,
    /// How many values it is of, unless that is all of them.
    sampled: Option<usize>,
    /// How it goes past the case's `max_error`, if it does.
    pub(crate) excess: Option<String>,
    /// It is a phone's, which may use less precision than the adapters do.
    is_of_a_phone: bool,
    /// The order of atomics leaves some values open, and only some orders have been tried.
    rests_on_orders: bool,
}

/// How far one value may be off.
#[derive(Clone, Copy)]
struct Reach {
    error: f64,
    output: usize,
    index: usize,
    due: f64,
}

impl Accuracy {
    /// None if the reference has no value.
    pub(super) fn new(
        case: &ShaderCase,
        own: &Prediction,
        meetings: &[Meeting],
        reference: &str,
    ) -> Result<Option<Self>, Error> {
        let lowest = own.launch.at_lowest_precision(&case.shader, case.policy.profile)?;
        let phone = lowest.map(|it| case.predict(it)).transpose()?.filter(Prediction::is_finished);
        let (own, is_of_a_phone) = (phone.as_ref().unwrap_or(own), phone.is_some());
        let reaches = || meetings.par_iter().flat_map(|meeting| reaches(own, meeting));
        let further = |one: Reach, other: Reach| if other.error > one.error { other } else { one };
        let Some(worst) = reaches().reduce_with(further) else { return Ok(None) };
        let excess = case.policy.max_error.filter(|&most| worst.error > most).map(|most| {
            let count = reaches().filter(|it| it.error > most).count() as u64;
            let ours = own.bounds.ranges[worst.output].bound_in_order(worst.index);
            let may_be = match ours.high - ours.low {
                0.0 => format!("is {}", number(ours.low)),
                width if width.is_finite() => {
                    format!("may be from {} to {}", number(ours.low), number(ours.high))
                }
                _ => "may be anything".to_owned(),
            };
            let ([count, total], most) =
                ([count, reaches().count() as u64].map(grouped), number(most));
            let (place, due) = (own.views()[worst.output].place(worst.index), number(worst.due));
            let gpu = if is_of_a_phone { "a phone" } else { "a correct GPU" };
            let mut words = format!(
                "in {count} of {total} values, {gpu} may be further from {reference} than \
                 `max_error` = {most}\nthe worst is {place}: it {may_be}, where {due} is due"
            );
            // Where the range is a small part of the distance, no line is to blame for its width.
            if 4.0 * (ours.high - ours.low) >= worst.error {
                words.extend(widener(case, own, worst).map(|it| format!("\n{it}")));
            }
            words
        });
        let rests_on_orders = order::matters(meetings, own);
        let sampled = own.bounds.is_partial().then(|| reaches().count());
        Ok(Some(Self { error: worst.error, sampled, excess, is_of_a_phone, rests_on_orders }))
    }

    pub(super) fn of_all_values(&self) -> Option<f64> {
        self.sampled.is_none().then_some(self.error)
    }

    /// Rounded up to three digits, so that it is still guaranteed.
    pub(super) fn words(&self) -> String {
        let sample = self.sampled.filter(|_| self.error.is_finite());
        let sample = sample
            .map(|count| format!("in the {} values that have a range, ", grouped(count as u64)));
        sample.unwrap_or_default() + &self.guarantee()
    }

    fn guarantee(&self) -> String {
        let orders =
            if self.rests_on_orders { ", in each order of the atomics that was tried" } else { "" };
        match self.error {
            0.0 => format!("every correct GPU gives these very values{orders}"),
            error if error.is_finite() => {
                let unit = 10f64.powf(error.log10().floor() - 2.0);
                let error = number((error / unit - 1e-9).ceil() * unit);
                let phone = if self.is_of_a_phone { ", on a phone too" } else { "" };
                format!("the error is guaranteed to be at most {error}{phone}{orders}")
            }
            _ => "no error is guaranteed, since some values may be anything".to_owned(),
        }
    }
}

/// A packed word is as far off as its furthest field.
fn reaches(
    own: &Prediction,
    Meeting { claim, .. }: &Meeting,
) -> impl ParallelIterator<Item = Reach> {
    let (output, ranges) = (claim.output, &own.bounds.ranges[claim.output]);
    own.gate(output).indices().filter(|&index| ranges.is_ranged(index)).filter_map(move |index| {
        let (ours, theirs) = (ranges.bound_in_order(index), claim.bounds[index]);
        let says_something = theirs.low.is_finite() || theirs.high.is_finite();
        if theirs.class == Class::Untouched || !says_something {
            return None;
        }
        let distances = ranges.components.all()[ranges.components.of(index)].iter().map(|part| {
            let reading = part.scale.reading;
            let (ours, due) =
                (reading.range(ours), reading.range(Bound::exactly(theirs.expected)).low);
            // A picture's black stands for all below it too, and its white for all above.
            let below = if theirs.low.is_finite() { due - ours.low } else { 0.0 };
            let above = if theirs.high.is_finite() { ours.high - due } else { 0.0 };
            below.max(above)
        });
        Some(Reach { error: distances.fold(0.0, f64::max), output, index, due: theirs.expected })
    })
}

/// The line that adds the most to a value's range, with its text.
fn widener(
    case: &ShaderCase,
    own: &Prediction,
    Reach { output, index, .. }: Reach,
) -> Option<String> {
    let (shader, options) = (&case.shader, case.policy.options());
    let blame = own.launch.explain(&options, output, index).ok()?.blame;
    let line_of = |span| lantern_report::Place { column: None, ..place(shader, span) };
    let mut lines = BTreeMap::new();
    for part in &blame {
        lines.entry(line_of(part.span)).or_insert((0.0, part)).0 += part.share;
    }
    let Some((share, part)) = lines.into_values().max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return evidence::cause(shader, own, &options, (output, index))
            .map(|cause| format!("the cause is {cause}"));
    };
    let quoted = shader.line(part.span).map(|line| format!("\n    {}", line.trim()));
    Some(format!(
        "{:.0}% of that range comes from {}, the most from `{}`{}",
        100.0 * share,
        line_of(part.span),
        culprit(shader, part),
        quoted.unwrap_or_default()
    ))
}
