//! The one trial, which every subject goes through.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Evidence, Standing};

/// Something that is judged, together with whatever runs it.
pub trait Subject {
    /// What a run gives.
    type Output: PartialEq;

    /// What is wrong with it on every adapter, such as a hazard.
    fn objections(&self) -> Vec<String> {
        Vec::new()
    }

    /// False if it could hang an adapter.
    fn is_safe_to_run(&self) -> bool {
        true
    }

    /// Runs it once.
    fn run(&mut self) -> Result<Self::Output, Halt>;

    /// Whether no correct GPU gives `output`.
    fn rejects(&self, output: &Self::Output) -> bool;

    /// Makes `output` the one that the result shows, and says what is wrong with it.
    fn hold(&mut self, output: &Self::Output) -> Result<Vec<String>, Halt>;

    /// The names of the faults that any correct adapter must show.
    fn negatives(&self) -> Vec<String>;

    /// Runs it with one of those faults, and tells whether that was rejected. `held` had none.
    fn rejects_negative(&mut self, index: usize, held: &Self::Output) -> Result<bool, Halt>;

    /// How it differs from the references that say what it should give.
    fn disagreements(&self) -> Vec<String> {
        Vec::new()
    }

    /// How much of it was judged, alone or against each reference.
    fn evidence(&self) -> Vec<Evidence>;
}

/// Why a run gave nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Halt {
    /// The adapter lacks a feature, has a lower limit, or cannot compile the shader.
    Refused(String),
    /// Anything else.
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A failure that is expected on some adapters.
#[derive(Clone, Debug)]
pub struct KnownFailure {
    /// As `--adapter` takes it.
    pub adapter: String,
    /// Why it is expected.
    pub reason: String,
}

/// How a subject differs from its golden, in words.
#[derive(Debug, thiserror::Error)]
pub enum Moved {
    /// The golden is missing or damaged.
    #[error("{0}")]
    Store(String),
    /// The two cannot be compared value by value.
    #[error("{0}")]
    Size(String),
    /// Some values have changed.
    #[error("{0}")]
    Values(String),
}

/// The outcome of a case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Enough was judged, all of it was right, and every negative case was rejected.
    Pass,
    /// One of those is not so.
    Fail,
    /// A failure that was declared, and so does not fail the run.
    KnownFailure,
    /// Nothing was judged.
    #[default]
    Error,
    /// The adapter lacks a feature that the case needs.
    Skipped,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a trial has come to.
#[derive(Debug, Default)]
pub struct Ruling {
    /// The outcome.
    pub verdict: Verdict,
    /// The reasons for a failure or a skip.
    pub message: Option<String>,
    /// The reason for an error.
    pub error: Option<Error>,
    /// The reason that is declared for a failure on this adapter.
    pub known_failure: Option<String>,
    /// What is worth knowing, and does not change the verdict.
    pub warnings: Vec<String>,
    /// Whether each second run gave the same bytes.
    pub deterministic: Option<bool>,
}

impl From<Error> for Ruling {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}

/// One case on one adapter. It passes unless something objects.
///
/// A case may have several subjects: a term has its function and its picture.
#[derive(Default)]
pub struct Trial {
    /// No adapter is to blame for these, so no known failure excuses them.
    objections: Vec<String>,
    excusable: Vec<String>,
    /// What no pass will have covered.
    omissions: Vec<String>,
    halt: Option<Halt>,
    deterministic: Option<bool>,
}

impl Trial {
    /// Runs `subject` twice, then its negative cases, and then looks at its references.
    pub fn hear(&mut self, subject: &mut impl Subject) {
        self.hear_with(subject, Self::run_twice);
    }

    /// The same for an output that was made elsewhere.
    pub fn hear_given<S: Subject>(&mut self, subject: &mut S, output: S::Output) {
        self.hear_with(subject, |_, _| Ok(output));
    }

    /// Fails the case for a reason that no adapter is to blame for.
    pub fn object(&mut self, objection: String) {
        self.objections.push(objection);
    }

