//! Which instructions a value or a branch may depend on, whatever the inputs are.
//!
//! It reads code as compiled, where each register has one maker. A load depends on every write to its
//! place, wherever that stands.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use crate::code::{Action, Code, Label, Node, VariableId};

/// The nodes of some code, numbered in the order of the text.
pub(crate) struct Dependence<'a> {
    items: Vec<Item<'a>>,
    /// By register.
    makers: Vec<Option<usize>>,
    writes: HashMap<VariableId, Vec<usize>>,
    blocks: HashMap<Label, usize>,
}

struct Item<'a> {
    node: &'a Node,
    /// The nearest `If` around it.
    branch: Option<usize>,
    /// The first node past its bodies.
    end: usize,
}

impl<'a> Dependence<'a> {
    pub(crate) fn new(code: &'a Code) -> Self {
        let (writes, blocks) = Default::default();
        let mut all =
            Self { items: Vec::new(), makers: vec![None; code.registers], writes, blocks };
        all.add(&code.body, None);
        all
    }

    fn add(&mut self, nodes: &'a [Node], branch: Option<usize>) {
        for node in nodes {
            let at = self.items.len();
            self.items.push(Item { node, branch, end: at });
            node.results.iter().for_each(|result| self.makers[result.index()] = Some(at));
            if let Some(place) = node.writes() {
                self.writes.entry(place.variable).or_default().push(at);
            }
            if let Action::Block(label, _) = node.action {
                self.blocks.insert(label, at);
            }
            let branch = if matches!(node.action, Action::If(..)) { Some(at) } else { branch };
            node.bodies().for_each(|body| self.add(body, branch));
            self.items[at].end = self.items.len();
        }
    }

    pub(crate) fn node(&self, at: usize) -> &'a Node {
        self.items[at].node
    }

    pub(crate) fn all(&self) -> Range<usize> {
        0..self.items.len()
    }

    /// The nodes in the bodies of one.
    pub(crate) fn inside(&self, at: usize) -> Range<usize> {
        at + 1..self.items[at].end
    }

    pub(crate) fn loops(&self) -> impl Iterator<Item = usize> {
        self.all().filter(|&at| matches!(self.node(at).action, Action::Loop(_)))
    }

    pub(crate) fn writes(&self, variable: VariableId) -> &[usize] {
        self.writes.get(&variable).map_or(&[], Vec::as_slice)
    }

    /// The nodes that make the operands of one.
    pub(crate) fn makers(&self, at: usize) -> impl Iterator<Item = usize> {
        self.node(at).operands.iter().filter_map(|operand| self.makers[operand.index()])
    }

    /// The block that a node leaves, if it is an exit.
    fn left(&self, at: usize) -> Option<usize> {
        let Action::Exit(label) = self.node(at).action else { return None };
        self.blocks.get(&label).copied()
    }

    /// What decides when a loop ends, back to the results of atomics.
    pub(crate) fn ending(&self, repeat: usize) -> BTreeSet<usize> {
        let exits = self.inside(repeat).filter(|&at| self.left(at).is_some_and(|it| it < repeat));
        self.behind(exits, self.inside(repeat), is_no_atomic)
    }

    /// What decides whether any of some nodes is run, back to the results of atomics. They are rising.
    pub(crate) fn guarding(&self, guarded: &[usize]) -> BTreeSet<usize> {
        let skips_one = |&exit: &usize| {
            let next = guarded.get(guarded.partition_point(|&at| at < exit));
            self.left(exit).zip(next).is_some_and(|(block, at)| self.inside(block).contains(at))
        };
        let branches = guarded.iter().filter_map(|&at| self.items[at].branch);
        self.behind(self.all().filter(skips_one).chain(branches), self.all(), is_no_atomic)
    }

    /// What decides whether some accesses are made, how often, and at which offsets. They are rising.
    pub(crate) fn placing(&self, accesses: &[usize]) -> BTreeSet<usize> {
        let offset = |&at: &usize| self.makers[self.node(at).operands[0].index()];
        let mut found: BTreeSet<_> = accesses.iter().filter_map(offset).collect();
        loop {
            let before = found.len();
            found = self.behind(found, self.all(), |_| true);
            let is_effect = |at: &&usize| self.node(**at).writes().is_some();
            let mut steered: Vec<_> =
                found.iter().filter(is_effect).chain(accesses).copied().collect();
            steered.sort_unstable();
            let repeats =
                self.loops().filter(|&it| steered.iter().any(|at| self.inside(it).contains(at)));
            found.extend(repeats.flat_map(|it| self.ending(it)).chain(self.guarding(&steered)));
            if found.len() == before {
                return found;
            }
        }
    }

    /// The `roots` and all that they depend on. Only the `If`s among `branches` count, and nothing
    /// behind a node that is not `followed`.
    pub(crate) fn behind(
        &self,
        roots: impl IntoIterator<Item = usize>,
        branches: Range<usize>,
        followed: fn(&Node) -> bool,
    ) -> BTreeSet<usize> {
        let (mut found, mut places, mut pending) =
            (BTreeSet::new(), HashSet::new(), Vec::from_iter(roots));
        while let Some(at) = pending.pop() {
            let node = self.node(at);
            if !found.insert(at) || !followed(node) {
                continue;
            }
            pending.extend(self.makers(at));
            pending.extend(self.items[at].branch.filter(|it| branches.contains(it)));
            if let Some(read) = node.reads().filter(|&place| places.insert(place)) {
                pending.extend(self.writes(read.variable).iter().filter(|&&write| {
                    let written = self.node(write).writes();
                    written.is_some_and(|it| it.covers(read.base) || read.covers(it.base))
                }));
            }
        }
        found
    }
}

pub(crate) fn is_no_atomic(node: &Node) -> bool {
    !matches!(node.action, Action::Atomic(..))
}
