//! Which integers are packed words, and where their fields begin.
//!
//! That shows in how the code builds them, and not in their values: a word with an id in its upper
//! half and noise in its lower one looks like a large number with a small error.

use std::collections::HashMap;
use std::ops::BitOr;

use lantern_verdict::Field;

use crate::Scalar;
use crate::code::{Action, Atomic, Code, Node, Place, Register, VariableId, walk};
use crate::ops::{IntOp, Op};
use crate::run::Run;

/// To add below a smaller shift is more likely arithmetic than packing.
const ROOMY: u32 = !0xff;
/// More fields than these are the shifts of a hash, and are taken for bytes.
const MOST_FIELDS: u32 = 8;
const BYTES: Packing = Packing { starts: 0x0101_0100, ..PLAIN };
const PLAIN: Packing = Packing { starts: 0, floats: 0, bases: 0 };
/// A computed index is followed into so many cells of an element.
const MOST_CELLS: usize = 64;

/// The fields of a word, as sets of their lowest bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Packing {
    /// Of all but the lowest field.
    starts: u32,
    /// Of those that hold a float's bits.
    floats: u32,
    /// Where a field would begin if something were put into the empty bits below.
    bases: u32,
}

impl Packing {
    /// From the lowest up. A plain integer has none.
    pub(super) fn fields(self) -> Vec<Field> {
        let Self { starts, floats, .. } =
            if self.starts.count_ones() < MOST_FIELDS { self } else { BYTES };
        let bits = (0..32).filter(|bit| (starts | 1) >> bit & 1 == 1).chain([32]);
        let bits: Vec<u32> = bits.filter(|_| starts | floats != 0).collect();
        let field =
            |it: &[u32]| Field { start: it[0], end: it[1], holds_float: floats >> it[0] & 1 == 1 };
        bits.windows(2).map(field).collect()
    }

    fn map(self, change: impl Fn(u32) -> u32) -> Self {
        Self {
            starts: change(self.starts) & !1,
            floats: change(self.floats),
            bases: change(self.bases) & !1,
        }
    }

    fn shifted_left(self, bits: u32) -> Self {
        Self { bases: self.bases | 1, ..self }.map(|it| it.wrapping_shl(bits))
    }

    /// Of two words that are put together. Those of their bases that are `open` now begin fields.
    fn joined(self, open: u32) -> Self {
        Self { starts: self.starts | self.bases & open, bases: 0, ..self }
    }
}

impl BitOr for Packing {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            starts: self.starts | other.starts,
            floats: self.floats | other.floats,
            bases: self.bases | other.bases,
        }
    }
}

/// What may be stored in each column of each variable, on any path.
pub(super) fn packings(run: &Run, code: &Code) -> HashMap<(VariableId, usize), Packing> {
    let mut flow = Flow {
        run,
        constants: code.constants.iter().map(|&(register, _, bits)| (register, bits)).collect(),
        registers: vec![Packing::default(); code.registers],
        memory: HashMap::new(),
    };
    // Each register has one writer, so only memory can carry a field back up the code.
    loop {
        let before = flow.memory.clone();
        walk(&code.body, &mut |node| flow.step(node));
        if flow.memory == before {
            return before;
        }
    }
}

struct Flow<'a> {
    run: &'a Run<'a>,
    constants: HashMap<Register, u32>,
    registers: Vec<Packing>,
    memory: HashMap<(VariableId, usize), Packing>,
}

impl Flow<'_> {
    fn step(&mut self, node: &Node) {
        let union = |operands: &[Register]| {
            operands.iter().fold(Packing::default(), |all, it| all | self.registers[it.index()])
        };
        let packing = match node.action {
            Action::Compute(Op::Bitcast(_), from) if from.is_float() => {
                Packing { floats: 1, ..PLAIN }
            }
            Action::Compute(Op::Int(_), Scalar::Bool) => return,
            Action::Compute(Op::Int(op), _) => self.of_integers(op, node, union(&node.operands)),
            Action::Compute(Op::Compare(_) | Op::Index | Op::Float(_), _) => return,
            Action::Compute(op, scalar) if !scalar.is_float() && !op.result(scalar).is_float() => {
                union(&node.operands)
            }
            Action::Pick => union(&node.operands[1..]),
            Action::Quad { .. } | Action::Shuffle | Action::Fold(..) => union(&node.operands[..1]),
            Action::Atomic(place, Atomic::Combine(op)) => {
                let open = if op == IntOp::Add { ROOMY } else { !0 };
                self.access(place, union(&node.operands[1..]).joined(open))
            }
            Action::Load(place) | Action::Store(place) | Action::Atomic(place, _) => {
                self.access(place, union(&node.operands[1..]))
            }
            _ => return,
        };
        node.results.iter().for_each(|result| self.registers[result.index()] = packing);
    }

    fn of_integers(&self, op: IntOp, node: &Node, union: Packing) -> Packing {
        let constant = |at: usize| self.constants.get(node.operands.get(at)?).copied();
        let (first, either) =
            (self.registers[node.operands[0].index()], constant(1).or(constant(0)));
        // A constant has room below its lowest bit, unless it only rounds or flips a float.
        let lowest =
            either.filter(|_| union.floats & 1 == 0).map_or(0, |it| it & it.wrapping_neg() & !1);
        let with_constant = Packing { bases: union.bases | lowest, ..union };
        match (op, constant(1), either) {
            (IntOp::ShiftLeft, Some(bits), _) => first.shifted_left(bits),
            (IntOp::ShiftLeft, None, _) => BYTES,
            (IntOp::ShiftRight, Some(bits), _) => first.map(|it| it.wrapping_shr(bits)),
            (IntOp::Mul, _, Some(factor @ 1..)) => union.shifted_left(factor.ilog2()),
            (IntOp::And, _, Some(mask)) => Packing { bases: lowest, ..union.map(|it| it & mask) },
            // Nothing shows where they meet, but `|` is never arithmetic.
            (IntOp::Or, _, None) if union == PLAIN => BYTES,
            (IntOp::Or | IntOp::Xor, ..) => with_constant.joined(!0),
            (IntOp::Add, ..) => with_constant.joined(ROOMY),
            (IntOp::Sub | IntOp::And | IntOp::Min | IntOp::Max, ..) => union,
            _ => PLAIN,
        }
    }

    /// Adds `stored` to each column that `place` may lead to, and gives what those may hold.
    fn access(&mut self, place: Place, stored: Packing) -> Packing {
        let (end, step) = place.within.map_or((0, 1), |it| (it.start + it.stride, it.step));
        let cells = (place.base..end.max(place.base + 1)).step_by(step as usize).take(MOST_CELLS);
        let layout = &self.run.memory[place.variable.index()].layout;
        cells.filter(|_| !place.scalar.is_float()).fold(stored, |all, cell| {
            let held =
                self.memory.entry((place.variable, layout.column(cell as usize))).or_default();
            *held = *held | stored;
            all | *held
        })
    }
}
