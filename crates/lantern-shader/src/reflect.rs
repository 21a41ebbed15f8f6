//! Finds a shader's entry, readies it for running, and lists what it takes.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use lantern_gpu::validate;
use lantern_interp::{Entry, Merger, Program, Relaxation, Resource, Rules, Work};
use lantern_sampling::Format;
use lantern_source::{Language, Shader};
use naga::common::wgsl::TypeContext;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AddressSpace, ArraySize, Binding, Function, GlobalVariable, Handle, ImageClass, ImageDimension,
    Module, ShaderStage, Span, Type, TypeInner,
};

use crate::draw::Geometry;
use crate::error::unknown_name;
use crate::harness::{self, calls, targets};
use crate::read::listed;
use crate::shape::{Shape, fixed_length};
use crate::usage::Root;
use crate::{Description, Error, SpelledInput, Table, limits, overrides};

/// What kind of code is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// A fragment entry point, run for every pixel.
    Fragment,
    /// A vertex entry point, called with many vertices.
    Vertex,
    /// A compute entry point.
    Compute,
    /// A plain function, swept over its parameters.
    Function,
}

impl Stage {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Fragment => "a fragment shader",
            Self::Vertex => "a vertex shader",
            Self::Compute => "a compute shader",
            Self::Function => "a plain function",
        }
    }
}

/// A module whose only entry point is the user's or a harness of it, and its program.
pub(crate) struct Code {
    pub(crate) module: Module,
    pub(crate) info: ModuleInfo,
    pub(crate) entry: Entry,
    pub(crate) rules: Rules,
    pub(crate) program: Program,
}

/// What an entry takes and gives. Its mutants share it.
pub(crate) struct Interface {
    pub(crate) name: String,
    pub(crate) stage: Stage,
    /// Parameters in their order, then bindings.
    pub(crate) ports: Vec<Port>,
    pub(crate) overrides: Vec<SpelledInput>,
    /// The buffers that hold constants.
    pub(crate) tables: BTreeMap<Handle<GlobalVariable>, Resource>,
    /// By location.
    pub(crate) targets: Vec<Option<Format>>,
    /// Whether the one target is the harness's, and shows which pixels are drawn.
    pub(crate) only_covers: bool,
    /// Of a draw's vertex shader.
    pub(crate) geometry: Option<Arc<Geometry>>,
    /// Of a draw's fragment shader: its raster, and the varyings that this gives.
    pub(crate) drawn: Option<Work>,
}

/// A parameter, a binding or an immediate.
pub(crate) struct Port {
    /// Empty for a GLSL block whose members are used by their own names.
    pub(crate) name: String,
    pub(crate) root: Root,
    pub(crate) kind: Kind,
    pub(crate) type_name: String,
    /// Of a parameter that is no struct.
    pub(crate) binding: Option<Binding>,
    /// The length of a binding array.
    pub(crate) count: Option<usize>,
    pub(crate) span: Span,
}

pub(crate) enum Kind {
    Data(Shape),
    Texture(TextureType),
    Sampler { comparison: bool },
}

#[derive(Clone, Copy)]
pub(crate) struct TextureType {
    pub(crate) dimension: ImageDimension,
    pub(crate) arrayed: bool,
    pub(crate) class: ImageClass,
}

/// The length of a binding array if neither its type nor the case gives one. Its elements repeat from there.
const UNSIZED_BINDINGS: usize = 13;

impl Port {
    pub(crate) fn shape(&self) -> Option<&Shape> {
        match &self.kind {
            Kind::Data(shape) => Some(shape),
            _ => None,
        }
    }

    /// What it is called as a whole. A GLSL block that has no name goes by its one member's, or else by its type's.
    pub(crate) fn whole_name(&self) -> &str {
        match self.shape().map(Shape::members) {
            _ if !self.name.is_empty() => &self.name,
            Some([only]) => &only.name,
            _ => &self.type_name,
        }
    }

