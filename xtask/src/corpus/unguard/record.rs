//! What came of one edit: a line of `unguard.jsonl`.

use std::path::PathBuf;

use serde::Serialize;

use super::entry::Entry;
use super::findings::{Finding, Findings, Grade, Place, State};
use super::functions::{calls, functions, reached};
use super::guard::{Guard, Kind};
use super::tokens::Tokens;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Outcome {
    AtItsLine,
    Elsewhere,
    /// It fails to end, and no finding names its line.
    Endless,
    Missed,
    /// Lantern did, which reports nothing.
    Crashed,
}

#[derive(Serialize)]
pub(super) struct Record {
    pub package: String,
    pub case: PathBuf,
    /// The edited copy.
    file: PathBuf,
    pub line: usize,
    pub kind: Kind,
    before: String,
    after: String,
    pub outcome: Outcome,
    /// Of the new findings, or of those at its line if there are any. A hazard comes first.
    pub grade: Option<Grade>,
    /// The first line and the last of what a check or a barrier protects.
    protects: Option<[usize; 2]>,
    /// Whether the unedited entry's report lists the line as not reached.
    is_unreached: bool,
    new: Vec<Finding>,
}

impl Record {
    pub(super) fn new(
        entry: &Entry,
        guard: &Guard,
        [case, file]: [PathBuf; 2],
        [unedited, edited]: [&Findings; 2],
    ) -> Self {
        let tokens = Tokens::new(&entry.text);
        let [first, last] = tokens.lines(&guard.span);
        let (new, is_its) = (edited.beyond(unedited), territory(&tokens, guard));
        let is_at_line = |it: &&Finding| is_its(&it.place) || it.related.iter().any(&is_its);
        let at_line = new.iter().find(is_at_line);
        let outcome = match edited.state {
            State::Crashed => Outcome::Crashed,
            _ if at_line.is_some() => Outcome::AtItsLine,
            State::Endless => Outcome::Endless,
            _ if new.is_empty() => Outcome::Missed,
            _ => Outcome::Elsewhere,
        };
        let excerpt = |text: &str| {
            let lines = text.lines().take(last).skip(first - 1);
            lines.map(str::trim).collect::<Vec<_>>().join("\n")
        };
        Self {
            package: entry.package.clone(),
            case,
            file,
            line: first,
            kind: guard.kind,
            before: excerpt(&entry.text),
            after: excerpt(&guard.removed(&tokens)),
            outcome,
            grade: at_line.or(new.first()).map(|it| it.grade),
            protects: guard.protected.as_ref().map(|span| tokens.lines(span)),
            is_unreached: unedited.unreached.iter().any(|it| it.file.is_none() && it.line == first),
            new,
        }
    }

    pub(super) fn is_reported(&self) -> bool {
        !matches!(self.outcome, Outcome::Missed | Outcome::Crashed)
    }
}

/// Tells whether a place is on a guard's lines, in what it protects, or in a function called there.
fn territory<'a>(tokens: &Tokens<'a>, guard: &Guard) -> impl Fn(&Place) -> bool + use<'a> {
    let functions = functions(tokens);
    let roots = guard.protected.iter().flat_map(|span| calls(tokens, span)).collect();
    let called = reached(tokens, &functions, roots);
    let bodies = functions.iter().filter(|it| called.contains(it.name)).map(|it| &it.body);
    let spans = bodies.chain(&guard.protected).chain([&guard.span]);
    let lines: Vec<_> = spans.map(|span| tokens.lines(span)).collect();
    move |place| match place.file {
        None => lines.iter().any(|&[first, last]| (first..=last).contains(&place.line)),
        Some(_) => called.contains(place.function.as_str()),
    }
}
