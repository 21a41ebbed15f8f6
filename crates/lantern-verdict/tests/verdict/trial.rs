//! The trial, and the rule for a pass.

use lantern_verdict::Standing::{Allowed, Narrow, Unordered, Wide};
use lantern_verdict::{
    Error, Evidence, Halt, KnownFailure, Ruling, Standing, Subject, Tally, Trial, Verdict, percent,
};

/// It is right if it gives 1, and has one negative case.
#[derive(Default)]
struct Coin {
    runs: Vec<Result<u8, Halt>>,
    misses_its_fault: bool,
    has_no_fault: bool,
    hazard: Option<String>,
    evidence: Vec<Evidence>,
}

impl Coin {
    fn giving(first: u8, second: u8) -> Self {
        Self { runs: vec![Ok(first), Ok(second)], ..Self::default() }
    }

    fn ruling(mut self, declared: &[KnownFailure]) -> Ruling {
        let mut trial = Trial::default();
        trial.hear(&mut self);
        trial.conclude(declared, |name| name == "this")
    }
}

impl Subject for Coin {
    type Output = u8;

    fn objections(&self) -> Vec<String> {
        Vec::from_iter(self.hazard.clone())
    }

    fn run(&mut self) -> Result<u8, Halt> {
        self.runs.remove(0)
    }

    fn rejects(&self, output: &u8) -> bool {
        *output != 1
    }

    fn hold(&mut self, output: &u8) -> Result<Vec<String>, Halt> {
        Ok(Vec::from_iter(self.rejects(output).then(|| format!("it gave {output}"))))
    }

    fn negatives(&self) -> Vec<String> {
        Vec::from_iter((!self.has_no_fault).then(|| "flipped".into()))
    }

    fn rejects_negative(&mut self, _: usize, _: &u8) -> Result<bool, Halt> {
        Ok(!self.misses_its_fault)
    }

    fn evidence(&self) -> Vec<Evidence> {
        self.evidence.clone()
    }
}

/// Each component is a list of counts.
fn evidence(reference: Option<&str>, components: &[&[(Standing, u32)]]) -> Evidence {
    let tally = |counts: &[(Standing, u32)]| {
        let mut tally = Tally::default();
        counts.iter().for_each(|&(standing, count)| tally.note(standing, count.into()));
        tally
    };
    let components =
        ["a", "b"].into_iter().zip(components).map(|(name, it)| (name.into(), tally(it)));
    Evidence {
        reference: reference.map(Into::into),
        components: components.collect(),
        ..Evidence::default()
    }
}

fn weighed(evidence: Evidence) -> Ruling {
    Coin { evidence: vec![evidence], has_no_fault: true, ..Coin::giving(1, 1) }.ruling(&[])
}

fn passes(reference: Option<&str>, components: &[&[(Standing, u32)]]) -> bool {
    weighed(evidence(reference, components)).verdict == Verdict::Pass
}

#[test]
fn both_runs_must_be_right_and_the_fault_must_show() {
    assert_eq!(Coin::giving(1, 1).ruling(&[]).verdict, Verdict::Pass);
    for (first, second) in [(1, 7), (7, 1)] {
        let ruling = Coin::giving(first, second).ruling(&[]);
        assert_eq!(
            (ruling.message.as_deref(), ruling.deterministic),
            (Some("it gave 7"), Some(false))
        );
    }
    let blind = Coin { misses_its_fault: true, ..Coin::giving(1, 1) };
    assert_eq!(
        blind.ruling(&[]).message.as_deref(),
        Some("the negative case flipped was not rejected")
    );
}

