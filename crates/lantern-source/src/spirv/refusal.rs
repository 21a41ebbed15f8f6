//! Why a binary is not read.

use std::fmt::{Debug, Display};

use naga::Span;

use crate::error::Problem;

pub(super) type Refusal = Problem<Span>;
pub(super) type Result<T> = std::result::Result<T, Refusal>;

/// For what is valid, and that Lantern cannot run.
pub(super) fn unsupported(construct: impl Display) -> Refusal {
    Problem::new(format!("{construct} is not supported"))
}

/// The same, with what to write in its place.
pub(super) fn instead(construct: &str, advice: &str) -> Refusal {
    Problem::new(format!("{construct} is not supported; {advice}"))
}

pub(super) fn invalid(cause: impl Display) -> Refusal {
    Problem::new(format!("this is not valid SPIR-V: {cause}")).note("`spirv-val` can tell more")
}

/// A value of one of the specification's enumerations, by its name if it has one.
pub(super) fn named<T: Debug>(kind: &str, number: u32, known: Option<T>) -> String {
    known.map_or_else(|| format!("the {kind} {number}"), |it| format!("the {kind} `{it:?}`"))
}

/// Gives a refusal a place, unless it has a nearer one.
pub(super) fn at(span: Span) -> impl Fn(Refusal) -> Refusal {
    move |mut refusal| {
        if refusal.labels.is_empty() {
            refusal.labels.push((span, String::new()));
        }
        refusal
    }
}
