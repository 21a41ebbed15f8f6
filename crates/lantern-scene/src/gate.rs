//! The gate that a picture must pass.

use std::fmt;

use lantern_core::{Picture, Pixel, Reference};
use lantern_image::{Alpha, Metrics, Scope, grouped};
use lantern_report::Bias;
use lantern_verdict::{Expectation, Held};

use crate::fault::Hypothesis;
use crate::slack::Slack;
use crate::tolerance::Allowed;
use crate::{Fault, Precision, Range};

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
    pub(crate) scope: Scope,
    pub(crate) slack: Slack,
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
        let slack = match tolerance {
            Tolerance::Derived => precision.slack(reference.scene()),
            Tolerance::Fixed { max, .. } => Slack::even(max.unwrap_or(u8::MAX)),
            Tolerance::Exact => Slack::even(0),
        };
        Self { reference, picture, tolerance, precision, scope: Scope::default(), slack, right }
    }

    /// Judges only what `scope` does. Its mask must be of the picture's size.
    #[must_use]
    pub fn within(self, scope: &Scope) -> Self {
        Self { scope: scope.clone(), right: self.right.within(scope), ..self }
    }

    /// What is judged.
    pub fn scope(&self) -> &Scope {
        &self.scope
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
        let mut metrics = self.scope.metrics(&self.picture, actual);
        let suspects =
            self.slack.suspects(&self.picture, &self.scope.excuse(&self.picture, actual));
        let Held { inside: explained, outside: significant } =
            self.hold(&suspects, &|pixel| actual[pixel]);
        metrics.significant_pixels = significant.len() as u64;

        let bias = (self.tolerance == Tolerance::Derived)
            .then(|| self.right.bias(&self.picture, actual, significant.is_empty()));
        let objection = match (self.tolerance, significant.len()) {
            (_, 1) => Some("1 pixel lies outside the tolerance".to_owned()),
            (_, count @ 2..) => Some(format!("{} pixels lie outside the tolerance", grouped(count as u64))),
            (Tolerance::Fixed { mae: Some(limit), .. }, _) if metrics.mae > limit => {
                Some(format!("the mean error of {:.3} levels is over the limit of {limit}", metrics.mae))
            }
            (Tolerance::Fixed { mae: Some(limit), .. }, _)
                if self.scope.alpha_mae(&self.picture, actual) > limit =>
            {
                Some(format!("the mean error in alpha is over the limit of {limit}"))
            }
            _ => bias.filter(|bias| !bias.is_allowed()).map(|Bias { mean: [r, g, b], .. }| {
                format!("every pixel is within its range, but together they are biased by {r:+.2}, {g:+.2}, {b:+.2} levels")
            }),
        };
        Judgement { metrics, significant, explained, bias, objection }
    }

    /// Whether a picture that failed would pass if its sampler were held only to the specifications.
    pub fn fails_only_for_its_sampler(&self, actual: &Picture, judgement: &Judgement) -> bool {
        let lax = Precision { sampler: Precision::CONFORMANT.sampler, ..self.precision };
        let has_maps = self.reference.scene().maps().next().is_some();
        if self.tolerance != Tolerance::Derived || lax == self.precision || !has_maps {
            return false;
        }
        let lax = Hypothesis::new(&self.reference, lax, &[]).within(&self.scope);
        let wrong: Vec<_> = judgement.significant.iter().map(|&(pixel, _)| pixel).collect();
        lax.admits(&wrong, &|pixel| actual[pixel], 0) && lax.allows_mean(&self.picture, actual)
    }

    /// Whether a picture that failed would pass if its alpha were not judged.
    pub fn fails_only_in_alpha(&self, actual: &Picture) -> bool {
        let colors = Scope { alpha: Alpha::Ignored, ..self.scope.clone() };
        let gate = || {
            let reference = self.reference.edited(|_| {});
            Self::new(reference, self.picture.clone(), self.tolerance, self.precision)
        };
        self.scope.judges_alpha() && gate().within(&colors).judge(actual).objection.is_none()
    }

    /// All that `pixel` may hold: one range for each surface that it may show.
    pub fn ranges(&self, pixel: Pixel) -> Vec<Range> {
        self.allowed(&[pixel], |_, _| false).iter().flatten().copied().collect()
    }

    /// What the pixel at `index`, in row order, may hold without being shaded again.
    #[inline]
    pub fn always_allowed(&self, index: usize) -> Range {
        self.slack.around(Range::only(self.picture.pixels()[index])).within(&self.scope, index)
    }

    /// What a GPU with these faults may draw.
    pub(crate) fn hypothesis(&self, faults: &[&Fault]) -> Hypothesis {
        Hypothesis::new(&self.reference, self.precision, faults).within(&self.scope)
    }
}

impl Expectation for Gate {
    type Site = Pixel;
    type Range = Range;

    fn allowed(&self, pixels: &[Pixel], enough: impl Fn(usize, Range) -> bool) -> Allowed {
        let derived =
            (self.tolerance == Tolerance::Derived).then(|| self.right.allowed(pixels, enough));
        let mut derived = derived.iter().flat_map(Allowed::iter);
        let mut allowed = Allowed::with_capacity(pixels.len());
        for &pixel in pixels {
            // A classic reference can lie outside what floats give.
            let (ranges, always) = (
                derived.next().unwrap_or_default(),
                self.always_allowed(self.picture.size().index_of(pixel)),
            );
            let covers =
                |range: &Range| range.excess(always.low) == 0 && range.excess(always.high) == 0;
            allowed
                .push(ranges.iter().copied().chain((!ranges.iter().any(covers)).then_some(always)));
        }
        allowed
    }
}

/// The gate in a few words.
impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tolerance {
            Tolerance::Derived => write!(f, "derived, {}", self.precision.profile.name()),
            Tolerance::Exact => write!(f, "exact"),
            Tolerance::Fixed { max, mae } => {
                write!(f, "fixed")?;
                max.iter().try_for_each(|max| write!(f, ", max {max}"))?;
                mae.iter().try_for_each(|mae| write!(f, ", MAE {mae}"))
            }
        }
    }
}
