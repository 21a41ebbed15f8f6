//! Runs the nodes for one batch after another.

use std::array::from_fn;
use std::mem;

use fearless_simd::Level;
use lantern_sampling::{Interval, SamplerModel, allowed, sample};
use naga::Barrier;

use super::batch::Batch;
use super::focus::Focus;
use super::forecast::{Forecast, Outlook};
use super::lag::Lag;
use super::lean::{self, Lean};
use super::lookout::Lookout;
use super::losses::{Sample, Samples};
use super::{Endless, Schedule, Stop, fragments, kernels};
use crate::code::{Action, Atomic, Code, Input, Node, Place, Question, Space};
use crate::compile::PROBE;
use crate::image::{ImageKind, ImageOp, Sampling};
use crate::mask::{MOST_LANES, Mask};
use crate::paged::Paged;
use crate::raster::{Cursor, Detail};
use crate::run::Run;
use crate::{Options, Overrun, Scalar};

/// No loop is judged before it has had more turns than any that halves or doubles a number.
const FEWEST_TURNS: u64 = 33;

/// For each variable, the cells that have been written, if it is bound.
pub(super) type Writes = Vec<Paged<Option<u32>>>;

/// What a machine does beside computing values.
pub(super) enum Duty<'a> {
    None,
    Look(Box<Lookout<'a>>),
    /// With a hash of each lane's decisions.
    Lean(Lean, Vec<u32>),
}

pub(super) struct Machine<'a> {
    run: &'a Run<'a>,
    code: &'a Code,
    level: Level,
    schedule: Schedule,
    lag: Option<Lag>,
    cursor: Option<Cursor<'a>>,
    step_limit: u64,
    pub(super) patience: u64,
    pub(super) duty: Duty<'a>,
    /// If only some pixels of the batch matter.
    pub(super) focus: Option<Focus<'a>>,
    pub(super) batch: Batch,
    pub(super) writes: Writes,
    /// For each label, the lanes that wait at the end of its block.
    exited: Vec<Mask>,
    /// Of the loops that are in a turn which is sampled.
    forecasts: Vec<Forecast>,
    /// What a probe has seen.
    pub(super) samples: Samples,
    pub(super) steps: u64,
    pub(super) turns: u64,
    /// Whether only part of a workgroup has come to a barrier.
    pub(super) has_split: bool,
}

impl<'a> Machine<'a> {
    pub(super) fn new(
        run: &'a Run<'a>,
        options: &Options,
        schedule: Schedule,
        duty: Duty<'a>,
    ) -> Self {
        let code = match duty {
            Duty::None => &run.program.plain,
            Duty::Lean(..) => &run.leaning().code,
            Duty::Look(_) => run.program.screened(),
        };
        let detail = match duty {
            Duty::Lean(lean, _) => Detail::Errors(lean.profile),
            _ => Detail::Values,
        };
        Self {
            cursor: run.cursor(detail),
            run,
            code,
            level: Level::new(),
            schedule,
            lag: (schedule == Schedule::Lagging).then(Lag::default),
            step_limit: options.step_limit,
            patience: options.patience(),
            duty,
            focus: None,
            batch: Batch::new(run, code),
            writes: vec![Paged::default(); run.memory.len()],
            exited: vec![Mask::default(); run.symbols.labels],
            forecasts: Vec::new(),
            samples: Samples::new(),
            steps: 0,
            turns: 0,
            has_split: false,
        }
    }

    pub(super) fn run_batch(&mut self, invocations: Vec<u32>) -> Result<(), Stop> {
        for (variable, cells) in self.run.symbols.variables.iter().zip(&mut self.batch.variables) {
            if variable.space == Space::Workgroup {
                cells.fill(0);
            }
        }
        self.lag.iter_mut().for_each(Lag::start_workgroup);
        match &mut self.duty {
            Duty::None => {}
            Duty::Look(lookout) => lookout.start(),
            Duty::Lean(_, paths) => *paths = vec![0; self.batch.lanes],
        }
        if let Some(cursor) = &mut self.cursor {
            let pixels = invocations.iter().map(|&it| self.run.grid.position(it));
            cursor
                .start_for(pixels, |lane| self.focus.as_ref().is_none_or(|it| it.pixels.has(lane)));
        }
        let mut active = Mask::first(invocations.len());
        (self.batch.invocations, self.steps, self.turns) = (invocations, 0, 0);
        self.run(&self.code.body, &mut active)?;
        if let Duty::Look(lookout) = &mut self.duty {
            lookout.finish(&self.batch);
        }
        Ok(())
    }

