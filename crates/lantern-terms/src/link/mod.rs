//! From a user's files and a `call` to a function that can take the place of one term.

mod call;
mod isolate;

use lantern_gpu::{OwnTerm, Term};
use lantern_source::{PRELUDE, Request, Shader, with_deep_stack};

use self::call::Call;
pub use self::call::FILE as CALL;
pub(crate) use self::call::FUNCTION;
use crate::signature::Signature;

/// A key of the `[shader]` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// `files` or `command`.
    Sources,
    /// `prelude`.
    Prelude,
    /// `call`.
    Call,
}

/// Why a function was not linked.
#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    /// The case is at fault, and the caller knows the line.
    #[error("{message}")]
    Case {
        /// Which key.
        part: Part,
        /// What is wrong with it.
        message: String,
    },
    /// It points at the user's own source, or no input is at fault.
    #[error("{0}")]
    Source(Box<lantern_source::Error>),
}

/// A `call` as a function of its own, whose parameters are the term's names.
#[derive(Clone, Debug)]
pub struct Linked {
    /// The function, in the user's own source.
    pub shader: Shader,
    /// The same as WGSL that takes the term's place, under names of its own.
    pub own: OwnTerm,
}

/// Makes a function of `call`, an expression over the names of `term` and those in `source`.
///
/// # Errors
///
/// If what `call` reaches is invalid, it gives the wrong type, or it needs something that only the
/// user's engine could provide.
pub fn link(term: Term, source: Request, call: &str) -> Result<Linked, LinkError> {
    let signature = Signature::of(term);
    let shader = Call::new(source, &signature, call).load()?;
    let bytes = shader.files().iter().map(|file| file.text().len()).sum();
    let wgsl = with_deep_stack(bytes, || isolate::isolate(&shader).and_then(isolate::write))??;
    Ok(Linked { shader, own: OwnTerm { term, wgsl: wgsl + signature.adaptor } })
}

impl From<lantern_source::Error> for LinkError {
    /// Blames the case's key, unless it points into the user's own files.
    fn from(error: lantern_source::Error) -> Self {
        let part = match &error.quotes[..] {
            _ if !error.is_bad_input => return Self::Source(error.into()),
            [] => Part::Sources,
            quotes if quotes.iter().all(|(at, _)| at.file == PRELUDE) => Part::Prelude,
            _ => return Self::Source(error.into()),
        };
        Self::Case { part, message: error.message }
    }
}
