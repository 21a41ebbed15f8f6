//! No random program agrees with a mutant that is visibly another, by any kind of reference, and
//! whatever else its outputs hold.
//!
//! `LANTERN_RANDOM_PROGRAMS` sets how many are tried.

#[path = "../../../lantern-interp/tests/interp/random/generator.rs"]
pub(crate) mod generator;

use lantern_interp::{HazardKind, Options, Output};
use lantern_report::{CaseResult, Docket, Verdict};
use lantern_sampling::Format;
use lantern_shader::{
    Against, Allowance, Closure, DataFile, Expected, Findings, Launch, MutantCount, Oracle, Policy,
    ShaderCase, ShaderSubject, Submission, check,
};
use rayon::prelude::*;

use self::generator::{DATA, Recipe, SIDE, WORKGROUPS};
use crate::Case;

const RESULT: &str = "vec4f(vec4(a, b, c, d + T(n % 8)))";
const NOISE: &str =
    "fn noise(i: u32) -> f32 { return fract(sin(f32(i) * 12.9898 + 0.3) * 43758.5453); }";
/// What is done to the result `v` of item `i`, on both sides.
const MIXTURES: [&str; 8] = [
    "v",
    "vec4f(v.rgb, 1.0)",
    "vec4f(v.rg, v.b + noise(i), v.a)",
    "vec4f(0.25 * sin(v.rgb) + noise(i), 1.0)",
    "vec4f(0.25 * sin(v.rgb) + noise(i), 500.0)",
    "select(0.25 * sin(v) + noise(i), vec4f(1e6), i % 16 == 0)",
    "select(v + noise(i), 1e3 + v, i % 8 < 5)",
    "select(v + 4.0 * noise(i), vec4f(1.0), i % 4 != 0)",
];
const MUTANTS_OF_EACH: usize = 3;
const ITEMS: u32 = SIDE * SIDE;

/// A random program, as a plain function if it can be one.
struct Program {
    case: Case,
    launch: Launch,
    is_function: bool,
}

impl Program {
    fn new(seed: u64) -> Self {
        let (recipe, mixture) = (Recipe::new(seed), MIXTURES[seed as usize / 8 % MIXTURES.len()]);
        let mixed = format!("{NOISE}\nfn mixed(v: vec4f, i: u32) -> vec4f {{ return {mixture}; }}");
        let source = recipe.source(None).replace(RESULT, &format!("mixed({RESULT}, i)")) + &mixed;
        let is_function = recipe.is_compute && !source.contains("workgroupBarrier");
        let inputs = format!("data = {{ length = {DATA}, range = [-2, 2], seed = {seed} }}\n");
        let mut case = if is_function {
            let (head, rest) = source.split_once("@compute").unwrap();
            let body = rest.split_once("let i = id.x;").unwrap().1.replace("out[i] =", "return");
            let function =
                format!("{head} fn f(item: u32) -> vec4f {{ let i = item % {ITEMS}; {body}");
            let items = format!("item = {{ range = [0, {}], step = 1 }}", ITEMS - 1);
            Case::function(&function, "f").inputs(&(inputs + &items))
        } else if recipe.is_compute {
            Case::new(&source)
                .inputs(&format!("{inputs}out.length = {ITEMS}"))
                .dispatch([WORKGROUPS, 1, 1])
        } else {
            Case::new(&source).inputs(&inputs)
        };
        case.description.size = Some([SIDE; 2]);
        case.description.format = (!recipe.is_compute).then_some(Format::Rgba32Float);
        Self { launch: case.launch(), case, is_function }
    }

    /// With every hazard allowed, so that only the comparison can object.
    fn judged(&self, launch: &Launch) -> ShaderCase {
        let allow = |kind| Allowance {
            kind,
            function: None,
            line: None,
            reason: "any".into(),
            is_shared: false,
        };
        let (allowances, mutants) =
            (HazardKind::ALL.map(allow).into(), Some(MutantCount::Count(0)));
        let policy = Policy { allowances, mutants, ..Policy::default() };
        ShaderCase {
            shader: self.case.shader.clone(),
            launch: launch.clone(),
            oracles: Vec::new(),
            policy,
        }
    }

