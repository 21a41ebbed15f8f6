//! Mutants: small edits of the shader, which show that its case could have failed.
//!
//! Each is run on the CPU where the shader's values have a range, and is *caught* if one then lies
//! outside it. Those are the candidates for [negative cases](super::negatives).

use std::fmt;
use std::str::FromStr;

use lantern_interp::{At, Options};
use lantern_report::Mutation;
use serde::{Deserialize, Serialize};

use super::hazards::remark;
use super::negatives::{Candidate, Negatives};
use crate::prediction::is_same;
use crate::{Launch, Prediction, ShaderCase};

/// How many are scored, and how many of those an adapter runs, unless the user says otherwise.
const USUAL_COUNTS: (usize, usize) = (8, 3);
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

enum Fate {
    /// It gives the same values, or none at all.
    Uncounted,
    Survived,
    /// At this value.
    Caught(At),
}

/// The score, and the negative cases.
pub(super) fn try_all(case: &ShaderCase, prediction: &Prediction) -> (Mutation, Negatives) {
    let mutants = prediction.launch.mutants();
    let (scored, wanted) = match case.policy.mutants {
        None => USUAL_COUNTS,
        Some(MutantCount::Count(count)) => (count, count),
        Some(MutantCount::All) => (mutants.len(), mutants.len()),
    };
    let (mut score, mut candidates) = (Mutation::default(), Vec::new());
    let options = case.impatient_options(&prediction.bounds.values);
    for (index, mutant) in mutants.iter().enumerate().take(scored.saturating_mul(PATIENCE)) {
        if score.tried as usize == scored {
            break;
        }
        let share = score.tried as f32 / scored as f32;
        case.policy.observer.announce("trying mutants", 0.6 + 0.1 * share);
        let Some(launch) = prediction.launch.mutated(mutant) else { continue };
        let edit = remark(
            launch.source(&case.shader, mutant.is_in_vertex),
            mutant.span,
            &mutant.description,
        );
        match fate(prediction, &launch, &options) {
            Fate::Uncounted => continue,
            Fate::Survived => score.survivors.push(edit),
            Fate::Caught(at) => {
                score.caught += 1;
                let edit = format!("{}: {}", edit.place, edit.message);
                let candidate = Candidate::new((index, mutant.clone(), edit), launch, at, options);
                candidates.push(candidate.lightened(prediction, candidates.len() < wanted));
            }
        }
        score.tried += 1;
    }
    score.survivors.sort_by(|a, b| a.place.cmp(&b.place));
    (score, Negatives { candidates, wanted })
}

fn fate(right: &Prediction, mutant: &Launch, options: &Options) -> Fate {
    let values = mutant.program().values_beside(&mutant.inputs, options, &right.bounds);
    let mut fate = Fate::Uncounted;
    for ((output, index), value) in values.unwrap_or_default() {
        if !is_same(right.bounds.values.outputs[output].values.at(index), value) {
            if !right.gate(output).allows(index, value) {
                return Fate::Caught((output, index));
            }
            fate = Fate::Survived;
        }
    }
    fate
}
