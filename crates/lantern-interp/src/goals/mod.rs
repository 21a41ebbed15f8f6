//! What a search for inputs can aim at: each side of a branch, and each operation that may be a hazard.

mod edge;
mod listing;
mod makers;
mod sources;

use std::ops::Index;

use itertools::Itertools;
use naga::{GlobalVariable, Handle, Span};

pub(crate) use self::edge::Edge;
pub use self::sources::Source;
use self::sources::{Flow, Follows, Set};
use crate::code::{Action, Code, OperationId, walk};
use crate::compile::{Purpose, pruned};
use crate::{Hazard, HazardKind, Program};

/// What is to happen at a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// A branch goes to one of its sides.
    Side,
    /// A comparison comes out one way. The goals of its two ways are neighbours.
    Outcome,
    /// An operation meets a hazard of this kind. For `unstable`, it rounds a number that is whole already.
    Hazard(HazardKind),
}

impl Aim {
    /// Whether it is [`Self::Side`].
    pub fn is_side(self) -> bool {
        self == Self::Side
    }

    /// Whether it is a [`Self::Hazard`].
    pub fn is_hazard(self) -> bool {
        matches!(self, Self::Hazard(_))
    }
}

/// Something that some inputs may bring about.
#[derive(Clone, Debug)]
pub struct Goal {
    /// What.
    pub aim: Aim,
    /// Where.
    pub span: Span,
    /// In which operation.
    pub operation: OperationId,
    /// That operation's name in WGSL.
    pub name: &'static str,
    /// What its operands are computed from.
    pub data: Vec<Source>,
    /// What else may matter, as it decides a branch on the way.
    pub control: Vec<Source>,
    /// The outcomes of the comparisons that decide it.
    pub tests: Vec<usize>,
    /// The buffer or the texture whose size limits its index.
    pub limit: Option<Handle<GlobalVariable>>,
    /// Whether it is met only at exactly 0, as a division is.
    pub is_exact: bool,
    /// Whether it is met only as two independent inputs are equal, or pass each other.
    pub is_of_two_inputs: bool,
}

impl Goal {
    /// Whoever takes a root or a logarithm knows the operand to be positive. With `pow`, that is often forgotten.
    pub fn needs_a_sign(&self) -> bool {
        ["sqrt", "inverseSqrt", "log", "log2"].contains(&self.name)
    }

    /// Whether inputs decide it that are the same in all invocations, and no others.
    pub fn is_of_uniforms(&self) -> bool {
        !self.data.is_empty() && !self.data.iter().any(|source| source.varies())
    }
}

/// The goals of a program.
#[derive(Debug)]
pub struct Goals {
    all: Vec<Goal>,
    /// By the number of a screened node.
    pub(crate) posts: Vec<Option<Post>>,
    code: Code,
    sources: Vec<Source>,
    data: Flow,
    full: Flow,
}

/// What is looked at in one node.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Post {
    /// The goals of a truth that is false, and of one that is true.
    Truth([usize; 2]),
    Edge(Edge, usize),
}

impl Goals {
    pub(crate) fn new(program: &Program) -> Self {
        let code = pruned(&program.whole, &program.symbols, Purpose::Screen);
        let sources = sources::all(&code, &program.symbols);
        let [data, full] = [Follows::Data, Follows::Branches]
            .map(|it| Flow::new(&code, &program.symbols, &sources, it));
        let (all, posts) = listing::list(program, &code, &sources, [&data, &full]);
        Self { all, posts, code, sources, data, full }
    }

    /// In the order of the code. Elsewhere, a goal is known by its index here.
    pub fn all(&self) -> &[Goal] {
        &self.all
    }

    /// All that the program reads.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Those that only move the phase of a wave, as a time does.
    pub fn phases(&self, program: &Program) -> Vec<Source> {
        sources::phases(&self.code, &program.symbols, &self.sources)
    }

    /// What the operands of a hazard are computed from, and all that may matter to whether it occurs. Of an
    /// access to memory, only the place counts.
    pub fn behind(&self, program: &Program, hazard: &Hazard) -> [Vec<Source>; 2] {
        let is_involved = |operation: OperationId| {
            let span = program.symbols[operation].span;
            hazard.operation.map_or(hazard.span == span, |it| it == operation)
                || hazard.related.iter().any(|it| it.0 == span)
        };
        let has_an_edge = hazard.kind != HazardKind::Unstable && self.of(hazard).next().is_some();
        let [mut data, mut all] = [0; 2].map(|_| Set::with_capacity(self.sources.len()));
        walk(&self.code.body, &mut |node| {
            let registers = match node.action {
                Action::Barrier(_) if hazard.kind == HazardKind::Race => &[],
                _ if !is_involved(node.operation) => return,
                Action::Load(_) if hazard.kind == HazardKind::Uninitialised => &node.results[..],
                Action::Load(_) | Action::Store(_) | Action::Atomic(..) => &node.operands[..1],
                Action::Loop(ref body) => {
                    return walk(body, &mut |it| {
                        all.union_with(&self.full.guards[it.number as usize]);
                    });
                }
                Action::Compute(..) if hazard.kind == HazardKind::Race => return,
                _ if hazard.kind == HazardKind::DivergentDerivative => &[],
                _ => match self.posts[node.number as usize] {
                    Some(Post::Edge(edge, _)) if edge != Edge::Tie => {
                        &node.operands[edge.operands(node)]
                    }
                    _ if has_an_edge => &[],
                    _ => &node.operands[..],
                },
            };
            all.union_with(&self.full.guards[node.number as usize]);
            for register in registers {
                data.union_with(&self.data.values[register.index()]);
                all.union_with(&self.full.values[register.index()]);
            }
        });
        [data, all].map(|set| set.ones().map(|at| self.sources[at]).collect())
    }

    /// The goals at which a hazard may have been met.
    pub fn of(&self, hazard: &Hazard) -> impl Iterator<Item = usize> {
        let is_own = |goal: &Goal| Some(goal.operation) == hazard.operation && goal.aim.is_hazard();
        self.all.iter().positions(is_own)
    }
}

impl Index<usize> for Goals {
    type Output = Goal;

    fn index(&self, goal: usize) -> &Goal {
        &self.all[goal]
    }
}
