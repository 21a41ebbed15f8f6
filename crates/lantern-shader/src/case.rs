//! A shader, and the rules for judging it.

use lantern_image::Scope;
use lantern_interp::{HazardKind, Options, Values};
use lantern_source::Shader;
use lantern_verdict::{Error, Evidence, Margin, Observer, Profile};

use crate::{Launch, MutantCount, Oracle, Prediction, work_limit};

/// The greatest share of narrow values that a sample can show.
const MOST_SAMPLED_SHARE: f64 = 0.95;

/// A shader with its inputs, ready to be judged.
pub struct ShaderCase {
    /// Leads from spans to the user's lines.
    pub shader: Shader,
    /// The entry, and all that it reads.
    pub launch: Launch,
    /// What says which values it should give.
    pub oracles: Vec<Box<dyn Oracle>>,
    /// How it is judged.
    pub policy: Policy,
}

/// What a case and the command line say of how a shader is judged.
#[derive(Clone, Default)]
pub struct Policy {
    /// How far a correct GPU may stray.
    pub profile: Profile,
    /// What the user allows on top.
    pub margin: Margin,
    /// The share of each component that must be narrow, if not the usual one.
    pub narrow: Option<f64>,
    /// Whether no reference will be heard, so that no sample has to show the share that one asks for.
    pub is_alone: bool,
    /// The furthest that a correct GPU may be from a reference.
    pub max_error: Option<f64>,
    /// Whether the subject is a sampler, whose legal error is seldom narrow. Then any range that
    /// says something counts as evidence.
    pub judges_sampler: bool,
    /// The hazards that are kept on purpose.
    pub allowances: Vec<Allowance>,
    /// Whether a hazard fails even on made-up inputs.
    pub strict: bool,
    /// Whether every value gets a range, and not only a sample and those that are disputed.
    pub is_exhaustive: bool,
    /// The budget of the search for inputs, as a multiple of the usual one. With 0 there is none.
    pub search: f64,
    /// The part of a given picture that is judged.
    pub scope: Scope,
    /// How many mutants to run, if not the usual few.
    pub mutants: Option<MutantCount>,
    /// The most steps of an invocation, if not the usual number.
    pub work_limit: Option<u32>,
    /// How the user can give the inputs that are made up, to end a sentence.
    pub remedy: String,
    /// How far the steps before it may move its result, which a reference is not held to.
    pub drift: Option<std::sync::Arc<crate::Drift>>,
    /// Hears of the work on the CPU.
    pub observer: Observer,
}

/// One `[[allow]]`. With neither a function nor a line, it holds for the whole shader.
#[derive(Clone)]
pub struct Allowance {
    /// What is allowed.
    pub kind: HazardKind,
    /// In which function.
    pub function: Option<String>,
    /// On which line.
    pub line: Option<u32>,
    /// Why.
    pub reason: String,
    /// Whether it is meant for all steps of a case, so that this one need not have the hazard.
    pub is_shared: bool,
}

impl Policy {
    /// Of a run on the CPU.
    pub fn options(&self) -> Options<'static> {
        let usual = Options::default();
        let step_limit = self.work_limit.map_or(usual.step_limit, u64::from);
        // No sample can vouch for a limit on every error, or for all but a few values.
        let is_exhaustive = self.is_exhaustive
            || self.max_error.is_some()
            || self.narrow.is_some_and(|share| share > MOST_SAMPLED_SHARE);
        Options {
            profile: self.profile,
            step_limit,
            max_error: self.max_error,
            is_exhaustive,
            critical_shares: [false, !self.is_alone]
                .map(|it| self.narrow.unwrap_or(Evidence::usual_share(it))),
            ..usual
        }
    }
}

impl ShaderCase {
    /// For a run in which only the case's own references are heard.
    ///
    /// # Errors
    ///
    /// If it sets `max_error`, and has none.
    pub fn require_reference(&self) -> Result<(), Error> {
        match self.policy.max_error.is_some() && self.oracles.is_empty() {
            true => Err(Error::bad_input(
                "`max_error` under [tolerance] is a distance from a reference, and this case has none. \
                 Give one with [expect], [against] or --against, or give `lantern check` a file",
            )),
            false => Ok(()),
        }
    }

    /// Derives the ranges of its own launch, or of one like it.
    pub(crate) fn predict(&self, launch: Launch) -> Result<Prediction, Error> {
        let observer = &self.policy.observer;
        let progress = |share| observer.announce("deriving the ranges", 0.6 * share as f32);
        Prediction::new(&self.shader, launch, &self.policy, &progress)
    }

    /// For runs that may loop for ever, where the usual limit would take seconds for each. This one
    /// allows twice the turns of the `plain` run, each through all of the shader's code.
    pub(crate) fn impatient_options(&self, plain: &Values) -> Options<'static> {
        const STEPS_PER_EXPRESSION: u64 = 16;
        let (module, usual) = (&self.shader.module, self.policy.options().paced_by(plain));
        let entries = module.entry_points.iter().map(|entry| &entry.function);
        let functions = module.functions.iter().map(|(_, function)| function).chain(entries);
        let expressions: u64 = functions.map(|function| function.expressions.len() as u64).sum();
        let steps =
            ((2 * plain.loop_turns + 64) * expressions).saturating_mul(STEPS_PER_EXPRESSION);
        Options { step_limit: steps.min(usual.step_limit), ..usual }
    }

    /// The plain values alone, for a command that cannot go on without them.
    pub fn plain_values(&self) -> Result<Values, Error> {
        let observer = &self.policy.observer;
        let progress = |share| observer.announce("running on the CPU", share as f32);
        let values =
            self.launch.values(&Options { progress: Some(&progress), ..self.policy.options() });
        let values = values.map_err(|error| error.in_shader(&self.shader))?;
        work_limit::check(&self.shader, &values, &self.policy.options())?;
        values.finished.then_some(values).ok_or_else(endless)
    }
}

pub(crate) fn endless() -> Error {
    Error::bad_input(
        "a loop of the shader never ends, so it has no result. `lantern run` shows which",
    )
}
