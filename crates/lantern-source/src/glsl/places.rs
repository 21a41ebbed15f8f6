//! Renumbers the lines of glslang's SPIR-V, so that each stands for an expression.

use spirv::{Op, Word};

use super::claims::Claims;
use super::expressions::Expressions;
use super::text::Text;

const HEADER_WORDS: usize = 5;

/// The same binary, in which line `n` stands for the expression `n - 1`, and line 0 for none.
pub(super) fn by_expression(words: &[Word], text: &Text, expressions: &Expressions) -> Vec<Word> {
    let (header, mut rest) = words.split_at(HEADER_WORDS.min(words.len()));
    let (mut output, mut claims) = (header.to_vec(), Claims::new(&text.tokens, expressions));
    // The `OpLine` that holds, with its expression, and a merge that waits for its branch.
    let (mut line, mut current, mut merge) = (Vec::new(), None, &[][..]);
    let (mut is_code, mut written) = (false, None);
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first as usize >> 16).clamp(1, rest.len()));
        let op = Op::from_u32(first & 0xffff).unwrap_or(Op::Nop);
        is_code |= op == Op::Function;
        match (op, instruction) {
            (Op::Line, &[_, _, number, _]) => {
                line = instruction.into();
                current = text.token(number).map(|at| expressions.of_token(at));
                continue;
            }
            (Op::NoLine, _) => {
                current = None;
                continue;
            }
            (Op::SelectionMerge | Op::LoopMerge, _) => {
                merge = instruction;
                continue;
            }
            (Op::Name, [_, id, name @ ..]) => claims.name(*id, name),
            _ => {}
        }
        let is_loop = merge.first().is_some_and(|first| first & 0xffff == Op::LoopMerge as Word);
        let op = if is_loop { Op::LoopMerge } else { op };
        let found = current.map(|it| if is_code { claims.claim(op, instruction, it) } else { it });
        let number = found.map_or(0, |expression| expression as Word + 1);
        if let [first, file, ..] = line[..]
            && (written.replace(number) != Some(number))
        {
            output.extend([first, file, number, 0]);
        }
        // A line ends with its block.
        written = written.filter(|_| op != Op::Label);
        output.extend(std::mem::take(&mut merge).iter().chain(instruction));
    }
    output
}
