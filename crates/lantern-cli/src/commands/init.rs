//! `lantern init`.

use std::path::Path;

use lantern_parity::internal::{self as parity, Error};
use lantern_report::{Status, printable};

use crate::terminal::say;

pub(crate) fn init(folder: &Path) -> Result<Status, Error> {
    say(printable(&parity::init(folder)?));
    Ok(Status::Passed)
}
