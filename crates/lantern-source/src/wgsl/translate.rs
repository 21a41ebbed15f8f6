//! WESL's conditional translation: `@if`, `@elif` and `@else` keep or drop what they stand before.
//!
//! That is a parameter or a member, which ends at a comma; or else an import, a declaration, a
//! statement, a clause or a block, whose first word tells where it ends.
//!
//! A block under a condition is no scope: what it declares is seen after it. That is the rule of the
//! `wesl` crate since 0.4.2. Where it would declare a name twice, the shader is one for a linker that
//! keeps the braces, and they are kept.

use std::collections::HashSet;

use super::Defines;
use super::condition::holds;
use super::declaration::{after_modifier, declared_name};
use crate::error::Problem;
use crate::token::{Token, Tokens};

/// What the innermost open bracket holds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Contents {
    #[default]
    Declarations,
    Statements,
    /// Parameters or members.
    List,
}

#[derive(Default)]
struct Level<'a> {
    contents: Contents,
    /// Whether the last chain of conditions at this level has kept something.
    is_settled: Option<bool>,
    /// Whether it is a block under a condition.
    is_conditional: bool,
    /// What it declares, with the conditional blocks in it.
    names: Vec<&'a str>,
    /// The braces of those blocks, and its own if it is one.
    braces: Vec<usize>,
}

pub(super) fn translate(tokens: Vec<Token>, defines: &Defines) -> Result<Vec<Token>, Problem> {
    let dropped = dropped(&tokens, defines)?;
    Ok(tokens
        .into_iter()
        .zip(dropped)
        .filter_map(|(it, is_dropped)| (!is_dropped).then_some(it))
        .collect())
}

/// For each token, whether it is left out.
fn dropped(tokens: &[Token], defines: &Defines) -> Result<Vec<bool>, Problem> {
    let (mut level, mut outer) = (Level::default(), Vec::<Level>::new());
    let (mut dropped, mut parameters) = (vec![false; tokens.len()], Vec::new());
    let (mut at, mut conditional_node) = (0, None);
    while at < tokens.len() {
        let opened = match tokens.text(at) {
            "@" => {
                let (start, mut is_kept, mut is_conditional) = (at, true, false);
                while tokens.text(at) == "@" {
                    let attribute = at..after_attribute(tokens, at);
                    at = attribute.end;
                    if let Some(holds) = decide(&tokens[attribute.clone()], &mut level, defines)? {
                        (is_kept, is_conditional) = (is_kept && holds, true);
                        dropped[attribute].fill(true);
                    }
                }
                if !is_kept {
                    at = after_node(tokens, after_modifier(tokens, at), level.contents);
                    dropped[start..at].fill(true);
                } else if is_conditional && tokens.text(at) == "{" {
                    conditional_node = Some(at);
                    dropped[start..at].fill(true);
                }
                continue;
            }
            "(" => Some(Level { contents: Contents::List, ..Level::default() }),
            "{" if conditional_node == Some(at) => Some(Level {
                contents: level.contents,
                is_conditional: true,
                braces: vec![at],
                ..Level::default()
            }),
            "{" if tokens.text(at.wrapping_sub(2)) == "struct" => {
                Some(Level { contents: Contents::List, ..Level::default() })
            }
            "{" => {
                let names = std::mem::take(&mut parameters);
                Some(Level { contents: Contents::Statements, names, ..Level::default() })
            }
            ")" | "}" => {
                let closed = outer.pop().map(|next| std::mem::replace(&mut level, next));
                match closed {
                    Some(closed) if closed.is_conditional => {
                        level.names.extend(closed.names);
                        level.braces.extend(closed.braces.into_iter().chain([at]));
                    }
                    Some(closed) if closed.contents == Contents::List => {
                        let is_signature =
                            tokens.text(at) == ")" && level.contents == Contents::Declarations;
                        parameters.extend(closed.names.into_iter().filter(|_| is_signature));
                    }
                    Some(closed) if are_distinct(&closed.names) => {
                        closed.braces.iter().for_each(|&brace| dropped[brace] = true);
                    }
                    _ => {}
                }
                None
            }
            _ => {
                let is_parameter = level.contents == Contents::List && tokens.text(at + 1) == ":";
                let name = declared_name(tokens, at).or(is_parameter.then_some(at));
                level.names.extend(name.map(|name| tokens.text(name)));
                None
            }
        };
        outer.extend(opened.map(|inner| std::mem::replace(&mut level, inner)));
        at += 1;
    }
    outer.first().unwrap_or(&level).braces.iter().for_each(|&brace| dropped[brace] = true);
    Ok(dropped)
}

fn are_distinct(names: &[&str]) -> bool {
    let mut seen = HashSet::new();
    names.iter().all(|name| seen.insert(name))
}

/// The index after the attribute whose `@` is at `at`.
pub(super) fn after_attribute(tokens: &[Token], at: usize) -> usize {
    match tokens.text(at + 2) == "(" && tokens.text(at + 1) != "else" {
        true => tokens.after_group(at + 2),
        false => tokens.len().min(at + 2),
    }
}

/// Whether a conditional attribute keeps its node. Any other attribute decides nothing.
fn decide(
    attribute: &[Token],
    level: &mut Level,
    defines: &Defines,
) -> Result<Option<bool>, Problem> {
    let word @ ("if" | "elif" | "else") = attribute.text(1) else { return Ok(None) };
    let place = attribute[0].place.until(attribute[1].place);
    let is_settled =
        word != "if" && level.is_settled.ok_or_else(|| Problem::at(place, "this has no `@if`"))?;
    let is_kept = !is_settled && (word == "else" || holds(&attribute[2..], defines, place)?);
    level.is_settled = (word != "else").then_some(is_settled || is_kept);
    Ok(Some(is_kept))
}

/// The index after the node that starts at `start`.
fn after_node(tokens: &[Token], start: usize, contents: Contents) -> usize {
    let (last, nests): (&str, &[&str]) = match tokens.text(start) {
        _ if contents == Contents::List => (",", &["(", "<"]),
        "{" | "fn" | "struct" | "if" | "for" | "while" | "loop" | "continuing" | "switch"
        | "case" | "default" => ("{", &["("]),
        _ => (";", &["(", "{"]),
    };
    let mut at = start;
    loop {
        match tokens.text(at) {
            "" | ")" | "}" => return at,
            word if word == last => {
                at = tokens.after_group(at);
                if last != "{" || tokens.text(at) != "else" {
                    return at;
                }
            }
            word if nests.contains(&word) => at = tokens.after_group(at),
            _ => at += 1,
        }
    }
}
