//! An entry point. It hands its parameters to the variables that are SPIR-V's inputs, calls the shader's
//! function, and returns the variables that are its outputs.

use std::collections::HashMap;

use naga::BinaryOperator::{Add, Divide, Equal, ExclusiveOr, Subtract};
use naga::{
    Barrier, Binding, CollectiveOperation, EntryPoint, FunctionArgument, ShaderStage, Statement,
    StructMember, SubgroupOperation,
};
use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};

use super::interface::{builtin_of, input_builtin, located};
use super::values::{Data, Num};
use super::{Body, Signature};
use crate::spirv::binary::Instruction;
use crate::spirv::constants::workgroup_size;
use crate::spirv::layout::Placement;
use crate::spirv::reader::Reader;
use crate::spirv::refusal::{Result, at, invalid, named, unsupported};
use crate::spirv::support::check_mode;
use crate::spirv::types::{Numbers, Ty, Type};

pub(super) struct Entry<'r, 'a> {
    pub body: Body<'r, 'a>,
    modes: Vec<&'a Instruction>,
    workgroup_size: [u32; 3],
    builtins: HashMap<BuiltIn, Num>,
    pub outputs: Vec<(StructMember, Data)>,
}

impl<'r, 'a> Body<'r, 'a> {
    pub(in crate::spirv) fn entry_point(
        reader: &'r mut Reader<'a>,
        point: &Instruction,
    ) -> Result<EntryPoint> {
        let (index, name) = (reader.index, point.text(2));
        let stage = match ExecutionModel::from_u32(point.at(0)) {
            Some(ExecutionModel::Vertex) => ShaderStage::Vertex,
            Some(ExecutionModel::Fragment) => ShaderStage::Fragment,
            Some(ExecutionModel::GLCompute) => ShaderStage::Compute,
            other => return Err(unsupported(named("stage", point.at(0), other))),
        };
        (reader.stage, reader.is_plain_function) = (stage, false);
        let modes = index.all(Op::ExecutionMode).chain(index.all(Op::ExecutionModeId));
        let modes: Vec<_> = modes.filter(|mode| mode.at(0) == point.at(1)).collect();
        modes.iter().try_for_each(|mode| check_mode(mode))?;
        let signature = Signature::of_plain_function(reader, index.function(point.at(1))?)?;
        let function = reader.function(&signature)?;

        let body = Self::new(reader, Some(name.clone()), &[]);
        let mut entry = Entry {
            body,
            modes,
            workgroup_size: [0; 3],
            builtins: HashMap::new(),
            outputs: Vec::new(),
        };
        if stage == ShaderStage::Compute {
            entry.workgroup_size = entry.read_workgroup_size()?;
        }
        entry.each(point, StorageClass::Input, Entry::input)?;
        for (builtin, global) in entry.body.reader.builtins.clone() {
            let (value, pointer) = (entry.builtin(builtin, None)?, entry.body.global(global));
            entry.body.store(pointer, value.handle);
        }
        entry.initialise_workgroup_memory()?;
        entry.body.push(Statement::Call { function, arguments: Vec::new(), result: None });
        entry.each(point, StorageClass::Output, Entry::output)?;
        entry.return_outputs()?;
        let workgroup_size = (stage == ShaderStage::Compute).then_some(entry.workgroup_size);
        Ok(EntryPoint {
            stage,
            ..lantern_ir::Builder { function: entry.body.function }
                .into_entry_point(&name, workgroup_size)
        })
    }
}

impl Entry<'_, '_> {
    pub(super) fn mode(&self, wanted: ExecutionMode) -> Option<&[Word]> {
        self.modes.iter().find(|mode| mode.at(1) == wanted as Word).map(|mode| mode.from(2))
    }

    fn read_workgroup_size(&mut self) -> Result<[u32; 3]> {
        let ids = workgroup_size(self.body.index)
            .map(|it| it.from(2))
            .or(self.mode(ExecutionMode::LocalSizeId));
        let sides = match ids.map(<[Word]>::to_vec) {
            Some(ids) => {
                ids.into_iter().map(|id| self.body.known_word(id)).collect::<Result<_>>()?
            }
            None => self.mode(ExecutionMode::LocalSize).unwrap_or_default().to_vec(),
        };
        sides.try_into().map_err(|_| invalid("a compute shader has no workgroup size"))
    }

    /// Does `handle` with each input or each output. One that no code reaches is left out if that fails.
    fn each(
        &mut self,
        point: &Instruction,
        class: StorageClass,
        handle: fn(&mut Self, Word, Ty) -> Result<()>,
    ) -> Result<()> {
        for &id in point.after_text(2) {
            let declaration = self.body.index.get(id)?;
            if declaration.at(2) == class as Word {
                let handled = self.body.reader.variable_type(id).and_then(|(_, ty)| {
                    self.body.reader.variable(id)?;
                    handle(self, id, ty)
                });
                if self.body.reader.found.uses.contains_key(&id) {
                    handled.map_err(at(declaration.span))?;
                }
            }
        }
        Ok(())
    }

    fn argument(
        &mut self,
        name: Option<String>,
        ty: naga::Handle<naga::Type>,
        binding: Option<Binding>,
    ) -> lantern_ir::Value {
        self.body.argument(FunctionArgument { name, ty, binding })
    }

