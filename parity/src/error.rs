//! Why something could not be judged.

use std::fmt::Display;
use std::path::Path;

use lantern_report::{CaseResult, Cause, Place, Verdict};
use lantern_source::{Location, Shader};
use serde::{Deserialize, Serialize};

/// Why something could not be judged, in words for the user.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct Error {
    /// What is at fault, which decides the exit code.
    pub cause: Cause,
    /// What went wrong.
    pub message: String,
    /// The line of the user's file that the message quotes, if it quotes one.
    pub place: Option<Box<Place>>,
}

impl Error {
    /// The user's input is at fault.
    pub fn bad_input(message: impl Display) -> Self {
        Self { cause: Cause::BadInput, message: message.to_string(), place: None }
    }

    /// An adapter is missing or has failed.
    pub fn could_not_run(message: impl Display) -> Self {
        Self { cause: Cause::CouldNotRun, message: message.to_string(), place: None }
    }

    /// A file that the user named cannot be read, understood or written.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::bad_input(format!("{}: {cause}", path.display()))
    }

    /// Shows the line of `shader` that is at fault, if one is.
    pub(crate) fn in_shader(shader: &Shader, error: lantern_shader::Error) -> Self {
        shader.error(&error.message, &[(error.span, String::new())], &[]).into()
    }

    /// A case would pass whatever was done wrong.
    pub(crate) fn proves_nothing(reason: impl Display) -> Self {
        Self::bad_input(format!("this case can see no fault, so it proves nothing: {reason}"))
    }

    /// Makes this the outcome of `result`, which keeps what else was found.
    pub(crate) fn record_in(self, result: &mut CaseResult) {
        (result.verdict, result.cause) = (Verdict::Error, Some(self.cause));
        (result.message, result.place) = (Some(self.message), self.place.map(|place| *place));
    }
}

/// A location, as a report gives it.
pub(crate) fn place_at(Location { file, line, column, function }: Location) -> Place {
    let known = |number: u32| (number > 0).then_some(number);
    Place { file, line: known(line), column: known(column), function }
}

impl From<lantern_source::Error> for Error {
    fn from(error: lantern_source::Error) -> Self {
        let cause = if error.is_bad_input() { Cause::BadInput } else { Cause::CouldNotRun };
        let place = error.quotes().first().map(|(at, _)| Box::new(place_at(at.clone())));
        Self { cause, message: error.to_string(), place }
    }
}

impl From<lantern_gpu::Error> for Error {
    fn from(error: lantern_gpu::Error) -> Self {
        match error {
            lantern_gpu::Error::Driver(_) => Self::could_not_run(error),
            _ => Self::bad_input(error),
        }
    }
}

impl From<lantern_report::Error> for Error {
    fn from(error: lantern_report::Error) -> Self {
        Self::bad_input(error)
    }
}
