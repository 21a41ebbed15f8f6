//! Structured control flow: from blocks and branches to nested statements.
//!
//! <https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#StructuredControlFlow>

use std::collections::{HashMap, HashSet};

use lantern_ir::Value as Handle;
use naga::{Block, Span, Statement, UnaryOperator};
use spirv::{Op, Word};

use super::Body;
use super::values::Data;
use crate::spirv::MISSING_RESULT;
use crate::spirv::binary::Instruction;
use crate::spirv::refusal::{Result, at, invalid, unsupported};
use crate::spirv::types::{Numbers, Ty};

/// No block has this label.
const NOWHERE: Word = 0;

#[derive(Default)]
pub(super) struct Flow<'a> {
    blocks: HashMap<Word, BasicBlock<'a>>,
    /// The labels that some branch has led to.
    reached: HashSet<Word>,
    /// The innermost is the last.
    pub open: Vec<Construct>,
    /// The variable that each `OpPhi` is handed its value in.
    phis: HashMap<Word, Handle>,
}

#[derive(Clone, Copy)]
struct BasicBlock<'a> {
    label: Word,
    body: &'a [Instruction],
    /// What makes it the head of a loop or of a selection.
    merge: Option<&'a Instruction>,
    branch: &'a Instruction,
    is_read: bool,
}

/// What a branch may leave by more than running off its end.
pub(super) enum Construct {
    /// naga's `break` leaves only a `switch`, so `leaving` tells the code after that to leave too.
    Loop {
        merge: Word,
        next: Word,
        leaving: Option<Handle>,
    },
    /// The end of a loop's turn, and the condition on which it leaves.
    Continuing {
        header: Word,
        merge: Word,
        break_if: Option<Handle>,
    },
    Switch {
        merge: Word,
        cases: Vec<Word>,
        falls_to: Option<Word>,
    },
}

