//! `gl_PointCoord` in a draw. The module has it as a varying, for a shader that is judged alone.

use lantern_ir::Builder;
use lantern_source::{Shader, Slot};
use naga::{
    BinaryOperator, Binding, BuiltIn, Expression, FunctionArgument, Literal, Module, Statement,
};

/// Whether some entry point takes it.
pub(crate) fn is_taken(shader: &Shader) -> bool {
    shader
        .module
        .entry_points
        .iter()
        .any(|point| point.function.arguments.iter().any(|it| is_it(shader, &point.name, it)))
}

fn is_it(shader: &Shader, entry: &str, argument: &FunctionArgument) -> bool {
    matches!(argument.binding, Some(Binding::Location { location, .. }) if shader.slot(entry, location) == Slot::PointCoord)
}

/// Makes it the builtin again, in the one entry point that is left of `shader`.
pub(crate) fn restore(shader: &Shader, module: &mut Module) {
    let point = &module.entry_points[0];
    let Some(own) = point.function.arguments.iter().position(|it| is_it(shader, &point.name, it))
    else {
        return;
    };
    let inner = std::mem::take(&mut module.entry_points[0].function);
    let (mut builder, mut parameters) = (Builder::new(inner.name.clone()), inner.arguments.clone());
    parameters[own].binding = Some(Binding::BuiltIn(BuiltIn::PointCoord));
    let (ty, result) = (parameters[own].ty, inner.result.clone());
    let mut arguments: Vec<_> = parameters.into_iter().map(|it| builder.argument(it)).collect();
    // It counts from a point's top, and OpenGL's first row is the bottom one.
    if shader.portability.is_for_opengl {
        let [x, right] = [0, 1].map(|axis| builder.part(arguments[own], axis));
        let left = builder.add(Expression::Literal(Literal::F32(1.0)));
        let y = builder.add(Expression::Binary { op: BinaryOperator::Subtract, left, right });
        arguments[own] = builder.add(Expression::Compose { ty, components: vec![x, y] });
    }
    let inner = super::demote(module, inner);
    let value = builder.call(module, inner, arguments);
    builder.push(Statement::Return { value });
    module.entry_points[0].function = naga::Function { result, ..builder.function };
}
