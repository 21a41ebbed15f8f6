//! The one rule for every reference.
//!
//! A shader agrees with it where their ranges overlap, so that neither side is blamed for its
//! rounding. It differs where it alone is undefined. Only a value that is narrow on both sides
//! counts as evidence.

use std::borrow::Cow;

use lantern_image::grouped;
use lantern_interp::HazardKind;
use lantern_report::{CaseResult, Hazard, Number};
use lantern_source::Shader;
use lantern_verdict::{Bound, Bounded, Class, Error, Evidence, Range, Standing};

use super::hearing::Hearing;
use super::{Accuracy, Claim, Oracle, Testimony};
use crate::hold::{Held, left_words};
use crate::judge::evidence::{self, Value};
use crate::judge::hazards;
use crate::steps::Offsets;
use crate::view::number;
use crate::{Drift, Prediction, ShaderCase};

/// How often a function is swept again round its worst input, closer each time.
const SEARCH_ROUNDS: u32 = 4;

/// A miss is near up to this share of the widest range that is narrow.
const NEAR_MISS: f64 = 0.05;

/// How a shader compares with one reference.
pub struct Comparison {
    /// How they differ, if they do.
    pub objection: Option<String>,
    /// One for each output of which the reference speaks.
    pub meetings: Vec<Meeting>,
    pub(crate) evidence: Evidence,
    /// None for a reference that is not held to the whole of each range.
    pub(crate) accuracy: Option<Accuracy>,
    /// How it differs when the CPU runs it in another order, if it does.
    pub(crate) disorder: Option<String>,
    /// The reference's own, and its source if it has any.
    pub(crate) hazards: Option<(Vec<Hazard>, Shader)>,
    /// The inputs that the two do not share.
    pub(crate) warnings: Vec<String>,
    /// Whether its evidence speaks for the adapter's values too, and not only for the plain ones.
    pub(crate) holds_ranges: bool,
    /// How many values were in dispute, and were not looked at once others had been found to differ.
    pub(crate) left: usize,
    /// The shader's prediction with the ranges that the comparison took, if it took any.
    pub(crate) more_ranges: Option<Prediction>,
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
        let (name, mut testimony) = (oracle.name(), oracle.testify(own, &case.policy)?);
        let none = Drift::default();
        let drift = case.policy.drift.as_deref().unwrap_or(&none);
        let mut offsets = drift.usual().clone();
        let mut held = hold(oracle, own, &mut testimony, &offsets);
        while drift.widen(&mut offsets, &held.outside) {
            testimony = oracle.testify(own, &case.policy)?;
            held = hold(oracle, own, &mut testimony, &offsets);
        }
        let (own, Testimony { claims, source }) = (&*held.own, testimony);
        let evidence = weigh(oracle, case, own, &claims, source.as_ref());
        let warnings =
            source.iter().flat_map(|(_, theirs)| theirs.launch.warnings()).cloned().collect();
        let hazards = source.filter(|(_, theirs)| !theirs.bounds.hazards.is_empty()).map(
            |(shader, theirs)| {
                let report = |found| hazards::of_reference(shader, &theirs.launch, found);
                (theirs.bounds.hazards.iter().map(report).collect(), shader.clone())
            },
        );
        let meetings = meet(case, &held, claims);
        let worst = search(oracle, case, own, Difference::greatest(own, &meetings))?;
        let count = |list: fn(&Meeting) -> usize| meetings.iter().map(list).sum::<usize>() as u64;
        let (outside, lost) = (count(|it| it.outside.len()), count(|it| it.lost.len()));
        let total = grouped(count(|it| it.claim.bounds.len()));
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
        let advice =
            oracle.on_near_miss().filter(|_| differs.is_some() && is_near_miss(own, &meetings));
        let objection = differs
            .into_iter()
            .chain(left_words(held.left))
            .chain(advice)
            .chain(undefined)
            .reduce(|one, other| format!("{one}\n{other}"));
        let worst = worst.map(|it| format!("\n{}", it.words)).unwrap_or_default();
        let (narrow, counted) =
            (evidence.tally().count(Standing::Narrow), evidence.tally().total());
        let parts = if counted > count(|it| it.claim.bounds.len()) { "fields" } else { "values" };
        let holds_ranges = !oracle.allows_for_rounding();
        let accuracy =
            holds_ranges.then(|| Accuracy::new(case, own, &meetings, &name)).transpose()?.flatten();
        let guarantee = accuracy.as_ref().map(|it| format!("\n{}", it.words())).unwrap_or_default();
        let [narrow, counted] = [narrow, counted].map(grouped);
        let nearness = format!("{name}, in {narrow} narrow {parts} of {counted}{worst}{guarantee}");
        let comparison = Self {
            objection,
            meetings,
            evidence,
            accuracy,
            disorder: None,
            hazards,
            warnings,
            holds_ranges,
            nearness,
            left: held.left,
            more_ranges: None,
        };
        let disorder = comparison.stray_on_cpu(case, own)?;
        let more_ranges = match held.own {
            Cow::Owned(own) => Some(own),
            Cow::Borrowed(_) => None,
        };
        Ok(Self { disorder, more_ranges, ..comparison })
    }

    pub(super) fn name(&self) -> &str {
        self.evidence.reference.as_deref().unwrap_or_default()
    }

    /// How a correct GPU may be further from it than the case allows.
    pub(crate) fn excess(&self) -> Option<String> {
        self.accuracy.as_ref()?.excess.clone()
    }

    /// Puts into `result` how closely they agree, if they do, and the error that is guaranteed.
    pub(crate) fn record(&self, result: &mut CaseResult) {
        result.agrees_with.extend(self.agreement());
        if let Some(error) = self.accuracy.as_ref().and_then(Accuracy::of_all_values) {
            let known = result.guaranteed_error.map_or(0.0, |it| it.0);
            result.guaranteed_error = Some(Number(known.max(error)));
        }
    }

    fn agreement(&self) -> Option<String> {
        let is_enough =
            self.evidence.weakest().is_none() && self.evidence.tally().count(Standing::Narrow) > 0;
        (is_enough
            && self.objection.is_none()
            && self.disorder.is_none()
            && self.excess().is_none())
        .then(|| self.nearness.clone())
    }
}

