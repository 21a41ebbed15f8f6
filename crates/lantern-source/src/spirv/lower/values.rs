//! What an id stands for.

use lantern_ir::Value as Handle;
use naga::{Expression, Literal, Scalar, Span};
use spirv::Word;

use super::Body;
use super::access::Pointer;
use crate::spirv::binary::Instruction;
use crate::spirv::constants::{Constant, Content};
use crate::spirv::refusal::{Result, invalid, unsupported};
use crate::spirv::types::{Numbers, Ty};

/// The variable, never written, that stands for a value which is not defined.
const UNDEFINED: &str = "OpUndef";

#[derive(Clone)]
pub(super) enum Value {
    Data(Data),
    /// A texture or a sampler that has been loaded is still known by its place.
    Pointer(Pointer),
    /// A texture and a sampler.
    Sampled(Pointer, Pointer),
    /// A storage image and the id of a coordinate, for an atomic.
    Texel(Pointer, Word),
}

/// A value of any type that holds only numbers.
#[derive(Clone)]
pub(super) struct Data {
    pub handle: Handle,
    pub ty: Ty,
}

/// A scalar, a vector or a matrix.
#[derive(Clone, Copy)]
pub(super) struct Num {
    pub handle: Handle,
    pub ty: Numbers,
}

pub(super) struct Definition {
    value: Value,
    scope: usize,
    /// The variable that holds it for uses outside that scope.
    copy: Option<Handle>,
}

impl Num {
    /// For an operation whose type is not its first operand's.
    pub(super) fn typed(self, ty: Numbers) -> Self {
        Self { ty, ..self }
    }
}

impl Data {
    pub(super) fn num(&self) -> Result<Num> {
        Ok(Num { handle: self.handle, ty: self.ty.numbers()? })
    }
}

impl From<Num> for Data {
    fn from(Num { handle, ty }: Num) -> Self {
        Self { handle, ty: ty.into() }
    }
}

impl<T: Into<Data>> From<T> for Value {
    fn from(data: T) -> Self {
        Self::Data(data.into())
    }
}

impl Body<'_, '_> {
    pub(super) fn result_type(&mut self, it: &Instruction) -> Result<Ty> {
        let ty = self.reader.declarations.ty(it.at(0))?;
        ty.refusal().map_or(Ok(ty), Err)
    }

    pub(super) fn result_numbers(&mut self, it: &Instruction) -> Result<Numbers> {
        self.result_type(it)?.numbers()
    }

    pub(super) fn define(&mut self, id: Word, value: Value) -> Result<()> {
        let copy = match &value {
            Value::Data(data) if self.reader.known.escaping.contains(&id) => {
                let copy = self.local(None, &data.ty, Span::UNDEFINED)?;
                self.store(copy, data.handle);
                Some(copy)
            }
            _ => None,
        };
        let scope = self.scopes.last().copied().unwrap_or(0);
        self.values.insert(id, Definition { value, scope, copy });
        Ok(())
    }

    pub(super) fn value(&mut self, id: Word) -> Result<Value> {
        if let Some(Definition { value, scope, copy }) = self.values.get(&id) {
            let (Value::Data(data), false) = (value, self.scopes.contains(scope)) else {
                return Ok(value.clone());
            };
            let (Data { handle, ty }, copy) = (data.clone(), *copy);
            self.reader.found.escaping.insert(id);
            return Ok(Data { handle: copy.map_or(handle, |copy| self.load(copy)), ty }.into());
        }
        if let Some(constant) = self.reader.declarations.try_constant(id)? {
            return Ok(self.constant_by_id(id, &constant)?.into());
        }
        if let Some(local) = self.locals.get(&id) {
            return self.own_variable(local.declaration).map(Value::Pointer);
        }
        self.global_pointer(id).map(Value::Pointer)
    }

    pub(super) fn data(&mut self, id: Word) -> Result<Data> {
        match self.value(id)? {
            Value::Data(data) => Ok(data),
            _ => Err(unsupported("a pointer, a texture or a sampler that is chosen or stored")),
        }
    }

    pub(super) fn num(&mut self, id: Word) -> Result<Num> {
        self.data(id)?.num()
    }

