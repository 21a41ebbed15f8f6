//! Tells which invocations may have a hazard, at little more than the cost of their values.
//!
//! A result is *tainted* where its plain operands lie outside the operation's domain. The taint goes
//! where the value does, and an invocation is *suspect* once that is a branch, an index, shared memory
//! or an output. Only the ranged machine says what a hazard is, so this may flag too much, but never
//! too little.

use std::collections::HashMap;

use fearless_simd::Level;
use lantern_ir::Qualifier;

use super::batch::Batch;
use super::gauge::Gauge;
use super::kernels::matching;
use super::ties::Ties;
use super::traffic::{Touches, Traffic};
use crate::code::{Action, Code, Node, OperationId, Place, Register, Space};
use crate::image::{ImageKind, ImageOp, Sampling, needs_lod};
use crate::mask::Mask;
use crate::ops::{FloatOp, GREATEST_HALF, IntOp, Op};
use crate::ranged::points;
use crate::run::Run;
use crate::{Profile, Rules, Scalar};

/// What an invocation costs the ranged machine beside its instructions, in simple ones.
const OVERHEAD: u64 = 64;

/// What some batches have shown.
#[derive(Default)]
pub(super) struct Sightings {
    pub(super) suspects: Vec<u32>,
    pub(super) ties: Ties,
    /// The pixels that are not drawn.
    pub(super) discarded: Vec<u32>,
    /// By stretch of statements.
    pub(super) reached: Vec<bool>,
    /// Whether an index differs that may have to be uniform.
    pub(super) has_several_indices: bool,
    /// Whether an index was out of bounds.
    pub(super) has_strayed: bool,
    /// In workgroup memory.
    pub(super) may_race: bool,
    /// For each index that must be uniform, the one that was seen.
    indices: HashMap<usize, u32>,
    /// What the ranged machine would spend on them, in simple instructions of one invocation.
    pub(super) effort: u64,
}

impl Sightings {
    pub(super) fn and(mut self, mut other: Self) -> Self {
        self.suspects.append(&mut other.suspects);
        self.ties.append(std::mem::take(&mut other.ties));
        self.discarded.append(&mut other.discarded);
        self.reached.resize(self.reached.len().max(other.reached.len()), false);
        self.reached.iter_mut().zip(other.reached).for_each(|(ours, theirs)| *ours |= theirs);
        self.has_several_indices |= other.has_several_indices;
        self.has_strayed |= other.has_strayed;
        self.may_race |= other.may_race;
        other.indices.into_iter().for_each(|(site, index)| self.note_index(site, index));
        Self { effort: self.effort + other.effort, ..self }
    }

    fn note_index(&mut self, site: usize, index: u32) {
        self.has_several_indices |= *self.indices.entry(site).or_insert(index) != index;
    }
}

pub(super) struct Lookout<'a> {
    run: &'a Run<'a>,
    level: Level,
    profile: Profile,
    /// At the edges in a picture, a tie is no hazard.
    minds_ties: bool,
    traffic: Traffic<'a>,
    /// For each register, the lanes in which it is tainted.
    registers: Vec<Mask>,
    /// The same for each cell of an invocation's variables.
    variables: Vec<Vec<Mask>>,
    suspects: Mask,
    racing: Mask,
    effort: u64,
    pub(super) sightings: Sightings,
    pub(super) gauge: Option<Gauge<'a>>,
    /// The only operation whose hazards count, if not all do.
    pub(super) focus: Option<OperationId>,
}

impl<'a> Lookout<'a> {
    pub(super) fn new(run: &'a Run<'a>, code: &Code, profile: Profile, all: &'a Touches) -> Self {
        let variables = run.symbols.variables.iter().zip(&run.memory).map(|(variable, memory)| {
            vec![
                Mask::default();
                if variable.space == Space::Invocation { memory.cells } else { 0 }
            ]
        });
        let reached = vec![false; run.symbols.stretches.len()];
        Self {
            run,
            level: Level::new(),
            profile,
            minds_ties: run.sinks.iter().any(|sink| sink.format.is_none()),
            traffic: Traffic::new(run, all),
            registers: vec![Mask::default(); code.registers],
            variables: variables.collect(),
            suspects: Mask::default(),
            racing: Mask::default(),
            effort: 0,
            sightings: Sightings { reached, ..Sightings::default() },
            gauge: None,
            focus: None,
        }
    }

