//! Where an operation's domain ends, and how far its operands are from there.

use super::makers::Makers;
use crate::code::{Action, Node};
use crate::image::ImageKind;
use crate::ops::{FloatOp, GREATEST_HALF, IntOp, Op};
use crate::{HazardKind, Rules, Scalar};

/// What takes a node out of its domain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Edge {
    /// This operand is 0.
    Zero(usize),
    /// The first operand is below 0, or for some operations not above it.
    Negative,
    /// Both operands are 0.
    Origin,
    /// The size of this operand is past a limit.
    Past(usize, f64),
    /// The first operand is above a limit.
    Above(f64),
    /// The result does not fit in an `f16`.
    Half,
    /// The first operand is not below the second.
    Index,
    /// A texel does not exist.
    Texel,
    /// The second operand is false.
    Requirement,
    /// Part of the quad or of the subgroup has left.
    Absence,
    /// The first operand is a whole number, or a rounding away from one.
    Tie,
    /// A loop does not end.
    Never,
    /// The two operands of a comparison meet.
    Equality,
}

impl Edge {
    /// None if the node has no domain, or is known to stay inside it.
    pub(super) fn of(node: &Node, rules: Rules, makers: &Makers) -> Option<(Self, HazardKind)> {
        use FloatOp::*;
        use HazardKind::{DivergentDerivative, Domain, OutOfBounds, Overflow, Unstable};
        let (op, scalar) = match node.action {
            Action::Compute(op, scalar) => (op, scalar),
            Action::Image(ref it) if it.kind == ImageKind::Load => {
                return Some((Self::Texel, OutOfBounds));
            }
            Action::Quad { .. } => return Some((Self::Absence, DivergentDerivative)),
            Action::Shuffle => return Some((Self::Absence, OutOfBounds)),
            _ => return None,
        };
        let least = |at: usize| makers.least(node.operands[at]);
        let varies = |at: usize| makers.constant(node.operands[at]).is_none();
        let (is_glsl, is_half) = (rules == Rules::Glsl, op.result(scalar) == Scalar::F16);
        let bits = if is_half { 16.0 } else { 128.0 };
        let natural = bits * std::f64::consts::LN_2;
        Some(match op {
            Op::Float(Div) if varies(1) && least(1) <= 0.0 => (Self::Zero(1), Domain),
            Op::Float(Sqrt) if least(0) < 0.0 => (Self::Negative, Domain),
            Op::Float(InverseSqrt | Log | Log2) if least(0) <= 0.0 => (Self::Negative, Domain),
            Op::Float(Pow) if least(0) < 0.0 => (Self::Negative, Domain),
            Op::Float(Pow) if least(0) == 0.0 && least(1) <= 0.0 => (Self::Origin, Domain),
            Op::Float(Asin | Acos) => (Self::Past(0, 1.0), Domain),
            Op::Float(Atan2) => (Self::Origin, Domain),
            Op::Float(Exp) => (Self::Above(natural), Overflow),
            Op::Float(Exp2) => (Self::Above(bits), Overflow),
            Op::Float(Sinh | Cosh) => (Self::Past(0, natural), Overflow),
            Op::Float(Tanh) => (Self::Past(0, natural / 2.0), Overflow),
            Op::Float(Add | Mul | Square) | Op::Convert(_) if is_half => (Self::Half, Overflow),
            Op::Float(Floor | Ceil | Trunc) => (Self::Tie, Unstable),
            Op::Int(IntOp::Div | IntOp::Rem) if is_glsl && varies(1) => (Self::Zero(1), Domain),
            Op::Int(IntOp::Rem) if is_glsl && scalar == Scalar::I32 => (Self::Negative, Domain),
            Op::Int(IntOp::ShiftLeft | IntOp::ShiftRight) if is_glsl && varies(1) => {
                (Self::Past(1, 31.0), Domain)
            }
            Op::Convert(Scalar::U32) if is_glsl && scalar.is_float() => (Self::Negative, Domain),
            Op::Index => (Self::Index, OutOfBounds),
            Op::Require => (Self::Requirement, Domain),
            _ => return None,
        })
    }

    /// The operands that decide whether it is met.
    pub(super) fn operands(self, node: &Node) -> std::ops::Range<usize> {
        match self {
            Self::Zero(at) | Self::Past(at, _) => at..at + 1,
            Self::Negative | Self::Above(_) | Self::Tie => 0..1,
            Self::Requirement => 1..2,
            Self::Absence => 0..0,
            _ => 0..node.operands.len(),
        }
    }

    /// A number that passes through 0 at the edge, if there is one.
    #[inline]
    pub(crate) fn margin(self, operands: [f64; 2], result: f64) -> Option<f64> {
        let [a, b] = operands;
        Some(match self {
            Self::Zero(at) => operands[at],
            Self::Negative => a,
            Self::Origin => {
                if a.abs() > b.abs() {
                    a
                } else {
                    b
                }
            }
            Self::Past(at, limit) => limit - operands[at].abs(),
            Self::Above(limit) => limit - a,
            Self::Half => f64::from(GREATEST_HALF) - result.abs(),
            Self::Index | Self::Equality => b - a,
            Self::Tie => a - a.round(),
            Self::Texel | Self::Requirement | Self::Absence | Self::Never => return None,
        })
    }
}
