//! Marks where a loop declares a variable without a value, which SPIR-V does not record.

use std::collections::HashMap;

use super::syntax::{Declaration, Item};
use super::token::{Token, Tokens};
use crate::spirv::UNSET;

/// Follows each such `float t;` with `{ t; int t_unset = 0; }`. glslang makes a variable where it is
/// first named, so the second comes right after the first, and its store marks the place.
pub(super) fn with_resets(item: &[Token]) -> Item {
    let item = with_plain_heads(item);
    let (mut resets, mut loop_end) = (HashMap::new(), 0);
    for at in 0..item.len() {
        match item.text(at) {
            "for" | "while" | "do" => loop_end = loop_end.max(after_statement(&item, at)),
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
    let with_reset = |(at, token): (usize, Token)| {
        let reset = token.beside(resets.get(&at).map_or("", String::as_str));
        std::iter::once(token).chain(reset)
    };
    item.into_iter().enumerate().flat_map(with_reset).collect()
}

/// Turns `for (float t; …) …` into `{ float t; for (; …) … }`, so that a mark can follow the declaration.
fn with_plain_heads(item: &[Token]) -> Item {
    let mut item = item.to_vec();
    for at in (0..item.len()).rev() {
        let head = (at + 2).min(item.len());
        let length =
            (item.text(at) == "for").then(|| item[head..].iter().position(|it| it.text == ";"));
        let Some(length) = length.flatten() else { continue };
        if Declaration::of(&item[head..head + length]).is_some_and(|it| !reset(&it).is_empty()) {
            let (end, own) = (after_statement(&item, at), item[at].clone());
            item.splice(end..end, own.beside("}"));
            item[at..head + length].rotate_left(2);
            item.splice(at + length..at + length, own.beside(";"));
            item.splice(at..at, own.beside("{"));
        }
    }
    item
}

/// The index after the statement that begins at `at`.
fn after_statement(tokens: &[Token], at: usize) -> usize {
    match tokens.text(at) {
        "{" => tokens.after(at),
        "for" | "while" | "switch" => after_statement(tokens, tokens.after(at + 1)),
        "do" => after_statement(tokens, after_statement(tokens, at + 1)),
        "if" => match after_statement(tokens, tokens.after(at + 1)) {
            end if tokens.text(end) == "else" => after_statement(tokens, end + 1),
            end => end,
        },
        _ => {
            let rest = tokens.get(at..).unwrap_or_default();
            rest.outer().find(|&it| rest.text(it) == ";").map_or(tokens.len(), |it| at + it + 1)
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
