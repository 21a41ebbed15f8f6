//! Mutants: small edits of the shader, which show that its case could have failed.
//!
//! Each is run on the CPU, first for a sample of the invocations, and is *caught* if a value then
//! lies outside its range. One whose own ranges are apart from the right ones must fail on any
//! correct adapter too, and so becomes a negative case.

use std::fmt;
use std::str::FromStr;

use lantern_interp::{HazardKind, Options, Values};
use lantern_report::Mutation;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::hazards::remark;
use crate::prediction::is_same;
use crate::{Launch, Prediction, ShaderCase};

/// How many are scored, and how many of those an adapter runs, unless the user says otherwise.
const USUAL_COUNTS: (usize, usize) = (8, 3);
/// About so many output values are computed for a first look at a mutant.
const SAMPLE_VALUES: usize = 4096;
/// Many mutants may change nothing, so the search gives up after this many times the count.
const PATIENCE: usize = 3;

/// How many mutants of a shader to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MutantCount {
    /// At most so many.
    Count(usize),
    /// Every one.
    All,
}

impl FromStr for MutantCount {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.eq_ignore_ascii_case("all") {
            true => Ok(Self::All),
            false => text.parse().map(Self::Count).map_err(|_| "expected a whole number, or `all`"),
        }
    }
}

impl fmt::Display for MutantCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(f),
            Self::All => f.write_str("all"),
        }
    }
}

/// A mutant that must be rejected, whichever correct adapter runs it.
pub(super) struct NegativeMutant {
    /// Among the launch's mutants.
    pub(super) index: usize,
    /// Its place, and what it does there.
    pub(super) edit: String,
    pub(super) launch: Launch,
}

enum Fate {
    /// It gives the same values, or none at all.
    Uncounted,
    Survived,
    /// By a run of one in so many invocations.
    Caught {
        every: u32,
    },
}

/// The score, and the negative cases.
pub(super) fn try_all(
    case: &ShaderCase,
    prediction: &Prediction,
) -> (Mutation, Vec<NegativeMutant>) {
    let mutants = prediction.launch.mutants();
    let (scored, run) = match case.policy.mutants {
        None => USUAL_COUNTS,
        Some(MutantCount::Count(count)) => (count, count),
        Some(MutantCount::All) => (mutants.len(), mutants.len()),
    };
    let (mut score, mut negatives) = (Mutation::default(), Vec::new());
    let screen = Screen::new(case, prediction);
    for (index, mutant) in mutants.iter().enumerate().take(scored.saturating_mul(PATIENCE)) {
        if score.tried as usize == scored {
            break;
        }
        let share = score.tried as f32 / scored as f32;
        case.policy.observer.announce("trying mutants", 0.6 + 0.3 * share);
        let Some(launch) = prediction.launch.mutated(mutant) else { continue };
        let edit = remark(&case.shader, mutant.span, &mutant.description);
        match screen.fate(&launch) {
            Fate::Uncounted => continue,
            Fate::Survived => score.survivors.push(edit),
            Fate::Caught { every } => {
                score.caught += 1;
                if negatives.len() < run && screen.must_fail(&launch, every) {
                    negatives.push(NegativeMutant {
                        index,
                        edit: format!("{}: {}", edit.place, edit.message),
                        launch,
                    });
                }
            }
        }
        score.tried += 1;
    }
    score.survivors.sort_by(|a, b| a.place.cmp(&b.place));
    (score, negatives)
}

/// Runs mutants on the CPU.
struct Screen<'a> {
    prediction: &'a Prediction,
    options: Options<'static>,
    /// The samples to try, each as one in so many invocations. The last is all of them.
    samples: Vec<u32>,
}

impl<'a> Screen<'a> {
    fn new(case: &ShaderCase, prediction: &'a Prediction) -> Self {
        let plain = &prediction.bounds.values;
        let options = case.impatient_options(plain);
        let count: usize = plain.outputs.iter().map(|output| output.values.len()).sum();
        let every = (count / SAMPLE_VALUES).clamp(1, 64) as u32;
        // Where invocations add up to one value, as in a histogram, a sample has other values.
        let is_faithful = || {
            let sample = prediction.launch.values(&Options { every, ..options });
            sample.is_ok_and(|sample| computed(&sample).all(|it| !changes(plain, it)))
        };
        let samples = if every > 1 && is_faithful() { vec![every, 1] } else { vec![1] };
        Self { prediction, options, samples }
    }

    fn run(&self, mutant: &Launch, every: u32) -> Option<Values> {
        let values = mutant.values(&Options { every, ..self.options }).ok()?;
        let lengths =
            |run: &Values| run.outputs.iter().map(|it| it.values.len()).collect::<Vec<_>>();
        let is_alike = lengths(&values) == lengths(&self.prediction.bounds.values);
        (values.finished && is_alike).then_some(values)
    }

    fn fate(&self, mutant: &Launch) -> Fate {
        let mut fate = Fate::Uncounted;
        for &every in &self.samples {
            let Some(values) = self.run(mutant, every) else { return Fate::Uncounted };
            let changed =
                computed(&values).filter(|&it| changes(&self.prediction.bounds.values, it));
            for (output, index, value) in changed {
                if !self.prediction.gate(output).allows(index, value) {
                    return Fate::Caught { every };
                }
                fate = Fate::Survived;
            }
        }
        fate
    }

    /// Whether any correct adapter would end its run of `mutant`, and give a value that is rejected.
    fn must_fail(&self, mutant: &Launch, every: u32) -> bool {
        let Ok(bounds) = mutant.bounds(&Options { every, ..self.options }) else { return false };
        // Values that are appended in any order cannot be compared place by place.
        let is_ordered = |&output: &usize| {
            [&bounds, &self.prediction.bounds].iter().all(|it| !it.is_unordered(output))
        };
        let is_apart = |output| {
            let (gate, faulty) = (self.prediction.gate(output), &bounds.ranges[output]);
            gate.indices().any(|index| !gate.meets(index, faulty))
        };
        let has_loops = bounds.values.loop_turns + self.prediction.bounds.values.loop_turns > 0;
        bounds.values.finished
            && bounds.hazards.iter().all(|hazard| hazard.kind != HazardKind::DivergentBarrier)
            && (0..bounds.ranges.len()).filter(is_ordered).any(is_apart)
            && (every == 1 || !has_loops || self.run(mutant, 1).is_some())
    }
}

/// An output, an index in it, and the value there.
type Placed = (usize, usize, f64);

fn computed(run: &Values) -> impl Iterator<Item = Placed> {
    run.outputs.iter().enumerate().flat_map(|(at, output)| {
        let values = output.values.iter().enumerate().map(move |(index, &it)| (at, index, it));
        values.filter(|&(_, index, _)| output.computed.as_ref().is_none_or(|all| all[index]))
    })
}

fn changes(plain: &Values, (output, index, value): Placed) -> bool {
    !is_same(plain.outputs[output].values[index], value)
}
