//! What was measured for a result.

use lantern_image::Metrics;

use super::{Lines, findings::sample};
use crate::formats::text::{counted, decibels, grouped, joined, levels, vector};
use crate::{Bias, CaseResult, Timing, Verdict};

const HASH_DIGITS: usize = 12;

/// A figure's name, and how it is read from `T`.
pub(in crate::formats) type Named<T> = (&'static str, fn(&T) -> String);

/// The figures that sum a comparison up, each with its name.
pub(in crate::formats) const FIGURES: [Named<Metrics>; 4] = [
    ("max", |it| levels(it.max)),
    ("MAE", |it| levels(it.mae)),
    ("PSNR", |it| decibels(it.psnr)),
    ("outside", |it| grouped(it.significant_pixels)),
];

/// The headings of [`cells`].
pub(in crate::formats) fn headings() -> Vec<String> {
    let names = FIGURES.map(|(name, _)| name).into_iter().chain(["negatives", "histogram"]);
    names.map(String::from).collect()
}

/// A result's figures for a table.
pub(in crate::formats) fn cells(result: &CaseResult) -> Vec<String> {
    let [max, mae, psnr, outside] = FIGURES.map(|(_, show)| result.metrics.as_ref().map(show));
    let values = result.values.filter(|_| result.verdict != Verdict::Skipped);
    let figures = [max, mae, psnr, values.map(|it| grouped(it.outside)).or(outside)].into_iter();
    let (rejected, all) = (result.negatives.iter().filter(|it| it.rejected), &result.negatives);
    let negatives = (!all.is_empty()).then(|| format!("{}/{}", rejected.count(), all.len()));
    let bars = result.metrics.as_ref().map(|it| bars(&it.histogram));
    figures.chain([negatives, bars]).map(|cell| cell.unwrap_or_else(|| "-".to_owned())).collect()
}

pub(in crate::formats) fn facts(result: &CaseResult) -> Lines {
    let mut lines = Lines::default();
    if let Some(metrics) = &result.metrics {
        let (mae, psnr, max) = (levels(metrics.mae), decibels(metrics.psnr), levels(metrics.max));
        lines.add("difference", format!("MAE {mae}, PSNR {psnr} dB, max {max}"));
        lines.add("histogram", histogram(&metrics.histogram));
        lines.add("pixels", pixels(metrics));
    }
    lines.add_each("tolerance", &result.tolerance);
    lines.add_each("bias", result.bias.as_ref().map(bias));
    if let Some(centre) = result.centre {
        let [reference, actual] = [centre.reference, centre.actual].map(|pixel| vector(&pixel));
        lines.add("centre", format!("reference {reference}, actual {actual}"));
    }
    let hashes = [("reference", &result.reference_sha256), ("actual", &result.gpu_sha256)];
    let hashes =
        hashes.map(|(side, hash)| Some(format!("{side} {:.HASH_DIGITS$}", hash.as_ref()?)));
    lines.add_each("sha256", listed(hashes));
    let second_run = |same| if same { "the same bytes" } else { "other bytes: not deterministic" };
    lines.add_each("second run", result.deterministic.map(second_run));
    lines.add_each("negatives", negatives(result));
    if let Some(sweep) = result.sweep.as_ref().filter(|it| it.wrong == 0 && it.non_finite == 0) {
        lines.add("sweep", format!("{}, none wrong", counted(sweep.samples, "input")));
        lines.add_each("worst input", sweep.worst.as_ref().map(sample));
    }
    lines.add_each("time", time(result.timing));
    lines
}

/// The parts that are present, if any is.
pub(super) fn listed(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    Some(joined(parts.into_iter().flatten(), ", ")).filter(|list| !list.is_empty())
}

/// The first and the last level of each of the heat map's bands, and its count.
fn bands(counts: &[u64]) -> impl Iterator<Item = (usize, usize, u64)> {
    let bands = [(0, 0)].into_iter().chain((0..8).map(|band| (1 << band, (2 << band) - 1)));
    bands.filter_map(|(first, last)| {
        Some((first, last, counts.get(first..=last)?.iter().copied().fold(0, u64::saturating_add)))
    })
}

fn histogram(counts: &[u64]) -> String {
    let entry = |(first, last, count)| match first == last {
        true => format!("{first}: {}", grouped(count)),
        false => format!("{first}–{last}: {}", grouped(count)),
    };
    joined(bands(counts).filter(|&(.., count)| count > 0).map(entry), "  ")
}

/// One bar for each band, a step higher for every five times the pixels.
fn bars(counts: &[u64]) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let bar = |count: u64| count.checked_ilog(5).map_or('·', |step| BARS[step.min(7) as usize]);
    bands(counts).map(|(.., count)| bar(count)).collect()
}

fn pixels(metrics: &Metrics) -> String {
    format!(
        "{} drawn, {} differing, {} outside the tolerance, {} drawn by one side only",
        grouped(metrics.drawn_pixels),
        grouped(metrics.differing_pixels),
        grouped(metrics.significant_pixels),
        grouped(metrics.coverage_mismatch),
    )
}

fn bias(Bias { mean, low, high }: &Bias) -> String {
    let channel = |c: usize| {
        format!("{} {:+.2} ({:+.2} to {:+.2})", ["R", "G", "B"][c], mean[c], low[c], high[c])
    };
    joined((0..3).map(channel), ", ")
}

fn negatives(result: &CaseResult) -> Option<String> {
    let groups = [("NOT rejected", result.faults(false)), ("rejected", result.faults(true))];
    let groups = groups.iter().filter(|(_, faults)| !faults.is_empty());
    let groups = groups.map(|(fate, faults)| format!("{fate}: {}", joined(faults, ", ")));
    Some(joined(groups, "\n")).filter(|text| !text.is_empty())
}

fn time(timing: Timing) -> Option<String> {
    let times = [
        ("reference", timing.reference_ms),
        ("GPU", timing.gpu_ms),
        ("in the adapter", timing.adapter_ms),
        ("in all", timing.total_ms),
    ];
    listed(times.map(|(what, ms)| Some(format!("{what} {:.1} ms", ms?))))
}
