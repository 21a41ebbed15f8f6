//! The reads of an unset variable that the user did not write: an output is read when the shader
//! ends, and a function's result when it has no `return`.

use lantern_interp::{Bounded, Bounds, Class, Hazard, Layout};
use lantern_source::MISSING_RESULT;
use naga::{Binding, BuiltIn, Module, TypeInner};

use crate::harness::calls::callee;

pub(crate) fn reword(bounds: &mut Bounds, module: &Module) {
    let is_culled = bounds.hazards.iter().any(|hazard| hazard.unset.is_some())
        && spoils_only_culled_vertices(bounds, module).unwrap_or(false);
    for hazard in &mut bounds.hazards {
        if reword_alone(hazard, module) && is_culled {
            (hazard.cure, hazard.advisory) = (CULLED.into(), true);
        }
    }
}

/// Gives whether it is of an output.
pub(crate) fn reword_alone(hazard: &mut Hazard, module: &Module) -> bool {
    let Some(name) = &hazard.unset else { return false };
    // Only the read of an output has the very span of its variable.
    let globals = &module.global_variables;
    let is_output = globals.iter().any(|(global, _)| globals.get_span(global) == hazard.span);
    if is_output {
        hazard.message = format!("the output `{name}` is not always written");
        hazard.cure = "Write all of it, on every path.".into();
    } else if name == MISSING_RESULT {
        hazard.message = format!("`{}` ends without a `return`", hazard.function);
        hazard.cure = "Return a value on every path.".into();
    }
    is_output
}

const CULLED: &str =
    "Those vertices are out of view, so it does no harm if the rest of their triangle is too.";

/// Engines drop a primitive by moving it out of view and returning. `None` if it is no vertex shader.
fn spoils_only_culled_vertices(bounds: &Bounds, module: &Module) -> Option<bool> {
    let result = module.functions[callee(module)?].result.as_ref()?;
    let TypeInner::Struct { members, .. } = &module.types[result.ty].inner else { return None };
    let (output, ranges) = (bounds.values.outputs.first()?, bounds.ranges.first()?);
    let member = members
        .iter()
        .position(|it| matches!(it.binding, Some(Binding::BuiltIn(BuiltIn::Position { .. }))))?;
    let Layout::Array { element, .. } = &output.layout else { return None };
    let Layout::Struct(parts) = &**element else { return None };
    let start: usize = parts[..member].iter().map(|part| part.layout.count()).sum();
    let is_harmless = |(call, values): (usize, &[f64])| {
        let is_undefined =
            |at: usize| ranges.bound(call * values.len() + at).class == Class::Undefined;
        let is_outside = values[start..start + 3].iter().any(|it| it.abs() > values[start + 3]);
        is_outside && !(start..start + 4).any(is_undefined) || !(0..values.len()).any(is_undefined)
    };
    Some(output.values.to_vec().chunks(element.count()).enumerate().all(is_harmless))
}