impl<'a> Flow<'a> {
    pub(super) fn of(code: &'a [Instruction]) -> Self {
        let block = |instructions: &'a [Instruction]| {
            let [label, rest @ .., branch] = instructions else { return None };
            let merge =
                rest.last().filter(|it| matches!(it.op, Op::LoopMerge | Op::SelectionMerge));
            let body = &rest[..rest.len() - usize::from(merge.is_some())];
            let block = BasicBlock { label: label.at(0), body, merge, branch, is_read: false };
            (label.op == Op::Label).then_some((block.label, block))
        };
        let blocks = code.chunk_by(|_, next| next.op != Op::Label).filter_map(block).collect();
        Self { blocks, ..Self::default() }
    }

    /// Whether a branch to `label` is a `break` or a `continue`.
    pub(super) fn is_jump(&self, label: Word) -> bool {
        self.open.iter().any(|construct| match *construct {
            Construct::Loop { merge, next, .. } => label == merge || label == next,
            Construct::Switch { merge, .. } => label == merge,
            Construct::Continuing { .. } => false,
        })
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn blocks(&mut self) -> Result<()> {
        let first = self.code.iter().find(|it| it.op == Op::Label).map_or(NOWHERE, |it| it.at(0));
        self.read_from(first, None)
    }

    /// Reads on until the flow comes to `end`, or leaves in another way.
    pub(super) fn read_from(&mut self, label: Word, end: Option<Word>) -> Result<()> {
        let mut next = Some(label);
        while let Some(label) = next.filter(|&label| Some(label) != end) {
            next = if self.jump(label)? { None } else { self.construct(label, end)? };
        }
        Ok(())
    }

    /// Reads a block and all that it is the head of. Gives the label that follows, if one does.
    fn construct(&mut self, label: Word, end: Option<Word>) -> Result<Option<Word>> {
        let block = self.flow.blocks.get_mut(&label).filter(|block| !block.is_read);
        let block = block.ok_or_else(|| invalid("its control flow is not structured"))?;
        block.is_read = true;
        match *block {
            block @ BasicBlock {
                merge: Some(merge @ Instruction { op: Op::LoopMerge, .. }),
                ..
            } => {
                self.repeat(block, merge)?;
                Ok(self.if_reached(merge.at(0)))
            }
            block => self.block(block, end),
        }
    }

    fn if_reached(&self, label: Word) -> Option<Word> {
        self.flow.reached.contains(&label).then_some(label)
    }

    fn block(&mut self, block: BasicBlock<'a>, end: Option<Word>) -> Result<Option<Word>> {
        block.body.iter().try_for_each(|it| self.instruction(it))?;
        self.span = block.branch.span;
        self.branch(block, end).map_err(at(block.branch.span))
    }

    fn branch(&mut self, block: BasicBlock<'a>, end: Option<Word>) -> Result<Option<Word>> {
        let (it, from) = (block.branch, block.label);
        let merge = block.merge.filter(|it| it.op == Op::SelectionMerge).map(|it| it.at(0));
        match it.op {
            Op::Branch => return self.cross(from, it.at(0)).map(Some),
            Op::BranchConditional if merge.is_none() => return self.unmerged(from, it, end),
            Op::BranchConditional => self.choose(from, it, [merge; 2])?,
            Op::Switch => {
                self.switch(
                    from,
                    it,
                    merge.ok_or_else(|| invalid("a switch has no merge block"))?,
                )?;
            }
            Op::Kill | Op::TerminateInvocation => self.written().push(Statement::Kill),
            Op::Return | Op::ReturnValue | Op::Unreachable => self.leave_function(it)?,
            _ => return Err(unsupported(it.name())),
        }
        Ok(merge.and_then(|merge| self.if_reached(merge)))
    }

    fn leave_function(&mut self, it: &Instruction) -> Result<()> {
        let is_given = it.op == Op::ReturnValue
            && self.index.find(it.at(0)).is_none_or(|it| it.op != Op::Undef);
        let value = match self.function.result {
            None => None,
            Some(_) if is_given => Some(self.data(it.at(0))?.handle),
            Some(_) => {
                let ty = self.result_type(&self.code[0])?;
                Some(self.undefined(MISSING_RESULT, &ty)?.handle)
            }
        };
        self.is_next_written = it.op != Op::Unreachable;
        self.push(Statement::Return { value });
        Ok(())
    }

    /// Takes the edge between two blocks, which hands each `OpPhi` its value.
    pub(super) fn cross(&mut self, from: Word, to: Word) -> Result<Word> {
        self.flow.reached.insert(to);
        let body = self.flow.blocks.get(&to).map_or(&[][..], |block| block.body);
        for phi in body.iter().take_while(|it| it.op == Op::Phi) {
            let given = phi.from(2).chunks_exact(2).find(|pair| pair[1] == from);
            let value = self.data(given.ok_or_else(|| invalid("an `OpPhi` lacks a value"))?[0])?;
            let (variable, _) = self.phi_variable(phi)?;
            self.store(variable, value.handle);
        }
        Ok(to)
    }

    fn phi_variable(&mut self, phi: &Instruction) -> Result<(Handle, Ty)> {
        let ty = self.result_type(phi)?;
        if !self.flow.phis.contains_key(&phi.at(1)) {
            let variable = self.local(None, &ty, Span::UNDEFINED)?;
            self.flow.phis.insert(phi.at(1), variable);
        }
        Ok((self.flow.phis[&phi.at(1)], ty))
    }

    pub(super) fn phi(&mut self, it: &Instruction) -> Result<Data> {
        let (variable, ty) = self.phi_variable(it)?;
        Ok(Data { handle: self.load(variable), ty })
    }

    /// One way out of a branch. What cannot be read does not matter if a constant keeps the flow out.
    fn arm(&mut self, from: Word, to: Word, end: Option<Word>, is_dead: bool) -> Result<Block> {
        let depth = self.flow.open.len();
        let read = self.nested(|body| body.cross(from, to).and_then(|to| body.read_from(to, end)));
        self.flow.open.truncate(depth);
        read.or_else(|refusal| if is_dead { Ok(Block::new()) } else { Err(refusal) })
    }

    /// An `if`, each of whose arms is read up to its end.
    fn choose(&mut self, from: Word, it: &Instruction, ends: [Option<Word>; 2]) -> Result<()> {
        let (condition, known) = (self.num(it.at(0))?.handle, self.known_numbers(it.at(0))?);
        let accept = self.arm(from, it.at(1), ends[0], known == Some(vec![0.0]))?;
        let reject = self.arm(from, it.at(2), ends[1], known == Some(vec![1.0]))?;
        self.written().push(Statement::If { condition, accept, reject });
        Ok(())
    }

    /// With no merge block, the two ways do not meet again before one has left.
    fn unmerged(
        &mut self,
        from: Word,
        it: &Instruction,
        end: Option<Word>,
    ) -> Result<Option<Word>> {
        let targets @ [accept, reject] = [it.at(1), it.at(2)];
        if let Some(&Construct::Continuing { header, merge, .. }) = self.flow.open.last()
            && targets.contains(&merge)
        {
            let condition = self.num(it.at(0))?;
            self.choose(from, it, targets.map(Some))?;
            let leaves = if accept == merge {
                condition
            } else {
                self.unary(UnaryOperator::LogicalNot, condition)
            };
            self.flow.open.pop();
            self.flow.open.push(Construct::Continuing {
                header,
                merge,
                break_if: Some(leaves.handle),
            });
            return Ok(None);
        }
        // The way that stays goes on after the `if`, and not inside it.
        let stays = match targets.map(|label| Some(label) != end && self.flow.is_jump(label)) {
            _ if accept == reject => Some(accept),
            [true, false] => Some(reject),
            [false, true] => Some(accept),
            _ => None,
        };
        self.choose(from, it, targets.map(|label| stays.filter(|&it| it == label).or(end)))?;
        Ok(stays)
    }

    /// Writes the `break` or the `continue` that a branch to `label` is. False if it is neither, nor
    /// falls through to a case.
    fn jump(&mut self, label: Word) -> Result<bool> {
        let mut is_in_switch = false;
        for depth in (0..self.flow.open.len()).rev() {
            let statement = match &mut self.flow.open[depth] {
                Construct::Switch { cases, falls_to, .. }
                    if !is_in_switch && cases.contains(&label) =>
                {
                    *falls_to = Some(label);
                    return Ok(true);
                }
                Construct::Switch { merge, .. } if !is_in_switch && *merge == label => {
                    Statement::Break
                }
                Construct::Switch { .. } => {
                    is_in_switch = true;
                    continue;
                }
                Construct::Loop { next, .. } if *next == label => Statement::Continue,
                Construct::Loop { merge, .. } if *merge == label => {
                    if is_in_switch {
                        let (leaving, yes) = (self.leaving(depth)?, self.number(Numbers::BOOL, 1));
                        self.store(leaving, yes.handle);
                    }
                    Statement::Break
                }
                _ => break,
            };
            self.written().push(statement);
            return Ok(true);
        }
        Ok(false)
    }

    fn leaving(&mut self, depth: usize) -> Result<Handle> {
        if let Construct::Loop { leaving: Some(known), .. } = self.flow.open[depth] {
            return Ok(known);
        }
        let variable = self.local(None, &Numbers::BOOL.into(), Span::UNDEFINED)?;
        if let Construct::Loop { leaving, .. } = &mut self.flow.open[depth] {
            *leaving = Some(variable);
        }
        Ok(variable)
    }

    fn repeat(&mut self, header: BasicBlock<'a>, it: &Instruction) -> Result<()> {
        let (merge, next) = (it.at(0), it.at(1));
        self.flow.open.push(Construct::Loop { merge, next, leaving: None });
        let body = self.nested(|body| match body.block(header, Some(next))? {
            Some(label) => body.read_from(label, Some(next)),
            None => Ok(()),
        })?;
        if let Some(Construct::Loop { leaving: Some(leaving), .. }) = self.flow.open.pop() {
            let no = self.number(Numbers::BOOL, 0);
            self.store(leaving, no.handle);
        }
        self.flow.open.push(Construct::Continuing { header: header.label, merge, break_if: None });
        let start = self.if_reached(next).unwrap_or(header.label);
        let continuing = self.nested(|body| body.read_from(start, Some(header.label)))?;
        if let Some(Construct::Continuing { break_if, .. }) = self.flow.open.pop() {
            self.span = it.span;
            self.written().push(Statement::Loop { body, continuing, break_if });
        }
        Ok(())
    }
}
