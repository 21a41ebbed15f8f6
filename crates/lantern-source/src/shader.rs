//! A loaded shader, and the last steps that every language shares.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use lantern_ir::{Precisions, Qualifier, Stored, bind_unbound, location};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{
    Expression, Function, GlobalVariable, Handle, Module, ResourceBinding, ShaderStage, Span, Type,
    TypeInner,
};

use crate::error::Problem;
use crate::glsl::Declared;
use crate::map::SourceMap;
use crate::spirv::{Binary, Buffer, Given, INITIAL, Slot, Slots};
use crate::{Error, File, Language, Location, Portability, Severity, nesting};

/// A valid module under the user's own names, in which every resource has a group and a binding.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The entry that was asked for, and all that it reaches.
    pub module: Module,
    /// What naga's validator found out about it.
    pub info: ModuleInfo,
    /// What it was written in.
    pub language: Language,
    /// How it fares with the compilers that it is written for.
    pub portability: Portability,
    map: SourceMap,
    /// The SPIR-V that it was read from, and the layouts that this gives its buffers.
    binary: Option<Arc<Binary>>,
    buffers: BTreeMap<ResourceBinding, Buffer>,
    tables: BTreeMap<ResourceBinding, Vec<f64>>,
    /// Those that the module had before any were given out.
    bindings: BTreeSet<ResourceBinding>,
    slots: Slots,
    varyings: BTreeMap<String, Varying>,
    uniforms: BTreeMap<String, Uniform>,
}

/// The declaration of a uniform or a buffer in GLSL, or of a member of such a block.
#[derive(Clone, Debug)]
pub struct Uniform {
    /// Its name.
    pub span: Span,
    /// Whether the text gives it one.
    pub has_binding: bool,
    /// Whether it is a block, or lies in one.
    pub is_of_a_block: bool,
    /// None for `highp`, and where precision means nothing.
    pub qualifier: Option<Qualifier>,
}

/// The declaration of an input or an output in GLSL.
#[derive(Clone, Copy, Debug)]
pub struct Varying {
    /// Its name.
    pub span: Span,
    /// Whether the text gives it one.
    pub has_location: bool,
}

impl Shader {
    /// Binds and validates a module whose names are the user's already.
    pub(crate) fn new(
        mut module: Module,
        language: Language,
        map: SourceMap,
    ) -> Result<Self, Error> {
        let bindings = module.global_variables.iter().filter_map(|it| it.1.binding).collect();
        bind_unbound(&mut module);
        locate_attributes(&mut module);
        match nesting::check(&module, language).and_then(|()| validate(&module)) {
            Ok(info) => Ok(Self {
                module,
                info,
                language,
                portability: Portability::default(),
                map,
                binary: None,
                buffers: BTreeMap::new(),
                tables: BTreeMap::new(),
                bindings,
                slots: Slots::new(),
                varyings: BTreeMap::new(),
                uniforms: BTreeMap::new(),
            }),
            Err(problem) => Err(map.error(&map.trace(problem))),
        }
    }

    /// One whose module is empty until it is [specialised](Self::specialised).
    pub(crate) fn unread(binary: Arc<Binary>, map: SourceMap) -> Result<Self, Error> {
        Ok(Self::new(Module::default(), binary.language, map)?.of_binary(
            binary,
            Vec::new(),
            Vec::new(),
        ))
    }

    pub(crate) fn of_binary(
        self,
        binary: Arc<Binary>,
        buffers: Vec<(Handle<GlobalVariable>, Buffer)>,
        tables: Vec<(Handle<GlobalVariable>, Vec<f64>)>,
    ) -> Self {
        Self {
            buffers: self.by_binding(buffers),
            tables: self.by_binding(tables),
            binary: Some(binary),
            ..self
        }
    }

    pub(crate) fn with_slots(self, slots: Slots) -> Self {
        Self { slots, ..self }
    }

    pub(crate) fn of_glsl(mut self, portability: Portability, declared: Vec<Declared>) -> Self {
        for Declared { name, place, is_varying, is_placed, is_of_a_block, qualifier } in declared {
            let span = self.map.add_span(place);
            if is_varying {
                self.varyings.insert(name, Varying { span, has_location: is_placed });
            } else {
                self.uniforms.insert(
                    name,
                    Uniform { span, has_binding: is_placed, is_of_a_block, qualifier },
                );
            }
        }
        Self { portability, ..self }
    }

    /// A binding stays when variables that are not used go, and a handle does not.
    fn by_binding<T>(&self, all: Vec<(Handle<GlobalVariable>, T)>) -> BTreeMap<ResourceBinding, T> {
        all.into_iter()
            .filter_map(|(global, it)| Some((self.module.global_variables[global].binding?, it)))
            .collect()
    }

    /// The scalars of the buffer at a binding, if that holds a constant and is no input.
    pub fn table(&self, binding: ResourceBinding) -> Option<&[f64]> {
        self.tables.get(&binding).map(Vec::as_slice)
    }