    pub(crate) fn global(&self) -> Option<Handle<GlobalVariable>> {
        match self.root {
            Root::Global(global) => Some(global),
            _ => None,
        }
    }
}

impl Interface {
    /// Whether a part of the parameters is the GPU's or the draw's to give, and so is no input.
    pub(crate) fn supplies(&self, binding: &Binding) -> bool {
        match &self.geometry {
            Some(geometry) => geometry.supplies(binding),
            None => {
                self.drawn.is_some()
                    || matches!(binding, Binding::BuiltIn(_)) && self.stage != Stage::Vertex
            }
        }
    }

    /// Those by which `[inputs]` may give something to it.
    pub(crate) fn names(&self) -> Vec<&str> {
        let mut known: Vec<_> = self.overrides.iter().map(|input| input.key[0].as_str()).collect();
        for port in &self.ports {
            match port.shape().filter(|_| port.name.is_empty()) {
                Some(block) => {
                    known.extend(block.members().iter().map(|member| member.name.as_str()));
                }
                None => known.push(&port.name),
            }
        }
        known
    }

    /// The parameters, with their shapes.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = (&Port, &Shape)> {
        let parameters = self.ports.iter().filter(|port| port.global().is_none());
        parameters.filter_map(|port| Some((port, port.shape()?)))
    }
}

impl Code {
    pub(crate) fn new(
        module: Module,
        info: ModuleInfo,
        entry: Entry,
        rules: Rules,
    ) -> Result<Self, Error> {
        let program = Program::compile(&module, &info, entry, rules)?;
        Ok(Self { module, info, entry, rules, program })
    }

    /// Its program, with some instructions below `highp`.
    pub(crate) fn relaxed(&self, relaxation: &Relaxation) -> Result<Program, Error> {
        Ok(Program::compile_relaxed(&self.module, &self.info, self.entry, self.rules, relaxation)?)
    }

    /// The entry's function, and what the validator knows of it.
    pub(crate) fn function(&self) -> (&Function, &FunctionInfo) {
        match self.entry {
            Entry::Point(at) | Entry::Pipeline(at, _) => {
                (&self.module.entry_points[at].function, self.info.get_entry_point(at))
            }
            Entry::Function(function) => (&self.module.functions[function], &self.info[function]),
        }
    }

    pub(crate) fn workgroup_size(&self) -> [u32; 3] {
        self.module.entry_points[0].workgroup_size
    }
}

pub(crate) fn reflect(
    shader: &Shader,
    description: &Description,
) -> Result<(Code, Interface), Error> {
    let given = description.inputs.iter().map(|(name, input)| (name.clone(), input.number()));
    let specialised = shader.specialised(&given.collect());
    let shader = &*specialised.map_err(|error| Error::new(error.message).at_span(error.span))?;
    let mut module = shader.module.clone();
    let (name, stage, mut bindings) = isolate(shader, &mut module, description)?;
    if stage == Stage::Fragment && description.draw.is_some() {
        harness::point_coord::restore(shader, &mut module);
        bindings =
            module.entry_points[0].function.arguments.iter().map(|it| it.binding.clone()).collect();
    }
    let only_covers = stage == Stage::Fragment && fit_targets(shader, &mut module);
    size_listed_arrays(&mut module, &description.inputs);
    let info = validate(&module)
        .map_err(|cause| Error::new(format!("`{name}` cannot be run on its own: {cause}")))?;
    let (module, info, overrides) = overrides::resolve(&module, &info, &description.inputs)?;
    let (entry, targets) = match (stage, calls::callee(&module)) {
        (Stage::Vertex | Stage::Function, Some(callee)) => {
            (Entry::Function(callee), Ok(Vec::new()))
        }
        _ => (Entry::Point(0), targets::formats(&module, description)),
    };
    let targets = targets.map_err(|cause| Error::new(cause).at_key(&["shader", "format"]))?;
    let entry = match (&description.draw, stage) {
        (Some(draw), Stage::Fragment) => {
            let targets = std::array::from_fn(|at| targets.get(at).copied().flatten());
            Entry::Pipeline(0, Merger { targets, state: draw.fixed_function() })
        }
        _ => entry,
    };
    let rules = if shader.language == Language::Wgsl { Rules::Wgsl } else { Rules::Glsl };
    let code = Code::new(module, info, entry, rules)?;
    let (ports, tables) =
        (ports(shader, &code, bindings, &description.inputs)?, tables(shader, &code.module));
    Ok((
        code,
        Interface {
            name,
            stage,
            ports,
            overrides,
            tables,
            targets,
            only_covers,
            geometry: None,
            drawn: None,
        },
    ))
}

