//! Reads a shader as an engine keeps it into a naga module, whose spans lead back to the user's own
//! files and lines.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod command;
mod error;
mod file;
mod glsl;
mod language;
mod library;
mod listing;
mod map;
mod nesting;
mod quote;
mod shader;
mod spirv;
mod template;
mod token;
mod wgsl;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::thread;

pub use codespan_reporting::diagnostic::Severity;
// Within this crate, a `Place` is a range of bytes.
use lantern_verdict::Place as Location;

pub use crate::spirv::{COLUMN, COMPONENT, Given, MISSING_RESULT, OPEN_WORKGROUP_SIZE, Slot};
pub use error::Error;
pub use file::File;
pub use glsl::{Portability, fetch_glslang};
pub use language::{Language, is_shader};
pub use library::MAX_FILES;
pub use quote::quote;
pub use shader::{Shader, Uniform, Varying};
pub use token::{Token, tokens};

/// What messages call a request's prelude.
pub const PRELUDE: &str = "prelude";

/// What to load.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Joined in this order. Imports are found from each one's own folder.
    pub files: Vec<File>,
    /// Text placed before them. In WGSL, a value declared here replaces a binding or an override
    /// of that name.
    pub prelude: String,
    /// Preprocessor values, as source text. One that is `false` is not defined.
    pub defines: BTreeMap<String, String>,
    /// More folders in which imports are found.
    pub include: Vec<PathBuf>,
    /// The entry point or plain function that is wanted. With none, every entry point is.
    pub entry: Option<String>,
}

impl Request {
    /// By the first file whose name tells. What a command prints is GLSL if it has a `#version`.
    pub fn language(&self) -> Language {
        Language::of(&self.files)
    }

    fn spirv(&self) -> Result<Option<&[u32]>, Error> {
        self.files.iter().try_for_each(language::refuse_foreign)?;
        let words = self.files.iter().find_map(File::spirv);
        match words.is_some() && (self.files.len() > 1 || !self.prelude.is_empty()) {
            true => Err(Error::new("SPIR-V cannot be joined with other files or with a prelude")),
            false => Ok(words),
        }
    }
}

/// Loads the request's entry, and all that it reaches.
///
/// # Errors
///
/// If there is no such entry, or the code that it reaches is invalid or has a name or an import
/// that cannot be resolved.
pub fn load(request: &Request) -> Result<Shader, Error> {
    match (request.spirv()?, request.language()) {
        (Some(words), _) => spirv::load(request, words),
        (None, Language::Glsl) => glsl::load(request),
        (None, _) => wgsl::load(request),
    }
}

/// The names of the entry points, in the order of the source.
///
/// # Errors
///
/// If the source is too broken to tell. One that is listed may still fail to [`load`].
pub fn entry_points(request: &Request) -> Result<Vec<String>, Error> {
    match (request.spirv()?, request.language()) {
        (Some(words), _) => spirv::entry_points(request, words),
        (None, Language::Glsl) => glsl::entry_points(request),
        (None, _) => wgsl::entry_points(request),
    }
}

/// Does `work` on a stack that is deep enough for naga to handle `bytes` of source. It recurses
/// once for each link of a chain such as `a + b + …` or `else if`.
///
/// # Errors
///
/// If the system will not give so large a stack.
pub fn with_deep_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    const LEAST_STACK: usize = 16 << 20;
    const STACK_PER_BYTE: usize = 256;
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(LEAST_STACK + STACK_PER_BYTE * bytes);
        let working = builder
            .spawn_scoped(scope, work)
            .map_err(|cause| Error::new(format!("cannot compile this much source: {cause}")))?;
        Ok(working.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
