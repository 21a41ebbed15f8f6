//! Putting composites together, taking them apart, and choosing between them.

use naga::{BinaryOperator, Expression};
use spirv::{Op, Word};

use super::Body;
use super::values::{Data, Num};
use crate::spirv::binary::Instruction;
use crate::spirv::refusal::{Result, invalid};
use crate::spirv::types::{Numbers, Ty, Type};

impl Body<'_, '_> {
    pub(super) fn composite(&mut self, it: &Instruction) -> Result<Option<Data>> {
        Ok(Some(match it.op {
            Op::CompositeConstruct => {
                let parts =
                    it.from(2).iter().map(|&id| self.data(id)).collect::<Result<Vec<_>>>()?;
                let ty = self.result_type(it)?;
                self.written().compose(&ty, &parts)?
            }
            Op::CompositeExtract => {
                let whole = self.data(it.at(2))?;
                it.from(3)
                    .iter()
                    .try_fold(whole, |whole, &index| self.written().part(&whole, index))?
            }
            Op::CompositeInsert => {
                let (new, whole) = (self.data(it.at(2))?, self.data(it.at(3))?);
                self.inserted(&whole, it.from(4), &new)?
            }
            Op::VectorExtractDynamic => {
                let (vector, index) = (self.num(it.at(2))?, self.num_hiding(it.at(3), |_| true)?);
                let access = Expression::Access { base: vector.handle, index: index.handle };
                Num { handle: self.written().add(access), ty: vector.ty.times(1) }.into()
            }
            Op::VectorInsertDynamic => {
                let [vector, new, index] = self.nums(it, 2)?;
                let index = self.checked_index(index, Some(vector.ty.rows));
                let chosen: Vec<_> = (0..vector.ty.rows)
                    .map(|at| self.with(index, BinaryOperator::Equal, at))
                    .collect();
                let (chosen, new) = (self.vector(&chosen)?, self.splat(new, vector.ty.rows));
                self.select(chosen, new, vector).into()
            }
            Op::VectorShuffle => self.shuffle(it)?.into(),
            Op::CopyLogical => {
                let (data, ty) = (self.data(it.at(2))?, self.result_type(it)?);
                self.copied(&data, &ty)?
            }
            Op::Select => {
                let (condition, accept, reject) =
                    (self.num(it.at(2))?, self.data(it.at(3))?, self.data(it.at(4))?);
                self.chosen(condition, &accept, &reject)?
            }
            _ => return Ok(None),
        }))
    }

    fn inserted(&mut self, whole: &Data, indices: &[Word], new: &Data) -> Result<Data> {
        let Some((&wanted, inner)) = indices.split_first() else { return Ok(new.clone()) };
        if whole.ty.length().is_none_or(|length| wanted >= length) {
            return Err(invalid("an index leads to no part"));
        }
        self.assemble(&whole.ty, |body, index| {
            let part = body.part(whole, index)?;
            if index == wanted { body.inserted(&part, inner, new) } else { Ok(part) }
        })
    }

    fn shuffle(&mut self, it: &Instruction) -> Result<Num> {
        let (first, indices) = (self.num(it.at(2))?, it.from(4));
        if (2..=4).contains(&indices.len()) && indices.iter().all(|&index| index < first.ty.rows) {
            return Ok(self.written().swizzle(first, indices));
        }
        let second = self.num(it.at(3))?;
        let component = |&index: &Word| match index.checked_sub(first.ty.rows) {
            _ if index == Word::MAX => self.undefined_component(first.ty),
            None => Ok(self.component(first, index)),
            Some(index) => Ok(self.component(second, index)),
        };
        let components = indices.iter().map(component).collect::<Result<Vec<_>>>()?;
        self.vector(&components)
    }

    /// The same value in a type that differs only in its decorations.
    fn copied(&mut self, data: &Data, ty: &Ty) -> Result<Data> {
        if self.reader.value_type(&data.ty)? == self.reader.value_type(ty)? {
            return Ok(Data { handle: data.handle, ty: ty.clone() });
        }
        self.assemble(ty, |body, index| {
            let part = body.part(data, index)?;
            body.copied(&part, &ty.part(index)?)
        })
    }

    fn chosen(&mut self, condition: Num, accept: &Data, reject: &Data) -> Result<Data> {
        if let Type::Numbers(Numbers { columns: 1, .. }) = *accept.ty {
            let (accept, reject) = (accept.num()?, reject.num()?);
            return Ok(self.written().select(condition, accept, reject).into());
        }
        self.assemble(&accept.ty, |body, index| {
            let (accept, reject) = (body.part(accept, index)?, body.part(reject, index)?);
            body.chosen(condition, &accept, &reject)
        })
    }
}