#[test]
fn a_known_failure_excuses_only_its_adapter_and_only_what_an_adapter_does() {
    let on = |adapter: &str| [KnownFailure { adapter: adapter.into(), reason: "a bug".into() }];
    assert_eq!(Coin::giving(7, 7).ruling(&on("this")).verdict, Verdict::KnownFailure);
    assert_eq!(Coin::giving(7, 7).ruling(&on("that")).verdict, Verdict::Fail);
    let hazardous = Coin { hazard: Some("a race".into()), ..Coin::giving(7, 7) };
    assert_eq!(hazardous.ruling(&on("this")).verdict, Verdict::Fail);
    let vague = Coin { evidence: vec![evidence(None, &[&[(Wide, 1)]])], ..Coin::giving(1, 1) };
    assert_eq!(vague.ruling(&on("this")).verdict, Verdict::Fail);
}

#[test]
fn a_refusal_is_a_skip_and_a_crash_an_error() {
    let halted = |halt| Coin { runs: vec![Err(halt)], ..Coin::default() }.ruling(&[]).verdict;
    assert_eq!(halted(Halt::Refused("no f16".into())), Verdict::Skipped);
    assert_eq!(halted(Error::could_not_run("lost").into()), Verdict::Error);
}

#[test]
fn alone_a_quarter_of_each_component_must_be_narrow() {
    assert!(passes(None, &[&[(Narrow, 25), (Wide, 75)], &[(Narrow, 1)]]));
    assert!(!passes(None, &[&[(Narrow, 24), (Wide, 76)], &[(Narrow, 1000)]]));
}

#[test]
fn alone_what_is_excused_is_left_out_and_named() {
    let ruling = weighed(evidence(None, &[&[(Narrow, 1), (Unordered, 9)], &[(Allowed, 5)]]));
    assert_eq!(ruling.verdict, Verdict::Pass);
    assert!(
        ruling.warnings[0].starts_with("9 of 15 values") && ruling.warnings[0].ends_with("in a")
    );
    assert!(ruling.warnings[1].contains("allowed hazard") && ruling.warnings[1].ends_with("in b"));
    assert!(!passes(None, &[&[(Unordered, 9)], &[(Allowed, 5)]]));
}

#[test]
fn with_a_reference_nine_in_ten_must_be_narrow_and_nothing_is_excused() {
    assert!(passes(Some("r"), &[&[(Narrow, 90), (Wide, 10)]]));
    for standing in [Wide, Allowed, Unordered] {
        assert!(!passes(Some("r"), &[&[(Narrow, 89), (standing, 11)], &[(Narrow, 1000)]]));
    }
}

#[test]
fn a_case_may_set_another_share_but_something_must_be_left() {
    let with_share = |share, counts: &[_]| {
        weighed(Evidence { share: Some(share), ..evidence(None, &[counts]) }).verdict
    };
    assert_eq!(with_share(0.1, &[(Narrow, 1), (Wide, 9)]), Verdict::Pass);
    assert_eq!(with_share(1.0, &[(Narrow, 999), (Wide, 1)]), Verdict::Fail);
    assert_eq!(with_share(0.0, &[(Wide, 9)]), Verdict::Fail);
    let evidence = vec![Evidence { share: Some(0.0), ..evidence(None, &[&[(Wide, 9)]]) }];
    assert_eq!(Coin { evidence, ..Coin::giving(1, 1) }.ruling(&[]).verdict, Verdict::Pass);
}

#[test]
fn a_shortfall_names_the_weakest_component_and_its_cause() {
    let both = evidence(Some("r"), &[&[(Narrow, 8), (Wide, 2)], &[(Narrow, 2), (Wide, 1)]]);
    let words = Evidence { cause: Some("`sin`".into()), ..both }.shortfall().unwrap();
    let lines: Vec<_> = words.lines().take(3).collect();
    let first = "b could not be compared with r: 66.6% of its values are narrow on both sides, and a pass needs 90%";
    assert_eq!(lines, [first, "nor could a", "the cause is `sin`"]);
}

#[test]
fn a_share_is_never_rounded_up() {
    let shown = [0.0, 1e-6, 0.24999, 0.29, 0.99999, 1.0].map(percent);
    assert_eq!(shown, ["0%", "under 0.1%", "24.9%", "29%", "99.9%", "100%"]);
}
