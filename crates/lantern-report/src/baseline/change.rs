//! Decides how one result has changed since its counterpart in the baseline.
//!
//! A verdict hides some changes for the worse: a declared failure can grow, a hazard can be only a
//! warning, and a pass can rest on fewer values. Each of those is a regression too.

use lantern_image::{Metrics, grouped};

use crate::formats::{levels, percent};
use crate::{CaseResult, Change, Hazard, Sweep, Verdict};

/// Any edit of a shader, even of its brightness, moves values across the line between narrow and wide.
const NARROW_SHARE_NOISE: f64 = 0.2;
/// By this factor an error may grow, as a driver's rounding changes, and still be the same failure.
const ERROR_NOISE: f64 = 1.1;

/// The change, and what has moved in words, the worst first.
pub(super) fn between(earlier: &CaseResult, now: &CaseResult) -> (Change, Vec<String>) {
    use Verdict::{Error, Fail, KnownFailure, Pass, Skipped};
    let mut setbacks = shader_setbacks(earlier, now);
    // Declaring the failure of a case that passed is a decision, and no accident.
    let is_newly_declared = earlier.verdict == Pass && earlier.known_failure.is_none();
    if now.verdict == KnownFailure && !is_newly_declared {
        setbacks.extend(growth(earlier, now));
    }
    let differences = differences(earlier, now);
    let change = match (earlier.verdict, now.verdict) {
        (Pass | KnownFailure, Fail | Error) => Change::Regressed,
        _ if !setbacks.is_empty() => Change::Regressed,
        (Fail | KnownFailure | Error | Skipped, Pass) => Change::Improved,
        _ if differences.is_empty() => Change::Identical,
        _ => Change::Drifted,
    };
    (change, [setbacks, differences].concat())
}

/// Lines move and functions are renamed, so each old hazard claims the new one of its kind that is
/// most like it. A result that was not searched for hazards, as an error is not, proves none new.
pub(super) fn mark_new_hazards(earlier: &CaseResult, now: &mut CaseResult) {
    let likenesses: [fn(&Hazard, &Hazard) -> bool; 4] = [
        |a, b| (&a.code, &a.place) == (&b.code, &b.place),
        |a, b| !a.code.is_empty() && a.code == b.code,
        |a, b| a.place.function.is_some() && a.place.function == b.place.function,
        |a, b| a.place.line == b.place.line,
    ];
    let was_searched = earlier.values.is_some() || !earlier.sources.is_empty();
    now.hazards.iter_mut().for_each(|hazard| hazard.new = was_searched);
    let mut unclaimed: Vec<_> = earlier.hazards.iter().collect();
    for is_like in likenesses {
        unclaimed.retain(|old| {
            let mut candidates = now.hazards.iter_mut().filter(|it| it.new && it.kind == old.kind);
            candidates.find(|it| is_like(old, it)).map(|heir| heir.new = false).is_none()
        });
    }
}

fn shader_setbacks(earlier: &CaseResult, now: &CaseResult) -> Vec<String> {
    let hazards = now.hazards.iter().filter(|it| it.new && it.allowed.is_none());
    let hazards = hazards.map(|it| format!("the {} hazard at {} is new", it.kind, it.place));
    let shares = earlier.values.zip(now.values).map(|(a, b)| (a.narrow_share(), b.narrow_share()));
    // A report that has no origins measured its ranges against other scales.
    let shares = shares.filter(|_| earlier.origin.is_some() == now.origin.is_some());
    let fall = shares.filter(|(then, now)| then - now > NARROW_SHARE_NOISE).map(|(then, now)| {
        format!("the narrow share fell from {} to {}", percent(then), percent(now))
    });
    hazards.chain(fall).collect()
}

