//! Append buffers: records that are right in any order.
//!
//! An array that is written at indices which come from an atomic is taken for a set if it has the
//! same elements under several very different schedules. Where the tickets of one atomic tell more,
//! each counter has a set of its own, and all that is written on one ticket moves together: so a
//! record cannot stray into another bin, nor part from its twin in a second array.
//!
//! A ticket may also name a job, whose result has a place of its own. Such an array is the same under
//! every schedule, and is no set.

mod matching;

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};

use self::matching::pair_up;
use crate::code::Indexed;
use crate::plain::{self, Schedule};
use crate::ranged::{Flaw, Shared, Smear};
use crate::run::Run;
use crate::{Numbers, Options, Ranges, Values};

/// An output, and an index in it.
type Cell = (usize, usize);

/// Records that may trade places.
#[derive(Clone, Debug)]
pub(crate) struct Set {
    /// The cells of each place. They are alike, and sorted by what the reference has there.
    places: Vec<Vec<Cell>>,
}

/// The sets, and the cells that the order of atomics leaves no more open than those do.
pub(crate) fn find(
    run: &Run,
    options: &Options,
    reference: &Values,
    shared: &Shared,
) -> (Vec<Set>, Vec<Cell>) {
    let reference = lists(reference);
    let array = |output| Set::of_array(run, output, &reference, &shared.smears);
    let mut arrays: Vec<_> = (0..reference.len()).filter_map(array).collect();
    let mut others = Vec::new();
    for schedule in Schedule::others(run.program) {
        if arrays.is_empty() {
            return Default::default();
        }
        let (other, _) = plain::values(run, &Options { progress: None, ..*options }, schedule);
        if other.finished {
            arrays.retain(|set| set.is_alike(&reference, &lists(&other)));
            others.push(other);
        }
    }
    let settled: Vec<_> = arrays.iter().flat_map(Set::cells).collect();
    let stays = |&(output, at): &Cell| {
        others
            .iter()
            .all(|it| reference[output].at(at).total_cmp(&it.outputs[output].values.at(at)).is_eq())
    };
    let is_borne_out = |sets: &Vec<Set>| {
        let moving: HashSet<_> = sets.iter().flat_map(Set::cells).collect();
        others
            .iter()
            .map(lists)
            .all(|other| sets.iter().all(|set| set.is_alike(&reference, &other)))
            && settled.iter().all(|cell| moving.contains(cell) || stays(cell))
    };
    let by_counter = Set::of_tickets(run, &settled, &reference, shared).filter(is_borne_out);
    let of_jobs = shared.appends.iter().filter(|it| it.follows_ticket).map(|it| it.variable);
    let of_jobs: HashSet<_> = of_jobs.collect();
    let is_in_place = |cell: Cell| of_jobs.contains(&run.sinks[cell.0].variable) && stays(&cell);
    let mut sets = by_counter.unwrap_or(arrays);
    sets.retain(|set| !set.cells().all(is_in_place));
    (sets, settled)
}

fn lists(values: &Values) -> Vec<&Numbers> {
    values.outputs.iter().map(|output| &output.values).collect()
}

impl Set {
    fn new(places: Vec<Vec<Cell>>, reference: &[&Numbers]) -> Self {
        let unsorted = Self { places };
        Self { places: unsorted.sorted(reference).into_iter().map(<[_]>::to_vec).collect() }
    }

    /// Every element of the array, with the members that are written at such an index.
    fn of_array(
        run: &Run,
        output: usize,
        reference: &[&Numbers],
        smears: &[Smear],
    ) -> Option<Self> {
        let variable = run.sinks[output].variable;
        let smears = smears.iter().filter(|it| it.variable == variable && it.flaw == Flaw::ORDER);
        let places: Vec<_> =
            smears.filter_map(|smear| smear.place).filter(|it| it.within.is_some()).collect();
        let Indexed { start, end, stride, .. } = places.first()?.within?;
        let is_member = |&cell: &u32| places.iter().any(|place| place.covers(start + cell));
        let members: Vec<_> = (0..stride).filter(is_member).collect();
        let length = (end.min(reference[output].len() as u32) - start) / stride;
        let place = |element| {
            members.iter().map(|it| (output, (start + element * stride + it) as usize)).collect()
        };
        Some(Self::new((0..length).map(place).collect(), reference))
    }

