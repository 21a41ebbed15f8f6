//! A running `lantern run --watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lantern_report::{Report, Status};

use super::case::{Case, SHADER};

pub(super) struct Watch<'a> {
    case: &'a Case,
    process: Child,
}

impl<'a> Watch<'a> {
    /// Returns after the first verdict.
    pub(super) fn start(case: &'a Case) -> Result<Self> {
        let process = case.verdict().arg("--watch").stderr(Stdio::piped()).spawn()?;
        let mut watch = Self { case, process };
        watch.wait_for_verdict()?;
        Ok(watch)
    }

    /// Saves the shader, and gives the time until it has passed.
    pub(super) fn verdict_on(&mut self, wgsl: &str) -> Result<Duration> {
        let start = Instant::now();
        fs::write(self.case.path(SHADER), wgsl)?;
        self.wait_for_verdict()?;
        let wait = start.elapsed();
        let report = Report::load(&self.case.path("lantern-out"))?;
        ensure!(report.status() == Status::Passed, "the watched shader does not pass");
        Ok(wait)
    }

    /// Nothing follows that line until the next save, so the reader's buffer loses nothing.
    fn wait_for_verdict(&mut self) -> Result<()> {
        let notes = self.process.stderr.as_mut().context("its notes are piped")?;
        let mut lines = BufReader::new(notes).lines().map_while(Result::ok);
        ensure!(lines.any(|line| line.starts_with("Watching for changes")), "--watch has ended");
        Ok(())
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
