//! Wide values. They always have a line, and where there are many of them it is a hazard.

mod wording;

use lantern_sampling::Interval;
use lantern_verdict::{GROSS, Reading};

use super::cause::{Cause, Growth, Lever, is_parameter, is_read, name};
use super::hazards::{hazard, weigh_owners};
use super::rounding::Rounding;
use super::survey::Survey;
use super::trace::{Account, Retracer, witnesses, writer};
use crate::compile::{DEPTH_TEST, FIXED_FUNCTION};
use crate::ops::{FloatOp, Op};
use crate::ranged::{Flaw, Setting};
use crate::run::Run;
use crate::{At, Blame, Bound, Class, Hazard, HazardKind, Ranges};

/// A shader is unstable if this share of its pixels is wide. Edges and ties make a few wide in any.
const MANY_WIDE: f64 = 0.25;
/// Or if this share is so wide that it says nothing.
const MANY_GROSS: f64 = 0.1;
/// The blame for many wide values is taken from so many of them.
const WITNESSES: usize = 8;
/// And that for a few.
const FEW_WITNESSES: usize = 3;
/// A texture's detail makes much of any coordinate's error. It takes this gain to blame the shader.
const STRONG: f64 = 256.0;

pub(super) enum Finding {
    Hazard(Box<Hazard>),
    /// The wide values are too few, or too usual, to be one.
    Remark(Blame),
}

/// How much of a run is wide.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Few,
    Many,
    /// Many are so wide that they say nothing.
    Gross,
}

/// The wide values that have a range.
pub(super) struct Widths {
    wide: Vec<At>,
    gross: Vec<At>,
    /// Of all pixels, calls or values: how many are wide, how many gross, and how many written.
    counts: [usize; 3],
}

impl Widths {
    pub(super) fn new(run: &Run, found: &Survey, ranges: &[Ranges]) -> Self {
        let all = || {
            ranges
                .iter()
                .enumerate()
                .flat_map(|(output, it)| it.ranged().map(move |(at, it)| ((output, at), it)))
        };
        let is_wide = |&((output, index), bound): &(At, Bound)| {
            bound.class == Class::Wide
                && found.outcomes[output][index].flaw != Flaw::ORDER
                && !ranges[output].in_order.contains_key(&index)
        };
        let wide: Vec<_> = all().filter(is_wide).map(|it| it.0).collect();
        let is_gross = |&(output, at): &At| {
            ranges[output].components.width(at, ranges[output].bounds[at]) > GROSS
        };
        let gross: Vec<_> = wide.iter().copied().filter(is_gross).collect();
        let weight = |(output, index): At| ranges[output].weight(index);
        let written =
            all().take_while(|_| !wide.is_empty()).filter(|it| it.1.class != Class::Untouched);
        let total = weigh_owners(run, written.map(|it| it.0), weight);
        let [count, gross_count] =
            [&wide, &gross].map(|it| weigh_owners(run, it.iter().copied(), weight));
        Self { wide, gross, counts: [count, gross_count, total] }
    }

    /// Of the wide and of the gross, each with the share past which there are many.
    pub(super) fn shares(&self) -> [(f64, f64); 2] {
        let [wide, gross, total] = self.counts.map(|count| count as f64);
        [(wide / total, MANY_WIDE), (gross / total, MANY_GROSS)]
    }
}

