//! A compute shader that calls a plain function, or a vertex shader made plain. A function that
//! takes derivatives is called by a fragment shader.
//!
//! Invocation *n* reads call *n*'s arguments from one buffer, and writes its result to another, then
//! what it left behind each pointer. Every scalar takes a word: an f16 as an f32, a boolean as 0 or 1.

use lantern_interp::Argument;
use lantern_ir::{Builder, Value, add_global, add_type};
use naga::{
    AddressSpace, ArraySize, BinaryOperator, Block, BuiltIn, Expression, Function,
    FunctionArgument, GlobalVariable, Handle, Literal, LocalVariable, Module, ScalarKind, Span,
    Statement, StorageAccess, Type, TypeInner, VectorSize,
};

use crate::limits;

pub(crate) const WORKGROUP_SIZE: u32 = 64;
/// The pixels in a row of the target, where each four calls are a quad.
pub(crate) const QUAD_ROW: u32 = 128;
pub(crate) const ARGUMENTS: &str = "lantern_arguments";
pub(crate) const RESULTS: &str = "lantern_results";

/// The function that the harness calls.
pub(crate) fn callee(module: &Module) -> Option<Handle<Function>> {
    module.entry_points.first()?.function.body.iter().find_map(|statement| match statement {
        Statement::Call { function, .. } => Some(*function),
        _ => None,
    })
}

/// `function`, or a wrapper of it whose textures and samplers are bindings of the parameters' names.
pub(crate) fn without_handles(module: &mut Module, function: Handle<Function>) -> Handle<Function> {
    let Function { name, arguments, result, .. } = module.functions[function].clone();
    if !arguments.iter().any(|argument| module.types[argument.ty].inner.is_handle()) {
        return function;
    }
    let mut wrapper = Builder { function: Function { name, result, ..Function::default() } };
    let mut pass = |argument: FunctionArgument| match module.types[argument.ty].inner.is_handle() {
        true => {
            let global = add_global(module, argument.name, AddressSpace::Handle, argument.ty);
            wrapper.add(Expression::GlobalVariable(global))
        }
        false => wrapper.argument(argument),
    };
    let arguments = arguments.into_iter().map(&mut pass).collect();
    let value = wrapper.call(module, function, arguments);
    wrapper.push(Statement::Return { value });
    module.functions.append(wrapper.function, Span::UNDEFINED)
}

/// Makes the harness the module's only entry point.
pub(crate) fn add(
    module: &mut Module,
    function: Handle<Function>,
    in_quads: bool,
) -> Result<(), String> {
    let parameters: Vec<_> = module.functions[function].arguments.iter().map(|it| it.ty).collect();
    let returned = module.functions[function].result.as_ref().map(|result| result.ty);
    let read = words(module, parameters.iter())?;
    let written = written_words(module, function)?;

    let mut builder = Builder::new(None);
    let call = call_number(module, &mut builder, in_quads);
    let mut from = Words::new(module, &mut builder, ARGUMENTS, call, read);
    let mut into = Words::new(module, &mut builder, RESULTS, call, written);
    let length = builder.add(Expression::ArrayLength(into.buffer));
    let op = BinaryOperator::GreaterEqual;
    let is_past = builder.add(Expression::Binary { op, left: into.start, right: length });
    let accept = Block::from_vec(vec![Statement::Return { value: None }]);
    builder.push(Statement::If { condition: is_past, accept, reject: Block::new() });

    let (mut arguments, mut pointers) = (Vec::new(), Vec::new());
    for ty in parameters {
        let Some((ty, space)) = pointee(module, ty) else {
            arguments.push(from.load(module, &mut builder, ty));
            continue;
        };
        let variable = match space {
            AddressSpace::Function => {
                let local = LocalVariable { name: None, ty, init: None };
                let locals = &mut builder.function.local_variables;
                Expression::LocalVariable(locals.append(local, Span::UNDEFINED))
            }
            _ => Expression::GlobalVariable(add_global(module, None, space, ty)),
        };
        let (pointer, value) = (builder.add(variable), from.load(module, &mut builder, ty));
        builder.push(Statement::Store { pointer, value });
        arguments.push(pointer);
        pointers.push((pointer, ty));
    }
    if let Some((result, ty)) = builder.call(module, function, arguments).zip(returned) {
        into.store(module, &mut builder, result, ty);
    }
    for (pointer, ty) in pointers {
        let value = builder.add(Expression::Load { pointer });
        into.store(module, &mut builder, value, ty);
    }
    builder.push(Statement::Return { value: None });
    let workgroup_size = (!in_quads).then_some([WORKGROUP_SIZE, 1, 1]);
    module.entry_points = vec![builder.into_entry_point("lantern_calls", workgroup_size)];
    Ok(())
}

