//! Chooses the parties whose ranges stand for all.

use std::collections::BTreeMap;

use lantern_verdict::spread;

use super::survey::Survey;
use crate::partial::Partial;
use crate::plain::Screening;
use crate::run::Run;
use crate::{At, Class, Options, Ranges};

/// What a first sample may cost, in simple instructions of one invocation. A run that costs no more
/// than twice that is bounded whole.
const EFFORT: u64 = 1 << 20;
/// However cheap or costly they are.
const INVOCATIONS: [u64; 2] = [256, 4096];
const FEWEST_PARTIES: u64 = 16;
/// A rough sample is so many times smaller.
const ROUGHNESS: u64 = 16;
/// A share is clear of a threshold if it is so many standard errors from it.
const MARGIN: f64 = 3.0;

/// Every suspect, and for each stratum of each output the writers of a spread of its values.
pub(super) struct Sample<'a> {
    run: &'a Run<'a>,
    screening: &'a Screening,
    mask: Option<&'a [bool]>,
    /// Rising.
    pub(super) parties: Vec<u32>,
    /// How many were asked for in each stratum.
    size: usize,
    /// For each output, how many values of a stratum a party stands for. One that writes more is
    /// picked more often.
    shares: Vec<BTreeMap<(Stratum, u32), f64>>,
}

/// The values that are sampled together: a column, inside the mask or outside it.
type Stratum = usize;

impl<'a> Sample<'a> {
    /// The sizes to try, each for the case that the last leaves a verdict in doubt.
    pub(super) fn sizes(
        run: &Run,
        screening: &Screening,
        options: &Options,
    ) -> impl Iterator<Item = usize> + use<> {
        let thrift = if options.is_rough { ROUGHNESS } else { 1 };
        let [least, most] = INVOCATIONS.map(|it| it / thrift / u64::from(run.party_size));
        let fewest = (FEWEST_PARTIES / thrift).max(2);
        let first = (EFFORT / thrift / screening.effort).clamp(least, most).max(fewest) as usize;
        let is_worth_it = screening.suspects.len() as u64 * screening.effort > 2 * EFFORT / thrift;
        [first, 4 * first, 16 * first].into_iter().filter(move |_| is_worth_it)
    }

    /// None if it would be most of the run.
    pub(super) fn new(
        run: &'a Run,
        screening: &'a Screening,
        mask: Option<&'a [bool]>,
        size: usize,
    ) -> Option<Self> {
        let mut sample = Self { run, screening, mask, size, parties: vec![], shares: vec![] };
        sample.shares = (0..run.sinks.len()).map(|output| sample.pick(output)).collect();
        let mut parties = screening.suspects.clone();
        parties.extend(sample.shares.iter().flat_map(BTreeMap::keys).map(|it| it.1 as usize));
        let is_few = (1..=parties.len() / 2).contains(&parties.count_ones(..));
        is_few.then(|| Self { parties: parties.ones().map(|it| it as u32).collect(), ..sample })
    }

    fn pick(&self, output: usize) -> BTreeMap<(Stratum, u32), f64> {
        let Self { run, screening, size, .. } = *self;
        let has_suspects = !screening.suspects.is_clear();
        let is_plain = |&index: &usize| !has_suspects || !self.is_suspect((output, index));
        let values = || screening.written.of(output).filter(is_plain);
        let mut counts = vec![0; self.strata(output)];
        values().for_each(|index| counts[self.stratum((output, index))] += 1);
        let mut picks: Vec<_> = counts.iter().map(|&it| (0, spread(it, size).peekable())).collect();
        let mut shares = BTreeMap::new();
        for at in values().map(|index| (output, index)) {
            let stratum = self.stratum(at);
            let ((rank, picks), count) = (&mut picks[stratum], counts[stratum]);
            if let Some(party) = picks.next_if_eq(rank).and_then(|_| screening.party(run, at)) {
                *shares.entry((stratum, party)).or_default() +=
                    count as f64 / count.min(size) as f64;
            }
            *rank += 1;
        }
        shares
    }

    /// For each value of an output that was `found`, how many it stands for. Together that is all of them.
    pub(super) fn weights(&self, found: &Survey, output: usize) -> Partial<u32> {
        let Self { run, screening, .. } = *self;
        let stands_in = |index| {
            let at = (output, index);
            let party = screening.party(run, at).filter(|_| screening.written.contains(at))?;
            (!screening.suspects.contains(party as usize)).then(|| (self.stratum(at), party))
        };
        let present = found.outcomes[output].present();
        let mut stand_ins = BTreeMap::<_, u32>::new();
        present.ones().filter_map(stands_in).for_each(|it| *stand_ins.entry(it).or_default() += 1);
        // Weights are whole, so what rounding takes from one goes to the next.
        let mut owed = vec![0.0; self.strata(output)];
        Partial::from_fn(present.clone(), |index| {
            let Some(group @ (stratum, _)) = stands_in(index) else { return 1 };
            let Some(share) = self.shares[output].get(&group) else { return 0 };
            owed[stratum] += share / f64::from(stand_ins[&group]);
            let weight = (owed[stratum] + 0.5) as u32;
            owed[stratum] -= f64::from(weight);
            weight
        })
    }

    /// Whether the whole may well lie on the other side of a threshold.
    pub(super) fn is_near(&self, share: f64, threshold: f64) -> bool {
        (share - threshold).abs() < MARGIN * (share * (1.0 - share) / self.size as f64).sqrt()
    }

    /// Whether that is so for the narrow share of any component, in all or inside the mask.
    pub(super) fn leaves_a_pass_in_doubt(
        &self,
        (output, ranges): (usize, &Ranges),
        critical_shares: [f64; 2],
    ) -> bool {
        let components = ranges.components.all();
        let mut counts = vec![[[0, 0]; 2]; components.len()];
        for (index, bound) in ranges.ranged().filter(|(_, bound)| bound.class != Class::Untouched) {
            let tallies = 1 + usize::from(!self.is_masked_out((output, index)));
            for at in ranges.components.of(index) {
                for tally in &mut counts[at][..tallies] {
                    tally[usize::from(components[at].is_narrow(bound))] += ranges.weight(index);
                }
            }
        }
        let share = |[wide, narrow]: [u64; 2]| narrow as f64 / (wide + narrow) as f64;
        let mut shares = counts.into_iter().flatten().map(share);
        shares.any(|share| critical_shares.into_iter().any(|it| self.is_near(share, it)))
    }

    fn strata(&self, output: usize) -> usize {
        2 * self.run.sinks[output].layout.columns()
    }

    #[inline]
    fn stratum(&self, at @ (output, index): At) -> Stratum {
        2 * self.run.sinks[output].columns.of(index) + usize::from(self.is_masked_out(at))
    }

    #[inline]
    fn is_masked_out(&self, (output, index): At) -> bool {
        let picture = self.mask.zip(self.run.sinks[output].format);
        picture.is_some_and(|(mask, format)| mask.get(index / format.channels()) == Some(&false))
    }

    #[inline]
    fn is_suspect(&self, at: At) -> bool {
        let party = self.screening.party(self.run, at);
        party.is_some_and(|party| self.screening.suspects.contains(party as usize))
    }
}
