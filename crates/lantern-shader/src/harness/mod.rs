//! What is put around the user's code so that an adapter can run it.
//!
//! The additions have no spans, so no mutant edits them and no message points at them.

pub(crate) mod calls;
pub(crate) mod targets;
pub(crate) mod varyings;

use naga::{
    AddressSpace, Binding, Block, Expression, Function, FunctionArgument, GlobalVariable, Handle,
    Literal, MemoryDecorations, Module, ResourceBinding, Span, Statement, Type, TypeInner,
};

type Value = Handle<Expression>;

/// Writes a function, one expression after another.
#[derive(Default)]
struct Builder {
    function: Function,
}

impl Builder {
    fn add(&mut self, expression: Expression) -> Value {
        let is_emitted = !expression.needs_pre_emit();
        let value = self.function.expressions.append(expression, Span::UNDEFINED);
        if is_emitted {
            self.push(Statement::Emit(naga::Range::new_from_bounds(value, value)));
        }
        value
    }

    fn push(&mut self, statement: Statement) {
        self.function.body.push(statement, Span::UNDEFINED);
    }

    fn whole(&mut self, number: usize) -> Value {
        self.add(Expression::Literal(Literal::U32(number as u32)))
    }

    fn part(&mut self, base: Value, index: usize) -> Value {
        self.add(Expression::AccessIndex { base, index: index as u32 })
    }

    fn argument(&mut self, argument: FunctionArgument) -> Value {
        self.function.arguments.push(argument);
        self.add(Expression::FunctionArgument(self.function.arguments.len() as u32 - 1))
    }

    fn call(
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

    fn return_if(&mut self, condition: Value) {
        let accept = Block::from_vec(vec![Statement::Return { value: None }]);
        self.push(Statement::If { condition, accept, reject: Block::new() });
    }
}

fn add_type(module: &mut Module, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

/// Adds a variable. One that needs a binding gets the first free one of group 0.
fn add_global(
    module: &mut Module,
    name: Option<String>,
    space: AddressSpace,
    ty: Handle<Type>,
) -> Handle<GlobalVariable> {
    let is_free = |slot: &ResourceBinding| {
        module.global_variables.iter().all(|(_, global)| global.binding != Some(*slot))
    };
    let free = (0..).map(|binding| ResourceBinding { group: 0, binding }).find(is_free);
    let binding = free.filter(|_| space != AddressSpace::Private);
    let memory_decorations = MemoryDecorations::empty();
    let global = GlobalVariable { name, space, binding, ty, init: None, memory_decorations };
    module.global_variables.append(global, Span::UNDEFINED)
}

/// Makes a plain function of an entry point's.
pub(crate) fn demote(module: &mut Module, mut function: Function) -> Handle<Function> {
    function.arguments.iter_mut().for_each(|argument| argument.binding = None);
    function.result.iter_mut().for_each(|result| result.binding = None);
    module.functions.append(function, Span::UNDEFINED)
}

fn location(location: u32) -> Binding {
    let (interpolation, sampling, blend_src) = (None, None, None);
    Binding::Location { location, interpolation, sampling, blend_src, per_primitive: false }
}