/// Leaves one entry point in the module. Gives the entry's name, stage and parameters' bindings.
fn isolate(
    shader: &Shader,
    module: &mut Module,
    description: &Description,
) -> Result<(String, Stage, Vec<Option<Binding>>), Error> {
    let wanted = description.entry.as_deref();
    let at_entry = |message: String| Error::new(message).at_key(&["shader", "entry"]);
    let mut points = std::mem::take(&mut module.entry_points);
    let names: Vec<_> = points.iter().map(|point| point.name.as_str()).collect();
    let index = match (wanted, &names[..]) {
        (None, [_]) => Some(0),
        (None, []) => return Err(at_entry("there is no entry point: name a function".into())),
        (None, _) => {
            return Err(at_entry(format!("name one of the entry points {}", names.join(", "))));
        }
        (Some(wanted), _) => names.iter().position(|&name| name == wanted),
    };
    let Some(index) = index else {
        let name = wanted.unwrap_or_default();
        let function =
            shader.function(name).ok_or_else(|| at_entry(unknown_name("entry", name, &names)))?;
        let span = module.functions.get_span(function);
        let stages = shader.info[function].available_stages;
        let in_quads = !stages.contains(naga::valid::ShaderStages::COMPUTE);
        if in_quads && !description.calls_make_quads {
            let cause = format!(
                "`{name}` needs a fragment shader around it, as a derivative, `textureSample` and \
                 `discard` do. Judge an entry point that calls it"
            );
            return Err(Error::new(cause).at_span(span));
        }
        let function = calls::without_handles(module, function);
        calls::add(module, function, in_quads).map_err(|cause| Error::new(cause).at_span(span))?;
        return Ok((name.to_owned(), Stage::Function, Vec::new()));
    };
    let point = points.swap_remove(index);
    let name = point.name.clone();
    let bindings = point.function.arguments.iter().map(|it| it.binding.clone()).collect();
    let stage = match point.stage {
        ShaderStage::Vertex => {
            let function = harness::demote(module, point.function);
            calls::add(module, function, false).map_err(Error::new)?;
            Stage::Vertex
        }
        ShaderStage::Fragment => {
            module.entry_points.push(point);
            Stage::Fragment
        }
        ShaderStage::Compute => {
            module.entry_points.push(point);
            Stage::Compute
        }
        other => return Err(at_entry(format!("`{name}` is a {other:?} shader, which is not run"))),
    };
    Ok((name, stage, bindings))
}

/// Gives a fragment shader targets that an adapter takes. Tells whether it had nothing to show.
fn fit_targets(shader: &Shader, module: &mut Module) -> bool {
    let mut points = shader.module.entry_points.iter();
    let index = points.position(|it| it.name == module.entry_points[0].name);
    let only_covers =
        index.is_some_and(|at| targets::only_covers(module, shader.info.get_entry_point(at)));
    targets::widen(module, only_covers);
    only_covers
}

