//! A user's function, ready to be tried on one adapter.

use lantern_core::{Pass, Scene};
use lantern_gpu::{Error, Evaluator, Gpu, OwnTerm, Program, Term};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Expression, MathFunction, Scalar, TypeInner};

use super::trial::{Band, Trial};
use crate::signature::Signature;

/// The narrowest float in which a function computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Precision {
    Single,
    Half,
}

impl Precision {
    /// The gap between two floats just below 1.
    pub(super) fn step(self) -> f64 {
        match self {
            Self::Single => 2f64.powi(-24),
            Self::Half => 2f64.powi(-11),
        }
    }

    /// The least normal number. An adapter may flush smaller ones to zero.
    pub(super) fn least(self) -> f64 {
        match self {
            Self::Single => f32::MIN_POSITIVE.into(),
            Self::Half => 2f64.powi(-14),
        }
    }
}

pub(super) struct Bench<'a> {
    gpu: &'a mut Gpu,
    evaluator: Evaluator,
    pub(super) term: Term,
    pub(super) precision: Precision,
}

impl<'a> Bench<'a> {
    pub(super) fn new(gpu: &'a mut Gpu, own: &OwnTerm) -> Result<Self, Error> {
        // WGSL that naga refuses is left for the adapter to refuse.
        let wgsl = with_strict_pow(own).unwrap_or_else(|| own.wgsl.clone());
        let precision =
            if wgsl.starts_with("enable f16;") { Precision::Half } else { Precision::Single };
        let evaluator = gpu.evaluator(&OwnTerm { term: own.term, wgsl })?;
        Ok(Self { gpu, evaluator, term: own.term, precision })
    }

    /// Pairs the function's value at each input with what is allowed there.
    pub(super) fn run(
        &mut self,
        scene: &Scene,
        inputs: Vec<Vec<f32>>,
        allowed: Vec<Vec<Band>>,
    ) -> Result<Vec<Trial>, Error> {
        let width = Signature::of(self.term).result.width();
        let results = self.gpu.evaluate(&self.evaluator, scene, &inputs)?;
        let trials = inputs.into_iter().zip(allowed).zip(results);
        let trials = trials.map(|((arguments, allowed), result)| Trial {
            arguments,
            allowed,
            actual: result.value[..width].into(),
            met_negative_base: result.met_negative_base,
        });
        Ok(trials.collect())
    }
}

/// Replaces each `pow` in f32 with the one of its width that gives NaN for a negative base.
fn with_strict_pow(own: &OwnTerm) -> Option<String> {
    let source = Program::Own(own.clone()).source(Pass::Filter);
    let module = naga::front::wgsl::parse_str(&source).ok()?;
    let info =
        Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module).ok()?;
    let (offset, mut calls) = (source.find(&own.wgsl)?, Vec::new());
    for (handle, function) in module.functions.iter() {
        for (call, expression) in function.expressions.iter() {
            let Expression::Math { fun: MathFunction::Pow, .. } = expression else { continue };
            let width = match *info[handle][call].ty.inner_with(&module.types) {
                TypeInner::Scalar(Scalar::F32) => 1,
                TypeInner::Vector { size, scalar: Scalar::F32 } => size as u8,
                _ => continue,
            };
            let start = function.expressions.get_span(call).to_range()?.start.checked_sub(offset);
            calls.extend(start.filter(|&start| start < own.wgsl.len()).map(|start| (start, width)));
        }
    }
    calls.sort_unstable();
    let mut wgsl = own.wgsl.clone();
    for (start, width) in calls.into_iter().rev() {
        wgsl.replace_range(start..start + "pow".len(), &format!("strict_pow{width}"));
    }
    Some(wgsl)
}
