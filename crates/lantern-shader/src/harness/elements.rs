//! Binds each element of an array of textures or samplers by itself, since many adapters have no such arrays.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use lantern_interp::Resource;
use lantern_ir::{add_global, inner_blocks_mut};
use naga::{
    AddressSpace, Block, Expression, GlobalVariable, Handle, Module, Range, Statement, TypeInner,
};

type Global = Handle<GlobalVariable>;

/// Gives the new variables with their resources. An array stays where an index that is computed
/// chooses between different ones.
pub(crate) fn separate<'a>(
    module: &mut Module,
    resource: impl Fn(Global) -> Option<&'a Resource>,
) -> Vec<(Global, &'a Resource)> {
    let (mut functions, mut points) =
        (module.functions.take(), std::mem::take(&mut module.entry_points));
    let mut separated = HashMap::new();
    for function in
        functions.iter_mut().map(|(_, it)| it).chain(points.iter_mut().map(|it| &mut it.function))
    {
        let mut replaced = HashSet::new();
        for handle in function.expressions.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
            let (base, known) = match function.expressions[handle] {
                Expression::AccessIndex { base, index } => (base, Some(index as usize)),
                Expression::Access { base, .. } => (base, None),
                _ => continue,
            };
            if let Expression::GlobalVariable(array) = function.expressions[base]
                && let TypeInner::BindingArray { base: ty, .. } =
                    module.types[module.global_variables[array].ty].inner
                && let Some(Resource::Array(elements)) = resource(array)
                && let Some(index) = are_alike(elements).then_some(0).or(known)
                && let Some(element) = elements.get(index)
            {
                let add = || (add_global(module, None, AddressSpace::Handle, ty), element);
                let (global, _) = *separated.entry((array, index)).or_insert_with(add);
                function.expressions[handle] = Expression::GlobalVariable(global);
                replaced.insert(handle);
            }
        }
        if !replaced.is_empty() {
            stop_emitting(&mut function.body, &replaced);
        }
    }
    (module.functions, module.entry_points) = (functions, points);
    separated.into_values().collect()
}

fn are_alike(elements: &[Resource]) -> bool {
    elements.windows(2).all(|pair| match pair {
        [Resource::Texture(one), Resource::Texture(other)] => Arc::ptr_eq(one, other),
        [Resource::Sampler(one), Resource::Sampler(other)] => one == other,
        _ => false,
    })
}

/// A variable is not evaluated, as the access to an element was.
fn stop_emitting(block: &mut Block, replaced: &HashSet<Handle<Expression>>) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        inner_blocks_mut(&mut statement)
            .into_iter()
            .for_each(|inner| stop_emitting(inner, replaced));
        match statement {
            Statement::Emit(range) => {
                for kept in range.filter(|handle| !replaced.contains(handle)) {
                    block.push(Statement::Emit(Range::new_from_bounds(kept, kept)), span);
                }
            }
            other => block.push(other, span),
        }
    }
}
