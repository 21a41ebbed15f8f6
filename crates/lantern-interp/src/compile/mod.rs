//! From naga's IR to scalar instructions.
//!
//! Every call is inlined, which WGSL allows because it has no recursion. A value of any type becomes
//! the list of its scalars, and each scalar gets a register that is written once. `break`,
//! `continue` and `return` all become an exit from a block. [`finish`] then drops what a run does
//! not need, and lets registers be used again.

mod bits;
mod builder;
mod entry;
mod expression;
mod finish;
mod held;
mod image;
mod intrinsic;
mod math;
mod matrix;
mod merger;
mod overwrites;
mod pointer;
mod relaxed;
mod size;
mod squares;
mod statement;
mod subgroup;
mod term;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::collections::HashSet;
use std::sync::Arc;

use lantern_ir::Qualifier;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AddressSpace, Block, Expression, Function, GlobalVariable, Handle, Module, Span, Statement,
    StorageAccess, Type, TypeInner,
};

use self::builder::Builder;
pub(crate) use self::finish::{Purpose, finish, pruned, without_colors};
pub(crate) use self::intrinsic::NARROW;
pub(crate) use self::merger::{DEPTH_TEST, FIXED_FUNCTION};
use self::pointer::Pointer;
pub(crate) use self::relaxed::PROBE;
pub use self::relaxed::Relaxation;
use self::term::Term;
use crate::code::{Action, Code, Label, Register, Space, Symbols, Variable, VariableId, verify};
use crate::{Entry, Error, Layout, Rules};

pub(crate) fn compile(
    module: &Module,
    info: &ModuleInfo,
    entry: Entry,
    rules: Rules,
    relaxation: &Relaxation,
) -> Result<(Code, Symbols), Error> {
    let builder = Builder::default();
    let compiler = Compiler {
        module,
        info,
        rules,
        relaxation,
        builder: &builder,
        narrowed: RefCell::default(),
        globals: RefCell::default(),
        locals: RefCell::default(),
        results: RefCell::default(),
        alive: Cell::default(),
        end: Cell::default(),
    };
    compiler.entry(entry)?;
    drop(compiler);
    let (code, symbols) = builder.finish();
    if cfg!(debug_assertions) {
        verify(&code, None, &symbols);
    }
    Ok((code, symbols))
}

struct Compiler<'b> {
    module: &'b Module,
    info: &'b ModuleInfo,
    rules: Rules,
    relaxation: &'b Relaxation,
    builder: &'b Builder,
    /// For each result of a relaxed instruction, the same number in the type that it was computed in.
    narrowed: RefCell<HashMap<(Register, Qualifier), Term<'b>>>,
    globals: RefCell<HashMap<Handle<GlobalVariable>, VariableId>>,
    /// No function runs twice at once, so its calls share its variables.
    locals: RefCell<HashMap<Option<Handle<Function>>, Vec<VariableId>>>,
    /// They also share the variable in which an early `return` leaves its value.
    results: RefCell<HashMap<Option<Handle<Function>>, VariableId>>,
    /// Of a fragment shader: whether the pixel has not been discarded.
    alive: Cell<Option<VariableId>>,
    /// Where GLSL's `discard` goes.
    end: Cell<Option<Label>>,
}

