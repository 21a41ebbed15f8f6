//! Adding to a module.
//!
//! The additions have no spans, so no mutant edits them and no message points at them.

use std::collections::HashSet;

use naga::{
    AddressSpace, BinaryOperator, Binding, EntryPoint, Expression, Function, FunctionArgument,
    FunctionResult, GlobalVariable, Handle, Interpolation, Literal, MemoryDecorations, Module,
    ResourceBinding, Sampling, ShaderStage, Span, Statement, Type, TypeInner,
};

/// An expression of a function.
pub type Value = Handle<Expression>;

/// Writes a function, one expression after another.
pub struct Builder {
    /// What is written so far.
    pub function: Function,
}

impl Builder {
    /// Starts with no parameters and no result.
    pub fn new(name: Option<String>) -> Self {
        Self { function: Function { name, ..Function::default() } }
    }

    /// Evaluates an expression here.
    pub fn add(&mut self, expression: Expression) -> Value {
        let is_emitted = !expression.needs_pre_emit();
        let value = self.function.expressions.append(expression, Span::UNDEFINED);
        if is_emitted {
            self.push(Statement::Emit(naga::Range::new_from_bounds(value, value)));
        }
        value
    }

    /// Appends a statement.
    pub fn push(&mut self, statement: Statement) {
        self.function.body.push(statement, Span::UNDEFINED);
    }

    /// An operation whose right side is a literal.
    pub fn with_whole(&mut self, left: Value, op: BinaryOperator, number: u32) -> Value {
        let right = self.add(Expression::Literal(Literal::U32(number)));
        self.add(Expression::Binary { op, left, right })
    }

    /// A member, an element, a column or a component.
    pub fn part(&mut self, base: Value, index: usize) -> Value {
        self.add(Expression::AccessIndex { base, index: index as u32 })
    }

    /// Declares one more parameter.
    pub fn argument(&mut self, argument: FunctionArgument) -> Value {
        self.function.arguments.push(argument);
        self.add(Expression::FunctionArgument(self.function.arguments.len() as u32 - 1))
    }

    /// Gives the result, if `function` has one.
    pub fn call(
        &mut self,
        module: &Module,
        function: Handle<Function>,
        arguments: Vec<Value>,
    ) -> Option<Value> {
        let expressions = &mut self.function.expressions;
        let returns = module.functions[function].result.as_ref();
        let result =
            returns.map(|_| expressions.append(Expression::CallResult(function), Span::UNDEFINED));
        self.push(Statement::Call { function, arguments, result });
        result
    }

    /// Returns a struct, which becomes the type of the result.
    pub fn return_struct(&mut self, ty: Handle<Type>, components: Vec<Value>) {
        let value = Some(self.add(Expression::Compose { ty, components }));
        self.push(Statement::Return { value });
        self.function.result = Some(FunctionResult { ty, binding: None });
    }

    /// A compute shader with workgroups of this size or, without one, a fragment shader.
    pub fn into_entry_point(self, name: &str, workgroup_size: Option<[u32; 3]>) -> EntryPoint {
        EntryPoint {
            name: name.into(),
            stage: workgroup_size.map_or(ShaderStage::Fragment, |_| ShaderStage::Compute),
            early_depth_test: None,
            workgroup_size: workgroup_size.unwrap_or_default(),
            workgroup_size_overrides: None,
            function: self.function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        }
    }
}

/// Adds a type without a name, unless it is there.
pub fn add_type(module: &mut Module, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

/// Adds a variable, with a binding if it needs one.
pub fn add_global(
    module: &mut Module,
    name: Option<String>,
    space: AddressSpace,
    ty: Handle<Type>,
) -> Handle<GlobalVariable> {
    let memory_decorations = MemoryDecorations::empty();
    let global = GlobalVariable { name, space, binding: None, ty, init: None, memory_decorations };
    let handle = module.global_variables.append(global, Span::UNDEFINED);
    bind_unbound(module);
    handle
}

/// Gives each resource that has no binding the first free one of group 0.
pub fn bind_unbound(module: &mut Module) {
    let taken: HashSet<_> =
        module.global_variables.iter().filter_map(|(_, it)| it.binding).collect();
    let slots = (0..).map(|binding| ResourceBinding { group: 0, binding });
    let mut free = slots.filter(|slot| !taken.contains(slot));
    for (_, global) in module.global_variables.iter_mut() {
        use AddressSpace::{Handle, Storage, Uniform};
        if global.binding.is_none() && matches!(global.space, Uniform | Storage { .. } | Handle) {
            global.binding = free.next();
        }
    }
}

/// The binding of an input or an output that is no builtin.
pub fn location(
    location: u32,
    interpolation: Option<Interpolation>,
    sampling: Option<Sampling>,
) -> Binding {
    Binding::Location { location, interpolation, sampling, blend_src: None, per_primitive: false }
}
