//! Finds the products that hold one value twice, such as `w * d * d`, and says so.
//!
//! Two ranges around 0 have a product of either sign, unless they are of one value. So each register
//! is traced to the first that surely holds the same: through variables, and through equal formulas,
//! which every compiler computes once.

use std::collections::HashMap;
use std::mem;

use crate::Scalar;
use crate::code::{Action, Code, Node, Place, Register, Space, Symbols, VariableId, walk};
use crate::image::ImageOp;
use crate::ops::{FloatOp, Op};

/// A factor is looked for behind so many operations.
const DEPTH: usize = 5;

pub(super) fn note_squares(code: &mut Code, symbols: &Symbols) {
    let [one, minus_one] = [1f32, -1f32].map(|number| {
        code.constants.push((Register(code.registers as u32), Scalar::F32, number.to_bits()));
        code.registers += 1;
        Register(code.registers as u32 - 1)
    });
    let mut values = Values {
        symbols,
        one,
        minus_one,
        firsts: (0..code.registers as u32).map(Register).collect(),
        is_constant: vec![false; code.registers],
        formulas: HashMap::new(),
        factors: HashMap::new(),
        held: HashMap::new(),
    };
    code.constants.iter().for_each(|(register, ..)| values.is_constant[register.index()] = true);
    values.follow(&mut code.body);
    code.registers = values.firsts.len();
}

/// What gives the same result whenever its operands are the same.
#[derive(PartialEq, Eq, Hash)]
enum Formula {
    Compute(Op),
    /// With the channel.
    Image(ImageOp, usize),
    Length(VariableId, u32),
    Quad(usize, usize),
    Pick,
    Shuffle,
}

/// The registers that hold what a variable does.
#[derive(Default)]
struct Held {
    fixed: HashMap<u32, Register>,
    /// By the base and the offset.
    indexed: HashMap<(u32, Register), Register>,
}

/// A product as one of its factors, and the others.
type Split = (Register, Vec<Register>);

struct Values<'a> {
    symbols: &'a Symbols,
    one: Register,
    minus_one: Register,
    /// For each register, the first with the same value.
    firsts: Vec<Register>,
    is_constant: Vec<bool>,
    formulas: HashMap<(Formula, Vec<Register>), Register>,
    /// Registers whose product has the sign of this one, and which can be read wherever it can.
    factors: HashMap<Register, Vec<Register>>,
    held: HashMap<VariableId, Held>,
}