/// What an expression stands for.
#[derive(Clone)]
enum Value<'b> {
    Data(Vec<Term<'b>>),
    Pointer(Pointer<'b>),
    /// A texture or a sampler, and its index in a binding array.
    Resource(Handle<GlobalVariable>, Term<'b>),
}

/// One call of a function.
struct Frame<'c, 'b> {
    compiler: &'c Compiler<'b>,
    builder: &'b Builder,
    function: &'b Function,
    info: &'b FunctionInfo,
    name: Arc<str>,
    arguments: Vec<Value<'b>>,
    locals: Vec<VariableId>,
    values: Vec<Option<Value<'b>>>,
    /// Those that a `continue` may have gone past. WGSL forbids their use, but naga does not.
    skippable: HashSet<Handle<Expression>>,
    /// Stands in for an expression that has no span, such as the read of a variable.
    statement_span: Span,
    break_to: Option<Label>,
    continue_to: Option<Label>,
    /// Where a `return` goes and leaves its value, unless the only one is the last statement.
    return_to: Option<(Label, Option<Pointer<'b>>)>,
    returned: Vec<Term<'b>>,
}

impl<'b> Compiler<'b> {
    fn layout(&self, ty: &TypeInner) -> Result<Layout, Error> {
        Layout::of(self.module, ty).ok_or_else(|| match ty {
            TypeInner::RayQuery { .. } | TypeInner::AccelerationStructure { .. } => {
                Error::unsupported("ray queries")
            }
            TypeInner::CooperativeMatrix { .. } => Error::unsupported("cooperative matrices"),
            TypeInner::BindingArray { .. } => Error::unsupported("binding arrays of buffers"),
            TypeInner::Image { .. } | TypeInner::Sampler { .. } => {
                Error::unsupported("a texture or a sampler that is not a binding")
            }
            _ => Error::unsupported("64-bit numbers or 16-bit integers"),
        })
    }

    fn layout_of(&self, ty: Handle<Type>) -> Result<Layout, Error> {
        self.layout(&self.module.types[ty].inner)
    }

    fn global(&self, handle: Handle<GlobalVariable>) -> Result<Value<'b>, Error> {
        let global = &self.module.global_variables[handle];
        let (space, steady) = match global.space {
            AddressSpace::Handle => return Ok(Value::Resource(handle, self.builder.unsigned(0))),
            AddressSpace::Private => (Space::Invocation, true),
            AddressSpace::WorkGroup => (Space::Workgroup, false),
            AddressSpace::Uniform | AddressSpace::Immediate => (Space::Buffer(handle), true),
            AddressSpace::Storage { access } => {
                (Space::Buffer(handle), access == StorageAccess::LOAD)
            }
            _ => return Err(Error::unsupported("task and ray payloads")),
        };
        let span = self.module.global_variables.get_span(handle);
        let layout = self.layout_of(global.ty).map_err(|error| error.at(span))?;
        Ok(Value::Pointer(self.memory(handle, space, layout, steady)))
    }

    fn memory(
        &self,
        handle: Handle<GlobalVariable>,
        space: Space,
        layout: Layout,
        steady: bool,
    ) -> Pointer<'b> {
        let variable = *self.globals.borrow_mut().entry(handle).or_insert_with(|| {
            let name = self.module.global_variables[handle].name.clone().unwrap_or_default();
            self.builder.variable(Variable { name, space, layout }, steady)
        });
        Pointer::to(self.builder, variable)
    }

    fn declare(&self, variable: VariableId, initial: Option<Vec<Term<'b>>>) -> Result<(), Error> {
        self.builder.declare(variable, initial.is_none() && self.rules == Rules::Wgsl);
        initial.map_or(Ok(()), |values| Pointer::to(self.builder, variable).store(&values))
    }

    /// Inlines a function, or the entry point if there is no `handle`, and gives what it returns.
    fn call(
        &self,
        handle: Option<Handle<Function>>,
        function: &'b Function,
        info: &'b FunctionInfo,
        arguments: Vec<Value<'b>>,
    ) -> Result<Vec<Term<'b>>, Error> {
        let mut frame = Frame {
            skippable: HashSet::new(),
            compiler: self,
            builder: self.builder,
            function,
            info,
            name: function.name.as_deref().unwrap_or_default().into(),
            arguments,
            locals: self.locals(handle, function)?,
            values: vec![None; function.expressions.len()],
            statement_span: Span::UNDEFINED,
            break_to: None,
            continue_to: None,
            return_to: None,
            returned: Vec::new(),
        };
        frame.enter()?;
        if !returns_early(&function.body, true) {
            frame.block(&function.body)?;
            return Ok(frame.returned);
        }
        let result =
            function.result.as_ref().map(|result| self.layout_of(result.ty)).transpose()?;
        let result = result.map(|layout| {
            let mut results = self.results.borrow_mut();
            *results.entry(handle).or_insert_with(|| self.builder.private("result", layout))
        });
        result.inspect(|&variable| self.builder.declare(variable, false));
        let result = result.map(|variable| Pointer::to(self.builder, variable));
        self.builder.block(|label| {
            frame.return_to = Some((label, result.clone()));
            frame.block(&function.body)
        })?;
        result.map_or(Ok(Vec::new()), |result| result.load())
    }

    fn locals(
        &self,
        handle: Option<Handle<Function>>,
        function: &Function,
    ) -> Result<Vec<VariableId>, Error> {
        if let Some(locals) = self.locals.borrow().get(&handle) {
            return Ok(locals.clone());
        }
        let mut locals = Vec::new();
        for (local, variable) in function.local_variables.iter() {
            let span = function.local_variables.get_span(local);
            let layout = self.layout_of(variable.ty).map_err(|error| error.at(span))?;
            locals.push(self.builder.private(variable.name.as_deref().unwrap_or_default(), layout));
        }
        self.locals.borrow_mut().insert(handle, locals.clone());
        Ok(locals)
    }
}

impl<'b> Frame<'_, 'b> {
    fn at(&self, span: Span, operation: &'static str) {
        let span = if span.is_defined() { span } else { self.statement_span };
        self.builder.at(span, &self.name, operation);
    }

    fn enter(&mut self) -> Result<(), Error> {
        let function = self.function;
        for (handle, expression) in function.expressions.iter() {
            if let Expression::FunctionArgument(index) = *expression
                && let Value::Data(terms) = &self.arguments[index as usize]
            {
                self.at(function.expressions.get_span(handle), "parameter");
                self.watch(function.arguments[index as usize].name.as_deref(), terms);
            }
        }
        for (handle, local) in function.local_variables.iter() {
            let initial = local.init.map(|init| self.data(init)).transpose()?;
            self.at(function.local_variables.get_span(handle), "var");
            initial.iter().for_each(|terms| self.watch(local.name.as_deref(), terms));
            self.compiler.declare(self.locals[handle.index()], initial)?;
        }
        Ok(())
    }

    fn watch(&self, name: Option<&str>, terms: &[Term]) {
        if let Some(name) = name.filter(|name| !name.is_empty()) {
            let types = terms.iter().map(|term| term.scalar()).collect();
            self.builder.effect(Action::Watch(name.into(), types), terms);
        }
    }
}

fn returns_early(block: &Block, is_outermost: bool) -> bool {
    block.iter().enumerate().any(|(index, statement)| match statement {
        Statement::Return { .. } => !is_outermost || index + 1 < block.len(),
        Statement::Block(inner) => returns_early(inner, false),
        Statement::If { accept, reject, .. } => {
            returns_early(accept, false) || returns_early(reject, false)
        }
        Statement::Switch { cases, .. } => cases.iter().any(|it| returns_early(&it.body, false)),
        Statement::Loop { body, .. } => returns_early(body, false),
        _ => false,
    })
}