/// The number of an invocation's call.
fn call_number(module: &mut Module, builder: &mut Builder, in_quads: bool) -> Value {
    let (builtin, size, scalar) = match in_quads {
        true => (BuiltIn::Position { invariant: false }, VectorSize::Quad, naga::Scalar::F32),
        false => (BuiltIn::GlobalInvocationId, VectorSize::Tri, naga::Scalar::U32),
    };
    let (ty, binding) = (
        add_type(module, TypeInner::Vector { size, scalar }),
        Some(naga::Binding::BuiltIn(builtin)),
    );
    let expr = builder.argument(FunctionArgument { name: None, ty, binding });
    let id = builder.add(Expression::As { expr, target: naga::Scalar::U32 });
    // Each term is an axis, the bits of it that count, and their weight.
    let quads = [(0, 1, 1), (1, 1, 2), (0, !1, 2), (1, !1, QUAD_ROW)];
    let mut call = builder.add(Expression::Literal(Literal::U32(0)));
    for &(axis, bits, weight) in if in_quads { &quads[..] } else { &[(0, !0_u32, 1)] } {
        let along = builder.part(id, axis);
        let counted = builder.with_whole(along, BinaryOperator::And, bits);
        let term = builder.with_whole(counted, BinaryOperator::Multiply, weight);
        call = builder.add(Expression::Binary { op: BinaryOperator::Add, left: call, right: term });
    }
    call
}

/// One of the harness's buffers, if the module has it.
pub(crate) fn buffer(module: &Module, name: &str) -> Option<Handle<GlobalVariable>> {
    let mut globals = module.global_variables.iter();
    globals.rfind(|(_, global)| global.name.as_deref() == Some(name)).map(|(handle, _)| handle)
}

/// The words that each call writes.
pub(crate) fn result_words(module: &Module) -> usize {
    callee(module).and_then(|function| written_words(module, function).ok()).unwrap_or(1)
}

fn written_words(module: &Module, function: Handle<Function>) -> Result<usize, String> {
    let Function { arguments, result, .. } = &module.functions[function];
    let pointers = arguments.iter().map(|it| &it.ty).filter(|&&ty| pointee(module, ty).is_some());
    words(module, result.iter().map(|result| &result.ty).chain(pointers))
}

/// What one scalar of a parameter is in a call.
pub(crate) fn argument(argument: &Argument, call: usize) -> f64 {
    match argument {
        Argument::Constant(value) => *value,
        Argument::Listed(values) => values[call],
        Argument::Plane { origin, slope, .. } => origin + slope[0] * call as f64,
        Argument::Varying(_) => unreachable!("only a raster gives one"),
    }
}

fn pointee(module: &Module, ty: Handle<Type>) -> Option<(Handle<Type>, AddressSpace)> {
    match module.types[ty].inner {
        TypeInner::Pointer { base, space } => Some((base, space)),
        _ => None,
    }
}

