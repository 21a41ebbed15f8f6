//! GLSL's builtin functions.
//!
//! <https://registry.khronos.org/SPIR-V/specs/unified1/GLSL.std.450.html>

use lantern_ir::Intrinsic;
use naga::ScalarKind::{Sint, Uint};
use naga::{BinaryOperator, Expression, MathFunction as Math, PredeclaredType, Scalar, ScalarKind};
use spirv::GlslStd450Op as Glsl;

use super::Body;
use super::values::{Data, Num};
use crate::spirv::binary::Instruction;
use crate::spirv::layout::vector_size;
use crate::spirv::refusal::{Result, instead, invalid, named, unsupported};

/// Where the operands start.
const FIRST: usize = 4;

/// naga's function, and the kind that it takes integers as if that matters.
fn function(op: Glsl) -> Option<(Math, Option<ScalarKind>)> {
    let with_kind = |function, kind| Some((function, Some(kind)));
    let function = match op {
        Glsl::SAbs => return with_kind(Math::Abs, Sint),
        Glsl::SSign => return with_kind(Math::Sign, Sint),
        Glsl::UMin => return with_kind(Math::Min, Uint),
        Glsl::SMin => return with_kind(Math::Min, Sint),
        Glsl::UMax => return with_kind(Math::Max, Uint),
        Glsl::SMax => return with_kind(Math::Max, Sint),
        Glsl::UClamp => return with_kind(Math::Clamp, Uint),
        Glsl::SClamp => return with_kind(Math::Clamp, Sint),
        Glsl::FindUMsb => return with_kind(Math::FirstLeadingBit, Uint),
        Glsl::FindSMsb => return with_kind(Math::FirstLeadingBit, Sint),
        Glsl::Ldexp => return with_kind(Math::Ldexp, Sint),
        Glsl::UnpackSnorm2x16 => return with_kind(Math::Unpack2x16snorm, Uint),
        Glsl::UnpackUnorm2x16 => return with_kind(Math::Unpack2x16unorm, Uint),
        Glsl::UnpackHalf2x16 => return with_kind(Math::Unpack2x16float, Uint),
        Glsl::UnpackSnorm4x8 => return with_kind(Math::Unpack4x8snorm, Uint),
        Glsl::UnpackUnorm4x8 => return with_kind(Math::Unpack4x8unorm, Uint),
        Glsl::FindILsb => Math::FirstTrailingBit,
        Glsl::Round => Math::Round,
        Glsl::Trunc => Math::Trunc,
        Glsl::FAbs => Math::Abs,
        Glsl::FSign => Math::Sign,
        Glsl::Floor => Math::Floor,
        Glsl::Ceil => Math::Ceil,
        Glsl::Fract => Math::Fract,
        Glsl::Radians => Math::Radians,
        Glsl::Degrees => Math::Degrees,
        Glsl::Sin => Math::Sin,
        Glsl::Cos => Math::Cos,
        Glsl::Tan => Math::Tan,
        Glsl::Asin => Math::Asin,
        Glsl::Acos => Math::Acos,
        Glsl::Atan => Math::Atan,
        Glsl::Sinh => Math::Sinh,
        Glsl::Cosh => Math::Cosh,
        Glsl::Tanh => Math::Tanh,
        Glsl::Asinh => Math::Asinh,
        Glsl::Acosh => Math::Acosh,
        Glsl::Atanh => Math::Atanh,
        Glsl::Atan2 => Math::Atan2,
        Glsl::Pow => Math::Pow,
        Glsl::Exp => Math::Exp,
        Glsl::Log => Math::Log,
        Glsl::Exp2 => Math::Exp2,
        Glsl::Log2 => Math::Log2,
        Glsl::Sqrt => Math::Sqrt,
        Glsl::InverseSqrt => Math::InverseSqrt,
        Glsl::Determinant => Math::Determinant,
        Glsl::MatrixInverse => Math::Inverse,
        // The plain run drops a NaN, as the second of each pair must and the first may.
        Glsl::FMin | Glsl::NMin => Math::Min,
        Glsl::FMax | Glsl::NMax => Math::Max,
        Glsl::FClamp | Glsl::NClamp => Math::Clamp,
        Glsl::FMix => Math::Mix,
        Glsl::Step => Math::Step,
        Glsl::SmoothStep => Math::SmoothStep,
        Glsl::Fma => Math::Fma,
        Glsl::PackSnorm4x8 => Math::Pack4x8snorm,
        Glsl::PackUnorm4x8 => Math::Pack4x8unorm,
        Glsl::PackSnorm2x16 => Math::Pack2x16snorm,
        Glsl::PackUnorm2x16 => Math::Pack2x16unorm,
        Glsl::PackHalf2x16 => Math::Pack2x16float,
        Glsl::Length => Math::Length,
        Glsl::Distance => Math::Distance,
        Glsl::Cross => Math::Cross,
        Glsl::Normalize => Math::Normalize,
        Glsl::FaceForward => Math::FaceForward,
        Glsl::Reflect => Math::Reflect,
        Glsl::Refract => Math::Refract,
        _ => return None,
    };
    Some((function, None))
}