    pub(super) fn start(&mut self) {
        (self.suspects, self.racing, self.effort) = (Mask::default(), Mask::default(), OVERHEAD);
        self.traffic.start();
    }

    pub(super) fn branch(&mut self, node: &Node, active: &Mask, batch: &Batch) {
        self.decide(node, active);
        self.tell_gauge(node, active, batch, Mask::default());
    }

    pub(super) fn enter_loop(&mut self, node: &Node, active: &Mask, batch: &Batch) {
        self.tell_gauge(node, active, batch, Mask::default());
    }

    /// The first operand chooses a way or a place.
    fn decide(&mut self, node: &Node, active: &Mask) {
        self.suspects |= self.taint(node, 0) & *active;
    }

    #[inline]
    fn tell_gauge(&mut self, node: &Node, active: &Mask, batch: &Batch, troubled: Mask) {
        let Some(gauge) = &mut self.gauge else { return };
        let without = |lanes, operand: &Register| lanes - self.registers[operand.index()];
        gauge.note(node, batch, || [node.operands.iter().fold(*active, without), troubled]);
    }

    /// Looks at a node that has just run. `lost` are the lanes that read a texel which does not exist.
    pub(super) fn step(&mut self, node: &Node, active: &Mask, batch: &Batch, lost: Mask) {
        self.effort += effort(&node.action);
        let taint = match node.action {
            Action::Compute(Op::Index, _) => {
                let operands = [0, 1].map(|at| batch.operand(node, at));
                let strays =
                    matching(self.level, active, operands, |index, length| index >= length);
                self.sightings.has_strayed |= !strays.is_empty();
                strays | self.taints(node, 2)
            }
            Action::Compute(op, scalar) => {
                if self.minds_ties && rounds_one_way(op) {
                    self.sightings.ties.look(self.level, node, active, batch);
                }
                self.compute(node, (op, scalar), active, batch)
            }
            Action::Atomic(place, _) => {
                self.store(node, place, active, batch);
                Mask::default()
            }
            Action::Load(place) => self.load(node, place, active, batch),
            Action::Store(place) => return self.store(node, place, active, batch),
            Action::Declare { variable, zeroed } => {
                for cell in &mut self.variables[variable.index()] {
                    *cell = if zeroed || self.focus.is_some() {
                        *cell - *active
                    } else {
                        *cell | *active
                    };
                }
                return;
            }
            Action::Image(ref image) => lost | self.image(node, image, active, batch),
            Action::Pick => {
                self.decide(node, active);
                self.taints(node, usize::MAX)
            }
            Action::Quad { keep, flip } => {
                let unfit = self.taint(node, 0) | (Mask::first(batch.invocations.len()) - *active);
                let reads_unfit = |&lane: &usize| unfit.has(lane & !3 | (lane & keep) ^ flip);
                if unfit.is_empty() { unfit } else { active.lanes().filter(reads_unfit).collect() }
            }
            Action::Shuffle => {
                self.suspects |= self.taints(node, 2) & *active;
                let (grid, sources) = (&self.run.grid, batch.operand(node, 1));
                let source = |lane: usize| grid.subgroup(lane).nth(sources[lane] as usize);
                active.lanes().filter(|&it| source(it).is_none_or(|it| !active.has(it))).collect()
            }
            Action::Fold(_, scalar, _) => {
                self.suspects |= self.taints(node, 2) & *active;
                self.infinite(scalar, active, batch.result(node))
            }
            Action::UniformIndex { site, .. } => {
                let indices = batch.operand(node, 0);
                active.lanes().for_each(|lane| self.sightings.note_index(site, indices[lane]));
                self.taint(node, 0)
            }
            Action::Barrier(barrier) => return self.traffic.barrier(barrier, active),
            Action::Reach(stretch) => return self.sightings.reached[stretch] = true,
            _ => Mask::default(),
        };
        self.tell_gauge(node, active, batch, taint);
        let is_pardoned =
            self.focus.is_some_and(|it| it != node.operation) && node.reads().is_none();
        let taint = if is_pardoned { taint & self.taints(node, usize::MAX) } else { taint };
        node.results.iter().for_each(|result| self.registers[result.index()] = taint & *active);
    }

