//! Keeps a variable from carrying a value into a loop's next turn, where GLSL leaves it undefined.
//!
//! It is given the value of a *twin* that nothing writes. That costs precision where a branch is in
//! doubt, so it is done only if some path may go without a write.

use std::collections::{HashMap, HashSet};

use spirv::{Op, StorageClass, Word};

use super::instruction::{Binary, Instruction, string};

/// Follows a variable's name in that of its twin.
pub(crate) const UNSET: &str = "_lantern_unset";

pub(super) fn reset(binary: &mut Binary) {
    let names = binary.names();
    settle_marked(binary, &names);
    reset_out_arguments(binary, &names);
}

/// The text has a reset after each declaration in a loop. Those that are not needed go.
fn settle_marked(binary: &mut Binary, names: &HashMap<Word, String>) {
    let own_name = |id: Word| names.get(&id)?.strip_suffix(UNSET);
    let loads = binary.all(Op::Load).filter(|it| own_name(it.at(2)).is_some());
    let values: HashSet<_> = loads.map(|it| it.at(1)).collect();
    let is_reset = |it: &Instruction| it.op == Op::Store && values.contains(&it.at(1));
    let flow = Flow::of(binary);
    let resets = binary.instructions.iter().enumerate().filter(|(_, it)| is_reset(it));
    let needed = resets.filter(|(at, it)| flow.may_miss(at + 1, it.at(0), |_| false));
    let needed: HashSet<_> = needed.map(|(_, it)| it.at(1)).collect();
    binary.rewrite(|_, old| match (old.op, own_name(old.at(0))) {
        (Op::Name, Some(name)) => {
            vec![old.beside(Op::Name, &[vec![old.at(0)], string(name)].concat())]
        }
        (Op::Load | Op::Store, _)
            if values.contains(&old.at(1)) && !needed.contains(&old.at(1)) =>
        {
            Vec::new()
        }
        _ if is_reset(&old) => vec![Instruction::added(Op::Store, &old.operands)],
        _ => vec![old],
    });
}

/// glslang passes an `out` argument in a variable called `param`, which only the callee writes.
fn reset_out_arguments(binary: &mut Binary, names: &HashMap<Word, String>) {
    let (flow, parameters) = (Flow::of(binary), binary.parameters());
    let written: HashSet<_> = binary.all(Op::Store).map(|it| flow.root(it.at(0))).collect();
    let is_out = |id: &Word| names.get(id).is_some_and(|it| it == "param") && !written.contains(id);
    let pointees = binary.table(Op::TypePointer, 0, 2);
    let is_return = |it: &Instruction| matches!(it.op, Op::Return | Op::ReturnValue);
    let mut resets = HashMap::new();
    for (at, call) in flow.code.iter().enumerate().filter(|(_, it)| it.op == Op::FunctionCall) {
        for (&argument, &start) in
            call.from(3).iter().zip(parameters.get(&call.at(2)).into_iter().flatten())
        {
            let (pointer, parameter) = (flow.code[start].at(0), flow.code[start].at(1));
            if is_out(&argument)
                && flow.may_miss(start, parameter, is_return)
                && flow.is_in_loop(at)
            {
                resets
                    .extend(pointees.get(&pointer).map(|&ty| (argument, (pointer, ty, parameter))));
            }
        }
    }
    binary.rewrite(|binary, old| {
        let (arguments, mut new) =
            (old.from(3).iter().filter(|_| old.op == Op::FunctionCall), Vec::new());
        for (&argument, &(pointer, ty, parameter)) in
            arguments.filter_map(|it| resets.get_key_value(it))
        {
            let (twin, value) = (binary.new_id(), binary.new_id());
            binary.name(twin, names.get(&parameter).map_or("", String::as_str));
            new.extend([
                old.beside(Op::Variable, &[pointer, twin, StorageClass::Function as Word]),
                old.beside(Op::Load, &[ty, value, twin]),
                Instruction::added(Op::Store, &[argument, value]),
            ]);
        }
        new.push(old);
        new
    });
}

/// The order in which instructions, known by their indices, may run.
struct Flow<'a> {
    code: &'a [Instruction],
    labels: HashMap<Word, usize>,
    /// What each pointer to a part points into.
    bases: HashMap<Word, Word>,
}

impl<'a> Flow<'a> {
    fn of(binary: &'a Binary) -> Self {
        let code = &binary.instructions[..];
        let labels = code.iter().zip(0..).filter(|(it, _)| it.op == Op::Label);
        let labels = labels.map(|(it, at)| (it.at(0), at)).collect();
        let bases = binary.table(Op::AccessChain, 1, 2);
        Self { code, labels, bases }
    }

    fn root(&self, pointer: Word) -> Word {
        self.bases.get(&pointer).copied().unwrap_or(pointer)
    }

    /// Whether a path from `start` comes to a read of a variable, or to an end, before any write.
    fn may_miss(
        &self,
        start: usize,
        variable: Word,
        is_end: impl Fn(&Instruction) -> bool,
    ) -> bool {
        self.search(start, |it| match it.op {
            Op::Store if self.root(it.at(0)) == variable => Some(false),
            Op::Load if self.root(it.at(2)) == variable => Some(true),
            _ => is_end(it).then_some(true),
        })
    }

    fn is_in_loop(&self, at: usize) -> bool {
        self.search(at + 1, |it| std::ptr::eq(it, &raw const self.code[at]).then_some(true))
    }

    /// Whether some path ends well. A path ends where `outcome` gives one.
    fn search(&self, start: usize, outcome: impl Fn(&Instruction) -> Option<bool>) -> bool {
        let (mut seen, mut waiting) = (HashSet::new(), vec![start]);
        while let Some(at) = waiting.pop() {
            let Some(it) = self.code.get(at).filter(|_| seen.insert(at)) else { continue };
            match (outcome(it), it.targets()) {
                (Some(true), _) => return true,
                (Some(false), _) => {}
                (None, Some(targets)) => {
                    waiting.extend(targets.iter().filter_map(|it| self.labels.get(it)));
                }
                (None, None) => waiting.push(at + 1),
            }
        }
        false
    }
}
