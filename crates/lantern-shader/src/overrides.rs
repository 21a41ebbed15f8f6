//! Gives each `override` its value: the case's, its default, or a made-up one.

use std::num::NonZeroU32;

use lantern_source::OPEN_WORKGROUP_SIZE;
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::process_overrides;
use naga::proc::IndexableLength;
use naga::valid::ModuleInfo;
use naga::{ArraySize, Expression, Handle, Literal, Module, TypeInner};

use crate::error::Key;
use crate::shape::{Form, Shape, checked};
use crate::{Error, Input, SpelledInput, Table, case_text, make_up};

/// The module with constants in place of its overrides, and what each was given.
pub(crate) fn resolve(
    module: &Module,
    info: &ModuleInfo,
    given: &Table,
) -> Result<(Module, ModuleInfo, Vec<SpelledInput>), Error> {
    let (mut constants, mut spelled) = (PipelineConstants::default(), Vec::new());
    for (handle, declared) in module.overrides.iter() {
        let Some(name) = &declared.name else { continue };
        let key = Key::of(name);
        let at_declaration = |cause| Error::new(cause).at_span(module.overrides.get_span(handle));
        let shape = Shape::of(module, declared.ty).map_err(at_declaration)?;
        let Form::Numbers(numbers) = shape.form else { continue };
        let value = match (given.get(name), declared.init.map(|it| &module.global_expressions[it]))
        {
            (Some(value), _) => value.clone(),
            (None, None) => make_up::for_override(name, numbers),
            (None, Some(&Expression::Literal(default))) => spelled_literal(default),
            // It follows from other overrides.
            (None, Some(_)) => continue,
        };
        let refusal = || format!("an override takes a number or a boolean, not {}", value.kind());
        let number = value.number().ok_or_else(refusal).and_then(|it| checked(numbers.scalar, it));
        let id = declared.id.map_or_else(|| name.clone(), |id| id.to_string());
        constants.insert(id, number.map_err(|cause| key.error(cause))?);
        spelled.push(SpelledInput {
            key: key.0,
            words: case_text::inline(&value),
            value,
            type_name: shape.name,
            is_read: declared.init.is_none(),
            made_up: declared.init.is_none() && !given.contains_key(name),
        });
    }
    let (module, info) = process_overrides(module, info, None, &constants).map_err(|error| {
        let causes = lantern_gpu::with_causes(&error);
        Error::new(format!("with its overrides set, naga refuses the shader: {causes}"))
    })?;
    // Those that the entry does not use are gone by now.
    let is_used =
        |name: &String| module.constants.iter().any(|(_, it)| it.name.as_ref() == Some(name));
    spelled.iter_mut().for_each(|input| {
        input.made_up &= is_used(&input.key[0]) || input.key[0] == OPEN_WORKGROUP_SIZE.0;
    });
    let mut module = module.into_owned();
    fix_lengths(&mut module);
    Ok((module, info.into_owned(), spelled))
}

/// naga leaves an override as the length of an array, even once it has its value.
fn fix_lengths(module: &mut Module) {
    let types: Vec<_> = module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect();
    for (handle, mut ty) in types {
        if let TypeInner::Array { size: size @ ArraySize::Pending(_), .. } = &mut ty.inner
            && let Ok(IndexableLength::Known(length)) = size.resolve(module.to_ctx())
            && let Some(length) = NonZeroU32::new(length)
        {
            *size = ArraySize::Constant(length);
            // Without a name, it could equal another type.
            ty.name = Some(format!("Overridden{}", handle.index()));
            module.types.replace(handle, ty);
        }
    }
}

/// A constant global expression, as a case would write it.
pub(crate) fn spelled(module: &Module, value: Handle<Expression>) -> Input {
    match &module.global_expressions[value] {
        Expression::Literal(literal) => spelled_literal(*literal),
        Expression::Constant(constant) => spelled(module, module.constants[*constant].init),
        Expression::Compose { ty, components } => {
            let values = components.iter().map(|&it| spelled(module, it));
            match &module.types[*ty].inner {
                TypeInner::Struct { members, .. } => {
                    let names = members.iter().map(|it| it.name.clone().unwrap_or_default());
                    Input::Table(names.zip(values).collect())
                }
                _ => Input::List(values.collect()),
            }
        }
        _ => 0_u32.into(),
    }
}

fn spelled_literal(literal: Literal) -> Input {
    match literal {
        Literal::Bool(value) => value.into(),
        Literal::F32(value) => make_up::shortest(value.into()).into(),
        other => number(other).into(),
    }
}

/// The value of a literal.
pub(crate) fn number(literal: Literal) -> f64 {
    match literal {
        Literal::F64(value) | Literal::AbstractFloat(value) => value,
        Literal::F32(value) => value.into(),
        Literal::F16(value) => value.into(),
        Literal::U16(value) => value.into(),
        Literal::I16(value) => value.into(),
        Literal::U32(value) => value.into(),
        Literal::I32(value) => value.into(),
        Literal::U64(value) => value as f64,
        Literal::I64(value) | Literal::AbstractInt(value) => value as f64,
        Literal::Bool(value) => value.into(),
    }
}
