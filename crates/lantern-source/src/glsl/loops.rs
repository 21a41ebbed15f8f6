//! Marks where a loop declares a variable without a value, which SPIR-V does not record.

use std::collections::HashMap;

use super::syntax::{Declaration, Item};
use super::token::{Token, Tokens, is_among};
use crate::spirv::UNSET;

/// Follows each such `float t;` with `{ t; int t_unset = 0; }`. glslang makes a variable where it is
/// first named, so the second comes right after the first, and its store marks the place.
pub(super) fn with_resets(item: &[Token]) -> Item {
    let (mut resets, mut loop_end) = (HashMap::new(), 0);
    for at in 0..item.len() {
        match item.text(at) {
            "for" | "while" => loop_end = loop_end.max(after_body(item, item.after(at + 1))),
            "do" => loop_end = loop_end.max(after_body(item, at + 1)),
            "{" if at < loop_end && !item[at.saturating_sub(2)..at].has("struct") => {
                let (block, mut start) = (&item[at + 1..item.after(at) - 1], 0);
                for end in block.outer() {
                    let statement = &block[start.min(end)..end];
                    match block.text(end) {
                        ";" if only_qualifies(statement) => {}
                        ";" => {
                            let text = Declaration::of(statement).map(|it| reset(&it));
                            resets.extend(text.map(|text| (at + 1 + end, text)));
                        }
                        // What begins with a declaration goes on to its `;`.
                        "{" | ":"
                            if !statement.has("struct") && Declaration::of(statement).is_none() => {
                        }
                        _ => continue,
                    }
                    start = block.after(end);
                }
            }
            _ => {}
        }
    }
    let with_reset = |(at, token): (usize, &Token)| {
        let reset = token.beside(resets.get(&at).map_or("", String::as_str));
        std::iter::once(token.clone()).chain(reset)
    };
    item.iter().enumerate().flat_map(with_reset).collect()
}

/// The index after the first block or `;` from `at` on that no `else` follows.
fn after_body(tokens: &[Token], mut at: usize) -> usize {
    loop {
        let is_end = is_among(tokens.text(at), "{ ;");
        at = tokens.after(at);
        if at == tokens.len() || is_end && tokens.text(at) != "else" {
            return at;
        }
    }
}

/// As `precise x, y` does, which declares nothing.
fn only_qualifies(statement: &[Token]) -> bool {
    statement.text(0) == "precise" && (statement.len() == 2 || statement.text(2) == ",")
}

fn reset(declaration: &Declaration) -> String {
    let unset = declaration.variables.iter().filter(|variable| variable.value().is_none());
    unset.map(|variable| format!("{{ {0}; int {0}{UNSET} = 0; }}", variable.name().text)).collect()
}
