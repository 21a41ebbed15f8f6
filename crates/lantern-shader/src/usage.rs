//! What a shader does with each of its inputs, which says more about it than its name.
//!
//! Every expression gets the set of *places* that its value may come from: members of bindings,
//! parameters, builtins and local counters. A value is either *that* place's, copied or converted, or
//! *derived* from it by integer arithmetic. The sets flow through variables and calls, whatever the
//! order of statements, until none grows. Comparisons, indices and unpacking then leave their marks
//! on the places that reach them. It only guides guesses, so it may be wrong without harm.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use lantern_interp::Entry;
use lantern_ir::{Intrinsic, inner_blocks};
use naga::valid::FunctionInfo;
use naga::{
    AddressSpace, BinaryOperator as Op, Binding, Block, BuiltIn, Expression, Function,
    GlobalVariable, Handle, MathFunction as Math, Module, ScalarKind, Statement, SwitchValue,
    TypeInner,
};

use crate::overrides;
use crate::reflect::{Code, Interface};
use crate::shape::fixed_length;

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Root {
    Global(Handle<GlobalVariable>),
    Argument(usize),
    Builtin(BuiltIn),
    /// `arrayLength` of a buffer.
    Length(Handle<GlobalVariable>),
    /// A variable, by the numbers of its function and of itself.
    Local(usize, usize),
}

/// A root, then members and components of it. Arrays' indices are left out.
pub(crate) type Place = (Root, Vec<usize>);

/// What is done with a place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Uses {
    /// It is computed with, and not only tested.
    pub(crate) computed: bool,
    /// Values on either side of each test against a constant.
    pub(crate) cases: Vec<f64>,
    /// The constants that it is tested to be equal to.
    pub(crate) matches: Vec<f64>,
    /// The constants that it is masked with.
    pub(crate) masks: BTreeSet<u32>,
    /// It is the bound in a comparison with these, or with something derived from them.
    pub(crate) limits: BTreeSet<Place>,
    /// The bindings that those index as they are.
    pub(crate) walks: BTreeSet<Handle<GlobalVariable>>,
    /// It, or something derived from it, is in a comparison of order.
    pub(crate) guards: bool,
    /// It, or something derived from it, is an index or a texel's coordinate.
    pub(crate) addresses: bool,
    /// The shortest fixed-size array that it indexes as it is.
    pub(crate) fixed_length: Option<usize>,
    /// The bindings that it indexes as it is.
    pub(crate) indexes: BTreeSet<Handle<GlobalVariable>>,
    /// The calls of [`Intrinsic::UniformIndex`] that it, or something derived from it, goes through.
    pub(crate) uniform_indices: BTreeSet<Handle<Function>>,
    /// Its bits are taken apart.
    pub(crate) bits: bool,
    /// It is the distance of a shift.
    pub(crate) shifts: bool,
    /// It holds two f16.
    pub(crate) halves: bool,
    /// It holds an f32.
    pub(crate) float: bool,
    /// Its root or logarithm is taken, or it divides.
    pub(crate) positive: bool,
    /// It lies in an array that is indexed by a variable.
    pub(crate) scanned: bool,
    /// It is a float that is turned into an integer.
    pub(crate) whole: bool,
    /// It is a vector that is normalised.
    pub(crate) direction: bool,
    /// It divides a pixel's position or an invocation's id.
    pub(crate) spans_target: bool,
    /// It is a texture whose texels are loaded.
    pub(crate) loaded: bool,
}

/// The uses of every place of an entry.
pub(crate) struct Usage {
    places: BTreeMap<Place, Uses>,
}

