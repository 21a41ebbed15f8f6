//! The outcome of one case on one adapter.

use std::collections::BTreeSet;

use lantern_image::{Diagnosis, Metrics};
use serde::{Deserialize, Serialize};

use super::{
    Before, Bias, Centre, Change, Hazard, LargestDifference, Mutation, Output, Place, Side, Source,
    Status, Sweep, ValueCounts, WorstPixel,
};
use crate::Pictures;

/// One case, judged on one adapter. Start from [`CaseResult::new`] and fill in what is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    /// The case's name.
    pub case: String,
    /// The adapter's id, or whatever else made the picture.
    pub adapter: String,
    /// The outcome.
    pub verdict: Verdict,
    /// Why it failed or could not be judged, where the numbers do not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// For an error, what is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// For an error in a shader or a case, where it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// The reason declared for a failure that is expected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_failure: Option<String>,
    /// Things worth knowing that do not change the verdict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// How far the picture is from the reference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metrics: Option<Metrics>,
    /// The tolerance, in a few words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<String>,
    /// In a diff, the greatest MAE that passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mae_limit: Option<f64>,
    /// In a diff, the pixel that differs most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_difference: Option<LargestDifference>,
    /// The pixel to look at first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst: Option<WorstPixel>,
    /// The middle pixel of each side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub centre: Option<Centre>,
    /// The mean signed error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bias: Option<Bias>,
    /// Whether a second GPU run gave the same bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deterministic: Option<bool>,
    /// The hash of the reference's RGBA bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference_sha256: Option<String>,
    /// The hash of the judged picture's RGBA bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu_sha256: Option<String>,
    /// The faults that this case can see.
    #[serde(default)]
    pub negatives: Vec<Negative>,
    /// The faults that it cannot.
    #[serde(default)]
    pub unseen: Unseen,
    /// The faults that would explain a failure, best first.
    #[serde(default)]
    pub diagnosis: Vec<Diagnosis>,
    /// A user's function, tried over its whole domain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<Sweep>,
    /// A shader's values, over all its outputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<ValueCounts>,
    /// Where a shader may differ between GPUs.
    #[serde(default)]
    pub hazards: Vec<Hazard>,
    /// The inputs that the case says nothing of.
    #[serde(default)]
    pub made_up: Vec<String>,
    /// The user's own references that a shader agrees with, each with how closely.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agrees_with: Vec<String>,
    /// What became of the shader's mutants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutation: Option<Mutation>,
    /// The lines that no invocation ran.
    #[serde(default)]
    pub unreached: Vec<Place>,
    /// What a shader wrote.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<Output>,
    /// The user's files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    /// In a diff of two folders, the only one that has this file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_in: Option<Side>,
    /// Where the time went.
    #[serde(default)]
    pub timing: Timing,
    /// The files that show this result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pictures: Option<Pictures>,
    /// The command that gives this result again, quoted for a shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reproduce: Option<String>,
    /// The command that explains the worst pixel, quoted for a shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explain: Option<String>,
    /// How it compares with the baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// Its counterpart in the baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Before>,
}

impl CaseResult {
    /// A result with nothing measured yet.
    pub fn new(case: impl Into<String>, adapter: impl Into<String>, verdict: Verdict) -> Self {
        Self {
            case: case.into(),
            adapter: adapter.into(),
            verdict,
            message: None,
            cause: None,
            place: None,
            known_failure: None,
            warnings: Vec::new(),
            metrics: None,
            tolerance: None,
            mae_limit: None,
            largest_difference: None,
            worst: None,
            centre: None,
            bias: None,
            deterministic: None,
            reference_sha256: None,
            gpu_sha256: None,
            negatives: Vec::new(),
            unseen: Unseen::default(),
            diagnosis: Vec::new(),
            sweep: None,
            values: None,
            hazards: Vec::new(),
            made_up: Vec::new(),
            agrees_with: Vec::new(),
            mutation: None,
            unreached: Vec::new(),
            outputs: Vec::new(),
            sources: Vec::new(),
            only_in: None,
            timing: Timing::default(),
            pictures: None,
            reproduce: None,
            explain: None,
            change: None,
            before: None,
        }
    }

