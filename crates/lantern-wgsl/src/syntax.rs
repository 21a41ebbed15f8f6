//! Just enough of WGSL's syntax to find names and declarations. Errors are naga's to find.

use std::ops::Range;

/// A word, a number or one other character.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) text: &'a str,
    pub(crate) start: usize,
}

impl Token<'_> {
    pub(crate) fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// Every token outside comments.
pub(crate) fn tokens(source: &str) -> Vec<Token<'_>> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let length = comment_length(rest).unwrap_or_else(|| {
            let length = match in_word(first) {
                true => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
                false => first.len_utf8(),
            };
            if !first.is_whitespace() {
                tokens.push(Token { text: &rest[..length], start });
            }
            length
        });
        start += length;
    }
    tokens
}

/// The length of the comment that `text` begins with. Block comments nest.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    let (mut depth, mut at) = (0, 0);
    loop {
        match text.as_bytes().get(at..at + 2) {
            Some(b"/*") => (depth, at) = (depth + 1, at + 2),
            _ if depth == 0 => return (at > 0).then_some(at),
            Some(b"*/") => (depth, at) = (depth - 1, at + 2),
            Some(_) => at += 1,
            None => return Some(text.len()),
        }
    }
}

/// A directive or a declaration at module scope. It has at least one token.
pub(crate) struct Declaration<'a> {
    pub(crate) tokens: Vec<Token<'a>>,
    /// Whether it reaches its `;` or its last `}`.
    pub(crate) finished: bool,
}

impl<'a> Declaration<'a> {
    pub(crate) fn range(&self) -> Range<usize> {
        self.tokens[0].start..self.tokens[self.tokens.len() - 1].range().end
    }

    pub(crate) fn is_directive(&self) -> bool {
        matches!(self.tokens[0].text, "enable" | "requires" | "diagnostic")
            && self.tokens.last().is_some_and(|last| last.text == ";")
    }

    /// The name of a `const`, an `override` or a `var`.
    pub(crate) fn value_name(&self) -> Option<&'a str> {
        let mut words = self.words().take_while(|&word| word != "{");
        words.find(|word| matches!(*word, "const" | "override" | "var"))?;
        words.take_while(|word| !matches!(*word, ":" | "=")).last()
    }

    /// Whether a pipeline gives its value: an `override`, a binding or an immediate.
    pub(crate) fn is_set_from_outside(&self) -> bool {
        let mut head = self.words().take_while(|word| !matches!(*word, "const" | "var" | "{"));
        head.any(|word| matches!(word, "override" | "binding"))
            || self.words().take(3).eq(["var", "<", "immediate"])
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &'a str> {
        self.tokens.iter().map(|token| token.text)
    }
}

pub(crate) fn declarations(source: &str) -> Vec<Declaration<'_>> {
    let (mut declarations, mut open, mut depth) = (Vec::new(), Vec::new(), 0);
    for token in tokens(source) {
        open.push(token);
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        if depth == 0 && matches!(token.text, ";" | "}") {
            declarations.push(Declaration { tokens: std::mem::take(&mut open), finished: true });
        }
    }
    if !open.is_empty() {
        declarations.push(Declaration { tokens: open, finished: false });
    }
    declarations
}