impl Body<'_, '_> {
    pub(super) fn extended(&mut self, it: &Instruction) -> Result<Data> {
        let set = self.index.get(it.at(2))?.text(1);
        if set != "GLSL.std.450" {
            return Err(unsupported(format!("the instruction set `{set}`")));
        }
        let op = Glsl::from_u32(it.at(3));
        match (op, op.and_then(function)) {
            (_, Some((function, kind))) => self.builtin_function(it, function, kind),
            (Some(Glsl::RoundEven), _) => {
                let operand = self.num(it.at(FIRST))?;
                Ok(self.through(Intrinsic::RoundEven, &[operand]).into())
            }
            (Some(op @ (Glsl::Modf | Glsl::ModfStruct | Glsl::Frexp | Glsl::FrexpStruct)), _) => {
                self.split(it, op)
            }
            (
                Some(
                    op @ (Glsl::InterpolateAtCentroid
                    | Glsl::InterpolateAtSample
                    | Glsl::InterpolateAtOffset),
                ),
                _,
            ) => {
                Err(instead(&format!("`i{}`", &format!("{op:?}")[1..]), "read the varying itself"))
            }
            _ => Err(unsupported(named("builtin function", it.at(3), op))),
        }
    }

    fn builtin_function(
        &mut self,
        it: &Instruction,
        function: Math,
        kind: Option<ScalarKind>,
    ) -> Result<Data> {
        let (ty, mut operands) = (self.result_numbers(it)?, Vec::new());
        // naga has these only for vectors.
        let is_widened = ty.rows == 1
            && matches!(
                function,
                Math::Normalize | Math::FaceForward | Math::Reflect | Math::Refract
            );
        for (at, &id) in it.from(FIRST).iter().enumerate() {
            let operand = self.num(id)?;
            operands.push(match kind.filter(|_| operand.ty.is_integer()) {
                Some(kind) => self.as_kind(operand, kind)?,
                None if is_widened && (function, at) != (Math::Refract, 2) => {
                    let zero = self.number(operand.ty, 0);
                    self.vector(&[operand, zero])?
                }
                None => self.if_precise(it, operand),
            });
        }
        if operands.len() != function.argument_count() {
            return Err(invalid("a builtin function has a wrong number of operands"));
        }
        let result = self.written().math(function, &operands);
        let result = match function {
            _ if is_widened => self.component(result, 0),
            _ if result.ty.is_integer() && ty.is_integer() => self.wrapped(result),
            _ if ty.is_integer() => result.typed(ty.of(Scalar::U32)),
            _ => result.typed(ty),
        };
        let result = self.if_precise(it, result);
        self.as_result(it, result)
    }

    /// `modf` and `frexp`, whose second result is stored, or else returned in a struct with the first.
    fn split(&mut self, it: &Instruction, op: Glsl) -> Result<Data> {
        let operand = self.num(it.at(FIRST))?;
        let (first, second) = if let Glsl::Modf | Glsl::ModfStruct = op {
            let whole = self.math(Math::Trunc, &[operand]);
            (self.binary(operand, BinaryOperator::Subtract, whole), whole)
        } else {
            let size = (operand.ty.rows > 1).then(|| vector_size(operand.ty.rows));
            self.reader.module.generate_predeclared_type(PredeclaredType::FrexpResult {
                size,
                scalar: operand.ty.carrier(),
            });
            let base = self.written().math(Math::Frexp, &[operand]).handle;
            let [fraction, exponent] =
                [0, 1].map(|index| self.add(Expression::AccessIndex { base, index }));
            (
                Num { handle: fraction, ..operand },
                Num { handle: exponent, ty: operand.ty.of(Scalar::I32) },
            )
        };
        if let Glsl::Modf | Glsl::Frexp = op {
            let pointer = self.pointer(it.at(FIRST + 1))?;
            let second = self.convert(second, pointer.ty.numbers()?.scalar);
            return self.write(&pointer, &second.into()).map(|()| first.into());
        }
        let ty = self.result_type(it)?;
        let second = self.convert(second, ty.part(1)?.numbers()?.scalar);
        self.compose(&ty, &[first.into(), second.into()])
    }
}
