//! Reads, measures and judges one pair.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::diagnose::diagnose;
use super::pairing::{Found, Pair, Side};
use super::pictures::Pictures;
use super::{Limits, PairResult, Previews, Verdict};
use crate::channel::{Channel, float_difference};
use crate::fault::Layout;
use crate::image::{Image, Pixels, Size};
use crate::metrics::{Tally, alpha_mae, bucket, largest_difference};
use crate::read::read_file;
use crate::{Diagnosis, ImageError, Metrics, grouped, srgb};

#[derive(Default)]
struct Findings {
    metrics: Option<Metrics>,
    diagnosis: Vec<Diagnosis>,
    failures: Vec<String>,
    errors: Vec<String>,
    notes: Vec<String>,
}

pub(super) fn judge(
    pair: &Pair,
    limits: Limits,
    mut previews: Option<&mut Previews>,
) -> PairResult {
    let mut findings = Findings::default();
    let (reference, actual) = rayon::join(|| load(&pair.reference), || load(&pair.actual));
    let [reference, actual] = [reference, actual]
        .map(|loaded| loaded.map_err(|error| findings.errors.push(error)).ok().flatten());
    if let Some(previews) = &mut previews {
        let preview = |image: &Option<Image>| image.as_ref()?.to_rgba8(srgb::encode).ok();
        (previews.reference, previews.actual) =
            rayon::join(|| preview(&reference), || preview(&actual));
    }

    if let (Some(reference), Some(actual)) = (&reference, &actual) {
        findings.notes = notes(reference, actual);
        let differences = previews.map(|previews| &mut previews.differences);
        let comparison = Comparison { reference, actual, limits, differences };
        if let Err(error) = comparison.run(&mut findings) {
            findings.errors.push(error.to_string());
        }
    }
    for (side, other) in [(&pair.reference, &pair.actual), (&pair.actual, &pair.reference)] {
        if matches!((&side.found, &other.found), (Found::Nothing, Found::File)) {
            let (missing, present) = (side.path.display(), other.path.display());
            findings.failures.push(format!("{missing} is missing: there is only {present}"));
        }
    }

    let Findings { metrics, diagnosis, failures, errors, notes } = findings;
    let verdict = match (errors.is_empty(), failures.is_empty()) {
        (true, true) => Verdict::Pass,
        (true, false) => Verdict::Fail,
        (false, _) => Verdict::Error,
    };
    PairResult {
        name: pair.name.clone(),
        verdict,
        metrics,
        diagnosis,
        message: (verdict != Verdict::Pass).then(|| [errors, failures].concat().join("; ")),
        notes,
    }
}

fn load(side: &Side) -> Result<Option<Image>, String> {
    let loaded = match &side.found {
        Found::File => read_file(&side.path).map(Some).map_err(|error| error.to_string()),
        Found::Nothing => Ok(None),
        Found::Trouble(cause) => Err(cause.clone()),
    };
    loaded.map_err(|cause| format!("cannot read {}: {cause}", side.path.display()))
}

struct Comparison<'a> {
    reference: &'a Image,
    actual: &'a Image,
    limits: Limits,
    differences: Option<&'a mut Option<Vec<u8>>>,
}

impl Comparison<'_> {
    /// Compares in the more precise of the two images' types.
    fn run(self, findings: &mut Findings) -> Result<(), ImageError> {
        use Pixels::{Eight, Float, Sixteen};
        let (size, actual_size) = (self.reference.size, self.actual.size);
        if size != actual_size {
            findings.failures.push(format!("the sizes differ: {size} against {actual_size}"));
            return Ok(());
        }
        match (&self.reference.pixels, &self.actual.pixels) {
            (Eight(a), Eight(b)) => self.measure(a, b, findings),
            (Sixteen(a), Sixteen(b)) => self.measure(a, b, findings),
            (Float(a), Float(b)) => self.measure(a, b, findings),
            (Float(a), b) => self.measure(a, &b.widened(size)?, findings),
            (a, Float(b)) => self.measure(&a.widened(size)?, b, findings),
            (Sixteen(a), b) => self.measure(a, &b.widened(size)?, findings),
            (a, Sixteen(b)) => self.measure(&a.widened(size)?, b, findings),
        }
        Ok(())
    }

    fn measure<C: Channel>(self, right: &[[C; 4]], actual: &[[C; 4]], findings: &mut Findings) {
        let tally = Tally::in_parallel(right, actual, self.limits.per_pixel());
        let metrics = tally.metrics();
        findings.failures = broken_limits(&metrics, self.limits);
        findings.metrics = Some(metrics);

        let depths = [self.reference.depth, self.actual.depth];
        // Linear light against sRGB codes looks like a fault of encoding, and is none.
        if !findings.failures.is_empty() && depths[0].is_float() == depths[1].is_float() {
            let Size { width, height } = self.actual.size;
            let layout = Layout { width, height, bytes_per_pixel: depths[1].bytes_per_pixel() };
            let pictures = Pictures { right, actual, layout, depth: depths[0].min(depths[1]) };
            findings.diagnosis = diagnose(&pictures, &tally);
        }
        if let Some(limit) = self.limits.mae.filter(|&limit| alpha_mae(right, actual) > limit) {
            findings.failures.push(format!("alpha's mean difference is over the limit of {limit}"));
        }
        findings.failures.extend(self.other_channel_failures());
        if let Some(differences) = self.differences {
            let entry = |(a, b)| if a == b { 0 } else { bucket(largest_difference(a, b)) };
            *differences = Some(right.par_iter().zip(actual).map(entry).collect());
        }
    }

    /// Holds each channel beside the picture to the same limits as the picture.
    fn other_channel_failures(&self) -> Vec<String> {
        let (reference, actual) = (&self.reference.other_channels, &self.actual.other_channels);
        let failure = |name: &String| {
            let (Some(a), Some(b)) = (reference.get(name), actual.get(name)) else {
                return Some(format!("only one file has the channel {name}"));
            };
            let (mut sum, mut max) = (0.0, 0.0_f64);
            for (&a, &b) in a.iter().zip(b.iter()) {
                let Some(levels) = float_difference(a, b) else {
                    return Some(format!("the channel {name} differs in a NaN or an infinity"));
                };
                (sum, max) = (sum + levels, max.max(levels));
            }
            let mean_too_high = self.limits.mae.is_some_and(|limit| sum / a.len() as f64 > limit);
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

fn notes(reference: &Image, actual: &Image) -> Vec<String> {
    let mut notes = Vec::new();
    if reference.tags != actual.tags {
        let [a, b] = [reference, actual]
            .map(|image| if image.tags.is_empty() { "none".into() } else { image.tags.join(", ") });
        notes.push(format!("the colour tags differ, and are not applied: {a} against {b}"));
    }
    if reference.depth.is_float() != actual.depth.is_float() {
        notes.push("only one is an EXR: stored values are compared, with no sRGB step".into());
    }
    let unread: BTreeSet<_> = reference.unread.into_iter().chain(actual.unread).collect();
    notes.extend(unread.into_iter().map(|part| format!("{part} are not compared")));
    notes
}
