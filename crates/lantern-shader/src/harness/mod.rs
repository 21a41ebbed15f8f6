//! What is put around the user's code so that an adapter can run it.
//!
//! The additions have no spans, so no mutant edits them and no message points at them.

pub(crate) mod calls;
pub(crate) mod elements;
pub(crate) mod precise;
pub(crate) mod targets;
pub(crate) mod varyings;

use naga::{Function, Handle, Module, Span};

/// Makes a plain function of an entry point's.
pub(crate) fn demote(module: &mut Module, mut function: Function) -> Handle<Function> {
    function.arguments.iter_mut().for_each(|argument| argument.binding = None);
    function.result.iter_mut().for_each(|result| result.binding = None);
    module.functions.append(function, Span::UNDEFINED)
}
