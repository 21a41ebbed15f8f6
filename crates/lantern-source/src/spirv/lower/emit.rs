//! The few kinds of expression and statement that everything is written with.
//!
//! Only what the user wrote has a span. So no mutant edits a step of Lantern's, and a hazard in one is
//! shown at the instruction that it serves.

use std::mem;

use lantern_ir::{Intrinsic, Value as Handle, add_type};
use naga::{
    AddressSpace, BinaryOperator, Block, Expression, GlobalVariable, LocalVariable, MathFunction,
    Scalar, Span, Statement, SwizzleComponent, TypeInner, UnaryOperator,
};

use super::Body;
use super::values::{Data, Num};
use crate::nesting::{MAX_BLOCK_DEPTH, too_deep_blocks};
use crate::spirv::constants::Constant;
use crate::spirv::layout::vector_size;
use crate::spirv::refusal::{Refusal, Result, invalid};
use crate::spirv::types::{Numbers, Ty};

impl Body<'_, '_> {
    /// Says that the next expression or statement is the user's own.
    pub(super) fn written(&mut self) -> &mut Self {
        self.is_next_written = true;
        self
    }

    fn next_span(&mut self) -> Span {
        if mem::take(&mut self.is_next_written) { self.span } else { Span::UNDEFINED }
    }

    pub(super) fn add(&mut self, expression: Expression) -> Handle {
        let (is_emitted, span) = (!expression.needs_pre_emit(), self.next_span());
        let handle = self.function.expressions.append(expression, span);
        if is_emitted {
            let range = naga::Range::new_from_bounds(handle, handle);
            self.function.body.push(Statement::Emit(range), self.span);
        }
        handle
    }

    pub(super) fn push(&mut self, statement: Statement) {
        let span = self.next_span();
        self.function.body.push(statement, span);
    }

    /// A statement of the instruction at hand that gives a value, which is then `result`.
    pub(super) fn giving(
        &mut self,
        result: Expression,
        statement: impl FnOnce(Handle) -> Statement,
    ) -> Handle {
        let result = self.function.expressions.append(result, self.span);
        self.written().push(statement(result));
        result
    }

