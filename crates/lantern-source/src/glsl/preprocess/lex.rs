//! Splits a file into lines of tokens, once its placeholders are filled and its lines are joined.

use std::collections::BTreeMap;
use std::ops::Range;

use super::macros::as_number;
use crate::file::MAX_BYTES;
use crate::glsl::token::{Token, token_length};
use crate::glsl::version::Version;
use crate::map::Place;
use crate::template::placeholder;

/// The lines of a file that have a token.
pub(in crate::glsl) fn lines(
    source: &str,
    file: usize,
    version: Version,
    defines: &BTreeMap<String, String>,
) -> Vec<Vec<Token>> {
    let edited = Edited::new(source, defines);
    let (mut lines, mut line, mut at, mut is_spaced) = (Vec::new(), Vec::new(), 0, false);
    while let Some(first) = edited.text[at..].chars().next() {
        let rest = &edited.text[at..];
        let mut ends_line = matches!(first, '\n' | '\r');
        let blank = if rest.starts_with("//") {
            let length = rest.find(['\n', '\r']).unwrap_or(rest.len());
            let joint = edited.joint(at + 2..at + length + 1);
            ends_line = true;
            joint.filter(|_| !version.continues_comments()).map_or(length, |joint| joint - at)
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(rest.len(), |length| length + 4)
        } else if first.is_whitespace() || matches!(first, '\0' | '\u{feff}') {
            first.len_utf8()
        } else {
            let length = token_length(rest);
            let (start, end) = (edited.written(at).start, edited.written(at + length - 1).end);
            let place = Place { file, start, end };
            line.push(Token { text: rest[..length].into(), place, is_spaced });
            (at, is_spaced) = (at + length, false);
            continue;
        };
        (at, is_spaced) = (at + blank, true);
        if ends_line && !line.is_empty() {
            lines.push(std::mem::take(&mut line));
        }
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}

/// A text after the edits that come before tokens, and may therefore join two into one.
struct Edited {
    text: String,
    /// What each edit put in this text, and what it took from the user's.
    edits: Vec<(Range<usize>, Range<usize>)>,
    /// Where a line was continued.
    joints: Vec<usize>,
}

impl Edited {
    fn new(source: &str, defines: &BTreeMap<String, String>) -> Self {
        let mut edited = Self { text: String::new(), edits: Vec::new(), joints: Vec::new() };
        let is_utf8 = !source.contains(char::REPLACEMENT_CHARACTER);
        let mut copied = 0;
        for (at, _) in source.match_indices(['\\', '$', '{']) {
            let (before, rest) = source.split_at(at);
            // In Shift-JIS, a character's second byte may be that of a backslash.
            let is_whole = is_utf8 || before.ends_with(|last: char| last.is_ascii());
            let joint = ["\\\r\n", "\\\n", "\\\r"].iter().find(|&it| rest.starts_with(it));
            let joint = joint.filter(|_| is_whole).map(|joint| ("", joint.len()));
            let has_room = edited.text.len() as u64 <= 2 * MAX_BYTES;
            let edit = joint.or_else(|| filling(before, rest, defines).filter(|_| has_room));
            let Some((new, length)) = edit.filter(|_| at >= copied) else { continue };
            edited.text += &source[copied..at];
            let start = edited.text.len();
            edited.text += new;
            edited.edits.push((start..edited.text.len(), at..at + length));
            edited.joints.extend(joint.map(|_| start));
            copied = at + length;
        }
        edited.text += &source[copied..];
        edited
    }

    /// The bytes of the user's text that a byte of this one stands for.
    fn written(&self, at: usize) -> Range<usize> {
        let start = match self.edits[..self.edits.partition_point(|it| it.0.start <= at)].last() {
            Some((new, old)) if new.contains(&at) => return old.clone(),
            Some((new, old)) => old.end + at - new.end,
            None => at,
        };
        start..start + 1
    }

    fn joint(&self, within: Range<usize>) -> Option<usize> {
        let next = self.joints.get(self.joints.partition_point(|&at| at < within.start));
        next.copied().filter(|at| within.contains(at))
    }
}

/// The value of the placeholder that `rest` begins with, and the length of that.
fn filling<'a>(
    before: &str,
    rest: &str,
    defines: &'a BTreeMap<String, String>,
) -> Option<(&'a str, usize)> {
    let (name, length) = placeholder(rest)?;
    let value = defines.get(name)?;
    let line = before.rsplit('\n').next()?.split_whitespace().collect::<String>();
    // Only an array of arrays of one element has an initialiser of this form.
    let is_initialiser =
        rest.starts_with('{') && ["][1]=", "][]="].iter().any(|it| line.ends_with(it));
    let is_condition = line.starts_with("#if") || line.starts_with("#elif");
    (!is_initialiser).then_some((if is_condition { as_number(value) } else { value }, length))
}
