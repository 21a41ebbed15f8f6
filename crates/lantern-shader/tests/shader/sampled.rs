//! A verdict from a sample is that of `--exhaustive`, on random programs and on their mutants.
//!
//! `LANTERN_RANDOM_PROGRAMS` sets how many are tried.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use lantern_gpu::Outputs;
use lantern_interp::{Bounded, Bounds, Options, Selection};
use lantern_report::{CaseResult, Docket, Verdict};
use lantern_sampling::Format;
use lantern_shader::{
    Against, Findings, Launch, Launcher, MutantCount, Oracle, Policy, Run, ShaderCase,
    ShaderSubject,
};
use lantern_verdict::{Error, Halt};
use rayon::prelude::*;

use crate::agreement::generator::{Recipe, SIDE};
use crate::{Case, adapters};

/// Enough for a sample to be a small part.
const LARGE_SIDE: u32 = 144;
const ITEMS: u32 = LARGE_SIDE * LARGE_SIDE;
const MUTANTS_OF_EACH: usize = 2;

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("LANTERN_RANDOM_PROGRAMS").map_or(usual, |count| count.parse().unwrap())
}

fn program(seed: u64) -> Case {
    let recipe = Recipe::new(seed);
    let source =
        recipe.source(None).replace(&format!("p.y) * {SIDE}"), &format!("p.y) * {LARGE_SIDE}"));
    let inputs = format!("data = {{ length = {}, range = [-2, 2], seed = {seed} }}\n", 4 * ITEMS);
    if recipe.is_compute {
        return Case::new(&source).inputs(&format!("{inputs}out.length = {ITEMS}")).dispatch([
            ITEMS / 16,
            1,
            1,
        ]);
    }
    let mut case = Case::new(&source).inputs(&inputs).size([LARGE_SIDE; 2]);
    case.description.format =
        Some([Format::Rgba32Float, Format::Rgba8Unorm][seed as usize / 2 % 2]);
    case
}

/// Gives the same whatever it is asked to run.
struct Recording(Outputs);

impl Launcher for Recording {
    fn id(&self) -> &str {
        "recording"
    }

    fn subgroup_size(&mut self) -> Result<Option<u32>, Error> {
        Ok(None)
    }

    fn launch(&mut self, _: &Launch, _: Run) -> Result<Outputs, Halt> {
        Ok(self.0.clone())
    }
}

/// The result of `launch`, on an adapter that gives `returned`.
fn judged(
    case: &Case,
    (launch, returned): (&Launch, &Outputs),
    right: Option<&Launch>,
    is_exhaustive: bool,
) -> CaseResult {
    let policy = Policy {
        is_exhaustive,
        strict: true,
        mutants: Some(MutantCount::Count(0)),
        ..Policy::default()
    };
    let against = |it: &Launch| -> Box<dyn Oracle> {
        Box::new(Against { name: "it".into(), shader: case.shader.clone(), launch: it.clone() })
    };
    let oracles = Vec::from_iter(right.map(against));
    let case = ShaderCase { shader: case.shader.clone(), launch: launch.clone(), oracles, policy };
    let (findings, mut docket) = (
        Findings::new(&case, launch.clone(), None).unwrap(),
        Docket::new(CaseResult::default(), None),
    );
    let mut adapter = Recording(returned.clone());
    let mut subject = ShaderSubject::new(&findings, Some(&mut adapter), &mut docket.result);
    docket.trial.hear(&mut subject);
    subject.show(&case, None).unwrap();
    docket.close(&[], |_| false)
}

/// How much an `unstable` one spoils is scaled from the sample, and which of its lines is named may differ.
fn hazards(result: &CaseResult) -> Vec<String> {
    let name = |it: &lantern_report::Hazard| match &*it.kind {
        "unstable" => it.kind.clone(),
        kind => format!("{kind} at {}, in {}", it.place, it.count),
    };
    let mut names: Vec<_> = result.hazards.iter().map(name).collect();
    names.sort();
    names
}

#[test]
fn a_sample_gives_the_verdict_and_the_hazards_of_all_ranges() {
    let [sampled, passed, failed, hazardous] = [0; 4].map(AtomicUsize::new);
    seeds(16).into_par_iter().for_each(|seed| {
        let case = program(seed);
        let right = case.launch();
        let mutants = right.mutants().into_iter().filter_map(|it| right.mutated(&it));
        let ends = |it: &Launch| {
            it.values(&Options { step_limit: 1 << 16, ..Options::default() })
                .is_ok_and(|it| it.finished && !it.splits_at_barrier)
        };
        let Some(own) = adapters::first_outputs(&right) else { return };
        let compare = |subject, reference| {
            let [usual, exhaustive] = [false, true].map(|it| judged(&case, subject, reference, it));
            let seen = |it: &CaseResult| (it.verdict, hazards(it));
            assert_eq!(
                seen(&usual),
                seen(&exhaustive),
                "{seed}: {:?} {:?}",
                usual.message,
                exhaustive.message
            );
            sampled.fetch_add(usual.values.and_then(|it| it.sampled()).is_some().into(), Relaxed);
            hazardous.fetch_add(usual.hazards.len().min(1), Relaxed);
            if usual.verdict == Verdict::Pass { &passed } else { &failed }.fetch_add(1, Relaxed);
        };
        compare((&right, &own), None);
        let mutants: Vec<_> = mutants.filter(ends).take(MUTANTS_OF_EACH).collect();
        let theirs: Vec<_> =
            mutants.iter().map(|it| adapters::first_outputs(it).unwrap()).collect();
        for (mutant, returned) in mutants.iter().zip(&theirs) {
            // A faulty driver, and a faulty shader beside its reference.
            compare((&right, returned), None);
            compare((mutant, returned), Some(&right));
        }
    });
    let counts @ [sampled, passed, failed, hazardous] =
        [sampled, passed, failed, hazardous].map(AtomicUsize::into_inner);
    println!("sampled, passed, failed and with hazards: {counts:?}");
    assert!(2 * sampled > passed + failed && passed.min(failed).min(hazardous) >= 5, "{counts:?}");
}

#[test]
fn every_cheap_range_lies_within_the_derived_one() {
    let tried = AtomicUsize::new(0);
    seeds(24).into_par_iter().for_each(|seed| {
        let launch = program(seed).launch();
        let bounds = |is_exhaustive| {
            launch.bounds(&Options { is_exhaustive, ..Options::default() }).unwrap()
        };
        let (sample, all): (Bounds, Bounds) = (bounds(false), bounds(true));
        let (ranges, values) = (&all.ranges[0], 0..all.ranges[0].count());
        let disputed: Selection =
            values.filter(|&at| sample.ranges[0].awaits_range(at)).map(|at| (0, at)).collect();
        launch.unvouched(&Options::default(), (&sample, &disputed), |(_, at), range| {
            let bound = ranges.bound(at);
            let is_in_a_piece = ranges.pieces(at).iter().any(|it| it.hull(range) == *it);
            let is_within = bound.low <= range.low && range.high <= bound.high;
            assert!(
                is_within && (ranges.pieces(at).is_empty() || is_in_a_piece),
                "{seed}, {at}: {range:?} in {bound:?}"
            );
            // Enough go on to the later pairs.
            tried.fetch_add((range.width() > 0.0).into(), Relaxed);
            range.width() > 0.0 && at % 3 == 0
        });
    });
    assert!(tried.into_inner() > 100_000);
}