/// A binding array whose type gives no length is as long as the case's list for it.
fn size_listed_arrays(module: &mut Module, given: &Table) {
    for (_, global) in module.global_variables.iter_mut() {
        if let TypeInner::BindingArray { base, size: ArraySize::Dynamic } =
            module.types[global.ty].inner
            && let Some(all) = global.name.as_ref().and_then(|name| listed(given.get(name)?))
            && let Some(length) = NonZeroU32::new(all.len() as u32)
        {
            let inner = TypeInner::BindingArray { base, size: ArraySize::Constant(length) };
            global.ty = module.types.insert(Type { name: None, inner }, Span::UNDEFINED);
        }
    }
}

fn tables(shader: &Shader, module: &Module) -> BTreeMap<Handle<GlobalVariable>, Resource> {
    let table = |(handle, global): (_, &GlobalVariable)| {
        let values = shader.table(global.binding?)?;
        Some((handle, Resource::Buffer(Shape::of(module, global.ty).ok()?.pack(values).into())))
    };
    module.global_variables.iter().filter_map(table).collect()
}

fn ports(
    shader: &Shader,
    code: &Code,
    bindings: Vec<Option<Binding>>,
    given: &Table,
) -> Result<Vec<Port>, Error> {
    let (module, (function, info)) = (&code.module, code.function());
    let mut ports = Vec::new();
    for (index, argument) in function.arguments.iter().enumerate() {
        let name = argument.name.clone().unwrap_or_else(|| format!("parameter{index}"));
        let port = port(module, name, Root::Argument(index), argument.ty, Span::UNDEFINED)?;
        ports.push(Port { binding: bindings.get(index).cloned().flatten(), ..port });
    }
    for (handle, global) in module.global_variables.iter() {
        let is_input = global.binding.is_some_and(|it| shader.table(it).is_none())
            || global.space == AddressSpace::Immediate;
        if !is_input || info[handle].is_empty() {
            continue;
        }
        let is_block = matches!(module.types[global.ty].inner, TypeInner::Struct { .. });
        let mut name = global.name.clone().unwrap_or_default();
        if name.is_empty() && !is_block {
            name = format!("binding{}", handle.index());
        }
        // Imports may bring two variables of one name, and a parameter may hide one.
        while !name.is_empty() && ports.iter().any(|port| port.name == name) {
            name.push('_');
        }
        let span = module.global_variables.get_span(handle);
        let mut port = port(module, name, Root::Global(handle), global.ty, span)?;
        if let (Kind::Data(shape), Some(stored)) =
            (&mut port.kind, global.binding.and_then(|it| shader.stored(it)))
        {
            shape.store_as(stored);
            // A block with no name of its own is given whole by that of its type.
            if port.name.is_empty()
                && given.contains_key(&shape.name)
                && !shape.has_member(&shape.name)
            {
                port.name.clone_from(&shape.name);
            }
        }
        ports.push(port);
    }
    Ok(ports)
}

fn port(
    module: &Module,
    name: String,
    root: Root,
    ty: Handle<Type>,
    span: Span,
) -> Result<Port, Error> {
    let refuse = |cause: String| Error::new(format!("`{name}`: {cause}")).at_span(span);
    let (element, count) = match module.types[ty].inner {
        TypeInner::BindingArray { base, size } => {
            (base, Some(fixed_length(size).unwrap_or(UNSIZED_BINDINGS)))
        }
        _ => (ty, None),
    };
    limits::check(count.unwrap_or(0) as u64, "bindings", limits::BINDINGS).map_err(refuse)?;
    let kind = match module.types[element].inner {
        TypeInner::Image { dim: dimension, arrayed, class } => {
            Kind::Texture(TextureType { dimension, arrayed, class })
        }
        TypeInner::Sampler { comparison } => Kind::Sampler { comparison },
        _ => {
            let shape = Shape::of(module, element).map_err(refuse)?;
            limits::check(shape.bytes(1) as u64, "bytes", limits::BUFFER_BYTES).map_err(refuse)?;
            Kind::Data(shape)
        }
    };
    let type_name = module.to_ctx().type_to_string(ty);
    Ok(Port { name, root, kind, type_name, binding: None, count, span })
}
