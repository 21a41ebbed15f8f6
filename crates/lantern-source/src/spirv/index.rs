//! All that a binary declares, by id. Nothing is looked into until the entry reaches it.

use std::collections::HashMap;

use spirv::{Decoration, Op, Word};

use super::SUFFIX;
use super::binary::Instruction;
use super::refusal::{Result, invalid, unsupported};

/// An id, and one of its members if it is a struct.
pub(super) type Target = (Word, Option<u32>);

#[derive(Default)]
pub(super) struct Index<'a> {
    /// Types, constants, variables and imports.
    declared: HashMap<Word, &'a Instruction>,
    names: HashMap<Target, String>,
    /// Each is its number and then its operands.
    decorations: HashMap<Target, Vec<&'a [Word]>>,
    /// In the order of the binary, each from its `OpFunction` to its last branch.
    pub functions: Vec<&'a [Instruction]>,
    /// The same by their ids.
    functions_by_id: HashMap<Word, &'a [Instruction]>,
    /// Those outside all functions.
    pub header: Vec<&'a Instruction>,
}

impl<'a> Index<'a> {
    pub(super) fn new(instructions: &'a [Instruction]) -> Self {
        let mut index = Self::default();
        for part in instructions.split(|it| it.op == Op::FunctionEnd) {
            let start = part.iter().position(|it| it.op == Op::Function).unwrap_or(part.len());
            index.header.extend(&part[..start]);
            index.functions.extend(part.get(start..).filter(|function| !function.is_empty()));
        }
        for &function in &index.functions {
            index.functions_by_id.entry(function[0].at(1)).or_insert(function);
        }
        for it in instructions {
            index.add(it);
        }
        for it in index.header.clone() {
            let is_typeless = it.op == Op::ExtInstImport || it.name().starts_with("`OpType");
            let has_type =
                matches!(it.op, Op::Variable | Op::Nop) || it.name().contains("Constant");
            if is_typeless || has_type {
                index.declared.entry(it.at(usize::from(!is_typeless))).or_insert(it);
            }
        }
        index
    }

    fn add(&mut self, it: &'a Instruction) {
        let (id, member) = (it.at(0), Some(it.at(1)));
        match it.op {
            Op::Name => _ = self.names.insert((id, None), it.text(1)),
            Op::MemberName => _ = self.names.insert((id, member), it.text(2)),
            Op::Decorate | Op::DecorateId | Op::DecorateString => {
                self.decorations.entry((id, None)).or_default().push(it.from(1));
            }
            Op::MemberDecorate | Op::MemberDecorateString => {
                self.decorations.entry((id, member)).or_default().push(it.from(2));
            }
            Op::GroupDecorate => it.from(1).iter().for_each(|&it| self.join(id, (it, None))),
            Op::GroupMemberDecorate => {
                it.from(1).chunks_exact(2).for_each(|pair| self.join(id, (pair[0], Some(pair[1]))));
            }
            Op::Undef | Op::FunctionParameter => _ = self.declared.insert(it.at(1), it),
            _ => {}
        }
    }

    fn join(&mut self, group: Word, target: Target) {
        let shared = self.decorations.get(&(group, None)).cloned().unwrap_or_default();
        self.decorations.entry(target).or_default().extend(shared);
    }

    pub(super) fn all(&self, op: Op) -> impl Iterator<Item = &'a Instruction> {
        self.header.iter().copied().filter(move |it| it.op == op)
    }

    pub(super) fn find(&self, id: Word) -> Option<&'a Instruction> {
        self.declared.get(&id).copied()
    }

    pub(super) fn get(&self, id: Word) -> Result<&'a Instruction> {
        self.find(id).ok_or_else(|| invalid(format!("%{id} is not defined where it is used")))
    }

    /// The same for a part of `whole`, which must come first so that nothing is made of itself.
    pub(super) fn part_of(&self, whole: &Instruction, id: Word) -> Result<Word> {
        let start = |it: &Instruction| it.span.to_range().map(|range| range.start);
        match start(self.get(id)?) < start(whole) {
            true => Ok(id),
            false => Err(invalid(format!("%{id} is used before it is defined"))),
        }
    }

    pub(super) fn function(&self, id: Word) -> Result<&'a [Instruction]> {
        let found = self.functions_by_id.get(&id).copied();
        let found = found.ok_or_else(|| invalid(format!("%{id} is no function")))?;
        match found.iter().any(|it| it.op == Op::Label) {
            true => Ok(found),
            false => Err(unsupported("a function that another binary defines")),
        }
    }

    /// As the compiler wrote it.
    pub(super) fn raw_name(&self, id: Word) -> &str {
        self.names.get(&(id, None)).map_or("", String::as_str)
    }

    /// As the user wrote it. glslang adds a function's parameters to its name.
    pub(super) fn name(&self, target: Target) -> Option<String> {
        Some(self.names.get(&target)?.split('(').next()?.replace(SUFFIX, ""))
    }

    pub(super) fn decorations(&self, target: Target) -> &[&'a [Word]] {
        self.decorations.get(&target).map_or(&[], Vec::as_slice)
    }

    /// Its first operand, or 0 if it takes none.
    pub(super) fn decoration(&self, target: Target, wanted: Decoration) -> Option<Word> {
        let found =
            self.decorations(target).iter().find(|it| it.first() == Some(&(wanted as Word)));
        found.map(|it| it.get(1).copied().unwrap_or(0))
    }

    pub(super) fn has(&self, target: Target, wanted: Decoration) -> bool {
        self.decoration(target, wanted).is_some()
    }
}
