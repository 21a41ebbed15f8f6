//! What an entry point returns.

use naga::{
    Binding, BuiltIn as Naga, Expression, FunctionResult, Scalar, ShaderStage, Span, Statement,
    StructMember,
};
use spirv::{BuiltIn, Decoration, ExecutionMode, Word};

use super::access::{Pointer, Root};
use super::entry::Entry;
use super::interface::{builtin_of, located};
use super::values::Data;
use crate::spirv::index::{Index, Target};
use crate::spirv::layout::Placement;
use crate::spirv::refusal::{Refusal, Result, instead, named, unsupported};
use crate::spirv::types::{Ty, Type};
use crate::spirv::{FIRST_COLOR, SUFFIX};

impl Entry<'_, '_> {
    /// Its read has the span of its variable, by which an output that is not written is known.
    pub(super) fn output(&mut self, id: Word, ty: Ty) -> Result<()> {
        let (index, uses) = (self.body.index, self.body.reader.found.uses.get(&id).cloned());
        // `gl_FragColor` is declared even if nothing writes it.
        if uses.is_none()
            && (index.raw_name(id).ends_with(SUFFIX) || index.has((id, None), Decoration::BuiltIn))
        {
            return Ok(());
        }
        self.body.span = index.get(id)?.span;
        let whole = self.body.read(&Pointer::to(Root::Global(id), ty.clone()));
        self.body.span = Span::UNDEFINED;
        let (whole, location) =
            (whole?, index.decoration((id, None), Decoration::Location).unwrap_or(0));
        let Type::Struct { id: block, ref members } = *ty else {
            return self.give(&[(id, None)], location, whole);
        };
        for at in 0..members.len() as u32 {
            let (target, is_reached) =
                ((block, Some(at)), uses.as_ref().is_some_and(|it| it.members.contains(&at)));
            if is_reached || !index.has(target, Decoration::BuiltIn) {
                let location = index
                    .decoration(target, Decoration::Location)
                    .unwrap_or(location.saturating_add(Type::locations(&members[..at as usize])));
                let member = self.body.part(&whole, at)?;
                self.give(&[target, (id, None)], location, member)?;
            }
        }
        Ok(())
    }

    /// `targets` are the output, and then the block that it is in.
    fn give(&mut self, targets: &[Target], location: Word, mut value: Data) -> Result<()> {
        let (index, target) = (self.body.index, targets[0]);
        let is_vertex = self.body.reader.stage == ShaderStage::Vertex;
        let binding = match builtin_of(index, target)? {
            Some(BuiltIn::Position) => Binding::BuiltIn(Naga::Position {
                invariant: index.has(target, Decoration::Invariant),
            }),
            Some(BuiltIn::PointSize) => Binding::BuiltIn(Naga::PointSize),
            Some(BuiltIn::ClipDistance) => Binding::BuiltIn(Naga::ClipDistances),
            Some(BuiltIn::CullDistance) => Binding::BuiltIn(Naga::CullDistance),
            // Once the depth has been tested, a write to it has no effect.
            Some(BuiltIn::FragDepth) if self.mode(ExecutionMode::EarlyFragmentTests).is_some() => {
                return Ok(());
            }
            Some(BuiltIn::FragDepth) => Binding::BuiltIn(Naga::FragDepth),
            Some(BuiltIn::SampleMask) => {
                let word = self.body.part(&value, 0)?.num()?;
                value = self.body.convert(word, Scalar::U32).into();
                Binding::BuiltIn(Naga::SampleMask)
            }
            Some(BuiltIn::Layer | BuiltIn::ViewportIndex) | None if is_vertex => {
                located(index, targets, location, &value.ty, true)
            }
            Some(other) => return Err(unsupported(named("builtin", other as Word, Some(other)))),
            None => color_binding(index, target, location)?,
        };
        let member = StructMember {
            name: index.name(target),
            ty: self.body.reader.value_type(&value.ty)?,
            binding: Some(binding),
            offset: 0,
        };
        self.outputs.push((member, value));
        Ok(())
    }

    pub(super) fn return_outputs(&mut self) -> Result<()> {
        let is_position = |(it, _): &(StructMember, _)| {
            matches!(it.binding, Some(Binding::BuiltIn(Naga::Position { .. })))
        };
        if self.body.reader.stage == ShaderStage::Vertex && !self.outputs.iter().any(is_position) {
            return Err(Refusal::new("the vertex shader does not write `gl_Position`"));
        }
        let (mut members, values): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.outputs).into_iter().unzip();
        pair_blend_sources(&mut members);
        let (result, value) = match (&members[..], &values[..]) {
            ([], _) => return Ok(()),
            ([only], [value]) => {
                (FunctionResult { ty: only.ty, binding: only.binding.clone() }, value.handle)
            }
            _ => {
                let ty = self.body.reader.struct_type(None, members, &Placement::default())?;
                let components = values.iter().map(|value| value.handle).collect();
                (
                    FunctionResult { ty, binding: None },
                    self.body.add(Expression::Compose { ty, components }),
                )
            }
        };
        self.body.function.result = Some(result);
        self.body.push(Statement::Return { value: Some(value) });
        Ok(())
    }
}

fn color_binding(index: &Index, target: Target, location: Word) -> Result<Binding> {
    if index.decoration(target, Decoration::Component).is_some_and(|component| component > 0) {
        return Err(instead(
            "an output that is a `component` of a target",
            "write the whole vector",
        ));
    }
    let is_legacy = index.raw_name(target.0).ends_with(SUFFIX) && location >= FIRST_COLOR;
    let location = if is_legacy { location - FIRST_COLOR } else { location };
    let blend_src = index.decoration(target, Decoration::Index).filter(|&source| source > 0);
    Ok(Binding::Location {
        location,
        interpolation: None,
        sampling: None,
        blend_src,
        per_primitive: false,
    })
}

/// If one output is the second source of a blend, naga wants the other marked as the first.
fn pair_blend_sources(members: &mut [StructMember]) {
    let is_dual = members
        .iter()
        .any(|it| matches!(it.binding, Some(Binding::Location { blend_src: Some(_), .. })));
    for member in members.iter_mut().filter(|_| is_dual) {
        if let Some(Binding::Location { blend_src, .. }) = &mut member.binding {
            blend_src.get_or_insert(0);
        }
    }
}
