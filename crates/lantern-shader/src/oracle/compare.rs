//! The one rule for every reference.
//!
//! A shader agrees with it where their ranges overlap, so that neither side is blamed for its
//! rounding. It differs where it alone is undefined.

use lantern_image::grouped;
use lantern_interp::{Hazard, HazardKind};
use lantern_verdict::{Bound, Bounded, Class, Error, Evidence, Range};
use rayon::prelude::*;

use super::{Claim, Oracle};
use crate::judge::hazards;
use crate::view::number;
use crate::{Prediction, ShaderCase};

/// How often a function is swept again round its worst input, closer each time.
const SEARCH_ROUNDS: u32 = 4;

/// How a shader compares with one reference.
pub struct Comparison {
    /// How they differ, if they do.
    pub objection: Option<String>,
    /// One for each output of which the reference speaks.
    pub meetings: Vec<Meeting>,
    pub(crate) evidence: Evidence,
    /// How near they came, if they do not differ.
    nearness: String,
}

/// One output, beside what a reference says of it.
pub struct Meeting {
    /// What it says.
    pub claim: Claim,
    /// The values that differ, rising.
    pub outside: Vec<usize>,
    /// The values that the reference defines and the shader does not, rising.
    pub lost: Vec<usize>,
}

impl Comparison {
    pub(crate) fn new(
        oracle: &dyn Oracle,
        case: &ShaderCase,
        own: &Prediction,
    ) -> Result<Self, Error> {
        let (name, meetings) = (oracle.name(), meet(oracle, case, own)?);
        let worst = search(oracle, case, own, Difference::greatest(own, &meetings))?;
        let count = |list: fn(&Meeting) -> usize| meetings.iter().map(list).sum::<usize>() as u64;
        let (outside, lost) = (count(|it| it.outside.len()), count(|it| it.lost.len()));
        let (mut narrow, mut total) = (0, 0);
        for Claim { output, bounds } in meetings.iter().map(|it| &it.claim) {
            let ours = own.gate(*output).bounds;
            for classes in
                bounds.iter().enumerate().map(|(at, it)| [ours.bound(at).class, it.class])
            {
                narrow += u64::from(classes == [Class::Narrow; 2]);
                total += u64::from(!classes.contains(&Class::Untouched));
            }
        }

        let evidence = Evidence { reference: Some(name.clone()), narrow };
        let [narrow, total] = [narrow, total].map(grouped);
        let differs = worst.as_ref().filter(|it| it.is_outside).map(
            |Difference { words, .. }| match outside {
                0 => format!("a closer search found a value that differs from {name}\n{words}"),
                _ => format!("{} of {total} values differ from {name}\n{words}", grouped(outside)),
            },
        );
        let undefined = meetings.iter().find(|it| !it.lost.is_empty()).map(|Meeting { claim, lost: all, .. }| {
            let (place, due) = (own.views()[claim.output].place(all[0]), number(claim.bounds[all[0]].expected));
            let lost = grouped(lost);
            format!("{lost} of {total} values are undefined here, but not in {name}\nthe first is {place}, where {due} is due")
        });
        let objection =
            differs.into_iter().chain(undefined).reduce(|one, other| format!("{one}\n{other}"));
        let worst = worst.map(|it| format!("\n{}", it.words)).unwrap_or_default();
        let nearness = format!("{name}, in {narrow} narrow values of {total}{worst}");
        Ok(Self { objection, meetings, evidence, nearness })
    }

    /// How closely they agree, if they do.
    pub(crate) fn agreement(&self) -> Option<String> {
        (self.objection.is_none() && self.evidence.shortfalls().is_none())
            .then(|| self.nearness.clone())
    }
}

