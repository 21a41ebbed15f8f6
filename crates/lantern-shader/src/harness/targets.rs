//! A fragment shader's outputs, made fit for targets of four channels.
//!
//! WebGPU refuses an output with fewer components than its target, and has no target of three. So a
//! wrapper adds what a texture read would: 0 for a colour and 1 for alpha. It also gives the second
//! source of a dual-source blend a target of its own.
//!
//! A shadow pass has no output but which pixels it draws. The wrapper paints those white.

use lantern_ir::{Builder, Value, add_type, location};
use lantern_sampling::Format;
use naga::valid::{FunctionInfo, GlobalUse};
use naga::{
    AddressSpace, Binding, BuiltIn, Expression, Handle, Literal, Module, Scalar, ScalarKind, Span,
    StructMember, Type, TypeInner, VectorSize,
};

use super::demote;
use crate::Description;

/// The type and the binding of each output of the module's entry point.
pub(crate) fn outputs(module: &Module) -> Vec<(Handle<Type>, Binding)> {
    let Some(result) = &module.entry_points[0].function.result else { return Vec::new() };
    match (&module.types[result.ty].inner, &result.binding) {
        (TypeInner::Struct { members, .. }, None) => {
            members.iter().filter_map(|member| Some((member.ty, member.binding.clone()?))).collect()
        }
        (_, binding) => binding.iter().map(|binding| (result.ty, binding.clone())).collect(),
    }
}

/// Whether the module's entry point gives no colour and no depth, and stores nothing.
pub(crate) fn only_covers(module: &Module, info: &FunctionInfo) -> bool {
    let is_shown = |(_, binding): &(_, Binding)| {
        matches!(binding, Binding::Location { .. } | Binding::BuiltIn(BuiltIn::FragDepth))
    };
    let stores = module.global_variables.iter().any(|(handle, global)| {
        matches!(global.space, AddressSpace::Storage { .. } | AddressSpace::Handle)
            && info[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC)
    });
    !stores && !outputs(module).iter().any(is_shown)
}

/// Wraps the module's entry point, if any of its outputs needs that or if it `only_covers`.
pub(crate) fn widen(module: &mut Module, only_covers: bool) {
    let outputs = outputs(module);
    let is_fit = |(ty, binding): &(Handle<Type>, Binding)| match binding {
        Binding::BuiltIn(_) => true,
        Binding::Location { blend_src, .. } => blend_src.is_none() && components(module, *ty) == 4,
    };
    if !only_covers && outputs.iter().all(is_fit) {
        return;
    }
    let inner = std::mem::take(&mut module.entry_points[0].function);
    let is_struct = inner.result.as_ref().is_some_and(|result| result.binding.is_none());
    let mut builder = Builder::new(inner.name.clone());
    let arguments = inner.arguments.iter().map(|it| builder.argument(it.clone())).collect();
    let inner = demote(module, inner);
    let result = builder.call(module, inner, arguments);

    let mut parts = Vec::new();
    for (index, (ty, binding)) in outputs.into_iter().enumerate() {
        let Some(result) = result else { break };
        let value = if is_struct { builder.part(result, index) } else { result };
        parts.push(match binding {
            Binding::BuiltIn(_) => ((value, ty), binding),
            Binding::Location { location: at, blend_src, .. } => {
                let binding = location(at + blend_src.unwrap_or(0), None, None);
                (padded(module, &mut builder, value, ty), binding)
            }
        });
    }
    parts.extend(only_covers.then(|| (white(module, &mut builder), location(0, None, None))));
    let (mut members, mut components) = (Vec::new(), Vec::new());
    for (index, ((value, ty), binding)) in parts.into_iter().enumerate() {
        let (name, offset) = (Some(format!("output{index}")), 16 * index as u32);
        members.push(StructMember { name, ty, binding: Some(binding), offset });
        components.push(value);
    }
    let inner = TypeInner::Struct { span: 16 * members.len() as u32, members };
    let ty = module.types.insert(Type { name: Some("Targets".into()), inner }, Span::UNDEFINED);
    builder.return_struct(ty, components);
    module.entry_points[0].function = builder.function;
}

fn white(module: &mut Module, builder: &mut Builder) -> (Value, Handle<Type>) {
    let (size, value) = (VectorSize::Quad, builder.add(Expression::Literal(Literal::F32(1.0))));
    let ty = add_type(module, TypeInner::Vector { size, scalar: Scalar::F32 });
    (builder.add(Expression::Splat { size, value }), ty)
}

fn components(module: &Module, ty: Handle<Type>) -> usize {
    match module.types[ty].inner {
        TypeInner::Vector { size, .. } => size as usize,
        _ => 1,
    }
}

fn padded(
    module: &mut Module,
    builder: &mut Builder,
    value: Value,
    ty: Handle<Type>,
) -> (Value, Handle<Type>) {
    let given = components(module, ty);
    let Some(scalar) = module.types[ty].inner.scalar().filter(|_| given < 4) else {
        return (value, ty);
    };
    let padding = (given..4).filter_map(|channel| Literal::new(u8::from(channel == 3), scalar));
    let padding = padding.map(|literal| builder.add(Expression::Literal(literal)));
    let components = std::iter::once(value).chain(padding).collect();
    let ty = add_type(module, TypeInner::Vector { size: VectorSize::Quad, scalar });
    (builder.add(Expression::Compose { ty, components }), ty)
}

/// The format of the target at each location: the one that is listed for it, or the one that is
/// wanted wherever the output is of its kind.
pub(crate) fn formats(
    module: &Module,
    &Description { format: wanted, formats: ref listed, .. }: &Description,
) -> Result<Vec<Option<Format>>, String> {
    let mut formats = Vec::new();
    for (ty, binding) in outputs(module) {
        let Binding::Location { location, .. } = binding else { continue };
        crate::limits::check(u64::from(location) + 1, "targets", 8)?;
        let kind = module.types[ty].inner.scalar_kind().unwrap_or(ScalarKind::Float);
        let usual = crate::read::format_for(kind, Format::Rgba8Unorm);
        formats.resize(formats.len().max(location as usize + 1), None);
        let own = listed.get(location as usize).copied();
        if let Some(own) = own.filter(|it| it.kind() != usual.kind() || it.is_depth()) {
            return Err(format!(
                "the output at location {location} is not of the type that `{}` holds",
                own.name()
            ));
        }
        formats[location as usize] =
            own.or(wanted.filter(|it| it.kind() == usual.kind())).or(Some(usual));
    }
    match wanted {
        Some(format) if format.is_depth() => Err(format!("`{}` holds no colour", format.name())),
        Some(format) if !formats.is_empty() && !formats.contains(&wanted) => {
            Err(format!("no output of the shader is of the type that `{}` holds", format.name()))
        }
        _ => Ok(formats),
    }
}