    /// Ends a batch, at its outputs.
    pub(super) fn finish(&mut self, batch: &Batch) {
        let (symbols, mut shown) = (self.run.symbols, Mask::first(batch.invocations.len()));
        if let Some(alive) = symbols.alive {
            self.suspects |= self.variables[alive.index()][0] & shown;
            let discarded = shown.lanes().filter(|&lane| !batch.is_drawn(symbols, lane));
            let sites =
                discarded.clone().filter_map(|it| self.run.grid.site(batch.invocations[it]));
            self.sightings.discarded.extend(sites.map(|site| site as u32));
            shown -= discarded.collect();
        }
        let racing = if self.focus.is_some() { Mask::default() } else { self.racing };
        let cells = symbols.ports.iter().flat_map(|port| &self.variables[port.variable.index()]);
        let suspects = cells.fold(self.suspects | racing, |all, &cell| all | (cell & shown));
        self.sightings.suspects.extend(suspects.lanes().map(|lane| batch.invocations[lane]));
        self.sightings.ties.finish(batch);
        self.sightings.may_race |= !self.racing.is_empty();
        self.sightings.effort += self.effort * batch.invocations.len() as u64;
    }

    #[inline]
    fn taint(&self, node: &Node, operand: usize) -> Mask {
        self.registers[node.operands[operand].index()]
    }

    /// Of the first `count` operands together.
    #[inline]
    fn taints(&self, node: &Node, count: usize) -> Mask {
        let operands = node.operands.iter().take(count);
        operands.fold(Mask::default(), |all, operand| all | self.registers[operand.index()])
    }

    fn compute(
        &self,
        node: &Node,
        (op, scalar): (Op, Scalar),
        active: &Mask,
        batch: &Batch,
    ) -> Mask {
        let ([a, b, c], level) = ([0, 1, 2].map(|at| batch.operand(node, at)), self.level);
        let (inherited, result) = (self.taints(node, 3), batch.result(node));
        let is_glsl = self.run.program.rules == Rules::Glsl;
        let troubled = match op {
            Op::Select if inherited.is_empty() => inherited,
            Op::Select => {
                let accepted = super::kernels::chosen(level, active, c);
                let chosen = (self.taint(node, 0) & accepted) | (self.taint(node, 1) - accepted);
                return chosen | self.taint(node, 2);
            }
            Op::Float(op) => {
                let is_large = |bits| f32::from_bits(bits).abs() > GREATEST_HALF / 2.0;
                let unclear = match op {
                    // Only the difference of its ends can overflow unseen.
                    FloatOp::Mix => {
                        matching(level, active, [a, b], |a, b| is_large(a) | is_large(b))
                    }
                    _ if points::hides_trouble(op) => *active,
                    _ => Mask::default(),
                };
                let unclear = (unclear | self.infinite(scalar, active, result)) - inherited;
                let hazard =
                    |it: usize| points::float_hazard(op, scalar, [a[it], b[it], c[it]], result[it]);
                unclear.filtered(|lane| hazard(lane).is_some())
            }
            Op::Int(op @ (IntOp::Div | IntOp::Rem | IntOp::ShiftLeft | IntOp::ShiftRight))
                if is_glsl =>
            {
                matching(level, active, [a, b], |a, b| points::is_undefined(op, scalar, [a, b]))
            }
            Op::Compare(_) if scalar.is_float() => {
                let is_nan = |bits| f32::from_bits(bits).is_nan();
                matching(level, active, [a, b], |a, b| is_nan(a) | is_nan(b))
            }
            Op::Prefer if self.profile == Profile::Typical => Mask::default(),
            Op::Require | Op::Prefer => matching(level, active, [b, b], |holds, _| holds != 1),
            Op::Convert(to) if to.is_float() => self.infinite(to, active, result),
            Op::Convert(to) if scalar.is_float() && is_glsl => {
                let limits = to.limits();
                matching(level, active, [a, a], |a, _| !limits.contains(Scalar::F32.number(a)))
            }
            Op::Relax(Qualifier::Mediump, _) if scalar.is_float() => {
                self.infinite(scalar, active, result)
            }
            Op::Relax(qualifier, _) => {
                active.filtered(|lane| points::overflows_at(qualifier, scalar, a[lane]))
            }
            _ => Mask::default(),
        };
        inherited | troubled
    }

