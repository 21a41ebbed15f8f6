//! Reports on two images, or two folders of them.

use std::path::Path;

use lantern_compare::{Diff, PairResult};

use crate::pictures::store_previews;
use crate::{CaseResult, Cause, Error, Report, Selection, Verdict};

/// What stands in a result's `adapter` when none was used.
pub(crate) const NO_ADAPTER: &str = "diff";

impl Report {
    /// Compares every pair of a diff. Their pictures are stored in `out`, if it is given;
    /// call [`Report::write`] next.
    pub fn of_diff(diff: &Diff, out: Option<&Path>) -> Result<Self, Error> {
        let results: Vec<_> = match out {
            None => diff.results().map(CaseResult::from).collect(),
            Some(out) => diff
                .results_with_previews()
                .map(|(pair, previews)| {
                    let significant = pair.metrics.as_ref().map_or(0, |it| it.significant_pixels);
                    let pictures = store_previews(out, &pair.name, &previews, significant)?;
                    Ok(CaseResult { pictures, ..pair.into() })
                })
                .collect::<Result<_, Error>>()?,
        };
        let cases = results.iter().map(|result| result.case.clone()).collect();
        let selection = Selection { cases, ..Selection::default() };
        Ok(Self::new(Vec::new(), selection, results, None::<String>))
    }
}

impl From<PairResult> for CaseResult {
    fn from(pair: PairResult) -> Self {
        let (verdict, cause) = match pair.verdict {
            lantern_compare::Verdict::Pass => (Verdict::Pass, None),
            lantern_compare::Verdict::Fail => (Verdict::Fail, None),
            lantern_compare::Verdict::Error => (Verdict::Error, Some(Cause::BadInput)),
        };
        Self {
            cause,
            message: pair.message,
            warnings: pair.notes,
            metrics: pair.metrics,
            diagnosis: pair.diagnosis,
            ..Self::new(pair.name, NO_ADAPTER, verdict)
        }
    }
}
