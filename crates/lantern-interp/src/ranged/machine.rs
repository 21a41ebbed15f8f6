//! The state of a batch, and the nodes that do not branch.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use fearless_simd::Level;
use lantern_sampling::Interval;

use super::arithmetic::{Arithmetic, At};
use super::cell::{Cell, Flaw};
use super::column::Column;
use super::flow::{Doubt, Lanes};
use super::forks::Path;
use super::fragments::Fragments;
use super::kernels::{self, Task};
use super::log::{Detail, Log};
use super::memory::handover::Handovers;
use super::order::Clock;
use super::precision::Precision;
use super::races::Contested;
use super::shared::{Shared, Ticket};
use super::tape::{Share, Tape};
use super::uniformity::Census;
use crate::code::{Action, Code, Label, Node, OperationId, Space, VariableId};
use crate::mask::{BLOCK, Mask};
use crate::ops::Op;
use crate::paged::Paged;
use crate::run::Run;
use crate::{Options, Scalar};

/// A trace keeps at most this many steps, from its start and its end.
const MOST_STEPS: usize = 4096;

/// A variable of the source, when it was given a value.
pub(crate) struct Watched {
    pub(crate) operation: OperationId,
    pub(crate) name: String,
    pub(crate) values: Vec<(Scalar, Cell)>,
}

/// What all the machines of one run have in common.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub(crate) run: &'a Run<'a>,
    pub(crate) code: &'a Code,
    pub(crate) options: &'a Options<'a>,
    pub(crate) log: &'a Log,
    pub(crate) contested: &'a Contested,
    pub(crate) census: &'a Census,
    pub(crate) is_taped: bool,
}

