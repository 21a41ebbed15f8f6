//! Keeps an adapter's compiler from regrouping what GLSL calls `precise`.
//!
//! naga cannot ask for that. So each such value passes through a choice that never takes its other
//! side, though no compiler can know it: the condition is a uniform.

use lantern_ir::{Builder, Intrinsic, add_global, add_type};
use naga::{
    AddressSpace, BinaryOperator, Expression, GlobalVariable, Handle, Literal, Module, Scalar,
    Statement, TypeInner,
};

/// Gives that uniform, which must be 0, if the module needs it.
pub(crate) fn protect(module: &mut Module) -> Option<Handle<GlobalVariable>> {
    let functions =
        module.functions.iter().filter(|(_, it)| Intrinsic::of(it) == Some(Intrinsic::Precise));
    let functions: Vec<_> = functions.map(|(handle, _)| handle).collect();
    functions.first()?;
    let ty = add_type(module, TypeInner::Scalar(Scalar::F32));
    let zero = add_global(module, None, AddressSpace::Uniform, ty);
    for handle in functions {
        let old = &module.functions[handle];
        let (size, target) = module.types[old.arguments[0].ty].inner.vector_size_and_scalar()?;
        let mut builder = Builder::new(old.name.clone());
        builder.function.result.clone_from(&old.result);
        let (accept, pointer) = (
            builder.argument(old.arguments[0].clone()),
            builder.add(Expression::GlobalVariable(zero)),
        );
        let (left, right) = (
            builder.add(Expression::Load { pointer }),
            builder.add(Expression::Literal(Literal::F32(0.0))),
        );
        let condition = builder.add(Expression::Binary { op: BinaryOperator::Equal, left, right });
        let value = builder.add(Expression::As { expr: left, target });
        let reject = size.map_or(value, |size| builder.add(Expression::Splat { size, value }));
        let value = Some(builder.add(Expression::Select { condition, accept, reject }));
        builder.push(Statement::Return { value });
        module.functions[handle] = builder.function;
    }
    Some(zero)
}