fn meet(oracle: &dyn Oracle, case: &ShaderCase, own: &Prediction) -> Result<Vec<Meeting>, Error> {
    // No value is lost if the case allows every hazard that could be its cause.
    let can_lose = own.bounds.hazards.iter().any(|hazard: &Hazard| {
        !hazard.advisory
            && hazard.kind != HazardKind::Unstable
            && hazards::allowance(case, hazard).is_none()
    });
    let holds_plain_values = oracle.allows_for_rounding();
    let meet = |claim: Claim| {
        let (gate, theirs) = (own.gate(claim.output), &claim.bounds);
        let is_undefined = |at: usize| gate.bounds.bound(at).class == Class::Undefined;
        let differs = |&at: &usize| match holds_plain_values && !is_undefined(at) {
            true => theirs[at].widened(gate.margin).distance(gate.bounds.bound(at).expected) > 0.0,
            false => !gate.meets(at, theirs),
        };
        let is_lost = |&at: &usize| {
            can_lose && is_undefined(at) && (theirs[at].high - theirs[at].low).is_finite()
        };
        let (outside, lost) =
            (gate.indices().filter(differs).collect(), gate.indices().filter(is_lost).collect());
        Meeting { claim, outside, lost }
    };
    Ok(oracle.claims(own, &case.policy)?.into_iter().map(meet).collect())
}

/// Looks round the worst call of a function for a worse one.
fn search(
    oracle: &dyn Oracle,
    case: &ShaderCase,
    own: &Prediction,
    mut worst: Option<Difference>,
) -> Result<Option<Difference>, Error> {
    let mut holder = own.launch.clone();
    for round in (0..SEARCH_ROUNDS).filter(|_| oracle.answers_any_call()) {
        let Some(near) = worst.as_ref().and_then(|it| holder.near(it.call?, round)) else { break };
        let near = Prediction::new(&case.shader, near, &case.policy, &|_| {})?;
        if !near.is_finished() {
            break;
        }
        let found = Difference::greatest(&near, &meet(oracle, case, &near)?);
        if found.as_ref().map(Difference::rank) > worst.as_ref().map(Difference::rank) {
            (worst, holder) = (found, near.launch);
        }
    }
    Ok(worst)
}

/// A value on which the shader and its reference are not the same.
struct Difference {
    is_outside: bool,
    /// How far apart the two are or, if they agree, the share of their ranges that this takes.
    size: f64,
    call: Option<usize>,
    words: String,
}

impl Difference {
    fn rank(&self) -> (bool, f64) {
        (self.is_outside, self.size)
    }

    fn greatest(own: &Prediction, meetings: &[Meeting]) -> Option<Self> {
        let is_outside = meetings.iter().any(|it| !it.outside.is_empty());
        let sizes = meetings.iter().flat_map(|Meeting { claim, outside, .. }| {
            let gate = own.gate(claim.output);
            let size = move |at: usize| {
                let (ours, theirs) = (gate.bound(at), claim.bounds[at]);
                let gap = Bound::exactly(ours.expected).distance(theirs.expected);
                let room = (ours.high - ours.low) + (theirs.high - theirs.low);
                let counts = gap > 0.0 && [ours.class, theirs.class] == [Class::Narrow; 2];
                let size = if is_outside { Some(gap) } else { counts.then_some(gap / room) };
                Some((size?, claim, at))
            };
            let all = 0..if is_outside { 0 } else { claim.bounds.len() };
            outside.iter().copied().rev().chain(all).filter_map(size)
        });
        let (size, claim, index) = sizes.max_by(|a, b| a.0.total_cmp(&b.0))?;

        let view = &own.views()[claim.output];
        let (ours, theirs) = (view.output.values[index], claim.bounds[index].expected);
        let ratio = match ours / theirs {
            ratio if is_outside && ratio.is_finite() && ratio != 0.0 => {
                format!(" ({} times it)", number((ratio * 1e4).round() / 1e4))
            }
            _ => String::new(),
        };
        let ([ours, theirs], place) = ([ours, theirs].map(number), view.place(index));
        let words = format!("the worst is {place}: {ours} in place of {theirs}{ratio}");
        Some(Self { is_outside, size, call: view.call(index), words })
    }
}
