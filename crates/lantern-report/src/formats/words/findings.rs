//! What went wrong with a result, or is worth knowing about it.

use lantern_compare::{Diagnosis, Metrics};

use super::{FIGURES, Lines};
use crate::formats::text::{counted, grouped, joined, levels, vector};
use crate::{Before, CaseResult, Change, SweepSample, Verdict, WorstPixel};

/// Most telling first. A plain pass has none.
pub(in crate::formats) fn findings(result: &CaseResult) -> Lines {
    let mut lines = Lines::default();
    lines.add_each("reason", &result.message);
    // A message has these counts already, if they are the reason.
    if result.message.is_none() && result.verdict != Verdict::Pass {
        lines.add_each("reason", result.metrics.iter().flat_map(mismatches));
    }
    if let Some(sweep) = result.sweep.as_ref().filter(|it| it.wrong > 0 || it.non_finite > 0) {
        let [wrong, non_finite] = [sweep.wrong, sweep.non_finite].map(grouped);
        let inputs = counted(sweep.samples, "input");
        lines.add("reason", format!("of {inputs}, {wrong} wrong and {non_finite} NaN or infinite"));
        lines.add_each("worst input", sweep.worst.as_ref().map(sample));
    }
    if let Some(reason) = &result.known_failure {
        lines.add(
            "known failure",
            match result.verdict {
                Verdict::Pass => format!("passes now, so remove the declaration: {reason}"),
                _ => reason.clone(),
            },
        );
    }
    lines.add_each("diagnosis", result.diagnosis.iter().map(diagnosis));
    if result.verdict != Verdict::Pass {
        let differs = result.metrics.as_ref().is_some_and(|it| it.significant_pixels > 0);
        if (differs || result.worst.is_some()) && result.diagnosis.is_empty() {
            lines.add("diagnosis", "no known fault explains this picture");
        }
        lines.add_each("worst pixel", result.worst.as_ref().map(worst_pixel));
    }
    lines.add_each("warning", &result.warnings);
    if let (Some(change), Some(before)) = (result.change, &result.before)
        && !before.differences.is_empty()
    {
        lines.add("baseline", since(change, before, result.metrics.as_ref()));
    }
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

fn since(change: Change, before: &Before, now: Option<&Metrics>) -> String {
    let story = format!("{change}: {}", before.differences.join("; "));
    let Some((then, now)) = before.metrics.as_ref().zip(now) else { return story };
    let steps = FIGURES.map(|(name, show)| format!("{name} {} → {}", show(then), show(now)));
    format!("{story}\n{}", steps.join(", "))
}
