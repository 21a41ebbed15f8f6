//! Statements, as structured control flow.

use lantern_ir::Intrinsic;
use naga::{
    AtomicFunction, Barrier, Block, Expression, Handle, Span, Statement, SwitchCase, SwitchValue,
};

use super::pointer::Pointer;
use super::term::Term;
use super::{Frame, Value, size};
use crate::code::{Action, Atomic, Label, Space};
use crate::ops::IntOp;
use crate::{Error, Scalar};

impl<'b> Frame<'_, 'b> {
    pub(super) fn block(&mut self, block: &'b Block) -> Result<(), Error> {
        let mut stretch = None;
        let spans: Vec<_> = block.span_iter().map(|(_, &span)| span).collect();
        for (at, (statement, &span)) in block.span_iter().enumerate() {
            self.statement_span = spans[at..]
                .iter()
                .copied()
                .take(4)
                .find(Span::is_defined)
                .unwrap_or(self.statement_span);
            let index = *stretch.get_or_insert_with(|| self.start_stretch());
            match statement {
                Statement::Block(_)
                | Statement::If { .. }
                | Statement::Switch { .. }
                | Statement::Loop { .. } => stretch = None,
                // A `for` ends in a `break` on its own line, which is reached even if it never ends so.
                Statement::Break => {}
                _ => self.builder.symbols(|symbols| symbols.stretches[index].push(span)),
            }
            // An operation on many scalars makes as many nodes.
            let made = self.statement(statement, span);
            made.and_then(|()| size::check(self.builder.nodes())).map_err(|it| it.at(span))?;
        }
        Ok(())
    }

    fn start_stretch(&self) -> usize {
        let index = self.builder.symbols(|symbols| {
            symbols.stretches.push(Vec::new());
            symbols.stretches.len() - 1
        });
        self.builder.effect(Action::Reach(index), &[]);
        index
    }

    fn exit(&self, label: Option<Label>) {
        label.inspect(|&label| self.builder.effect(Action::Exit(label), &[]));
    }

    fn statement(&mut self, statement: &'b Statement, span: Span) -> Result<(), Error> {
        let (builder, compiler) = (self.builder, self.compiler);
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    let value = self.value(handle)?;
                    self.define(Some(handle), value);
                }
            }
            Statement::Block(ref block) => self.block(block)?,
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.scalar(condition)?;
                self.at(span, "if");
                let accept = builder.enclosed(|| self.block(accept))?;
                let reject = builder.enclosed(|| self.block(reject))?;
                builder.effect(Action::If(accept, reject), &[condition]);
            }
            Statement::Switch { selector, ref cases } => {
                let selector = self.scalar(selector)?;
                self.at(span, "switch");
                self.switch(selector, cases)?;
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.at(span, "loop");
                self.repeat(body, continuing, break_if)?;
            }
            Statement::Break => self.exit(self.break_to),
            Statement::Continue => self.exit(self.continue_to),
            Statement::Return { value } => {
                self.returned = value.map(|it| self.data(it)).transpose()?.unwrap_or_default();
                self.at(span, "return");
                self.watch(value.map(|_| "return"), &self.returned);
                if let Some((label, result)) = &self.return_to {
                    result.iter().try_for_each(|result| result.store(&self.returned))?;
                    self.exit(Some(*label));
                }
            }
            Statement::Kill => {
                self.demote(span)?;
                self.exit(compiler.end.get());
            }
            Statement::MemoryBarrier(memory) => builder.effect(Action::Fence(memory), &[]),
            Statement::ControlBarrier(barrier) => {
                self.at(span, "barrier");
                builder.effect(Action::Barrier(barrier), &[]);
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let pointer = self.pointer(pointer)?;
                self.at(span, "workgroupUniformLoad");
                builder.effect(Action::Barrier(Barrier::WORK_GROUP), &[]);
                let value = pointer.load()?;
                builder.effect(Action::Barrier(Barrier::WORK_GROUP), &[]);
                self.define(Some(result), Value::Data(value));
            }
            Statement::Store { pointer, value } => {
                let (pointer, value) = (self.pointer(pointer)?, self.data(value)?);
                let value = self.held(value, span);
                self.at(span, "write");
                self.watch(Some(&pointer.name), &value);
                self.unless_helper(&pointer, || pointer.store(&value))?;
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let pointer = self.pointer(pointer)?;
                let terms = self.atomic(&pointer, fun, value, span)?;
                self.define(result, Value::Data(terms));
            }
            Statement::ImageStore { image, coordinate, array_index, value } => {
                let value = self.data(value)?;
                self.at(span, "textureStore");
                self.store_texel(image, coordinate, array_index, &value)?;
            }
            Statement::ImageAtomic { image, coordinate, array_index, fun, value } => {
                self.at(span, "textureAtomic");
                let texel = self.texel(image, coordinate, array_index)?;
                let channel = texel.pointer.part(0);
                builder.when(texel.exists, || self.atomic(&channel, fun, value, span).map(drop))?;
            }
            Statement::Call { function, ref arguments, result } => {
                let (callee, info) =
                    (&compiler.module.functions[function], &compiler.info[function]);
                let returned = match Intrinsic::of(callee) {
                    Some(intrinsic) => self.intrinsic((intrinsic, callee), arguments, span)?,
                    None => {
                        let arguments = arguments.iter().map(|&it| self.value(it));
                        compiler.call(
                            Some(function),
                            callee,
                            info,
                            arguments.collect::<Result<_, _>>()?,
                        )?
                    }
                };
                self.define(result, Value::Data(self.held(returned, span)));
            }
            Statement::SubgroupBallot { result, .. }
            | Statement::SubgroupGather { result, .. }
            | Statement::SubgroupCollectiveOperation { result, .. }
            | Statement::SubgroupBallotFindBit { result, .. } => {
                self.at(span, "subgroup");
                let terms = self.subgroup(statement)?;
                self.define(Some(result), Value::Data(terms));
            }
            Statement::DebugPrintf { .. } => {}
            Statement::CooperativeStore { .. } => {
                return Err(Error::unsupported("cooperative matrices"));
            }
            Statement::RayQuery { .. }
            | Statement::RayPipelineFunction(_)
            | Statement::HitObject { .. } => return Err(Error::unsupported("ray queries")),
        }
        Ok(())
    }

    /// The invocation goes on as a helper, so that its quad keeps its derivatives.
    pub(super) fn demote(&self, span: Span) -> Result<(), Error> {
        let alive = self.compiler.alive.get();
        let alive = alive.ok_or(Error::unsupported("`discard` outside a fragment shader"))?;
        self.at(span, "discard");
        self.builder.symbols(|symbols| symbols.has_late_tests = true);
        Pointer::to(self.builder, alive).store(&[self.builder.bits(Scalar::Bool, 0)])
    }

    fn define(&mut self, handle: Option<Handle<Expression>>, value: Value<'b>) {
        let Some(handle) = handle else { return };
        if let (Some(name), Value::Data(terms)) =
            (self.function.named_expressions.get(&handle), &value)
        {
            self.at_expression(handle, "let");
            self.watch(Some(name), terms);
        }
        self.values[handle.index()] = Some(value);
    }

    fn switch(&mut self, selector: Term<'b>, cases: &'b [SwitchCase]) -> Result<(), Error> {
        let matches = |case: &SwitchCase| match case.value {
            SwitchValue::I32(value) => Some(selector.equals(value as u32)),
            SwitchValue::U32(value) => Some(selector.equals(value)),
            SwitchValue::Default => None,
        };
        let (builder, outer) = (self.builder, self.break_to);
        let never = builder.bits(Scalar::Bool, 0);
        let default = !cases.iter().filter_map(matches).fold(never, |any, it| any | it);
        builder.block(|label| {
            self.break_to = Some(label);
            let mut falls = never;
            for case in cases {
                let taken = falls | matches(case).unwrap_or(default);
                builder.when(taken, || self.block(&case.body))?;
                falls = if case.fall_through { taken } else { never };
            }
            Ok(())
        })?;
        self.break_to = outer;
        Ok(())
    }

    fn repeat(
        &mut self,
        body: &'b Block,
        continuing: &'b Block,
        break_if: Option<Handle<Expression>>,
    ) -> Result<(), Error> {
        let (builder, outer) = (self.builder, (self.break_to, self.continue_to));
        builder.block(|end| {
            let turn = builder.enclosed(|| {
                builder.forget_variables();
                builder.block(|next| {
                    (self.break_to, self.continue_to) = (Some(end), Some(next));
                    self.block(body)
                })?;
                for statement in body.iter().skip_while(|it| !may_continue(it)) {
                    match *statement {
                        Statement::Emit(ref range) => self.skippable.extend(range.clone()),
                        Statement::Call { result, .. } => self.skippable.extend(result),
                        _ => {}
                    }
                }
                self.block(continuing)?;
                let Some(condition) = break_if else { return Ok(()) };
                builder.when(self.scalar(condition)?, || {
                    self.exit(Some(end));
                    Ok(())
                })
            })?;
            builder.effect(Action::Loop(turn), &[]);
            Ok(())
        })?;
        (self.break_to, self.continue_to) = outer;
        Ok(())
    }

    /// A helper invocation writes nothing that others see.
    pub(super) fn unless_helper(
        &self,
        pointer: &Pointer,
        write: impl FnOnce() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let space = self.builder.symbols(|symbols| symbols[pointer.variable].space);
        match self.compiler.alive.get().filter(|_| space != Space::Invocation) {
            Some(alive) => self.builder.when(Pointer::to(self.builder, alive).load()?[0], write),
            None => write(),
        }
    }

    fn atomic(
        &mut self,
        pointer: &Pointer<'b>,
        function: AtomicFunction,
        value: Handle<Expression>,
        span: Span,
    ) -> Result<Vec<Term<'b>>, Error> {
        let mut value = self.scalar(value)?;
        let mut expected = value;
        if value.scalar().is_float() {
            return Err(Error::unsupported("atomics on floats"));
        }
        let is_zero = value.constant() == Some(0);
        let atomic = match function {
            AtomicFunction::Subtract => {
                value = -value;
                Atomic::Combine(IntOp::Add)
            }
            AtomicFunction::And if is_zero => Atomic::Exchange,
            AtomicFunction::And => Atomic::Combine(IntOp::And),
            AtomicFunction::ExclusiveOr => Atomic::Combine(IntOp::Xor),
            // It changes nothing, and is GLSL's only way to spell an atomic load.
            AtomicFunction::InclusiveOr | AtomicFunction::Add if is_zero => Atomic::Load,
            AtomicFunction::Add => Atomic::Combine(IntOp::Add),
            AtomicFunction::InclusiveOr => Atomic::Combine(IntOp::Or),
            AtomicFunction::Min => Atomic::Combine(IntOp::Min),
            AtomicFunction::Max => Atomic::Combine(IntOp::Max),
            AtomicFunction::Exchange { compare: None } => Atomic::Exchange,
            AtomicFunction::Exchange { compare: Some(compare) } => {
                expected = self.scalar(compare)?;
                Atomic::CompareExchange
            }
        };
        self.at(span, "atomic");
        let old = Pointer::to(self.builder, self.builder.private("", pointer.layout.clone()));
        self.builder.declare(old.variable, true);
        self.unless_helper(pointer, || old.store(&[pointer.atomic(atomic, value, expected)]))?;
        let mut result = old.load()?;
        result.extend((atomic == Atomic::CompareExchange).then(|| result[0].equals(expected)));
        Ok(result)
    }
}

/// Whether it may go on to the `continuing` of the loop around it.
fn may_continue(statement: &Statement) -> bool {
    match statement {
        Statement::Continue => true,
        Statement::Block(block) => block.iter().any(may_continue),
        Statement::If { accept, reject, .. } => {
            accept.iter().chain(reject.iter()).any(may_continue)
        }
        Statement::Switch { cases, .. } => cases.iter().any(|it| it.body.iter().any(may_continue)),
        _ => false,
    }
}
