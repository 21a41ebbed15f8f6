//! Makes a naga module of all that an entry reaches.
//!
//! Some things must be known before the code that shows them is read: naga puts into a variable's type
//! whether an atomic works on it, for one. So the binary is read again with the [`Facts`] that a reading
//! has found, until one finds no more.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use lantern_ir::{Intrinsic, Stored};
use naga::proc::Layouter;
use naga::{Expression, Function, GlobalVariable, Handle, Module, Override, ShaderStage, Span};
use spirv::{Op, Word};

use super::binary::Instruction;
use super::constants::{Constant, Content, is_left_to_the_host, settable};
use super::index::Index;
use super::layout::Placement;
use super::lower::{Body, Signature};
use super::refusal::{Refusal, Result, at, invalid};
use super::types::Declarations;
use super::variables::Variable;
use super::{Given, INITIAL, SUFFIX};
use crate::nesting::{MAX_CALL_DEPTH, too_deep_calls};
use crate::shader::no_such_entry;

/// What the code does, as far as it has been read. It only grows.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Facts {
    /// The variables outside functions that are reached.
    pub uses: BTreeMap<Word, Uses>,
    /// The values that are used outside the statement that they are defined in.
    pub escaping: BTreeSet<Word>,
}

/// What is done with a variable.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Uses {
    pub is_read: bool,
    pub is_written: bool,
    /// Of a texture or a sampler: it serves a depth comparison.
    pub compares: bool,
    /// It serves a lookup that is none.
    pub filters: bool,
    /// See [`Placement::atomics`].
    pub atomics: BTreeSet<Vec<u32>>,
    /// Of an interface block, those that are reached.
    pub members: BTreeSet<u32>,
}

/// A module, and what it cannot say of its buffers.
pub(crate) struct Reading {
    pub module: Module,
    pub buffers: Vec<(Handle<GlobalVariable>, Buffer)>,
    /// The buffers that hold constants, each with its scalars.
    pub tables: Vec<(Handle<GlobalVariable>, Vec<f64>)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Buffer {
    pub stored: Stored,
    /// Its block's name, or those of its members if it has none.
    pub names: Vec<String>,
    /// The same of the other blocks that share its binding.
    pub other_names: Vec<String>,
    /// If nothing writes it, the names that stand for all of it. The first is the best for raw bytes.
    pub for_bytes: Vec<String>,
}

pub(super) struct Reader<'a> {
    pub index: &'a Index<'a>,
    pub declarations: Declarations<'a>,
    /// What earlier readings found.
    pub known: &'a Facts,
    /// The same, with what this one has.
    pub found: Facts,
    pub module: Module,
    pub layouter: Layouter,
    pub structs: HashMap<(Word, Placement), Handle<naga::Type>>,
    pub variables: HashMap<Word, Variable>,
    pub constants: HashMap<Word, Handle<naga::Constant>>,
    pub tables: HashMap<Word, (Handle<GlobalVariable>, Vec<f64>)>,
    pub intrinsics: HashMap<(Intrinsic, Vec<Handle<naga::Type>>), Handle<Function>>,
    /// Of the entry that is being read. A plain function counts as a compute shader's.
    pub stage: ShaderStage,
    pub is_plain_function: bool,
    /// Its functions. One that is being read has no handle yet.
    pub functions: HashMap<Signature, Option<Handle<Function>>>,
    /// How many of those are being read.
    pub open_functions: usize,
    /// The builtins that its functions need, whether it declares them or not.
    pub builtins: Vec<(spirv::BuiltIn, Handle<GlobalVariable>)>,
    pub instructions_read: usize,
}

/// Reads the entry point or the function `entry`, or else every entry point.
pub(super) fn read(
    instructions: &[Instruction],
    entry: Option<&str>,
    shader: &str,
    given: &Given,
) -> Result<Reading> {
    let (index, mut known) = (&Index::new(instructions), Facts::default());
    loop {
        let (types, constants) = Default::default();
        let mut reader = Reader {
            index,
            declarations: Declarations { index, given, types, constants },
            known: &known,
            found: known.clone(),
            module: Module::default(),
            layouter: Layouter::default(),
            structs: HashMap::new(),
            variables: HashMap::new(),
            constants: HashMap::new(),
            tables: HashMap::new(),
            intrinsics: HashMap::new(),
            stage: ShaderStage::Compute,
            is_plain_function: true,
            functions: HashMap::new(),
            open_functions: 0,
            builtins: Vec::new(),
            instructions_read: 0,
        };
        reader.declare_inputs();
        reader.entries(entry, shader)?;
        if reader.found == known {
            let (buffers, tables) = (reader.buffers(), reader.tables.into_values().collect());
            return Ok(Reading { module: reader.module, buffers, tables });
        }
        known = reader.found;
    }
}

