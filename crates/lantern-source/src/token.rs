//! Just enough of a lexer to find names, brackets and directives. Errors are a compiler's to find.

use std::ops::Range;

use crate::map::Place;

/// A word, a number, a quoted string, `::` or one other character.
#[derive(Clone, Debug)]
pub struct Token {
    pub(crate) text: String,
    pub(crate) place: Place,
    pub(crate) gap: Gap,
}

/// What stands between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    None,
    Space,
    Line,
}

impl Token {
    /// Its characters.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its bytes in the source.
    pub fn range(&self) -> Range<usize> {
        self.place.start..self.place.end
    }

    pub(crate) fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| in_word(first) && !first.is_ascii_digit())
    }

    /// What is between the quotes of a string.
    pub(crate) fn unquoted(&self) -> Option<&str> {
        self.text.strip_prefix('"')?.strip_suffix('"')
    }
}

/// Looking around in tokens, with no fear of either end.
pub(crate) trait Tokens {
    /// The text of a token, or nothing past the end.
    fn text(&self, at: usize) -> &str;

    /// The index after the bracket that closes the one at `open`, or the length if none does.
    /// A `<` is a bracket only where it opens a template list. Any other token is a group by itself.
    fn after_group(&self, open: usize) -> usize;

    /// The tokens of each line.
    fn lines(&self) -> impl Iterator<Item = &[Token]>;
}

impl Tokens for [Token] {
    fn text(&self, at: usize) -> &str {
        self.get(at).map_or("", Token::text)
    }

    fn after_group(&self, open: usize) -> usize {
        let opening = self.text(open);
        let closing = match opening {
            "(" => ")",
            "[" => "]",
            "{" => "}",
            "<" => return after_template_list(self, open).unwrap_or(open + 1),
            _ => return self.len().min(open + 1),
        };
        let mut depth = 0;
        let length = self[open..].iter().position(|token| {
            depth += i32::from(token.text == opening) - i32::from(token.text == closing);
            depth == 0
        });
        length.map_or(self.len(), |length| open + length + 1)
    }

    fn lines(&self) -> impl Iterator<Item = &[Token]> {
        self.chunk_by(|_, next| next.gap != Gap::Line)
    }
}

/// The index after the template list that `open` begins, if it is no comparison or shift.
///
/// This is <https://www.w3.org/TR/WGSL/#template-list-discovery>, from one candidate on. What is
/// pending before a candidate has no bearing on it.
fn after_template_list(tokens: &[Token], open: usize) -> Option<usize> {
    // The depth in brackets of each `<` that is not closed yet.
    let (mut pending, mut depth, mut at) = (Vec::new(), 0, open);
    loop {
        let joined =
            tokens.get(at + 1).filter(|next| next.gap == Gap::None).map_or("", Token::text);
        let follows_name = || tokens.get(at.wrapping_sub(1)).is_some_and(Token::is_name);
        match (tokens.text(at), joined) {
            (">", _) if pending.last() == Some(&depth) => {
                pending.pop();
                if pending.is_empty() {
                    return Some(at + 1);
                }
            }
            ("<", "<") | ("<" | ">" | "!" | "=", "=") => at += 1,
            ("<", _) if follows_name() => pending.push(depth),
            ("(" | "[", _) => depth += 1,
            (")" | "]", _) => {
                pending.retain(|&outer| outer < depth);
                depth -= 1;
            }
            ("&", "&") | ("|", "|") => pending.retain(|&outer| outer < depth),
            ("=" | ";" | ":" | "{" | "", _) => return None,
            _ => {}
        }
        if pending.is_empty() {
            return None;
        }
        at += 1;
    }
}

/// Every token of some WGSL, outside comments.
pub fn tokens(wgsl: &str) -> Vec<Token> {
    lex(wgsl, 0)
}

