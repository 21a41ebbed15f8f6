//! One turn of a step, among those of its case.

use std::sync::{Arc, OnceLock};

use lantern_interp::Values;
use lantern_shader::{
    Actual, Chain, Keepsake, Launch, Launcher, Policy, ShaderCase, Trouble, Turn,
};
use lantern_verdict::Halt;

use super::failure;
use super::references::Method;
use crate::Error;
use crate::case::{Loaded, Plan, Reading};

/// What the steps of one case share while they are judged, so that none is read or run again for the next.
#[derive(Default)]
pub(crate) struct Shared {
    pub(super) plan: OnceLock<Result<Loaded<Plan>, Error>>,
    pub(super) reference: OnceLock<Chain>,
    pub(super) method: OnceLock<Method>,
}

/// A turn of a case whose plan has been read.
#[derive(Clone)]
pub(crate) struct Place {
    pub(super) shared: Arc<Shared>,
    pub(super) turn: Turn,
    /// Whether it leaves its step's result.
    pub(crate) is_last_turn: bool,
}

impl Place {
    pub(super) fn loaded(&self) -> &Loaded<Plan> {
        self.shared
            .plan
            .get()
            .and_then(|it| it.as_ref().ok())
            .expect("a place is made only of a plan")
    }

    pub(super) fn chain(&self) -> &Chain {
        &self.loaded().case.chain
    }

    pub(crate) fn name(&self) -> &str {
        &self.chain().steps()[self.turn.step].name
    }

    pub(crate) fn hand_on(&self, adapter: Option<&str>, plain: &Values, actual: &Actual) {
        self.chain().advance(self.turn, adapter, plain, actual);
    }

    /// Of each step before it, on the CPU, as they have led to a `launch` of this one.
    pub(crate) fn first_launches(&self, reading: &Reading, launch: &Launch) -> Vec<Launch> {
        let chain = self.chain().anew(launch.settled_so_far());
        let firsts = chain.turns().iter().filter(|it| it.number == 0 && it.step < self.turn.step);
        firsts
            .map_while(|&turn| chain.launch(turn, None, &|name| reading.input_file(name)).ok())
            .collect()
    }

    /// Its launch at the size of a golden, and on the inputs that were made up for that.
    pub(crate) fn replayed(
        &self,
        reading: &Reading,
        (resized, kept): (Option<[u32; 2]>, Option<&Keepsake>),
    ) -> Result<Launch, Error> {
        let chain =
            self.chain().changed(kept.map(Keepsake::settled).unwrap_or_default(), |_, step| {
                step.resize(resized);
            });
        chain
            .launch(self.turn, None, &|name| reading.input_file(name))
            .map_err(|it| failure(self.halt(reading, it)))
    }

    /// Another step's fault is that step's to report.
    pub(super) fn halt(&self, reading: &Reading, trouble: Trouble) -> Halt {
        match trouble {
            Trouble::Case(step, _) if step != self.turn.step && reading.file.step.is_some() => {
                Halt::Refused(format!(
                    "the step `{}` comes before it, and cannot be run",
                    self.chain().steps()[step].name
                ))
            }
            trouble => reading.halt(self.chain().steps(), trouble),
        }
    }

    pub(super) fn launch(
        &self,
        reading: &Reading,
        launcher: Option<&mut (dyn Launcher + '_)>,
    ) -> Result<Launch, Halt> {
        self.chain()
            .launch(self.turn, launcher, &|name| reading.input_file(name))
            .map_err(|it| self.halt(reading, it))
    }

    /// With no references.
    pub(super) fn case(&self, reading: &Reading, launch: Launch) -> ShaderCase {
        let (plan, step) = (&self.loaded().case, self.turn.step);
        let policy = Policy { observer: reading.observer.clone(), ..plan.policies[step].clone() };
        let launch =
            launch.with_warnings(plan.warnings.iter().filter(|_| step == 0).cloned().collect());
        ShaderCase {
            shader: plan.chain.steps()[step].shader.clone(),
            launch,
            oracles: Vec::new(),
            policy,
        }
    }
}
