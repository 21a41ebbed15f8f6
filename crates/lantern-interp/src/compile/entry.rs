//! Where an entry's arguments come from, and where its results go.

use naga::valid::FunctionInfo;
use naga::{
    AddressSpace, Binding, BuiltIn, Expression, Function, Handle, ShaderStage, Span, Type,
    TypeInner,
};

use super::pointer::Pointer;
use super::term::Term;
use super::{Compiler, Value, size};
use crate::code::{Action, Input, Port};
use crate::{Entry, Error, Layout, Member, Rules, Scalar, Target};

impl<'b> Compiler<'b> {
    pub(super) fn entry(&self, entry: Entry) -> Result<(), Error> {
        let (handle, function, info, stage) = match entry {
            Entry::Function(handle) => {
                (Some(handle), &self.module.functions[handle], &self.info[handle], None)
            }
            Entry::Point(index) | Entry::Pipeline(index, _) => {
                let point = &self.module.entry_points[index];
                if point.stage == ShaderStage::Compute {
                    self.builder
                        .symbols(|symbols| symbols.workgroup_size = Some(point.workgroup_size));
                }
                (None, &point.function, self.info.get_entry_point(index), Some(point.stage))
            }
        };
        size::check(size::written_out(self.module, function))?;
        let name = function.name.as_deref().unwrap_or_default().into();
        self.builder.at(Span::UNDEFINED, &name, "constant");
        if let Entry::Pipeline(_, merger) = entry {
            return self.pipeline(function, info, merger);
        }
        self.declare_private_globals(info)?;
        match stage {
            Some(ShaderStage::Compute) => {
                let mut arguments = Vec::new();
                for argument in &function.arguments {
                    let parts = self.parts(argument.ty, argument.binding.as_ref());
                    let parts = parts.into_iter().map(|(_, binding)| self.compute_input(binding));
                    arguments.push(Value::Data(parts.collect::<Result<Vec<_>, _>>()?.concat()));
                }
                self.call(handle, function, info, arguments).map(drop)
            }
            Some(ShaderStage::Fragment) => self.fragment(function, info),
            Some(ShaderStage::Vertex) | None => self.calls(handle, function, info),
            Some(_) => Err(Error::unsupported("mesh, task and ray-tracing stages")),
        }
    }

    pub(super) fn declare_private_globals(&self, info: &FunctionInfo) -> Result<(), Error> {
        for (handle, global) in self.module.global_variables.iter() {
            if global.space == AddressSpace::Private
                && !info[handle].is_empty()
                && let Value::Pointer(pointer) = self.global(handle)?
            {
                let initial = global.init.map(|init| self.constant(init)).transpose()?;
                self.declare(pointer.variable, initial)?;
            }
        }
        Ok(())
    }

    /// A parameter or a result, or else each of its members.
    pub(super) fn parts(
        &self,
        ty: Handle<Type>,
        binding: Option<&'b Binding>,
    ) -> Vec<(Handle<Type>, Option<&'b Binding>)> {
        match &self.module.types[ty].inner {
            TypeInner::Struct { members, .. } => {
                members.iter().map(|member| (member.ty, member.binding.as_ref())).collect()
            }
            _ => vec![(ty, binding)],
        }
    }

