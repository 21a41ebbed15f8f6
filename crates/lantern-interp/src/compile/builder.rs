//! Collects nodes. It computes nothing twice, and loads nothing that is still in a register.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use naga::Span;

use super::held::Held;
use super::term::Term;
use crate::code::{
    Action, Code, Label, Node, Operation, OperationId, Place, Register, Space, Symbols, Variable,
    VariableId,
};
use crate::ops::{FloatOp, IntOp, Op};
use crate::{Error, Layout, Scalar};

/// Past this many scalars, what a variable holds is not tracked.
const MOST_TRACKED: usize = 64;

type OperationKey = (Option<Range<usize>>, Arc<str>, &'static str);
type Computation = (Op, Vec<Register>);

#[derive(Default)]
pub(super) struct Builder(RefCell<State>);

#[derive(Default)]
struct State {
    symbols: Symbols,
    body: Vec<Node>,
    nodes: usize,
    /// The type of each register, and its bits if it is constant.
    registers: Vec<(Scalar, Option<u32>)>,
    constants: HashMap<(Scalar, u32), Register>,
    operations: HashMap<OperationKey, OperationId>,
    operation: OperationId,
    computed: HashMap<Computation, Register>,
    /// The entries of `computed`, oldest first.
    computations: Vec<(Computation, Register)>,
    held: Held,
    /// For each variable, whether `held` may speak for it.
    tracked: Vec<bool>,
}

impl Builder {
    pub(super) fn finish(self) -> (Code, Symbols) {
        let State { symbols, body, registers, .. } = self.0.into_inner();
        let constants = (0..).zip(&registers).filter_map(|(index, &(scalar, bits))| {
            bits.map(|bits| (Register(index), scalar, bits))
        });
        (Code { body, constants: constants.collect(), registers: registers.len() }, symbols)
    }

    pub(super) fn symbols<T>(&self, edit: impl FnOnce(&mut Symbols) -> T) -> T {
        edit(&mut self.0.borrow_mut().symbols)
    }

    pub(super) fn nodes(&self) -> usize {
        self.0.borrow().nodes
    }

    /// The nodes that follow belong to this operation of the source.
    pub(super) fn at(&self, span: Span, function: &Arc<str>, name: &'static str) {
        let State { symbols, operations, operation, .. } = &mut *self.0.borrow_mut();
        *operation =
            *operations.entry((span.to_range(), function.clone(), name)).or_insert_with(|| {
                symbols.operations.push(Operation { span, function: function.clone(), name });
                OperationId(symbols.operations.len() as u32 - 1)
            });
    }

    /// The nodes that follow give one scalar of a parameter, which the source calls `name`.
    pub(super) fn at_parameter(&self, span: Span, name: String) {
        let State { symbols, operation, .. } = &mut *self.0.borrow_mut();
        symbols.operations.push(Operation {
            span,
            name: "parameter",
            ..symbols[*operation].clone()
        });
        *operation = OperationId(symbols.operations.len() as u32 - 1);
        symbols.parameters.insert(*operation, name);
    }

    /// `steady` says that no other invocation changes it.
    pub(super) fn variable(&self, variable: Variable, steady: bool) -> VariableId {
        let state = &mut *self.0.borrow_mut();
        let small = variable.space != Space::Invocation || variable.layout.count() <= MOST_TRACKED;
        state.tracked.push(steady && small);
        state.symbols.variables.push(variable);
        VariableId(state.tracked.len() as u32 - 1)
    }

    pub(super) fn private(&self, name: &str, layout: Layout) -> VariableId {
        self.variable(Variable { name: name.into(), space: Space::Invocation, layout }, true)
    }

    pub(super) fn label(&self) -> Label {
        self.symbols(|symbols| {
            symbols.labels += 1;
            Label(symbols.labels as u32 - 1)
        })
    }

    pub(super) fn describe(&self, register: Register) -> (Scalar, Option<u32>) {
        self.0.borrow().registers[register.index()]
    }

    fn term(&self, register: Register) -> Term<'_> {
        Term { register, builder: self }
    }

    pub(super) fn bits(&self, scalar: Scalar, bits: u32) -> Term<'_> {
        let State { constants, registers, .. } = &mut *self.0.borrow_mut();
        self.term(*constants.entry((scalar, bits)).or_insert_with(|| {
            registers.push((scalar, Some(bits)));
            Register(registers.len() as u32 - 1)
        }))
    }

    pub(super) fn number(&self, scalar: Scalar, number: f64) -> Term<'_> {
        self.bits(scalar, scalar.bits(number))
    }

    pub(super) fn unsigned(&self, number: u32) -> Term<'_> {
        self.bits(Scalar::U32, number)
    }

    pub(super) fn push(
        &self,
        action: Action,
        operands: &[Term],
        types: &[Scalar],
    ) -> Vec<Term<'_>> {
        let state = &mut *self.0.borrow_mut();
        let first = state.registers.len() as u32;
        state.registers.extend(types.iter().map(|&scalar| (scalar, None)));
        let results: Vec<_> = (first..state.registers.len() as u32).map(Register).collect();
        let terms = results.iter().map(|&register| self.term(register)).collect();
        let operands = operands.iter().map(|term| term.register).collect();
        state.body.push(Node { action, operands, results, operation: state.operation, number: 0 });
        state.nodes += 1;
        terms
    }

    pub(super) fn effect(&self, action: Action, operands: &[Term]) {
        self.push(action, operands, &[]);
    }

    pub(super) fn value(&self, action: Action, operands: &[Term], scalar: Scalar) -> Term<'_> {
        self.push(action, operands, &[scalar])[0]
    }

    pub(super) fn compute<'b>(&'b self, op: Op, operands: &[Term<'b>]) -> Term<'b> {
        let scalar = operands[0].scalar();
        if let Some(folded) = self.fold(op, operands) {
            return folded;
        }
        let key = (op, operands.iter().map(|term| term.register).collect());
        if let Some(&register) = self.0.borrow().computed.get(&key) {
            return self.term(register);
        }
        let result = self.value(Action::Compute(op, scalar), operands, op.result(scalar));
        if is_shared_between_operations(op) {
            let state = &mut *self.0.borrow_mut();
            state.computed.insert(key.clone(), result.register);
            state.computations.push((key, result.register));
        }
        result
    }

    /// The operation and the operands that gave a term, if it is one that is computed only once.
    pub(super) fn definition(&self, term: Term) -> Option<(Op, Vec<Term<'_>>)> {
        let computations = &self.0.borrow().computations;
        let at = computations.binary_search_by_key(&term.register, |it| it.1).ok()?;
        let (op, operands) = &computations[at].0;
        Some((*op, operands.iter().map(|&register| self.term(register)).collect()))
    }

    /// Floats are not folded: a compiler that does so may round, too.
    fn fold<'b>(&'b self, op: Op, operands: &[Term<'b>]) -> Option<Term<'b>> {
        let scalar = operands[0].scalar();
        let constant = |at: usize| operands.get(at).and_then(|term| term.constant());
        match (op, constant(0), constant(1)) {
            (Op::Int(IntOp::Add | IntOp::Sub | IntOp::Mul), Some(a), Some(b)) => {
                Some(self.bits(scalar, op.apply(scalar, [a, b, 0])))
            }
            (Op::Int(IntOp::Add), Some(0), _) => Some(operands[1]),
            (Op::Int(IntOp::Add), _, Some(0)) | (Op::Int(IntOp::Mul), _, Some(1)) => {
                Some(operands[0])
            }
            (Op::Index, Some(index), Some(length)) if index < length => Some(self.unsigned(index)),
            // A compiler drops it, and then regroups across it.
            (Op::Float(FloatOp::Min | FloatOp::Max), ..)
                if operands[0].register == operands[1].register =>
            {
                Some(operands[0])
            }
            (Op::Convert(to) | Op::Bitcast(to), ..) if to == scalar => Some(operands[0]),
            _ => None,
        }
    }

    pub(super) fn load<'b>(&'b self, place: Place, offset: Term<'b>) -> Term<'b> {
        let key = (place.variable, place.base);
        let tracked = place.within.is_none() && self.0.borrow().tracked[place.variable.index()];
        let is_own = self.0.borrow().symbols[place.variable].space == Space::Invocation;
        if tracked && let Some(register) = self.0.borrow().held.get(key, is_own) {
            return self.term(register);
        }
        let value = self.value(Action::Load(place), &[offset], place.scalar);
        if tracked {
            self.0.borrow_mut().held.keep(key, value.register);
        }
        value
    }

    pub(super) fn store(&self, place: Place, offset: Term, value: Term) {
        self.effect(Action::Store(place), &[offset, value]);
        let state = &mut *self.0.borrow_mut();
        state.held.note_write(place.variable);
        if place.within.is_some() {
            state.held.forget(place.variable);
        } else if state.tracked[place.variable.index()] {
            state.held.keep((place.variable, place.base), value.register);
        }
    }

    pub(super) fn declare(&self, variable: VariableId, zeroed: bool) {
        self.effect(Action::Declare { variable, zeroed }, &[]);
        let held = &mut self.0.borrow_mut().held;
        held.note_write(variable);
        held.forget(variable);
    }

    /// At the top of a loop, where the turn before may have changed any variable.
    pub(super) fn forget_variables(&self) {
        self.0.borrow_mut().held.begin_turn();
    }

    /// The nodes that `build` makes, for a body that some invocations skip.
    pub(super) fn enclosed(
        &self,
        build: impl FnOnce() -> Result<(), Error>,
    ) -> Result<Vec<Node>, Error> {
        let (outer, held, computations, operation) = {
            let state = &mut *self.0.borrow_mut();
            (
                mem::take(&mut state.body),
                state.held.mark(),
                state.computations.len(),
                state.operation,
            )
        };
        build()?;
        let state = &mut *self.0.borrow_mut();
        let inner = mem::replace(&mut state.body, outer);
        for (key, _) in state.computations.drain(computations..) {
            state.computed.remove(&key);
        }
        state.held.leave(held);
        state.operation = operation;
        Ok(inner)
    }

    pub(super) fn when(
        &self,
        condition: Term,
        build: impl FnOnce() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let accept = self.enclosed(build)?;
        self.effect(Action::If(accept, Vec::new()), &[condition]);
        Ok(())
    }

    pub(super) fn block(
        &self,
        build: impl FnOnce(Label) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let label = self.label();
        let body = self.enclosed(|| build(label))?;
        self.effect(Action::Block(label, body), &[]);
        Ok(())
    }
}

/// An operation with a domain is not shared, so that each line is told of its own hazard. Nor
/// is one with an allowance, which each call has to itself.
fn is_shared_between_operations(op: Op) -> bool {
    use FloatOp::{Abs, Add, Floor, Max, Min, Mul, Neg, Square, Sub};
    match op {
        Op::Float(op) => {
            matches!(op, Add | Sub | Mul | Square | Neg | Abs | Min | Max | Floor)
        }
        Op::Int(op) => !matches!(op, IntOp::Div | IntOp::Rem),
        Op::Index | Op::Require | Op::Prefer => false,
        _ => true,
    }
}
