//! What went wrong with a result, or is worth knowing about it.

use lantern_image::{Diagnosis, Metrics, ONLY_ALPHA};

use super::{FIGURES, Lines};
use crate::formats::text::{counted, grouped, joined, levels, vector};
use crate::{CaseResult, Change, SweepSample, Verdict, WorstPixel};

/// Most telling first. A plain pass has none. Hazards are told apart, by [`super::hazards`].
pub(in crate::formats) fn findings(result: &CaseResult) -> Lines {
    let mut lines = Lines::default();
    let mut since = story(result);
    // Where the verdict alone would not fail the run, the regression is the news.
    if result.change == Some(Change::Regressed) && result.verdict != Verdict::Fail {
        lines.add_each("baseline", since.take());
    }
    lines.add_each("reason", &result.message);
    let failed_sweep = result.sweep.as_ref().filter(|it| it.wrong > 0 || it.non_finite > 0);
    // A message has these counts already, if they are the reason.
    if result.message.is_none() && result.verdict != Verdict::Pass {
        lines.add_each("reason", result.metrics.iter().flat_map(mismatches));
    }
    if let Some(sweep) = failed_sweep {
        let [wrong, non_finite] = [sweep.wrong, sweep.non_finite].map(grouped);
        let inputs = counted(sweep.samples, "input");
        lines.add("reason", format!("of {inputs}, {wrong} wrong and {non_finite} NaN or infinite"));
        lines.add_each("worst input", sweep.worst.as_ref().map(sample));
    }
    if let Some(reason) = &result.known_failure {
        let is_fixed = result.verdict == Verdict::Pass;
        let advice = if is_fixed { "passes now, so remove the declaration: " } else { "" };
        lines.add("known failure", format!("{advice}{reason}"));
    }
    lines.add_each("diagnosis", result.diagnosis.iter().map(diagnosis));
    if result.verdict != Verdict::Pass {
        let differs = result.metrics.as_ref().is_some_and(|it| it.significant_pixels > 0);
        // A shader is held to its own IR or to the user's reference, and has no catalogue of faults.
        let is_shader = result.values.is_some();
        // A sweep that fails tells its own cause, and so does a failure in alpha alone.
        let is_told = !result.diagnosis.is_empty()
            || result.message.as_ref().is_some_and(|it| it.contains(ONLY_ALPHA))
            || failed_sweep.is_some();
        if (differs || result.worst.is_some()) && !is_told && !is_shader {
            lines.add("diagnosis", "no known fault explains this picture");
        }
        match result.worst_entry().filter(|entry| entry.outside) {
            Some(entry) => lines.add("worst value", super::shader::entry(entry)),
            None => lines.add_each("worst pixel", result.worst.as_ref().map(worst_pixel)),
        }
        let largest = result.largest_difference.iter();
        let largest = largest.map(|it| format!("{},{} differs by {}", it.x, it.y, levels(it.by)));
        lines.add_each("worst pixel", largest);
    }
    lines.add_each("warning", &result.warnings);
    lines.add_each("baseline", since);
    lines
}

fn mismatches(metrics: &Metrics) -> impl Iterator<Item = String> {
    let counts = [
        (metrics.significant_pixels, "outside the tolerance"),
        (metrics.coverage_mismatch, "drawn by one side only"),
    ];
    let present = counts.into_iter().filter(|(count, _)| *count > 0);
    present.map(|(count, what)| format!("{} {what}", counted(count, "pixel")))
}

fn diagnosis(found: &Diagnosis) -> String {
    let Diagnosis { fault, advice, .. } = found;
    let detail = found.detail.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    let pair = found.together_with.as_ref().map(|it| format!(", together with {it}"));
    let [before, after] = [found.mae_before, found.mae_after].map(levels);
    format!(
        "{fault}{detail}{}\nWith this fault in the reference, MAE goes from {before} to {after}.\n{advice}",
        pair.unwrap_or_default()
    )
}

fn worst_pixel(pixel: &WorstPixel) -> String {
    let allowed = std::array::from_fn::<_, 4, _>(|c| match (pixel.low[c], pixel.high[c]) {
        (low, high) if low == high => low.to_string(),
        (low, high) => format!("{low}–{high}"),
    });
    let is_inside = (0..4).all(|c| (pixel.low[c]..=pixel.high[c]).contains(&pixel.actual[c]));
    format!(
        "{},{} is {}; reference {}; allowed {}{}",
        pixel.x,
        pixel.y,
        vector(&pixel.actual),
        vector(&pixel.reference),
        if is_inside { "at least " } else { "" },
        vector(&allowed),
    )
}

pub(super) fn sample(sample: &SweepSample) -> String {
    let inputs = sample.inputs.iter().map(|(name, value)| format!("{name} = {}", vector(value)));
    let [actual, expected] = [&sample.actual, &sample.expected].map(|value| vector(value));
    format!("gives {actual}; expected {expected}\n{}", joined(inputs, ", "))
}

/// What has changed since the baseline, if anything has.
pub(in crate::formats) fn since_baseline(result: &CaseResult) -> Lines {
    let mut lines = Lines::default();
    lines.add_each("baseline", story(result));
    lines
}

/// The worst difference on a line of its own, then the others, then the figures that moved.
fn story(result: &CaseResult) -> Option<String> {
    let before = result.before.as_ref()?;
    let (worst, others) = before.differences.split_first()?;
    let moved = before.metrics.as_ref().zip(result.metrics.as_ref()).filter(|(a, b)| a != b);
    let steps = moved.map(|(then, now)| {
        joined(FIGURES.map(|(name, show)| format!("{name} {} → {}", show(then), show(now))), ", ")
    });
    let others = (!others.is_empty()).then(|| others.join("; "));
    let lines = [Some(format!("{}: {worst}", result.change?)), others, steps];
    Some(joined(lines.into_iter().flatten(), "\n"))
}
