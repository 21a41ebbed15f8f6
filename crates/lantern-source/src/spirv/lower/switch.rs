//! `OpSwitch`, whose cases may fall through in any order.

use std::collections::HashSet;

use naga::{Block, ScalarKind, Span, Statement, SwitchCase, SwitchValue};
use spirv::Word;

use super::Body;
use super::flow::Construct;
use super::values::Num;
use crate::spirv::binary::Instruction;
use crate::spirv::constants::Constant;
use crate::spirv::refusal::{Result, invalid};
use crate::spirv::types::Numbers;

impl Body<'_, '_> {
    pub(super) fn switch(&mut self, from: Word, it: &Instruction, merge: Word) -> Result<()> {
        let selector = self.num(it.at(0))?;
        let known = self.reader.declarations.try_constant(it.at(0))?.and_then(|it| it.bits());
        let listed = it.from(2).chunks_exact(2).map(|pair| (pair[1], Some(pair[0])));
        let values: Vec<_> = listed.chain([(it.at(1), None)]).collect();
        let taken = values
            .iter()
            .find(|(_, value)| value.is_none() || *value == known)
            .map(|&(label, _)| label);
        let mut seen = HashSet::new();
        let labels: Vec<_> =
            values.iter().map(|&(label, _)| label).filter(|&label| seen.insert(label)).collect();

        let mut arms = Vec::new();
        for &label in &labels {
            let is_case =
                |other: &Word| ![label, merge].contains(other) && !self.flow.is_jump(*other);
            let cases = labels.iter().copied().filter(is_case).collect();
            // A case that falls through hands over its own values, so these are handed over before.
            self.cross(from, label)?;
            self.flow.open.push(Construct::Switch { merge, cases, falls_to: None });
            let (depth, read) =
                (self.flow.open.len(), self.nested(|body| body.read_from(label, None)));
            self.flow.open.truncate(depth);
            let Some(Construct::Switch { falls_to, .. }) = self.flow.open.pop() else { continue };
            arms.push((label, read, falls_to));
        }

        // naga falls through to the next case in its list, so each chain is listed from its start.
        let mut cases = Vec::new();
        while let Some(mut at) =
            arms.iter().position(|(label, ..)| arms.iter().all(|it| it.2 != Some(*label)))
        {
            let mut is_live = known.is_none();
            loop {
                let (label, read, falls_to) = arms.remove(at);
                is_live |= taken == Some(label);
                let own = values.iter().filter(|(target, _)| *target == label);
                let empty = |&(_, value): &(_, _)| SwitchCase {
                    value: case_value(selector, value),
                    body: Block::new(),
                    fall_through: true,
                };
                cases.extend(own.map(empty));
                if let Some(last) = cases.last_mut() {
                    last.body = if is_live { read? } else { read.unwrap_or_default() };
                    last.fall_through = falls_to.is_some();
                }
                let Some(next) = arms.iter().position(|it| Some(it.0) == falls_to) else { break };
                at = next;
            }
        }
        if !arms.is_empty() {
            return Err(invalid("the cases of a switch fall through in a circle"));
        }
        // naga's SPIR-V falls through to the wrong case if an empty one comes before it.
        if cases.iter().any(|case| case.fall_through && !case.body.is_empty()) {
            for case in cases.iter_mut().filter(|case| case.body.is_empty()) {
                case.body.push(Statement::Block(Block::new()), Span::UNDEFINED);
            }
        }
        self.written().push(Statement::Switch { selector: selector.handle, cases });
        self.leave_loop_if_asked()
    }

    fn leave_loop_if_asked(&mut self) -> Result<()> {
        let innermost = self.flow.open.iter().rfind(|it| !matches!(it, Construct::Switch { .. }));
        let Some(&Construct::Loop { leaving: Some(leaving), .. }) = innermost else {
            return Ok(());
        };
        let is_asked = Num { handle: self.load(leaving), ty: Numbers::BOOL };
        self.break_when(is_asked)
    }
}

fn case_value(selector: Num, bits: Option<Word>) -> SwitchValue {
    match bits.map(|bits| Constant::of_number(selector.ty, bits.into())) {
        None => SwitchValue::Default,
        Some(value) if selector.ty.scalar.kind == ScalarKind::Sint => {
            SwitchValue::I32(value.signed().unwrap_or(0))
        }
        Some(value) => SwitchValue::U32(value.bits().unwrap_or(0)),
    }
}
