//! What is put around the user's code so that an adapter can run it.
//!
//! The additions have no spans, so no mutant edits them and no message points at them.

pub(crate) mod calls;
pub(crate) mod elements;
mod lookups;
pub(crate) mod point_coord;
pub(crate) mod precise;
pub(crate) mod targets;
pub(crate) mod varyings;

use std::collections::HashMap;

use lantern_ir::{Value, inner_blocks_mut};
use naga::{Block, Function, Handle, Module, Range, Span, Statement};

/// Makes a plain function of an entry point's.
pub(crate) fn demote(module: &mut Module, mut function: Function) -> Handle<Function> {
    function.arguments.iter_mut().for_each(|argument| argument.binding = None);
    function.result.iter_mut().for_each(|result| result.binding = None);
    module.functions.append(function, Span::UNDEFINED)
}

/// Puts other statements where each of some expressions is evaluated.
fn replace_evaluations(block: &mut Block, replacements: &mut HashMap<Value, Block>) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        for inner in inner_blocks_mut(&mut statement) {
            replace_evaluations(inner, replacements);
        }
        let Statement::Emit(range) = statement else {
            block.push(statement, span);
            continue;
        };
        for value in range {
            match replacements.remove(&value) {
                Some(statements) => block.extend_block(statements),
                None => block.push(Statement::Emit(Range::new_from_bounds(value, value)), span),
            }
        }
    }
}
