//! Guards that are conditions: a bounds check, or a test against 0 before a division. Each becomes
//! the constant with which the protected code always runs.

use super::guard::{Guard, Kind};
use super::operands::{is_epsilon, is_float, is_variable, is_zero, operand};
use super::tokens::{Span, Tokens};

/// What a condition says of the value that it tests.
#[derive(Clone, Copy, PartialEq)]
enum Test {
    InBounds,
    OutOfBounds,
    NotZero,
    Zero,
}

/// The `if` at `index`, in a function's `body`.
pub(super) fn branch(tokens: &Tokens, index: usize, body: &Span) -> Option<Guard> {
    if tokens.before(index) == "@" {
        return None;
    }
    let bracketed = (tokens.at(index + 1) == "(").then(|| tokens.closing(index + 1) + 1);
    let goes_on = |&end: &usize| {
        tokens.at(end).starts_with(['&', '|', '<', '>', '=', '!', '+', '-', '*', '/', '.'])
    };
    let end = bracketed
        .filter(|end| !goes_on(end))
        .or_else(|| tokens.level(index + 1).find(|&index| tokens.at(index) == "{"))?;
    let (condition, then) = (unwrapped(tokens, index + 1..end), tokens.statement(end)?);
    let otherwise = match tokens.at(then.end) {
        "else" => tokens.statement(then.end + 1),
        _ => skipped(tokens, &then, body),
    };
    check(tokens, condition, then, otherwise)
}

/// The code that does not run if `then` does, because that ends by leaving.
fn skipped(tokens: &Tokens, then: &Span, body: &Span) -> Option<Span> {
    let first = then.start + usize::from(tokens.at(then.start) == "{");
    let mut words =
        tokens.level(first).take_while(|&index| index < then.end).map(|index| tokens.at(index));
    let is_loop = |&open: &usize| matches!(tokens.keyword_of(open), "for" | "while" | "loop");
    let open = match words.find(|word| matches!(*word, "return" | "continue" | "break"))? {
        "return" => body.start,
        "continue" => tokens.enclosing(then.start).find(is_loop)?,
        // In any other loop, this is how it ends.
        _ => tokens
            .enclosing(then.start)
            .find(is_loop)
            .filter(|&open| tokens.keyword_of(open) == "for")?,
    };
    Some(then.end..tokens.closing(open) + 1)
}

/// WGSL's `select(otherwise, then, condition)`.
pub(super) fn select(tokens: &Tokens, name: usize) -> Option<Guard> {
    let [otherwise, then, condition] = tokens.call(name)?.1.try_into().ok()?;
    check(tokens, condition, then, Some(otherwise))
}

/// GLSL's `condition ? then : otherwise`, with the `?` at `mark`.
pub(super) fn ternary(tokens: &Tokens, mark: usize) -> Option<Guard> {
    let ends = |&index: &usize| matches!(tokens.at(index), ";" | "," | ")" | "]" | "}");
    let starts = |&index: &usize| {
        matches!(
            tokens.at(index),
            ";" | "," | "{" | "=" | "+=" | "-=" | "*=" | "/=" | "?" | ":" | "return"
        )
    };
    let open = tokens.enclosing(mark).next()?;
    let start = tokens
        .level(open + 1)
        .take_while(|&index| index < mark)
        .filter(starts)
        .last()
        .unwrap_or(open);
    let colon = tokens.level(mark).find(|&index| tokens.at(index) == ":")?;
    let end = tokens.level(colon).find(ends)?;
    check(tokens, unwrapped(tokens, start + 1..mark), mark + 1..colon, Some(colon + 1..end))
}

fn check(tokens: &Tokens, condition: Span, then: Span, otherwise: Option<Span>) -> Option<Guard> {
    let test = test(tokens, &condition)?;
    let holds = matches!(test, Test::InBounds | Test::NotZero);
    let protected = if holds { then } else { otherwise? };
    let is_tested = |span: &Span| {
        let mut names = tokens.words(span).filter(|word| is_variable(word));
        names.any(|name| tokens.words(&condition).any(|word| word == name))
    };
    let divides = |index| match tokens.at(index) {
        "/" | "/=" | "%" | "%=" => is_tested(&operand(tokens, index + 1)),
        "inverseSqrt" | "inversesqrt" => is_tested(&operand(tokens, index)),
        // What is tested is usually its length, under another name.
        "normalize" => tokens.words(&condition).any(is_float) || is_tested(&operand(tokens, index)),
        _ => false,
    };
    let is_guard = match test {
        Test::Zero | Test::NotZero => protected.clone().any(divides),
        Test::InBounds | Test::OutOfBounds => {
            tokens.words(&protected).any(indexes) && is_tested(&protected)
        }
    };
    is_guard.then(|| Guard {
        kind: Kind::Bounds,
        span: condition.clone(),
        replacement: holds.to_string(),
        operand: condition,
        protected: Some(protected),
    })
}

fn indexes(word: &str) -> bool {
    matches!(word, "[" | "textureLoad" | "textureStore" | "texelFetch" | "imageLoad" | "imageStore")
}

fn unwrapped(tokens: &Tokens, mut span: Span) -> Span {
    while tokens.at(span.start) == "(" && tokens.closing(span.start) + 1 == span.end {
        span = span.start + 1..span.end - 1;
    }
    span
}

/// Every part of a condition must say the same, or the edit would remove more than a guard.
fn test(tokens: &Tokens, condition: &Span) -> Option<Test> {
    let condition = unwrapped(tokens, condition.clone());
    for joint in ["||", "&&"] {
        if let [first, rest @ ..] = &tokens.split(&condition, joint)[..]
            && !rest.is_empty()
        {
            return test(tokens, first)
                .filter(|&first| rest.iter().all(|it| test(tokens, it) == Some(first)));
        }
    }
    if let ("any" | "all", Some((call, arguments))) =
        (tokens.at(condition.start), tokens.call(condition.start))
        && call == condition
    {
        return test(tokens, arguments.first()?);
    }
    let compares =
        |&index: &usize| matches!(tokens.at(index), "<" | "<=" | ">" | ">=" | "==" | "!=");
    let sign =
        tokens.level(condition.start).take_while(|&index| index < condition.end).find(compares)?;
    let right = sign + 1..condition.end;
    let has_float = tokens.words(&condition).any(is_float);
    let (is_zero, is_epsilon) = (is_zero(tokens, &right), is_epsilon(tokens, &right));
    match tokens.at(sign) {
        ">=" if is_zero && !has_float => Some(Test::InBounds),
        "<" if is_zero && !has_float => Some(Test::OutOfBounds),
        ">" | "!=" if is_zero || is_epsilon => Some(Test::NotZero),
        "<=" | "==" if is_zero || is_epsilon => Some(Test::Zero),
        ">=" if is_epsilon => Some(Test::NotZero),
        "<" if is_epsilon => Some(Test::Zero),
        "<" | "<=" if !has_float => Some(Test::InBounds),
        ">" | ">=" if !has_float => Some(Test::OutOfBounds),
        _ => None,
    }
}
