//! Variables of a function, loads and stores.
//!
//! Their memory operands are not read. Each asks for no more than Lantern's one memory gives.

use lantern_ir::{Intrinsic, Value as Handle};
use naga::{Expression, Span, TypeInner};
use spirv::Word;

use super::Body;
use super::access::{Index, Pointer, Root, Step};
use super::values::{Data, Num, Value};
use crate::spirv::binary::Instruction;
use crate::spirv::refusal::{Result, invalid, unsupported};
use crate::spirv::types::{Numbers, Ty};
use crate::spirv::{INITIAL, UNSET};

impl Body<'_, '_> {
    /// A variable is made when it is first used, unless it has a first value.
    pub(super) fn declare(&mut self, it: &Instruction) -> Result<()> {
        it.operands.get(3).map_or(Ok(()), |&initial| self.assign(it.at(1), initial))
    }

    pub(super) fn own_variable(&mut self, it: &Instruction) -> Result<Pointer> {
        let (_, ty) = self
            .reader
            .declarations
            .pointer_type(it.at(0))?
            .ok_or_else(|| invalid("a variable is no pointer"))?;
        ty.refusal().map_or(Ok(()), Err)?;
        let handle = self.local(self.index.name((it.at(1), None)), &ty, it.span)?;
        let pointer = Pointer::to(Root::Own(handle), ty);
        self.define(it.at(1), Value::Pointer(pointer.clone()))?;
        Ok(pointer)
    }

    pub(super) fn unset(&mut self, pointer: &Pointer) -> Result<()> {
        let (ty, (handle, _)) = (self.pointer_type(&pointer.ty)?, self.place(pointer)?);
        self.intrinsic(Intrinsic::Unset, vec![ty], vec![handle]);
        Ok(())
    }

    pub(super) fn store_instruction(&mut self, it: &Instruction) -> Result<()> {
        match self.index.raw_name(it.at(0)) {
            name if name.ends_with(INITIAL) => Ok(()),
            name if name.ends_with(UNSET) => {
                let declared = self.locals.get(&it.at(0)).map_or(0, |marker| marker.previous);
                // One that nothing has used yet may never be, and then its type does not matter.
                self.pointer(declared).map_or(Ok(()), |pointer| self.unset(&pointer))
            }
            _ => self.assign(it.at(0), it.at(1)),
        }
    }

    /// A variable that is given nothing else stands for its texture or, if glslang made it only to index a
    /// constant, for that. So no table is copied for each lookup.
    fn assign(&mut self, target: Word, source: Word) -> Result<()> {
        let is_only = self.locals.get(&target).is_some_and(|local| local.stores == 1);
        if self.index.raw_name(target) == "indexable"
            && is_only
            && let Some(table) = self.reader.declarations.try_constant(source)?
        {
            return self.define(target, Value::Pointer(Pointer::to(Root::Table(source), table.ty)));
        }
        let data = match self.value(source)? {
            Value::Data(data) => data,
            Value::Pointer(handle) if handle.ty.is_handle() && is_only => {
                return self.define(target, Value::Pointer(handle));
            }
            _ => {
                return Err(unsupported(
                    "a pointer, a texture or a sampler that is chosen or stored",
                ));
            }
        };
        let pointer = self.pointer(target)?;
        self.write(&pointer, &data)
    }

    pub(super) fn load_instruction(&mut self, it: &Instruction) -> Result<Value> {
        let pointer = self.pointer(it.at(2))?;
        self.result_type(it)?;
        Ok(if pointer.ty.is_handle() {
            Value::Pointer(pointer)
        } else {
            self.read(&pointer)?.into()
        })
    }

    pub(super) fn copy_memory(&mut self, it: &Instruction) -> Result<()> {
        let (target, source) = (self.pointer(it.at(0))?, self.pointer(it.at(1))?);
        let data = self.read(&source)?;
        self.write(&target, &data)
    }

    pub(super) fn read(&mut self, pointer: &Pointer) -> Result<Data> {
        if let Root::Table(id) = pointer.root {
            let buffer = self.reader.table(id)?;
            let table = match buffer {
                Some(buffer) => self.global(buffer),
                None => self.data(id)?.handle,
            };
            let part = pointer.steps.iter().try_fold(table, |base, &step| self.take(base, step))?;
            let handle = if buffer.is_some() { self.written().load(part) } else { part };
            return Ok(Data { handle, ty: pointer.ty.clone() });
        }
        if let Some(view) = self.view(pointer)? {
            return self.read_view(&view, &pointer.ty);
        }
        let (handle, placed) = self.place(pointer)?;
        self.load_placed(handle, placed, &pointer.ty)
    }

    pub(super) fn write(&mut self, pointer: &Pointer, data: &Data) -> Result<()> {
        if let Root::Global(id) = pointer.root {
            let uses = self.reader.uses(id);
            uses.is_written = true;
            uses.members.extend(
                0..pointer.ty.length().filter(|_| pointer.steps.is_empty()).unwrap_or(0).min(64),
            );
        }
        if let Some(view) = self.view(pointer)? {
            return self.write_view(&view, data);
        }
        let (handle, placed) = self.place(pointer)?;
        self.store_placed(handle, placed, data)
    }

    /// Whether a value of `ty` can be moved as it is, and not one part at a time.
    fn is_moved_whole(&mut self, placed: naga::Handle<naga::Type>, ty: &Ty) -> Result<bool> {
        Ok(self.reader.value_type(ty)? == placed
            || matches!(self.reader.module.types[placed].inner, TypeInner::Atomic(_)))
    }

    fn load_placed(
        &mut self,
        pointer: Handle,
        placed: naga::Handle<naga::Type>,
        ty: &Ty,
    ) -> Result<Data> {
        if self.is_moved_whole(placed, ty)? {
            return Ok(Data { handle: self.written().load(pointer), ty: ty.clone() });
        }
        self.assemble(ty, |body, index| {
            let (part, placed) = (
                body.add(Expression::AccessIndex { base: pointer, index }),
                body.placed_part(placed, ty, index)?,
            );
            body.load_placed(part, placed, &ty.part(index)?)
        })
    }

    fn store_placed(
        &mut self,
        pointer: Handle,
        placed: naga::Handle<naga::Type>,
        data: &Data,
    ) -> Result<()> {
        if self.is_moved_whole(placed, &data.ty)? {
            self.written().store(pointer, data.handle);
            return Ok(());
        }
        (0..self.copied_length(&data.ty)?).try_for_each(|index| {
            let (part, value) = (
                self.add(Expression::AccessIndex { base: pointer, index }),
                self.part(data, index)?,
            );
            let placed = self.placed_part(placed, &data.ty, index)?;
            self.store_placed(part, placed, &value)
        })
    }

    pub(super) fn array_length(&mut self, it: &Instruction) -> Result<Num> {
        let array = self
            .pointer(it.at(2))?
            .step(Step { index: Index::Known(it.at(3)), span: Span::UNDEFINED })?;
        let length = match self.view(&array)? {
            Some(view) => self.view_length(&view)?,
            None => {
                let (handle, _) = self.place(&array)?;
                Num {
                    handle: self.written().add(Expression::ArrayLength(handle)),
                    ty: Numbers::U32,
                }
            }
        };
        let ty = self.result_numbers(it)?;
        Ok(self.convert(length, ty.scalar))
    }
}
