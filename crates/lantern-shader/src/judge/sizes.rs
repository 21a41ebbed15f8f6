//! A kernel at each size of subgroup that its case lists. All must give one result.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use lantern_interp::{At, Demand, Hazard, HazardKind, Selection, Values};
use lantern_verdict::{Bound, Bounded, Error, Range};

use super::hazards::allowance;
use crate::hold::{Claims, Held};
use crate::subgroups::listed;
use crate::view::number;
use crate::{Actual, Comparison, Oracle, Prediction, ShaderCase};

/// More places than this, beside the first, would only hide it.
const MOST_RELATED: usize = 3;
const CURE: &str = "Work from the size and the ids that the GPU gives, and assume no number of lanes. \
                    If your program runs only at some sizes, list them as `subgroup_sizes` under [shader].";

/// What tells one hazard from another.
type Key = (HazardKind, Option<(usize, usize)>);

fn key(hazard: &Hazard) -> Key {
    (hazard.kind, hazard.span.to_range().map(|range| (range.start, range.end)))
}

/// A shader's hazards, at all sizes.
pub(super) struct Survey {
    pub(super) hazards: Vec<Hazard>,
    /// Whether some size differs from a reference.
    pub(super) misses_reference: bool,
}

/// Sizes at which the kernel does the same.
struct Group {
    sizes: Vec<u32>,
    /// At the first of them, unless that is the one at hand.
    prediction: Option<Prediction>,
    /// The hazards that spoil it and are not allowed.
    faults: BTreeSet<Key>,
    miss: Option<Difference>,
}

#[derive(Clone)]
struct Difference {
    output: usize,
    count: usize,
    words: String,
}

struct Sizes<'a> {
    case: &'a ShaderCase,
    own: &'a Prediction,
    oracles: &'a [&'a dyn Oracle],
    groups: Vec<Group>,
    /// Each hazard that a size can cause, with the sizes that have it.
    hazards: BTreeMap<Key, (Hazard, Vec<u32>)>,
}

impl Survey {
    pub(super) fn new(
        case: &ShaderCase,
        own: &Prediction,
        oracles: &[&dyn Oracle],
    ) -> Result<Self, Error> {
        let mut sizes = Sizes { case, own, oracles, groups: Vec::new(), hazards: BTreeMap::new() };
        for launch in own.launch.at_each_subgroup_size() {
            let size = launch.subgroup_size();
            let other = (size != own.launch.subgroup_size()).then(|| case.predict(launch));
            sizes.add(size.unwrap_or_default(), other.transpose()?)?;
        }
        let misses_reference = sizes.groups.iter().any(|group| group.miss.is_some());
        let mut hazards = sizes.all_hazards();
        hazards.extend(sizes.dependence());
        hazards.sort_by_key(|hazard| hazard.advisory);
        Ok(Self { hazards, misses_reference })
    }
}