    /// Leaves in `active` the lanes that come to the end.
    fn run(&mut self, nodes: &[Node], active: &mut Mask) -> Result<(), Stop> {
        self.steps += nodes.len() as u64 + 1;
        for node in nodes {
            match &node.action {
                Action::If(accept, reject) => {
                    if let Duty::Look(lookout) = &mut self.duty {
                        lookout.branch(node, active, &self.batch);
                    }
                    let mut chosen =
                        kernels::chosen(self.level, active, self.batch.operand(node, 0));
                    *active -= chosen;
                    for (body, lanes) in [(accept, &mut chosen), (reject, &mut *active)] {
                        if !lanes.is_empty() {
                            self.run(body, lanes)?;
                        }
                    }
                    *active |= chosen;
                }
                Action::Loop(body) => self.repeat(node, body, active)?,
                Action::Block(label, body) => {
                    self.run(body, active)?;
                    *active |= mem::take(&mut self.exited[label.index()]);
                }
                Action::Exit(label) => self.exited[label.index()] |= mem::take(active),
                _ => {
                    self.forecasts
                        .iter_mut()
                        .for_each(|it| it.note(node, active, &self.batch.registers));
                    self.step(node, active);
                    continue;
                }
            }
            if active.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn repeat(&mut self, node: &Node, body: &[Node], active: &mut Mask) -> Result<(), Stop> {
        let (start, mut turns, mut forecast) = (self.steps, 0, None::<Forecast>);
        if let Duty::Look(lookout) = &mut self.duty {
            lookout.enter_loop(node, active, &self.batch);
        }
        while !active.is_empty() {
            if self.steps > self.step_limit {
                return Err(self.overrun(node, None));
            }
            if forecast.is_none() && turns >= FEWEST_TURNS && self.steps - start > self.patience / 2
            {
                forecast = Some(Forecast::new(self.run.program, node.operation, turns));
            }
            let sampled = forecast.take_if(|it| it.due == turns);
            let is_sampled = sampled.is_some();
            self.forecasts.extend(sampled);
            (turns, self.turns) = (turns + 1, self.turns + 1);
            // The limit is met in some inner loop, but the outermost says more.
            self.run(body, active).map_err(|stop| match stop {
                Stop::Overrun(Overrun { needed: None, .. }) => self.overrun(node, None),
                stop => stop,
            })?;
            if let Some(mut sampled) = self.forecasts.pop_if(|_| is_sampled) {
                match sampled.advance(active) {
                    Some(outlook) => self.heed(node, outlook, (self.steps - start) / turns)?,
                    None => forecast = Some(sampled),
                }
            }
        }
        Ok(())
    }

    /// Gives up a loop that will not end, or only far past the limit.
    fn heed(&self, node: &Node, outlook: Outlook, steps_per_turn: u64) -> Result<(), Stop> {
        match outlook {
            Outlook::Endless(lane) => Err(Stop::Endless(Endless {
                operation: node.operation,
                invocation: self.batch.invocations[lane],
                steps: self.steps,
            })),
            Outlook::Ends(turns) => {
                let needed =
                    turns.map(|it| (self.steps as f64 + it * steps_per_turn as f64) as u64);
                let is_hopeless = needed.is_some_and(|it| it / 2 > self.step_limit);
                if is_hopeless { Err(self.overrun(node, needed)) } else { Ok(()) }
            }
        }
    }

    fn overrun(&self, node: &Node, needed: Option<u64>) -> Stop {
        Stop::Overrun(Overrun { span: self.run.symbols[node.operation].span, needed })
    }

    fn step(&mut self, node: &Node, active: &Mask) {
        let narrowed = self.focus.as_ref().and_then(|it| it.narrowed(node, active));
        let active = narrowed.as_ref().unwrap_or(active);
        let mut lost = Mask::default();
        match node.action {
            Action::Store(place) => self.store(node, place, active),
            Action::Declare { variable, .. } => {
                let Batch { variables, lanes, .. } = &mut self.batch;
                for cell in variables[variable.index()].chunks_exact_mut(*lanes) {
                    kernels::blend(self.level, active, &[0; MOST_LANES], cell);
                }
            }
            Action::Atomic(place, atomic) => self.atomic(node, place, atomic, active),
            Action::Barrier(barrier) if barrier != Barrier::SUB_GROUP => {
                self.has_split |= self.run.grid.splits_a_workgroup(active);
            }
            Action::Watch(ref name, ref types) if name == PROBE => self.sample(node, types, active),
            Action::Image(ref image) => {
                lost = active.filtered(|lane| {
                    let answer = self.image(node, image, lane);
                    for (result, value) in node.results.iter().zip(answer.unwrap_or_default()) {
                        self.batch.registers[result.index()][lane] = image.scalar.bits(value);
                    }
                    answer.is_none()
                });
            }
            _ if node.results.is_empty() => {}
            Action::Input(input, scalar)
                if (matches!(input, Input::Raster(_))
                    || self.run.grid.varying(input).is_some()) =>
            {
                let asked = fragments::Asked {
                    node,
                    input,
                    scalar,
                    lean: self.lean(),
                    varying: self.run.grid.varying(input),
                };
                let result = &mut self.batch.registers[node.results[0].index()];
                if let Some(cursor) = &mut self.cursor {
                    asked.answer(cursor, active, result);
                    if let (Some(focus), Input::Raster(Question::Next)) = (&mut self.focus, input) {
                        focus.advance(cursor, *active, result);
                    }
                }
            }
            _ => {
                let mut result = mem::take(&mut self.batch.registers[node.results[0].index()]);
                self.evaluate(node, active, &mut result);
                if let Duty::Lean(lean, paths) = &mut self.duty {
                    lean.apply(self.level, node, active, &self.batch, &mut result);
                    lean::note_decisions(self.level, node, active, &result, paths);
                }
                self.batch.registers[node.results[0].index()] = result;
            }
        }
        if let Duty::Look(lookout) = &mut self.duty {
            lookout.step(node, active, &self.batch, lost);
        }
    }

    fn lean(&self) -> Option<Lean> {
        match self.duty {
            Duty::Lean(lean, _) => Some(lean),
            _ => None,
        }
    }

    fn atomic(&mut self, node: &Node, place: Place, atomic: Atomic, active: &Mask) {
        let mut lanes: Vec<_> = active.lanes().collect();
        self.schedule.arrange(&mut lanes);
        let looks_back = self.run.program.protocol.look_backs.contains_key(&node.operation);
        for lane in lanes {
            let [offset, value, expected] = [0, 1, 2].map(|at| self.batch.operand(node, at)[lane]);
            let mut old = self.read_shared(place, offset, lane);
            let new = atomic.apply(place.scalar, old, value, expected);
            self.write(place, offset, lane, new);
            let slot = (place.variable, place.base + offset);
            match &mut self.lag {
                Some(lag) if looks_back => old = lag.look_back(slot, old),
                Some(lag) => lag.note(slot, old, new),
                None => {}
            }
            node.results.iter().for_each(|result| self.batch.registers[result.index()][lane] = old);
        }
    }

    fn sample(&mut self, node: &Node, types: &[Scalar], active: &Mask) {
        let count = types.len() / 2;
        for (at, &scalar) in types[..count].iter().enumerate() {
            for lane in active.lanes() {
                let [full, relaxed] =
                    [at, count + at].map(|it| scalar.number(self.batch.operand(node, it)[lane]));
                let sample =
                    Sample { scalar, full, relaxed, invocation: self.batch.invocations[lane] };
                sample.add_to(&mut self.samples, node.operation);
            }
        }
    }

    fn evaluate(&self, node: &Node, active: &Mask, result: &mut [u32]) {
        fn fill(active: &Mask, result: &mut [u32], value: impl Fn(usize) -> u32) {
            active.lanes().for_each(|lane| result[lane] = value(lane));
        }
        let (grid, operand) = (&self.run.grid, |index| self.batch.operand(node, index));
        // What an inactive lane holds is left over from other batches.
        let from =
            |other: usize, lane: usize| operand(0)[if active.has(other) { other } else { lane }];
        match node.action {
            Action::Compute(op, scalar) => {
                kernels::compute(self.level, op, scalar, active, [0, 1, 2].map(operand), result);
            }
            Action::Input(input, scalar) => {
                let is_up = self
                    .lean()
                    .filter(|_| scalar == Scalar::F32)
                    .map(|it| it.errs_up(lean::site(node), 0));
                fill(active, result, |lane| {
                    let (value, error) = grid.input(input, self.batch.invocations[lane]);
                    let range = Interval::point(value).widened(error);
                    scalar.bits(is_up.map_or(value, |is_up| lean::end_of(range, is_up, value)))
                });
            }
            Action::UniformIndex { .. } => result.copy_from_slice(operand(0)),
            Action::Length { variable, start, stride } => {
                result.fill(self.run.length(variable, start, stride));
            }
            Action::Pick => {
                fill(active, result, |lane| operand(1 + operand(0)[lane] as usize)[lane]);
            }
            Action::Load(place) => {
                let (variable, base, offsets) = (place.variable.index(), place.base, operand(0));
                let (memory, cells) =
                    (&self.run.memory[variable], &self.batch.variables[variable][..]);
                let cells = match self.run.space(place.variable) {
                    Space::Invocation if place.within.is_none() => {
                        return result.copy_from_slice(
                            &cells[base as usize * self.batch.lanes..][..self.batch.lanes],
                        );
                    }
                    Space::Invocation => {
                        let cell =
                            |lane: usize| (base + offsets[lane]) as usize * self.batch.lanes + lane;
                        return fill(active, result, |lane| cells[cell(lane)]);
                    }
                    Space::Workgroup => cells,
                    _ if memory.is_written => {
                        return fill(active, result, |lane| {
                            self.read_shared(place, offsets[lane], lane)
                        });
                    }
                    _ if place.within.is_none() => {
                        return result.fill(memory.initial[base as usize]);
                    }
                    _ => &memory.initial,
                };
                kernels::gather(
                    self.level,
                    active,
                    (cells, base),
                    [offsets, &self.batch.starts[variable]],
                    result,
                );
            }
            Action::Quad { keep, flip } => {
                fill(active, result, |lane| from(lane & !3 | (lane & keep) ^ flip, lane));
            }
            Action::Shuffle => fill(active, result, |lane| {
                from(grid.subgroup(lane).nth(operand(1)[lane] as usize).unwrap_or(lane), lane)
            }),
            Action::Fold(op, scalar, kind) => fill(active, result, |lane| {
                let values = grid.folded(lane, kind).filter(|&it| active.has(it));
                let values = values.map(|other| operand(0)[other]);
                values.reduce(|all, it| op.apply(scalar, [all, it, 0])).unwrap_or(operand(1)[lane])
            }),
            _ => {}
        }
    }

    #[inline]
    fn read_shared(&self, place: Place, offset: u32, lane: usize) -> u32 {
        let (variable, cell) = (place.variable.index(), (place.base + offset) as usize);
        match self.run.space(place.variable) {
            Space::Workgroup => {
                self.batch.variables[variable][self.batch.starts[variable][lane] as usize + cell]
            }
            _ => self.writes[variable].get(cell).unwrap_or(self.run.memory[variable].initial[cell]),
        }
    }

    #[inline]
    fn write(&mut self, place: Place, offset: u32, lane: usize, value: u32) {
        let (variable, cell) = (place.variable.index(), (place.base + offset) as usize);
        match self.run.space(place.variable) {
            Space::Invocation => {
                self.batch.variables[variable][cell * self.batch.lanes + lane] = value;
            }
            Space::Workgroup => {
                self.batch.variables[variable][self.batch.starts[variable][lane] as usize + cell] =
                    value;
            }
            _ => *self.writes[variable].entry(cell) = Some(value),
        }
    }

    fn store(&mut self, node: &Node, place: Place, active: &Mask) {
        if place.within.is_none() && self.run.space(place.variable) == Space::Invocation {
            let cell = &mut self.batch.variables[place.variable.index()]
                [place.base as usize * self.batch.lanes..];
            return kernels::blend(
                self.level,
                active,
                &self.batch.registers[node.operands[1].index()],
                cell,
            );
        }
        for lane in active.lanes() {
            self.write(
                place,
                self.batch.operand(node, 0)[lane],
                lane,
                self.batch.operand(node, 1)[lane],
            );
        }
    }

    /// None for a texel or a level that does not exist.
    fn image(&self, node: &Node, image: &ImageOp, lane: usize) -> Option<[f64; 4]> {
        let operand = |index: usize| self.batch.operand(node, index)[lane];
        let texture = self.run.inputs.texture(image.texture, operand(0))?;
        let leaning =
            |values: [f64; 4], ranges: &dyn Fn(&SamplerModel) -> Option<[Interval; 4]>| {
                let Some(lean) = self.lean().filter(|_| image.scalar == Scalar::F32) else {
                    return Some(values);
                };
                let (ranges, invocation) =
                    (ranges(lean.profile.sampler())?, self.batch.invocations[lane]);
                let is_up =
                    lean.errs_up(lean::site(node).wrapping_add(self.turns as u32), invocation);
                Some(from_fn(|at| lean::end_of(ranges[at], is_up, values[at])))
            };
        match image.kind {
            ImageKind::Load => {
                let (at, level, sample) = ([1, 2, 3].map(operand), operand(4), operand(5));
                leaning(texture.load(at, level, sample)?, &|model| {
                    texture.load_range(model, at, level, sample)
                })
            }
            ImageKind::Sample(sampling) => {
                let sampler = self.run.inputs.sampler(sampling.sampler, operand(1))?;
                let operands: [_; Sampling::MOST_OPERANDS] =
                    from_fn(|index| f64::from(f32::from_bits(operand(index + 2))));
                let read = sampling.read(&operands[..node.operands.len() - 2], |number| number);
                let ranges =
                    |model: &_| Some(allowed(model, texture, sampler, &read.map(Interval::point)));
                leaning(sample(texture, sampler, &read), &ranges)
            }
            query => query.answer(texture, operand(1)).map(|[x, y, z]| [x, y, z, 0].map(f64::from)),
        }
    }
}
