//! The gate that a picture must pass.

use std::fmt;

use lantern_compare::{Metrics, grouped};
use lantern_core::{Picture, Pixel, Reference, Rgba};
use rayon::prelude::*;

use crate::fault::Hypothesis;
use crate::slack::Slack;
use crate::{Bias, Precision, Range};

/// Pixels that one thread shades again at a time.
pub(crate) const BATCH: usize = 1024;

/// How much difference passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// What a GPU of the gate's precision may do, pixel by pixel and in the mean.
    Derived,
    /// The user's own limits, in levels.
    Fixed {
        /// On any channel of any pixel.
        max: Option<u8>,
        /// On the mean absolute error, of the colours and of alpha.
        mae: Option<f64>,
    },
    /// None: the integer twin computes the reference's own bytes.
    Exact,
}

/// A scene's reference picture, and how far another may lie from it.
pub struct Gate {
    pub(crate) reference: Reference,
    pub(crate) picture: Picture,
    pub(crate) tolerance: Tolerance,
    pub(crate) precision: Precision,
    /// What a GPU without faults may draw.
    pub(crate) right: Hypothesis,
}

/// What a gate made of a picture.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// How far it is from the reference.
    pub metrics: Metrics,
    /// The pixels that lie outside what is allowed, in row order, each with its nearest range.
    pub significant: Vec<(Pixel, Range)>,
    /// The pixels that had to be shaded again to be accepted, each with the range that did it.
    pub explained: Vec<(Pixel, Range)>,
    /// The mean error, under a derived tolerance.
    pub bias: Option<Bias>,
    /// Why the picture fails; `None` if it passes.
    pub objection: Option<String>,
}

impl Gate {
    /// `picture` is what `reference` renders.
    pub fn new(
        reference: Reference,
        picture: Picture,
        tolerance: Tolerance,
        precision: Precision,
    ) -> Self {
        let right = Hypothesis::new(&reference, precision, &[]);
        Self { reference, picture, tolerance, precision, right }
    }

    /// The scene's reference.
    pub fn reference(&self) -> &Reference {
        &self.reference
    }

    /// The reference picture.
    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// Judges a picture of the reference's size.
    pub fn judge(&self, actual: &Picture) -> Judgement {
        let mut metrics = Metrics::of_rgba8(self.picture.pixels(), actual.pixels());
        let suspects = self.slack().suspects(&self.picture, actual);
        let examined: Vec<_> = suspects
            .par_chunks(BATCH)
            .flat_map_iter(|pixels| pixels.iter().copied().zip(self.nearest_ranges(pixels, actual)))
            .collect();
        let (explained, significant): (Vec<_>, Vec<_>) =
            examined.into_iter().partition(|&(pixel, range)| range.excess(actual[pixel]) == 0);
        metrics.significant_pixels = significant.len() as u64;

        let bias = (self.tolerance == Tolerance::Derived)
            .then(|| self.right.model.bias(&self.picture, actual, significant.is_empty()));
        let objection = match (self.tolerance, significant.len()) {
            (_, 1) => Some("1 pixel lies outside the tolerance".to_owned()),
            (_, count @ 2..) => Some(format!("{} pixels lie outside the tolerance", grouped(count as u64))),
            (Tolerance::Fixed { mae: Some(limit), .. }, _) if metrics.mae > limit => {
                Some(format!("the mean error of {:.3} levels is over the limit of {limit}", metrics.mae))
            }
            (Tolerance::Fixed { mae: Some(limit), .. }, _)
                if Metrics::alpha_mae(self.picture.pixels(), actual.pixels()) > limit =>
            {
                Some(format!("the mean error in alpha is over the limit of {limit}"))
            }
            _ => bias.filter(|bias| !bias.is_allowed()).map(|Bias { mean: [r, g, b], .. }| {
                format!("every pixel is within its range, but together they are biased by {r:+.2}, {g:+.2}, {b:+.2} levels")
            }),
        };
        Judgement { metrics, significant, explained, bias, objection }
    }

    /// Whether [`Self::judge`] would fail a picture. It looks at `likely` first, and stops at a proof.
    pub fn rejects(&self, actual: &Picture, likely: Pixel) -> bool {
        let is_outside = |range: Range| range.excess(actual[likely]) > 0;
        (is_outside(self.always_allowed(self.picture[likely]))
            && is_outside(self.nearest_ranges(&[likely], actual)[0]))
            || self.judge(actual).objection.is_some()
    }

    /// All that each of `pixels` may hold: one range for each surface that it may show.
    pub fn ranges(&self, pixels: &[Pixel]) -> Vec<Vec<Range>> {
        let mut ranges: Vec<_> = match self.tolerance {
            Tolerance::Derived => {
                self.right.allowed(pixels, |_, _| false).iter().map(<[_]>::to_vec).collect()
            }
            Tolerance::Fixed { .. } | Tolerance::Exact => vec![Vec::new(); pixels.len()],
        };
        for (ranges, &pixel) in ranges.iter_mut().zip(pixels) {
            // A classic reference can lie outside what floats give.
            let always = self.always_allowed(self.picture[pixel]);
            if !ranges
                .iter()
                .any(|range| range.excess(always.low) == 0 && range.excess(always.high) == 0)
            {
                ranges.push(always);
            }
        }
        ranges
    }

    /// What a pixel may hold without being shaded again, given its value in the reference.
    #[inline]
    pub fn always_allowed(&self, expected: Rgba) -> Range {
        self.slack().around(Range::only(expected))
    }

    #[inline]
    pub(crate) fn slack(&self) -> Slack {
        match self.tolerance {
            Tolerance::Derived => Slack::ROUNDING,
            Tolerance::Fixed { max, .. } => Slack::even(max.unwrap_or(u8::MAX)),
            Tolerance::Exact => Slack::even(0),
        }
    }

    fn nearest_ranges(&self, pixels: &[Pixel], actual: &Picture) -> Vec<Range> {
        match self.tolerance {
            Tolerance::Derived => self.right.nearest_ranges(pixels, actual),
            Tolerance::Fixed { .. } | Tolerance::Exact => {
                pixels.iter().map(|&pixel| self.always_allowed(self.picture[pixel])).collect()
            }
        }
    }
}

/// The gate in a few words.
impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tolerance {
            Tolerance::Derived => write!(f, "derived, {}", self.precision.name),
            Tolerance::Exact => write!(f, "exact"),
            Tolerance::Fixed { max, mae } => {
                write!(f, "fixed")?;
                max.iter().try_for_each(|max| write!(f, ", max {max}"))?;
                mae.iter().try_for_each(|mae| write!(f, ", MAE {mae}"))
            }
        }
    }
}
