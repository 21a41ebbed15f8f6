//! Finds the goals in some code.

use std::collections::HashMap;

use naga::{GlobalVariable, Handle};

use super::makers::Makers;
use super::sources::{Flow, Set};
use super::{Aim, Edge, Goal, Post, Source};
use crate::code::{Action, Code, Node, OperationId, Register, Space, walk};
use crate::compile::FIXED_FUNCTION;
use crate::ops::{FloatOp, Op, Relation};
use crate::{HazardKind, Program};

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

/// With the post of each node.
pub(super) fn list(
    program: &Program,
    code: &Code,
    sources: &[Source],
    [data, full]: [&Flow; 2],
) -> (Vec<Goal>, Vec<Option<Post>>) {
    let (numbers, all, makers) = (HashMap::new(), Vec::new(), Makers::new(code));
    let (mut listing, mut nodes) =
        (Listing { program, makers, data, full, sources, numbers, all }, Vec::new());
    walk(&code.body, &mut |node| nodes.push(node));
    let mut posts = vec![None; nodes.len()];
    for node in
        nodes.iter().filter(|it| !FIXED_FUNCTION.contains(&program.symbols[it.operation].name))
    {
        listing.post(node, &nodes, &mut posts);
    }
    let listed = |set: &Set| set.ones().map(|at| sources[at]).collect();
    let finished = |(goal, [data, mut control]): (Goal, [Set; 2])| {
        control.difference_with(&data);
        Goal { data: listed(&data), control: listed(&control), ..goal }
    };
    (listing.all.into_iter().map(finished).collect(), posts)
}

impl Listing<'_> {
    fn post(&mut self, node: &Node, nodes: &[&Node], posts: &mut [Option<Post>]) {
        let (post, truth) = match (&node.action, Edge::of(node, self.program.rules, &self.makers)) {
            (Action::If(accept, _), _) => (Post::Truth(self.add_sides(node, accept)), Some(0)),
            (Action::Loop(body), _) => {
                let Some(goal) = self.add_loop(node, body, nodes) else { return };
                (Post::Edge(Edge::Never, goal), None)
            }
            (_, Some((Edge::Tie, _))) if !self.may_miscount(node.operands[0]) => return,
            (_, Some((edge, kind))) => (
                Post::Edge(edge, self.add_edge(node, edge, kind)),
                (edge == Edge::Requirement).then_some(1),
            ),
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

    fn add_sides(&mut self, node: &Node, accept: &[Node]) -> [usize; 2] {
        // The cases of a `switch` share an operation.
        let first = accept.iter().find_map(|it| match it.action {
            Action::Reach(stretch) => {
                self.program.symbols.stretches[stretch].iter().find_map(|it| it.to_range())
            }
            _ => None,
        });
        [false, true].map(|side| {
            self.add(
                Key::Side(node.operation, first.clone(), side),
                Aim::Side,
                node,
                &node.operands,
            )
        })
    }

    /// None if it ends once a counter reaches a limit, or whatever the inputs are.
    fn add_loop(&mut self, node: &Node, body: &[Node], nodes: &[&Node]) -> Option<usize> {
        let (mut inner, mut tests) = (Vec::new(), Vec::new());
        walk(body, &mut |it| match it.action {
            Action::Block(label, _) => inner.push(label),
            Action::If(..) => {
                let leaves =
                    |it: &Node| matches!(it.action, Action::Exit(label) if !inner.contains(&label));
                tests.extend(if it.bodies().flatten().any(leaves) {
                    self.makers.tests(it.operands[0])
                } else {
                    Default::default()
                });
            }
            _ => {}
        });
        let tests = tests.into_iter().map(|test| nodes[test as usize]);
        let counts = |it: &Node| matches!(it.action, Action::Compute(Op::Compare(Relation::Less | Relation::LessEqual), scalar) if !scalar.is_float());
        let operands: Vec<_> = tests.clone().flat_map(|it| &it.operands).copied().collect();
        let is_open = operands.iter().any(|it| !self.data.values[it.index()].is_clear())
            && !tests.clone().any(counts);
        let key = Key::Hazard(node.operation, HazardKind::EndlessLoop, true);
        is_open.then(|| self.add(key, Aim::Hazard(HazardKind::EndlessLoop), node, &operands))
    }

    fn add_edge(&mut self, node: &Node, edge: Edge, kind: HazardKind) -> usize {
        let operands = &node.operands[edge.operands(node)];
        let varies =
            |it: &Register| self.data.values[it.index()].ones().any(|at| self.sources[at].varies());
        let is_load = self.program.symbols[node.operation].name == "textureLoad";
        let kind = if is_load { HazardKind::OutOfBounds } else { kind };
        let at = self.add(
            Key::Hazard(node.operation, kind, operands.iter().any(varies)),
            Aim::Hazard(kind),
            node,
            operands,
        );
        let is_gap =
            matches!(edge, Edge::Zero(_) | Edge::Origin | Edge::Requirement | Edge::Above(_))
                || edge == Edge::Negative && self.makers.least(operands[0]) == 0.0;
        self.all[at].0.is_of_two_inputs &=
            is_gap && operands.iter().all(|&it| self.makers.is_of_two_inputs(it, self.data));
        self.all[at].0.is_exact = matches!(edge, Edge::Zero(_) | Edge::Origin);
        self.all[at].0.limit = self.limit(node, edge);
        at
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
                is_exact: false,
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
