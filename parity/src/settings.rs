//! What the command line may change about how any case is judged.

use std::path::Path;

use lantern_report::CaseResult;
use serde::{Deserialize, Serialize};

use crate::{CaseFile, command};

/// What the command line may change about how any case is judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The profile of the derived tolerance, in place of each case's own.
    pub profile: Option<String>,
    /// The width and height at which a model with no case file is drawn.
    pub model_size: [u32; 2],
}

impl Default for Settings {
    fn default() -> Self {
        Self { profile: None, model_size: [512, 512] }
    }
}

impl Settings {
    /// The command that judges one case on one adapter, and leaves the usual report as it is.
    pub fn run_command(&self, file: &CaseFile, adapter: &str) -> String {
        self.command("run", file, &["--adapter", adapter, "--out", "lantern-out/again"])
    }

    /// The command that judges an image against a case.
    pub fn check_command(&self, file: &CaseFile, image: &Path) -> String {
        self.command("check", file, &[&command::path(image)])
    }

    /// The command that explains a result's worst pixel, if it has one.
    pub(crate) fn explain_command(
        &self,
        file: &CaseFile,
        result: &CaseResult,
        flags: &[&str],
    ) -> Option<String> {
        let pixel = result.worst.map(|worst| format!("{},{}", worst.x, worst.y))?;
        Some(self.command("explain", file, &[&[pixel.as_str()], flags].concat()))
    }

    /// `lantern VERB CASE REST…`, with the flags that give these settings.
    pub(crate) fn command(&self, verb: &str, file: &CaseFile, rest: &[&str]) -> String {
        let (case, size) =
            (file.argument(), format!("{}x{}", self.model_size[0], self.model_size[1]));
        let mut arguments = [&[verb, &case], rest].concat();
        if let Some(profile) = &self.profile {
            arguments.extend(["--profile", profile]);
        }
        if self.model_size != Self::default().model_size {
            arguments.extend(["--size", &size]);
        }
        command::line(&arguments)
    }
}
