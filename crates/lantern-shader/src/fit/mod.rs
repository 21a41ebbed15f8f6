//! Fits made-up integers and lengths to each other, by trying them.
//!
//! Nothing in a shader says that `rows * columns` is the length of a buffer, or which `mode` reaches
//! most of its lines. So short runs are scored, and one thing is changed at a time:
//!
//! 1. Uniform floats are [steered](steer) away from values that leave everything undefined.
//! 2. While an index is out of bounds, the made-up arrays and textures grow.
//! 3. Each made-up integer takes its other values, and keeps the one that scores best.
//! 4. Each array and texture shrinks back, unless that scores worse.
//! 5. If next to nothing can be judged, the integers start again from others.
//!
//! This gives the *calm* inputs, on which adapters are judged. The [search](crate::search) starts from them.
//! Ranges are derived only for inputs that the plain run shows may be the best so far.
//!
//! The budget counts work and not time, so every machine ends with the same inputs.

mod score;
mod steer;

use itertools::{Itertools, iproduct};
use lantern_interp::{Argument, Inputs, Options, Work};

use self::score::Score;
use crate::Input;
use crate::make_up::{Address, Choices, Draft, Extent, Open, Role, Setting};
use crate::read::{self, Files};
use crate::reflect::{Code, Interface};
use crate::trials::Trials;

/// How much arrays grow at each attempt, and the sides of textures.
const GROWTH: [(f64, f64); 4] = [(4.0, 2.0), (16.0, 2.0), (64.0, 4.0), (512.0, 4.0)];
const MOST_GROWN_BYTES: usize = 2 << 20;
const MOST_GROWN_SIDE: f64 = 512.0;

/// The side of a trial's target.
const SAMPLED_SIDE: u32 = 16;
const STEP_LIMIT: u64 = 1 << 17;
/// In operations, roughly. The turn of a loop, and a value of an output, each count as several.
const BUDGET: u64 = 1 << 25;
const SEVERAL: u64 = 16;
const MOST_TRIALS: u64 = 48;
/// About so many of a kernel's get ranges, unless that would cost more than this.
const RANGED_INVOCATIONS: u32 = 256;
const MOST_RANGED_EFFORT: u64 = 1 << 22;

/// A set of inputs, and how it did.
#[derive(Clone)]
struct Attempt {
    choices: Choices,
    inputs: Inputs,
    score: Score,
}

/// The flaws of the inputs that a trial is up against. One that is sure to have more gets no ranges.
type Rival = Option<u32>;

/// What a change is made for.
#[derive(Clone, Copy)]
enum Wish {
    FewerFlaws,
    NoMoreFlaws,
    /// That no index is out of bounds, whatever else then shows.
    InBounds,
}

struct Fitting<'a> {
    code: &'a Code,
    interface: &'a Interface,
    draft: &'a Draft,
    files: &'a Files<'a>,
    budget: u64,
}

/// The best inputs that were found.
pub(crate) struct Fit {
    pub(crate) choices: Choices,
    pub(crate) inputs: Inputs,
    /// See [`Score::is_futile`].
    pub(crate) is_futile: bool,
}

/// Starts from the draft's inputs, which are `first`.
pub(crate) fn fit<'a>(
    code: &'a Code,
    interface: &'a Interface,
    draft: &'a Draft,
    first: Inputs,
    files: &'a Files<'a>,
) -> Fit {
    let mut fitting = Fitting { code, interface, draft, files, budget: BUDGET };
    let (choices, inputs) = fitting.steered(draft.choices.clone(), first);
    let has_tested_length =
        draft.tested_lengths.iter().any(|it| choices.get(it).and_then(Input::number).is_some());
    let is_settled = draft.knobs.is_empty() && draft.lengths.is_empty() && !has_tested_length;
    let score = if is_settled { None } else { fitting.score(&choices, &inputs, None) };
    let Some(score) = score else { return Fit { choices, inputs, is_futile: false } };
    let (start, mut best) = (choices.inputs.clone(), Attempt { choices, inputs, score });
    fitting.grow(&mut best);
    fitting.try_fewer_workgroups(&mut best);
    fitting.turn_knobs(&mut best);
    // Shrinking comes last, but must not be starved.
    fitting.budget += BUDGET / 4;
    fitting.grow(&mut best);
    fitting.shrink(&mut best);
    if best.score.is_futile {
        fitting.start_again(&mut best);
    }
    if best.score == Score::TOO_LONG || best.score.is_out_of_bounds && fitting.budget == 0 {
        fitting.grow_untried(&mut best);
    }
    let Attempt { choices, inputs, score } = best;
    // Other integers may lead to other lines.
    let (choices, inputs) =
        if choices.inputs == start { (choices, inputs) } else { fitting.steered(choices, inputs) };
    Fit { choices, inputs, is_futile: score.is_futile }
}

