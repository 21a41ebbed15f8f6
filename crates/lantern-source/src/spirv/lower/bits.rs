//! Operations on the bits of a value, and those whose result is wider than a word.

use naga::BinaryOperator::{
    Add, And, Greater, InclusiveOr, Less, Multiply, ShiftLeft, ShiftRight, Subtract,
};
use naga::ScalarKind::{Float, Sint, Uint};
use naga::{MathFunction as Math, Scalar, ScalarKind};
use spirv::Op;

use super::Body;
use super::values::{Data, Num};
use crate::spirv::binary::Instruction;
use crate::spirv::refusal::{Result, invalid, unsupported};
use crate::spirv::types::Numbers;

impl Body<'_, '_> {
    pub(super) fn bits(&mut self, it: &Instruction) -> Result<Option<Data>> {
        let result = match it.op {
            Op::Bitcast => {
                let (ty, operand) = (self.result_numbers(it)?, self.num(it.at(2))?);
                self.reinterpret(operand, ty)?
            }
            Op::BitCount => {
                let operand = self.num(it.at(2))?;
                let operand =
                    if operand.ty.is_narrow() { self.as_kind(operand, Uint)? } else { operand };
                self.written().math(Math::CountOneBits, &[operand])
            }
            Op::BitReverse => {
                let operand = self.word(it, 2, None)?;
                self.written().math(Math::ReverseBits, &[operand])
            }
            Op::BitFieldSExtract | Op::BitFieldUExtract => {
                let kind = if it.op == Op::BitFieldSExtract { Sint } else { Uint };
                let (base, [offset, count]) =
                    (self.word(it, 2, Some(kind))?, self.bit_field(it, 3)?);
                self.written().math(Math::ExtractBits, &[base, offset, count])
            }
            Op::BitFieldInsert => {
                let (base, new, [offset, count]) =
                    (self.word(it, 2, None)?, self.word(it, 3, None)?, self.bit_field(it, 4)?);
                self.written().math(Math::InsertBits, &[base, new, offset, count])
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                return self.two_words(it).map(Some);
            }
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                self.integer_dot(it)?
            }
            _ => return Ok(None),
        };
        self.as_result(it, result).map(Some)
    }

    /// An operand that Vulkan wants to have 32 bits.
    pub(super) fn word(
        &mut self,
        it: &Instruction,
        at: usize,
        kind: Option<ScalarKind>,
    ) -> Result<Num> {
        match self.num(it.at(at))? {
            narrow if narrow.ty.is_narrow() => {
                Err(unsupported(format!("{} of 8 or 16 bits", it.name())))
            }
            word => self.as_kind(word, kind.unwrap_or(word.ty.scalar.kind)),
        }
    }

    /// An offset and a count.
    fn bit_field(&mut self, it: &Instruction, start: usize) -> Result<[Num; 2]> {
        let [offset, count] = self.nums(it, start)?;
        Ok([self.as_kind(offset, Uint)?, self.as_kind(count, Uint)?])
    }

    /// The same bits in another type. A lower component has the lower ones.
    pub(super) fn reinterpret(&mut self, num: Num, ty: Numbers) -> Result<Num> {
        let (from, to) = (num.ty.bits(), ty.bits());
        if from * num.ty.rows != to * ty.rows
            || [num.ty, ty].iter().any(|it| it.scalar == Scalar::BOOL || it.columns > 1)
        {
            return Err(invalid("a bitcast changes a value's size"));
        } else if num.ty == ty {
            return Ok(num);
        } else if from == to && num.ty.is_integer() && ty.is_integer() {
            return self.as_kind(num, ty.scalar.kind);
        } else if !num.ty.is_narrow() && !ty.is_narrow() {
            return Ok(self.written().bitcast(num, ty));
        }
        let given = self
            .components(num)
            .into_iter()
            .map(|it| self.bits_of(it))
            .collect::<Result<Vec<_>>>()?;
        let component = |index: u32| {
            let start = index * to;
            let mut bits = self.with(given[(start / from) as usize], ShiftRight, start % from);
            for piece in 1..to / from {
                let higher =
                    self.with(given[(start / from + piece) as usize], ShiftLeft, piece * from);
                bits = self.binary(bits, InclusiveOr, higher);
            }
            self.with_bits(bits, ty.times(1))
        };
        let components = (0..ty.rows).map(component).collect::<Result<Vec<_>>>()?;
        self.vector(&components)
    }

    /// A scalar's bits, as the lowest of a `u32`.
    pub(super) fn bits_of(&mut self, scalar: Num) -> Result<Num> {
        Ok(match scalar.ty.scalar {
            Scalar::F32 => self.bitcast(scalar, Numbers::U32),
            Scalar::F16 => {
                let zero = self.number(scalar.ty, 0);
                let pair = self.vector(&[scalar, zero])?;
                self.bitcast(pair, Numbers::U32)
            }
            _ => self.as_kind(scalar, Uint)?.typed(Numbers::U32),
        })
    }

    /// The scalar whose bits are the lowest of a `u32`.
    pub(super) fn with_bits(&mut self, word: Num, ty: Numbers) -> Result<Num> {
        Ok(match (ty.scalar.kind, ty.scalar.width) {
            (Float, 2) => {
                let pair = self.bitcast(word, ty.times(2));
                self.component(pair, 0)
            }
            (Float, _) => self.bitcast(word, ty),
            _ => {
                let converted = self.convert(word, ty.scalar);
                self.wrapped(converted)
            }
        })
    }

    /// The low word of a result, and then its carry, its borrow or its high word.
    fn two_words(&mut self, it: &Instruction) -> Result<Data> {
        let (a, b, ty) =
            (self.word(it, 2, Some(Uint))?, self.word(it, 3, Some(Uint))?, self.result_type(it)?);
        let (low, high) = match it.op {
            Op::IAddCarry => {
                let sum = self.written().binary(a, Add, b);
                (sum, self.binary(sum, Less, a))
            }
            Op::ISubBorrow => (self.written().binary(a, Subtract, b), self.binary(a, Less, b)),
            Op::UMulExtended => (self.written().binary(a, Multiply, b), self.high_product(a, b)),
            // A negative factor is 2³² less than its bits say, which takes the other from the high word.
            _ => {
                let unsigned = self.high_product(a, b);
                let high = [(a, b), (b, a)].into_iter().fold(unsigned, |high, (factor, other)| {
                    let sign = self.with(factor, ShiftRight, 31);
                    let excess = self.binary(sign, Multiply, other);
                    self.binary(high, Subtract, excess)
                });
                (self.written().binary(a, Multiply, b), high)
            }
        };
        let scalar = ty.part(0)?.numbers()?.scalar;
        let words = [low, high].map(|word| self.convert(word, scalar).into());
        self.compose(&ty, &words)
    }

    /// By halves of 16 bits, as on paper.
    fn high_product(&mut self, a: Num, b: Num) -> Num {
        let [[a0, a1], [b0, b1]] = [a, b].map(|word| self.halves(word));
        let lowest = self.binary(a0, Multiply, b0);
        let carry = self.with(lowest, ShiftRight, 16);
        let first = self.multiply_add(a1, b0, carry);
        let [kept, first_carry] = self.halves(first);
        let second = self.multiply_add(a0, b1, kept);
        let second_carry = self.with(second, ShiftRight, 16);
        let carries = self.binary(first_carry, Add, second_carry);
        self.multiply_add(a1, b1, carries)
    }

    fn halves(&mut self, word: Num) -> [Num; 2] {
        [self.with(word, And, 0xffff), self.with(word, ShiftRight, 16)]
    }

    fn multiply_add(&mut self, a: Num, b: Num, sum: Num) -> Num {
        let product = self.binary(a, Multiply, b);
        self.binary(product, Add, sum)
    }

    fn integer_dot(&mut self, it: &Instruction) -> Result<Num> {
        let kinds = match it.op {
            Op::UDot | Op::UDotAccSat => [Uint, Uint],
            Op::SDot | Op::SDotAccSat => [Sint, Sint],
            _ => [Sint, Uint],
        };
        let ty = self.result_numbers(it)?.of(Scalar { kind: kinds[0], width: 4 });
        let mut vector = |at: usize| -> Result<Num> {
            let given = self.num(it.at(2 + at))?;
            let bytes = Numbers::one(Scalar { kind: kinds[at], width: 1 }).times(4);
            let vector = if given.ty.rows == 1 {
                self.reinterpret(given, bytes)?
            } else {
                self.as_kind(given, kinds[at])?
            };
            Ok(self.convert(vector, ty.scalar))
        };
        let (a, b) = (vector(0)?, vector(1)?);
        let dot = self.written().math(Math::Dot, &[a, b]).typed(ty);
        let own = self.result_numbers(it)?;
        if matches!(it.op, Op::SDot | Op::UDot | Op::SUDot) {
            return Ok(self.wrapped(dot.typed(ty.of(Scalar { kind: kinds[0], ..own.scalar }))));
        }
        let start = self.word(it, 4, Some(kinds[0]))?;
        Ok(self.saturating_sum(start, dot))
    }

    fn saturating_sum(&mut self, start: Num, step: Num) -> Num {
        let (least, most) = if start.ty.scalar.kind == Sint {
            (i32::MIN.into(), i32::MAX.into())
        } else {
            (0.0, f64::from(u32::MAX))
        };
        let (sum, is_rising) = (self.binary(start, Add, step), self.with(step, Greater, 0));
        let (has_fallen, has_risen) =
            (self.binary(sum, Less, start), self.binary(sum, Greater, start));
        let (least, most) = (self.number(start.ty, least), self.number(start.ty, most));
        let (has_wrapped, limit) =
            (self.select(is_rising, has_fallen, has_risen), self.select(is_rising, most, least));
        self.select(has_wrapped, limit, sum)
    }
}