    /// As it is for a case that gives these inputs.
    ///
    /// SPIR-V's specialisation constants may set sizes, so the binary is read again with their values. The
    /// module lists each as an override that no code reads. Of blocks that share a binding, the one that
    /// is given becomes the buffer.
    ///
    /// # Errors
    ///
    /// If the values lead to code that cannot be read, or a block is given that cannot be the buffer.
    pub fn specialised(&self, given: &Given) -> Result<Cow<'_, Self>, Error> {
        let mut constants = self.module.overrides.iter().filter_map(|(_, it)| it.name.as_ref());
        let matters = constants.any(|name| given.contains_key(name))
            || self.given_view(given).is_some()
            || self.module.functions.is_empty();
        let Some(binary) = self.binary.clone().filter(|_| matters) else {
            return Ok(Cow::Borrowed(self));
        };
        let shader = binary.read(given, self.map.clone())?;
        match shader.given_view(given) {
            None => Ok(Cow::Owned(shader)),
            Some((view, Buffer { names, .. })) => Err(Error::new(format!(
                "`{view}` shares its binding with `{}`, so give that buffer only by the latter name",
                names.join("`, `")
            ))),
        }
    }

    fn given_view(&self, given: &Given) -> Option<(&str, &Buffer)> {
        self.buffers.values().find_map(|buffer| {
            let is_given =
                |name: &&String| given.contains_key(*name) && !buffer.names.contains(name);
            Some((buffer.other_names.iter().find(is_given)?.as_str(), buffer))
        })
    }

    /// The block that takes a file of raw bytes for `name`, among those that share its binding.
    pub fn block_for_bytes(&self, name: &str) -> Option<&str> {
        let mut choices = self.buffers.values().map(|buffer| &buffer.for_bytes);
        Some(choices.find(|names| names.iter().any(|own| own == name))?.first()?)
    }

    /// How the host lays out the buffer at a binding, if that need not be as the module has it.
    pub fn stored(&self, binding: ResourceBinding) -> Option<&Stored> {
        self.buffers.get(&binding).map(|buffer| &buffer.stored)
    }

    /// What it leaves to `mediump` and `lowp`, if anything.
    pub fn precisions(&self) -> Option<&Precisions> {
        self.binary.as_ref().map(|binary| &binary.precisions).filter(|it| !it.sites.is_empty())
    }

    /// The plain function of this name. If imports bring several, it is the one asked for.
    pub fn function(&self, name: &str) -> Option<Handle<Function>> {
        // A function comes after all that it calls.
        let mut functions = self.module.functions.iter().rev();
        functions.find(|(_, it)| it.name.as_deref() == Some(name)).map(|(handle, _)| handle)
    }

    /// The GLSL uniforms that have an initialiser, each with that global expression.
    pub fn initialisers(&self) -> impl Iterator<Item = (&str, Handle<Expression>)> {
        let globals = self.module.global_variables.iter();
        globals.filter_map(|(_, it)| Some((it.name.as_ref()?.strip_suffix(INITIAL)?, it.init?)))
    }

    /// By its name in the module, which for an element or a column has a number after it.
    pub fn varying(&self, name: &str) -> Option<Varying> {
        self.varyings.get(name).copied().or_else(|| self.varying(name.rsplit_once('_')?.0))
    }

    /// What the source says of the varying that an entry point has at a location.
    pub fn slot(&self, entry: &str, location: u32) -> Slot {
        self.slots.get(&(entry.to_owned(), location)).copied().unwrap_or(Slot::Location(location))
    }

    /// By its name.
    pub fn uniform(&self, name: &str) -> Option<&Uniform> {
        self.uniforms.get(name)
    }

    /// Whether it is the source that puts the resource of this name at its `binding`.
    pub fn binds(&self, name: &str, binding: ResourceBinding) -> bool {
        match self.language {
            Language::Glsl => self.uniform(name).is_some_and(|it| it.has_binding),
            _ => self.bindings.contains(&binding),
        }
    }

    /// naga keeps no place for a member, so it is looked for among the tokens of its struct.
    pub fn member(&self, whole: Handle<naga::Type>, name: &str) -> Option<Span> {
        self.map.find(self.module.types.get_span(whole), [name, ":"])
    }

    /// Where a span of the module begins in the user's own source.
    pub fn locate(&self, span: Span) -> Option<Location> {
        self.map.locate(span)
    }

    /// Makes what came from the source `name` point into `host`. That source was made of `text`,
    /// which `host` spells `within` these bytes. If it has escapes there, all of them stand for it.
    pub fn relocate(&mut self, name: &str, text: &str, host: &File, within: Range<usize>) {
        self.map.relocate(name, text, host, within);
    }

    /// What the user wrote for a span. For SPIR-V, that is its whole line.
    pub fn text(&self, span: Span) -> Option<&str> {
        self.map.place(span).map(|place| self.map.text(place))
    }

    /// The line on which that begins.
    pub fn line(&self, span: Span) -> Option<&str> {
        Some(self.map.text(self.map.line_of(self.map.place(span)?)?))
    }

    /// A message as a compiler shows it, above the user's lines with their labels.
    pub fn show(
        &self,
        severity: Severity,
        message: &str,
        labels: &[(Span, String)],
        notes: &[String],
    ) -> String {
        self.map.show(severity, &self.problem(message, labels, notes))
    }

    /// The same as an error, for a caller that cannot use the shader.
    pub fn error(&self, message: &str, labels: &[(Span, String)], notes: &[String]) -> Error {
        self.map.error(&self.problem(message, labels, notes))
    }

    fn problem(&self, message: &str, labels: &[(Span, String)], notes: &[String]) -> Problem {
        self.map.trace(Problem {
            message: message.into(),
            labels: labels.into(),
            notes: notes.into(),
        })
    }

    /// Every source that was read: the prelude if there is one, the request's files, then imports.
    pub fn files(&self) -> &[File] {
        &self.map.files
    }

    /// The same under the names and line numbers that locations have, which `#line` may change.
    pub fn listings(&self) -> Vec<File> {
        self.map.listings()
    }
}