impl Fitting<'_> {
    fn steered(&self, choices: Choices, inputs: Inputs) -> (Choices, Inputs) {
        let Self { code, interface, draft, files, .. } = *self;
        let is_steerable = |it: &Open| {
            matches!(it.setting, Setting::Single | Setting::Element { in_kernel: true })
                && it.numbers.scalar.is_float()
                && !it.is_given
        };
        if !draft.open.iter().any(is_steerable) {
            return (choices, inputs);
        }
        let options = Options { step_limit: STEP_LIMIT, ..Options::default() };
        let mut trials = Trials::new((code, interface, draft), (&choices, &inputs), files, options);
        let changes = steer::steer(&mut trials);
        let steered = Choices { extent: choices.extent.clone(), ..trials.choices(&changes) };
        match read::inputs(interface, &steered, files, Some((&choices, &inputs))) {
            Ok(inputs) => (steered, inputs),
            Err(_) => (choices, inputs),
        }
    }

    /// Some kernels refuse to run in more than one. Others use y only to fold a long row, by a stride
    /// that is made up. Any other cut could hide a race.
    fn try_fewer_workgroups(&mut self, best: &mut Attempt) {
        let mut choices = best.choices.clone();
        let Extent { workgroups: [across, down, _], workgroup_size: [_, rows, _], .. } =
            choices.extent;
        choices.extent.workgroups = match best.score {
            _ if !self.draft.is_dispatch_free => return,
            Score { writes_nothing: true, .. } => [1; 3],
            Score { has_race: true, .. } if rows == 1 && down > 1 => [across, 1, 1],
            _ => return,
        };
        self.try_out(best, choices, Wish::FewerFlaws);
    }

    /// A kernel on tensors has dozens of sides and strides, which agree only if most are small. It may also
    /// fold one long row of workgroups into y and z.
    fn start_again(&mut self, best: &mut Attempt) {
        const STARTS: [(&[Role], u32); 4] = [
            (&[Role::Dimension], 1),
            (&[], 0),
            (&[Role::Dimension, Role::Count], 1),
            (&[Role::Dimension, Role::Count], 4),
        ];
        let (draft, left) = (self.draft, self.budget);
        let Extent { workgroups: all @ [across, ..], workgroup_size: [_, rows, slices], .. } =
            draft.choices.extent;
        let folded = (draft.is_dispatch_free && rows * slices == 1).then_some([across, 1, 1]);
        let mut tried = vec![(all, draft.choices.inputs.clone())];
        for ((roles, side), workgroups) in
            iproduct!(STARTS, [Some(all), folded].into_iter().flatten())
        {
            let mut choices = draft.choices.clone();
            choices.extent.workgroups = workgroups;
            for knob in draft.knobs.iter().filter(|knob| roles.contains(&knob.role)) {
                choices.set(&knob.address, side.into());
            }
            let start = (workgroups, choices.inputs.clone());
            if tried.contains(&start) {
                continue;
            }
            tried.push(start);
            self.budget = BUDGET;
            let Some(mut other) = self.trial(best, choices) else { continue };
            self.grow(&mut other);
            if other.score.is_futile {
                continue;
            }
            best.clone_from(&other);
            self.budget += BUDGET;
            self.turn_each(&mut other);
            if !other.score.is_futile {
                *best = other;
            }
            self.budget += BUDGET / 4;
            self.shrink(best);
            break;
        }
        self.budget = left;
    }

    fn grow(&mut self, best: &mut Attempt) {
        let round = |at| {
            Some((
                at,
                (self.draft.choices.get(at)?.number()? as u32).checked_next_power_of_two()?.into(),
            ))
        };
        let rounded: Vec<_> = self.draft.tested_lengths.iter().filter_map(round).collect();
        // A length that the shader tests is only rounded, and the search then tries it as it was.
        for (others, growth) in iproduct!([&[][..], &rounded].into_iter().dedup(), GROWTH) {
            let lengths = self.draft.lengths.iter();
            let grown = lengths.filter_map(|at| Some((at, self.grown(at, growth)?)));
            let grown: Vec<_> = grown.chain(others.iter().cloned()).collect();
            if best.score.is_out_of_bounds {
                self.attempt(best, &grown, Wish::InBounds);
            }
        }
    }

    /// Where trials cost too much, arrays are made long enough for most kernels.
    fn grow_untried(&self, best: &mut Attempt) {
        let mut choices = best.choices.clone();
        for address in &self.draft.lengths {
            if let Some(length @ Input::Number(_)) = self.grown(address, (256.0, 1.0)) {
                choices.set(address, length);
            }
        }
        if let Ok(inputs) =
            read::inputs(self.interface, &choices, self.files, Some((&best.choices, &best.inputs)))
        {
            (best.choices, best.inputs) = (choices, inputs);
        }
    }

    fn grown(&self, address: &Address, (length, side): (f64, f64)) -> Option<Input> {
        let times = |first: &Input, factor: f64, most: f64| {
            first.number().map(|first| (first * factor).min(most).max(first).into())
        };
        match self.draft.choices.get(address)? {
            Input::List(sides) => {
                let factor = |axis| if axis < 2 { side } else { 1.0 };
                let sides = sides.iter().enumerate();
                sides
                    .map(|(axis, it)| times(it, factor(axis), MOST_GROWN_SIDE))
                    .collect::<Option<_>>()
                    .map(Input::List)
            }
            first => {
                let (_, stride) = self.interface.ports[address.port].shape()?.tail()?;
                times(first, length, (MOST_GROWN_BYTES / stride) as f64)
            }
        }
    }

    fn turn_knobs(&mut self, best: &mut Attempt) {
        let knobs = &self.draft.knobs;
        // The sides of matrices must often agree, so they first change together.
        for side in [4_u32, 32, 64] {
            let sides = knobs.iter().filter(|knob| knob.role == Role::Dimension);
            let sides: Vec<_> = sides.map(|knob| (&knob.address, side.into())).collect();
            if sides.len() > 1 && best.score.flaws > 0 {
                self.attempt(best, &sides, Wish::FewerFlaws);
            }
        }
        self.turn_each(best);
    }

    /// Every knob gets its second guess before any gets its third.
    fn turn_each(&mut self, best: &mut Attempt) {
        let knobs = &self.draft.knobs;
        for rank in 0..knobs.iter().map(|knob| knob.others.len()).max().unwrap_or(0) {
            for knob in knobs {
                if let Some(other) = knob.others.get(rank).filter(|_| best.score.flaws > 0) {
                    self.attempt(best, &[(&knob.address, other.clone())], Wish::FewerFlaws);
                }
            }
        }
    }

    fn shrink(&mut self, best: &mut Attempt) {
        for address in &self.draft.lengths {
            let first = self.draft.choices.get(address).cloned();
            self.attempt(best, first.map(|first| (address, first)).as_slice(), Wish::NoMoreFlaws);
        }
    }

    fn attempt(&mut self, best: &mut Attempt, changes: &[(&Address, Input)], wish: Wish) {
        let mut choices = best.choices.clone();
        changes.iter().for_each(|(address, value)| choices.set(address, value.clone()));
        if self.budget > 0 && choices.inputs != best.choices.inputs {
            self.try_out(best, choices, wish);
        }
    }

    /// Keeps `choices` if they do what is wished.
    fn try_out(&mut self, best: &mut Attempt, choices: Choices, wish: Wish) {
        let old = best.score;
        let rival = match wish {
            Wish::FewerFlaws => Some(old.flaws.saturating_sub(1)),
            Wish::NoMoreFlaws => Some(old.flaws),
            Wish::InBounds => None,
        };
        let is_kept = |Attempt { score: new, .. }: &Attempt| match wish {
            Wish::FewerFlaws => new.flaws < old.flaws,
            Wish::NoMoreFlaws => {
                new.flaws <= old.flaws && new.is_out_of_bounds <= old.is_out_of_bounds
            }
            Wish::InBounds => {
                new.flaws < old.flaws || !new.is_out_of_bounds && *new != Score::TOO_LONG
            }
        };
        if let Some(trial) = self.trial_against(best, choices, rival).filter(is_kept) {
            *best = trial;
        }
    }

    fn trial(&mut self, best: &Attempt, choices: Choices) -> Option<Attempt> {
        self.trial_against(best, choices, None)
    }

    fn trial_against(&mut self, best: &Attempt, choices: Choices, rival: Rival) -> Option<Attempt> {
        let known = Some((&best.choices, &best.inputs));
        let inputs = read::inputs(self.interface, &choices, self.files, known).ok()?;
        Some(Attempt { score: self.score(&choices, &inputs, rival)?, choices, inputs })
    }

    fn score(&mut self, choices: &Choices, inputs: &Inputs, rival: Rival) -> Option<Score> {
        let inputs = Inputs { resources: inputs.resources.clone(), work: thinned(&inputs.work) };
        let invocations = match inputs.work {
            Work::Dispatch { .. } => choices.extent.invocations(),
            Work::Draw { size: [width, height], .. } => (width * height).into(),
            Work::Calls { count, .. } => count.into(),
        };
        // By the scale of a pass, the best inputs would be those that give the least work to do.
        let options = Options {
            step_limit: STEP_LIMIT,
            is_rough: true,
            is_exhaustive: false,
            ..Options::default()
        };
        // A few plain values tell what the whole would cost.
        let every = invocations.div_ceil(u64::from(SAMPLED_SIDE * SAMPLED_SIDE)) as u32;
        let glimpse = self.code.program.values(&inputs, &Options { every, ..options }).ok()?;
        let values: usize = glimpse.outputs.iter().map(|output| output.values.len()).sum();
        let functions =
            self.code.module.functions.iter().map(|(_, it)| it).chain([self.code.function().0]);
        let operations = functions.map(|function| function.expressions.len() as u64).sum::<u64>();
        let each = operations + glimpse.loop_turns * SEVERAL.max(operations / SEVERAL);
        let work = invocations * each + SEVERAL * values as u64;
        let is_affordable = glimpse.finished && work <= BUDGET;
        let spent = if is_affordable { work } else { 0 };
        self.budget = self.budget.saturating_sub(spent.max(BUDGET / MOST_TRIALS));
        if !is_affordable {
            return Some(Score::TOO_LONG);
        }
        let sketch = self.code.program.sketch(&inputs, &options).ok()?;
        let guess = Score::guess(&sketch);
        // A hazard that no input is to blame for beats all else.
        let may_be_of_the_code = sketch.may_race_or_split;
        match rival {
            _ if !sketch.values.finished => return Some(Score::TOO_LONG),
            _ if guess.is_out_of_bounds => return Some(guess),
            Some(most) if guess.flaws > most && !may_be_of_the_code => return Some(guess),
            _ => {}
        }
        let program = &self.code.program;
        let options = Options { step_limit: 2 * sketch.values.steps + 1024, ..options };
        if !matches!(inputs.work, Work::Dispatch { .. }) {
            return Some(Score::of(
                &sketch,
                &program.bounds(&inputs, &options).ok()?,
                Some(invocations),
            ));
        }
        let units = program.spread(&inputs, RANGED_INVOCATIONS).ok()?;
        let effort = sketch.effort
            * units.len() as u64
            * u64::from(choices.extent.workgroup_size.iter().product::<u32>());
        if effort > MOST_RANGED_EFFORT {
            return Some(guess);
        }
        self.budget = self.budget.saturating_sub(effort);
        Some(Score::of(&sketch, &program.examine(&inputs, &options, &units).ok()?, None))
    }
}