type Count = (&'static str, fn(&CaseResult) -> Option<u64>);
type Size = (&'static str, f64, fn(&CaseResult) -> Option<f64>);

/// The ways in which a failure has grown.
fn growth(earlier: &CaseResult, now: &CaseResult) -> Vec<String> {
    let counts: [Count; 7] = [
        ("pixels outside the tolerance", |it| Some(it.metrics.as_ref()?.significant_pixels)),
        ("pixels drawn by one side only", |it| Some(it.metrics.as_ref()?.coverage_mismatch)),
        ("values outside their ranges", |it| Some(it.values?.outside)),
        ("undefined values", |it| Some(it.values?.undefined)),
        ("wrong inputs of the sweep", |it| Some(it.sweep.as_ref()?.wrong)),
        ("inputs that give NaN or infinity", |it| Some(it.sweep.as_ref()?.non_finite)),
        ("negative cases that are not rejected", |it| {
            (!it.negatives.is_empty()).then(|| it.faults(false).len() as u64)
        }),
    ];
    // The same values may be wrong, but by more. The number is the least growth that counts.
    let sizes: [Size; 4] = [
        ("the MAE", 0.05, |it| it.metrics.as_ref().map(|Metrics { mae, .. }| *mae)),
        ("the largest difference", 1.0, |it| it.metrics.as_ref().map(|Metrics { max, .. }| *max)),
        ("the sweep's largest relative error", 0.0, |it| sweep_error(it.sweep.as_ref()?)),
        ("the error of the worst value", 0.0, |it| {
            let worst = it.worst_entry().filter(|entry| entry.outside && entry.pixel.is_none())?;
            Some((worst.actual?.0 - worst.reference.0).abs())
        }),
    ];
    let counts = counts.into_iter().filter_map(|(what, count)| {
        let (then, now) = (count(earlier)?, count(now)?);
        (now > then).then(|| format!("{what} rose from {} to {}", grouped(then), grouped(now)))
    });
    let sizes = sizes.into_iter().filter_map(|(what, least, size)| {
        let (then, now) = (size(earlier)?, size(now)?);
        let has_grown = now > then * ERROR_NOISE + least || (now.is_nan() && then.is_finite());
        has_grown.then(|| format!("{what} rose from {} to {}", levels(then), levels(now)))
    });
    counts.chain(sizes).collect()
}

fn sweep_error(sweep: &Sweep) -> Option<f64> {
    let worst = sweep.worst.as_ref().filter(|_| sweep.wrong > 0)?;
    let pairs = worst.actual.iter().zip(&worst.expected);
    let errors = pairs.map(|(actual, expected)| ((actual.0 - expected.0) / expected.0).abs());
    errors.map(f64::from).reduce(f64::max)
}

fn differences(earlier: &CaseResult, now: &CaseResult) -> Vec<String> {
    fn moved<T: PartialEq>([then, now]: [Option<T>; 2]) -> bool {
        then.zip(now).is_some_and(|(then, now)| then != now)
    }
    let both = [earlier, now];
    let flaws = both.map(|it| it.sweep.as_ref().map(|sweep| (sweep.wrong, sweep.non_finite)));
    let classes = both.map(|it| it.values.map(|values| (values.narrow, values.undefined)));
    let kept = now.hazards.iter().filter(|hazard| !hazard.new).count();
    let verdict = format!("the verdict was {}", earlier.verdict);
    let actual = if now.values.is_some() { "the outputs changed" } else { "the picture changed" };
    let candidates = [
        (earlier.verdict != now.verdict, verdict.as_str()),
        (moved(both.map(|it| it.reference_sha256.as_ref())), "the reference changed"),
        (moved(both.map(|it| it.gpu_sha256.as_ref())), actual),
        (moved(flaws), "the sweep changed"),
        (moved(classes), "the ranges changed"),
        (now.verdict != Verdict::Error && kept < earlier.hazards.len(), "a hazard is gone"),
        (now.hazards.iter().any(|it| it.new && it.allowed.is_some()), "an allowed hazard is new"),
    ];
    candidates.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.to_owned()).collect()
}
