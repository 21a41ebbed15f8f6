//! Negative cases for any shader: small edits of its IR, each a slip that a programmer could make.

use std::collections::BTreeMap;

use lantern_gpu::validate;
use lantern_ir::{inner_blocks, inner_blocks_mut};
use naga::common::wgsl::TryToWgsl;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    BinaryOperator as Op, Block, Expression, Function, Handle, Literal, MathFunction as Math,
    Module, ScalarKind, Span, Statement, TypeInner, UnaryOperator,
};

/// What a float constant is multiplied by: more than any legal error, and less than a blunder.
const FACTOR: f32 = 1.25;

/// One edit of a module.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// What is edited.
    pub span: Span,
    /// The edit in words, such as "`+` becomes `-`".
    pub description: String,
    /// Whether it is of a draw's vertex shader.
    pub(crate) is_in_vertex: bool,
    /// Among the plain functions and then the entry points.
    function: usize,
    edit: Edit,
}

#[derive(Clone, Debug)]
enum Edit {
    Replace(Handle<Expression>, Expression),
    /// The statement at this place, when each is counted before those inside it.
    Drop(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Operator,
    Constant,
    Call,
    Component,
    Comparison,
    Statement,
}

/// Every mutant of a module. The kinds take turns, each in a shuffled order that is always the same.
pub(crate) fn mutants(module: &Module, info: &ModuleInfo) -> Vec<Mutant> {
    let plain = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let points = module.entry_points.iter().enumerate();
    let points = points.map(|(index, point)| (&point.function, info.get_entry_point(index)));
    let mut kinds = BTreeMap::<Kind, Vec<Mutant>>::new();
    for (number, (function, info)) in plain.chain(points).enumerate() {
        let mut add = |kind, span: Span, description, edit| {
            let mutant = Mutant { span, description, is_in_vertex: false, function: number, edit };
            kinds.entry(kind).or_default().extend(span.is_defined().then_some(mutant));
        };
        for (handle, _) in function.expressions.iter() {
            if let Some((kind, description, new)) = (Editor { module, function, info }).edit(handle)
            {
                add(
                    kind,
                    function.expressions.get_span(handle),
                    description,
                    Edit::Replace(handle, new),
                );
            }
        }
        for (place, (statement, span)) in statements(&function.body).into_iter().enumerate() {
            let what = match statement {
                Statement::Store { .. } | Statement::ImageStore { .. } => "store",
                Statement::Call { result: None, .. } => "call",
                Statement::Atomic { result: None, .. } => "atomic operation",
                _ => continue,
            };
            add(Kind::Statement, span, format!("this {what} is dropped"), Edit::Drop(place));
        }
    }
    let mut random = fastrand::Rng::with_seed(0);
    let mut ranked = Vec::new();
    for (kind, mutants) in kinds {
        let mut shuffled: Vec<_> = mutants.into_iter().map(|it| (random.u64(..), it)).collect();
        shuffled.sort_by_key(|(lot, _)| *lot);
        ranked.extend(shuffled.into_iter().enumerate().map(|(turn, (_, it))| ((turn, kind), it)));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, mutant)| mutant).collect()
}

impl Mutant {
    pub(crate) fn in_vertex(self) -> Self {
        Self { is_in_vertex: true, ..self }
    }

    /// Whether it only serves to change the value, and is not what anyone meant to write.
    pub fn is_arbitrary(&self) -> bool {
        matches!(
            self.edit,
            Edit::Replace(
                _,
                Expression::Literal(Literal::F16(_) | Literal::F32(_))
                    | Expression::Math { fun: Math::Distance | Math::Dot, .. }
            )
        )
    }

    /// The module that it was found in, with the edit, if that is still valid.
    pub(crate) fn apply(&self, module: &Module) -> Option<(Module, ModuleInfo)> {
        let mut module = module.clone();
        let points = module.entry_points.iter_mut().map(|point| &mut point.function);
        let function =
            module.functions.iter_mut().map(|(_, it)| it).chain(points).nth(self.function)?;
        match &self.edit {
            Edit::Replace(handle, new) => *function.expressions.get_mut(*handle) = new.clone(),
            Edit::Drop(place) => drop_statement(&mut function.body, *place, &mut 0),
        }
        validate(&module).ok().map(|info| (module, info))
    }
}

fn statements(block: &Block) -> Vec<(&Statement, Span)> {
    let with_inner = |(statement, span): (_, &Span)| {
        let inner = inner_blocks(statement).into_iter().flat_map(statements);
        std::iter::once((statement, *span)).chain(inner)
    };
    block.span_iter().flat_map(with_inner).collect()
}

fn drop_statement(block: &mut Block, place: usize, counted: &mut usize) {
    for statement in block.iter_mut() {
        *counted += 1;
        if *counted == place + 1 {
            *statement = Statement::Block(Block::new());
        }
        inner_blocks_mut(statement)
            .into_iter()
            .for_each(|inner| drop_statement(inner, place, counted));
    }
}

/// A function whose expressions are edited.
struct Editor<'a> {
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
}

