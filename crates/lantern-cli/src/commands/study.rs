//! `lantern study`.

use std::path::Path;

use lantern_parity::internal::Error;
use lantern_report::{Status, printable, write_whole};
use lantern_studies::Study;

use crate::terminal::say;

pub(crate) fn study(study: Study, out: &Path) -> Result<Status, Error> {
    let outcome = study();
    for (name, bytes) in &outcome.files {
        if std::fs::read(out.join(name)).is_ok_and(|theirs| theirs != *bytes) {
            let cause =
                "it is not this study's, so nothing was written. Name another folder with --out";
            return Err(Error::in_file(&out.join(name), cause));
        }
    }
    for (name, bytes) in &outcome.files {
        write_whole(&out.join(name), bytes)?;
    }
    say(outcome.summary.trim_end());
    say(printable(&format!("{} files are in {}", outcome.files.len(), out.display())));
    Ok(Status::Passed)
}
