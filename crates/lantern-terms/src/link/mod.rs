//! From a user's files and a `call` to a function that can take the place of one term.

mod call;
mod isolate;

use std::collections::BTreeMap;
use std::path::PathBuf;

use lantern_gpu::{OwnTerm, Term};
use lantern_source::{File, PRELUDE, Shader, with_deep_stack};
use naga::valid::ModuleInfo;
use naga::{Function, Handle, Module};

use self::call::Call;
pub use self::call::FILE as CALL;
use crate::signature::Signature;

/// A case's `[shader]` table.
#[derive(Clone, Debug)]
pub struct Request {
    /// Which term the function replaces.
    pub term: Term,
    /// Where the user's source comes from.
    pub sources: Sources,
    /// Text placed before it. A value declared here replaces a binding or an override of that name.
    pub prelude: String,
    /// Preprocessor values, as source text.
    pub defines: BTreeMap<String, String>,
    /// More folders in which imports are found.
    pub include: Vec<PathBuf>,
    /// An expression over the term's names.
    pub call: String,
}

/// Where a user's source comes from.
#[derive(Clone, Debug)]
pub enum Sources {
    /// Files, joined in this order. There may be none, if the prelude or the call says it all.
    Files(Vec<PathBuf>),
    /// What a program prints. No shell reads its arguments.
    Command {
        /// The program, then its arguments.
        arguments: Vec<String>,
        /// Where it runs, and where a relative path to it starts.
        folder: PathBuf,
    },
}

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
#[non_exhaustive]
pub enum Error {
    /// The case is at fault, and the caller knows the line.
    #[error("{message}")]
    Case {
        /// Which key.
        part: Part,
        /// What is wrong with it.
        message: String,
    },
    /// The user's source is at fault.
    #[error("{0}")]
    Wgsl(Box<lantern_source::Error>),
    /// A program took too long, or is not installed.
    #[error("{0}")]
    CouldNotRun(String),
}

/// A `call` as a function of its own, whose parameters are the term's names.
#[derive(Clone, Debug)]
pub struct Linked {
    /// Leads from the spans of `module` to the user's lines.
    pub shader: Shader,
    /// Only what the call needs, with no override and no binding.
    pub module: Module,
    /// What naga's validator found out about it.
    pub info: ModuleInfo,
    /// The call.
    pub function: Handle<Function>,
    term: Term,
}

/// Reads the user's function, in any language that is text.
///
/// # Errors
///
/// If the sources cannot be had, what `call` reaches is invalid, `call` gives the wrong type, or it
/// needs something that only the user's engine could provide.
pub fn load(request: &Request) -> Result<Linked, Error> {
    let files = match &request.sources {
        Sources::Files(paths) => paths.iter().map(|path| File::read(path)).collect(),
        Sources::Command { arguments, folder } => {
            File::from_command(arguments, folder).map(|it| vec![it])
        }
    };
    let Request { prelude, defines, include, .. } = request.clone();
    let source = lantern_source::Request { files: files?, prelude, defines, include, entry: None };
    let shader = Call::new(source, &Signature::of(request.term), &request.call).load()?;
    let (module, info, function) = deep(&shader, || isolate::isolate(&shader))?;
    Ok(Linked { shader, module, info, function, term: request.term })
}

/// The user's function as WGSL for Lantern's passes.
///
/// # Errors
///
/// As [`load`] and [`Linked::own_term`].
pub fn link(request: &Request) -> Result<OwnTerm, Error> {
    load(request)?.own_term()
}

impl Linked {
    /// The WGSL that takes the term's place, under names of its own.
    ///
    /// # Errors
    ///
    /// If WGSL cannot say it.
    pub fn own_term(&self) -> Result<OwnTerm, Error> {
        let wgsl = deep(&self.shader, || isolate::write(self.module.clone()))?;
        Ok(OwnTerm { term: self.term, wgsl: wgsl + Signature::of(self.term).adaptor })
    }
}

fn deep<T: Send>(
    shader: &Shader,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    with_deep_stack(shader.files().iter().map(|file| file.text().len()).sum(), work)?
}

impl From<lantern_source::Error> for Error {
    /// Blames the case's key, unless it points into the user's own files.
    fn from(error: lantern_source::Error) -> Self {
        let part = match error.quotes() {
            _ if !error.is_bad_input() => return Self::CouldNotRun(error.to_string()),
            [] => Part::Sources,
            quotes if quotes.iter().all(|(at, _)| at.file == PRELUDE) => Part::Prelude,
            _ => return Self::Wgsl(error.into()),
        };
        Self::Case { part, message: error.message().into() }
    }
}