impl Values<'_> {
    fn follow(&mut self, nodes: &mut Vec<Node>) {
        for mut node in mem::take(nodes) {
            let repeats = matches!(node.action, Action::Loop(_));
            for body in node.bodies_mut() {
                if repeats {
                    self.forget_what_changes(body);
                }
                self.follow(body);
                self.forget_what_changes(body);
            }
            self.note(&node);
            match self.weights(&node) {
                Some(weights) => self.add_remark(node, &weights, nodes),
                None => nodes.push(node),
            }
        }
    }

    fn forget_what_changes(&mut self, body: &[Node]) {
        walk(body, &mut |node| self.forget(node));
    }

    fn forget(&mut self, node: &Node) {
        let symbols = self.symbols;
        let changed = match node.action {
            Action::Barrier(_) => {
                return self.held.retain(|&it, _| symbols[it].space == Space::Invocation);
            }
            Action::Declare { variable, .. } => Some(variable),
            _ => node.writes().map(|place| place.variable),
        };
        if let Some(variable) = changed {
            self.held.remove(&variable);
        }
    }

    fn first(&self, register: Register) -> Register {
        self.firsts[register.index()]
    }

    fn note(&mut self, node: &Node) {
        match node.action {
            Action::Compute(op, scalar) => {
                self.note_formula(node, 0, Formula::Compute(op));
                self.note_factors(node, op, scalar);
            }
            Action::Image(ref image) => (0..node.results.len())
                .for_each(|at| self.note_formula(node, at, Formula::Image((**image).clone(), at))),
            Action::Length { variable, start, .. } => {
                self.note_formula(node, 0, Formula::Length(variable, start));
            }
            Action::Quad { keep, flip } => self.note_formula(node, 0, Formula::Quad(keep, flip)),
            Action::Pick => self.note_formula(node, 0, Formula::Pick),
            Action::Shuffle => self.note_formula(node, 0, Formula::Shuffle),
            Action::Load(place) => {
                let result = node.results[0];
                let held = *self.holder(place, node.operands[0], result);
                self.firsts[result.index()] = self.first(held);
                if let Some(factors) = self.factors.get(&held).cloned() {
                    self.factors.insert(result, factors);
                }
            }
            Action::Store(place) => {
                match place.within {
                    Some(_) => self.forget(node),
                    None => self.held.entry(place.variable).or_default().indexed.clear(),
                }
                *self.holder(place, node.operands[0], node.operands[1]) = node.operands[1];
            }
            _ => self.forget(node),
        }
    }

    /// The register that holds what a place does. If none is known, it is now `otherwise`.
    fn holder(&mut self, place: Place, offset: Register, otherwise: Register) -> &mut Register {
        let offset = self.first(offset);
        let held = self.held.entry(place.variable).or_default();
        match place.within {
            Some(_) => held.indexed.entry((place.base, offset)).or_insert(otherwise),
            None => held.fixed.entry(place.base).or_insert(otherwise),
        }
    }

    /// For the result at `index`.
    fn note_formula(&mut self, node: &Node, index: usize, formula: Formula) {
        let mut operands: Vec<_> = node.operands.iter().map(|&it| self.first(it)).collect();
        if matches!(formula, Formula::Compute(Op::Float(FloatOp::Add | FloatOp::Mul))) {
            operands.sort_unstable();
        }
        let result = node.results[index];
        self.firsts[result.index()] = *self.formulas.entry((formula, operands)).or_insert(result);
    }

    fn note_factors(&mut self, node: &Node, op: Op, scalar: Scalar) {
        let factors = match op {
            _ if !scalar.is_float() || !op.result(scalar).is_float() => return,
            Op::Float(FloatOp::Mul | FloatOp::Div) => node.operands.clone(),
            Op::Float(FloatOp::Neg) => vec![node.operands[0], self.minus_one],
            Op::Convert(_) => node.operands.clone(),
            _ if op.is_remark() && op != Op::Either => vec![node.operands[0]],
            _ => return,
        };
        self.factors.insert(node.results[0], factors);
    }

    /// If the node gives a square times some factors, the fewest of those.
    fn weights(&self, node: &Node) -> Option<Vec<Register>> {
        let Action::Compute(Op::Float(FloatOp::Mul), _) = node.action else { return None };
        let [left, right] = [0, 1].map(|at| self.splits(node.operands[at], DEPTH));
        let pairs = left.iter().flat_map(|one| right.iter().map(move |other| (one, other)));
        pairs
            .filter(|(one, other)| one.0 == other.0 && !self.is_constant[one.0.index()])
            .map(|(one, other)| self.without_pairs(one.1.iter().chain(&other.1).copied()))
            .min_by_key(Vec::len)
    }

    fn splits(&self, product: Register, depth: usize) -> Vec<Split> {
        let mut splits = vec![(self.first(product), Vec::new())];
        let Some(factors) = self.factors.get(&product).filter(|_| depth > 0) else { return splits };
        for (at, &factor) in factors.iter().enumerate() {
            for (inner, mut others) in self.splits(factor, depth - 1) {
                others.extend(factors[..at].iter().chain(&factors[at + 1..]));
                splits.push((inner, others));
            }
        }
        splits
    }

    fn without_pairs(&self, factors: impl Iterator<Item = Register>) -> Vec<Register> {
        let mut odd = Vec::new();
        for factor in factors {
            match odd.iter().position(|&it| self.first(it) == self.first(factor)) {
                Some(at) => _ = odd.remove(at),
                None => odd.push(factor),
            }
        }
        odd
    }

    /// Adds `product`, whose readers now get it through the remark.
    fn add_remark(&mut self, mut product: Node, weights: &[Register], nodes: &mut Vec<Node>) {
        let (operation, bare) = (product.operation, self.register());
        let result = mem::replace(&mut product.results[0], bare);
        nodes.push(product);
        let mut add = |op: Op, operands: [Register; 2], result: Register| {
            let action = Action::Compute(op, Scalar::F32);
            nodes.push(Node {
                action,
                operands: operands.into(),
                results: vec![result],
                operation,
                number: 0,
            });
            result
        };
        let one = self.one;
        let times = |a, b| add(Op::Float(FloatOp::Mul), [a, b], self.register());
        let weight = weights.iter().copied().reduce(times).unwrap_or(one);
        add(Op::WeightedSquare, [bare, weight], result);
    }

    fn register(&mut self) -> Register {
        let register = Register(self.firsts.len() as u32);
        self.firsts.push(register);
        register
    }
}