pub(crate) struct Machine<'a> {
    pub(super) run: &'a Run<'a>,
    code: &'a Code,
    pub(super) step_limit: u64,
    pub(super) contested: &'a Contested,
    pub(super) census: &'a Census,
    pub(super) arithmetic: Arithmetic<'a>,
    pub(super) level: Level,
    /// How many blocks a column has.
    pub(super) blocks: usize,
    pub(super) registers: Vec<Column>,
    /// Those of invocations, cell by cell.
    pub(super) variables: Vec<Vec<Column>>,
    pub(crate) shared: Shared,
    /// The cells of buffers that are tied to the batch's tape.
    pub(super) taped: Vec<(VariableId, u32)>,
    /// For each lane, its workgroup's number in the run and in the batch.
    pub(super) groups: Vec<(u32, usize)>,
    /// For each lane.
    pub(super) clocks: Vec<Clock>,
    pub(super) handovers: Handovers,
    pub(super) fragments: Option<Fragments<'a>>,
    pub(super) doubts: Vec<Doubt>,
    /// Every correct GPU is where the lane at hand is.
    pub(super) is_sure: bool,
    /// For each lane, the last that it was given.
    pub(super) tickets: Vec<Option<Ticket>>,
    /// The blocks that are being run, each with the lanes that wait at its end.
    pub(super) open: Vec<(Label, Lanes)>,
    /// For each loop that is being run, how many turns it has had.
    pub(super) turns: Vec<usize>,
    pub(super) steps: u64,
    pub(crate) reached: Vec<bool>,
    /// An invocation to trace, and its steps.
    pub(crate) trace: Option<(u32, Vec<Watched>)>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(setting: Setting<'a>, lanes: usize) -> Self {
        let Setting { run, code, options, log, contested, census, is_taped } = setting;
        let blank = Column::new(lanes, Cell::default());
        let mut registers = vec![blank.clone(); code.registers];
        for &(register, scalar, bits) in &code.constants {
            let cell = Cell::exact(scalar, bits, OperationId::default());
            registers[register.index()] = Column::new(lanes, cell);
        }
        let variables = run.symbols.variables.iter().zip(&run.memory).map(|(variable, memory)| {
            vec![blank.clone(); if variable.space == Space::Invocation { memory.cells } else { 0 }]
        });
        Self {
            run,
            code,
            step_limit: options.step_limit.saturating_mul(4),
            contested,
            census,
            arithmetic: Arithmetic {
                symbols: run.symbols,
                profile: options.profile,
                rules: run.program.rules,
                log,
                tape: is_taped.then(Tape::default),
                paths: Vec::new(),
                lanes_per_path: 1,
                invocations: Vec::new(),
                at: At::default(),
                raised: HashMap::new(),
                fresh: Vec::new(),
            },
            level: Level::new(),
            blocks: lanes.div_ceil(BLOCK),
            registers,
            variables: variables.collect(),
            shared: Shared { slots: vec![Paged::default(); run.memory.len()], ..Shared::default() },
            taped: Vec::new(),
            groups: Vec::new(),
            clocks: Vec::new(),
            handovers: Handovers::default(),
            fragments: run.cursor(crate::raster::Detail::Ways(options.profile)).map(Fragments::new),
            doubts: vec![Doubt::default(); lanes],
            is_sure: true,
            tickets: vec![None; lanes],
            open: Vec::new(),
            turns: Vec::new(),
            steps: 0,
            reached: vec![false; run.symbols.stretches.len()],
            trace: None,
        }
    }

    /// The lanes are shared evenly among `paths`, which come back with the choices that they met.
    pub(crate) fn run_batch(&mut self, invocations: Vec<u32>, paths: Vec<Path>) -> Vec<Path> {
        let size = self.run.grid.group_size();
        let group = |(lane, invocation): (usize, &u32)| (invocation / size, lane / size as usize);
        self.groups = invocations.iter().enumerate().map(group).collect();
        self.clocks = vec![Clock::default(); invocations.len()];
        self.steps = 0;
        if let Some(fragments) = &mut self.fragments {
            fragments.start(invocations.iter().map(|&it| self.run.grid.position(it)));
        }
        let all = Mask::first(invocations.len());
        let arithmetic = &mut self.arithmetic;
        arithmetic.lanes_per_path = invocations.len() / paths.len().max(1);
        (arithmetic.invocations, arithmetic.paths) = (invocations, paths);
        arithmetic.raised.clear();
        arithmetic.fresh.clear();
        arithmetic.tape.iter_mut().for_each(Tape::clear);
        self.run(&self.code.body, &mut Lanes { possible: all, real: all, sure: all });
        mem::take(&mut self.arithmetic.paths)
    }

    /// Ends a batch: buffers get their tightest ranges, and workgroup memory is forgotten.
    pub(crate) fn retire(&mut self) {
        for (variable, cell) in mem::take(&mut self.taped) {
            let slot = self.shared.slots[variable.index()].entry(cell as usize);
            slot.cell = slot.cell.map(|cell| self.arithmetic.settled(cell));
        }
        for (variable, slots) in self.run.symbols.variables.iter().zip(&mut self.shared.slots) {
            if variable.space == Space::Workgroup {
                *slots = Paged::default();
            }
        }
        self.shared.smears.retain(|smear| self.run.space(smear.variable) != Space::Workgroup);
    }

    #[inline]
    pub(crate) fn private(&self, variable: VariableId, cell: usize, lane: usize) -> Cell {
        self.variables[variable.index()][cell].get(lane)
    }

    pub(crate) fn settled(&mut self, cell: Cell) -> Cell {
        self.arithmetic.settled(cell)
    }

    pub(crate) fn blame(&mut self, cell: Cell) -> BTreeMap<OperationId, Share> {
        self.arithmetic
            .tape
            .as_mut()
            .zip(cell.entry)
            .map(|(tape, it)| tape.blame(it))
            .unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, lanes: &Lanes, lane: usize) {
        (self.arithmetic.at.lane, self.arithmetic.at.is_real) = (lane, lanes.real.has(lane));
        self.is_sure = lanes.sure.has(lane);
    }

    #[inline(always)]
    pub(super) fn operand(&self, node: &Node, index: usize, lane: usize) -> Cell {
        self.registers[node.operands[index.min(node.operands.len() - 1)].index()].get(lane)
    }

    pub(super) fn step(&mut self, node: &Node, lanes: &Lanes) {
        match node.action {
            Action::Store(place) | Action::Overwrite(place, _) => {
                let replacing = match &node.action {
                    Action::Overwrite(_, readers) => self.overwriting(lanes, readers),
                    _ if self.is_own(place) => lanes.sure,
                    _ => Mask::default(),
                };
                if !replacing.is_empty() {
                    self.store_own(place, node, &replacing);
                }
                for lane in (lanes.possible - replacing).lanes() {
                    self.enter(lanes, lane);
                    let (offset, value) =
                        (self.operand(node, 0, lane), self.operand(node, 1, lane));
                    self.store(place, &offset, value, None);
                }
            }
            Action::Declare { variable, zeroed } => {
                let cell = if zeroed { Cell::default() } else { Cell::spoilt(0, Flaw::UNSET) };
                let blank = Column::new(BLOCK, cell);
                for column in &mut self.variables[variable.index()] {
                    for (block, active) in lanes.possible.blocks(self.blocks) {
                        kernels::store(self.level, active, &blank.0[0], &mut column.0[block]);
                    }
                }
            }
            Action::UniformIndex { site, ref array } => {
                self.uniform_index(node, site, array, lanes);
            }
            Action::Barrier(barrier) => self.barrier(barrier, lanes),
            Action::Fence(memory) => self.fence(memory, lanes),
            Action::DeviceFence(memory) => self.device_fence(memory, lanes),
            Action::Reach(stretch) => self.reached[stretch] |= !lanes.real.is_empty(),
            Action::Arguments(ref types) => self.note_arguments(node, types),
            Action::Watch(ref name, ref types) => self.watch(node, name, types, lanes),
            Action::Image(ref image) => {
                for lane in lanes.possible.lanes() {
                    self.enter(lanes, lane);
                    for (result, cell) in node.results.iter().zip(self.image(node, image, lane)) {
                        self.registers[result.index()].set(lane, cell);
                    }
                }
            }
            Action::Compute(op, scalar) => self.compute(node, op, scalar, lanes),
            Action::Load(place) => {
                for lane in self.load_blocks(place, node, &lanes.possible).lanes() {
                    self.enter(lanes, lane);
                    let cell = self.load(place, &self.operand(node, 0, lane), None);
                    self.registers[node.results[0].index()].set(lane, cell);
                }
            }
            _ => {
                for lane in lanes.possible.lanes() {
                    self.enter(lanes, lane);
                    let cell = self.evaluate(node, lanes, lane);
                    node.results.iter().for_each(|it| self.registers[it.index()].set(lane, cell));
                }
            }
        }
    }

    fn compute(&mut self, node: &Node, op: Op, scalar: Scalar, lanes: &Lanes) {
        let mut results = mem::take(&mut self.registers[node.results[0].index()]);
        let operand = |index: usize| {
            &self.registers[node.operands[index.min(node.operands.len() - 1)].index()].0
        };
        let ([a, b, c], arithmetic) = ([operand(0), operand(1), operand(2)], &mut self.arithmetic);
        for (block, active) in lanes.possible.blocks(self.blocks) {
            let (operands, result) = ([&a[block], &b[block], &c[block]], &mut results.0[block]);
            let task = Task { op, scalar, active };
            for at in kernels::compute(self.level, arithmetic, task, operands, result) {
                let lane = block * BLOCK + at;
                (arithmetic.at.lane, arithmetic.at.is_real) = (lane, lanes.real.has(lane));
                let cells = [a[block].get(at), b[block].get(at), c[block].get(at)];
                result.set(at, arithmetic.compute(op, scalar, cells));
            }
        }
        self.registers[node.results[0].index()] = results;
    }

    fn evaluate(&mut self, node: &Node, lanes: &Lanes, lane: usize) -> Cell {
        match node.action {
            Action::Input(input, scalar) => {
                let varying = self.run.grid.varying(input);
                if let Some(fragments) = &mut self.fragments
                    && let Some(cell) =
                        fragments.answer(&mut self.arithmetic, (input, varying), scalar)
                {
                    return cell;
                }
                let (number, error) = self.run.grid.input(input, self.arithmetic.invocations[lane]);
                if error == 0.0 || !scalar.is_float() {
                    return Cell::exact(scalar, scalar.bits(number), node.operation);
                }
                let range = Precision::of(scalar).outward(Interval::point(number).widened(error));
                self.arithmetic.opaque(range, scalar.bits(number), &[])
            }
            Action::Length { variable, start, stride } => {
                Cell::exact(Scalar::U32, self.run.length(variable, start, stride), node.operation)
            }
            Action::Pick => {
                let index = self.operand(node, 0, lane);
                self.note_stray(&index);
                let mut cell =
                    self.operand(node, 1 + index.value as usize, lane).with_flaw(index.flaw);
                if !index.is_exact() && !index.flaw.spoils() {
                    for other in index.range.low as usize..=index.range.high as usize {
                        cell = self.arithmetic.either(cell, self.operand(node, 1 + other, lane));
                    }
                    cell = self.arithmetic.chosen_by(&index, cell);
                }
                cell
            }
            Action::Atomic(place, atomic) => {
                let operands = [0, 1, 2].map(|index| self.operand(node, index, lane));
                self.atomic(place, atomic, operands, !node.results.is_empty())
            }
            _ => self.exchange(node, lanes, lane),
        }
    }

    fn note_arguments(&mut self, node: &Node, types: &[(Scalar, usize)]) {
        for (lane, flaw) in mem::take(&mut self.arithmetic.fresh) {
            let mut cells = (0..node.operands.len()).map(|index| self.operand(node, index, lane));
            let argument = |&(scalar, count): &(Scalar, usize)| {
                (scalar, cells.by_ref().take(count).map(|cell| scalar.number(cell.value)).collect())
            };
            let arguments = types.iter().map(argument).collect();
            let mut events = self.arithmetic.log.events();
            let event = flaw.event().map(|index| &mut events[index]);
            if let Some(event) = event
                .filter(|it| it.operation == node.operation && matches!(it.detail, Detail::None))
            {
                event.detail = Detail::Arguments(arguments);
            }
        }
    }

    fn watch(&mut self, node: &Node, name: &str, types: &[Scalar], lanes: &Lanes) {
        let traced = self.trace.as_ref().map(|(invocation, _)| invocation);
        let lane = self.arithmetic.invocations.iter().position(|it| Some(it) == traced);
        let Some(lane) = lane.filter(|&lane| lanes.real.has(lane)) else { return };
        let value = |(index, &scalar)| (scalar, self.settled(self.operand(node, index, lane)));
        let values = types.iter().enumerate().map(value).collect();
        if let Some((_, steps)) = &mut self.trace {
            if steps.len() == MOST_STEPS {
                steps.drain(MOST_STEPS / 2..MOST_STEPS / 4 * 3);
            }
            steps.push(Watched { operation: node.operation, name: name.into(), values });
        }
    }
}
