//! The outcome of one case on one adapter.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use lantern_image::{Diagnosis, Metrics};
use lantern_verdict::{Cause, Error, Ruling, Verdict};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{
    Assumption, Before, Bias, Centre, Change, Coverage, Hazard, LargestDifference, Mutation,
    Number, Output, Place, Remark, Side, Source, Status, Step, Sweep, ValueCounts, WorstPixel,
};
use crate::Pictures;
use crate::formats::repository_path;

/// What a case is known by from run to run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// Its path from the top of its repository, or else as it was given.
    pub file: String,
    /// The entry point or the function that was judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
}

impl Origin {
    /// However `path` is spelled.
    pub fn new(path: &Path, entry: Option<String>) -> Self {
        let plain: PathBuf = path.components().filter(|it| *it != Component::CurDir).collect();
        Self { file: repository_path(&plain.to_string_lossy()), entry }
    }
}

/// One case, judged on one adapter. Start from [`CaseResult::new`] and fill in what is known.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    /// The case's name.
    pub case: String,
    /// Which case that is, if it is the user's.
    pub origin: Option<Origin>,
    /// Which step it is, if the case has several.
    pub step: Option<Step>,
    /// The adapter's id, or whatever else made the picture.
    pub adapter: String,
    /// The outcome.
    pub verdict: Verdict,
    /// Why it failed or could not be judged, where the numbers do not say.
    pub message: Option<String>,
    /// For an error, what is at fault.
    pub cause: Option<Cause>,
    /// For an error in a shader or a case, where it is.
    pub place: Option<Place>,
    /// The reason declared for a failure that is expected.
    pub known_failure: Option<String>,
    /// Things worth knowing that do not change the verdict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// How far the picture is from the reference.
    pub metrics: Option<Metrics>,
    /// The tolerance, in a few words.
    pub tolerance: Option<String>,
    /// In a diff, the greatest MAE that passes.
    pub mae_limit: Option<f64>,
    /// In a diff, the pixel that differs most.
    pub largest_difference: Option<LargestDifference>,
    /// The pixel to look at first.
    pub worst: Option<WorstPixel>,
    /// The middle pixel of each side.
    pub centre: Option<Centre>,
    /// The mean signed error.
    pub bias: Option<Bias>,
    /// Whether a second GPU run gave the same bytes.
    pub deterministic: Option<bool>,
    /// The hash of the reference's RGBA bytes.
    pub reference_sha256: Option<String>,
    /// The hash of the judged picture's RGBA bytes.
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
    pub sweep: Option<Sweep>,
    /// A shader's values, over all its outputs.
    pub values: Option<ValueCounts>,
    /// Where a shader may differ between GPUs.
    #[serde(default)]
    pub hazards: Vec<Hazard>,
    /// What a shader needs of its host.
    pub assumptions: Option<Vec<Assumption>>,
    /// How much of a shader was reached and searched.
    pub coverage: Option<Coverage>,
    /// The inputs that the case says nothing of.
    #[serde(default)]
    pub made_up: Vec<String>,
    /// The user's own references that a shader agrees with, each with how closely.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agrees_with: Vec<String>,
    /// The furthest that a correct GPU may be from any of the user's references.
    pub guaranteed_error: Option<Number<f64>>,
    /// What most of the wide values come from, and where, if they are no hazard.
    pub widened_by: Option<Remark>,
    /// What became of the shader's mutants.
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
    pub only_in: Option<Side>,
    /// Where the time went.
    #[serde(default)]
    pub timing: Timing,
    /// The files that show this result.
    pub pictures: Option<Pictures>,
    /// The command that gives this result again, quoted for a shell.
    pub reproduce: Option<String>,
    /// The command that explains the worst pixel, quoted for a shell.
    pub explain: Option<String>,
    /// How it compares with the baseline.
    pub change: Option<Change>,
    /// Its counterpart in the baseline.
    pub before: Option<Before>,
}

impl CaseResult {
    /// A result with nothing measured yet.
    pub fn new(case: impl Into<String>, adapter: impl Into<String>, verdict: Verdict) -> Self {
        Self { case: case.into(), adapter: adapter.into(), verdict, ..Self::default() }
    }

    /// A case that could not be judged.
    pub fn error(case: impl Into<String>, adapter: impl Into<String>, error: Error) -> Self {
        Self::new(case, adapter, Verdict::Error).ruled(error.into())
    }

    /// With the outcome of its trial. What else was found is kept.
    #[must_use]
    pub fn ruled(mut self, ruling: Ruling) -> Self {
        let Ruling { verdict, mut message, error, known_failure, warnings, deterministic } = ruling;
        if let Some(error) = error {
            (self.cause, self.place) = (Some(error.cause), error.place.map(|place| *place));
            message = Some(error.message);
        }
        self.warnings.splice(..0, warnings);
        Self { verdict, message, known_failure, deterministic, ..self }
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

    /// The name of the case that it is a step of, or else its own.
    pub(crate) fn whole_case(&self) -> &str {
        self.step.as_ref().map_or(&self.case, |step| &step.chain)
    }

    /// The names by which a [`Selection`](crate::Selection) may hold it: its own, or its chain's.
    pub(crate) fn selected_as(&self) -> [&str; 2] {
        [&self.case, self.whole_case()]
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
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// One reference picture, from prepared inputs.
    pub reference_ms: Option<f64>,
    /// One GPU picture, with its readback and without compilation.
    pub gpu_ms: Option<f64>,
    /// All the time spent in the adapter.
    pub adapter_ms: Option<f64>,
    /// The whole case.
    pub total_ms: Option<f64>,
}

impl Timing {
    /// A time as these fields hold it.
    pub fn of(duration: Duration) -> Option<f64> {
        Some(duration.as_micros() as f64 / 1000.0)
    }
}
