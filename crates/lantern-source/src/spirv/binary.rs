//! SPIR-V as a list of instructions.

use naga::Span;
use spirv::{Op, Word};

const HEADER_WORDS: usize = 5;
/// The word of the header that every id is below.
const BOUND: usize = 3;
/// The specification's limit on that.
pub(super) const MAX_BOUND: Word = 4_194_303;

/// A line of a source: the id of the string that names its file, and its number.
pub(super) type Line = (Word, u32);

#[derive(Clone, Debug)]
pub(super) struct Instruction {
    /// `Op::Nop` if the opcode is not known.
    pub op: Op,
    opcode: Word,
    pub operands: Vec<Word>,
    pub line: Option<Line>,
    /// Each has its own, and they rise through the binary.
    pub span: Span,
}

impl Instruction {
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

    /// The operands after that string.
    pub(super) fn after_text(&self, index: usize) -> &[Word] {
        let ends = |word: &Word| word.to_le_bytes().contains(&0);
        self.from(index).splitn(2, ends).nth(1).unwrap_or_default()
    }

    /// As the specification spells it.
    pub(super) fn name(&self) -> String {
        match Op::from_u32(self.opcode) {
            Some(op) => format!("`Op{op:?}`"),
            None => format!("the opcode {}", self.opcode),
        }
    }

    pub(super) fn is_nothing(&self) -> bool {
        self.opcode == Op::Nop as Word
    }
}

pub(super) fn read(words: &[Word]) -> Result<Vec<Instruction>, String> {
    let cut_off = || "it is cut off".to_owned();
    let (header, mut rest) = words.split_first_chunk::<HEADER_WORDS>().ok_or_else(cut_off)?;
    if header[BOUND] > MAX_BOUND {
        return Err(format!("its header allows ids past the limit of {MAX_BOUND}"));
    }
    let mut instructions = Vec::new();
    while let Some(&first) = rest.first() {
        let (length, opcode, at) =
            ((first >> 16) as usize, first & 0xffff, words.len() - rest.len());
        if length == 0 {
            return Err(format!("word {at} is no instruction"));
        }
        let operands = rest.split_off(..length).ok_or_else(cut_off)?[1..].to_vec();
        let (op, span) = (Op::from_u32(opcode).unwrap_or(Op::Nop), (at..at + length).into());
        instructions.push(Instruction { op, opcode, operands, line: None, span });
    }
    let last = instructions.iter().rfind(|it| matches!(it.op, Op::Function | Op::FunctionEnd));
    match last.is_some_and(|last| last.op == Op::FunctionEnd) {
        true => Ok(instructions),
        false => Err(cut_off()),
    }
}
