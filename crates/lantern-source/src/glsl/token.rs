//! The tokens of GLSL, each of which knows where the user wrote it.

use std::ops::Range;

use crate::map::Place;

/// The longest first.
const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=", "##",
];

/// A word, a number, a quoted string, an operator or one other character.
#[derive(Clone, Debug)]
pub(super) struct Token {
    pub text: String,
    pub place: Place,
    /// Whether white space or a comment stands before it.
    pub is_spaced: bool,
}

impl Token {
    pub(super) fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    /// The tokens of some text of Lantern's own, which all stand where this one does.
    pub(super) fn beside(&self, text: &str) -> Vec<Self> {
        own_tokens(text, self.place)
    }
}

/// The tokens of a text without comments, which all stand at `place`.
pub(super) fn own_tokens(text: &str, place: Place) -> Vec<Token> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let (text, after) = rest.split_at(token_length(rest));
        tokens.push(Token { text: text.into(), place, is_spaced: true });
        rest = after.trim_start();
    }
    tokens
}

/// The length of the token that `text` begins with.
pub(super) fn token_length(text: &str) -> usize {
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let bytes = text.as_bytes();
    match *bytes {
        [b'0', b'x' | b'X', ..] | [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            bytes.iter().take_while(|&&byte| in_word(byte)).count()
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let goes_on = |pair: &&[u8]| {
                in_word(pair[1]) || matches!(pair, [_, b'.'] | [b'e' | b'E', b'+' | b'-'])
            };
            1 + bytes.windows(2).take_while(goes_on).count()
        }
        [b'"', ..] => match text[1..].find(['"', '\n']) {
            Some(length) if bytes[1 + length] == b'"' => length + 2,
            _ => 1,
        },
        _ => match OPERATORS.iter().find(|&operator| text.starts_with(operator)) {
            Some(operator) => operator.len(),
            None => text.chars().next().map_or(0, char::len_utf8),
        },
    }
}

/// Whether `word` is one of those that `list` has between its spaces.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// Looking around in tokens, with no fear of either end.
pub(super) trait Tokens {
    /// The text of a token, or nothing past the end.
    fn text(&self, at: usize) -> &str;

    /// The text of the token before one, or nothing before the first.
    fn before(&self, at: usize) -> &str;

    fn has(&self, text: &str) -> bool;

    /// The text of them all, with spaces between.
    fn spelled(&self) -> String;

    /// The index after a token or, if that opens a bracket, after the one that closes it.
    fn after(&self, at: usize) -> usize;

    /// The index of each token that is in no bracket, and of each bracket that opens there.
    fn outer(&self) -> impl Iterator<Item = usize>;

    /// What stands between the commas that are in no bracket.
    fn list(&self) -> Vec<Range<usize>>;

    /// The same for the list in the bracket that opens at `open`.
    fn list_at(&self, open: usize) -> Vec<Range<usize>>;
}

impl Tokens for [Token] {
    fn text(&self, at: usize) -> &str {
        self.get(at).map_or("", |token| &token.text)
    }

    fn before(&self, at: usize) -> &str {
        self.text(at.wrapping_sub(1))
    }

    fn has(&self, text: &str) -> bool {
        self.iter().any(|token| token.text == text)
    }

    fn spelled(&self) -> String {
        self.iter().map(|token| &*token.text).collect::<Vec<_>>().join(" ")
    }

    fn after(&self, at: usize) -> usize {
        let mut depth = 0;
        let is_last = |&at: &usize| {
            match self.text(at) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            depth <= 0
        };
        (at..self.len()).find(is_last).map_or(self.len(), |last| last + 1)
    }

    fn outer(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(0), |&at| Some(self.after(at))).take_while(|&at| at < self.len())
    }

    fn list(&self) -> Vec<Range<usize>> {
        let commas = self.outer().filter(|&at| self.text(at) == ",");
        let ends = commas.chain((!self.is_empty()).then_some(self.len()));
        ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end)).collect()
    }

    fn list_at(&self, open: usize) -> Vec<Range<usize>> {
        let inner = self.get(open + 1..self.after(open).saturating_sub(1)).unwrap_or_default();
        inner.list().into_iter().map(|it| open + 1 + it.start..open + 1 + it.end).collect()
    }
}
