//! WGSL, WESL or GLSL as tokens. Lantern's own readers are not used, since they are being measured.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Indices of tokens.
pub(super) type Span = Range<usize>;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let skipped = r"//.*|/\*(?s:.*?)\*/|#[ \t]*[a-z](?:\\\r?\n|.)*";
    let number = r"0[xX]\w+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\w*";
    let operator = r"<<=?|>>=?|&&|\|\||\+\+|--|->|[-+*/%<>=!&|^]=|\S";
    Regex::new(&format!(r"{skipped}|{number}|\w+|{operator}")).expect("the pattern is valid")
});

/// Without comments and directives.
pub(super) struct Tokens<'a> {
    pub text: &'a str,
    pub directives: Vec<&'a str>,
    places: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let (mut directives, mut places) = (Vec::new(), Vec::new());
        for token in TOKEN.find_iter(text) {
            match token.as_str().as_bytes() {
                [b'/', b'/' | b'*', ..] => {}
                [b'#', _, ..] => directives.push(token.as_str()),
                _ => places.push(token.range()),
            }
        }
        Self { text, directives, places }
    }

    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    /// Empty past the end.
    pub(super) fn at(&self, index: usize) -> &'a str {
        self.places.get(index).map_or("", |place| &self.text[place.clone()])
    }

    /// Empty before the start.
    pub(super) fn before(&self, index: usize) -> &'a str {
        index.checked_sub(1).map_or("", |index| self.at(index))
    }

    pub(super) fn words(&self, span: &Span) -> impl Iterator<Item = &'a str> {
        span.clone().map(|index| self.at(index))
    }

    /// The text of a span with one space between tokens, for patterns to match.
    pub(super) fn spaced(&self, span: &Span) -> String {
        self.words(span).collect::<Vec<_>>().join(" ")
    }

    /// `span` must not be empty.
    pub(super) fn bytes(&self, span: &Span) -> Range<usize> {
        self.places[span.start].start..self.places[span.end.min(self.len()) - 1].end
    }

    /// The first line and the last, counted from 1.
    pub(super) fn lines(&self, span: &Span) -> [usize; 2] {
        let bytes = self.bytes(span);
        [bytes.start, bytes.end].map(|at| self.text[..at].matches('\n').count() + 1)
    }

    /// The indices from `start` on that are in no deeper bracket, up to the one that closes theirs.
    pub(super) fn level(&self, start: usize) -> impl Iterator<Item = usize> {
        let mut next = Some(start);
        std::iter::from_fn(move || {
            let index = next.filter(|&index| index < self.len())?;
            next = match depth_change(self.at(index)) {
                1 => Some(self.closing(index) + 1),
                0 => Some(index + 1),
                _ => None,
            };
            Some(index)
        })
    }

    /// The bracket that closes the one at `open`, or else the last token.
    pub(super) fn closing(&self, open: usize) -> usize {
        let mut depth = 0;
        let closes = |&index: &usize| {
            depth += depth_change(self.at(index));
            depth == 0
        };
        (open..self.len()).find(closes).unwrap_or(self.len() - 1)
    }

    /// The brackets that are open at `index`, the innermost first.
    pub(super) fn enclosing(&self, index: usize) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        (0..index).rev().filter(move |&index| {
            let outer = depth - depth_change(self.at(index));
            depth = outer.max(0);
            outer < 0
        })
    }

    /// The parts of a span between the separators that are in no bracket.
    pub(super) fn split(&self, span: &Span, separator: &str) -> Vec<Span> {
        let inside = self.level(span.start).take_while(|&index| index < span.end);
        let ends = inside.filter(|&index| self.at(index) == separator).chain([span.end]);
        let mut start = span.start;
        ends.map(|end| std::mem::replace(&mut start, end + 1)..end)
            .filter(|part| !part.is_empty())
            .collect()
    }

    /// The whole of the call whose function is named at `name`, and its arguments.
    pub(super) fn call(&self, name: usize) -> Option<(Span, Vec<Span>)> {
        let close = (self.at(name + 1) == "(").then(|| self.closing(name + 1))?;
        Some((name..close + 1, self.split(&(name + 2..close), ",")))
    }

    /// The block or the simple statement that starts at `start`.
    pub(super) fn statement(&self, start: usize) -> Option<Span> {
        let last = self.level(start).find(|&index| matches!(self.at(index), ";" | "{"))?;
        Some(start..self.closing(last) + 1)
    }

    /// The first word of the statement whose block opens at `open`, such as `for`.
    pub(super) fn keyword_of(&self, open: usize) -> &'a str {
        let header = (self.before(open) == ")").then(|| self.enclosing(open - 1).next());
        self.before(header.flatten().unwrap_or(open))
    }
}

pub(super) fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn depth_change(word: &str) -> i32 {
    match word {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}
