//! What the expression behind a register shows, whatever the inputs are.

use std::collections::HashMap;

use super::sources::Flow;
use crate::Scalar;
use crate::code::{Action, Code, Node, Register, VariableId, walk};
use crate::ops::{FloatOp, IntOp, Op};

/// Expressions are followed this far, so that one which shares its parts takes no age.
const DEPTH: u32 = 8;

pub(super) struct Makers<'a> {
    /// By register.
    nodes: Vec<Option<&'a Node>>,
    constants: HashMap<Register, f64>,
    stored: HashMap<(VariableId, u32), Vec<Register>>,
}

impl<'a> Makers<'a> {
    pub(super) fn new(code: &'a Code) -> Self {
        let (mut nodes, mut stored) = (vec![None; code.registers], HashMap::<_, Vec<_>>::new());
        walk(&code.body, &mut |node| {
            node.results.iter().for_each(|result| nodes[result.index()] = Some(node));
            if let Action::Store(place) = node.action {
                stored.entry((place.variable, place.base)).or_default().push(node.operands[1]);
            }
        });
        let constants = code.constants.iter().map(|&(it, scalar, bits)| (it, scalar.number(bits)));
        Self { nodes, constants: constants.collect(), stored }
    }

    pub(super) fn of(&self, register: Register) -> Option<&'a Node> {
        self.nodes[register.index()]
    }

    pub(super) fn constant(&self, register: Register) -> Option<f64> {
        self.constants.get(&register).copied()
    }

    /// A number that the value is never below.
    pub(super) fn least(&self, register: Register) -> f64 {
        self.least_within(register, DEPTH)
    }

    fn least_within(&self, register: Register, depth: u32) -> f64 {
        use FloatOp::{Abs, Add, Max, Min, Mul, Sqrt, Square};
        let Some(Node { action: Action::Compute(op, _), operands, .. }) =
            self.of(register).filter(|_| depth > 0)
        else {
            return self.constant(register).unwrap_or(f64::NEG_INFINITY);
        };
        let least = |at: usize| self.least_within(operands[at], depth - 1);
        match op {
            Op::Float(Abs | Square) => 0.0,
            Op::Float(Sqrt) => least(0).max(0.0).sqrt(),
            Op::Float(Max) | Op::Int(IntOp::Max) => least(0).max(least(1)),
            Op::Float(Min) | Op::Int(IntOp::Min) | Op::Select => least(0).min(least(1)),
            Op::Float(Add) => least(0) + least(1),
            Op::Float(Mul) => match [least(0), least(1)] {
                [a, b] if a >= 0.0 && b >= 0.0 => a * b,
                _ => f64::NEG_INFINITY,
            },
            _ if op.is_remark() => least(0),
            _ => f64::NEG_INFINITY,
        }
    }

    /// Whether a value is 0, or a test fails, only as two independent inputs meet: `far - near`, and the
    /// length of `eye - position`.
    pub(super) fn is_of_two_inputs(&self, register: Register, flow: &Flow) -> bool {
        self.is_gap(register, flow, DEPTH)
    }

    fn is_gap(&self, register: Register, flow: &Flow, depth: u32) -> bool {
        use FloatOp::{Abs, Add, Mul, Neg, Sqrt, Square, Sub};
        let Some(Node { action, operands, .. }) = self.of(register).filter(|_| depth > 0) else {
            return false;
        };
        let is_gap = |&it: &Register| self.is_gap(it, flow, depth - 1);
        let is_square = |&it: &Register| self.least(it) >= 0.0;
        match *action {
            Action::Compute(Op::Float(Sub) | Op::Compare(_), _) => {
                let [a, b] = [0, 1].map(|at| &flow.values[operands[at].index()]);
                !a.is_clear() && !b.is_clear() && a.is_disjoint(b)
            }
            Action::Compute(Op::Float(Abs | Neg | Sqrt | Square), _) => is_gap(&operands[0]),
            Action::Compute(Op::Float(Mul), _) => {
                operands.iter().filter(|it| self.constant(**it).is_none()).all(is_gap)
            }
            Action::Compute(Op::Float(Add), _) => {
                operands.iter().all(is_square) && operands.iter().any(is_gap)
            }
            Action::Compute(op, _) if op.is_remark() => is_gap(&operands[0]),
            Action::Load(place) => self
                .stored
                .get(&(place.variable, place.base))
                .is_some_and(|all| all.iter().all(is_gap)),
            _ => false,
        }
    }

    /// The numbers of the comparisons that a truth is made of.
    pub(super) fn tests(&self, register: Register) -> Vec<u32> {
        let (mut tests, mut seen, mut pending) = (Vec::new(), Vec::new(), vec![register]);
        while let Some(register) = pending.pop() {
            let Some(node) = self.of(register).filter(|_| !seen.contains(&register)) else {
                continue;
            };
            seen.push(register);
            match node.action {
                Action::Compute(Op::Compare(_), scalar) if scalar != Scalar::Bool => {
                    tests.push(node.number);
                }
                Action::Compute(_, Scalar::Bool) => pending.extend(&node.operands),
                Action::Load(place) if place.scalar == Scalar::Bool => {
                    pending.extend(
                        self.stored.get(&(place.variable, place.base)).into_iter().flatten(),
                    );
                }
                _ => {}
            }
        }
        tests
    }
}
