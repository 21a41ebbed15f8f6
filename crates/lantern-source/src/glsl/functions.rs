//! The functions that a GLSL text defines.

use std::collections::HashSet;
use std::ops::Range;

use super::declarations::globals;
use super::text::{code, directive};
use crate::spirv::SUFFIX;
use crate::token::{Token, Tokens, spelled};

/// A function with its body, as indices of tokens.
pub(super) struct Definition {
    pub name: usize,
    whole: Range<usize>,
}

pub(super) fn definitions(tokens: &[Token]) -> Vec<Definition> {
    let (is_code, mut definitions, mut at) = (code(tokens), Vec::new(), 1);
    while at < tokens.len() {
        let is_head =
            is_code[at] && is_code[at - 1] && tokens[at].is_name() && tokens.text(at + 1) == "(";
        let body = if is_head { tokens.after_group(at + 1) } else { at };
        if is_head && tokens[at - 1].is_name() && tokens.text(body) == "{" {
            let end = after_body(tokens, body);
            definitions.push(Definition { name: at, whole: at - 1..end });
            at = end;
        }
        at += 1;
    }
    definitions
}

/// The index after the body that opens at `open`. Each arm of an `#if` may open or close the same
/// brace, and a head that stands in one arm ends with that arm if another follows.
fn after_body(tokens: &[Token], open: usize) -> usize {
    let (mut at, mut depth, mut depths_at_ifs) = (open, 0, Vec::new());
    for line in tokens[open..].lines() {
        match (directive(line), depths_at_ifs.last()) {
            (Some("if" | "ifdef" | "ifndef"), _) => depths_at_ifs.push(depth),
            (Some("else" | "elif"), Some(&before)) => depth = before,
            (Some("else" | "elif"), None) => return at,
            (Some("endif"), _) => _ = depths_at_ifs.pop(),
            (Some(_), _) => {}
            (None, _) => {
                for (token, after) in line.iter().zip(at + 1..) {
                    depth += i32::from(token.text == "{") - i32::from(token.text == "}");
                    if depth == 0 {
                        return after;
                    }
                }
            }
        }
        at += line.len();
    }
    at
}

/// Blanks each function and constant that no chain of names leads to from `entry`. Tells if there
/// was one.
pub(super) fn drop_unreached(tokens: &mut [Token], entry: &[&str]) -> bool {
    let is_code = code(tokens);
    let functions = definitions(tokens).into_iter().map(|it| (vec![it.name], it.whole));
    let constants = globals(tokens).into_iter().filter(|it| it.has(tokens, "const"));
    let constants =
        constants.map(|it| (it.names.iter().map(|name| name.start).collect(), it.whole));
    let mut unreached: Vec<(Vec<_>, _)> = functions.chain(constants).collect();
    let mut is_outside = vec![true; tokens.len()];
    unreached.iter().for_each(|(_, whole)| is_outside[whole.clone()].fill(false));
    let outside = (0..tokens.len()).filter(|&at| is_outside[at] || !is_code[at]);
    let mut named: HashSet<_> =
        outside.map(|at| tokens.text(at)).chain(entry.iter().copied()).collect();
    while let Some(at) = (unreached.iter())
        .position(|(names, _)| names.iter().any(|&name| named.contains(tokens.text(name))))
    {
        named.extend(tokens[unreached.swap_remove(at).1].iter().map(Token::text));
    }
    for at in unreached.iter().flat_map(|(_, whole)| whole.clone()).filter(|&at| is_code[at]) {
        tokens[at].text.clear();
    }
    !unreached.is_empty()
}

/// A function that passes its parameters on to `definition`. glslang takes only a `const in`
/// parameter by value, and gives the global variables their values in `main`.
pub(super) fn wrapper(tokens: &[Token], definition: &Definition) -> String {
    let Definition { name, .. } = *definition;
    let list = &tokens[name + 2..tokens.after_group(name + 1) - 1];
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for parameter in list.split(|token| token.text == ",") {
        let head = parameter.split(|token| token.text == "[").next().unwrap_or_default();
        let [_, .., own_name] = head else { continue };
        let is_as_it_is = |it: &Token| matches!(it.text(), "const" | "out" | "inout");
        let qualifier = if parameter.iter().any(is_as_it_is) { "" } else { "const " };
        parameters.push(format!("{qualifier}{}", spelled(parameter)));
        arguments.push(own_name.text());
    }
    let (result, name) = (tokens.text(name - 1), tokens.text(name));
    let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
    let give = if result == "void" { "" } else { "return " };
    format!(
        "void main() {{}}\n{result} {name}{SUFFIX}({parameters}) {{ main(); {give}{name}({arguments}); }}"
    )
}
