//! Gives each column of a matrix and each element of an array a location of its own.
//!
//! naga takes only scalars and vectors there. So a new entry point gathers the parts of each input,
//! calls the old one, and hands out the parts of each output. It has no spans, so no mutant edits it.

use std::collections::{BTreeMap, HashSet};

use naga::{
    ArraySize, Binding, BuiltIn, EntryPoint, Expression, FunctionArgument, Handle, Interpolation,
    Module, ScalarKind, ShaderStage, Span, StructMember, Type, TypeInner,
};

use crate::error::Problem;
use lantern_ir::{Builder, Value, add_type, location};

/// Stands between a matrix's name and the number of a column, in the name of that input.
pub const COLUMN: &str = "_column";
/// What a varying's location is raised by for each component that it skips, so that no two share one.
pub const COMPONENT: u32 = 1 << 16;
/// Far more locations than any adapter has.
const MAX_PARTS: usize = 256;
/// Room for any scalar or vector.
const PART_BYTES: u32 = 32;

/// What the source says of a varying that has been given another location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// Its own, with any [`COMPONENT`].
    Location(u32),
    /// It is the builtin.
    PointCoord,
}

/// By entry point and new location.
pub(crate) type Slots = BTreeMap<(String, u32), Slot>;

/// An input or an output, or a piece of one.
#[derive(Clone)]
struct Part {
    name: Option<String>,
    ty: Handle<Type>,
    binding: Option<Binding>,
    /// The location of the whole that it is a piece of.
    start: Option<u32>,
}

pub(super) fn flatten(module: &mut Module) -> Result<Slots, Problem> {
    let mut slots = Slots::new();
    for mut point in std::mem::take(&mut module.entry_points) {
        let inputs = point.function.arguments.iter().map(|it| (it.ty, &it.binding));
        let output = point.function.result.iter().map(|it| (it.ty, &it.binding));
        if !is_flat(module, inputs) || !is_flat(module, output) {
            let own = wrap(module, &mut point)?;
            slots.extend(own.into_iter().map(|(at, slot)| ((point.name.clone(), at), slot)));
        }
        module.entry_points.push(point);
    }
    Ok(slots)
}

/// Whether each of some inputs, or of some outputs, is a scalar or a vector with a location to itself.
fn is_flat<'a>(
    module: &'a Module,
    all: impl Iterator<Item = (Handle<Type>, &'a Option<Binding>)>,
) -> bool {
    let mut parts = all.flat_map(|(ty, binding)| match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().map(|it| (it.ty, &it.binding)).collect()
        }
        _ => vec![(ty, binding)],
    });
    let mut taken = HashSet::new();
    parts.all(|(ty, binding)| match binding {
        Some(Binding::BuiltIn(which)) => *which != BuiltIn::PointCoord,
        Some(Binding::Location { location, blend_src, .. })
            if *location >= COMPONENT || !taken.insert((location, blend_src)) =>
        {
            false
        }
        _ => matches!(module.types[ty].inner, TypeInner::Scalar(_) | TypeInner::Vector { .. }),
    })
}

fn wrap(module: &mut Module, point: &mut EntryPoint) -> Result<Vec<(u32, Slot)>, Problem> {
    let mut inner = std::mem::take(&mut point.function);
    let builder = Builder::new(inner.name.clone());
    let mut wrapper =
        Wrapper { module, builder, stage: point.stage, located: 0, slots: Vec::new() };
    let mut arguments = Vec::new();
    for FunctionArgument { name, ty, binding } in &mut inner.arguments {
        arguments.push(wrapper.input(&Part::new(name.clone(), *ty, binding.take()))?);
    }
    let output = inner.result.as_mut();
    let output = output.map(|it| Part::new(None, it.ty, it.binding.take()));
    let function = wrapper.module.functions.append(inner, Span::UNDEFINED);
    let result = wrapper.builder.call(wrapper.module, function, arguments);
    if let Some((output, result)) = output.zip(result) {
        wrapper.output(&output, result)?;
    }
    point.function = wrapper.builder.function;
    Ok(wrapper.slots)
}

struct Wrapper<'a> {
    module: &'a mut Module,
    builder: Builder,
    stage: ShaderStage,
    /// How many locations were given out. Only those of a fragment shader's outputs mean anything.
    located: u32,
    slots: Vec<(u32, Slot)>,
}

