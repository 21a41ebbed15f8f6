//! A plain run of every invocation, which also tells where the ranged machine is needed.

use fixedbitset::FixedBitSet;

use super::lookout::Lookout;
use super::machine::Duty;
use super::traffic::{Touch, Touches};
use super::{Endless, Schedule, run_all};
use crate::run::Run;
use crate::{At, Options, Selection, Values, Work};

/// What the plain run has seen.
#[derive(Debug)]
pub(crate) struct Screening {
    pub(crate) party_size: u32,
    /// Whether what one party does may reach another, so that none can be bounded alone.
    pub(crate) is_entangled: bool,
    /// Whether an index was out of bounds, if only for a value that is thrown away.
    pub(crate) has_strayed: bool,
    /// Whether a barrier may be missing or misplaced, or an index differ that must not.
    pub(crate) may_race_or_split: bool,
    /// How many invocations are suspect in their own right.
    pub(crate) suspect_invocations: usize,
    /// The parties that may meet a hazard. No other does.
    pub(crate) suspects: FixedBitSet,
    pub(crate) written: Selection,
    /// For each output in memory, who has touched each value.
    touches: Vec<Vec<Touch>>,
    /// By stretch of statements.
    pub(crate) reached: Vec<bool>,
    /// What the ranged machine spends on a party, in simple instructions of one invocation.
    pub(crate) effort: u64,
}

impl Screening {
    /// The party of a pixel or a call, or the one that writes a value in memory.
    #[inline]
    pub(crate) fn party(&self, run: &Run, (output, index): At) -> Option<u32> {
        let invocation = match run.sinks[output].per_site {
            Some(width) => run.grid.invocation_at(index / width),
            None => self.touches[output][index].writer()?,
        };
        Some(invocation / run.party_size)
    }
}

pub(crate) fn screen(run: &Run, options: &Options) -> (Values, Option<Endless>, Screening) {
    let (mut all, code) = (Touches::new(run), run.program.screened());
    let look = || Duty::Look(Box::new(Lookout::new(run, code, options.profile, &all)));
    let (values, endless, sightings) = run_all(run, options, Schedule::InOrder, look);

    let parties = run.grid.count() / run.party_size as usize;
    let party = |invocation: u32| (invocation / run.party_size) as usize;
    let mut suspects = FixedBitSet::with_capacity(parties);
    suspects.extend(sightings.suspects.iter().copied().map(party));
    if !options.is_rough {
        suspects.extend(sightings.ties.parties(run.party_size).map(|it| it as usize));
    }
    let splits = values.splits_at_barrier || sightings.has_several_indices;
    // Four calls that make a quad are no unit.
    let mut is_entangled = run.program.has_atomics
        || run.program.is_sociable && matches!(run.grid.work, Work::Calls { .. })
        || splits;
    let (mut written, mut touches) = (Vec::new(), Vec::new());
    for sink in &run.sinks {
        let (mut own, cells) =
            (FixedBitSet::with_capacity(sink.layout.count()), all.take(sink.variable));
        if let Some(width) = sink.per_site {
            own.insert_range(..);
            let firsts = sightings.discarded.iter().map(|&site| site as usize * width);
            firsts.for_each(|first| own.remove_range(first..first + width));
        }
        for (index, touch) in cells.iter().enumerate() {
            let Some(writer) = touch.writer() else { continue };
            own.insert(index);
            is_entangled |= touch.is_public();
            suspects.extend(touch.is_shared().then(|| party(writer)));
        }
        written.push(own);
        touches.push(cells);
    }
    let (reached, effort) = (sightings.reached, (sightings.effort / parties.max(1) as u64).max(1));
    let screening = Screening {
        party_size: run.party_size,
        is_entangled,
        has_strayed: sightings.has_strayed,
        may_race_or_split: splits || sightings.may_race,
        suspect_invocations: sightings.suspects.len(),
        suspects,
        written: Selection(written),
        touches,
        reached,
        effort,
    };
    (values, endless, screening)
}
