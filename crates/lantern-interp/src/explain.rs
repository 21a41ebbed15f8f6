//! The story of one output value.

use std::ops::Range;

use naga::Span;

use crate::{Bound, Scalar};

/// How the invocation that wrote a value came to it.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// "pixel 3,4", "call 7" or "invocation 5,0,0".
    pub invocation: String,
    /// Each parameter, `let` and assignment, in the order in which they ran.
    pub steps: Vec<Step>,
    /// In a draw, whose steps those are.
    pub fragments: Vec<Fragment>,
    /// The operations whose legal error makes up most of the value's range, the largest first.
    pub blame: Vec<Blame>,
}

/// A primitive that is shaded at a pixel.
#[derive(Clone, Debug)]
pub struct Fragment {
    /// Its number in the draw.
    pub primitive: u32,
    /// The best that one of its samples has met.
    pub passage: Passage,
    /// Among the explanation's.
    pub steps: Range<usize>,
}

/// How far a fragment has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passage {
    /// It does not cover the pixel in the plain run.
    Beside,
    /// It has failed the depth test.
    Hidden,
    /// Or its shader has masked it.
    Discarded,
    /// It has come into the target.
    Drawn,
}

impl Passage {
    /// The name that is watched once a fragment has come so far. No variable can have it.
    pub(crate) fn mark(self) -> &'static str {
        ["(beside)", "(hidden)", "(discarded)", "(drawn)"][self as usize]
    }
}

impl Explanation {
    /// Takes in one more watched step, or the mark of a passage.
    pub(crate) fn add(&mut self, step: Step) {
        let passages = [Passage::Beside, Passage::Hidden, Passage::Discarded, Passage::Drawn];
        let (passage, end) =
            (passages.into_iter().find(|it| it.mark() == step.name), self.steps.len());
        match (passage, self.fragments.last_mut()) {
            (Some(passage @ Passage::Beside), _) => {
                let primitive = step.values[0].1.expected as u32;
                self.fragments.push(Fragment { primitive, passage, steps: end..end });
            }
            (Some(passage), own) => {
                own.into_iter().for_each(|it| it.passage = it.passage.max(passage));
            }
            (None, own) => {
                own.into_iter().for_each(|it| it.steps.end = end + 1);
                self.steps.push(step);
            }
        }
    }
}

/// A variable that was given a value.
#[derive(Clone, Debug)]
pub struct Step {
    /// The expression or the assignment.
    pub span: Span,
    /// As in the source.
    pub name: String,
    /// Each scalar: its type, and its plain value with its range.
    pub values: Vec<(Scalar, Bound)>,
}

/// One operation's part in a range.
#[derive(Clone, Debug)]
pub struct Blame {
    /// The operation.
    pub span: Span,
    /// Its name in WGSL, such as `sin` or `*`, or that of the variable which it gives.
    pub operation: String,
    /// From 0 to 1.
    pub share: f64,
}