    /// The statements that `write` makes, as a block of their own.
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        if self.scopes.len() > MAX_BLOCK_DEPTH {
            return Err(Refusal::new(too_deep_blocks()));
        }
        let (outer, span) = (mem::take(&mut self.function.body), self.span);
        self.scopes_opened += 1;
        self.scopes.push(self.scopes_opened);
        let written = write(self);
        self.scopes.pop();
        (self.span, self.is_next_written) = (span, false);
        let inner = mem::replace(&mut self.function.body, outer);
        written.map(|()| inner)
    }

    pub(super) fn when(
        &mut self,
        condition: Num,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let accept = self.nested(write)?;
        self.push(Statement::If { condition: condition.handle, accept, reject: Block::new() });
        Ok(())
    }

    pub(super) fn break_when(&mut self, condition: Num) -> Result<()> {
        self.when(condition, |body| {
            body.push(Statement::Break);
            Ok(())
        })
    }

    /// A pointer to a new variable.
    pub(super) fn local(&mut self, name: Option<String>, ty: &Ty, span: Span) -> Result<Handle> {
        let variable = LocalVariable { name, ty: self.reader.value_type(ty)?, init: None };
        let variable = self.function.local_variables.append(variable, span);
        Ok(self.function.expressions.append(Expression::LocalVariable(variable), Span::UNDEFINED))
    }

    pub(super) fn global(&mut self, global: naga::Handle<GlobalVariable>) -> Handle {
        let expressions = &mut self.function.expressions;
        let add = || expressions.append(Expression::GlobalVariable(global), Span::UNDEFINED);
        *self.globals.entry(global).or_insert_with(add)
    }

    pub(super) fn load(&mut self, pointer: Handle) -> Handle {
        self.add(Expression::Load { pointer })
    }

    pub(super) fn store(&mut self, pointer: Handle, value: Handle) {
        self.push(Statement::Store { pointer, value });
    }

    pub(super) fn pointer_type(&mut self, pointee: &Ty) -> Result<naga::Handle<naga::Type>> {
        let pointer = TypeInner::Pointer {
            base: self.reader.value_type(pointee)?,
            space: AddressSpace::Function,
        };
        Ok(add_type(&mut self.reader.module, pointer))
    }

    /// Calls an intrinsic on values of the module's `types`, and gives its result if it has one.
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        types: Vec<naga::Handle<naga::Type>>,
        arguments: Vec<Handle>,
    ) -> Option<Handle> {
        let functions = &mut self.reader.module.functions;
        let define =
            |(_, types): &(_, Vec<_>)| functions.append(intrinsic.function(types), Span::UNDEFINED);
        let function = *self.reader.intrinsics.entry((intrinsic, types)).or_insert_with_key(define);
        if intrinsic.has_result() {
            let call = |result| Statement::Call { function, arguments, result: Some(result) };
            return Some(self.giving(Expression::CallResult(function), call));
        }
        self.push(Statement::Call { function, arguments, result: None });
        None
    }

    /// The same on numbers. It gives a value like the first.
    pub(super) fn through(&mut self, intrinsic: Intrinsic, operands: &[Num]) -> Num {
        let types = operands.iter().map(|it| self.reader.numbers_type(it.ty)).collect();
        let result =
            self.intrinsic(intrinsic, types, operands.iter().map(|it| it.handle).collect());
        Num { handle: result.unwrap_or(operands[0].handle), ..operands[0] }
    }

    /// A finite number in each component.
    pub(super) fn number(&mut self, ty: Numbers, number: impl Into<f64>) -> Num {
        let literal = Constant::of_number(ty, number.into()).literal().expect("it is a scalar");
        let one = Num { handle: self.add(Expression::Literal(literal)), ty: ty.times(1) };
        self.splat(one, ty.rows)
    }

    pub(super) fn splat(&mut self, one: Num, count: u32) -> Num {
        if one.ty.rows == count {
            return one;
        }
        let splat = Expression::Splat { size: vector_size(count), value: one.handle };
        Num { handle: self.add(splat), ty: one.ty.times(count) }
    }

    pub(super) fn unary(&mut self, op: UnaryOperator, operand: Num) -> Num {
        Num { handle: self.add(Expression::Unary { op, expr: operand.handle }), ..operand }
    }

    /// It has the type of `left`, or booleans of its shape.
    pub(super) fn binary(&mut self, left: Num, op: BinaryOperator, right: Num) -> Num {
        use BinaryOperator::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        let compares = matches!(op, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual);
        let handle = self.add(Expression::Binary { op, left: left.handle, right: right.handle });
        Num { handle, ty: if compares { left.ty.of(Scalar::BOOL) } else { left.ty } }
    }

    /// The same with a number on the right.
    pub(super) fn with(&mut self, left: Num, op: BinaryOperator, number: impl Into<f64>) -> Num {
        let is_shift = matches!(op, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight);
        let right =
            self.number(left.ty.of(if is_shift { Scalar::U32 } else { left.ty.carrier() }), number);
        self.binary(left, op, right)
    }

    /// It has the type of its first operand.
    pub(super) fn math(&mut self, fun: MathFunction, operands: &[Num]) -> Num {
        let [arg1, arg2, arg3] = [1, 2, 3].map(|at| operands.get(at).map(|it| it.handle));
        let handle = self.add(Expression::Math { fun, arg: operands[0].handle, arg1, arg2, arg3 });
        Num { handle, ..operands[0] }
    }

    pub(super) fn select(&mut self, condition: Num, accept: Num, reject: Num) -> Num {
        let [condition, handle, reject] = [condition, accept, reject].map(|it| it.handle);
        Num { handle: self.add(Expression::Select { condition, accept: handle, reject }), ..accept }
    }

    /// The nearest value in the type that carries `scalar`. Integers keep their bits.
    pub(super) fn convert(&mut self, num: Num, scalar: Scalar) -> Num {
        let ty = num.ty.of(scalar);
        if ty.carrier() == num.ty.carrier() {
            self.is_next_written = false;
            return num.typed(ty);
        }
        Num { handle: self.add(Expression::As { expr: num.handle, target: ty.carrier() }), ty }
    }

    /// Between types whose carriers have one size.
    pub(super) fn bitcast(&mut self, num: Num, ty: Numbers) -> Num {
        let bitcast = Expression::Bitcast { expr: num.handle, ty: self.reader.numbers_type(ty) };
        Num { handle: self.add(bitcast), ty }
    }

    /// A scalar is its own first component.
    pub(super) fn component(&mut self, vector: Num, index: u32) -> Num {
        if vector.ty.rows == 1 && index == 0 {
            return vector;
        }
        Num {
            handle: self.add(Expression::AccessIndex { base: vector.handle, index }),
            ty: vector.ty.times(1),
        }
    }

    pub(super) fn components(&mut self, vector: Num) -> Vec<Num> {
        (0..vector.ty.rows).map(|index| self.component(vector, index)).collect()
    }

    /// Two to four components, by their indices.
    pub(super) fn swizzle(&mut self, vector: Num, indices: &[u32]) -> Num {
        let pattern = [0, 1, 2, 3]
            .map(|at| SwizzleComponent::from_index(indices.get(at).copied().unwrap_or(0)));
        let (count, size) = (indices.len() as u32, vector_size(indices.len() as u32));
        Num {
            handle: self.add(Expression::Swizzle { size, vector: vector.handle, pattern }),
            ty: vector.ty.times(count),
        }
    }

    /// Its first `count` components.
    pub(super) fn first(&mut self, vector: Num, count: u32) -> Num {
        match count {
            _ if count == vector.ty.rows => vector,
            ..2 => self.component(vector, 0),
            _ => self.swizzle(vector, &[0, 1, 2, 3][..count.min(4) as usize]),
        }
    }

    /// Scalars and vectors side by side.
    pub(super) fn vector(&mut self, parts: &[Num]) -> Result<Num> {
        let ty = match (parts, parts.iter().map(|part| part.ty.rows).sum()) {
            (&[only], _) => return Ok(only),
            ([first, ..], count @ ..=4) => first.ty.times(count),
            _ => return Err(invalid("a vector has a wrong number of components")),
        };
        let components = parts.iter().map(|part| part.handle).collect();
        let compose = Expression::Compose { ty: self.reader.numbers_type(ty), components };
        Ok(Num { handle: self.add(compose), ty })
    }

    pub(super) fn part(&mut self, whole: &Data, index: u32) -> Result<Data> {
        let ty = whole.ty.part(index)?;
        Ok(Data { handle: self.add(Expression::AccessIndex { base: whole.handle, index }), ty })
    }

    pub(super) fn compose(&mut self, ty: &Ty, parts: &[Data]) -> Result<Data> {
        let components = parts.iter().map(|part| part.handle).collect();
        let compose = Expression::Compose { ty: self.reader.value_type(ty)?, components };
        Ok(Data { handle: self.add(compose), ty: ty.clone() })
    }

    /// A composite, of what `part` gives for each index.
    pub(super) fn assemble(
        &mut self,
        ty: &Ty,
        mut part: impl FnMut(&mut Self, u32) -> Result<Data>,
    ) -> Result<Data> {
        let parts = (0..self.copied_length(ty)?).map(|index| part(self, index));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        self.compose(ty, &parts)
    }

    /// How many parts a composite has that is handled one part at a time.
    pub(super) fn copied_length(&mut self, ty: &Ty) -> Result<u32> {
        let length = ty
            .length()
            .ok_or_else(|| ty.refusal().unwrap_or_else(|| invalid("a value has a wrong type")))?;
        self.count_instructions(length as usize).map(|()| length)
    }
}