    /// One for each counter, if every write to the `settled` cells has a ticket and a place of its
    /// own, and the records of a counter are alike.
    fn of_tickets(
        run: &Run,
        settled: &[Cell],
        reference: &[&Numbers],
        shared: &Shared,
    ) -> Option<Vec<Self>> {
        let mut free: HashSet<_> = settled.iter().copied().collect();
        let outputs: HashSet<_> = settled.iter().map(|&(output, _)| output).collect();
        let mut counters = BTreeMap::<_, BTreeMap<_, Vec<Cell>>>::new();
        for append in &shared.appends {
            let output = run.sinks.iter().position(|sink| sink.variable == append.variable);
            let Some(output) = output.filter(|it| outputs.contains(it)) else { continue };
            let (ticket, cell) = (append.ticket?, (output, append.cell as usize));
            let record =
                counters.entry(ticket.counter).or_default().entry(ticket.number).or_default();
            if !record.contains(&cell) {
                record.push(free.take(&cell)?);
            }
        }
        let set = |records: BTreeMap<_, Vec<Cell>>| {
            let mut places: Vec<_> = records.into_values().collect();
            places.iter_mut().for_each(|place| place.sort_unstable());
            let outputs =
                |place: &[Cell]| place.iter().map(|&(output, _)| output).collect::<Vec<_>>();
            places
                .iter()
                .all(|it| outputs(it) == outputs(&places[0]))
                .then(|| Self::new(places, reference))
        };
        counters
            .into_values()
            .map(set)
            .collect::<Option<_>>()
            .filter(|_| run.program.has_one_dispenser())
    }

    fn cells(&self) -> impl Iterator<Item = Cell> {
        self.places.iter().flatten().copied()
    }

    pub(crate) fn is_in(&self, output: usize) -> bool {
        self.places.iter().take(1).flatten().any(|&(it, _)| it == output)
    }

    /// The places, by the records that `values` have there.
    fn sorted(&self, values: &[&Numbers]) -> Vec<&[Cell]> {
        let mut places: Vec<_> = self.places.iter().map(Vec::as_slice).collect();
        places.sort_by(|a, b| compare((values, a), (values, b)));
        places
    }

    fn is_alike(&self, reference: &[&Numbers], other: &[&Numbers]) -> bool {
        let mut pairs = self.places.iter().zip(self.sorted(other));
        pairs.all(|(ours, theirs)| compare((reference, ours), (other, theirs)).is_eq())
    }

    /// Moves each record to a place of the reference whose ranges allow it, as far as any do.
    pub(crate) fn arrange(&self, ranges: &[Ranges], outputs: &mut [Numbers]) {
        let is_given =
            |&(output, _): &Cell| outputs[output].len() == ranges[output].bounds.length();
        let given = |place: &Vec<Cell>| place.iter().copied().filter(is_given).collect();
        let part = Self { places: self.places.iter().map(given).collect() };
        let actual: Vec<_> = outputs.iter().collect();
        let records = part.sorted(&actual);
        let moves = |record: usize, place: usize| {
            let values = records[record].iter().map(|&(output, at)| actual[output].at(at));
            part.places[place].iter().copied().zip(values)
        };
        let fits = |record, place| {
            moves(record, place).all(|((output, at), it)| ranges[output].allows(at, it))
        };
        let holders = pair_up(records.len(), fits).into_iter().enumerate();
        let moves: Vec<_> = holders.flat_map(|(place, record)| moves(record, place)).collect();
        moves.into_iter().for_each(|((output, at), value)| outputs[output].set(at, value));
    }
}

fn compare((ours, a): (&[&Numbers], &[Cell]), (theirs, b): (&[&Numbers], &[Cell])) -> Ordering {
    let mut orders =
        a.iter().zip(b).map(|(a, b)| ours[a.0].at(a.1).total_cmp(&theirs[b.0].at(b.1)));
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}
