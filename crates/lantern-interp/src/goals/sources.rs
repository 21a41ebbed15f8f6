//! Which inputs each register may depend on.
//!
//! Sets flow forward until none grows. A load gets all that is stored to its place, wherever that stands.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;
use naga::{GlobalVariable, Handle};

use crate::code::{Action, Code, Input, Label, Node, Place, Space, Symbols, VariableId, walk};
use crate::image::ImageKind;
use crate::ops::{FloatOp, Op};

/// Something that a shader is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    /// This scalar of the parameters.
    Argument(usize),
    /// The scalar at this byte of a buffer, or at the same place in another element of its array.
    Byte(Handle<GlobalVariable>, usize),
    /// What a texture holds.
    Texels(Handle<GlobalVariable>),
    /// The length of a buffer, or the size of a texture.
    Size(Handle<GlobalVariable>),
    /// The number of a workgroup.
    Workgroup,
    /// How many workgroups there are.
    Dispatch,
    /// An invocation's place in its workgroup or its quad.
    Lane,
    /// What the other pixels of a quad have.
    Derivative,
}

impl Source {
    /// Whether it may differ between invocations.
    pub fn varies(self) -> bool {
        !matches!(self, Self::Byte(..) | Self::Size(_) | Self::Dispatch)
    }
}

/// Some [`Source`]s, by their numbers.
pub(super) type Set = FixedBitSet;

/// What a value is taken to depend on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Follows {
    /// Its operands.
    Data,
    /// Also whatever decides which stores are made.
    Branches,
    /// Its operands, unless it is a wave.
    Phases,
}

/// The sources of all the values in some code.
#[derive(Debug)]
pub(super) struct Flow {
    /// By register.
    pub(super) values: Vec<Set>,
    /// By node: what decides whether it is run. Empty unless branches are followed.
    pub(super) guards: Vec<Set>,
}

/// Each source of some code, once.
pub(super) fn all(code: &Code, symbols: &Symbols) -> Vec<Source> {
    let mut all = Vec::new();
    walk(&code.body, &mut |node| all.extend(own(node, symbols)));
    all.sort_unstable();
    all.dedup();
    all
}

fn own(node: &Node, symbols: &Symbols) -> Option<Source> {
    let bound = |variable: VariableId, cell: Option<u32>| match (symbols[variable].space, cell) {
        (Space::Buffer(global), Some(cell)) => {
            Some(Source::Byte(global, symbols[variable].layout.scalar(cell as usize).1))
        }
        (Space::Buffer(global), None) => Some(Source::Size(global)),
        (Space::Texture(global, _), _) => Some(Source::Texels(global)),
        (Space::Invocation | Space::Workgroup, _) => None,
    };
    match node.action {
        Action::Input(Input::Argument(index), _) => Some(Source::Argument(index)),
        Action::Input(Input::Workgroup(_), _) => Some(Source::Workgroup),
        Action::Input(Input::Workgroups(_), _) => Some(Source::Dispatch),
        Action::Input(..) | Action::Shuffle | Action::Fold(..) => Some(Source::Lane),
        Action::Quad { .. } => Some(Source::Derivative),
        Action::Length { variable, .. } => bound(variable, None),
        Action::Image(ref image) => Some(match image.kind {
            ImageKind::Load | ImageKind::Sample(_) => Source::Texels(image.texture),
            _ => Source::Size(image.texture),
        }),
        _ => node.reads().and_then(|place| bound(place.variable, Some(place.base))),
    }
}

impl Flow {
    pub(super) fn new(
        code: &Code,
        symbols: &Symbols,
        sources: &[Source],
        follows: Follows,
    ) -> Self {
        let (empty, mut nodes) = (Set::with_capacity(sources.len()), 0);
        walk(&code.body, &mut |_| nodes += usize::from(follows == Follows::Branches));
        let mut tracer = Tracer {
            symbols,
            sources,
            follows,
            flow: Self {
                values: vec![empty.clone(); code.registers],
                guards: vec![empty.clone(); nodes],
            },
            memory: HashMap::new(),
            open: Vec::new(),
            grew: true,
        };
        while std::mem::take(&mut tracer.grew) {
            tracer.trace(&code.body, empty.clone());
        }
        tracer.flow
    }
}