    pub(super) fn input(&self, input: Input) -> Term<'b> {
        self.builder.value(Action::Input(input, Scalar::U32), &[], Scalar::U32)
    }

    pub(super) fn subgroup_lane(&self) -> Term<'b> {
        self.input(Input::LocalIndex) & (self.input(Input::SubgroupSize) - 1)
    }

    fn compute_input(&self, binding: Option<&Binding>) -> Result<Vec<Term<'b>>, Error> {
        let size = self.builder.symbols(|symbols| symbols.workgroup_size).unwrap_or([1; 3]);
        let (index, subgroup) = (self.input(Input::LocalIndex), || self.input(Input::SubgroupSize));
        let local = match size {
            [_, 1, 1] => [index, index.like(0.0), index.like(0.0)],
            [x, y, _] => [index % x, index / x % y, index / (x * y)],
        };
        let axes = |term: &dyn Fn(usize) -> Term<'b>| (0..3).map(term).collect();
        let Some(Binding::BuiltIn(builtin)) = binding else {
            return Err(Error::unsupported("a compute shader's input that is no builtin"));
        };
        Ok(match builtin {
            BuiltIn::LocalInvocationIndex => vec![index],
            BuiltIn::LocalInvocationId => local.to_vec(),
            BuiltIn::WorkGroupId => axes(&|axis| self.input(Input::Workgroup(axis))),
            BuiltIn::NumWorkGroups => axes(&|axis| self.input(Input::Workgroups(axis))),
            BuiltIn::WorkGroupSize => axes(&|axis| self.builder.unsigned(size[axis])),
            BuiltIn::GlobalInvocationId => {
                axes(&|axis| self.input(Input::Workgroup(axis)) * size[axis] + local[axis])
            }
            BuiltIn::SubgroupSize => vec![subgroup()],
            BuiltIn::SubgroupInvocationId => vec![self.subgroup_lane()],
            BuiltIn::SubgroupId => vec![index / subgroup()],
            BuiltIn::NumSubgroups => {
                vec![(subgroup() + (size.iter().product::<u32>() - 1)) / subgroup()]
            }
            other => return Err(Error::unsupported(&format!("the builtin {other:?}"))),
        })
    }

    /// Each parameter takes the next of the run's arguments. A pointer gets a variable that does.
    pub(super) fn arguments(&self, function: &Function) -> Result<Vec<Value<'b>>, Error> {
        let mut arguments = Vec::new();
        for (at, argument) in function.arguments.iter().enumerate() {
            let (layout, span) =
                (self.layout_of(argument.ty)?, self.span_of_parameter(function, at));
            let name = argument.name.as_deref().unwrap_or_default();
            let next = |(part, scalar)| {
                self.builder.at_parameter(span, format!("{name}{}", layout.path(part)));
                let index = self.builder.symbols(|symbols| {
                    symbols.arguments += 1;
                    symbols.arguments - 1
                });
                self.builder.value(Action::Input(Input::Argument(index), scalar), &[], scalar)
            };
            let terms: Vec<_> = layout.types().into_iter().enumerate().map(next).collect();
            arguments.push(if self.module.types[argument.ty].inner.pointer_space().is_some() {
                let pointer = Pointer::to(self.builder, self.builder.private(name, layout));
                pointer.store(&terms)?;
                Value::Pointer(pointer)
            } else {
                Value::Data(terms)
            });
        }
        Ok(arguments)
    }

    /// An input of SPIR-V is a variable of the same name, and only that has a place.
    fn span_of_parameter(&self, function: &Function, index: usize) -> Span {
        let (expressions, globals) = (&function.expressions, &self.module.global_variables);
        let own = expressions.fetch_if(|it| *it == Expression::FunctionArgument(index as u32));
        let own = own.map(|it| expressions.get_span(it)).filter(Span::is_defined);
        let variable = || globals.fetch_if(|it| it.name == function.arguments[index].name);
        own.or_else(|| variable().map(|it| globals.get_span(it))).unwrap_or_default()
    }

    /// It starts as zero, for an invocation that ends before it has a result.
    pub(super) fn port(&self, target: Target, layout: Layout) -> Pointer<'b> {
        let variable = self.builder.private("result", layout);
        self.builder.symbols(|symbols| symbols.ports.push(Port { target, variable }));
        if self.rules == Rules::Glsl {
            self.builder.declare(variable, true);
        }
        Pointer::to(self.builder, variable)
    }

    fn calls(
        &self,
        handle: Option<Handle<Function>>,
        function: &'b Function,
        info: &'b FunctionInfo,
    ) -> Result<(), Error> {
        let arguments = self.arguments(function)?;
        let mut terms = self.call(handle, function, info, arguments.clone())?;
        let mut members = Vec::new();
        if let Some(result) = &function.result {
            let layout = self.layout_of(result.ty)?;
            members.push(Member { name: "result".into(), offset: 0, layout });
        }
        let returned = members.len();
        for argument in arguments {
            if let Value::Pointer(pointer) = argument {
                terms.extend(pointer.load()?);
                let end = members.last().map_or(0, |last| last.offset + last.layout.end());
                let offset = end.next_multiple_of(4);
                members.push(Member { name: pointer.name, offset, layout: pointer.layout });
            }
        }
        match members.len() {
            0 => Ok(()),
            1 if returned == 1 => self.port(Target::Result, members.remove(0).layout).store(&terms),
            _ => self.port(Target::Result, Layout::Struct(members)).store(&terms),
        }
    }

    fn fragment(&self, function: &'b Function, info: &'b FunctionInfo) -> Result<(), Error> {
        let variable = self.builder.private("", Layout::Scalar(Scalar::Bool));
        self.alive.set(Some(variable));
        self.builder.symbols(|symbols| symbols.alive = Some(variable));
        let alive = Pointer::to(self.builder, variable);
        let covered = Action::Input(Input::Covered, Scalar::Bool);
        alive.store(&[self.builder.value(covered, &[], Scalar::Bool)])?;

        let (arguments, mut outputs) = (self.arguments(function)?, Vec::new());
        let result = function.result.iter().flat_map(|it| self.parts(it.ty, it.binding.as_ref()));
        for (ty, binding) in result {
            let (layout, target) = (self.layout_of(ty)?, target(binding));
            let port = target.map(|target| self.port(target, layout.clone()));
            outputs.push((layout.count(), binding, port));
        }
        self.builder.block(|end| {
            self.end.set((self.rules == Rules::Glsl).then_some(end));
            let mut terms = self.call(None, function, info, arguments)?;
            for (count, binding, port) in &outputs {
                let part: Vec<_> = terms.drain(..count).collect();
                match (binding, port) {
                    (Some(Binding::BuiltIn(BuiltIn::FragDepth)), Some(port)) => {
                        port.store(&[part[0].clamp(0.0, 1.0)])?;
                    }
                    (Some(Binding::BuiltIn(BuiltIn::SampleMask)), _) => {
                        alive.store(&[alive.load()?[0] & (part[0] & 1).equals(1)])?;
                    }
                    (_, port) => port.iter().try_for_each(|port| port.store(&part))?,
                }
            }
            Ok(())
        })?;
        self.builder.symbols(|symbols| {
            symbols.ports.sort_by_key(|port| match port.target {
                Target::Color(location) => location,
                _ => u32::MAX,
            });
        });
        Ok(())
    }
}

fn target(binding: Option<&Binding>) -> Option<Target> {
    match *binding? {
        Binding::Location { location, blend_src: None | Some(0), .. } => {
            Some(Target::Color(location))
        }
        Binding::BuiltIn(BuiltIn::FragDepth) => Some(Target::Depth),
        _ => None,
    }
}