    fn input(&mut self, id: Word, ty: Ty) -> Result<()> {
        let (index, is_varying) =
            (self.body.index, self.body.reader.stage == ShaderStage::Fragment);
        let (name, location) = (
            index.name((id, None)),
            index.decoration((id, None), Decoration::Location).unwrap_or(0),
        );
        let value = match (builtin_of(index, (id, None))?, &*ty) {
            (Some(_), _) if !self.body.reader.found.uses.contains_key(&id) => return Ok(()),
            (Some(builtin), _) => {
                let given = self.builtin(builtin, name)?;
                let given = self.body.convert(given, ty.innermost().numbers()?.scalar).into();
                // The sample mask is an array of one word.
                if let Type::Array { .. } = *ty { self.body.compose(&ty, &[given])? } else { given }
            }
            (None, &Type::Struct { id: block, ref members }) => {
                let member = |(at, member): (u32, &Ty)| {
                    let target = (block, Some(at));
                    if index.has(target, Decoration::BuiltIn) {
                        return Err(unsupported("an input block of builtins"));
                    }
                    let location = index.decoration(target, Decoration::Location).unwrap_or(
                        location.saturating_add(Type::locations(&members[..at as usize])),
                    );
                    let binding =
                        Some(located(index, &[(id, None), target], location, member, is_varying));
                    Ok(StructMember {
                        name: index.name(target),
                        ty: self.body.reader.value_type(member)?,
                        binding,
                        offset: 0,
                    })
                };
                let members = (0..).zip(members).map(member).collect::<Result<_>>()?;
                let placed = self.body.reader.struct_type(
                    index.name((block, None)),
                    members,
                    &Placement::default(),
                )?;
                let given = Data { handle: self.argument(name, placed, None), ty: ty.clone() };
                self.body.assemble(&ty, |body, member| body.part(&given, member))?
            }
            (None, _) => {
                ty.innermost().refusal().map_or(Ok(()), Err)?;
                let (placed, binding) = (
                    self.body.reader.value_type(&ty)?,
                    located(index, &[(id, None)], location, &ty, is_varying),
                );
                Data { handle: self.argument(name, placed, Some(binding)), ty }
            }
        };
        let global = self.body.reader.variable(id)?.global;
        let pointer = self.body.global(global);
        self.body.store(pointer, value.handle);
        Ok(())
    }

    /// The value of a builtin input. Each becomes a parameter only once.
    fn builtin(&mut self, builtin: BuiltIn, name: Option<String>) -> Result<Num> {
        if let Some(&known) = self.builtins.get(&builtin) {
            return Ok(known);
        }
        let has_rows = self.workgroup_size[1..].iter().any(|&side| side > 1);
        let value = match builtin {
            BuiltIn::WorkgroupSize => {
                let sides = self.workgroup_size.map(|side| self.body.number(Numbers::U32, side));
                self.body.vector(&sides)?
            }
            // naga gives these only to a workgroup that is one row. Here every invocation is still active.
            BuiltIn::SubgroupId if has_rows => {
                let (invocation, size) = (
                    self.builtin(BuiltIn::LocalInvocationIndex, None)?,
                    self.builtin(BuiltIn::SubgroupSize, None)?,
                );
                self.body.binary(invocation, Divide, size)
            }
            BuiltIn::SubgroupLocalInvocationId if has_rows => {
                let one = self.body.number(Numbers::U32, 1);
                self.body.fold(one, SubgroupOperation::Add, CollectiveOperation::ExclusiveScan)
            }
            BuiltIn::SubgroupLtMask
            | BuiltIn::SubgroupLeMask
            | BuiltIn::SubgroupEqMask
            | BuiltIn::SubgroupGeMask
            | BuiltIn::SubgroupGtMask => self.lane_mask(builtin)?,
            _ => {
                let (bound, ty) = input_builtin(builtin)?;
                let placed = self.body.reader.numbers_type(ty);
                let given =
                    Num { handle: self.argument(name, placed, Some(Binding::BuiltIn(bound))), ty };
                match builtin == BuiltIn::FragCoord
                    && self.mode(ExecutionMode::PixelCenterInteger).is_some()
                {
                    true => {
                        let centre =
                            [0.5, 0.5, 0.0, 0.0].map(|it| self.body.number(Numbers::F32, it));
                        let centre = self.body.vector(&centre)?;
                        self.body.binary(given, Subtract, centre)
                    }
                    false => given,
                }
            }
        };
        self.builtins.insert(builtin, value);
        Ok(value)
    }

    fn lane_mask(&mut self, builtin: BuiltIn) -> Result<Num> {
        let (lane, size) = (
            self.builtin(BuiltIn::SubgroupLocalInvocationId, None)?,
            self.builtin(BuiltIn::SubgroupSize, None)?,
        );
        let (first, next) = (self.body.number(Numbers::U32, 0), self.body.with(lane, Add, 1));
        let (start, end) = match builtin {
            BuiltIn::SubgroupLtMask => (first, lane),
            BuiltIn::SubgroupLeMask => (first, next),
            BuiltIn::SubgroupEqMask => (lane, next),
            BuiltIn::SubgroupGeMask => (lane, size),
            _ => (next, size),
        };
        let (before, through) = (self.body.lanes_below(start)?, self.body.lanes_below(end)?);
        Ok(self.body.binary(through, ExclusiveOr, before))
    }

    /// Workgroup memory has a first value only if it asks for one.
    fn initialise_workgroup_memory(&mut self) -> Result<()> {
        let is_initialised = |it: &&Instruction| {
            it.at(2) == StorageClass::Workgroup as Word && it.operands.len() > 3
        };
        for variable in self.body.index.all(Op::Variable).filter(is_initialised) {
            if self.body.reader.stage == ShaderStage::Compute
                && self.body.reader.found.uses.contains_key(&variable.at(1))
            {
                let invocation = self.builtin(BuiltIn::LocalInvocationIndex, None)?;
                let is_first = self.body.with(invocation, Equal, 0);
                self.body.when(is_first, |body| {
                    let (pointer, value) =
                        (body.pointer(variable.at(1))?, body.data(variable.at(3))?);
                    body.write(&pointer, &value)
                })?;
                self.body.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
            }
        }
        Ok(())
    }
}