/// The sources that only move the phase of a wave, as a time does: they come to nothing but through `sin`, `cos` or
/// `fract`, and scale nothing that varies on the way.
pub(super) fn phases(code: &Code, symbols: &Symbols, sources: &[Source]) -> Vec<Source> {
    let flow = Flow::new(code, symbols, sources, Follows::Phases);
    let (mut waves, mut others) = (Set::new(), Set::new());
    walk(&code.body, &mut |node| {
        let of = |at: usize| &flow.values[node.operands[at].index()];
        let is_shown = |it: VariableId| {
            symbols[it].space != Space::Invocation
                || symbols.ports.iter().any(|port| port.variable == it)
        };
        match node.action {
            _ if is_wave(node, symbols) => waves.union_with(of(0)),
            Action::Compute(Op::Float(FloatOp::Mul), _) => {
                for (own, other) in [(0, 1), (1, 0)] {
                    if of(other).ones().any(|it| sources[it].varies()) {
                        others.union_with(of(own));
                    }
                }
            }
            Action::Compute(Op::Float(FloatOp::Div), _) => others.union_with(of(1)),
            Action::Compute(Op::Float(FloatOp::Add | FloatOp::Sub | FloatOp::Neg), _)
            | Action::Load(_) => {}
            Action::Compute(op, _) if op.is_remark() || matches!(op, Op::Relax(..)) => {}
            Action::Store(place) if !is_shown(place.variable) => {}
            _ => (0..node.operands.len()).for_each(|at| others.union_with(of(at))),
        }
    });
    waves.difference(&others).map(|at| sources[at]).collect()
}

fn is_wave(node: &Node, symbols: &Symbols) -> bool {
    matches!(node.action, Action::Compute(..))
        && ["sin", "cos", "fract"].contains(&symbols[node.operation].name)
}

/// A part of a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Cell(u32),
    /// Whichever cell an index has chosen.
    Indexed,
    Whole,
}

struct Tracer<'a> {
    symbols: &'a Symbols,
    sources: &'a [Source],
    follows: Follows,
    flow: Flow,
    memory: HashMap<(VariableId, Part), Set>,
    /// The blocks around the node at hand.
    open: Vec<Label>,
    /// Whether something has grown that an earlier node may read.
    grew: bool,
}

impl Tracer<'_> {
    fn trace(&mut self, nodes: &[Node], mut guard: Set) {
        for node in nodes {
            if self.follows == Follows::Branches {
                let grew = grow(&mut self.flow.guards[node.number as usize], &guard);
                self.grew |= grew && matches!(node.action, Action::Exit(_));
            }
            match &node.action {
                Action::If(accept, reject) => {
                    let mut inner = guard.clone();
                    if self.follows == Follows::Branches {
                        inner.union_with(&self.flow.values[node.operands[0].index()]);
                    }
                    self.trace(accept, inner.clone());
                    self.trace(reject, inner);
                }
                // Each turn but the first depends on the exits of those before it.
                Action::Loop(body) => {
                    let mut inner = guard.clone();
                    self.join_exits(node, &mut inner);
                    self.trace(body, inner);
                }
                Action::Block(label, body) => {
                    self.open.push(*label);
                    self.trace(body, guard.clone());
                    self.open.pop();
                }
                Action::Exit(_) => {}
                _ => {
                    self.step(node, &guard);
                    continue;
                }
            }
            self.join_exits(node, &mut guard);
        }
    }

    /// What follows a node is skipped if that leaves a block around both.
    fn join_exits(&self, node: &Node, guard: &mut Set) {
        if self.follows != Follows::Branches {
            return;
        }
        walk(std::slice::from_ref(node), &mut |inner| match inner.action {
            Action::Exit(label) if self.open.contains(&label) => {
                guard.union_with(&self.flow.guards[inner.number as usize]);
            }
            _ => {}
        });
    }

    fn step(&mut self, node: &Node, guard: &Set) {
        let mut set = Set::with_capacity(self.sources.len());
        node.operands.iter().for_each(|it| set.union_with(&self.flow.values[it.index()]));
        if let Some(place) = node.writes() {
            let stored = &set | guard;
            for part in [part(place), Part::Whole] {
                let known = self.memory.entry((place.variable, part)).or_default();
                self.grew |= grow(known, &stored);
            }
        }
        if let Some(place) = node.reads() {
            let parts = match part(place) {
                Part::Cell(cell) => [Part::Cell(cell), Part::Indexed],
                _ => [Part::Whole; 2],
            };
            let known = parts.iter().filter_map(|&part| self.memory.get(&(place.variable, part)));
            known.for_each(|it| set.union_with(it));
        }
        if self.follows == Follows::Phases && is_wave(node, self.symbols) {
            set.clear();
        }
        set.extend(own(node, self.symbols).and_then(|it| self.sources.binary_search(&it).ok()));
        node.results.iter().for_each(|it| self.flow.values[it.index()].clone_from(&set));
    }
}

fn part(place: Place) -> Part {
    place.within.map_or(Part::Cell(place.base), |_| Part::Indexed)
}

fn grow(set: &mut Set, more: &Set) -> bool {
    let grows = !more.is_subset(set);
    set.union_with(more);
    grows
}
