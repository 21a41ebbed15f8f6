//! Guards that keep a value in a range: `max`, `min`, `clamp`, `saturate` and an added epsilon.

use std::cmp::Ordering;

use super::guard::{Guard, Kind};
use super::operands::{is_constant, is_epsilon, is_last_index, is_named_limit, operand};
use super::tokens::{Span, Tokens};

/// The call of the function that is named at `name` becomes the value that it limits.
pub(super) fn call(tokens: &Tokens, name: usize) -> Option<Guard> {
    let (span, arguments) = tokens.call(name)?;
    let (kind, value) = match (tokens.at(name), &arguments[..]) {
        ("max", [a, b]) => (Kind::Max, limited(tokens, Kind::Max, [a, b])?),
        ("min", [a, b]) => (Kind::Min, limited(tokens, Kind::Min, [a, b])?),
        ("clamp", [value, _, _]) | ("saturate", [value]) => (Kind::Clamp, value),
        _ => return None,
    };
    let text = &tokens.text[tokens.bytes(value)];
    let is_tight = operand(tokens, value.start) == *value && tokens.at(value.start) != "-";
    let replacement = if is_tight { text.into() } else { format!("({text})") };
    let guard = Guard { kind, span, replacement, operand: value.clone(), protected: None };
    (!is_constant(tokens, value)).then_some(guard)
}

/// The side that looks less like a limit. If they look alike, the call is no guard.
fn limited<'s>(tokens: &Tokens, kind: Kind, sides: [&'s Span; 2]) -> Option<&'s Span> {
    let [a, b] = sides.map(|side| {
        [
            is_constant(tokens, side) || is_epsilon(tokens, side),
            kind == Kind::Min && is_last_index(tokens, side),
            kind == Kind::Min && is_named_limit(tokens, side),
        ]
    });
    match a.cmp(&b) {
        Ordering::Less => Some(sides[0]),
        Ordering::Greater => Some(sides[1]),
        Ordering::Equal => None,
    }
}

/// `x + eps`, with the sign at `plus`.
pub(super) fn added_epsilon(tokens: &Tokens, plus: usize) -> Option<Guard> {
    let term = operand(tokens, plus + 1);
    let is_factor = matches!(tokens.at(term.end), "*" | "/" | "%");
    (!is_factor && is_epsilon(tokens, &term)).then(|| dropped(plus..term.end, term))
}

/// `eps + x`, from `start`.
pub(super) fn leading_epsilon(tokens: &Tokens, start: usize) -> Option<Guard> {
    let term = operand(tokens, start);
    let is_term = tokens.at(term.end) == "+";
    (is_term && is_epsilon(tokens, &term)).then(|| dropped(start..term.end + 1, term))
}

fn dropped(span: Span, operand: Span) -> Guard {
    Guard { kind: Kind::Epsilon, span, replacement: String::new(), operand, protected: None }
}
