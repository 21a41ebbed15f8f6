//! What `[expect]` and `[against]` say of a turn.
//!
//! Both hold the end result. But the errors of all steps pile up in that, and it does not show where a difference
//! begins. So each step of `[against]` is first tried on the very inputs that its partner has.

use std::collections::BTreeSet;
use std::sync::Arc;

use lantern_shader::{
    Actual, Against, Chain, Expected, Findings, Launch, MutantCount, Policy, ShaderCase, Trouble,
    Turn, unknown_name,
};
use lantern_verdict::{Halt, Margin};

use super::place::Place;
use super::{IDLE, failure};
use crate::Error;
use crate::case::Reading;

/// How a case is compared with `[against]`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// All that comes before the ends agrees, so those are compared on the same inputs.
    Ends,
    /// The two take different ways. Each end is compared with the reference's after that one's own steps.
    Wholes,
    /// The end results differ, so every turn is compared on the same inputs.
    Turns,
}

impl Place {
    /// With all that holds its result, on the CPU's line.
    pub(super) fn held_case(&self, reading: &Reading) -> Result<ShaderCase, Halt> {
        let (plan, open) = (&self.loaded().case, |name: &str| reading.input_file(name));
        let mut case = self.case(reading, self.launch(reading, None)?);
        let has_references = plan.against.is_some() || !plan.expected.is_empty();
        // Until every step can be run, there is no end result.
        if let Some(launches) = has_references.then(|| plan.chain.survey(&open).ok()).flatten() {
            let method = plan
                .against
                .as_ref()
                .map(|_| *self.shared.method.get_or_init(|| self.method(reading, &launches)));
            let method = method
                .filter(|&it| it == Method::Turns || plan.chain.is_an_end(self.turn, &launches));
            let expected =
                self.is_last_turn.then(|| self.expected(reading, &launches)).transpose()?.flatten();
            self.refer(&mut case, (method, expected), (reading, &launches))?;
        }
        // It bounds the distance from a reference, so only a step that has one is held to it.
        let is_the_last = self.is_last_turn && self.turn.step + 1 == plan.policies.len();
        case.policy
            .max_error
            .take_if(|_| case.oracles.is_empty() && (has_references || !is_the_last));
        Ok(case)
    }

    fn refer(
        &self,
        case: &mut ShaderCase,
        (method, expected): (Option<Method>, Option<Expected>),
        (reading, launches): (&Reading, &[Launch]),
    ) -> Result<(), Halt> {
        let drifts = expected.is_some() || method == Some(Method::Wholes);
        if let Some(method) = method {
            case.oracles.push(Box::new(self.against(reading, launches, method)?));
        }
        case.oracles.extend(expected.map(|it| Box::new(it) as _));
        let drift = drifts
            .then(|| self.chain().drift(self.turn, &case.policy, &|name| reading.input_file(name)));
        let drift = drift.transpose().map_err(|it| self.halt(reading, it))?;
        case.policy.drift = (!case.oracles.is_empty()).then(|| Arc::new(drift.unwrap_or_default()));
        Ok(())
    }