impl Sizes<'_> {
    fn of<'a>(&'a self, group: &'a Group) -> &'a Prediction {
        group.prediction.as_ref().unwrap_or(self.own)
    }

    fn add(&mut self, size: u32, other: Option<Prediction>) -> Result<(), Error> {
        let (prediction, mut faults) = (other.as_ref().unwrap_or(self.own), BTreeSet::new());
        // A sum that is added in another order is a little wider or narrower, and that is no fault.
        let counts = |it: &&Hazard| it.kind != HazardKind::Unstable && it.can_fail();
        for hazard in prediction.bounds.hazards.iter().filter(counts) {
            let known = self.hazards.entry(key(hazard)).or_insert((hazard.clone(), Vec::new()));
            known.1.push(size);
            if !hazard.advisory && allowance(self.case, hazard).is_none() {
                faults.insert(key(hazard));
            }
        }
        let values = |it: &Prediction| Actual::plain(&it.bounds.values);
        let is_twin =
            |it: &&Group| it.faults == faults && values(self.of(it)) == values(prediction);
        let miss = match self.groups.iter().find(is_twin) {
            Some(twin) => twin.miss.clone(),
            None => self.miss(prediction)?,
        };
        let is_alike = |it: &Group| {
            (&it.faults, it.miss.is_some()) == (&faults, miss.is_some())
                && self.difference(self.of(it), prediction).is_none()
        };
        match self.groups.iter().position(is_alike) {
            Some(at) => self.groups[at].sizes.push(size),
            None => self.groups.push(Group { sizes: vec![size], prediction: other, faults, miss }),
        }
        Ok(())
    }

    /// How it differs from the first reference that it does not meet.
    fn miss(&self, prediction: &Prediction) -> Result<Option<Difference>, Error> {
        for &oracle in self.oracles.iter().filter(|_| prediction.is_finished()) {
            let Comparison { objection, disorder, meetings, .. } =
                Comparison::new(oracle, self.case, prediction)?;
            let Some(words) = objection.or(disorder) else { continue };
            let wrong =
                meetings.iter().map(|it| (it.outside.len() + it.lost.len(), it.claim.output));
            let (count, output) = wrong.max().unwrap_or_default();
            return Ok(Some(Difference { output, count, words: words.lines().take(2).join("; ") }));
        }
        Ok(None)
    }

    /// The sizes that have a hazard, unless all do.
    fn only_at(&self, key: &Key) -> Option<&[u32]> {
        let tried: usize = self.groups.iter().map(|group| group.sizes.len()).sum();
        self.hazards.get(key).map(|(_, sizes)| &sizes[..]).filter(|sizes| sizes.len() < tried)
    }

    fn all_hazards(&self) -> Vec<Hazard> {
        let own = &self.own.bounds.hazards;
        let others = self.hazards.values().map(|(hazard, _)| hazard);
        let others = others.filter(|hazard| own.iter().all(|it| key(it) != key(hazard)));
        let with_sizes = |hazard: &Hazard| match self.only_at(&key(hazard)) {
            Some(sizes) => Hazard {
                message: format!("{}, at subgroup {}", hazard.message, listed(sizes)),
                ..hazard.clone()
            },
            None => hazard.clone(),
        };
        own.iter().chain(others).map(with_sizes).collect()
    }

    /// The first hazard of a group that some size is free of.
    fn fault(&self, group: &Group) -> Option<&Hazard> {
        let key = group.faults.iter().find(|key| self.only_at(key).is_some())?;
        Some(&self.hazards[key].0)
    }

    /// The hazard `subgroup-size`, if the sizes fall into several groups.
    fn dependence(&self) -> Option<Hazard> {
        let is_right = |group: &&Group| self.fault(group).is_none() && group.miss.is_none();
        let right: Vec<_> = self.groups.iter().filter(is_right).collect();
        let best = right.iter().copied().max_by_key(|group| group.sizes.len());
        let best = best.or(self.groups.last())?;
        let others = self.groups.iter().filter(|group| group.sizes != best.sizes);
        // The size nearest to a right one shows the fault best.
        let distance = |group: &&Group| group.sizes[0].ilog2().abs_diff(best.sizes[0].ilog2());
        let wrong = others.min_by_key(|group| (is_right(group), distance(group)))?;

        let (fault, size) = (self.fault(wrong), wrong.sizes[0]);
        let apart = || {
            let found = self.difference(self.of(best), self.of(wrong))?;
            let words = format!("{}, as at {}", found.words, best.sizes[0]);
            Some(Difference { words, ..found })
        };
        let Difference { output, count, words } = match fault {
            Some(Hazard { message, count, spoilt, .. }) => Difference {
                output: spoilt.first().map_or(0, |&(output, _)| output),
                count: *count,
                words: message.clone(),
            },
            None => wrong.miss.clone().or_else(apart).or_else(|| best.miss.clone())?,
        };
        let Prediction { launch, bounds, .. } = self.of(wrong);
        let uses =
            bounds.values.outputs.get(output).map(|it| launch.program().subgroup_uses(it.target));
        let places = fault.map(|it| (it.span, it.function.clone())).into_iter();
        let mut places = places.chain(uses.into_iter().flatten());
        let (span, function) = places.next().unwrap_or_default();
        let related = places.filter(|&(other, _)| other != span).take(MOST_RELATED);
        Some(Hazard {
            related: related.map(|(span, _)| (span, "this depends on the size".into())).collect(),
            message: self.message(&right),
            example: format!("at size {size}, {words}"),
            cure: CURE.into(),
            count,
            ..Hazard::new(HazardKind::SubgroupSize, span, function)
        })
    }

    fn message(&self, right: &[&Group]) -> String {
        let agreeing = right.iter().filter(|it| it.sizes.len() > 1).map(|it| listed(&it.sizes));
        let ending = match right {
            [] => ", and is right at none".into(),
            [only] if self.oracles.is_empty() => {
                format!(", and is defined only at {}", listed(&only.sizes))
            }
            [only] => format!(", and is right only at {}", listed(&only.sizes)),
            _ => match agreeing.collect_vec().join(" agree, and ") {
                none if none.is_empty() => ": no two sizes agree".into(),
                some => format!(": only {some} agree"),
            },
        };
        format!("the result depends on the subgroup size{ending}")
    }

    /// The values whose ranges lie apart. A sum that is only added in another order has none.
    fn difference(&self, usual: &Prediction, other: &Prediction) -> Option<Difference> {
        let is_comparable =
            usual.is_finished() && other.is_finished() && !usual.launch.is_told_size();
        let arranged =
            is_comparable.then(|| usual.arranged(Actual::plain(&other.bounds.values)))?;
        let mut rival = Rival(Cow::Borrowed(other));
        let held = match usual.bounds.is_partial() || other.bounds.is_partial() {
            true => usual.hold(&mut rival),
            false => Held::nothing(usual),
        };
        let (usual, other) = (&*held.own, &*rival.0);
        let reordered = LazyCell::new(|| [usual, other].map(|it| (it, self.reordered(it))));
        arranged.0.iter().enumerate().find_map(|(output, values)| {
            let (gate, ranges) = (usual.gate(output), &other.bounds.ranges[output]);
            let theirs = |(index, value): (usize, f64)| {
                let (ours, theirs) = (gate.bounds.bound(index), ranges.bound(index));
                // What was appended in another order leaves its range behind.
                let stays = value.to_bits()
                    == other.bounds.values.outputs[output].values.at(index).to_bits();
                if stays { theirs } else { Bound::around(value, ours.high - ours.low) }
            };
            let theirs =
                LazyCell::new(|| values.iter().enumerate().map(theirs).collect::<Vec<_>>());
            // What atomics leave open counts if each size gives one value in every order.
            let is_steady = |at: usize| {
                reordered.iter().all(|(own, runs)| {
                    let bound = own.bounds.ranges[output].bound_in_order(at);
                    runs.iter().all(|run| bound.distance(run.outputs[output].values.at(at)) == 0.0)
                })
            };
            let is_apart = |&at: &usize| match gate.bounds.in_order.get(&at) {
                Some(ours) => !ours.overlaps(ranges.bound_in_order(at)) && is_steady(at),
                None => !gate.meets(at, &*theirs),
            };
            let apart: Vec<_> = match usual.bounds.is_partial() || other.bounds.is_partial() {
                true => held.outside.of(output).collect(),
                false => (0..values.len()).filter(is_apart).collect(),
            };
            let (&index, view) = (apart.first()?, &usual.views()[output]);
            let [found, wanted] = [values.at(index), view.output.values.at(index)].map(number);
            let words = format!("`{}` is {found} and not {wanted}", view.label(index));
            Some(Difference { output, count: apart.len(), words })
        })
    }

    /// The inputs have been run once, so they cannot be refused now.
    fn reordered(&self, Prediction { launch, bounds, .. }: &Prediction) -> Vec<Values> {
        launch.reordered(&self.case.impatient_options(&bounds.values)).unwrap_or_default()
    }
}

/// The kernel at another size, as what it says of the values.
struct Rival<'a>(Cow<'a, Prediction>);

impl Claims for Rival<'_> {
    fn outputs(&self) -> Vec<usize> {
        (0..self.0.bounds.ranges.len()).collect()
    }

    fn bound(&self, (output, index): At) -> Bound {
        self.0.bounds.ranges[output].bound(index)
    }

    fn examine(&mut self, values: &Selection) {
        if self.0.bounds.is_partial() {
            let demand = if self.0.is_provisional() { Demand::All } else { Demand::Each(values) };
            self.0.to_mut().derive(demand);
        }
    }
}
