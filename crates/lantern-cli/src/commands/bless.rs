//! `lantern bless`.

use std::path::PathBuf;

use lantern_parity::internal::{Error, Settings, find_cases, open};
use lantern_report::{Status, printable};

use crate::meter::Meter;
use crate::terminal::{report_error, say};

pub(crate) fn bless(paths: &[PathBuf], settings: &Settings) -> Result<Status, Error> {
    let (files, errors) = find_cases(paths, settings);
    let mut status = errors.iter().map(report_error).fold(Status::Passed, Status::max);
    let (mut blessed, mut unchanged) = (0, 0);
    for file in files {
        let outcome =
            open(&file, settings, &Meter::new(1).observer(&file.name)).and_then(|it| it.bless());
        match outcome {
            Ok(Some(difference)) => {
                say(printable(&format!("blessed {}, because {difference}", file.name)));
                blessed += 1;
            }
            Ok(None) => unchanged += 1,
            // Without paths every case would fail in the same way.
            Err(error) if paths.is_empty() => return Err(error),
            Err(error) => status = report_error(&error),
        }
    }
    say(format!("{blessed} blessed, {unchanged} unchanged"));
    if paths.is_empty() && blessed > 0 {
        say("The built-in goldens are part of the binary: `cargo xtask parity` builds it again.");
    }
    Ok(status)
}
