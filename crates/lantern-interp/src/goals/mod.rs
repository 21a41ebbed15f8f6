//! What a search for inputs can aim at: each side of a branch, and each operation that may be a hazard.

mod edge;
mod makers;
mod sources;

use std::collections::HashMap;
use std::ops::Index;

use itertools::Itertools;
use naga::{GlobalVariable, Handle, Span};

pub(crate) use self::edge::Edge;
use self::makers::Makers;
pub use self::sources::Source;
use self::sources::{Flow, Set};
use crate::code::{Action, Code, Node, OperationId, Register, Space, walk};
use crate::compile::{Purpose, pruned};
use crate::ops::{FloatOp, Op};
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
    /// Whether it is met only as two independent inputs are equal, or pass each other.
    pub is_of_two_inputs: bool,
}

impl Goal {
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

/// The copies of a function share a goal, unless uniforms alone decide it in only some of them.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Side(OperationId, Option<std::ops::Range<usize>>, bool),
    Outcome(u32, bool),
    Hazard(OperationId, HazardKind, bool),
}

struct Listing<'a> {
    program: &'a Program,
    makers: Makers<'a>,
    data: &'a Flow,
    full: &'a Flow,
    sources: &'a [Source],
    numbers: HashMap<Key, usize>,
    /// With their data and their control.
    all: Vec<(Goal, [Set; 2])>,
}

impl Goals {
    pub(crate) fn new(program: &Program) -> Self {
        let code = pruned(&program.whole, &program.symbols, Purpose::Screen);
        let sources = sources::all(&code, &program.symbols);
        let [data, full] = [false, true].map(|it| Flow::new(&code, &program.symbols, &sources, it));
        let (numbers, all, makers) = (HashMap::new(), Vec::new(), Makers::new(&code));
        let mut listing =
            Listing { program, makers, data: &data, full: &full, sources: &sources, numbers, all };
        let mut nodes = Vec::new();
        walk(&code.body, &mut |node| nodes.push(node));
        let mut posts = vec![None; nodes.len()];
        for node in &nodes {
            listing.post(node, &nodes, &mut posts);
        }
        let listed = |set: &Set| set.ones().map(|at| sources[at]).collect();
        let finished = |(goal, [data, mut control]): (Goal, [Set; 2])| {
            control.difference_with(&data);
            Goal { data: listed(&data), control: listed(&control), ..goal }
        };
        let all = listing.all.into_iter().map(finished).collect();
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
                        all.union_with(&self.full.guards[it.number as usize])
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

impl Listing<'_> {
    fn post(&mut self, node: &Node, nodes: &[&Node], posts: &mut [Option<Post>]) {
        let symbols = &self.program.symbols;
        let (post, truth) = match (&node.action, Edge::of(node, self.program.rules, &self.makers)) {
            (Action::If(accept, _), _) => {
                // The cases of a `switch` share an operation.
                let first = accept.iter().find_map(|it| match it.action {
                    Action::Reach(stretch) => {
                        symbols.stretches[stretch].iter().find_map(|it| it.to_range())
                    }
                    _ => None,
                });
                let key = |side| Key::Side(node.operation, first.clone(), side);
                (
                    Post::Truth(
                        [false, true].map(|it| self.add(key(it), Aim::Side, node, &node.operands)),
                    ),
                    Some(0),
                )
            }
            (_, Some((Edge::Tie, _))) if !self.may_miscount(node.operands[0]) => return,
            (_, Some((edge, kind))) => {
                let operands = &node.operands[edge.operands(node)];
                let varies = |it: &Register| {
                    self.data.values[it.index()].ones().any(|at| self.sources[at].varies())
                };
                let kind = if symbols[node.operation].name == "textureLoad" {
                    HazardKind::OutOfBounds
                } else {
                    kind
                };
                let key = Key::Hazard(node.operation, kind, operands.iter().any(varies));
                let goal = self.add(key, Aim::Hazard(kind), node, operands);
                let is_gap = matches!(edge, Edge::Zero(_) | Edge::Origin | Edge::Requirement)
                    || edge == Edge::Negative && self.makers.least(operands[0]) == 0.0;
                self.all[goal].0.is_of_two_inputs &= is_gap
                    && operands.iter().all(|&it| self.makers.is_of_two_inputs(it, self.data));
                self.all[goal].0.limit = self.limit(node, edge);
                (Post::Edge(edge, goal), (edge == Edge::Requirement).then_some(1))
            }
            _ => return,
        };
        posts[node.number as usize] = Some(post);
        for test in truth.map(|at| self.makers.tests(node.operands[at])).unwrap_or_default() {
            let test = nodes[test as usize];
            let outcomes = [false, true].map(|it| {
                self.add(Key::Outcome(test.number, it), Aim::Outcome, test, &test.operands)
            });
            posts[test.number as usize] = Some(Post::Truth(outcomes));
            let goals = match post {
                Post::Truth(sides) => sides.to_vec(),
                Post::Edge(_, goal) => vec![goal],
            };
            goals.into_iter().for_each(|goal| self.all[goal].0.tests.extend(outcomes));
        }
    }

    fn add(&mut self, key: Key, aim: Aim, node: &Node, operands: &[Register]) -> usize {
        let at = *self.numbers.entry(key).or_insert(self.all.len());
        if at == self.all.len() {
            let (span, is_of_two_inputs) =
                (self.program.symbols[node.operation].span, aim.is_hazard());
            let (data, control, tests) = Default::default();
            let goal = Goal {
                aim,
                span,
                operation: node.operation,
                name: self.program.symbols[node.operation].name,
                data,
                control,
                tests,
                limit: None,
                is_of_two_inputs,
            };
            self.all.push((goal, Default::default()));
        }
        let [data, control] = &mut self.all[at].1;
        control.union_with(&self.full.guards[node.number as usize]);
        for operand in operands {
            data.union_with(&self.data.values[operand.index()]);
            control.union_with(&self.full.values[operand.index()]);
        }
        at
    }

    /// Whether a number that is rounded comes straight from an operation that need not be exact.
    fn may_miscount(&self, register: Register) -> bool {
        use FloatOp::{Div, Exp2, Log, Log2, Pow, Sqrt};
        let action = self.makers.of(register).map(|node| &node.action);
        matches!(action, Some(Action::Compute(Op::Float(Div | Log | Log2 | Exp2 | Pow | Sqrt), _)))
    }

    fn limit(&self, node: &Node, edge: Edge) -> Option<Handle<GlobalVariable>> {
        match (edge, &node.action) {
            (Edge::Texel, Action::Image(image)) => Some(image.texture),
            // That of a storage texture.
            (Edge::Requirement, _)
                if self.program.symbols[node.operation].name == "textureLoad" =>
            {
                self.data.values[node.operands[1].index()].ones().find_map(|at| {
                    match self.sources[at] {
                        Source::Size(global) if self.program.has_storage_texture(global) => {
                            Some(global)
                        }
                        _ => None,
                    }
                })
            }
            (Edge::Index, _) => match self.makers.of(node.operands[1])?.action {
                Action::Length { variable, .. } => match self.program.symbols[variable].space {
                    Space::Buffer(global) => Some(global),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }
}
