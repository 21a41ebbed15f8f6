//! A guard in a shader's text, and the edit that removes it.

use serde::Serialize;

use super::tokens::{Span, Tokens};
use super::{checks, limits};

/// A name that no shader defines.
pub(super) const PROBE: &str = "unguard_probe";
/// How many tokens on each side tell a guard from its like in another kernel.
const CONTEXT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Max,
    Min,
    Clamp,
    Epsilon,
    Bounds,
    Barrier,
}

#[derive(Clone, Debug)]
pub(super) struct Guard {
    pub kind: Kind,
    /// What the edit replaces.
    pub span: Span,
    pub replacement: String,
    /// A part of it in whose place any name could stand.
    pub operand: Span,
    /// The code that it protects, if its effect is elsewhere by nature.
    pub protected: Option<Span>,
}

impl Guard {
    /// Those in a function's body.
    pub(super) fn all(tokens: &Tokens, body: &Span) -> Vec<Self> {
        let at = |index| match tokens.at(index) {
            "max" | "min" | "clamp" | "saturate" => limits::call(tokens, index),
            "+" => limits::added_epsilon(tokens, index),
            "(" | "=" | "," => limits::leading_epsilon(tokens, index + 1),
            "if" => checks::branch(tokens, index, body),
            "select" => checks::select(tokens, index),
            "?" => checks::ternary(tokens, index),
            _ => barrier(tokens, index, body),
        };
        let spans_no_directive =
            |guard: &Self| !tokens.text[tokens.bytes(&guard.span)].contains('#');
        body.clone().filter_map(at).filter(spans_no_directive).collect()
    }

    /// The file without it. Every line keeps its number.
    pub(super) fn removed(&self, tokens: &Tokens) -> String {
        replaced(tokens, &self.span, &self.replacement)
    }

    /// A file that fails to load if this guard is in a branch that the preprocessor keeps.
    pub(super) fn probed(&self, tokens: &Tokens) -> String {
        replaced(tokens, &self.operand, PROBE)
    }

    /// The same for the same edit of near-identical code.
    pub(super) fn likeness(&self, tokens: &Tokens) -> String {
        tokens.spaced(&(self.span.start.saturating_sub(CONTEXT)..self.span.end + CONTEXT))
    }
}

fn replaced(tokens: &Tokens, span: &Span, replacement: &str) -> String {
    let (text, bytes) = (tokens.text, tokens.bytes(span));
    let lost = text[bytes.clone()].matches('\n').count() - replacement.matches('\n').count();
    [&text[..bytes.start], replacement, &"\n".repeat(lost), &text[bytes.end..]].concat()
}

/// It protects the code from the barrier before it to the one after, and all of a loop that it is in.
fn barrier(tokens: &Tokens, index: usize, body: &Span) -> Option<Guard> {
    let is_barrier = |&index: &usize| {
        matches!(
            tokens.at(index),
            "barrier" | "workgroupBarrier" | "storageBarrier" | "textureBarrier"
        )
    };
    if !is_barrier(&index) || tokens.spaced(&(index + 1..index + 4)) != "( ) ;" {
        return None;
    }
    let is_loop =
        |&open: &usize| matches!(tokens.keyword_of(open), "for" | "while" | "loop" | "do");
    let [first, last] = tokens
        .enclosing(index)
        .find(is_loop)
        .map_or([index; 2], |open| [open, tokens.closing(open)]);
    let start = (body.start..first).rfind(is_barrier).unwrap_or(body.start);
    let end = (last + 1..body.end).find(is_barrier).unwrap_or(body.end);
    Some(Guard {
        kind: Kind::Barrier,
        span: index..index + 4,
        // It may be all that an `if` governs.
        replacement: "{}".into(),
        operand: index..index + 1,
        protected: Some(start..end),
    })
}
