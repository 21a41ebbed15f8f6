//! Makes code ready to run: drops what the run does not need, and shares out registers.

use std::collections::HashSet;

use super::overwrites::note_overwrites;
use super::squares::note_squares;
use crate::Target;
use crate::code::{
    Action, Atomic, Code, Label, Node, Register, Space, Symbols, VariableId, verify,
};
use crate::ops::Op;

/// Each needs all the nodes of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    Values,
    /// For the plain machine, when it looks out for hazards or leans.
    Screen,
    Bounds,
    Trace,
}

pub(crate) fn finish(code: &Code, symbols: &Symbols, purpose: Purpose) -> Code {
    let mut code = pruned(code, symbols, purpose);
    let values = cfg!(debug_assertions).then(|| code.clone());
    allocate(&mut code);
    values.inspect(|values| verify(values, Some(&code), symbols));
    code
}

/// The nodes of the finished code, while each register still has one maker.
pub(crate) fn pruned(code: &Code, symbols: &Symbols, purpose: Purpose) -> Code {
    let mut code = code.clone();
    strip(&mut code, purpose);
    if purpose >= Purpose::Bounds {
        note_squares(&mut code, symbols);
    }
    drop_unneeded(&mut code, symbols);
    if purpose >= Purpose::Bounds {
        note_overwrites(&mut code, symbols);
    }
    number(&mut code.body, &mut 0);
    code
}

/// It stores nothing in the colour targets, so that all which leads only to them is dropped.
pub(crate) fn without_colors(code: &Code, symbols: &Symbols) -> Code {
    fn sweep(nodes: &mut Vec<Node>, colors: &[VariableId]) {
        nodes.retain(|node| node.writes().is_none_or(|place| !colors.contains(&place.variable)));
        nodes.iter_mut().flat_map(Node::bodies_mut).for_each(|body| sweep(body, colors));
    }
    let colors = symbols.ports.iter().filter(|it| matches!(it.target, Target::Color(_)));
    let mut code = code.clone();
    sweep(&mut code.body, &Vec::from_iter(colors.map(|it| it.variable)));
    code
}

fn number(nodes: &mut [Node], count: &mut u32) {
    for node in nodes {
        (node.number, *count) = (*count, *count + 1);
        node.bodies_mut().for_each(|body| number(body, count));
    }
}

/// Removes the nodes that serve another purpose, and blocks that nothing leaves.
pub(super) fn strip(code: &mut Code, purpose: Purpose) {
    let mut aliases: Vec<_> = (0..code.registers as u32).map(Register).collect();
    strip_body(&mut code.body, purpose, &mut HashSet::new(), &mut aliases);
}

fn strip_body(
    nodes: &mut Vec<Node>,
    purpose: Purpose,
    exits: &mut HashSet<Label>,
    aliases: &mut [Register],
) {
    for mut node in std::mem::take(nodes) {
        node.operands.iter_mut().for_each(|operand| *operand = aliases[operand.index()]);
        node.bodies_mut().for_each(|body| strip_body(body, purpose, exits, aliases));
        if let Action::Exit(label) = node.action {
            exits.insert(label);
        }
        match node.action {
            Action::Compute(op, _) if op.is_remark() && purpose < first_use(op) => {
                aliases[node.results[0].index()] = node.operands[0];
            }
            Action::UniformIndex { .. } if purpose == Purpose::Values => {
                aliases[node.results[0].index()] = node.operands[0];
            }
            Action::Reach(_) if purpose < Purpose::Screen => {}
            Action::Arguments(_) if purpose < Purpose::Bounds => {}
            Action::Watch(..) if purpose < Purpose::Trace => {}
            Action::Block(label, body) if !exits.contains(&label) => nodes.extend(body),
            _ => nodes.push(node),
        }
    }
}

fn first_use(remark: Op) -> Purpose {
    match remark {
        Op::Either | Op::Require | Op::Prefer | Op::Within | Op::Precise(_) => Purpose::Screen,
        _ => Purpose::Bounds,
    }
}

pub(super) fn drop_unneeded(code: &mut Code, symbols: &Symbols) {
    let mut needed = Needed {
        symbols,
        registers: vec![false; code.registers],
        cells: HashSet::new(),
        variables: HashSet::new(),
        indexed: symbols.ports.iter().map(|port| port.variable).chain(symbols.alive).collect(),
        grew: true,
    };
    while std::mem::take(&mut needed.grew) {
        needed.mark(&code.body);
    }
    needed.sweep(&mut code.body);
    code.constants.retain(|(register, ..)| needed.registers[register.index()]);
}

