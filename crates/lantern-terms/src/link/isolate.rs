//! Cuts a module down to what its call needs, under names that clash with nothing.

use lantern_gpu::validate;
use lantern_ir::{Builder, add_global};
use lantern_source::{Shader, tokens};
use naga::back::pipeline_constants::process_overrides;
use naga::back::wgsl::{WriterFlags, write_string};
use naga::compact::{KeepUnused, compact};
use naga::{AddressSpace, Expression, Function, Handle, Module, Span, Type};

use super::call::FUNCTION;
use super::{LinkError, Part};

/// No name in Lantern's shaders, and none of WGSL's own, begins with this.
const PREFIX: &str = "user_";

/// The call's function and all that it reaches, with the overrides at their defaults.
pub(super) fn isolate(shader: &Shader) -> Result<Module, LinkError> {
    let mut module = shader.module.clone();
    add_entry_point(
        &mut module,
        shader.function(FUNCTION).ok_or_else(|| unlinkable("it is missing"))?,
    );
    // Compaction keeps every constant that has a name.
    module.constants.iter_mut().for_each(|(_, constant)| constant.name = None);
    compact(&mut module, KeepUnused::No);
    refuse_outside_values(shader, &module)?;
    let info = validate(&module).map_err(unlinkable)?;
    let (settled, _) =
        process_overrides(&module, &info, None, &Default::default()).map_err(unlinkable)?;
    let mut module = settled.into_owned();
    drop_entry_point(&mut module);
    Ok(module)
}

fn unlinkable(cause: impl std::fmt::Display) -> LinkError {
    LinkError::Case {
        part: Part::Sources,
        message: format!("the function cannot be linked: {cause}"),
    }
}

/// naga keeps only what an entry point reaches. What this adds has no span.
fn add_entry_point(module: &mut Module, function: Handle<Function>) {
    let mut root = Builder::new(None);
    let types: Vec<_> = module.functions[function].arguments.iter().map(|it| it.ty).collect();
    let argument = |ty| match module.types[ty].inner.is_handle() {
        true => Expression::GlobalVariable(add_global(module, None, AddressSpace::Handle, ty)),
        false => Expression::ZeroValue(ty),
    };
    let arguments = types.into_iter().map(argument).map(|it| root.add(it)).collect();
    root.call(module, function, arguments);
    module.entry_points = vec![root.into_entry_point("root", None)];
}

fn drop_entry_point(module: &mut Module) {
    module.entry_points.clear();
    // Its texture and sampler come last, so no other handle moves.
    for (_, global, span) in module.global_variables.take().drain() {
        if global.space != AddressSpace::Handle {
            module.global_variables.append(global, span);
        }
    }
}

fn refuse_outside_values(shader: &Shader, module: &Module) -> Result<(), LinkError> {
    let problem = |span: Span, message: String, note: String| {
        Err(shader.error(&message, &[(span, "declared here".into())], &[note]).into())
    };
    for (handle, global) in module.global_variables.iter() {
        let span = module.global_variables.get_span(handle);
        // A GLSL block may have only its type's name.
        let name = global.name.as_deref().filter(|name| !name.is_empty());
        let name = name.or(module.types[global.ty].name.as_deref()).unwrap_or_default();
        let (what, note) = match global.space {
            _ if !span.is_defined() => continue,
            AddressSpace::Private => continue,
            AddressSpace::Handle => (
                "binding",
                "call a function that takes the texture and the sampler as arguments".into(),
            ),
            AddressSpace::Uniform | AddressSpace::Storage { .. } => (
                "binding",
                format!(
                    "call a function that takes its values as arguments, or replace the binding \
                     in the case's `prelude`: `var<private> {name} = …;`"
                ),
            ),
            _ => ("variable", "call a function that takes its values as arguments".into()),
        };
        return problem(
            span,
            format!("`call` needs the {what} `{name}`, which only your engine has"),
            note,
        );
    }
    for (handle, constant) in module.overrides.iter() {
        if let (None, Some(name)) = (constant.init, &constant.name) {
            return problem(
                module.overrides.get_span(handle),
                format!("`call` needs the override `{name}`, which has no default"),
                format!("give it a value in the case's `prelude`: `const {name} = …;`"),
            );
        }
    }
    Ok(())
}

/// The WGSL of an isolated module, in which the call is `own_call`.
pub(super) fn write(mut module: Module) -> Result<String, LinkError> {
    rename(&mut module);
    let info = validate(&module).map_err(unlinkable)?;
    let wgsl = write_string(&module, &info, WriterFlags::empty()).map_err(unlinkable)?;
    // The writer overlooks an f16 that occurs only inside expressions.
    let overlooked =
        !wgsl.starts_with("enable f16;") && tokens(&wgsl).iter().any(|token| token.text() == "f16");
    let wgsl = if overlooked { format!("enable f16;\n{wgsl}") } else { wgsl };
    // It brackets every operation, so a long sum can nest deeper than naga reads.
    naga::front::wgsl::parse_str(&wgsl)
        .map_err(|error| unlinkable(error.notes().next().unwrap_or(error.message())))?;
    Ok(wgsl)
}

/// The writer makes names distinct from each other, and this keeps them apart from Lantern's.
fn rename(module: &mut Module) {
    let prefixed = |name: &Option<String>| name.as_ref().map(|name| format!("{PREFIX}{name}"));
    let types = module.types.take();
    for (handle, ty) in types.iter() {
        let renamed = Type { name: prefixed(&ty.name), inner: ty.inner.clone() };
        module.types.insert(renamed, types.get_span(handle));
    }
    for (_, constant) in module.constants.iter_mut() {
        constant.name = Some(format!("{PREFIX}constant"));
    }
    for (_, global) in module.global_variables.iter_mut() {
        global.name = prefixed(&global.name);
    }
    for (_, function) in module.functions.iter_mut() {
        function.name = prefixed(&function.name);
        let arguments = function.arguments.iter_mut().map(|argument| &mut argument.name);
        let locals = function.local_variables.iter_mut().map(|(_, local)| &mut local.name);
        arguments.chain(locals).for_each(|name| *name = prefixed(name));
    }
    // A function comes after all that it calls.
    if let Some((_, call)) = module.functions.iter_mut().next_back() {
        call.name = Some("own_call".into());
    }
}