impl Wrapper<'_> {
    fn argument(&mut self, Part { name, ty, binding, .. }: Part) -> Value {
        self.builder.argument(FunctionArgument { name, ty, binding })
    }

    /// Declares the parts of an input, and gives its value. A block stays one argument.
    fn input(&mut self, whole: &Part) -> Result<Value, Problem> {
        let is_block = matches!(self.module.types[whole.ty].inner, TypeInner::Struct { .. });
        let name = whole.name.clone().filter(|_| !is_block);
        let leaves = self.leaves(&Part { name, ..whole.clone() })?;
        let parts = self.locate_all(leaves.into_iter().map(|it| it.0));
        let values: Vec<_> = if is_block {
            let (count, ty) = (parts.len(), self.block(parts));
            let base = self.argument(Part::new(whole.name.clone(), ty, None));
            (0..count).map(|index| self.builder.part(base, index)).collect()
        } else {
            parts.into_iter().map(|part| self.argument(part)).collect()
        };
        Ok(self.gather(whole, &mut values.into_iter()).expect("each leaf has a value"))
    }

    fn gather(&mut self, whole: &Part, leaves: &mut impl Iterator<Item = Value>) -> Option<Value> {
        let pieces = self.pieces(whole);
        if pieces.is_empty() {
            return leaves.next();
        }
        let components = pieces.iter().map(|it| self.gather(it, leaves)).collect::<Option<_>>()?;
        Some(self.builder.add(Expression::Compose { ty: whole.ty, components }))
    }

    fn output(&mut self, whole: &Part, result: Value) -> Result<(), Problem> {
        let (mut parts, mut components) = (Vec::new(), Vec::new());
        for (part, path) in self.leaves(whole)? {
            parts.push(part);
            let step = |base, index| self.builder.part(base, index);
            components.push(path.into_iter().fold(result, step));
        }
        if self.stage != ShaderStage::Fragment {
            parts = self.locate_all(parts);
        }
        let ty = self.block(parts);
        self.builder.return_struct(ty, components);
        Ok(())
    }

    /// The parts that have no pieces, in order, each with the indices that lead to it.
    fn leaves(&mut self, whole: &Part) -> Result<Vec<(Part, Vec<usize>)>, Problem> {
        let (mut leaves, mut waiting) = (Vec::new(), vec![(whole.clone(), Vec::new())]);
        while let Some((part, path)) = waiting.pop() {
            let pieces = self.pieces(&part).into_iter().enumerate().rev();
            if pieces.len() == 0 {
                leaves.push((part, path));
            } else {
                waiting.extend(pieces.map(|(at, it)| (it, [&path[..], &[at]].concat())));
            }
            if leaves.len() + waiting.len() > MAX_PARTS {
                let message = format!("an input or an output takes over {MAX_PARTS} locations");
                return Err(Problem::new(message));
            }
        }
        Ok(leaves)
    }

    /// The members, columns or elements.
    fn pieces(&mut self, whole: &Part) -> Vec<Part> {
        let (count, ty, joint) = match self.module.types[whole.ty].inner {
            _ if matches!(whole.binding, Some(Binding::BuiltIn(_))) => return Vec::new(),
            TypeInner::Struct { ref members, .. } => {
                return members.iter().map(|member| whole.member(member)).collect();
            }
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
                (count.get().min(MAX_PARTS as u32 + 1), base, "_")
            }
            TypeInner::Matrix { columns, rows, scalar } => (
                columns as u32,
                add_type(self.module, TypeInner::Vector { size: rows, scalar }),
                COLUMN,
            ),
            _ => return Vec::new(),
        };
        let piece = |index| {
            let mut binding = whole.binding.clone();
            if let Some(Binding::Location { location, .. }) = &mut binding {
                *location = location.saturating_add(index);
            }
            Part {
                name: whole.name.as_ref().map(|it| format!("{it}{joint}{index}")),
                ty,
                binding,
                start: whole.start,
            }
        };
        (0..count).map(piece).collect()
    }

    /// The pieces of one whole have had consecutive locations.
    fn locate_all(&mut self, parts: impl IntoIterator<Item = Part>) -> Vec<Part> {
        let mut taken = BTreeMap::new();
        let locate = |part: Part| {
            let before = *taken.entry(part.start).and_modify(|count| *count += 1).or_insert(0);
            let declared = part.start.unwrap_or(0).saturating_add(before);
            self.locate(part, declared)
        };
        parts.into_iter().map(locate).collect()
    }

    /// Gives a part the next location. A shader that is judged alone draws no point, so `gl_PointCoord` is a varying too.
    fn locate(&mut self, part: Part, declared: u32) -> Part {
        let (interpolation, sampling, slot) = match part.binding {
            Some(Binding::Location { interpolation, sampling, .. }) => {
                (interpolation, sampling, Slot::Location(declared))
            }
            None => (None, None, Slot::Location(declared)),
            Some(Binding::BuiltIn(BuiltIn::PointCoord)) => (None, None, Slot::PointCoord),
            Some(Binding::BuiltIn(_)) => return part,
        };
        self.slots.push((self.located, slot));
        let interpolation =
            interpolation.or(Some(usual_interpolation(&self.module.types[part.ty].inner)));
        let binding = Some(location(self.located, interpolation, sampling));
        self.located += 1;
        Part { binding, ..part }
    }

    fn block(&mut self, parts: Vec<Part>) -> Handle<Type> {
        let span = PART_BYTES * parts.len() as u32;
        let member = |(Part { name, ty, binding, .. }, index): (Part, u32)| StructMember {
            name,
            ty,
            binding,
            offset: PART_BYTES * index,
        };
        let members = parts.into_iter().zip(0..).map(member).collect();
        add_type(self.module, TypeInner::Struct { members, span })
    }
}

impl Part {
    fn new(name: Option<String>, ty: Handle<Type>, binding: Option<Binding>) -> Self {
        let start = match binding {
            Some(Binding::Location { location, .. }) => Some(location),
            _ => None,
        };
        Self { name, ty, binding, start }
    }

    fn member(&self, member: &StructMember) -> Self {
        let name = match (&self.name, &member.name) {
            (Some(outer), Some(own)) => Some(format!("{outer}_{own}")),
            (_, own) => own.clone(),
        };
        // A `flat` on the whole holds for its members.
        let binding = match &self.binding {
            Some(Binding::Location { interpolation: Some(Interpolation::Flat), .. }) => None,
            _ => member.binding.clone(),
        };
        let own = Self::new(name, member.ty, binding.or_else(|| self.binding.clone()));
        Self { start: self.start.or(own.start), ..own }
    }
}

fn usual_interpolation(ty: &TypeInner) -> Interpolation {
    match ty.scalar_kind() {
        Some(ScalarKind::Float) => Interpolation::Perspective,
        _ => Interpolation::Flat,
    }
}