/// What leads to an output, or to a branch.
struct Needed<'a> {
    symbols: &'a Symbols,
    registers: Vec<bool>,
    cells: HashSet<(VariableId, u32)>,
    /// Some cell of these is read.
    variables: HashSet<VariableId>,
    /// Any cell of these may be read.
    indexed: HashSet<VariableId>,
    grew: bool,
}

impl Needed<'_> {
    fn keeps(&self, node: &Node) -> bool {
        let is_read = |variable: VariableId, cell: Option<u32>| {
            self.symbols[variable].space != Space::Invocation
                || self.indexed.contains(&variable)
                || cell.map_or(self.variables.contains(&variable), |cell| {
                    self.cells.contains(&(variable, cell))
                })
        };
        match node.action {
            Action::Store(place) => {
                is_read(place.variable, place.within.is_none().then_some(place.base))
            }
            Action::Declare { variable, .. } => is_read(variable, None),
            Action::Arguments(_) => node.operands.iter().all(|it| self.registers[it.index()]),
            Action::Atomic(_, atomic) if atomic != Atomic::Load => true,
            _ => {
                node.results.is_empty() || node.results.iter().any(|it| self.registers[it.index()])
            }
        }
    }

    fn mark(&mut self, nodes: &[Node]) {
        for node in nodes.iter().rev() {
            node.bodies().rev().for_each(|body| self.mark(body));
            if !self.keeps(node) {
                continue;
            }
            for operand in &node.operands {
                self.grew |= !std::mem::replace(&mut self.registers[operand.index()], true);
            }
            if let Action::Load(place) = node.action {
                self.variables.insert(place.variable);
                self.grew |= match place.within {
                    Some(_) => self.indexed.insert(place.variable),
                    None => self.cells.insert((place.variable, place.base)),
                };
            }
        }
    }

    fn sweep(&self, nodes: &mut Vec<Node>) {
        nodes.retain(|node| self.keeps(node));
        for node in nodes {
            node.bodies_mut().for_each(|body| self.sweep(body));
            if matches!(node.action, Action::Atomic(..)) {
                node.results.retain(|result| self.registers[result.index()]);
            }
        }
    }
}

/// A linear scan. No node's result shares a register with one of its operands.
pub(super) fn allocate(Code { body, registers, constants }: &mut Code) {
    let mut lives =
        Lives { born: vec![0; *registers], dies: vec![0; *registers], ..Lives::default() };
    lives.measure(body);
    let mut pool = Pool { names: vec![Register(0); *registers], ..Pool::default() };
    pool.freed_at.resize(lives.now + 1, Vec::new());
    constants.iter_mut().for_each(|(register, ..)| pool.name(register));
    pool.rename(body, &lives.dies);
    *registers = pool.count as usize;
}

/// Counted in nodes.
#[derive(Default)]
struct Lives {
    now: usize,
    born: Vec<usize>,
    dies: Vec<usize>,
    /// The start of each open loop, and the older registers that it reads in every turn.
    loops: Vec<(usize, Vec<Register>)>,
}

impl Lives {
    fn measure(&mut self, nodes: &[Node]) {
        for node in nodes {
            self.now += 1;
            for &operand in &node.operands {
                self.dies[operand.index()] = self.now;
                let born = self.born[operand.index()];
                if let Some((_, read)) = self.loops.iter_mut().find(|(start, _)| *start > born) {
                    read.push(operand);
                }
            }
            for result in &node.results {
                (self.born[result.index()], self.dies[result.index()]) = (self.now, self.now);
            }
            let repeats = matches!(node.action, Action::Loop(_));
            self.loops.extend(repeats.then(|| (self.now, Vec::new())));
            node.bodies().for_each(|body| self.measure(body));
            if let Some((_, read)) = self.loops.pop_if(|_| repeats) {
                read.into_iter().for_each(|register| self.dies[register.index()] = self.now);
            }
        }
    }
}

#[derive(Default)]
struct Pool {
    now: usize,
    count: u32,
    names: Vec<Register>,
    free: Vec<Register>,
    freed_at: Vec<Vec<Register>>,
}

impl Pool {
    fn name(&mut self, register: &mut Register) {
        let name = self.free.pop().unwrap_or(Register(self.count));
        self.count = self.count.max(name.0 + 1);
        self.names[register.index()] = name;
        *register = name;
    }

    fn rename(&mut self, nodes: &mut [Node], dies: &[usize]) {
        for node in nodes {
            self.now += 1;
            node.operands.iter_mut().for_each(|operand| *operand = self.names[operand.index()]);
            for result in &mut node.results {
                let dies = dies[result.index()];
                self.name(result);
                self.freed_at[dies].push(*result);
            }
            self.free.append(&mut self.freed_at[self.now]);
            node.bodies_mut().for_each(|body| self.rename(body, dies));
        }
    }
}
