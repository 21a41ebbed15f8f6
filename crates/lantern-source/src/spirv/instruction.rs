//! SPIR-V as a list of instructions.

use std::collections::HashMap;

use spirv::{Op, Word};

const HEADER_WORDS: usize = 5;
/// The word of the header that every id is below.
const BOUND: usize = 3;
/// The specification's limit on that.
const MAX_BOUND: Word = 4_194_303;

/// A line of a source: the id of the string that names its file, and its number.
pub(super) type Line = (Word, u32);

#[derive(Clone, Debug)]
pub(super) struct Instruction {
    pub op: Op,
    pub operands: Vec<Word>,
    pub line: Option<Line>,
    /// Whether it is a step of Lantern's, which no message points at and no mutant edits.
    pub is_added: bool,
}

pub(super) struct Binary {
    header: [Word; HEADER_WORDS],
    pub instructions: Vec<Instruction>,
    /// Names, types and constants that a rewrite has asked for, which are put in place at its end.
    declared: Vec<Instruction>,
}

impl Instruction {
    pub(super) fn added(op: Op, operands: &[Word]) -> Self {
        Self { op, operands: operands.into(), line: None, is_added: true }
    }

    /// An operand, or 0, which is no id, if there are too few.
    pub(super) fn at(&self, index: usize) -> Word {
        self.operands.get(index).copied().unwrap_or(0)
    }

    pub(super) fn from(&self, index: usize) -> &[Word] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The string that starts at an operand.
    pub(super) fn text(&self, index: usize) -> String {
        let bytes = self.from(index).iter().flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>()).into()
    }

    /// naga reads these lists without moving on the offset from which it makes spans.
    fn uncounted_bytes(&self) -> usize {
        4 * match self.op {
            Op::EntryPoint => self.from(2 + string(&self.text(2)).len()).len(),
            Op::ExecutionMode | Op::TypeFunction => self.from(2).len(),
            _ => 0,
        }
    }

    /// The blocks that it may branch to, if it ends a block.
    pub(super) fn targets(&self) -> Option<Vec<Word>> {
        match self.op {
            Op::Branch => Some(vec![self.at(0)]),
            Op::BranchConditional => Some(vec![self.at(1), self.at(2)]),
            Op::Switch => Some(self.from(1).iter().copied().step_by(2).collect()),
            Op::Return | Op::ReturnValue | Op::Kill | Op::TerminateInvocation | Op::Unreachable => {
                Some(Vec::new())
            }
            _ => None,
        }
    }

    /// Another instruction on the same line.
    pub(super) fn beside(&self, op: Op, operands: &[Word]) -> Self {
        Self { op, operands: operands.into(), line: self.line, is_added: self.is_added }
    }
}

/// The operands of a string.
pub(super) fn string(text: &str) -> Vec<Word> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|&word| Word::from_le_bytes(word)).collect()
}

impl Binary {
    pub(super) fn read(words: &[Word]) -> Result<Self, String> {
        let cut_off = || "it is cut off".to_owned();
        let (header, mut rest) = words.split_first_chunk::<HEADER_WORDS>().ok_or_else(cut_off)?;
        if header[BOUND] > MAX_BOUND {
            return Err(format!("its header allows ids past the limit of {MAX_BOUND}"));
        }
        let mut instructions = Vec::new();
        while let Some(&first) = rest.first() {
            let (length, opcode) = ((first >> 16) as usize, first & 0xffff);
            let op = Op::from_u32(opcode).filter(|_| length > 0);
            let op =
                op.ok_or_else(|| format!("word {} is no instruction", words.len() - rest.len()))?;
            let operands = rest.split_off(..length).ok_or_else(cut_off)?[1..].to_vec();
            instructions.push(Instruction { op, operands, line: None, is_added: false });
        }
        let is_whole =
            instructions.iter().rfind(|it| matches!(it.op, Op::Function | Op::FunctionEnd));
        match is_whole.is_some_and(|last| last.op == Op::FunctionEnd) {
            true => Ok(Self { header: *header, instructions, declared: Vec::new() }),
            false => Err(cut_off()),
        }
    }