/// A few calls, or a grid of pixels that takes in the last row and column. A dispatch stays whole.
fn thinned(work: &Work) -> Work {
    let mut work = work.clone();
    match &mut work {
        Work::Dispatch { .. } => {}
        Work::Draw { size, raster: Some(raster), .. } => {
            *raster = raster.thumbnail().unwrap_or_else(|| raster.clone());
            *size = raster.drawing().size;
        }
        Work::Draw { size, arguments, .. } => {
            let fewer = size.map(|side| side.min(SAMPLED_SIDE));
            for argument in arguments {
                if let Argument::Plane { origin, slope, .. } = argument {
                    for axis in 0..2 {
                        let step = (size[axis] - 1) / (fewer[axis] - 1).max(1);
                        *origin +=
                            slope[axis] * f64::from(size[axis] - 1 - step * (fewer[axis] - 1));
                        slope[axis] *= f64::from(step);
                    }
                }
            }
            *size = fewer;
        }
        Work::Calls { count, arguments } => {
            let step = count.div_ceil(SAMPLED_SIDE * SAMPLED_SIDE);
            for argument in arguments {
                if let Argument::Listed(values) = argument {
                    *values = values.iter().copied().step_by(step as usize).collect();
                }
            }
            *count = count.div_ceil(step);
        }
    }
    work
}
