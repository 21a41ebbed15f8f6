//! How deep calls and blocks may nest.
//!
//! The CPU and the drivers write every call out. Their stacks grow with the depth of the result, and
//! Mesa's memory with the square of it.

use lantern_ir::{Intrinsic, inner_blocks};
use naga::{Block, Module, Span, Statement};

use crate::Language;
use crate::error::Problem;

pub(crate) const MAX_CALL_DEPTH: usize = 64;
/// With every call written out.
pub(crate) const MAX_BLOCK_DEPTH: usize = 512;

pub(crate) fn too_deep_calls() -> String {
    format!("calls nest deeper than the limit of {MAX_CALL_DEPTH}")
}

pub(crate) fn too_deep_blocks() -> String {
    format!(
        "blocks nest deeper than the limit of {MAX_BLOCK_DEPTH}, with every call written out and \
         each `else if` as a level"
    )
}

#[derive(Clone, Copy, Default)]
struct Depth {
    calls: usize,
    blocks: usize,
}

pub(crate) fn check(module: &Module, language: Language) -> Result<(), Problem<Span>> {
    // A function comes after all that it calls. An intrinsic is no call of the user's.
    let mut functions = Vec::new();
    for (_, function) in module.functions.iter() {
        let depth = deepest(&function.body, 0, &functions)?;
        functions.push(Intrinsic::of(function).is_none().then_some(depth));
    }
    // In the other languages, an entry point is Lantern's own wrapper of the user's `main`.
    let mut own_entries = module.entry_points.iter().filter(|_| language == Language::Wgsl);
    own_entries.try_for_each(|point| deepest(&point.function.body, 0, &functions).map(drop))
}

/// The greatest depths within a block that is itself `level` deep in its function.
fn deepest(
    block: &Block,
    level: usize,
    functions: &[Option<Depth>],
) -> Result<Depth, Problem<Span>> {
    let mut most = Depth { calls: 0, blocks: level };
    let mut reach = |depth: Depth, span| {
        most = Depth { calls: most.calls.max(depth.calls), blocks: most.blocks.max(depth.blocks) };
        match most {
            _ if most.calls > MAX_CALL_DEPTH => Err(Problem::at(span, too_deep_calls())),
            _ if most.blocks > MAX_BLOCK_DEPTH => Err(Problem::at(span, too_deep_blocks())),
            _ => Ok(()),
        }
    };
    for (statement, &span) in block.span_iter() {
        if let Statement::Call { function, .. } = statement
            && let Some(Some(callee)) = functions.get(function.index())
        {
            reach(Depth { calls: callee.calls + 1, blocks: level + callee.blocks }, span)?;
        }
        for inner in inner_blocks(statement) {
            reach(Depth { calls: 0, blocks: level + 1 }, span)?;
            reach(deepest(inner, level + 1, functions)?, span)?;
        }
    }
    Ok(most)
}
