//! Marks where a loop declares a variable without a value, which SPIR-V does not record.

use std::collections::{HashMap, HashSet};

use super::declarations::{Declaration, within};
use super::text::{code, directive};
use crate::spirv::UNSET;
use crate::token::{Gap, Token, Tokens, replacement, spelled};

/// Follows each such `float t;` with `{ float t_unset; t = t_unset; }`.
pub(super) fn with_resets(tokens: &[Token]) -> Vec<Token> {
    let is_code = code(tokens);
    let macros = tokens.lines().filter(|line| directive(line) == Some("define"));
    // These may stand before a name and not be its type.
    let others: HashSet<_> =
        macros.map(|line| line.text(2)).chain(["return", "else", "do"]).collect();
    let (mut resets, mut loop_end) = (HashMap::new(), 0);
    for at in (0..tokens.len()).filter(|&at| is_code[at]) {
        match tokens.text(at) {
            "for" | "while" => {
                loop_end = loop_end.max(after_body(tokens, tokens.after_group(at + 1)));
            }
            "do" => loop_end = loop_end.max(after_body(tokens, at + 1)),
            "{" if at < loop_end && tokens.text(at.wrapping_sub(2)) != "struct" => {
                let declared =
                    within(tokens, &is_code, at + 1..tokens.after_group(at) - 1).into_iter();
                let is_plain = |it: &Declaration| {
                    it.ty == it.whole.start
                        && tokens[it.ty].is_name()
                        && !others.contains(tokens.text(it.ty))
                };
                resets.extend(
                    declared.filter(is_plain).map(|it| (it.whole.end - 1, reset(tokens, &it))),
                );
            }
            _ => {}
        }
    }
    let with_reset = |(at, token): (usize, &Token)| {
        let text = resets.get(&at).map_or("", String::as_str);
        let reset = replacement(text, &Token { text: String::new(), gap: Gap::Space, ..*token });
        std::iter::once(token.clone()).chain(reset)
    };
    tokens.iter().enumerate().flat_map(with_reset).collect()
}

/// The index after the first block or `;` from `at` on.
fn after_body(tokens: &[Token], mut at: usize) -> usize {
    while at < tokens.len() && !matches!(tokens.text(at), "{" | ";") {
        at = tokens.after_group(at);
    }
    tokens.after_group(at)
}

fn reset(tokens: &[Token], declaration: &Declaration) -> String {
    let ty = spelled(&tokens[declaration.ty..declaration.names[0].start]);
    let unset = declaration.names.iter().filter(|name| tokens.text(name.end) != "=");
    let resets = unset.map(|name| {
        let (own, lengths) = (tokens.text(name.start), spelled(&tokens[name.start + 1..name.end]));
        format!("{{ {ty} {own}{UNSET}{lengths}; {own} = {own}{UNSET}; }}")
    });
    resets.collect::<Vec<_>>().join(" ")
}
