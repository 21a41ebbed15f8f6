//! What the hazard `unstable` says of each cause, and its usual cure.

use crate::bound::cause::{Cause, Growth, Lever, is_parameter, is_read, name};
use crate::bound::rounding::Rounding;
use crate::bound::wording::Words;
use crate::code::OperationId;
use crate::compile::DEPTH_TEST;
use crate::ops::Op;
use crate::run::Run;
use crate::{Bound, Rules};

/// `bound` is that of one wide value, and `place` names the invocation that writes it.
pub(super) fn words(run: &Run, cause: &Cause, place: Option<String>, bound: Bound) -> Words {
    let (message, cure) = match cause {
        _ if run.symbols[cause.place(run)].name == DEPTH_TEST => (
            "the depth test may go either way, since two surfaces lie at nearly one depth".into(),
            "Move them apart, give one a depth bias, or move the near plane out.".into(),
        ),
        Cause::Rounding(rounding) => of_rounding(run, rounding),
        Cause::Error(growth) => of_growth(run, growth),
        Cause::Unbounded { at, source } => of_unbounded(run, *at, *source),
    };
    let value = place.map_or("a value".into(), |place| format!("a value of {place}"));
    let Bound { low, high, .. } = bound;
    let example = match high - low {
        width if !width.is_finite() => format!("{value} may be anything"),
        1.0 if low.fract() == 0.0 && matches!(cause, Cause::Rounding(_)) => {
            format!("{value} may be {low} or {high}")
        }
        _ => format!("{value} may be anything from {low:.4} to {high:.4}"),
    };
    let source = cause.source();
    let is_apart = source != cause.place(run) && !is_parameter(run, source);
    let related = is_apart.then(|| (run.symbols[source].span, "this adds the error".into()));
    Words { message, example, cure, related: Vec::from_iter(related) }
}

fn of_rounding(run: &Run, rounding: &Rounding) -> (String, String) {
    let turns = format!("`{}` may go either way", name(run, rounding.operation));
    let (edge, stray) = (rounding.edge as f32, rounding.stray() as f32);
    let Some(source) = rounding.source else {
        let message =
            format!("{turns}: {edge:?} lies halfway, and each GPU has its own rule there");
        return (message, "Use `roundEven`, or add a half and take the `floor`.".into());
    };
    let (culprit, is_varying) = (name(run, source), is_parameter(run, source));
    let how = if is_varying { "is interpolated" } else { "is not exact" };
    let effect = match rounding.is_direct && is_varying {
        true => format!("it may be {stray:?}"),
        false => format!("{edge:?} may come out as {stray:?}"),
    };
    let first = match rounding.op {
        Op::Compare(_) => "Leave a margin in the comparison",
        _ => "Move the value off the step, as by adding a half where a whole number is meant",
    };
    let second = match (is_varying, run.program.rules) {
        (true, Rules::Glsl) => "declare the varying `flat`",
        (true, Rules::Wgsl) => "give the varying `@interpolate(flat)`",
        (false, _) => "compute in integers",
    };
    (format!("{turns}: `{culprit}` {how}, so {effect}"), format!("{first}, or {second}."))
}

fn of_growth(run: &Run, &Growth { source, lever, .. }: &Growth) -> (String, String) {
    let error = error_of(run, source);
    let message = match lever {
        Some(Lever::Magnifies { operation, gain }) if operation != source => {
            format!("`{}` magnifies {error} {gain:.0} times", name(run, operation))
        }
        Some(Lever::Cancels { operation }) if operation != source => {
            format!("`{}` cancels nearly equal numbers, which shows {error}", name(run, operation))
        }
        Some(Lever::Cancels { operation }) => {
            format!(
                "`{}` cancels nearly equal numbers, which shows their rounding",
                name(run, operation)
            )
        }
        _ => format!("{error} shows in the result"),
    };
    let cure = match (run.symbols[source].name, lever) {
        ("sin" | "cos", _) => {
            "If this is a hash, use an integer one such as PCG. Otherwise keep the angle small."
        }
        _ if is_read(run, source) => {
            "GPUs filter differently. Use `textureLoad` where the exact texel matters."
        }
        (_, Some(Lever::Cancels { .. })) => {
            "Leave out the large part that both share: work relative to a point nearby, such as the camera."
        }
        _ if is_parameter(run, source) => {
            "Keep the varying small, or work the value out from the pixel's position, which is exact."
        }
        _ => {
            "Rearrange the formula, so that it neither subtracts nearly equal numbers nor magnifies small ones."
        }
    };
    (message, cure.into())
}

fn error_of(run: &Run, source: OperationId) -> String {
    let kind =
        if is_parameter(run, source) { "the error of interpolating" } else { "the legal error of" };
    format!("{kind} `{}`", name(run, source))
}

fn of_unbounded(run: &Run, at: OperationId, source: Option<OperationId>) -> (String, String) {
    let (own, named) = (run.symbols[at].name, name(run, at));
    let unknown = format!("no bound is known for the result of this `{named}`");
    let (problem, cure) = match own {
        _ if source.is_none() && (own == "read" || is_parameter(run, at)) => (
            format!("`{named}` holds a NaN, of which a GPU may make anything"),
            "Keep NaN out of the inputs, or test the bits of each value before it is used.",
        ),
        "read" | "write" => (
            format!(
                "no value is known for `{named}` where a branch or an index goes the other way"
            ),
            "Give it a defined value on every path, and keep the decision clear of its edge.",
        ),
        "if" | "switch" => (
            "this branch may go either way, and one side leaves a variable without a value".into(),
            "Give the variable a value on every path.",
        ),
        "loop" => (
            "this loop may take more turns on another GPU, and no bound is known for those".into(),
            "Count its turns in an integer, or leave a margin in the test that ends it.",
        ),
        "[]" => ("this index may be out of bounds on some GPU".into(), "Clamp the index."),
        "/" | "%" => (unknown, "Its divisor may be 0 on some GPU. Keep it clear of 0."),
        "<<" | ">>" => {
            (unknown, "Adapters differ on a shift by 32 or more. Mask the amount with `& 31u`.")
        }
        _ => {
            (unknown, "Keep its operands clear of the edge of its domain, or give inputs that do.")
        }
    };
    let because = source.map(|it| format!(", given {}", error_of(run, it))).unwrap_or_default();
    (problem + &because, cure.into())
}
