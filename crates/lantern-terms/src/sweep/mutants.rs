//! Small edits of a user's function: as negative cases if it passes, and as cures if it fails.

use lantern_shader::{Mutant, mutants};
use lantern_verdict::{Detection, ValueGate, sample, spread};
use naga::Span;

use super::bench::{Bench, place};
use super::cpu::{Arguments, Cpu};
use super::trials::Trials;
use crate::Linked;

/// How many mutants that change the values are tried on the CPU, and how many of those on the adapter.
const TRIED: [usize; 2] = [8, 3];

/// The most edits that are tried as a cure.
const CURES: usize = 400;

/// An edit that changes the function's values.
#[derive(Clone, Debug)]
pub struct TriedMutant {
    /// What is edited.
    pub span: Span,
    /// In words.
    pub edit: String,
    /// Whether it takes some value outside its range.
    pub caught: bool,
    /// Whether the adapter's values for it failed, if it was run there.
    pub rejected: Option<bool>,
}

impl<E> Bench<'_, '_, E> {
    fn mutants(&self) -> impl Iterator<Item = (Mutant, Linked, Cpu)> {
        let function = self.subject.function;
        let all = self.cpu.iter().flat_map(|_| mutants(&function.module, &function.info));
        all.take(CURES).filter_map(|mutant| {
            let mut edited = function.clone();
            (edited.module, edited.info) = mutant.apply(&function.module)?;
            let cpu = Cpu::new(&edited, &self.bindings).ok()?;
            Some((mutant, edited, cpu))
        })
    }

    pub(super) fn try_mutants(&mut self, trials: &Trials) -> Result<Vec<TriedMutant>, E> {
        let (arguments, mut gate) =
            trials.part(&spread(trials.arguments.len(), 512).collect::<Vec<_>>());
        // A mutant counts if it differs from the function, which may itself differ a little from the reference.
        let unedited = self.cpu.as_ref().and_then(|cpu| cpu.values(&arguments)).unwrap_or_default();
        gate.bounds.iter_mut().for_each(|bound| *bound = bound.widened(gate.margin));
        gate.bounds.iter_mut().zip(unedited).for_each(|(bound, value)| bound.expected = value);
        gate.margin = Default::default();
        let detected = self.mutants().filter_map(|(mutant, edited, cpu)| {
            let detection = gate.detect(&cpu.bounds(&arguments, self.profile).ok()?.0?);
            (detection != Detection::Unchanged).then_some((
                mutant,
                edited,
                detection != Detection::Faint,
            ))
        });
        let mut tried: Vec<TriedMutant> = Vec::new();
        for (mutant, edited, caught) in detected.take(TRIED[0]).collect::<Vec<_>>() {
            let is_run =
                caught && tried.iter().filter(|it| it.rejected.is_some()).count() < TRIED[1];
            let rejected = match is_run.then(|| edited.own_term()) {
                Some(Ok(own)) => Some(gate.rejects(&self.on_adapter(&own, &arguments)?)),
                _ => None,
            };
            tried.push(TriedMutant {
                span: mutant.span,
                edit: mutant.description,
                caught,
                rejected,
            });
        }
        Ok(tried)
    }

    /// The edit after which the function is right at every input. If there are several, some of
    /// them only make up for the fault or hide it, and none is shown.
    pub(super) fn repair(&self, trials: &Trials) -> Option<String> {
        let wrong: Vec<_> =
            sample(&trials.wrong_sites(), 32).iter().map(|site| site / trials.width()).collect();
        let (few, gate) = trials.part(&wrong);
        let passes = |cpu: &Cpu, arguments, gate: &ValueGate<_>| {
            cpu.values(arguments).is_some_and(|it| !gate.rejects(&it))
        };
        let mut cures = self.mutants().filter(|(.., cpu)| {
            passes(cpu, &few, &gate) && passes(cpu, &trials.arguments, &trials.gate)
        });
        let (mutant, ..) =
            cures.next().filter(|(it, ..)| !it.is_arbitrary() && cures.next().is_none())?;
        let code =
            self.subject.function.shader.text(mutant.span).map(|it| format!(" in `{}`", it.trim()));
        Some(format!(
            "One edit makes it agree: {}{}{}.",
            mutant.description,
            code.unwrap_or_default(),
            place(self.subject.function, mutant.span)
        ))
    }
}

impl Trials {
    fn part(&self, inputs: &[usize]) -> (Vec<Arguments>, ValueGate<Vec<lantern_verdict::Bound>>) {
        let bounds = inputs
            .iter()
            .flat_map(|&input| &self.gate.bounds[self.sites(input)])
            .copied()
            .collect();
        let arguments = inputs.iter().map(|&input| self.arguments[input].clone()).collect();
        (arguments, ValueGate { bounds, margin: self.gate.margin })
    }
}