/// What neither side writes is no evidence, however much of it there is.
fn weigh(
    oracle: &dyn Oracle,
    case: &ShaderCase,
    own: &Prediction,
    claims: &[Claim],
    source: Option<&(&Shader, Prediction)>,
) -> Evidence {
    let outputs: Vec<_> = claims.iter().map(|claim| claim.output).collect();
    let claim_of = |output| outputs.iter().position(|&it| it == output);
    let ours = |it: Value| own.bounds.ranges[it.output].bound_in_order(it.index);
    // Where the plain value itself is held, only a hazard can take its worth away.
    let holds_plain_values = oracle.allows_for_rounding();
    let is_firm = |it: Value, ours: Bound| {
        let spoils = |hazard: &lantern_interp::Hazard| {
            !hazard.advisory && hazard.spoils(it.output, it.index)
        };
        it.component.is_narrow(ours) || holds_plain_values && !own.bounds.hazards.iter().any(spoils)
    };
    let standing = |it: Value| match (ours(it), claims[claim_of(it.output)?].bounds[it.index]) {
        (_, Bound { class: Class::Untouched, .. }) => None,
        (Bound { class: Class::Untouched, .. }, Bound { class: Class::Narrow, .. }) => None,
        (ours, theirs) if is_firm(it, ours) && it.component.is_narrow(theirs) => {
            Some(Standing::Narrow)
        }
        _ => Some(Standing::Wide),
    };
    let blame = |it: Value| match (is_firm(it, ours(it)), source) {
        (false, _) => {
            evidence::cause(&case.shader, own, &case.policy.options(), (it.output, it.index))
        }
        _ if case.policy.drift.as_ref().is_some_and(|drift| drift.moves((it.output, it.index))) => {
            Some("the legal error of the steps before".into())
        }
        (true, Some((shader, theirs))) => evidence::cause(
            shader,
            theirs,
            &case.policy.options(),
            (claim_of(it.output)?, it.index),
        ),
        (true, None) => Some("the file, which cannot hold such values. Use .exr or .npy".into()),
    };
    evidence::gather(case, own, (Some(oracle.name()), &outputs), standing, blame)
}

