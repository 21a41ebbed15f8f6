//! Chooses the parties whose ranges stand for all.

use fixedbitset::FixedBitSet;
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

/// Every suspect, and for each column of each output the writers of a spread of its values.
pub(super) struct Sample {
    /// Rising.
    pub(super) parties: Vec<u32>,
    /// How many were asked for in each column.
    size: usize,
    /// For each output and column, how many values the parties that are not suspect write.
    counts: Vec<Vec<usize>>,
}

impl Sample {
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
    pub(super) fn new(run: &Run, screening: &Screening, size: usize) -> Option<Self> {
        let (mut parties, mut counts) = (screening.suspects.clone(), Vec::new());
        let has_suspects = !parties.is_clear();
        for (output, sink) in run.sinks.iter().enumerate() {
            let is_plain =
                |&index: &usize| !has_suspects || !is_suspect(run, screening, (output, index));
            let values = || screening.written.of(output).filter(is_plain);
            let mut all = vec![0; sink.layout.columns()];
            values().for_each(|index| all[sink.columns.of(index)] += 1);
            let mut picks: Vec<_> =
                all.iter().map(|&count| (0, spread(count, size).peekable())).collect();
            for index in values() {
                let (rank, picks) = &mut picks[sink.columns.of(index)];
                if picks.next_if_eq(rank).is_some() {
                    parties.extend(screening.party(run, (output, index)).map(|it| it as usize));
                }
                *rank += 1;
            }
            counts.push(all);
        }
        let is_few =
            |parties: &FixedBitSet| (1..=parties.len() / 2).contains(&parties.count_ones(..));
        is_few(&parties).then(|| Self {
            parties: parties.ones().map(|it| it as u32).collect(),
            size,
            counts,
        })
    }

    /// For each value of an output that was `found`, how many it stands for. Together that is all of them.
    pub(super) fn weights(
        &self,
        run: &Run,
        screening: &Screening,
        found: &Survey,
        output: usize,
    ) -> Partial<u32> {
        let (columns, present) = (&run.sinks[output].columns, found.outcomes[output].present());
        let stands_in = |index| {
            screening.written.contains((output, index))
                && !is_suspect(run, screening, (output, index))
        };
        let mut left: Vec<_> = self.counts[output].iter().map(|&values| (values, 0)).collect();
        present
            .ones()
            .filter(|&index| stands_in(index))
            .for_each(|index| left[columns.of(index)].1 += 1);
        Partial::from_fn(present.clone(), |index| {
            let (values, stand_ins) = &mut left[columns.of(index)];
            if !stands_in(index) {
                return 1;
            }
            let weight = *values / *stand_ins;
            (*values, *stand_ins) = (*values - weight, *stand_ins - 1);
            weight as u32
        })
    }

    /// Whether the whole may well lie on the other side of a threshold.
    pub(super) fn is_near(&self, share: f64, threshold: f64) -> bool {
        (share - threshold).abs() < MARGIN * (share * (1.0 - share) / self.size as f64).sqrt()
    }

    /// Whether that is so for the narrow share of any component.
    pub(super) fn leaves_a_pass_in_doubt(&self, ranges: &Ranges, options: &Options) -> bool {
        let components = ranges.components.all();
        let mut counts = vec![[0, 0]; components.len()];
        for (index, bound) in ranges.ranged().filter(|(_, bound)| bound.class != Class::Untouched) {
            for at in ranges.components.of(index) {
                counts[at][usize::from(components[at].is_narrow(bound))] += ranges.weight(index);
            }
        }
        let mut shares =
            counts.into_iter().map(|[wide, narrow]| narrow as f64 / (wide + narrow) as f64);
        shares.any(|share| options.critical_shares.into_iter().any(|it| self.is_near(share, it)))
    }
}

#[inline]
fn is_suspect(run: &Run, screening: &Screening, at: At) -> bool {
    screening.party(run, at).is_some_and(|party| screening.suspects.contains(party as usize))
}
