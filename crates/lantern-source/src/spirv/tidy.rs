//! Makes what naga read of SPIR-V look as it would from WGSL.

use std::collections::HashMap;

use naga::{
    AddressSpace, Binding, Block, Expression, Function, Module, ShaderStage, Span, Statement,
    StorageAccess, Type, TypeInner,
};

use super::{interface, switches};
use crate::error::Problem;
use crate::ir::inner_blocks_mut;
use crate::map::SourceMap;
use crate::shader::{no_such_entry, rename};

/// Follows a name that would clash with one of GLSL's own, or with the user's.
pub(crate) const SUFFIX: &str = "_lantern_renamed";

/// The name that the user wrote. glslang adds a function's parameters to its name.
pub(super) fn own_name(name: &str) -> String {
    name.split('(').next().unwrap_or_default().replace(SUFFIX, "")
}

/// Leaves only the entry point that is wanted, or none for a plain function.
pub(super) fn tidy(
    module: &mut Module,
    entry: Option<&str>,
    shader: &str,
    map: &SourceMap,
) -> Result<(), Problem> {
    rename(module, own_name);
    let points = module.entry_points.iter().map(|point| point.name.clone());
    let names: Vec<_> =
        points.chain(module.functions.iter().filter_map(|(_, it)| it.name.clone())).collect();
    if entry.map_or(module.entry_points.is_empty(), |entry| !names.iter().any(|name| name == entry))
    {
        return Err(no_such_entry(entry, shader, &names));
    }
    module.entry_points.retain(|point| entry.is_none_or(|entry| point.name == entry));
    for (_, global) in module.global_variables.iter_mut() {
        // Other APIs count each kind of resource apart, so the numbers may clash.
        global.binding = None;
        if let AddressSpace::Storage { access } = &mut global.space {
            *access |= StorageAccess::LOAD;
        }
    }
    for (_, function) in module.functions.iter_mut() {
        place_expressions(function, map);
        tidy_statements(&mut function.body, map);
    }
    interface::flatten(module)?;
    open_input_blocks(module);
    Ok(())
}

fn tidy_statements(block: &mut Block, map: &SourceMap) {
    for (statement, span) in block.span_iter_mut() {
        if let Some(added) = span.filter(|span| !map.knows(**span)) {
            *added = Span::UNDEFINED;
        }
        if let Statement::Switch { cases, .. } = statement {
            switches::restore(cases);
        }
        inner_blocks_mut(statement).into_iter().for_each(|inner| tidy_statements(inner, map));
    }
}

/// A constant is declared far from its use, so it takes the place of the first operation on it.
/// What Lantern added has no place.
fn place_expressions(function: &mut Function, map: &SourceMap) {
    let mut places = HashMap::new();
    for (handle, expression) in function.expressions.iter() {
        let operands = match *expression {
            Expression::Binary { left, right, .. } => vec![left, right],
            Expression::Select { accept, reject, .. } => vec![accept, reject],
            Expression::Math { arg, arg1, arg2, .. } => {
                [Some(arg), arg1, arg2].into_iter().flatten().collect()
            }
            Expression::Compose { ref components, .. } => components.clone(),
            _ => continue,
        };
        for operand in operands {
            places.entry(operand).or_insert(function.expressions.get_span(handle));
        }
    }
    for (handle, expression, span) in function.expressions.take().drain() {
        let is_constant = matches!(expression, Expression::Constant(_));
        let place =
            if is_constant { places.get(&handle).copied().unwrap_or_default() } else { span };
        function
            .expressions
            .append(expression, if map.knows(place) { place } else { Span::UNDEFINED });
    }
}

/// An interface block is a struct whose members have the locations.
fn open_input_blocks(module: &mut Module) {
    for point in &mut module.entry_points {
        for argument in &mut point.function.arguments {
            let Type { name, inner: TypeInner::Struct { mut members, span } } =
                module.types[argument.ty].clone()
            else {
                continue;
            };
            argument.binding = None;
            for member in members.iter_mut().filter(|_| point.stage == ShaderStage::Fragment) {
                if let Some(Binding::Location { interpolation: unsaid @ None, .. }) =
                    &mut member.binding
                {
                    *unsaid = Some(interface::usual_interpolation(&module.types[member.ty].inner));
                }
            }
            let block = Type { name, inner: TypeInner::Struct { members, span } };
            if module.types.get(&block).is_none() {
                module.types.replace(argument.ty, block);
            }
        }
    }
}
