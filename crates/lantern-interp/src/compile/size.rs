//! How large a shader may be with its calls written out.

use lantern_ir::inner_blocks;
use naga::{Block, Function, Module, Statement};

use crate::Error;

const MOST_OPERATIONS: usize = 1 << 21;

pub(super) fn check(operations: usize) -> Result<(), Error> {
    match operations <= MOST_OPERATIONS {
        true => Ok(()),
        false => Err(Error::new(format!(
            "with its calls written out, the shader passes the limit of {MOST_OPERATIONS} operations"
        ))),
    }
}

/// The expressions and statements that compiling `entry` goes through. Counting them writes out nothing.
pub(super) fn written_out(module: &Module, entry: &Function) -> usize {
    // A function comes after all that it calls.
    let mut sizes = Vec::new();
    for (_, function) in module.functions.iter() {
        sizes.push(of_function(function, &sizes));
    }
    of_function(entry, &sizes)
}

fn of_function(function: &Function, sizes: &[usize]) -> usize {
    of_block(&function.body, sizes).saturating_add(function.expressions.len())
}

fn of_block(block: &Block, sizes: &[usize]) -> usize {
    let of_statement = |statement: &Statement| match statement {
        Statement::Emit(_) => 0,
        Statement::Call { function, .. } => sizes[function.index()].saturating_add(1),
        _ => (inner_blocks(statement).into_iter())
            .fold(1, |size: usize, inner| size.saturating_add(of_block(inner, sizes))),
    };
    block.iter().map(of_statement).fold(0, usize::saturating_add)
}
