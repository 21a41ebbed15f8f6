//! What the lanes of a batch hold.

use crate::code::{Code, Node, Space, Symbols, VariableId};
use crate::run::Run;

pub(super) struct Batch {
    pub(super) invocations: Vec<u32>,
    pub(super) lanes: usize,
    pub(super) registers: Vec<Vec<u32>>,
    /// An invocation's variable lies cell by cell, and a workgroup's group by group.
    pub(super) variables: Vec<Vec<u32>>,
    /// For each variable and lane, where its workgroup's copy starts.
    pub(super) starts: Vec<Vec<u32>>,
}

impl Batch {
    pub(super) fn new(run: &Run, code: &Code) -> Self {
        let (lanes, group) = (run.lanes(), run.grid.group_size() as usize);
        let mut registers = vec![vec![0; lanes]; code.registers];
        code.constants
            .iter()
            .for_each(|&(register, _, bits)| registers[register.index()].fill(bits));
        let described = || run.symbols.variables.iter().zip(&run.memory);
        let variables = described().map(|(variable, memory)| match variable.space {
            Space::Invocation => vec![0; memory.cells * lanes],
            Space::Workgroup => vec![0; memory.cells * lanes.div_ceil(group)],
            Space::Buffer(_) | Space::Texture(..) => Vec::new(),
        });
        let starts = described().map(|(variable, memory)| match variable.space {
            Space::Invocation => Vec::new(),
            Space::Workgroup => {
                (0..lanes).map(|lane| (lane / group * memory.cells) as u32).collect()
            }
            Space::Buffer(_) | Space::Texture(..) => vec![0; lanes],
        });
        let (variables, starts) = (variables.collect(), starts.collect());
        Self { invocations: Vec::new(), lanes, registers, variables, starts }
    }

    /// A node with fewer operands has its last again.
    #[inline]
    pub(super) fn operand(&self, node: &Node, index: usize) -> &[u32] {
        &self.registers[node.operands[index.min(node.operands.len() - 1)].index()]
    }

    #[inline]
    pub(super) fn result(&self, node: &Node) -> &[u32] {
        &self.registers[node.results[0].index()]
    }

    pub(super) fn starts(&self, variable: VariableId) -> &[u32] {
        &self.starts[variable.index()]
    }

    #[inline]
    pub(super) fn private(&self, variable: VariableId, cell: usize, lane: usize) -> u32 {
        self.variables[variable.index()][cell * self.lanes + lane]
    }

    /// Whether its ports say what its pixel holds.
    #[inline]
    pub(super) fn has_values(&self, symbols: &Symbols, lane: usize) -> bool {
        symbols.is_pipeline || self.is_drawn(symbols, lane)
    }

    #[inline]
    pub(super) fn is_drawn(&self, symbols: &Symbols, lane: usize) -> bool {
        symbols.alive.is_none_or(|alive| self.private(alive, 0, lane) != 0)
    }
}
