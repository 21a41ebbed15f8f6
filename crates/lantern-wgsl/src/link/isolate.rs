//! Cuts a module down to what its call needs, under names that clash with nothing.

use naga::back::pipeline_constants::process_overrides;
use naga::back::wgsl::{WriterFlags, write_string};
use naga::compact::{KeepUnused, compact};
use naga::{AddressSpace, Module, Span, Type};

use super::Error;
use super::unit::{Problem, Unit, compile, validate};
use crate::syntax::tokens;

/// No name in Lantern's shaders, and none of WGSL's own, begins with this.
const PREFIX: &str = "user_";

/// The WGSL of `own_call`, which is the function that the module's one entry point calls.
pub(super) fn isolate(unit: &Unit, mut module: Module) -> Result<String, Error> {
    // Compaction keeps every constant that has a name.
    module.constants.iter_mut().for_each(|(_, constant)| constant.name = None);
    compact(&mut module, KeepUnused::No);
    refuse_outside_values(unit, &module).and_then(|()| write(&module)).map_err(|it| unit.blame(&it))
}

fn refuse_outside_values(unit: &Unit, module: &Module) -> Result<(), Problem> {
    let problem = |span: Span, message: String, note: String| {
        Err(Problem { message, labels: vec![(span, "declared here".into())], notes: vec![note] })
    };
    for (handle, global) in module.global_variables.iter() {
        let span = module.global_variables.get_span(handle);
        let is_users = span.to_range().is_some_and(|range| range.start < unit.wgsl.len());
        let name = global.name.as_deref().unwrap_or_default();
        let (what, note) = match global.space {
            _ if !is_users => continue,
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

fn write(module: &Module) -> Result<String, Problem> {
    let problem = |cause: &dyn std::fmt::Display| Problem {
        message: format!("the function cannot be linked: {cause}"),
        ..Problem::default()
    };
    let info = validate(module)?;
    let (settled, _) = process_overrides(module, &info, None, &Default::default())
        .map_err(|cause| problem(&cause))?;
    let mut module = settled.into_owned();
    drop_entry_point(&mut module);
    rename(&mut module);
    let wgsl = write_string(&module, &validate(&module)?, WriterFlags::empty())
        .map_err(|cause| problem(&cause))?;
    // The writer overlooks an f16 that occurs only inside expressions.
    let overlooked =
        !wgsl.starts_with("enable f16;") && tokens(&wgsl).iter().any(|token| token.text == "f16");
    let wgsl = if overlooked { format!("enable f16;\n{wgsl}") } else { wgsl };
    // It brackets every operation, so a long sum can nest deeper than naga reads.
    compile(&wgsl).map_err(|it| problem(&it.text()))?;
    Ok(wgsl)
}

fn drop_entry_point(module: &mut Module) {
    module.entry_points.clear();
    // Its texture and sampler come last, so no other handle moves.
    let globals: Vec<_> = module.global_variables.drain().collect();
    for (_, global, span) in globals.into_iter().filter(|(_, global, _)| global.binding.is_none()) {
        module.global_variables.append(global, span);
    }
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