pub(crate) fn lex(source: &str, file: usize) -> Vec<Token> {
    let (mut tokens, mut start, mut gap) = (Vec::new(), 0, Gap::Line);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        if let Some(length) = comment_length(rest).or_else(|| continuation_length(rest)) {
            (start, gap) = (start + length, gap.max(Gap::Space));
        } else if is_blank(first) {
            let space = if ends_line(first) { Gap::Line } else { Gap::Space };
            (start, gap) = (start + first.len_utf8(), gap.max(space));
        } else {
            let end = start + token_length(rest, first);
            tokens.push(Token {
                text: source[start..end].into(),
                place: Place { file, start, end },
                gap,
            });
            (start, gap) = (end, Gap::None);
        }
    }
    tokens
}

/// The tokens of `text`, all standing where `original` does.
pub(crate) fn replacement(text: &str, original: &Token) -> Vec<Token> {
    let mut tokens = tokens(text);
    for (index, token) in tokens.iter_mut().enumerate() {
        token.place = original.place;
        token.gap = if index == 0 { original.gap } else { token.gap.min(Gap::Space) };
    }
    tokens
}

/// The text of some tokens on one line, with a space for each gap.
pub(crate) fn spelled(tokens: &[Token]) -> String {
    tokens.iter().flat_map(|it| [if it.gap == Gap::None { "" } else { " " }, it.text()]).collect()
}

/// Makes one word of the words that touch, as after a substitution in `tap#{N}` or `#{N}u`.
pub(crate) fn join_words(tokens: &mut Vec<Token>) {
    tokens.dedup_by(|next, word| {
        let touches = next.gap == Gap::None
            && word.text.starts_with(in_word)
            && next.text.starts_with(in_word);
        if touches {
            word.text += &next.text;
            word.place = word.place.until(next.place);
        }
        touches
    });
}

fn in_word(character: char) -> bool {
    character.is_alphanumeric()
        || character == '_'
        || !(character.is_ascii() || is_blank(character))
}

/// WGSL counts the two marks of direction too.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}')
}

/// See <https://www.w3.org/TR/WGSL/#line-break>.
fn ends_line(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn token_length(text: &str, first: char) -> usize {
    match first {
        '"' => match text[1..].find(['"', '\n']) {
            Some(length) if text[1 + length..].starts_with('"') => length + 2,
            _ => 1,
        },
        ':' if text.starts_with("::") => 2,
        _ if in_word(first) => text.find(|next| !in_word(next)).unwrap_or(text.len()),
        _ => first.len_utf8(),
    }
}

/// A backslash at the end of a line joins the next one to a directive.
fn continuation_length(text: &str) -> Option<usize> {
    ["\\\n", "\\\r\n"].into_iter().find(|&joint| text.starts_with(joint)).map(str::len)
}

/// The length of the comment that `text` begins with. Block comments nest.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(ends_line).unwrap_or(text.len()));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_list_is_told_from_comparisons_and_shifts() {
        for (wgsl, list) in [
            ("array<f32, 1 << 2>, b", "<f32, 1 << 2>"),
            ("array<i32, select(2, 3, a > b)>()", "<i32, select(2, 3, a > b)>"),
            ("array<vec2<f32>, (8 >> 1)>= b", "<vec2<f32>, (8 >> 1)>"),
            ("a<b<c<d>>>", "<b<c<d>>>"),
            ("a<b <= c>", "<b <= c>"),
            ("a<(b >= c), d != e, (f < g), h == i>", "<(b >= c), d != e, (f < g), h == i>"),
            ("a<(b || c)>", "<(b || c)>"),
            ("a < b, c > d", " < b, c >"),
            ("a < b || c > d", " <"),
            ("a < b && c > d", " <"),
            ("a[b < c] > d", " <"),
            ("a << b > c", " <"),
            ("a <= b > c", " <"),
            ("1 < b > c", " <"),
            ("a < b; c > d", " <"),
            ("a < b { c > d", " <"),
            ("a < b", " <"),
        ] {
            let tokens = tokens(wgsl);
            let open = tokens.iter().position(|token| token.text == "<").unwrap();
            assert_eq!(spelled(&tokens[open..tokens.after_group(open)]), list, "{wgsl}");
        }
    }
}
