//! Why something could not be judged.

use std::fmt::{self, Display};
use std::path::Path;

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

    /// A case would pass whatever was done wrong.
    pub fn proves_nothing(reason: impl Display) -> Self {
        Self::bad_input(format!("this case can see no fault, so it proves nothing: {reason}"))
    }
}

/// What is at fault when nothing could be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// A case, an image, a shader or a limit.
    BadInput,
    /// A missing adapter, a driver's crash or a time-out.
    CouldNotRun,
}

/// A place in the user's source.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// The file's path, as seen from where the command ran.
    pub file: String,
    /// Counted from 1. SPIR-V without debug information has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In characters, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// The function that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = &self.file;
        match (self.line, self.column, &self.function) {
            (Some(line), Some(column), _) => write!(f, "{file}:{line}:{column}"),
            (Some(line), None, _) => write!(f, "{file}:{line}"),
            (None, _, Some(function)) => write!(f, "{file}, in `{function}`"),
            (None, _, None) => f.write_str(file),
        }
    }
}