    pub(super) fn new_id(&mut self) -> Word {
        self.header[BOUND] += 1;
        self.header[BOUND] - 1
    }

    /// Declares a type, during a rewrite. naga does not mind one that is there already.
    pub(super) fn new_type(&mut self, op: Op, operands: &[Word]) -> Word {
        let id = self.new_id();
        self.declared.push(Instruction::added(op, &[&[id], operands].concat()));
        id
    }

    /// Declares the zero of a type, during a rewrite.
    pub(super) fn zero(&mut self, ty: Word) -> Word {
        let known = self.declared.iter().find(|it| it.op == Op::ConstantNull && it.at(0) == ty);
        known.map(|it| it.at(1)).unwrap_or_else(|| {
            let id = self.new_id();
            self.declared.push(Instruction::added(Op::ConstantNull, &[ty, id]));
            id
        })
    }

    /// Names an id, during a rewrite.
    pub(super) fn name(&mut self, id: Word, name: &str) {
        self.declared.push(Instruction::added(Op::Name, &[vec![id], string(name)].concat()));
    }

    pub(super) fn names(&self) -> HashMap<Word, String> {
        self.all(Op::Name).map(|it| (it.at(0), it.text(1))).collect()
    }

    /// For each function, the indices of the instructions that declare its parameters.
    pub(super) fn parameters(&self) -> HashMap<Word, Vec<usize>> {
        let (mut parameters, mut function) = (HashMap::<_, Vec<_>>::new(), 0);
        for (at, it) in self.instructions.iter().enumerate() {
            match it.op {
                Op::Function => function = it.at(1),
                Op::FunctionParameter => parameters.entry(function).or_default().push(at),
                _ => {}
            }
        }
        parameters
    }

    pub(super) fn first_function(&self) -> usize {
        self.instructions.iter().take_while(|it| it.op != Op::Function).count()
    }

    pub(super) fn all(&self, op: Op) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(move |instruction| instruction.op == op)
    }

    /// For each instruction of one kind, its operand `value` by its operand `key`.
    pub(super) fn table(&self, op: Op, key: usize, value: usize) -> HashMap<Word, Word> {
        self.all(op).map(|it| (it.at(key), it.at(value))).collect()
    }

    /// The id under which an extended instruction set was imported, for each whose name begins so.
    pub(super) fn imports(&self, prefix: &str) -> Vec<Word> {
        self.all(Op::ExtInstImport)
            .filter(|it| it.text(1).starts_with(prefix))
            .map(|it| it.at(0))
            .collect()
    }

    /// Puts what `replace` gives in the place of each instruction.
    pub(super) fn rewrite(
        &mut self,
        mut replace: impl FnMut(&mut Self, Instruction) -> Vec<Instruction>,
    ) {
        let old = std::mem::take(&mut self.instructions);
        self.instructions =
            old.into_iter().flat_map(|instruction| replace(self, instruction)).collect();
        let (names, others): (Vec<_>, _) =
            self.declared.drain(..).partition(|it| it.op == Op::Name);
        let end = self.first_function();
        self.instructions.splice(end..end, others);
        if let Some(first_name) = self.instructions.iter().position(|it| it.op == Op::Name) {
            self.instructions.splice(first_name..first_name, names);
        }
    }

    /// How many bytes naga leaves out of its count, all of them before the first function.
    pub(super) fn uncounted_bytes(&self) -> usize {
        self.instructions.iter().map(Instruction::uncounted_bytes).sum()
    }

    /// Its words. `written` is told the bytes that each instruction takes, as naga counts them.
    pub(super) fn write(
        &self,
        mut written: impl FnMut(&Instruction, std::ops::Range<usize>),
    ) -> Vec<Word> {
        let (mut words, mut start) = (self.header.to_vec(), 4 * HEADER_WORDS);
        for instruction in &self.instructions {
            words.push((instruction.operands.len() as Word + 1) << 16 | instruction.op as Word);
            words.extend(&instruction.operands);
            let end = start + 4 * (1 + instruction.operands.len()) - instruction.uncounted_bytes();
            written(instruction, start..end);
            start = end;
        }
        words
    }
}
