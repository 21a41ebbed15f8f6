//! Counts what each component of a shader's outputs is worth as evidence, and finds the line that
//! keeps one from being judged.

use lantern_interp::{Component, Options, Ranges};
use lantern_source::Shader;
use lantern_verdict::{Bounded, Class, Evidence, GROSS, Standing, Tally};
use rayon::prelude::*;

use super::hazards::{allowance, place};
use crate::spelling::culprit;
use crate::{Prediction, ShaderCase};

/// A value of an output, as a part of one of its components.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub(crate) output: usize,
    pub(crate) index: usize,
    pub(crate) component: &'a Component,
}

/// The evidence in `outputs` with no reference.
pub(super) fn alone(case: &ShaderCase, own: &Prediction, outputs: &[usize]) -> Evidence {
    let allowed: Vec<_> =
        own.bounds.hazards.iter().filter(|it| allowance(case, it).is_some()).collect();
    let judges_sampler = case.policy.judges_sampler;
    let standing = |Value { output, index, component }: Value| {
        let ranges = &own.bounds.ranges[output];
        let bound = ranges.bound(index);
        Some(match bound.class {
            Class::Untouched => return None,
            _ if component.is_narrow(bound) => Standing::Narrow,
            _ if judges_sampler && component.scale.width(bound) <= GROSS => Standing::Narrow,
            _ if ranges.in_order.contains_key(&index) => Standing::Unordered,
            _ if allowed.iter().any(|it| it.spoils(output, index)) => Standing::Allowed,
            _ => Standing::Wide,
        })
    };
    let blame = |it: Value| cause(&case.shader, own, &case.policy.options(), (it.output, it.index));
    gather(case, own, (None, outputs), standing, blame)
}

/// Counts the values of `outputs` that have a `standing`. If that is too little for a pass, `blame`
/// is asked about a typical wide value of the weakest component.
pub(crate) fn gather(
    case: &ShaderCase,
    own: &Prediction,
    (reference, outputs): (Option<String>, &[usize]),
    standing: impl Fn(Value) -> Option<Standing> + Sync,
    blame: impl FnOnce(Value) -> Option<String>,
) -> Evidence {
    let (views, mut evidence) =
        (own.views(), Evidence { reference, share: case.policy.narrow, ..Evidence::default() });
    let counted = |output: usize| {
        own.gate(output).indices().filter(move |&index| own.bounds.ranges[output].weight(index) > 0)
    };
    let mut places = Vec::new();
    for &output in outputs {
        let ranges @ Ranges { components, .. } = &own.bounds.ranges[output];
        let (all, blank) = (components.all(), || vec![Tally::default(); components.all().len()]);
        let note = |mut tallies: Vec<Tally>, index| {
            for at in components.of(index) {
                let found = standing(Value { output, index, component: &all[at] });
                found
                    .into_iter()
                    .for_each(|standing| tallies[at].note(standing, ranges.weight(index)));
            }
            tallies
        };
        let add = |some: Vec<Tally>, more| some.into_iter().zip(more).map(|(a, b)| a + b).collect();
        let tallies = counted(output).fold(blank, note).reduce(blank, add);
        evidence
            .components
            .extend(all.iter().map(|it| views[output].component_name(it)).zip(tallies));
        places.extend((0..all.len()).map(|at| (output, at)));
    }
    if let Some((output, at)) = evidence.weakest().map(|weakest| places[weakest]) {
        let components = &own.bounds.ranges[output].components;
        let members = counted(output).filter(|&index| components.of(index).contains(&at));
        let values = members.map(|index| Value { output, index, component: &components.all()[at] });
        let wide: Vec<_> = values.filter(|&it| standing(it) == Some(Standing::Wide)).collect();
        evidence.cause = blame(wide[wide.len() / 2]);
    }
    evidence
}

/// The operation that keeps a value from being narrow, and its place.
pub(crate) fn cause(
    shader: &Shader,
    prediction: &Prediction,
    options: &Options,
    (output, index): (usize, usize),
) -> Option<String> {
    if let Some(hazard) = prediction.bounds.hazards.iter().find(|it| it.spoils(output, index)) {
        let (kind, place) = (
            hazard.kind.name(),
            place(prediction.launch.source(shader, hazard.is_in_vertex), hazard.span),
        );
        return Some(format!("the `{kind}` hazard at {place}: {}", hazard.message));
    }
    let blame = prediction.launch.explain(options, output, index).ok()?.blame.into_iter().next()?;
    Some(format!(
        "what a correct GPU may make of `{}` at {}",
        culprit(shader, &blame),
        place(shader, blame.span)
    ))
}
