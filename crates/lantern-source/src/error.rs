//! Why a shader was not loaded.

use std::path::PathBuf;

use naga::Span;

use crate::Location;
use crate::map::Place;

/// Why a shader was not loaded. It displays as a compiler's error does, with the user's lines.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{shown}")]
pub struct Error {
    pub(crate) shown: String,
    /// What is wrong and then any notes, a line each, without the quoted source.
    pub message: String,
    /// The places that it points at, the most telling one first, each with its text.
    pub quotes: Vec<(Location, String)>,
    /// The files that had been read or were looked for in vain, any of which could mend it.
    pub paths: Vec<PathBuf>,
    /// False if the shader may be right: a program took too long, or is not installed.
    pub is_bad_input: bool,
    /// The instruction at fault, if SPIR-V was refused for one.
    pub span: Span,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        let (quotes, paths) = (Vec::new(), Vec::new());
        Self {
            shown: message.clone(),
            message,
            quotes,
            paths,
            is_bad_input: true,
            span: Span::UNDEFINED,
        }
    }

    pub(crate) fn could_not_run(message: String) -> Self {
        Self { is_bad_input: false, ..Self::new(message) }
    }
}

impl From<Error> for lantern_verdict::Error {
    fn from(error: Error) -> Self {
        let new = if error.is_bad_input { Self::bad_input } else { Self::could_not_run };
        Self { place: error.quotes.first().map(|(at, _)| Box::new(at.clone())), ..new(error.shown) }
    }
}

/// Something wrong at some places: of the user's files or, as `Problem<Span>`, of what naga read.
#[derive(Debug)]
pub(crate) struct Problem<At = Place> {
    pub message: String,
    /// The most telling one first.
    pub labels: Vec<(At, String)>,
    pub notes: Vec<String>,
}

impl<At> Problem<At> {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), labels: Vec::new(), notes: Vec::new() }
    }

    pub(crate) fn at(place: At, message: impl Into<String>) -> Self {
        Self { labels: vec![(place, String::new())], ..Self::new(message) }
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}

impl From<naga::front::wgsl::ParseError> for Problem<Span> {
    fn from(error: naga::front::wgsl::ParseError) -> Self {
        Self {
            message: error.message().into(),
            labels: error.labels().map(|(span, label)| (span, label.into())).collect(),
            notes: error.notes().map(Into::into).collect(),
        }
    }
}