impl Usage {
    pub(crate) fn of(code: &Code, interface: &Interface) -> Self {
        const MOST_ROUNDS: usize = 8;
        let module = &code.module;
        let plain = module.functions.iter().map(|(handle, it)| (it, &code.info[handle]));
        let mut functions: Vec<_> = plain.collect();
        let entry = match code.entry {
            Entry::Function(function) => function.index(),
            Entry::Point(_) | Entry::Pipeline(..) => {
                functions.push(code.function());
                functions.len() - 1
            }
        };
        let mut tracer =
            Tracer { module, places: Places::default(), slots: HashMap::new(), grew: false };
        for (index, (port, _)) in interface.parameters().enumerate() {
            let root = match port.binding {
                Some(Binding::BuiltIn(builtin)) => Root::Builtin(builtin),
                _ => port.root,
            };
            let flows = tracer.places.flow((root, Vec::new()));
            tracer.slots.insert(Slot::Argument(entry, index), flows);
        }
        for _ in 0..MOST_ROUNDS {
            // Callers come last, and most values flow down from them.
            for (number, &(function, info)) in functions.iter().enumerate().rev() {
                Pass { tracer: &mut tracer, number, function, info, flows: Vec::new() }.run();
            }
            if !std::mem::take(&mut tracer.grew) {
                break;
            }
        }
        let mut places: BTreeMap<_, _> = tracer.places.list.into_iter().collect();
        let indexes: BTreeMap<_, _> =
            places.iter().map(|(place, uses)| (place.clone(), uses.indexes.clone())).collect();
        for uses in places.values_mut() {
            uses.walks = uses.limits.iter().flat_map(|it| &indexes[it]).copied().collect();
        }
        Self { places }
    }

    /// The uses of a place and of its parts, together.
    pub(crate) fn at(&self, root: Root, path: &[usize]) -> Uses {
        let below = self.places.range((root, path.to_vec())..);
        let below =
            below.take_while(|((other, within), _)| *other == root && within.starts_with(path));
        below.fold(Uses::default(), |all, (_, uses)| all.merged(uses))
    }

    /// Whether a component of a builtin vector is used, alone or with the others.
    pub(crate) fn uses_axis(&self, builtin: BuiltIn, axis: usize) -> bool {
        let whole = self.places.get(&(Root::Builtin(builtin), Vec::new()));
        whole.is_some_and(|uses| uses.computed || uses.guards || uses.addresses)
            || self.places.contains_key(&(Root::Builtin(builtin), vec![axis]))
    }
}

impl Uses {
    fn merged(mut self, other: &Self) -> Self {
        other.cases.iter().for_each(|&case| self.add_case(case));
        self.matches.extend(&other.matches);
        self.masks.extend(&other.masks);
        self.limits.extend(other.limits.iter().cloned());
        self.indexes.extend(&other.indexes);
        self.walks.extend(&other.walks);
        self.uniform_indices.extend(&other.uniform_indices);
        Self {
            computed: self.computed || other.computed,
            guards: self.guards || other.guards,
            addresses: self.addresses || other.addresses,
            fixed_length: self.fixed_length.into_iter().chain(other.fixed_length).min(),
            bits: self.bits || other.bits,
            shifts: self.shifts || other.shifts,
            halves: self.halves || other.halves,
            float: self.float || other.float,
            positive: self.positive || other.positive,
            scanned: self.scanned || other.scanned,
            whole: self.whole || other.whole,
            direction: self.direction || other.direction,
            spans_target: self.spans_target || other.spans_target,
            loaded: self.loaded || other.loaded,
            ..self
        }
    }

    /// Whether it only chooses between ways, as a mode or a set of flags does.
    pub(crate) fn is_only_tested(&self) -> bool {
        !self.computed && !self.addresses && self.limits.is_empty()
    }

    /// Whether it, or a product of it, is the bound of an id or of a loop.
    pub(crate) fn is_a_bound(&self) -> bool {
        !self.limits.is_empty() || self.guards && self.cases.is_empty()
    }

    fn add_match(&mut self, case: f64) {
        self.add_case(case);
        if !self.matches.contains(&case) {
            self.matches.push(case);
        }
    }