impl Editor<'_> {
    fn ty(&self, value: Handle<Expression>) -> &TypeInner {
        self.info[value].ty.inner_with(&self.module.types)
    }

    fn edit(&self, handle: Handle<Expression>) -> Option<(Kind, String, Expression)> {
        let becomes = |kind, old: &str, new: &str, edited| {
            Some((kind, format!("`{old}` becomes `{new}`"), edited))
        };
        match self.function.expressions[handle] {
            Expression::Literal(literal) => changed(literal),
            Expression::Constant(constant) => {
                match self.module.global_expressions[self.module.constants[constant].init] {
                    Expression::Literal(literal) => changed(literal),
                    _ => None,
                }
            }
            Expression::Binary { op, left, right } => {
                let is_matrix = |it| matches!(self.ty(it), TypeInner::Matrix { .. });
                if op == Op::Multiply && is_matrix(left) != is_matrix(right) {
                    let swapped = Expression::Binary { op, left: right, right: left };
                    return Some((
                        Kind::Operator,
                        "the factors of `*` change places".into(),
                        swapped,
                    ));
                }
                let is_float = self.ty(left).scalar_kind() == Some(ScalarKind::Float);
                let (kind, other) = other_operator(op, is_float);
                let [old, new] = [op, other].map(naga::back::binary_operation_str);
                becomes(kind, old, new, Expression::Binary { op: other, left, right })
            }
            Expression::Unary { op: UnaryOperator::Negate, expr } => {
                Some((Kind::Operator, "this `-` is dropped".into(), unchanged(expr)))
            }
            Expression::Select { condition, accept, reject } => {
                let swapped = Expression::Select { condition, accept: reject, reject: accept };
                Some((Kind::Comparison, "the two choices change places".into(), swapped))
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => match other_function(fun) {
                Some(other) => {
                    let edited = Expression::Math { fun: other, arg, arg1, arg2, arg3 };
                    becomes(Kind::Call, fun.try_to_wgsl()?, other.try_to_wgsl()?, edited)
                }
                None => (self.ty(arg) == self.ty(handle)).then_some((
                    Kind::Call,
                    format!("`{}` is dropped", fun.try_to_wgsl()?),
                    unchanged(arg),
                )),
            },
            Expression::Swizzle { size, vector, mut pattern } if pattern[0] != pattern[1] => {
                let letters = |pattern: [naga::SwizzleComponent; 4]| {
                    format!(
                        ".{}",
                        pattern.map(|it| COMPONENTS[it as usize])[..size as usize].concat()
                    )
                };
                let old = letters(pattern);
                pattern.swap(0, 1);
                becomes(
                    Kind::Component,
                    &old,
                    &letters(pattern),
                    Expression::Swizzle { size, vector, pattern },
                )
            }
            Expression::AccessIndex { base, index } => {
                let TypeInner::Vector { .. } = self.ty(base) else { return None };
                let other = u32::from(index == 0);
                let [old, new] = [index, other].map(|it| format!(".{}", COMPONENTS[it as usize]));
                becomes(Kind::Component, &old, &new, Expression::AccessIndex { base, index: other })
            }
            _ => None,
        }
    }
}

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// An expression that is just another's value. The IR has no copy.
fn unchanged(value: Handle<Expression>) -> Expression {
    Expression::Math { fun: Math::Max, arg: value, arg1: Some(value), arg2: None, arg3: None }
}

fn changed(literal: Literal) -> Option<(Kind, String, Expression)> {
    let other = |value: f32| if value == 0.0 { FACTOR - 1.0 } else { value * FACTOR };
    let new = match literal {
        Literal::F32(value) => Literal::F32(other(value)),
        Literal::F16(value) => Literal::F16(half::f16::from_f32(other(value.into()))),
        Literal::U32(value) => Literal::U32(value.wrapping_add(1)),
        Literal::I32(value) => Literal::I32(value.wrapping_add(1)),
        _ => return None,
    };
    let [old_text, new_text] = [literal, new].map(|literal| match literal {
        Literal::F32(value) => format!("{value:?}"),
        other => crate::overrides::number(other).to_string(),
    });
    Some((Kind::Constant, format!("`{old_text}` becomes `{new_text}`"), Expression::Literal(new)))
}

/// Floats are seldom equal, so their comparisons are turned round and not moved by one.
fn other_operator(op: Op, is_float: bool) -> (Kind, Op) {
    use Kind::{Comparison, Operator};
    match (op, is_float) {
        (Op::Add, _) => (Operator, Op::Subtract),
        (Op::Subtract | Op::Multiply, _) => (Operator, Op::Add),
        (Op::Divide, _) => (Operator, Op::Multiply),
        (Op::Modulo, _) => (Operator, Op::Divide),
        (Op::And | Op::ExclusiveOr, _) => (Operator, Op::InclusiveOr),
        (Op::InclusiveOr, _) => (Operator, Op::And),
        (Op::ShiftLeft, _) => (Operator, Op::ShiftRight),
        (Op::ShiftRight, _) => (Operator, Op::ShiftLeft),
        (Op::LogicalAnd, _) => (Comparison, Op::LogicalOr),
        (Op::LogicalOr, _) => (Comparison, Op::LogicalAnd),
        (Op::Equal, _) => (Comparison, Op::NotEqual),
        (Op::NotEqual, _) => (Comparison, Op::Equal),
        (Op::Less, true) => (Comparison, Op::Greater),
        (Op::LessEqual, true) => (Comparison, Op::GreaterEqual),
        (Op::Greater, true) => (Comparison, Op::Less),
        (Op::GreaterEqual, true) => (Comparison, Op::LessEqual),
        (Op::Less, false) => (Comparison, Op::LessEqual),
        (Op::LessEqual, false) => (Comparison, Op::Less),
        (Op::Greater, false) => (Comparison, Op::GreaterEqual),
        (Op::GreaterEqual, false) => (Comparison, Op::Greater),
    }
}

fn other_function(function: Math) -> Option<Math> {
    const TWINS: [(Math, Math); 6] = [
        (Math::Min, Math::Max),
        (Math::Sin, Math::Cos),
        (Math::Floor, Math::Ceil),
        (Math::Exp, Math::Exp2),
        (Math::Log, Math::Log2),
        (Math::Dot, Math::Distance),
    ];
    let mut twins =
        TWINS.into_iter().flat_map(|(first, second)| [(first, second), (second, first)]);
    twins.find(|(own, _)| *own == function).map(|(_, other)| other)
}