    /// The files for the outputs that no later step writes, and for those that are named with this step.
    fn expected(&self, reading: &Reading, launches: &[Launch]) -> Result<Option<Expected>, Error> {
        let (plan, steps, mut own) = (&self.loaded().case, self.chain().steps(), Vec::new());
        let names =
            |step| Some(launches[plan.chain.last_busy_turn(step, launches)?.index].output_names());
        let outputs: Vec<_> =
            (0..steps.len()).map(|step| names(step).unwrap_or_default()).collect();
        for (name, file) in &plan.expected {
            let (step, output) = match name.split_once('.') {
                Some((step, output))
                    if let Some(step) = steps.iter().position(|it| it.name == step) =>
                {
                    (Some(step), output)
                }
                _ => (None, name.as_str()),
            };
            let candidates =
                || outputs.iter().enumerate().filter(|it| step.is_none_or(|step| step == it.0));
            let Some((writer, _)) = candidates().rfind(|it| it.1.iter().any(|it| it == output))
            else {
                let known: BTreeSet<_> =
                    candidates().flat_map(|it| it.1).map(String::as_str).collect();
                let would_write =
                    |it: &&Turn| launches[it.index].output_names().iter().any(|it| it == output);
                let cause = match plan
                    .chain
                    .turns()
                    .iter()
                    .filter(|it| step.is_none_or(|step| step == it.step))
                    .find(would_write)
                {
                    Some(idle) => {
                        format!("the step `{}` does not write it: {IDLE}", steps[idle.step].name)
                    }
                    None => unknown_name("output", output, &Vec::from_iter(known)),
                };
                let error = lantern_shader::Error::at(&["expect", name], cause);
                return Err(failure(reading.halt(steps, Trouble::Case(self.turn.step, error))));
            };
            own.extend((writer == self.turn.step).then(|| (output.to_owned(), file.clone())));
        }
        Ok((!own.is_empty()).then_some(Expected(own)))
    }

    fn against(
        &self,
        reading: &Reading,
        launches: &[Launch],
        method: Method,
    ) -> Result<Against, Halt> {
        let (plan, open) = (&self.loaded().case, |name: &str| reading.input_file(name));
        let (name, steps) =
            plan.against.as_ref().expect("only a case with a reference has a method");
        let reference: &Chain = self.shared.reference.get_or_init(|| {
            let settled = launches.iter().flat_map(Launch::settled).collect();
            plan.chain.changed(settled, |index, step| step.clone_from(&steps[index]))
        });
        let launch = match method {
            Method::Wholes => reference.launch_beside(self.turn, &open),
            Method::Ends | Method::Turns => reference.launch_after(self.turn, &plan.chain, &open),
        };
        let launch = launch.map_err(|trouble| {
            let error = failure(reading.halt(steps, trouble));
            Error { message: format!("in the reference {name}: {}", error.message), ..error }
        })?;
        Ok(Against { name: name.clone(), shader: steps[self.turn.step].shader.clone(), launch })
    }

    fn method(&self, reading: &Reading, launches: &[Launch]) -> Method {
        let busy = self.chain().turns().iter().filter(|it| !launches[it.index].is_idle());
        let (ends, others): (Vec<Turn>, Vec<Turn>) =
            busy.partition(|&&it| self.chain().is_an_end(it, launches));
        let agree = |turns: &[Turn], method| {
            let places = turns.iter().map(|&turn| Self { turn, ..self.clone() });
            places
                .map(|it| it.agrees(reading, launches, method))
                .try_fold(true, |all, own| Some(all & own?))
        };
        match agree(&others, Method::Turns) {
            Some(true) => Method::Ends,
            Some(false) if agree(&ends, Method::Wholes) == Some(false) => Method::Turns,
            Some(false) | None => Method::Wholes,
        }
    }

    /// None if the two cannot be compared that way.
    fn agrees(&self, reading: &Reading, launches: &[Launch], method: Method) -> Option<bool> {
        let mut case = self.case(reading, launches[self.turn.index].clone());
        let (theirs, options) =
            (self.against(reading, launches, method).ok()?.launch, case.policy.options());
        let [own, theirs] =
            [&case.launch, &theirs].map(|it| it.values(&options).ok().map(|it| Actual::plain(&it)));
        if method == Method::Turns {
            if own? == theirs? {
                return Some(true);
            }
            // A tolerance and a budget are those of the end result, which later steps may magnify.
            if case.policy.margin != Margin::default() || case.policy.max_error.is_some() {
                return Some(false);
            }
        }
        make_brief(&mut case.policy);
        self.refer(&mut case, (Some(method), None), (reading, launches)).ok()?;
        Some(Findings::new(&case, case.launch.clone(), None).ok()?.agrees())
    }
}

/// The search and the mutants are left to a step's last turn.
pub(super) fn make_brief(policy: &mut Policy) {
    (policy.search, policy.mutants) = (0.0, Some(MutantCount::Count(0)));
}