    /// The lanes whose results are floats, and infinite or NaN.
    #[inline]
    fn infinite(&self, scalar: Scalar, active: &Mask, results: &[u32]) -> Mask {
        match scalar.is_float() {
            true => {
                matching(self.level, active, [results; 2], |it, _| !f32::from_bits(it).is_finite())
            }
            false => Mask::default(),
        }
    }

    fn image(&self, node: &Node, image: &ImageOp, active: &Mask, batch: &Batch) -> Mask {
        let (all, inputs) = (self.taints(node, usize::MAX), self.run.inputs);
        let ImageKind::Sample(sampling) = image.kind else { return all };
        let uses_lod = |lane: usize| {
            let texture = inputs.texture(image.texture, batch.operand(node, 0)[lane]);
            let sampler = inputs.sampler(sampling.sampler, batch.operand(node, 1)[lane]);
            texture.zip(sampler).is_none_or(|(texture, sampler)| needs_lod(texture, sampler))
        };
        self.taints(node, 2 + Sampling::LOD) | (all & *active).filtered(uses_lod)
    }

    fn load(&mut self, node: &Node, place: Place, active: &Mask, batch: &Batch) -> Mask {
        self.decide(node, active);
        let (offsets, cells) = (batch.operand(node, 0), &self.variables[place.variable.index()]);
        match self.run.space(place.variable) {
            Space::Invocation if place.within.is_none() => cells[place.base as usize],
            Space::Invocation => {
                active.filtered(|lane| cells[(place.base + offsets[lane]) as usize].has(lane))
            }
            _ => {
                self.racing |= self.traffic.read(place, offsets, active, batch);
                Mask::default()
            }
        }
    }

    fn store(&mut self, node: &Node, place: Place, active: &Mask, batch: &Batch) {
        self.decide(node, active);
        let (offsets, taint) = (batch.operand(node, 0), self.taint(node, 1) & *active);
        let cells = &mut self.variables[place.variable.index()];
        match self.run.space(place.variable) {
            Space::Invocation if place.within.is_none() => {
                let cell = &mut cells[place.base as usize];
                *cell = (*cell - *active) | taint;
            }
            Space::Invocation => active.lanes().for_each(|lane| {
                cells[(place.base + offsets[lane]) as usize].set(lane, taint.has(lane));
            }),
            _ => {
                self.suspects |= taint;
                self.racing |= self.traffic.write(place, offsets, active, batch);
            }
        }
    }
}

/// A conversion to an integer is compiled to a `trunc` first.
fn rounds_one_way(op: Op) -> bool {
    matches!(op, Op::Float(FloatOp::Floor | FloatOp::Ceil | FloatOp::Trunc))
}

/// About how many simple instructions the ranged machine does in the time of this one.
fn effort(action: &Action) -> u64 {
    match action {
        Action::Image(_) => 32,
        Action::Fold(..) => 16,
        Action::Compute(Op::Float(op), _) if op.is_transcendental() => 8,
        Action::Load(place) | Action::Store(place) if place.within.is_some() => 4,
        Action::Reach(_) => 0,
        _ => 1,
    }
}