fn hold<'a>(
    oracle: &dyn Oracle,
    own: &'a Prediction,
    testimony: &mut Testimony,
    drift: &Offsets,
) -> Held<'a> {
    let mut held = match oracle.allows_for_rounding() {
        true => Held::nothing(own),
        false => own.hold(&mut Hearing::new(own, testimony, drift)),
    };
    for Claim { output, bounds: theirs } in &testimony.claims {
        let gate = own.gate(*output);
        // A reference says that the order of atomics does not matter.
        let in_order = gate.bounds.in_order.iter();
        let strays =
            in_order.filter(|&(&at, ours)| !ours.widened(gate.margin).overlaps(theirs[at]));
        let misses = (0..theirs.len()).take_while(|_| oracle.allows_for_rounding()).filter(|&at| {
            let ours = gate.bounds.bound(at);
            ours.class != Class::Undefined
                && !gate.bounds.in_order.contains_key(&at)
                && theirs[at].widened(gate.margin).distance(ours.expected) > 0.0
        });
        held.outside.extend(strays.map(|(&at, _)| at).chain(misses).map(|at| (*output, at)));
    }
    held
}

fn meet(case: &ShaderCase, Held { own, outside, .. }: &Held, claims: Vec<Claim>) -> Vec<Meeting> {
    // No value is lost if the case allows every hazard that could be its cause.
    let can_lose = own.bounds.hazards.iter().any(|hazard| {
        !hazard.advisory
            && hazard.kind != HazardKind::Unstable
            && hazards::allowance(case, hazard).is_none()
    });
    let meet = |claim: Claim| {
        let is_lost = |&(at, ours): &(usize, Bound)| {
            ours.class == Class::Undefined
                && (claim.bounds[at].high - claim.bounds[at].low).is_finite()
        };
        let ranged = own.bounds.ranges[claim.output].ranged().take_while(|_| can_lose);
        let lost = ranged.filter(is_lost).map(|(at, _)| at).collect();
        Meeting { outside: outside.of(claim.output).collect(), lost, claim }
    };
    claims.into_iter().map(meet).collect()
}

fn is_near_miss(own: &Prediction, meetings: &[Meeting]) -> bool {
    meetings.iter().all(|Meeting { claim, outside, .. }| {
        let ranges = &own.bounds.ranges[claim.output];
        outside.iter().all(|&at| {
            let ours = ranges.bound(at).expected;
            let gap = Bound::exactly(ours).distance(claim.bounds[at].expected);
            ranges.components.width(at, Bound::around(ours, gap / 2.0)) <= NEAR_MISS
        })
    })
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
        let mut testimony = oracle.testify(&near, &case.policy)?;
        let held = hold(oracle, &near, &mut testimony, &Offsets::default());
        let found = Difference::greatest(&held.own, &meet(case, &held, testimony.claims));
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
            let all = gate.bounds.ranged().map(|(at, _)| at).take_while(move |_| !is_outside);
            outside.iter().copied().rev().chain(all).filter_map(size)
        });
        let (size, claim, index) = sizes.max_by(|a, b| a.0.total_cmp(&b.0))?;

        let view = &own.views()[claim.output];
        let (ours, theirs) = (view.output.values.at(index), claim.bounds[index].expected);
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