    /// The kinds of reference by which `subject` agrees with `reference`.
    fn agreements(&self, subject: &Launch, reference: &Launch) -> Vec<&'static str> {
        let (case, output) = (self.judged(subject), output_of(reference).unwrap());
        let agrees = |oracle: &dyn Oracle| {
            let (findings, mut result) =
                (Findings::new(&case, subject.clone(), Some(oracle)), CaseResult::default());
            findings.is_ok_and(|it| {
                ShaderSubject::new(&it, None, &mut result).show(&case, None).is_ok()
            }) && !result.agrees_with.is_empty()
        };
        let against =
            Against { name: "it".into(), shader: case.shader.clone(), launch: reference.clone() };
        let npy = reference.to_npy(&output, &output.values);
        let file = DataFile::new("it.npy".as_ref(), npy.clone()).unwrap();
        let expected = Expected(vec![(reference.output_name(&output), file)]);
        let is_checked = || {
            let (folder, mut docket) =
                (tempfile::tempdir().unwrap(), Docket::new(CaseResult::default(), None));
            let path = folder.path().join("it.npy");
            std::fs::write(&path, npy).unwrap();
            check(&case, Submission::Path(&path), &mut docket).is_ok()
                && docket.close(&[], |_| false).verdict == Verdict::Pass
        };
        let by_closure = || {
            let every_item = reference.with_calls(ITEMS, vec![(0..ITEMS).map(f64::from).collect()]);
            let table = output_of(&every_item).unwrap().values.to_vec();
            let call = |item: &[f64]| table[item[0] as usize % ITEMS as usize * 4..][..4].to_vec();
            agrees(&Closure { arity: (1, 4), call: &call })
        };
        let routes = [
            ("against", agrees(&against)),
            ("expect", agrees(&expected)),
            ("check", is_checked()),
            ("closure", self.is_function && by_closure()),
        ];
        routes.into_iter().filter(|(_, agrees)| *agrees).map(|(route, _)| route).collect()
    }
}

fn output_of(launch: &Launch) -> Option<Output> {
    let run = launch.values(&Options { step_limit: 1 << 20, ..Options::default() }).ok()?;
    run.finished.then_some(run.outputs)?.pop()
}

/// Whether a tenth of the values differ by a twentieth of themselves, of their channel's median and of 1.
fn differ_visibly(ours: &[f64], theirs: &[f64]) -> bool {
    let median = |channel: usize| {
        let mut sizes: Vec<_> = ours.iter().skip(channel).step_by(4).map(|it| it.abs()).collect();
        sizes.sort_by(f64::total_cmp);
        sizes[sizes.len() / 2]
    };
    let scales = [0, 1, 2, 3].map(median).into_iter().cycle();
    let differs = |((a, b), scale): &((&f64, &f64), f64)| {
        (*a - *b).abs() > 0.05 * a.abs().max(b.abs()).max(*scale).max(1.0)
    };
    10 * ours.iter().zip(theirs).zip(scales).filter(differs).count() >= ours.len()
}

#[test]
fn no_program_agrees_with_a_visibly_different_mutant() {
    let count = std::env::var("LANTERN_RANDOM_PROGRAMS").map_or(192, |it| it.parse().unwrap());
    let pairs = (0..count).into_par_iter().map(|seed| {
        let (program, mut pairs) = (Program::new(seed), [0; 2]);
        let (right, plain) = (&program.launch, output_of(&program.launch).unwrap().values);
        let mutants =
            right.mutants().into_iter().take(40).filter_map(|it| Some((right.mutated(&it)?, it)));
        let is_visible = |(launch, _): &(Launch, _)| {
            output_of(launch).is_some_and(|it| differ_visibly(&plain.to_vec(), &it.values.to_vec()))
        };
        for (wrong, mutant) in mutants.filter(is_visible).take(MUTANTS_OF_EACH) {
            for (subject, reference) in [(&wrong, right), (right, &wrong)] {
                let agreements = program.agreements(subject, reference);
                assert!(
                    agreements.is_empty(),
                    "seed {seed}, {}: {agreements:?}",
                    mutant.description
                );
                pairs[usize::from(program.is_function)] += 1;
            }
        }
        pairs
    });
    let [of_entries, of_functions] = pairs.reduce(|| [0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    println!("{of_entries} pairs of entry points and {of_functions} of functions");
    assert!(of_entries > count && of_functions > count / 2);
}

#[test]
fn most_programs_without_noise_agree_with_themselves() {
    let (seeds, mut tried, mut agreed) =
        ((0..512).filter(|seed| seed / 8 % 8 < 2 && seed % 8 < 6), 0, 0);
    for program in seeds.map(Program::new) {
        tried += 3 + usize::from(program.is_function);
        agreed += program.agreements(&program.launch, &program.launch).len();
    }
    println!("{agreed} of {tried} comparisons agree");
    assert!(3 * agreed > 2 * tried, "{agreed} of {tried}");
}
