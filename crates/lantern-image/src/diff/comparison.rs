//! Holds two decoded images to the limits.

use std::collections::BTreeSet;

use lantern_core::Size;

use super::diagnose::diagnose;
use super::differences::Differences;
use super::pictures::Pictures;
use super::{Exact, LargestDifference, Limits, Previews};
use crate::channel::{Channel, float_difference};
use crate::describe::describe_pixels;
use crate::fault::Layout;
use crate::image::{Depth, Image, Pixels};
use crate::metrics::bucket;
use crate::{Alpha, Diagnosis, Error, Metrics, ONLY_ALPHA, Scope, grouped};

#[derive(Default)]
pub(super) struct Findings {
    pub(super) metrics: Option<Metrics>,
    pub(super) worst: Option<LargestDifference>,
    pub(super) diagnosis: Vec<Diagnosis>,
    pub(super) failures: Vec<String>,
    /// What a failure that no fault explains looks like.
    pub(super) description: Option<String>,
}

pub(super) struct Comparison<'a> {
    pub(super) reference: &'a Image,
    pub(super) actual: &'a Image,
    pub(super) limits: Limits,
    pub(super) scope: &'a Scope,
    pub(super) previews: Option<&'a mut Previews>,
}

impl Comparison<'_> {
    /// Compares in the more precise of the two images' types.
    pub(super) fn run(self) -> Result<Findings, Error> {
        use Pixels::{Eight, Float, Sixteen};
        let (size, actual_size) = (self.reference.size, self.actual.size);
        if size != actual_size {
            let failures = vec![format!("the sizes differ: {size} against {actual_size}")];
            return Ok(Findings { failures, ..Findings::default() });
        }
        self.scope.check_size(size)?;
        Ok(match (&self.reference.pixels, &self.actual.pixels) {
            (Eight(a), Eight(b)) => self.measure::<u8>([a, b]),
            (Sixteen(a), Sixteen(b)) => self.measure::<u16>([a, b]),
            (Float(a), Float(b)) => self.measure::<f32>([a, b]),
            (Float(a), b) => self.measure::<f32>([a, &b.widened(size)?]),
            (a, Float(b)) => self.measure::<f32>([&a.widened(size)?, b]),
            (Sixteen(a), b) => self.measure::<u16>([a, &b.widened(size)?]),
            (a, Sixteen(b)) => self.measure::<u16>([&a.widened(size)?, b]),
        })
    }

    fn measure<C: Channel>(self, pictures: [&[[C; 4]]; 2]) -> Findings {
        let differences = Differences::new(pictures, self.scope, self.limits.per_pixel());
        let (metrics, size) = (differences.tally().metrics(), self.reference.size);
        let mut failures = broken_limits(&metrics, self.limits);
        if let Some(limit) = self.limits.mae.filter(|&limit| differences.alpha_mae() > limit) {
            failures.push(format!("alpha's mean difference is over the limit of {limit}"));
        }
        let (diagnosis, description) = if failures.is_empty() {
            Default::default()
        } else {
            self.explain(pictures, &differences)
        };
        failures.extend(self.other_channel_failures());

        if let Some(previews) = self.previews {
            let buckets = previews.differences.insert(vec![0; size.area()]);
            for difference in differences.iter() {
                buckets[difference.index] = bucket(difference.levels);
                previews.significant.extend(difference.is_significant.then_some(difference.index));
            }
            previews.exact =
                (self.reference.depth.max(self.actual.depth) > Depth::Eight).then(|| {
                    let unit = |pixel: &[C; 4]| pixel.map(|value| value.unit() as f32);
                    let [reference, actual] =
                        pictures.map(|pixels| pixels.iter().map(unit).collect());
                    Exact { reference, actual, is_linear: C::IS_LINEAR }
                });
        }
        let worst = differences.worst(size);
        Findings { metrics: Some(metrics), worst, diagnosis, failures, description }
    }

    /// The faults that explain a failure, or else a description of it.
    fn explain<C: Channel>(
        &self,
        pictures @ [right, actual]: [&[[C; 4]]; 2],
        differences: &Differences<C>,
    ) -> (Vec<Diagnosis>, Option<String>) {
        let colors = Scope { alpha: Alpha::Ignored, ..self.scope.clone() };
        let in_color = (differences.alpha_mae() > 0.0)
            .then(|| Differences::new(pictures, &colors, self.limits.per_pixel()));
        let tally = in_color.as_ref().unwrap_or(differences).tally();
        if broken_limits(&tally.metrics(), self.limits).is_empty() {
            return (Vec::new(), Some(ONLY_ALPHA.into()));
        }
        let depths = [self.reference.depth, self.actual.depth];
        // Linear light against sRGB codes looks like a fault of encoding, and is none.
        if depths[0].is_float() != depths[1].is_float() {
            return (Vec::new(), None);
        }
        let (size @ Size { width, height }, scope) = (self.actual.size, self.scope);
        let layout = Layout { width, height, bytes_per_pixel: depths[1].bytes_per_pixel() };
        let depth = depths[0].min(depths[1]);
        let diagnosis = diagnose(&Pictures { right, actual, scope, layout, depth }, &tally);
        if !diagnosis.is_empty() {
            return (diagnosis, None);
        }
        // If only the mean is at fault, every pixel that differs has a part in it.
        let by_mean = tally.significant == 0;
        let count = if by_mean { tally.differing() } else { tally.significant };
        let wrong = in_color.as_ref().unwrap_or(differences).iter();
        let wrong = wrong.filter(|found| by_mean || found.is_significant).map(|found| found.index);
        (diagnosis, describe_pixels(size, pictures, scope, count as usize, wrong))
    }

    /// Holds each channel beside the picture to the same limits as the picture.
    fn other_channel_failures(&self) -> Vec<String> {
        let (reference, actual) = (&self.reference.other_channels, &self.actual.other_channels);
        let failure = |name: &String| {
            let (Some(a), Some(b)) = (reference.get(name), actual.get(name)) else {
                return Some(format!("only one file has the channel {name}"));
            };
            let (mut sum, mut max, mut count) = (0.0, 0.0_f64, 0.0);
            for index in (0..a.len()).filter(|&index| self.scope.judges(index)) {
                let Some(levels) = float_difference(a[index], b[index]) else {
                    return Some(format!("the channel {name} differs in a NaN or an infinity"));
                };
                (sum, max, count) = (sum + levels, max.max(levels), count + 1.0);
            }
            let mean_too_high = self.limits.mae.is_some_and(|limit| sum / count > limit);
            (max > self.limits.per_pixel() || mean_too_high)
                .then(|| format!("the channel {name} differs by up to {}", levels(max)))
        };
        let names: BTreeSet<_> = reference.keys().chain(actual.keys()).collect();
        names.into_iter().filter_map(failure).collect()
    }
}

