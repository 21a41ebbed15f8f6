//! What an expression looks like, with no knowledge of its type.

use std::sync::LazyLock;

use regex::Regex;

use super::tokens::{Span, Tokens, is_name};

/// The largest number that is taken for an epsilon.
const SMALL: f64 = 1e-3;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static TYPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:\w{0,3}vec[234]\w?|[fiu](?:16|32)|float|u?int|\w+_t|\w+_TYPE\w*)$")
});
static EPSILON: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i:(?:^|_)eps(?:ilon)?(?:$|_|\d))|Eps(?:ilon)?$"));
static LIMIT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)size|len|count|max|dim|width|height|limit|num|last|end"));

fn number(word: &str) -> Option<f64> {
    let digits = word.trim_end_matches(char::is_alphabetic);
    digits.parse().ok().filter(|_| !is_name(word))
}

pub(super) fn is_float(word: &str) -> bool {
    number(word).is_some() && word.contains(['.', 'e', 'E', 'f'])
}

/// Whether a word may name a value that varies.
pub(super) fn is_variable(word: &str) -> bool {
    is_name(word) && word.contains(char::is_lowercase) && !TYPE.is_match(word)
}

/// Made of numbers, names in capitals and conversions.
pub(super) fn is_constant(tokens: &Tokens, span: &Span) -> bool {
    // A lone capital is usually a vector, such as `N`.
    !tokens.words(span).any(|word| is_variable(word) || (is_name(word) && word.len() == 1))
}

/// The words of a lone number or path, without conversions. It is empty for any other expression.
fn lone<'a>(tokens: &Tokens<'a>, span: &Span) -> Vec<&'a str> {
    let is_wrapping =
        |word: &str| matches!(word, "(" | ")" | "<" | ">" | "." | ",") || TYPE.is_match(word);
    let words: Vec<_> = tokens.words(span).filter(|word| !is_wrapping(word)).collect();
    let is_call =
        span.clone().any(|index| is_variable(tokens.at(index)) && tokens.at(index + 1) == "(");
    let is_lone = words.iter().all(|word| is_name(word) || number(word).is_some());
    if is_lone && !is_call { words } else { Vec::new() }
}

pub(super) fn is_epsilon(tokens: &Tokens, span: &Span) -> bool {
    let is_small = |word| number(word).is_some_and(|value| value > 0.0 && value <= SMALL);
    lone(tokens, span).last().is_some_and(|word| is_small(word) || EPSILON.is_match(word))
}

pub(super) fn is_zero(tokens: &Tokens, span: &Span) -> bool {
    let words = lone(tokens, span);
    !words.is_empty() && words.iter().all(|word| number(word) == Some(0.0))
}

/// Such as `u.count`.
pub(super) fn is_named_limit(tokens: &Tokens, span: &Span) -> bool {
    lone(tokens, span).iter().any(|word| LIMIT.is_match(word))
}

/// Such as `n - 1u`.
pub(super) fn is_last_index(tokens: &Tokens, span: &Span) -> bool {
    let terms = tokens.split(span, "-");
    let is_one = |term| lone(tokens, term).last().is_some_and(|word| number(word) == Some(1.0));
    terms.len() > 1 && terms.last().is_some_and(is_one)
}

/// The number, path, call or bracket that starts at `start`.
pub(super) fn operand(tokens: &Tokens, start: usize) -> Span {
    let mut end = if tokens.at(start) == "(" { start } else { start + 1 };
    loop {
        end = match tokens.at(end) {
            "." => end + 2,
            "(" | "[" => tokens.closing(end) + 1,
            "<" if TYPE.is_match(tokens.before(end)) && tokens.at(end + 2) == ">" => end + 3,
            _ => return start..end,
        };
    }
}
