//! Defines that are used by their plain names.
//!
//! Most stand for a value, and yield to a declaration of their name, so they wait until names are
//! resolved. The others may be any piece of syntax, and are expanded before anything is parsed.

use super::Defines;
use super::declaration::KEYWORDS;
use crate::error::Problem;
use crate::token::{Gap, Token, Tokens, replacement};

pub(super) const MAX_TOKENS: usize = 4 << 20;
const MAX_NESTING: usize = 64;

/// Whether a define is expanded before parsing. A `#define` is, as in C, unless it has a value that
/// naga_oil allows. One that a case gives is only if no declaration could stand in its place.
pub(super) fn is_syntax(value: &str, is_given: bool) -> bool {
    if !is_given {
        return value.parse::<bool>().is_err() && value.parse::<i64>().is_err();
    }
    let tokens = crate::tokens(value);
    let is_word = |text: &str| text.starts_with(|it: char| it.is_alphanumeric() || it == '_');
    let opens = |text| is_word(text) || matches!(text, "(" | "-" | "!" | "~" | "." | "*" | "&");
    let closes = |text| is_word(text) || matches!(text, ")" | "]" | ">" | ".");
    let is_statement = |it: &Token| {
        KEYWORDS.contains(&it.text()) || matches!(it.text(), "let" | "return" | ";" | ":" | "{")
    };
    !opens(tokens.text(0))
        || !closes(tokens.text(tokens.len().wrapping_sub(1)))
        || tokens.iter().any(is_statement)
}

/// Expands the defines that are syntax, each as it is on the line where it is used.
pub(super) fn expand(tokens: Vec<Token>, defines: &Defines) -> Result<Vec<Token>, Problem> {
    if !defines.has_macros() {
        return Ok(tokens);
    }
    let mut expansion = Expansion { defines, output: Vec::new(), open: Vec::new(), steps: 0 };
    expansion.add(tokens).map(|()| expansion.output)
}

struct Expansion<'a> {
    defines: &'a Defines,
    output: Vec<Token>,
    /// The defines that are being expanded. As in C, none is expanded within itself.
    open: Vec<String>,
    steps: usize,
}

impl Expansion<'_> {
    fn add(&mut self, tokens: Vec<Token>) -> Result<(), Problem> {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let Some(value) = self.value(&token, tokens.peek()) else {
                self.output.push(token);
                continue;
            };
            let value = apart(value, &token);
            self.steps += value.len();
            if self.open.len() == MAX_NESTING || self.steps > MAX_TOKENS {
                return Err(Problem::at(token.place, "this define expands without end"));
            }
            if let Some(next) = tokens.peek_mut() {
                next.gap = next.gap.max(token.gap).max(Gap::Space);
            }
            self.open.push(token.text);
            self.add(value)?;
            self.open.pop();
        }
        Ok(())
    }

    fn value(&self, token: &Token, next: Option<&Token>) -> Option<&str> {
        let define = self.defines.at(token.text(), token.place)?;
        let before = |count| self.output.text(self.output.len().wrapping_sub(count));
        let is_named = matches!((before(2), before(1)), (_, "defined" | "::") | ("defined", "("));
        if is_named || self.open.contains(&token.text) {
            return None;
        }
        // An empty `#define` counts as `true`, but no value is followed by a word.
        let is_empty = define.value == "true"
            && !define.is_given
            && next.is_some_and(|next| next.is_name() || next.text == "@");
        if is_empty { Some("") } else { define.is_syntax.then_some(&define.value) }
    }
}

/// The tokens of a define's value, kept from joining what is before them, as `-` and `-1` would.
pub(super) fn apart(value: &str, name: &Token) -> Vec<Token> {
    replacement(value, &Token { gap: name.gap.max(Gap::Space), ..name.clone() })
}
