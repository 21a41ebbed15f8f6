//! What is asked of partial bounds, once other values are held to them.

use std::sync::Arc;

use lantern_sampling::Interval;
use lantern_verdict::sample;
use rayon::prelude::*;

use super::survey::{Scope, with_survey};
use super::{classified, refine};
use crate::plain::{self, Glance, Lean, Schedule, Screening, Wanted};
use crate::ranged::Log;
use crate::run::Run;
use crate::{At, Bounded, Bounds, Class, Options, Selection, Target};

/// What one helping of ranges may cost, in simple instructions of one invocation.
const HELPING: u64 = 1 << 23;
const FEWEST_PARTIES: usize = 16;
/// No more are tried after a pair that has left this share of the values in dispute.
const FRUITLESS: f64 = 0.85;
/// The invocations that a thread takes at a time.
const TASK: usize = 4096;
/// About so many disputed values are listed at a time.
const STRIPE: usize = 1 << 20;

/// Which values are to get a range.
#[derive(Clone, Copy)]
pub enum Demand<'a> {
    /// These.
    Each(&'a Selection),
    /// A spread of these, as far as a fixed number of steps goes.
    Some(&'a Selection),
    /// Every one, from a run of all invocations together.
    All,
}

pub(crate) fn derive(run: &Run, options: &Options, bounds: &mut Bounds, demand: Demand) {
    let Some(screening) = bounds.screening.clone() else { return };
    let options = &options.paced_by(&bounds.values);
    let (Demand::Each(wanted) | Demand::Some(wanted)) = demand else {
        bounds.screening = None;
        return add_ranges(run, options, bounds, Scope::All(Some(&screening)));
    };
    let missing =
        wanted.iter().filter(|&(output, index)| bounds.ranges[output].awaits_range(index));
    let mut parties = fixedbitset::FixedBitSet::with_capacity(screening.suspects.len());
    parties.extend(missing.filter_map(|at| screening.party(run, at)).map(|it| it as usize));
    let mut parties: Vec<_> = parties.ones().map(|it| it as u32).collect();
    let helping = FEWEST_PARTIES.max((HELPING / screening.effort) as usize);
    if matches!(demand, Demand::Some(_)) {
        parties = sample(&parties, helping);
    }
    for parties in parties.chunks(helping) {
        add_ranges(run, options, bounds, Scope::Parties(&screening, parties));
    }
}

fn add_ranges(run: &Run, options: &Options, bounds: &mut Bounds, scope: Scope) {
    let components: Vec<_> = bounds.ranges.iter().map(|it| it.components.clone()).collect();
    with_survey(run, options, (scope, Log::default()), |setting, mut found| {
        let pieces = refine::refine(setting, scope, &components, &mut found.outcomes);
        for (output, (ranges, pieces)) in bounds.ranges.iter_mut().zip(pieces).enumerate() {
            let more = classified(
                &bounds.values.outputs[output],
                &components[output],
                &found.outcomes[output],
            );
            ranges.pieces.retain(|&index, _| more.get(index).is_none());
            ranges.pieces.extend(pieces);
            ranges.bounds = Arc::new(ranges.bounds.with(&more));
        }
    });
}

pub(crate) fn vouch(
    mut run: Run,
    options: &Options,
    (bounds, disputed): (&Bounds, &Selection),
    enough: impl Fn(At, Interval) -> bool + Sync,
) -> Selection {
    let Some(screening) = &bounds.screening else { return disputed.clone() };
    let options = &options.paced_by(&bounds.values);
    run.prepare(options.profile);
    let progress = plain::Progress::new(options, disputed.count());
    let mut left: Selection =
        disputed.iter().filter(|&at| screening.party(&run, at).is_none()).collect();
    // Nearly every depth differs in its last place, and needs little of the shader.
    for are_depths in [false, true] {
        run.wants_depths_alone = are_depths;
        for wanted in stripes(&run, screening, disputed) {
            let tasks: Vec<_> =
                Wanted::stretches(&wanted, TASK / run.party_size as usize).collect();
            let found = tasks.into_par_iter().map(|task| {
                let left = unvouched(&run, options, task, &enough);
                progress.add(task.len());
                left
            });
            left.extend(found.collect::<Vec<_>>().into_iter().flatten().map(Wanted::at));
        }
    }
    left
}

/// The `disputed` depths or else the other values, as `run` wants, a range of parties at a time.
fn stripes(
    run: &Run,
    screening: &Screening,
    disputed: &Selection,
) -> impl Iterator<Item = Vec<Wanted>> {
    let values = move || {
        let is_wanted =
            move |&it: &usize| (run.sinks[it].target == Target::Depth) == run.wants_depths_alone;
        let outputs = (0..run.sinks.len()).filter(is_wanted);
        outputs.flat_map(move |output| disputed.of(output).map(move |index| (output, index)))
    };
    let (count, parties) = (values().count().div_ceil(STRIPE), screening.suspects.len());
    let stripe_of = move |at| Some(screening.party(run, at)? as usize * count / parties);
    (0..count).map(move |stripe| {
        Wanted::all(
            run,
            screening,
            values().filter(|&at| count == 1 || stripe_of(at) == Some(stripe)),
        )
    })
}

#[derive(Clone, Copy)]
struct Dispute {
    wanted: Wanted,
    /// The last path that it has been seen on, and all that runs on that path have given.
    known: Option<(u32, Interval)>,
    is_settled: bool,
}

fn unvouched(
    run: &Run,
    options: &Options,
    task: &[Wanted],
    enough: impl Fn(At, Interval) -> bool,
) -> Vec<Wanted> {
    let mut open: Vec<_> =
        task.iter().map(|&wanted| Dispute { wanted, known: None, is_settled: false }).collect();
    for pair in Lean::pairs(options.profile, run.symbols.is_pipeline) {
        let before = open.len();
        for lean in pair {
            // A party's path depends on which of its pixels are wanted, so it stays whole through a pair.
            let parties = open.chunk_by(|one, other| one.wanted.party == other.wanted.party);
            open = parties
                .filter(|own| own.iter().any(|it| !it.is_settled))
                .flatten()
                .copied()
                .collect();
            let wanted: Vec<_> = open.iter().map(|it| it.wanted).collect();
            let found = Glance::new(run, options, Some(lean)).values(&wanted).into_iter().flatten();
            for (dispute, (value, path)) in
                open.iter_mut().zip(found).filter(|it| !it.0.is_settled && it.1.0.is_finite())
            {
                let at @ (output, index) = dispute.wanted.at();
                let own = run.sinks[output].legal(options.profile, index, value);
                let range =
                    dispute.known.filter(|it| it.0 == path).map_or(own, |it| it.1.hull(own));
                (dispute.known, dispute.is_settled) = (Some((path, range)), enough(at, range));
            }
        }
        open.retain(|it| !it.is_settled);
        if open.is_empty() || pair[0].is_fine && open.len() as f64 >= FRUITLESS * before as f64 {
            break;
        }
    }
    open.into_iter().map(|it| it.wanted).collect()
}

pub(crate) fn values_beside(
    run: Run,
    options: &Options,
    bounds: &Bounds,
) -> Option<Vec<(At, f64)>> {
    let counts = bounds.values.outputs.iter().map(|output| output.values.len());
    counts.eq(run.sinks.iter().map(|sink| sink.layout.count())).then_some(())?;
    let Some(screening) = &bounds.screening else {
        let (all, _) = plain::values(&run, options, Schedule::InOrder);
        let outputs = all.outputs.iter().enumerate();
        let values = outputs
            .flat_map(|(output, it)| (0..).map(move |at| (output, at)).zip(it.values.iter()));
        return all.finished.then(|| values.collect());
    };
    let ranged = bounds.ranged();
    let sampled = ranged.iter().filter(|&(output, index)| {
        let ranges = &bounds.ranges[output];
        ranges.weight(index) > 0 && ranges.bound(index).class != Class::Undefined
    });
    let run = &run.with_parties_of(screening);
    Glance::new(run, options, None).kept(&Wanted::all(run, screening, sampled))
}
