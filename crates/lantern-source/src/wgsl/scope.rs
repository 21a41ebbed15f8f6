//! Finds the names in a declaration that refer to something outside it.

use std::ops::Range;

use super::declaration::declared_name;
use super::translate::after_attribute;
use crate::map::Place;
use crate::token::{Token, Tokens};

/// Attributes whose arguments are words of their own, and not expressions.
const ATTRIBUTES_OF_WORDS: [&str; 4] = ["builtin", "diagnostic", "early_depth_test", "interpolate"];

#[derive(Default)]
struct Scope<'a> {
    names: Vec<&'a str>,
    /// The header of a function or of a `for`, which ends with the block after it.
    is_header: bool,
}

/// The index after the name, or the path such as `a::b`, that starts at `start`.
pub(super) fn after_path(tokens: &[Token], start: usize) -> usize {
    let mut at = start + 1;
    while tokens.text(at) == "::" && tokens.get(at + 1).is_some_and(Token::is_name) {
        at += 2;
    }
    at
}

/// The tokens of each name or path, but for those of members and attributes.
pub(super) fn paths(tokens: &[Token]) -> impl Iterator<Item = Range<usize>> {
    let begins = |&at: &usize| {
        (tokens[at].is_name() || tokens[at].unquoted().is_some())
            && !matches!(tokens.text(at.wrapping_sub(1)), "." | "@" | "::")
    };
    (0..tokens.len()).filter(begins).map(|at| at..after_path(tokens, at))
}

/// The names in a path, and the place of all of it.
pub(super) fn segments(path: &[Token]) -> (Vec<String>, Place) {
    let names = path.iter().step_by(2).map(|token| token.text.clone());
    (names.collect(), path[0].place.until(path[path.len() - 1].place))
}

/// The tokens of each name or path that no parameter or local value hides.
pub(super) fn references(tokens: &[Token]) -> Vec<Range<usize>> {
    let (mut references, mut scopes) = (Vec::new(), Vec::<Scope>::new());
    // A local value is in scope only after its statement, and a parameter only in the body.
    let mut pending = Vec::new();
    let (mut at, mut in_selectors) = (0, false);
    while let Some(token) = tokens.get(at) {
        let mut next = at + 1;
        match token.text() {
            "@" if ATTRIBUTES_OF_WORDS.contains(&tokens.text(next)) => {
                next = after_attribute(tokens, at);
            }
            "@" => next += 1,
            "." if tokens.get(next).is_some_and(Token::is_name) => next += 1,
            "case" => in_selectors = true,
            "for" => scopes.push(Scope { names: Vec::new(), is_header: true }),
            ";" | "{" => {
                if let Some(scope) = scopes.last_mut() {
                    scope.names.append(&mut pending);
                }
                scopes.extend((token.text == "{").then(Scope::default));
                in_selectors = false;
            }
            "}" => {
                scopes.pop();
                scopes.pop_if(|scope| scope.is_header);
            }
            word if token.is_name() || token.unquoted().is_some() => {
                next = after_path(tokens, at);
                let is_hidden = || scopes.iter().any(|scope| scope.names.contains(&word));
                if let Some(name) = declared_name(tokens, at) {
                    pending.extend((!scopes.is_empty()).then(|| tokens.text(name)));
                    scopes.extend(
                        (word == "fn").then(|| Scope { names: Vec::new(), is_header: true }),
                    );
                    next = name + 1;
                } else if tokens.text(next) == ":" && !in_selectors && word != "default" {
                    // A parameter, or else a member, for which no `;` or `{` follows.
                    pending.push(word);
                } else if next > at + 1 || !is_hidden() {
                    references.push(at..next);
                }
            }
            _ => {}
        }
        at = next;
    }
    references
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tokens;

    fn named(wgsl: &str) -> String {
        let tokens = tokens(wgsl);
        let texts =
            references(&tokens).into_iter().map(|at| tokens[at].iter().map(Token::text).collect());
        texts
            .filter(|text: &String| text.starts_with(char::is_uppercase))
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn a_local_name_hides_only_within_its_scope() {
        assert_eq!(named("fn F(A: A, B: C) -> B { return A + B + D; }"), "A C B D");
        assert_eq!(named("fn F() { let A = A; { var<function> B: C = A; B++; } B++; }"), "A C B");
        assert_eq!(named("fn F() { for (var I = J; I < K; I++) { I++; } I++; }"), "J K I");
        assert_eq!(
            named("fn F(M: T) { M::X(M.Y); switch S { case A, B: { A++; } } }"),
            "T M::X S A B A"
        );
    }

    #[test]
    fn members_and_the_words_of_attributes_are_not_references() {
        assert_eq!(named("struct S { @builtin(P) A: B, @location(L) B: A }"), "B L A");
    }
}