pub(super) fn find(
    setting: Setting,
    found: &Survey,
    ranges: &[Ranges],
    widths: &Widths,
) -> Option<Finding> {
    let (run, &Widths { ref wide, ref gross, counts: [count, ..] }) = (setting.run, widths);
    if wide.is_empty() {
        return None;
    }
    let bound = |&(output, index): &At| ranges[output].bounds[index];
    let [are_many, are_gross] = widths.shares().map(|(share, many)| share > many);
    let (extent, heard) = if are_gross {
        (Extent::Gross, witnesses(gross, WITNESSES))
    } else if are_many {
        (Extent::Many, witnesses(wide, WITNESSES))
    } else if setting.options.is_rough {
        return None;
    } else {
        (Extent::Few, witnesses(wide, FEW_WITNESSES))
    };

    let mut retracer = Retracer::new(setting, found);
    let accounts: Vec<_> = heard.iter().map(|&&at| retracer.account(at)).collect();
    let cause = Cause::of(run, &accounts)?;
    let is_hazard = match (&cause, extent) {
        (_, Extent::Few) => {
            let is_tied = |(at, account): (&&At, &Account)| {
                Rounding::on(run, &account.trail)
                    .is_some_and(|rounding| miscounts(run, ranges, **at, &rounding))
            };
            let is_much = |output: usize| 1.0 > MANY_GROSS * ranges[output].bounds.length() as f64;
            (count > 1 || is_much(wide[0].0)) && heard.iter().zip(&accounts).all(is_tied)
        }
        // Of all that a rasteriser leaves open, only surfaces that fight for one depth are the user's to mend.
        // The two sides of a fold meet at an outline too, but coverage is in doubt there.
        _ if is_fixed_function(run, &cause) => {
            let is_inside = |at: &&&At| run.is_surely_covered(setting.options.profile, ***at);
            matches!(cause, Cause::Rounding(_))
                && run.symbols[cause.place(run)].name == DEPTH_TEST
                && 2 * heard.iter().filter(is_inside).count() > heard.len()
        }
        // Where atomics' results are used, their order is the likely cause, and that is no hazard.
        (Cause::Unbounded { .. }, _) => !run.program.reads_atomics(),
        (_, Extent::Many) => !is_usual(run, &cause),
        (_, Extent::Gross) => true,
    };
    // An index and the weight that goes with it may jump together, as in a bilinear filter.
    let is_seamless = |&&at: &&At| {
        retracer.range_on_all_sides(at).is_some_and(|Interval { low, high }| {
            ranges[at.0].components.width(at.1, Bound { low, high, gaps: 0, ..bound(&at) }) <= 1.0
        })
    };
    let may_meet = matches!(cause, Cause::Rounding(_)) && run.sinks[heard[0].0].per_site.is_none();
    let operation = cause.place(run);
    if !is_hazard || may_meet && heard.iter().all(is_seamless) {
        let (span, operation) = (run.symbols[operation].span, name(run, cause.source()));
        return Some(Finding::Remark(Blame { span, operation, share: 1.0 }));
    }
    let &example @ (output, index) = heard[0];
    let place = writer(run, Some(found), output, index).map(|it| run.grid.name(it));
    let words = wording::words(run, &cause, place, bound(&example));
    Some(Finding::Hazard(Box::new(Hazard {
        count,
        advisory: is_advisory(run, &cause, extent),
        is_of_a_rounding: matches!(cause, Cause::Rounding(_)),
        spoilt: wide.clone(),
        ..hazard(run, HazardKind::Unstable, operation, words)
    })))
}

/// Whether a count or an index is off by one where it is meant to be exact, as in `u32(log2(8.0))`.
/// That is no edge of a picture, so a few such values are a hazard.
fn miscounts(run: &Run, ranges: &[Ranges], (output, index): At, rounding: &Rounding) -> bool {
    let (sink, components) = (&run.sinks[output], &ranges[output].components);
    let is_plain = components.all()[components.of(index).start].scale.reading == Reading::Number;
    let is_integer = !sink.layout.scalar(index).0.is_float() || rounding.is_converted;
    let is_step = matches!(rounding.op, Op::Float(FloatOp::Floor | FloatOp::Ceil | FloatOp::Trunc));
    sink.format.is_none()
        && is_plain
        && is_integer
        && is_step
        && rounding.is_tie
        && !rounding.quantises
}

/// Samplers are coarse by design, and a texture's detail shows any error in its coordinates.
/// Rasterisers are coarse too: they move edges, and varyings with them.
fn is_usual(run: &Run, cause: &Cause) -> bool {
    let is_slight = |lever| match lever {
        None => true,
        Some(Lever::Magnifies { gain, .. }) => gain < STRONG,
        Some(Lever::Cancels { .. }) => false,
    };
    let is_snapped = run.symbols.is_pipeline && is_parameter(run, cause.source());
    is_read(run, cause.source())
        || is_fixed_function(run, cause)
        || matches!(*cause, Cause::Error(Growth { is_sampled, lever, .. }) if (is_sampled || is_snapped) && is_slight(lever))
}

fn is_fixed_function(run: &Run, cause: &Cause) -> bool {
    [cause.source(), cause.place(run)]
        .iter()
        .any(|&it| FIXED_FUNCTION.contains(&run.symbols[it].name))
}

fn is_advisory(run: &Run, cause: &Cause, extent: Extent) -> bool {
    // Half floats are coarse by design too, so they need more than a wide range.
    let is_mild = extent == Extent::Many;
    match cause {
        // No error is to blame, but a gap in what is known. That is not the shader's fault.
        Cause::Unbounded { .. } => true,
        _ if is_usual(run, cause) => true,
        Cause::Error(Growth { lever: None, .. }) => is_mild,
        _ => is_mild && run.program.uses_halves(),
    }
}