    /// The operands of an instruction that has a result, from the one at `start` on.
    pub(super) fn nums<const N: usize>(
        &mut self,
        it: &Instruction,
        start: usize,
    ) -> Result<[Num; N]> {
        let nums = (start..start + N).map(|at| self.num(it.at(at))).collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|at| nums[at]))
    }

    /// The value of each component, if the id is that of a constant.
    pub(super) fn known_numbers(&mut self, id: Word) -> Result<Option<Vec<f64>>> {
        let Some(constant) = self.reader.declarations.try_constant(id)? else { return Ok(None) };
        Ok(constant.components()?.iter().map(Constant::number).collect())
    }

    /// An operand that must be a constant integer.
    pub(super) fn known_word(&mut self, id: Word) -> Result<Word> {
        self.reader
            .declarations
            .constant(id)?
            .bits()
            .ok_or_else(|| invalid("an operand is not constant"))
    }

    /// An operand that naga's validator must not see to be a constant, if it has an `unwanted` number.
    /// SPIR-V allows `x / 0` in code that does not run.
    pub(super) fn num_hiding(&mut self, id: Word, unwanted: impl Fn(f64) -> bool) -> Result<Num> {
        let num = self.num(id)?;
        match self.known_numbers(id)?.is_some_and(|numbers| numbers.into_iter().any(&unwanted)) {
            true => self.hidden(num),
            false => Ok(num),
        }
    }

    pub(super) fn hidden(&mut self, num: Num) -> Result<Num> {
        let variable = self.local(None, &num.ty.into(), Span::UNDEFINED)?;
        self.store(variable, num.handle);
        Ok(Num { handle: self.load(variable), ..num })
    }

    /// A table is kept once, in the module. A scalar is written out at each use, for mutants to edit.
    fn constant_by_id(&mut self, id: Word, constant: &Constant) -> Result<Data> {
        let reader = &mut *self.reader;
        if let Content::Parts(_) = constant.content
            && !reader.constants.contains_key(&id)
            && let Some(init) = reader.global_expression(constant)
        {
            let whole = naga::Constant { name: None, ty: reader.value_type(&constant.ty)?, init };
            reader.constants.insert(id, reader.module.constants.append(whole, Span::UNDEFINED));
        }
        match self.reader.constants.get(&id) {
            Some(&known) => {
                Ok(Data { handle: self.add(Expression::Constant(known)), ty: constant.ty.clone() })
            }
            None => self.constant(constant, true),
        }
    }

    pub(super) fn constant(&mut self, constant: &Constant, is_written: bool) -> Result<Data> {
        let ty = constant.ty.clone();
        ty.refusal().map_or(Ok(()), Err)?;
        let handle = match (&constant.content, constant.literal().zip(constant.number())) {
            (_, Some((literal, number))) if number.is_finite() => {
                self.is_next_written = is_written;
                self.add(Expression::Literal(literal))
            }
            // naga has no literal for an infinity or a NaN.
            (_, Some((_, number))) => {
                let bits =
                    if number.is_nan() { f32::NAN.to_bits() } else { (number as f32).to_bits() };
                let word = Num {
                    handle: self.add(Expression::Literal(Literal::U32(bits))),
                    ty: Numbers::U32,
                };
                let float = self.bitcast(word, Numbers::one(Scalar::F32));
                self.convert(float, ty.numbers()?.scalar).handle
            }
            (Content::Parts(parts), _) => {
                let parts = parts.iter().map(|part| self.constant(part, false));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                return self.compose(&ty, &parts);
            }
            (Content::Undefined, _) => return self.undefined(UNDEFINED, &ty),
            _ => {
                let zero = Expression::ZeroValue(self.reader.value_type(&ty)?);
                self.add(zero)
            }
        };
        Ok(Data { handle, ty })
    }

    /// It is a hazard if it reaches an output, as any variable that nothing has written is.
    pub(super) fn undefined(&mut self, name: &str, ty: &Ty) -> Result<Data> {
        let variable = self.local(Some(name.into()), ty, Span::UNDEFINED)?;
        Ok(Data { handle: self.written().load(variable), ty: ty.clone() })
    }

    pub(super) fn undefined_component(&mut self, ty: Numbers) -> Result<Num> {
        self.undefined(UNDEFINED, &ty.times(1).into())?.num()
    }
}