    /// Whether a run gave nothing, so that no later subject will be run.
    pub fn is_halted(&self) -> bool {
        self.halt.is_some()
    }

    /// Ends the trial. `is_this_adapter` tells which of the `declared` failures are expected here.
    pub fn conclude(
        self,
        declared: &[KnownFailure],
        is_this_adapter: impl Fn(&str) -> bool,
    ) -> Ruling {
        let is_excusable = self.objections.is_empty();
        let reasons = [self.objections, self.excusable].concat();
        let Self { deterministic, omissions: warnings, .. } = self;
        let mut ruling = Ruling { deterministic, warnings, ..Ruling::default() };
        if let Some(halt) = self.halt {
            ruling.warnings.extend(reasons);
            return match halt {
                Halt::Failed(error) => Ruling { error: Some(error), ..ruling },
                Halt::Refused(why) => {
                    Ruling { verdict: Verdict::Skipped, message: Some(why), ..ruling }
                }
            };
        }
        let known = declared.iter().find(|known| is_this_adapter(&known.adapter));
        ruling.known_failure = known.filter(|_| is_excusable).map(|known| known.reason.clone());
        ruling.message = (!reasons.is_empty()).then(|| reasons.join("\n"));
        ruling.verdict = match (&ruling.message, &ruling.known_failure) {
            (None, _) => Verdict::Pass,
            (Some(_), None) => Verdict::Fail,
            (Some(_), Some(_)) => Verdict::KnownFailure,
        };
        if ruling.verdict == Verdict::Fail && is_excusable {
            // The adapter's name may be misspelt.
            let hint =
                |it: &KnownFailure| format!("a failure is declared only for `{}`", it.adapter);
            ruling.warnings.extend(declared.iter().map(hint));
        }
        ruling
    }

    fn hear_with<S: Subject>(
        &mut self,
        subject: &mut S,
        run: impl FnOnce(&mut Self, &mut S) -> Result<S::Output, Halt>,
    ) {
        self.objections.extend(subject.objections());
        if subject.is_safe_to_run() && !self.is_halted() {
            self.halt = run(self, subject).and_then(|output| self.try_out(subject, &output)).err();
        }
        self.excusable.extend(subject.disagreements());
        self.weigh(&subject.evidence(), !subject.negatives().is_empty());
    }

    /// Whatever is left out of the count, and whatever share the case asks for, something must be
    /// left: a narrow value, or a fault that shows.
    fn weigh(&mut self, evidence: &[Evidence], has_negatives: bool) {
        let mut shortfalls: Vec<_> = evidence.iter().filter_map(Evidence::shortfall).collect();
        let is_void = |it: &Evidence| it.tally().count(Standing::Narrow) == 0;
        if shortfalls.is_empty()
            && !has_negatives
            && !evidence.is_empty()
            && evidence.iter().all(is_void)
        {
            shortfalls.push("no value has a narrow range, so nothing was judged".into());
        }
        self.objections.extend(shortfalls);
        self.omissions.extend(evidence.iter().flat_map(Evidence::omissions));
    }

    /// Both runs must pass, so a second one that fails is the one that is held.
    fn run_twice<S: Subject>(&mut self, subject: &mut S) -> Result<S::Output, Halt> {
        let (first, second) = (subject.run()?, subject.run()?);
        let is_same = first == second;
        *self.deterministic.get_or_insert(true) &= is_same;
        Ok(if !is_same && subject.rejects(&second) { second } else { first })
    }

    fn try_out<S: Subject>(&mut self, subject: &mut S, output: &S::Output) -> Result<(), Halt> {
        self.excusable.extend(subject.hold(output)?);
        for (index, name) in subject.negatives().into_iter().enumerate() {
            match subject.rejects_negative(index, output) {
                // A compiler that refuses a fault says nothing of the gate.
                Ok(true) | Err(Halt::Refused(_)) => {}
                Ok(false) => {
                    self.excusable.push(format!("the negative case {name} was not rejected"));
                }
                Err(failed) => return Err(failed),
            }
        }
        Ok(())
    }
}