fn broken_limits(metrics: &Metrics, limits: Limits) -> Vec<String> {
    let mut failures = Vec::new();
    if metrics.non_finite > 0 {
        let count = metrics.non_finite;
        failures.push(format!("a NaN or an infinity is on one side only in {count} of the values"));
    }
    if metrics.max > limits.per_pixel() {
        let (count, max) = (metrics.significant_pixels, levels(metrics.max));
        let total: u64 = metrics.histogram.iter().sum();
        let differ = if count == 1 { "differs" } else { "differ" };
        let past = limits.max.map(|limit| format!(" by more than {limit}")).unwrap_or_default();
        let [count, total] = [count, total].map(grouped);
        failures.push(format!("{count} of {total} pixels {differ}{past}, by up to {max}"));
    }
    if let Some(limit) = limits.mae.filter(|&limit| metrics.mae > limit) {
        failures.push(format!("the MAE is {}, and the limit is {limit}", levels(metrics.mae)));
    }
    failures
}

/// A number of levels to four significant digits.
fn levels(value: f64) -> String {
    let rounded: f32 = format!("{value:.3e}").parse().unwrap_or(f32::NAN);
    match rounded {
        1.0 => "1 level".into(),
        1e-4..1e7 => format!("{rounded} levels"),
        _ => format!("{value:.3e} levels"),
    }
}
