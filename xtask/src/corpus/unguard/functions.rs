//! The functions of a file, and which of them some code reaches.

use std::collections::BTreeSet;

use super::tokens::{Span, Tokens, is_name};

pub(super) struct Function<'a> {
    pub name: &'a str,
    pub body: Span,
}

pub(super) fn functions<'a>(tokens: &Tokens<'a>) -> Vec<Function<'a>> {
    let defined_at = |index: usize| {
        let (before, name) = (tokens.before(index), tokens.at(index));
        let is_keyword = matches!(name, "if" | "for" | "while" | "switch");
        let is_header =
            is_name(name) && is_name(before) && !is_keyword && tokens.at(index + 1) == "(";
        let after = is_header.then(|| tokens.closing(index + 1) + 1)?;
        let open = match before {
            "fn" => tokens.level(after).find(|&index| tokens.at(index) == "{")?,
            // In WGSL, these may have a call between them and their block.
            "if" | "while" | "switch" => return None,
            _ => Some(after).filter(|&index| tokens.at(index) == "{")?,
        };
        Some(Function { name, body: open..tokens.closing(open) + 1 })
    };
    (0..tokens.len()).filter_map(defined_at).collect()
}

/// The names that are called in a span.
pub(super) fn calls<'a>(tokens: &Tokens<'a>, span: &Span) -> Vec<&'a str> {
    let called = span.clone().filter(|&index| tokens.at(index + 1) == "(");
    called.map(|index| tokens.at(index)).filter(|word| is_name(word)).collect()
}

/// `roots`, and every name that they call, however indirectly.
pub(super) fn reached<'a>(
    tokens: &Tokens<'a>,
    functions: &[Function<'a>],
    mut roots: Vec<&'a str>,
) -> BTreeSet<&'a str> {
    let mut reached = BTreeSet::new();
    while let Some(name) = roots.pop() {
        if reached.insert(name) {
            let overloads = functions.iter().filter(|function| function.name == name);
            roots.extend(overloads.flat_map(|function| calls(tokens, &function.body)));
        }
    }
    reached
}

/// The names of the functions that `entry` may run. `macros` is text that may stand for a call.
pub(super) fn of_entry(text: &str, entry: &str, macros: &str) -> BTreeSet<String> {
    let tokens = Tokens::new(text);
    let functions = functions(&tokens);
    // An entry in an included file may call any of them.
    if functions.iter().all(|function| function.name != entry) {
        return functions.iter().map(|function| function.name.into()).collect();
    }
    let macros = tokens.directives.iter().copied().chain([macros]);
    let named = macros.flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let roots = named.chain([entry]).collect();
    reached(&tokens, &functions, roots).into_iter().map(String::from).collect()
}
