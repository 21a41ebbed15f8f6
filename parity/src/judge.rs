//! A result for every case, also for one that cannot be judged.

use std::path::Path;
use std::time::Instant;

use lantern_image::Scope;
use lantern_report::{CaseResult, Docket, Origin, Timing, Verdict};
use lantern_shader::Submission;
use lantern_verdict::Observer;

use crate::kind::{Case, open};
use crate::runner::Runner;
use crate::{CaseFile, Error, Settings};

/// The name that stands in the place of an adapter's, on a machine that has none.
const NO_ADAPTER: &str = "cpu";

/// The name that stands in the place of an adapter's for a picture made elsewhere.
pub const FOREIGN: &str = "picture";

/// Judges one case on one adapter after another.
pub struct CaseJudge<'a> {
    pub(crate) file: &'a CaseFile,
    pub(crate) settings: &'a Settings,
    pub(crate) case: Result<Box<dyn Case + 'a>, Error>,
}

impl<'a> CaseJudge<'a> {
    /// `observer` hears of the work that is done in this process.
    pub fn new(file: &'a CaseFile, settings: &'a Settings, observer: &Observer) -> Self {
        Self { file, settings, case: open(file, settings, observer) }
    }

    /// The result on one adapter. With none, it is what the CPU finds, and a scene has no result.
    /// Its pictures go into the report's folder `out`.
    pub fn on(&mut self, runner: Option<&mut dyn Runner>, out: &Path) -> Option<CaseResult> {
        let (start, id) = (Instant::now(), runner.as_ref().map(|it| it.adapter().id.clone()));
        let docket = self.docket(id.as_deref().unwrap_or(NO_ADAPTER), Some(out));
        let failed = docket.result.clone();
        let judged = self.case().and_then(|case| case.judge(runner, docket));
        let mut result = judged.unwrap_or_else(|error| Some(failed.ruled(error.into())))?;
        let flags = id
            .as_ref()
            .filter(|_| result.gpu_sha256.is_some())
            .map_or(Vec::new(), |id| vec!["--adapter", id]);
        result.reproduce = Some(self.settings.run_command(self.file, id.as_deref()));
        result.explain = self.settings.explain_command(self.file, &result, &flags);
        result.timing.total_ms = Timing::of(start.elapsed());
        Some(result)
    }

    /// The result of what another engine made. With `out`, its pictures go into that folder.
    pub fn check(
        &mut self,
        submission: Submission,
        scope: &Scope,
        out: Option<&Path>,
    ) -> CaseResult {
        let mut docket = self.docket(FOREIGN, out);
        let result = match self.case().and_then(|case| case.check(submission, scope, &mut docket)) {
            Ok(()) => docket.close(&[], |_| false),
            Err(error) => docket.result.ruled(error.into()),
        };
        CaseResult { explain: self.settings.explain_command(self.file, &result, &[]), ..result }
    }

    fn case(&mut self) -> Result<&mut Box<dyn Case + 'a>, Error> {
        self.case.as_mut().map_err(|error| error.clone())
    }

    fn docket<'o>(&self, adapter: &str, out: Option<&'o Path>) -> Docket<'o> {
        let CaseFile { name, path, entry, is_built_in, .. } = self.file;
        let origin = (!is_built_in).then(|| Origin::new(path, entry.clone()));
        Docket::new(
            CaseResult {
                origin,
                step: self.file.as_step(),
                ..CaseResult::new(name, adapter, Verdict::Error)
            },
            out,
        )
    }
}