    fn add_case(&mut self, case: f64) {
        if !self.cases.contains(&case) {
            self.cases.push(case);
        }
    }
}

/// A place by its number, and whether the value is that place's own.
type Flows = BTreeSet<(usize, bool)>;

#[derive(Default)]
struct Places {
    list: Vec<(Place, Uses)>,
    numbers: HashMap<Place, usize>,
}

impl Places {
    fn number(&mut self, place: Place) -> usize {
        *self.numbers.entry(place).or_insert_with_key(|place| {
            self.list.push((place.clone(), Uses::default()));
            self.list.len() - 1
        })
    }

    fn flow(&mut self, place: Place) -> Flows {
        Flows::from([(self.number(place), true)])
    }
}

/// What carries values between statements and between functions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Local(usize, usize),
    Private(Handle<GlobalVariable>),
    Argument(usize, usize),
    Result(usize),
}

struct Tracer<'a> {
    module: &'a Module,
    places: Places,
    slots: HashMap<Slot, Flows>,
    grew: bool,
}

/// One walk through one function.
struct Pass<'a, 'b> {
    tracer: &'b mut Tracer<'a>,
    number: usize,
    function: &'a Function,
    info: &'a FunctionInfo,
    flows: Vec<Flows>,
}

type Value = Handle<Expression>;