impl Reader<'_> {
    /// Declares, in the binary's order, what a case may give a value. What cannot be is refused at its use.
    fn declare_inputs(&mut self) {
        let index = self.index;
        for (name, it) in settable(index) {
            if let Ok(constant) = self.declarations.constant(it.at(1))
                && let (Ok(ty), Some(value)) =
                    (self.value_type(&constant.ty), self.global_expression(&constant))
            {
                let init = (!is_left_to_the_host(&name, it)).then_some(value);
                self.module
                    .overrides
                    .append(Override { name: Some(name), id: None, ty, init }, it.span);
            }
        }
        for it in index.all(Op::Variable).filter(|it| self.known.uses.contains_key(&it.at(1))) {
            _ = self.variable(it.at(1));
        }
        // glslang stores a variable's first value at the start of `main`.
        let stores = index.functions.iter().copied().flatten().filter(|it| it.op == Op::Store);
        for store in stores.filter(|it| index.raw_name(it.at(0)).ends_with(INITIAL)) {
            if let (Ok(variable), Ok(value)) =
                (self.variable(store.at(0)), self.declarations.constant(store.at(1)))
            {
                self.module.global_variables[variable.global].init = self.global_expression(&value);
            }
        }
    }

    fn entries(&mut self, entry: Option<&str>, shader: &str) -> Result<()> {
        let index = self.index;
        let points =
            index.all(Op::EntryPoint).filter(|it| entry.is_none_or(|name| it.text(2) == name));
        for point in points {
            let function = index.function(point.at(1))?;
            (self.functions, self.builtins) = Default::default();
            let start = function.iter().find(|it| it.line.is_some()).unwrap_or(point);
            let point = Body::entry_point(self, point).map_err(at(start.span))?;
            self.module.entry_points.push(point);
        }
        if !self.module.entry_points.is_empty() {
            return Ok(());
        }
        let name = |function: &[Instruction]| index.name((function[0].at(1), None));
        let named =
            index.functions.iter().filter(|it| entry.is_some() && name(it).as_deref() == entry);
        // The wrapper that makes a GLSL function callable has its name too.
        let Some(function) = named.min_by_key(|it| !index.raw_name(it[0].at(1)).contains(SUFFIX))
        else {
            let points = index.all(Op::EntryPoint).map(|it| it.text(2));
            let names: Vec<_> =
                points.chain(index.functions.iter().filter_map(|it| name(it))).collect();
            return Err(no_such_entry(entry, shader, &names));
        };
        let signature = Signature::of_plain_function(self, function)?;
        self.function(&signature).map(drop)
    }

    pub(super) fn function(&mut self, signature: &Signature) -> Result<Handle<Function>> {
        if let Some(known) = self.functions.get(signature) {
            return known.ok_or_else(|| invalid("a function calls itself"));
        }
        if self.open_functions > MAX_CALL_DEPTH {
            return Err(Refusal::new(too_deep_calls()));
        }
        self.functions.insert(signature.clone(), None);
        self.open_functions += 1;
        let read = Body::function(self, signature);
        self.open_functions -= 1;
        self.functions.remove(signature);
        let (function, span) = read?;
        let handle = self.module.functions.append(function, span);
        self.functions.insert(signature.clone(), Some(handle));
        Ok(handle)
    }

    /// None if a part of it is undefined, infinite or NaN.
    pub(super) fn global_expression(&mut self, constant: &Constant) -> Option<Handle<Expression>> {
        let expression = match &constant.content {
            Content::Bits(_) if constant.number()?.is_finite() => {
                Expression::Literal(constant.literal()?)
            }
            Content::Bits(_) | Content::Undefined => return None,
            Content::Zero => Expression::ZeroValue(self.value_type(&constant.ty).ok()?),
            Content::Parts(parts) => Expression::Compose {
                ty: self.value_type(&constant.ty).ok()?,
                components: parts
                    .iter()
                    .map(|part| self.global_expression(part))
                    .collect::<Option<_>>()?,
            },
        };
        Some(self.module.global_expressions.append(expression, Span::UNDEFINED))
    }
}
