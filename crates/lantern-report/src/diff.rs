//! Reports on two images, or two folders of them.

use std::path::Path;

use lantern_image::{Diff, PairResult};

use crate::pictures::store_previews;
use crate::{CaseResult, Cause, Error, Report, Selection, Verdict};

/// What stands in a result's `adapter` when none was used.
pub(crate) const NO_ADAPTER: &str = "diff";

impl Report {
    /// Compares every pair of a diff. Their pictures are stored in `out`, if it is given;
    /// call [`Report::write`] next.
    pub fn of_diff(diff: &Diff, out: Option<&Path>) -> Result<Self, Error> {
        let result = |pair: PairResult| CaseResult {
            cause: (pair.verdict == Verdict::Error).then_some(Cause::BadInput),
            mae_limit: diff.limits.mae,
            largest_difference: pair.worst,
            only_in: pair.only_in,
            message: pair.message,
            warnings: pair.notes,
            metrics: pair.metrics,
            diagnosis: pair.diagnosis,
            ..CaseResult::new(pair.name, NO_ADAPTER, pair.verdict)
        };
        let results: Vec<_> = match out {
            None => diff.results().map(result).collect(),
            Some(out) => diff
                .results_with_previews()
                .map(|(pair, previews)| {
                    let pictures = store_previews(out, &pair.name, &previews, &diff.scope)?;
                    Ok(CaseResult { pictures, ..result(pair) })
                })
                .collect::<Result<_, Error>>()?,
        };
        let cases = results.iter().map(|result| result.case.clone()).collect();
        let selection = Selection { cases, ..Selection::default() };
        Ok(Self::new(Vec::new(), selection, results, None::<String>))
    }
}
