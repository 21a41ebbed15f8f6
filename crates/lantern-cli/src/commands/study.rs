//! `lantern study`.

use std::path::Path;

use lantern_parity::internal::Error;
use lantern_report::{Status, printable, write_whole};
use lantern_studies::Study;

use crate::terminal::say;

pub(crate) fn study(study: Study, out: &Path) -> Result<Status, Error> {
    let outcome = study();
    for (name, bytes) in &outcome.files {
        write_whole(&out.join(name), bytes)?;
    }
    say(outcome.summary.trim_end());
    say(printable(&format!("{} files are in {}", outcome.files.len(), out.display())));
    Ok(Status::Passed)
}
