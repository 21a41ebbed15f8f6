//! The conditions of `#if` and `@if`: C's arithmetic, comparisons and logic, over integers and defines.

use super::Defines;
use crate::error::Problem;
use crate::map::Place;
use crate::token::{Token, Tokens};

/// Binary operators, the loosest first.
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];
const MAX_TOKENS: usize = 256;
const MAX_STEPS: usize = 4 * MAX_TOKENS;

/// Whether a condition holds. A name that is not defined is 0. `directive` is its `#if` or `@if`.
pub(super) fn holds(
    condition: &[Token],
    defines: &Defines,
    directive: Place,
) -> Result<bool, Problem> {
    let value = expanded(condition, defines, directive).and_then(|tokens| {
        let mut reader = Reader { tokens: &tokens, at: 0, defines, directive };
        reader.binary(0).filter(|_| reader.at == tokens.len())
    });
    value.map(|value| value != 0).ok_or_else(|| {
        let place = condition.last().map_or(directive, |last| directive.until(last.place));
        Problem::at(place, "cannot read this condition").note(
            "it may have defines, integers, arithmetic, comparisons, `!`, `&&`, `||` and brackets",
        )
    })
}

/// Puts the value of each define in its place, and so on within that. None if there is no end.
fn expanded(condition: &[Token], defines: &Defines, directive: Place) -> Option<Vec<Token>> {
    let (mut tokens, mut at) = (condition.to_vec(), 0);
    for _ in 0..MAX_STEPS {
        let Some(token) = tokens.get(at) else { return Some(tokens) };
        match defines.at(token.text(), directive) {
            _ if token.text == "defined" => at += if tokens.text(at + 1) == "(" { 3 } else { 2 },
            Some(define) => _ = tokens.splice(at..=at, crate::tokens(&define.value)),
            None => at += 1,
        }
        if tokens.len() > MAX_TOKENS {
            break;
        }
    }
    None
}

struct Reader<'a> {
    tokens: &'a [Token],
    at: usize,
    defines: &'a Defines,
    directive: Place,
}

impl Reader<'_> {
    /// Steps over an operator, each character of which is a token.
    fn take(&mut self, operator: &str) -> bool {
        let found =
            (0..operator.len()).all(|at| self.tokens.text(self.at + at) == &operator[at..=at]);
        self.at += if found { operator.len() } else { 0 };
        found
    }

    fn binary(&mut self, level: usize) -> Option<i64> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(&operator) = operators.iter().find(|operator| self.take(operator)) {
            let right = self.binary(level + 1)?;
            left = match operator {
                "||" => (left != 0 || right != 0).into(),
                "&&" => (left != 0 && right != 0).into(),
                "==" => (left == right).into(),
                "!=" => (left != right).into(),
                "<=" => (left <= right).into(),
                ">=" => (left >= right).into(),
                "<" => (left < right).into(),
                ">" => (left > right).into(),
                "+" => left.checked_add(right)?,
                "-" => left.checked_sub(right)?,
                "*" => left.checked_mul(right)?,
                "/" => left.checked_div(right)?,
                _ => left.checked_rem(right)?,
            };
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<i64> {
        let token = self.tokens.get(self.at)?;
        self.at += 1;
        match token.text() {
            "!" => Some((self.unary()? == 0).into()),
            "-" => self.unary()?.checked_neg(),
            // An attribute's argument may end with a comma.
            "(" => self.binary(0).filter(|_| self.take(")") || self.take(",)")),
            "defined" => {
                let bracketed = self.take("(");
                let defined = self.defines.is_on(self.tokens.get(self.at)?.text(), self.directive);
                self.at += 1;
                (!bracketed || self.take(")")).then_some(defined.into())
            }
            name if token.is_name() => literal(name).or(Some(0)),
            number => literal(number),
        }
    }
}

fn literal(text: &str) -> Option<i64> {
    match text {
        "true" => Some(1),
        "false" => Some(0),
        _ => text.trim_end_matches(['u', 'i']).parse().ok(),
    }
}
