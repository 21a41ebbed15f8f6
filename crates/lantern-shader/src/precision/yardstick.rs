//! How far a value must move to be seen.

use lantern_interp::{Bound, Bounded, Output, Ranges, Target, Values};
use lantern_sampling::Interval;
use lantern_verdict::{Reading, Scale};

use crate::{Prediction, Stage};

/// An `f16` holds every whole number up to this.
const LAST_WHOLE_HALF: f64 = 2048.0;

/// Mostly, that is as far as a narrow range spans.
#[derive(Clone)]
pub(super) struct Yardstick<'a> {
    prediction: &'a Prediction,
    /// For each output and each of its components.
    marks: Vec<Vec<Mark>>,
}

#[derive(Clone, Copy)]
struct Mark {
    scale: Scale,
    /// What an allowed hazard may move a value by.
    slack: f64,
}

impl<'a> Yardstick<'a> {
    pub(super) fn new(prediction: &'a Prediction) -> Self {
        let Prediction { launch, bounds, .. } = prediction;
        let marks = |(output, ranges): (&Output, &Ranges)| {
            let scales = scales(launch.stage(), output, ranges);
            scales.map(|scale| Mark { scale, slack: 0.0 }).collect()
        };
        Self {
            prediction,
            marks: bounds.values.outputs.iter().zip(&bounds.ranges).map(marks).collect(),
        }
    }

    pub(super) fn is_seen(&self, output: usize, index: usize, change: Bound) -> bool {
        let marks = &self.marks[output][self.prediction.bounds.ranges[output].components.of(index)];
        let is_seen = |&Mark { scale, slack }: &Mark| match change.expected.is_nan() {
            true => slack.is_finite(),
            false => scale.width(change) > 1.0 && change.high - change.low > slack,
        };
        marks.iter().any(is_seen)
    }

    /// From now on, no change counts that the hazard behind these `allowed` values could make. What feeds
    /// its instructions is still rounded, so they may stray the other way too.
    pub(super) fn overlook(&mut self, allowed: &Values) {
        let bounds = &self.prediction.bounds;
        for (output, theirs) in allowed.outputs.iter().enumerate().filter(|_| allowed.finished) {
            let desktop = &bounds.values.outputs[output].values;
            for (index, (desktop, phone)) in desktop.iter().zip(theirs.values.iter()).enumerate() {
                let is_lost = phone.is_nan() && !desktop.is_nan();
                let change = if is_lost { f64::INFINITY } else { 2.0 * (phone - desktop).abs() };
                for mark in &mut self.marks[output][bounds.ranges[output].components.of(index)] {
                    mark.slack = mark.slack.max(change);
                }
            }
        }
    }
}

/// The size of some values says nothing of how exact they must be. Of depths and of what vertices hand
/// on, only the differences show. A float that holds an id must keep each whole number.
fn scales(stage: Stage, output: &Output, ranges: &Ranges) -> impl Iterator<Item = Scale> {
    let components = ranges.components.all();
    let mut found = vec![(None::<Interval>, true); components.len()];
    for (index, value) in output.values.iter().enumerate().filter(|(_, it)| it.is_finite()) {
        let bound = ranges.bound(index);
        for (span, are_whole) in &mut found[ranges.components.of(index)] {
            let point = Interval::point(value);
            *span = Some(span.unwrap_or(point).hull(point));
            *are_whole &= bound.low == bound.high && value.fract() == 0.0;
        }
    }
    components.iter().zip(found).map(move |(component, (span, are_whole))| {
        let (scale, span) = (component.scale, span.unwrap_or_default());
        match scale.reading {
            Reading::Field(_) => scale,
            _ if are_whole && span.magnitude() > LAST_WHOLE_HALF => scale.at_most(1.0),
            _ if span.width() == 0.0 => scale,
            _ if output.target == Target::Depth => scale.at_most(span.width()),
            _ if stage == Stage::Vertex => scale.at_most(span.width().max(1.0)),
            _ => scale,
        }
    })
}
