//! Operations on integers, and conversions from and to them.
//!
//! In SPIR-V the opcode says whether an operand has a sign, and its type does not.

use lantern_ir::Intrinsic;
use naga::BinaryOperator::{self as Binary, And, Less, ShiftLeft, ShiftRight};
use naga::ScalarKind::{Sint, Uint};
use naga::{Scalar, ScalarKind, UnaryOperator};
use spirv::Op;

use super::Body;
use super::values::{Data, Num};
use crate::spirv::binary::Instruction;
use crate::spirv::refusal::{Result, invalid};
use crate::spirv::types::Numbers;

/// The operator, and the kind that it takes its operands as if that matters.
fn operator(op: Op) -> Option<(Binary, Option<ScalarKind>)> {
    Some(match op {
        Op::IAdd => (Binary::Add, None),
        Op::ISub => (Binary::Subtract, None),
        Op::IMul => (Binary::Multiply, None),
        Op::UDiv => (Binary::Divide, Some(Uint)),
        Op::SDiv => (Binary::Divide, Some(Sint)),
        Op::UMod => (Binary::Modulo, Some(Uint)),
        Op::SRem | Op::SMod => (Binary::Modulo, Some(Sint)),
        Op::BitwiseAnd => (And, None),
        Op::BitwiseOr => (Binary::InclusiveOr, None),
        Op::BitwiseXor => (Binary::ExclusiveOr, None),
        Op::ShiftLeftLogical => (ShiftLeft, None),
        Op::ShiftRightLogical => (ShiftRight, Some(Uint)),
        Op::ShiftRightArithmetic => (ShiftRight, Some(Sint)),
        Op::IEqual => (Binary::Equal, None),
        Op::INotEqual => (Binary::NotEqual, None),
        Op::ULessThan => (Less, Some(Uint)),
        Op::SLessThan => (Less, Some(Sint)),
        Op::ULessThanEqual => (Binary::LessEqual, Some(Uint)),
        Op::SLessThanEqual => (Binary::LessEqual, Some(Sint)),
        Op::UGreaterThan => (Binary::Greater, Some(Uint)),
        Op::SGreaterThan => (Binary::Greater, Some(Sint)),
        Op::UGreaterThanEqual => (Binary::GreaterEqual, Some(Uint)),
        Op::SGreaterThanEqual => (Binary::GreaterEqual, Some(Sint)),
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub(super) fn integers(&mut self, it: &Instruction) -> Result<Option<Data>> {
        let result = match (it.op, operator(it.op)) {
            (_, Some((op, kind))) => self.integer_operation(it, op, kind)?,
            (Op::SNegate | Op::Not, _) => {
                let (op, operand) = match (it.op, self.num(it.at(2))?) {
                    (Op::SNegate, operand) => (UnaryOperator::Negate, self.as_kind(operand, Sint)?),
                    (_, operand) => (UnaryOperator::BitwiseNot, operand),
                };
                let result = self.written().unary(op, operand);
                self.wrapped(result)
            }
            (Op::UConvert | Op::SConvert | Op::ConvertUToF | Op::ConvertSToF, _) => {
                let kind =
                    if matches!(it.op, Op::UConvert | Op::ConvertUToF) { Uint } else { Sint };
                let (operand, ty) = (self.num(it.at(2))?, self.result_numbers(it)?);
                let operand = self.as_kind(operand, kind)?;
                let result = self.written().convert(operand, ty.scalar);
                let is_exact =
                    ty.bits() > operand.ty.bits() && (kind == Uint || ty.scalar.kind == Sint);
                if is_exact { result } else { self.wrapped(result) }
            }
            (Op::ConvertFToU | Op::ConvertFToS, _) => {
                let kind = if it.op == Op::ConvertFToU { Uint } else { Sint };
                let (operand, ty) = (self.num(it.at(2))?, self.result_numbers(it)?);
                let whole = self.written().convert(operand, Scalar { kind, ..ty.scalar });
                self.if_it_fits(whole)
            }
            _ => return Ok(None),
        };
        self.as_result(it, result).map(Some)
    }

    fn integer_operation(
        &mut self,
        it: &Instruction,
        op: Binary,
        kind: Option<ScalarKind>,
    ) -> Result<Num> {
        let left = self.num(it.at(2))?;
        let left = self.as_kind(left, kind.unwrap_or(left.ty.scalar.kind))?;
        if let ShiftLeft | ShiftRight = op {
            let amount = self.num_hiding(it.at(3), |amount| !(0.0..32.0).contains(&amount))?;
            let amount = self.as_kind(amount, Uint)?;
            let mut result = self.written().binary(left, op, amount);
            if left.ty.is_narrow() {
                let fits = self.with(amount, Less, left.ty.bits());
                result = self.through(Intrinsic::Narrow, &[result, fits]);
            }
            return Ok(if op == ShiftLeft { self.wrapped(result) } else { result });
        }
        let right = self.num_hiding(it.at(3), |divisor| {
            divisor == 0.0 && matches!(op, Binary::Divide | Binary::Modulo)
        })?;
        let right = self.as_kind(right, left.ty.scalar.kind)?;
        let result = self.written().binary(left, op, right);
        Ok(match op {
            Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide => {
                self.wrapped(result)
            }
            _ if it.op == Op::SMod => self.with_sign_of(right, result),
            _ => result,
        })
    }

    /// A remainder whose sign is not its divisor's moves by one divisor.
    fn with_sign_of(&mut self, divisor: Num, rest: Num) -> Num {
        let (is_below, is_above) = (self.with(rest, Less, 0), self.with(rest, Binary::Greater, 0));
        let is_divisor_below = self.with(divisor, Less, 0);
        let (is_opposite, zero) =
            (self.select(is_divisor_below, is_above, is_below), self.number(rest.ty, 0));
        let step = self.select(is_opposite, divisor, zero);
        self.binary(rest, Binary::Add, step)
    }

    fn if_it_fits(&mut self, whole: Num) -> Num {
        if !whole.ty.is_narrow() {
            return whole;
        }
        let wrapped = self.wrapped(whole);
        let fits = self.binary(wrapped, Binary::Equal, whole);
        self.through(Intrinsic::Narrow, &[wrapped, fits])
    }

    /// With the signedness of the instruction's type, if it is an integer.
    pub(super) fn as_result(&mut self, it: &Instruction, result: Num) -> Result<Data> {
        let ty = self.result_numbers(it)?;
        Ok(if ty.is_integer() { self.as_kind(result, ty.scalar.kind)? } else { result }
            .typed(ty)
            .into())
    }

    /// The same bits, with or without a sign.
    pub(super) fn as_kind(&mut self, integer: Num, kind: ScalarKind) -> Result<Num> {
        if !integer.ty.is_integer() {
            return Err(invalid("an operand is no integer"));
        } else if integer.ty.scalar.kind == kind {
            return Ok(integer);
        }
        let converted = self.convert(integer, Scalar { kind, ..integer.ty.scalar });
        Ok(self.wrapped(converted))
    }

    /// Brings an integer of 8 or 16 bits back into its range.
    pub(super) fn wrapped(&mut self, num: Num) -> Num {
        let unused = 32 - num.ty.bits();
        match num.ty.scalar.kind {
            _ if !num.ty.is_narrow() => num,
            Uint => self.with(num, And, u32::MAX >> unused),
            _ => {
                // By sums, through which a range survives.
                let (half, signed) =
                    (1_u32 << (num.ty.bits() - 1), num.typed(Numbers::I32.times(num.ty.rows)));
                let raised = self.with(signed, Binary::Add, half);
                let kept = self.with(raised, And, u32::MAX >> unused);
                self.with(kept, Binary::Subtract, half).typed(num.ty)
            }
        }
    }
}
