//! A result in the making.

use std::path::Path;

use lantern_verdict::{KnownFailure, Trial};

use crate::CaseResult;

/// One case on one adapter: its trial, and the result that its subjects fill in.
pub struct Docket<'a> {
    /// It will rule on the result.
    pub trial: Trial,
    /// What has been measured.
    pub result: CaseResult,
    /// The report's folder, for the files that show the result.
    pub out: Option<&'a Path>,
}

impl<'a> Docket<'a> {
    /// With nothing heard yet.
    pub fn new(result: CaseResult, out: Option<&'a Path>) -> Self {
        Self { trial: Trial::default(), result, out }
    }

    /// Ends the trial. `is_this_adapter` tells which of the `declared` failures are expected here.
    pub fn close(
        self,
        declared: &[KnownFailure],
        is_this_adapter: impl Fn(&str) -> bool,
    ) -> CaseResult {
        self.result.ruled(self.trial.conclude(declared, is_this_adapter))
    }
}