impl<'a> Pass<'a, '_> {
    fn run(mut self) {
        for (value, expression) in self.function.expressions.iter() {
            let mut flows = self.expression(expression);
            if self.ty(value).scalar_kind() == Some(ScalarKind::Float) {
                // A pixel's position is followed until something divides it.
                let is_divided = matches!(
                    expression,
                    Expression::Binary { op: Op::Divide, .. } | Expression::Math { .. }
                );
                let places = &self.tracer.places.list;
                let is_pixel = |place: usize| {
                    matches!(places[place].0.0, Root::Builtin(BuiltIn::Position { .. }))
                };
                flows.retain(|&(place, is_own)| is_own || is_pixel(place) && !is_divided);
            }
            self.flows.push(flows);
        }
        self.block(&self.function.body);
    }

    /// The type of a value, or of what it points to.
    fn ty(&self, value: Value) -> &'a TypeInner {
        let types = &self.tracer.module.types;
        match self.info[value].ty.inner_with(types) {
            TypeInner::Pointer { base, .. } => &types[*base].inner,
            other => other,
        }
    }

    fn of(&self, value: Value) -> Flows {
        self.flows[value.index()].clone()
    }

    fn slot(&self, slot: Slot) -> Flows {
        self.tracer.slots.get(&slot).cloned().unwrap_or_default()
    }

    fn fill(&mut self, slot: Slot, flows: Flows) {
        let held = self.tracer.slots.entry(slot).or_default();
        let before = held.len();
        held.extend(flows);
        self.tracer.grew |= held.len() > before;
    }

    /// Marks the places whose own value `value` is.
    fn mark(&mut self, value: Value, mark: impl Fn(&mut Uses)) {
        let own = self.flows[value.index()].iter().filter(|(_, is_own)| *is_own);
        own.for_each(|&(place, _)| mark(&mut self.tracer.places.list[place].1));
    }

    /// Marks those that it is derived from too.
    fn mark_all(&mut self, value: Value, mark: impl Fn(&mut Uses)) {
        let all = self.flows[value.index()].iter();
        all.for_each(|&(place, _)| mark(&mut self.tracer.places.list[place].1));
    }

    fn derived(&mut self, values: impl IntoIterator<Item = Value>) -> Flows {
        let mut flows = Flows::new();
        for value in values {
            self.mark(value, |uses| uses.computed = true);
            flows.extend(self.flows[value.index()].iter().map(|&(place, _)| (place, false)));
        }
        flows
    }

    fn constant(&self, value: Value) -> Option<f64> {
        let module = self.tracer.module;
        let expression = match self.function.expressions[value] {
            Expression::Constant(it) => &module.global_expressions[module.constants[it].init],
            Expression::Splat { value, .. } => return self.constant(value),
            ref other => other,
        };
        match *expression {
            Expression::Literal(literal) => Some(overrides::number(literal)),
            _ => None,
        }
    }

    fn expression(&mut self, expression: &Expression) -> Flows {
        match *expression {
            Expression::GlobalVariable(global) => {
                match self.tracer.module.global_variables[global].space {
                    AddressSpace::Private | AddressSpace::WorkGroup => {
                        self.slot(Slot::Private(global))
                    }
                    _ => self.tracer.places.flow((Root::Global(global), Vec::new())),
                }
            }
            Expression::LocalVariable(local) => {
                let mut flows = self.slot(Slot::Local(self.number, local.index()));
                let ty = &self.tracer.module.types[self.function.local_variables[local].ty].inner;
                if matches!(ty, TypeInner::Scalar(scalar) if scalar.kind != ScalarKind::Float) {
                    let root = Root::Local(self.number, local.index());
                    flows.extend(self.tracer.places.flow((root, Vec::new())));
                }
                flows
            }
            Expression::FunctionArgument(at) => self.slot(Slot::Argument(self.number, at as usize)),
            Expression::CallResult(function) => self.slot(Slot::Result(function.index())),
            Expression::Load { pointer: value } | Expression::Splat { value, .. } => self.of(value),
            Expression::As { expr, target } => {
                let is_float = self.ty(expr).scalar_kind() == Some(ScalarKind::Float);
                self.mark(expr, |uses| uses.whole |= is_float && target.kind != ScalarKind::Float);
                self.of(expr)
            }
            Expression::AccessIndex { base, index } => self.part(base, index as usize),
            Expression::Swizzle { size, vector, pattern } => {
                let parts =
                    pattern[..size as usize].iter().flat_map(|&at| self.part(vector, at as usize));
                parts.collect()
            }
            Expression::Access { base, index } => {
                self.index(base, index);
                self.of(base)
            }
            Expression::Compose { ref components, .. } => self.derived(components.iter().copied()),
            Expression::Unary { expr, .. } => self.derived([expr]),
            Expression::Select { accept, reject, .. } => &self.of(accept) | &self.of(reject),
            Expression::Binary { op, left, right } => self.binary(op, left, right),
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                self.math(fun, arg, arg1);
                self.derived([Some(arg), arg1, arg2, arg3].into_iter().flatten())
            }
            Expression::Bitcast { expr, ty } => {
                match self.tracer.module.types[ty].inner.scalar() {
                    Some(naga::Scalar::F32) => self.mark(expr, |uses| uses.float = true),
                    Some(naga::Scalar::F16) => self.mark_all(expr, |uses| uses.halves = true),
                    _ => return self.of(expr),
                }
                Flows::new()
            }
            Expression::ArrayLength(array) => {
                let buffer = self.globals(array).first().copied();
                buffer
                    .map(|it| self.tracer.places.flow((Root::Length(it), Vec::new())))
                    .unwrap_or_default()
            }
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                self.mark(image, |uses| uses.loaded = true);
                self.address([Some(coordinate), array_index, sample, level]);
                self.of(image)
            }
            Expression::ImageSample { image, array_index, .. } => {
                self.address([array_index]);
                self.of(image)
            }
            _ => Flows::new(),
        }
    }

    fn part(&mut self, base: Value, index: usize) -> Flows {
        let builtin = match self.ty(base) {
            TypeInner::Struct { members, .. } => match members[index].binding {
                Some(Binding::BuiltIn(builtin)) => Some(builtin),
                _ => None,
            },
            TypeInner::Vector { .. } | TypeInner::ValuePointer { .. } => None,
            _ => return self.of(base),
        };
        let places = &mut self.tracer.places;
        let part = |&(place, is_own): &(usize, bool)| {
            // Copies in a loop could lengthen a path for ever.
            const DEEPEST: usize = 8;
            let (root, path) = &places.list[place].0;
            let part = match (root, builtin) {
                _ if !is_own || path.len() >= DEEPEST => return (place, is_own),
                (Root::Builtin(_), _) if !path.is_empty() => return (place, is_own),
                (Root::Argument(_), Some(builtin)) => (Root::Builtin(builtin), Vec::new()),
                _ => (*root, [path, &[index][..]].concat()),
            };
            (places.number(part), true)
        };
        self.flows[base.index()].iter().map(part).collect()
    }

    fn globals(&self, value: Value) -> Vec<Handle<GlobalVariable>> {
        let global = |&(place, is_own): &(usize, bool)| match self.tracer.places.list[place].0 {
            (Root::Global(global), _) if is_own => Some(global),
            _ => None,
        };
        self.flows[value.index()].iter().filter_map(global).collect()
    }

    fn address(&mut self, values: impl IntoIterator<Item = Option<Value>>) {
        for value in values.into_iter().flatten() {
            self.mark_all(value, |uses| uses.addresses = true);
        }
    }

    fn index(&mut self, base: Value, index: Value) {
        let length = match *self.ty(base) {
            TypeInner::Array { size, .. } | TypeInner::BindingArray { size, .. } => {
                fixed_length(size)
            }
            TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => {
                Some(size as usize)
            }
            _ => None,
        };
        let buffer = self.function.originating_global(base);
        self.address([Some(index)]);
        let is_variable = self.constant(index).is_none();
        self.mark(base, |uses| uses.scanned |= is_variable);
        self.mark(index, |uses| {
            uses.fixed_length = uses.fixed_length.into_iter().chain(length).min();
            uses.indexes.extend(buffer);
        });
    }

    fn binary(&mut self, op: Op, left: Value, right: Value) -> Flows {
        let sides = [(left, right), (right, left)];
        match op {
            Op::Equal
            | Op::NotEqual
            | Op::Less
            | Op::LessEqual
            | Op::Greater
            | Op::GreaterEqual => {
                let is_order = !matches!(op, Op::Equal | Op::NotEqual);
                sides.into_iter().for_each(|(value, other)| self.compare(value, other, is_order));
                return Flows::new();
            }
            Op::And => {
                for (value, other) in sides {
                    let mask = self.constant(other).map(|mask| mask as i64 as u32);
                    self.mark(value, |uses| uses.masks.extend(mask));
                    self.mark(value, |uses| {
                        uses.bits |= mask.is_some_and(|it| it.count_ones() >= 4);
                    });
                }
                let all = self.of(left).into_iter().chain(self.of(right));
                return all.map(|(place, _)| (place, false)).collect();
            }
            Op::ShiftLeft | Op::ShiftRight => {
                self.mark(left, |uses| uses.bits |= op == Op::ShiftRight);
                self.mark(right, |uses| uses.shifts = true);
                return self.derived([left]);
            }
            Op::ExclusiveOr => self.mark(left, |uses| uses.bits = true),
            Op::Divide | Op::Modulo => {
                let is_pixel = |&(place, _): &(usize, bool)| {
                    let root = self.tracer.places.list[place].0.0;
                    matches!(
                        root,
                        Root::Builtin(BuiltIn::Position { .. } | BuiltIn::GlobalInvocationId)
                    )
                };
                let spans_target = self.flows[left.index()].iter().any(is_pixel);
                self.mark(right, |uses| {
                    uses.positive = true;
                    uses.spans_target |= spans_target;
                });
            }
            _ => {}
        }
        self.derived([left, right])
    }

    fn compare(&mut self, value: Value, other: Value, is_order: bool) {
        if let Some(constant) = self.constant(other) {
            let is_float = self.ty(value).scalar_kind() == Some(ScalarKind::Float);
            let step = if is_float && constant.fract() != 0.0 { constant.abs() / 2.0 } else { 1.0 };
            self.mark(value, |uses| {
                uses.add_case(constant);
                uses.add_case(constant + step);
                if is_order { uses.add_case(constant - step) } else { uses.add_match(constant) }
            });
        }
        if is_order {
            let places = &self.tracer.places.list;
            let others =
                self.flows[other.index()].iter().map(|&(place, _)| places[place].0.clone());
            let counters: Vec<_> = others
                .filter(|(root, _)| matches!(root, Root::Builtin(_) | Root::Local(..)))
                .collect();
            self.mark(value, |uses| uses.limits.extend(counters.iter().cloned()));
            self.mark_all(value, |uses| uses.guards = true);
        }
    }

    fn math(&mut self, function: Math, first: Value, second: Option<Value>) {
        match function {
            // Whoever writes `pow(x, 3.0)` means a product, of any `x`.
            Math::Pow
                if second.and_then(|it| self.constant(it)).is_some_and(|it| it.fract() == 0.0) => {}
            Math::Sqrt | Math::InverseSqrt | Math::Log | Math::Log2 | Math::Pow => {
                self.mark(first, |uses| uses.positive = true);
            }
            Math::Normalize => self.mark(first, |uses| uses.direction = true),
            Math::Unpack2x16float => self.mark_all(first, |uses| uses.halves = true),
            Math::Unpack4x8snorm
            | Math::Unpack4x8unorm
            | Math::Unpack2x16snorm
            | Math::Unpack2x16unorm
            | Math::Unpack4xI8
            | Math::Unpack4xU8
            | Math::ExtractBits
            | Math::Dot4I8Packed
            | Math::Dot4U8Packed
            | Math::CountOneBits
            | Math::ReverseBits => {
                self.mark(first, |uses| uses.bits = true);
            }
            _ => {}
        }
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            match *statement {
                Statement::Store { pointer, value } => self.store(pointer, value),
                Statement::Return { value: Some(value) } => {
                    self.fill(Slot::Result(self.number), self.of(value));
                }
                Statement::Call { function, ref arguments, .. } => {
                    if Intrinsic::of(&self.tracer.module.functions[function])
                        == Some(Intrinsic::UniformIndex)
                    {
                        self.mark_all(arguments[0], |uses| {
                            _ = uses.uniform_indices.insert(function);
                        });
                    }
                    for (index, &argument) in arguments.iter().enumerate() {
                        self.fill(Slot::Argument(function.index(), index), self.of(argument));
                    }
                }
                Statement::ImageStore { coordinate, array_index, .. } => {
                    self.address([Some(coordinate), array_index]);
                }
                Statement::Switch { selector, ref cases } => {
                    let value = |case: &naga::SwitchCase| match case.value {
                        SwitchValue::I32(value) => Some(f64::from(value)),
                        SwitchValue::U32(value) => Some(f64::from(value)),
                        SwitchValue::Default => None,
                    };
                    for case in cases.iter().filter_map(value) {
                        self.mark(selector, |uses| uses.add_match(case));
                    }
                }
                _ => {}
            }
            inner_blocks(statement).into_iter().for_each(|inner| self.block(inner));
        }
    }

    fn store(&mut self, pointer: Value, value: Value) {
        let (mut variable, mut is_whole) = (pointer, true);
        while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
            self.function.expressions[variable]
        {
            is_whole &= matches!(self.ty(base), TypeInner::Array { .. });
            variable = base;
        }
        let flows = if is_whole { self.of(value) } else { self.derived([value]) };
        match self.function.expressions[variable] {
            Expression::LocalVariable(local) => {
                self.fill(Slot::Local(self.number, local.index()), flows);
            }
            Expression::GlobalVariable(global) => self.fill(Slot::Private(global), flows),
            _ => {}
        }
    }
}