/// Gives a location to each member of a vertex shader's input that has none, as some engines do.
fn locate_attributes(module: &mut Module) {
    // Past any that the source has.
    let mut locations = 1 << 8..;
    let vertex = module.entry_points.iter().filter(|point| point.stage == ShaderStage::Vertex);
    for argument in vertex.flat_map(|point| &point.function.arguments) {
        let mut ty = module.types[argument.ty].clone();
        let TypeInner::Struct { members, .. } = &mut ty.inner else { continue };
        for (member, number) in
            members.iter_mut().filter(|it| it.binding.is_none()).zip(&mut locations)
        {
            member.binding = Some(location(number, None, None));
        }
        if module.types.get(&ty).is_none() {
            module.types.replace(argument.ty, ty);
        }
    }
}

/// Allows whatever any adapter does.
fn validate(module: &Module) -> Result<ModuleInfo, Problem<Span>> {
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).map_err(|error| {
        let outermost: &dyn std::error::Error = error.as_inner();
        let causes = std::iter::successors(Some(outermost), |cause| cause.source());
        let mut causes: Vec<_> = causes.map(ToString::to_string).collect();
        // The outer ones only number the function and the expression, which the label shows.
        while causes.len() > 1 && causes[0].ends_with("is invalid") {
            causes.remove(0);
        }
        if causes.iter().any(|cause| cause.contains("can't be passed into functions")) {
            causes.push("Lantern follows such a pointer only if the call spells it out, as in `f(&buffer[i])`".into());
        }
        match error.spans().last() {
            Some(&(narrowest, _)) => Problem::at(narrowest, causes.join(": ")),
            None => Problem::new(causes.join(": ")),
        }
    })
}

/// Passes every name of the module through `renamed`.
pub(crate) fn rename(module: &mut Module, renamed: impl Fn(&str) -> String) {
    let rename = |name: &mut Option<String>| *name = name.as_deref().map(&renamed);
    let types = module.types.take();
    for (handle, original) in types.iter() {
        let mut ty = original.clone();
        rename(&mut ty.name);
        if let TypeInner::Struct { members, .. } = &mut ty.inner {
            members.iter_mut().for_each(|member| rename(&mut member.name));
        }
        // Equal types would merge, and every later handle would move.
        while module.types.get(&ty).is_some() {
            ty = Type { name: Some(ty.name.unwrap_or_default() + "_"), ..ty };
        }
        module.types.insert(ty, types.get_span(handle));
    }
    module.constants.iter_mut().for_each(|(_, it)| rename(&mut it.name));
    module.overrides.iter_mut().for_each(|(_, it)| rename(&mut it.name));
    module.global_variables.iter_mut().for_each(|(_, it)| rename(&mut it.name));
    module.entry_points.iter_mut().for_each(|entry| entry.name = renamed(&entry.name));
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for function in module.functions.iter_mut().map(|(_, it)| it).chain(entry_points) {
        rename(&mut function.name);
        function.arguments.iter_mut().for_each(|argument| rename(&mut argument.name));
        function.local_variables.iter_mut().for_each(|(_, local)| rename(&mut local.name));
    }
}

/// The problem of an entry that is not among a shader's `functions`.
pub(crate) fn no_such_entry<At>(
    entry: Option<&str>,
    shader: &str,
    functions: &[String],
) -> Problem<At> {
    const MOST_LISTED: usize = 20;
    let problem = Problem::new(match entry {
        Some(entry) => format!("{shader} has no entry point or function `{entry}`"),
        None => format!("{shader} has no entry point"),
    });
    let listed = functions[..functions.len().min(MOST_LISTED)].join(", ");
    let more = if functions.len() > MOST_LISTED { " and more" } else { "" };
    match functions.is_empty() {
        true => problem,
        false => problem.note(format!("`--entry` or `entry` may name {listed}{more}")),
    }
}
