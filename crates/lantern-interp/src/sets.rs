//! Append buffers: arrays whose elements are right in any order.
//!
//! An array that is written at indices which come from an atomic is taken for a set if it has the
//! same elements under several very different schedules.

use std::cmp::Ordering;
use std::collections::{HashMap, VecDeque};

use crate::code::Indexed;
use crate::plain::{self, Schedule};
use crate::ranged::{Flaw, Smear};
use crate::run::{Run, Sink};
use crate::{Options, Ranges, Values};

/// So many comparisons are spent on elements that sorting does not pair up.
const MOST_TRIES: usize = 1 << 26;

#[derive(Clone, Debug)]
pub(crate) struct Set {
    start: usize,
    stride: usize,
    length: usize,
    /// The cells of an element that move with it.
    members: Vec<usize>,
    /// The reference's elements, sorted.
    order: Vec<usize>,
}

/// The set in each output, if it has one.
pub(crate) fn find(
    run: &Run,
    options: &Options,
    reference: &Values,
    smears: &[Smear],
) -> Vec<Option<Set>> {
    let outputs = run.sinks.iter().zip(&reference.outputs);
    let mut sets: Vec<_> =
        outputs.map(|(sink, output)| Set::of(sink, &output.values, smears)).collect();
    for schedule in Schedule::OTHERS {
        if sets.iter().all(Option::is_none) {
            break;
        }
        let (other, _) = plain::values(run, &Options { progress: None, ..*options }, schedule);
        for ((set, ours), theirs) in sets.iter_mut().zip(&reference.outputs).zip(&other.outputs) {
            set.take_if(|set| {
                let mut pairs = set.order.iter().zip(set.sorted(&theirs.values));
                pairs.any(|(&a, b)| set.compare((&ours.values, a), (&theirs.values, b)).is_ne())
            });
        }
    }
    sets
}

impl Set {
    fn of(sink: &Sink, values: &[f64], smears: &[Smear]) -> Option<Self> {
        let smears =
            smears.iter().filter(|it| it.variable == sink.variable && it.flaw == Flaw::ORDER);
        let places: Vec<_> =
            smears.filter_map(|smear| smear.place).filter(|it| it.within.is_some()).collect();
        let Indexed { start, end, stride, .. } = places.first()?.within?;
        let is_member = |&cell: &u32| places.iter().any(|place| place.covers(start + cell));
        let members = (0..stride).filter(is_member).map(|cell| cell as usize).collect();
        let (start, stride) = (start as usize, stride as usize);
        let length = (values.len().min(end as usize) - start) / stride;
        let set = Self { start, stride, length, members, order: Vec::new() };
        Some(Self { order: set.sorted(values), ..set })
    }

    pub(crate) fn holds(&self, index: usize) -> bool {
        let within = index.checked_sub(self.start).filter(|&it| it < self.length * self.stride);
        within.is_some_and(|within| self.members.contains(&(within % self.stride)))
    }

    fn cells(&self, element: usize) -> impl Iterator<Item = usize> {
        self.members.iter().map(move |member| self.start + element * self.stride + member)
    }

    fn compare(&self, (ours, a): (&[f64], usize), (theirs, b): (&[f64], usize)) -> Ordering {
        let mut orders =
            self.cells(a).zip(self.cells(b)).map(|(a, b)| ours[a].total_cmp(&theirs[b]));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    fn sorted(&self, values: &[f64]) -> Vec<usize> {
        let mut elements: Vec<_> = (0..self.length).collect();
        elements.sort_by(|&a, &b| self.compare((values, a), (values, b)));
        elements
    }

    /// Moves each element to a place of the reference whose ranges allow it, as far as any do.
    pub(crate) fn arrange(&self, ranges: &Ranges, values: &mut [f64]) {
        if values.len() < self.start + self.length * self.stride {
            return;
        }
        let (actual, elements) = (values.to_vec(), self.sorted(values));
        let fits = |element: usize, place: usize| {
            let mut cells = self.cells(elements[element]).zip(self.cells(self.order[place]));
            cells.all(|(from, to)| ranges.allows(to, actual[from]))
        };
        let holders = pair_up(self.length, fits);
        for (&place, element) in self.order.iter().zip(holders) {
            self.cells(place)
                .zip(self.cells(elements[element]))
                .for_each(|(to, from)| values[to] = actual[from]);
        }
    }
}

/// The element for each place, in a largest matching. Both are sorted, so most fit where they are.
fn pair_up(count: usize, fits: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut holders: Vec<_> = (0..count).map(|at| fits(at, at).then_some(at)).collect();
    let mut homeless: Vec<_> = (0..count).filter(|&at| holders[at].is_none()).collect();
    let mut tries = 0;
    homeless.retain(|&element| {
        // Breadth first, through elements that could give up their place, to one that is free.
        let mut came_from = HashMap::new();
        let mut queue = VecDeque::from([(element, None)]);
        while let Some((moving, left)) = queue.pop_front().filter(|_| tries < MOST_TRIES) {
            let nearest_first =
                (0..count).flat_map(|far| [moving.checked_add(far), moving.checked_sub(far + 1)]);
            for place in nearest_first.flatten().filter(|&place| place < count) {
                tries += 1;
                if came_from.contains_key(&place) || !fits(moving, place) {
                    continue;
                }
                came_from.insert(place, (moving, left));
                let Some(holder) = holders[place] else {
                    let mut next = Some(place);
                    while let Some(place) = next {
                        (holders[place], next) = (Some(came_from[&place].0), came_from[&place].1);
                    }
                    return false;
                };
                queue.push_back((holder, Some(place)));
            }
        }
        true
    });
    holders.into_iter().filter_map(|holder| holder.or_else(|| homeless.pop())).collect()
}