    /// A case that could not be judged.
    pub fn error(
        case: impl Into<String>,
        adapter: impl Into<String>,
        cause: Cause,
        message: impl Into<String>,
    ) -> Self {
        Self {
            cause: Some(cause),
            message: Some(message.into()),
            ..Self::new(case, adapter, Verdict::Error)
        }
    }

    /// Declares, once the verdict is in, that a failure is expected here. An error stays an error.
    pub fn declare_known_failure(&mut self, reason: impl Into<String>) {
        self.known_failure = Some(reason.into());
        if self.verdict == Verdict::Fail {
            self.verdict = Verdict::KnownFailure;
        }
    }

    /// Records that the adapter lacks something that the case needs. What the CPU found is kept.
    pub fn skip(&mut self, reason: impl Into<String>) {
        (self.verdict, self.message) = (Verdict::Skipped, Some(reason.into()));
    }

    /// What this result alone asks of the exit status. A skip asks nothing, but see
    /// [`Report::status`](crate::Report::status).
    pub fn status(&self) -> Status {
        match self.verdict {
            Verdict::Error => self.cause.unwrap_or(Cause::CouldNotRun).into(),
            Verdict::Fail => Status::Failed,
            _ if self.change == Some(Change::Regressed) => Status::Failed,
            Verdict::Pass | Verdict::KnownFailure | Verdict::Skipped => Status::Passed,
        }
    }

    /// Whether the picture is refused for its mean error alone.
    pub(crate) fn fails_on_average(&self) -> bool {
        self.metrics.as_ref().is_some_and(|it| {
            let is_over_limit = self.mae_limit.is_some_and(|limit| it.mae > limit);
            let is_refused = self.worst.is_some() && it.coverage_mismatch == 0;
            it.significant_pixels == 0 && (is_over_limit || is_refused)
        })
    }

    /// Whether it only stands in for a result of the baseline that this run lacks.
    pub(crate) fn is_missing(&self) -> bool {
        self.change == Some(Change::Missing)
    }

    /// The faults whose negative case was, or was not, rejected.
    pub(crate) fn faults(&self, rejected: bool) -> BTreeSet<&str> {
        let negatives = self.negatives.iter().filter(|negative| negative.rejected == rejected);
        negatives.map(|negative| negative.fault.as_str()).collect()
    }
}

/// The outcome of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The picture is within the tolerance, and every negative case was rejected.
    Pass,
    /// It is not, or one was not.
    Fail,
    /// A failure that was declared, and so does not fail the run.
    KnownFailure,
    /// Nothing was judged.
    Error,
    /// The adapter lacks a feature that the case needs.
    Skipped,
}

/// What is at fault when nothing could be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// A case, an image, a shader or a limit.
    BadInput,
    /// A missing adapter, a driver's crash or a time-out.
    CouldNotRun,
}

/// A fault drawn on purpose, to prove that the gate would catch it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Negative {
    /// The fault's name.
    pub fault: String,
    /// Which form of the fault it was, where there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Whether the gate refused the faulty picture, as it must.
    pub rejected: bool,
    /// The faulty picture's mean absolute error, in levels.
    pub mae: f64,
    /// Its PSNR in decibels; none if its colours equal the reference's.
    pub psnr: Option<f64>,
    /// The x, y, width and height of the part that was drawn and measured, unless that is the whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<[u32; 4]>,
}

/// The faults that a case cannot see, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unseen {
    /// Those that leave the picture as it is.
    pub unchanged: Vec<String>,
    /// Those that change it, but not surely beyond the tolerance.
    pub faint: Vec<String>,
}

/// Times in milliseconds. One that does not apply is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// One reference picture, from prepared inputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference_ms: Option<f64>,
    /// One GPU picture, with its readback and without compilation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu_ms: Option<f64>,
    /// All the time spent in the adapter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adapter_ms: Option<f64>,
    /// The whole case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_ms: Option<f64>,
}
