//! What each relaxed instruction loses, as a probe shows it.

use std::collections::BTreeMap;

use naga::Span;

use super::Schedule;
use super::machine::{Duty, Machine};
use crate::code::OperationId;
use crate::ops::{LEAST_NORMAL_HALF, LOWP_LIMIT, LOWP_STEP};
use crate::run::Run;
use crate::{Options, Scalar};

/// How a number fails to fit fewer bits, from the mildest way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Misfit {
    /// It becomes one near it.
    Rounding,
    /// It becomes 0.
    Underflow,
    /// It becomes infinite or NaN, is clamped, or wraps.
    Overflow,
}

/// The gravest result of one instruction, when only that is relaxed.
#[derive(Clone, Debug)]
pub struct Loss {
    /// The instruction.
    pub span: Span,
    /// The function that holds it.
    pub function: String,
    /// The type of the result.
    pub scalar: Scalar,
    /// What `highp` gives.
    pub full: f64,
    /// What it gives instead.
    pub relaxed: f64,
    /// "pixel 3,4", "call 7" or "invocation 5,0,0".
    pub invocation: String,
}

/// A result at both precisions.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) scalar: Scalar,
    pub(super) full: f64,
    pub(super) relaxed: f64,
    pub(super) invocation: u32,
}

/// For each operation, the gravest.
pub(super) type Samples = BTreeMap<OperationId, Sample>;

fn misfit(scalar: Scalar, full: f64, relaxed: f64) -> Misfit {
    // An integer that was made from a float may be a little off, and one that wraps is far off.
    let wraps = !scalar.is_float() && (full - relaxed).abs() > 255.0;
    let is_clamped =
        relaxed.abs() == f64::from(LOWP_LIMIT - LOWP_STEP) && full.abs() > f64::from(LOWP_LIMIT);
    match relaxed {
        _ if wraps || is_clamped || !relaxed.is_finite() => Misfit::Overflow,
        0.0 if full.abs() < f64::from(LEAST_NORMAL_HALF) => Misfit::Underflow,
        _ => Misfit::Rounding,
    }
}

impl Loss {
    /// What has happened to it.
    pub fn misfit(&self) -> Misfit {
        misfit(self.scalar, self.full, self.relaxed)
    }
}

impl Sample {
    pub(super) fn add_to(self, samples: &mut Samples, operation: OperationId) {
        let rank = |it: &Self| (misfit(it.scalar, it.full, it.relaxed), it.full.abs());
        if !self.full.is_nan() && self.full != self.relaxed && self.scalar != Scalar::Bool {
            let known = samples.entry(operation).or_insert(self);
            *known = if rank(&self) > rank(known) { self } else { *known };
        }
    }
}

pub(crate) fn losses(run: &Run, options: &Options, sites: Option<&[usize]>) -> Vec<Loss> {
    let unit = |&site: &usize| run.grid.invocation_at(site) / run.grid.unit_size;
    let units =
        sites.map_or_else(|| run.grid.units(options.every), |it| it.iter().map(unit).collect());
    let mut machine = Machine::new(run, options, Schedule::InOrder, Duty::None);
    for batch in units.chunks(run.batch_units()) {
        // What was seen before a loop met the step limit still holds.
        _ = machine.run_batch(run.grid.invocations(batch));
    }
    let loss = |(operation, Sample { scalar, full, relaxed, invocation }): (OperationId, _)| Loss {
        span: run.symbols[operation].span,
        function: run.symbols[operation].function.to_string(),
        scalar,
        full,
        relaxed,
        invocation: run.grid.name(invocation),
    };
    machine.samples.into_iter().map(loss).collect()
}
