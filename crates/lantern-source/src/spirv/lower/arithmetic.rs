//! Operations on floats and on booleans.

use lantern_ir::Intrinsic;
use naga::{
    BinaryOperator as Binary, DerivativeAxis as Axis, DerivativeControl as Control, Expression,
    MathFunction as Math, RelationalFunction as Relation, Scalar, ScalarKind, UnaryOperator,
};
use spirv::{Decoration, Op};

use super::Body;
use super::values::{Data, Num};
use crate::spirv::binary::Instruction;
use crate::spirv::refusal::Result;
use crate::spirv::types::Numbers;

/// How an instruction is written.
enum Form {
    Unary(UnaryOperator),
    Binary(Binary),
    /// The opposite of a comparison, which makes it true of a NaN.
    Unordered(Binary),
    Math(Math, usize),
    Relation(Relation),
    Derivative(Axis, Control),
    /// GLSL's `mod`, whose result has the divisor's sign.
    FlooredModulo,
    /// False of a NaN, as `!=` is not.
    LessOrGreater,
    /// naga gives its own the wrong shape.
    Outer,
    Conversion,
}

fn form(op: Op) -> Option<Form> {
    Some(match op {
        Op::FNegate => Form::Unary(UnaryOperator::Negate),
        Op::LogicalNot => Form::Unary(UnaryOperator::LogicalNot),
        Op::FAdd => Form::Binary(Binary::Add),
        Op::FSub => Form::Binary(Binary::Subtract),
        Op::FMul
        | Op::VectorTimesScalar
        | Op::MatrixTimesScalar
        | Op::VectorTimesMatrix
        | Op::MatrixTimesVector
        | Op::MatrixTimesMatrix => Form::Binary(Binary::Multiply),
        Op::FDiv => Form::Binary(Binary::Divide),
        Op::FRem => Form::Binary(Binary::Modulo),
        Op::FMod => Form::FlooredModulo,
        Op::LogicalAnd => Form::Binary(Binary::LogicalAnd),
        Op::LogicalOr => Form::Binary(Binary::LogicalOr),
        Op::LogicalEqual | Op::FOrdEqual => Form::Binary(Binary::Equal),
        Op::LogicalNotEqual | Op::FUnordNotEqual => Form::Binary(Binary::NotEqual),
        Op::FOrdLessThan => Form::Binary(Binary::Less),
        Op::FOrdLessThanEqual => Form::Binary(Binary::LessEqual),
        Op::FOrdGreaterThan => Form::Binary(Binary::Greater),
        Op::FOrdGreaterThanEqual => Form::Binary(Binary::GreaterEqual),
        Op::FUnordLessThan => Form::Unordered(Binary::GreaterEqual),
        Op::FUnordLessThanEqual => Form::Unordered(Binary::Greater),
        Op::FUnordGreaterThan => Form::Unordered(Binary::LessEqual),
        Op::FUnordGreaterThanEqual => Form::Unordered(Binary::Less),
        Op::FOrdNotEqual | Op::FUnordEqual => Form::LessOrGreater,
        Op::Dot => Form::Math(Math::Dot, 2),
        Op::OuterProduct => Form::Outer,
        Op::Transpose => Form::Math(Math::Transpose, 1),
        Op::QuantizeToF16 => Form::Math(Math::QuantizeToF16, 1),
        Op::Any => Form::Relation(Relation::Any),
        Op::All => Form::Relation(Relation::All),
        Op::IsNan => Form::Relation(Relation::IsNan),
        Op::IsInf => Form::Relation(Relation::IsInf),
        Op::DPdx => Form::Derivative(Axis::X, Control::None),
        Op::DPdy => Form::Derivative(Axis::Y, Control::None),
        Op::Fwidth => Form::Derivative(Axis::Width, Control::None),
        Op::DPdxFine => Form::Derivative(Axis::X, Control::Fine),
        Op::DPdyFine => Form::Derivative(Axis::Y, Control::Fine),
        Op::FwidthFine => Form::Derivative(Axis::Width, Control::Fine),
        Op::DPdxCoarse => Form::Derivative(Axis::X, Control::Coarse),
        Op::DPdyCoarse => Form::Derivative(Axis::Y, Control::Coarse),
        Op::FwidthCoarse => Form::Derivative(Axis::Width, Control::Coarse),
        Op::FConvert => Form::Conversion,
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub(super) fn floats(&mut self, it: &Instruction) -> Result<Option<Data>> {
        let Some(form) = form(it.op) else { return Ok(None) };
        let ty = self.result_numbers(it)?;
        let first = self.num(it.at(2))?;
        let second = if it.operands.len() > 3 { self.num(it.at(3))? } else { first };
        let [a, b] = [first, second].map(|operand| self.if_precise(it, operand));
        let result = match form {
            Form::Unary(op) => self.written().unary(op, a),
            Form::Binary(Binary::LogicalAnd) if ty.rows > 1 => {
                self.written().binary(a, Binary::And, b)
            }
            Form::Binary(Binary::LogicalOr) if ty.rows > 1 => {
                self.written().binary(a, Binary::InclusiveOr, b)
            }
            Form::Binary(op) => self.written().binary(a, op, b),
            Form::Unordered(opposite) => {
                let holds = self.binary(a, opposite, b);
                self.unary(UnaryOperator::LogicalNot, holds)
            }
            Form::LessOrGreater => {
                let (less, greater) =
                    (self.binary(a, Binary::Less, b), self.binary(a, Binary::Greater, b));
                let either = self.binary(less, Binary::InclusiveOr, greater);
                if it.op == Op::FOrdNotEqual {
                    either
                } else {
                    self.unary(UnaryOperator::LogicalNot, either)
                }
            }
            Form::FlooredModulo => {
                let quotient = self.binary(a, Binary::Divide, b);
                let times = self.math(Math::Floor, &[quotient]);
                let multiple = self.binary(b, Binary::Multiply, times);
                self.binary(a, Binary::Subtract, multiple)
            }
            Form::Math(function, arity) => self.written().math(function, &[a, b][..arity]),
            Form::Relation(fun) => Num {
                handle: self.written().add(Expression::Relational { fun, argument: a.handle }),
                ty,
            },
            Form::Derivative(axis, ctrl) => Num {
                handle: self.written().add(Expression::Derivative { axis, ctrl, expr: a.handle }),
                ty,
            },
            Form::Outer => self.matrix(ty, |body, column| {
                let factor = body.component(b, column);
                body.binary(a, Binary::Multiply, factor)
            }),
            Form::Conversion => self.written().convert(a, ty.scalar),
        };
        Ok(Some(self.if_precise(it, result.typed(ty)).into()))
    }

    /// Keeps an operand or the result of an instruction with `NoContraction` apart from its neighbours.
    pub(super) fn if_precise(&mut self, it: &Instruction, num: Num) -> Num {
        let is_float = num.ty.scalar.kind == ScalarKind::Float;
        if !is_float || !self.index.has((it.at(1), None), Decoration::NoContraction) {
            return num;
        } else if num.ty.columns == 1 {
            return self.through(Intrinsic::Precise, &[num]);
        }
        self.matrix(num.ty, |body, index| {
            let handle = body.add(Expression::AccessIndex { base: num.handle, index });
            body.through(Intrinsic::Precise, &[Num { handle, ty: num.ty.times(num.ty.rows) }])
        })
    }

    fn matrix(&mut self, ty: Numbers, mut column: impl FnMut(&mut Self, u32) -> Num) -> Num {
        let components = (0..ty.columns).map(|index| column(self, index).handle).collect();
        let compose = Expression::Compose { ty: self.reader.numbers_type(ty), components };
        Num { handle: self.add(compose), ty }
    }

    /// Whether a boolean, or every component of a vector of them, is true.
    pub(super) fn all(&mut self, truths: Num) -> Num {
        let all = Expression::Relational { fun: Relation::All, argument: truths.handle };
        if truths.ty.rows == 1 {
            truths
        } else {
            Num { handle: self.add(all), ty: Numbers::one(Scalar::BOOL) }
        }
    }
}
