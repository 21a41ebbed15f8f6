//! From a user's files and a `call` to WGSL that can take the place of one term.

mod call;
mod isolate;
mod sources;
mod unit;

use std::path::PathBuf;
use std::thread;

use lantern_gpu::{OwnTerm, Term};

use self::call::Call;
use self::unit::Unit;
use crate::signature::Signature;

const LEAST_STACK: usize = 16 << 20;
const STACK_PER_BYTE: usize = 256;

/// A case's `[shader]` table.
#[derive(Clone, Debug)]
pub struct Request {
    /// Which term the function replaces.
    pub term: Term,
    /// Where the user's WGSL comes from.
    pub sources: Sources,
    /// WGSL placed before it. A value declared here replaces a binding or an override of that name.
    pub prelude: String,
    /// An expression over the term's names.
    pub call: String,
}

/// Where a user's WGSL comes from.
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
    /// The user's WGSL is at fault. The text quotes it, under its file, line and column.
    #[error("{0}")]
    Wgsl(String),
    /// The command was stopped.
    #[error("`{program}` did not finish within {seconds} s")]
    TimedOut {
        /// The first argument.
        program: String,
        /// How long it had.
        seconds: u64,
    },
}

/// Links the user's function. The result holds only what `call` needs, under names of its own.
///
/// # Errors
///
/// If the sources cannot be had, any WGSL is invalid, `call` gives the wrong type, or it needs
/// something that only the user's engine could provide.
pub fn link(request: &Request) -> Result<OwnTerm, Error> {
    let unit = Unit::new(&request.prelude, sources::read(&request.sources)?);
    // naga recurses once for each link of a chain such as `a + b + …` or `else if`.
    let stack = LEAST_STACK + STACK_PER_BYTE * (unit.wgsl.len() + request.call.len());
    thread::scope(|scope| {
        let linking = thread::Builder::new().stack_size(stack);
        let linking =
            linking.spawn_scoped(scope, || link_unit(request, &unit)).map_err(|cause| {
                Error::Case {
                    part: Part::Sources,
                    message: format!("cannot compile this much WGSL: {cause}"),
                }
            })?;
        linking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn link_unit(request: &Request, unit: &Unit) -> Result<OwnTerm, Error> {
    unit.check()?;
    let signature = Signature::of(request.term);
    let call = Call::new(unit, &signature, &request.call);
    call.check()?;
    let wgsl = isolate::isolate(unit, call.module()?)?;
    Ok(OwnTerm { term: request.term, wgsl: wgsl + signature.adaptor })
}