/// The words that each call takes for values of these types. It is at least 1, so no buffer is empty.
fn words<'a>(
    module: &Module,
    types: impl Iterator<Item = &'a Handle<Type>>,
) -> Result<usize, String> {
    let counts = types.map(|&ty| Ok(crate::shape::Shape::of(module, ty)?.scalars()));
    let count = counts.sum::<Result<usize, String>>()?;
    limits::check(count as u64, "numbers in one call", limits::SCALARS_OF_A_CALL)?;
    Ok(count.max(1))
}

/// The types of a composite's parts. A scalar has none.
fn parts(module: &mut Module, ty: Handle<Type>) -> Vec<Handle<Type>> {
    match module.types[ty].inner {
        TypeInner::Vector { size, scalar } => {
            vec![add_type(module, TypeInner::Scalar(scalar)); size as usize]
        }
        TypeInner::Matrix { columns, rows: size, scalar } => {
            vec![add_type(module, TypeInner::Vector { size, scalar }); columns as usize]
        }
        TypeInner::Array { base, size, .. } => {
            vec![base; crate::shape::fixed_length(size).unwrap_or(0)]
        }
        TypeInner::Struct { ref members, .. } => members.iter().map(|member| member.ty).collect(),
        _ => Vec::new(),
    }
}

/// A call's share of a buffer, taken word by word.
struct Words {
    buffer: Value,
    start: Value,
    taken: u32,
}

impl Words {
    fn new(
        module: &mut Module,
        builder: &mut Builder,
        name: &str,
        call: Value,
        each: usize,
    ) -> Self {
        let base = add_type(module, TypeInner::Scalar(naga::Scalar::U32));
        let ty = add_type(module, TypeInner::Array { base, size: ArraySize::Dynamic, stride: 4 });
        let mut access = StorageAccess::LOAD;
        access.set(StorageAccess::STORE, name == RESULTS);
        let global = add_global(module, Some(name.into()), AddressSpace::Storage { access }, ty);
        let start = builder.with_whole(call, BinaryOperator::Multiply, each as u32);
        Self { buffer: builder.add(Expression::GlobalVariable(global)), start, taken: 0 }
    }

    fn next(&mut self, builder: &mut Builder) -> Value {
        let index = builder.with_whole(self.start, BinaryOperator::Add, self.taken);
        self.taken += 1;
        builder.add(Expression::Access { base: self.buffer, index })
    }

    fn load(&mut self, module: &mut Module, builder: &mut Builder, ty: Handle<Type>) -> Value {
        let TypeInner::Scalar(target) = module.types[ty].inner else {
            let parts = parts(module, ty).into_iter();
            let components = parts.map(|part| self.load(module, builder, part)).collect();
            return builder.add(Expression::Compose { ty, components });
        };
        let pointer = self.next(builder);
        let word = builder.add(Expression::Load { pointer });
        let ty = add_type(module, TypeInner::Scalar(carrier(target)));
        let expr = builder.add(Expression::Bitcast { expr: word, ty });
        builder.add(Expression::As { expr, target })
    }

    fn store(
        &mut self,
        module: &mut Module,
        builder: &mut Builder,
        value: Value,
        ty: Handle<Type>,
    ) {
        let TypeInner::Scalar(scalar) = module.types[ty].inner else {
            for (index, ty) in parts(module, ty).into_iter().enumerate() {
                let part = builder.part(value, index);
                self.store(module, builder, part, ty);
            }
            return;
        };
        let expr = builder.add(Expression::As { expr: value, target: carrier(scalar) });
        let ty = add_type(module, TypeInner::Scalar(naga::Scalar::U32));
        let value = builder.add(Expression::Bitcast { expr, ty });
        let pointer = self.next(builder);
        builder.push(Statement::Store { pointer, value });
    }
}

/// The 32-bit type that holds every value of `scalar`.
fn carrier(scalar: naga::Scalar) -> naga::Scalar {
    match scalar.kind {
        ScalarKind::Bool => naga::Scalar::U32,
        kind => naga::Scalar { kind, width: 4 },
    }
}
