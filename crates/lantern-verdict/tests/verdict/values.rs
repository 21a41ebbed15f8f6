//! The three questions, asked of lists of numbers.

use lantern_sampling::Interval;
use lantern_verdict::{
    Allowed, Bound, Bounded, Class, Detectability, Detection, Expectation, FaultSearch, Margin,
    ValueGate,
};

fn gate<B>(bounds: B) -> ValueGate<B> {
    ValueGate { bounds, margin: Margin::default() }
}

fn classed(class: Class, bound: Bound) -> Bound {
    Bound { class, ..bound }
}

/// 1, 2, 3 and so on, times `gain`, each give or take 0.1.
fn ramp(gain: f64) -> Vec<Bound> {
    (1..=10).map(|value| Bound::around(gain * f64::from(value), 0.1)).collect()
}

fn values(bounds: &[Bound]) -> Vec<f64> {
    bounds.iter().map(|bound| bound.expected).collect()
}

#[test]
fn each_class_is_held_as_it_says() {
    let gate = gate(vec![
        Bound::around(1.0, 0.5),
        classed(Class::Wide, Bound::around(0.0, 100.0)),
        Bound::undefined(0.0),
        classed(Class::Untouched, Bound::exactly(7.0)),
    ]);
    assert!(!gate.rejects(&[1.5, -100.0, f64::NAN, 7.0]));
    assert_eq!(gate.outside(&[2.0, f64::NAN, 0.0, 9.0]), [0, 1, 3]);
}

#[test]
fn a_margin_spares_no_value_that_was_never_to_be_written() {
    let bounds = vec![Bound::exactly(-100.0), classed(Class::Untouched, Bound::exactly(100.0))];
    let gate = ValueGate { bounds, margin: Margin { relative: 0.01, absolute: 0.5 } };
    assert!(gate.allows(0, -101.5) && !gate.allows(0, -101.6) && !gate.allows(1, 100.1));
}

#[test]
fn nothing_between_two_pieces_is_allowed() {
    struct Step;
    impl Bounded for Step {
        fn count(&self) -> usize {
            1
        }
        fn bound(&self, _: usize) -> Bound {
            Bound { low: 0.0, ..Bound::exactly(1.0) }
        }
        fn pieces(&self, _: usize) -> &[Interval] {
            &[Interval { low: 0.0, high: 0.0 }, Interval { low: 1.0, high: 1.0 }]
        }
    }
    assert_eq!([0.0, 0.5, 1.0].map(|value| gate(Step).rejects(&[value])), [false, true, false]);
    assert_eq!(
        [0.4, 0.5].map(|error| gate(Step).meets(0, &vec![Bound::around(0.5, error)])),
        [false, true]
    );
}

#[test]
fn each_kind_of_fault_is_sorted_by_its_clearest_form() {
    let detect = |&gain: &f64| match (0..10).find(|&at| !gate(ramp(1.0)).meets(at, &ramp(gain))) {
        Some(at) => Detection::At(at),
        None if gain == 1.0 => Detection::Unchanged,
        None => Detection::Faint,
    };
    let sorted =
        Detectability::of(vec![vec![1.0], vec![1.0, 1.015], vec![1.015, 1.06, 2.0]], detect);
    assert_eq!((&sorted.unchanged[..], &sorted.faint[..]), (&[1.0][..], &[1.015][..]));
    assert_eq!((sorted.detected[0].fault, sorted.detected[0].site), (1.06, 3));
}

struct Ramp(Vec<Bound>);

impl Expectation for Ramp {
    type Site = usize;
    type Range = Bound;

    fn allowed(&self, sites: &[usize], _: impl Fn(usize, Bound) -> bool) -> Allowed<Bound> {
        let mut allowed = Allowed::with_capacity(sites.len());
        sites.iter().for_each(|&site| allowed.push([self.0[site]]));
        allowed
    }
}

#[test]
fn only_faults_that_hold_the_output_fit_and_the_nearest_comes_first() {
    let (actual, sites) = (values(&ramp(2.0)), Vec::from_iter(0..10));
    let fits = FaultSearch::new(&sites, sites.clone(), 0).fits(
        vec![2.005, 3.0, 2.0, 2.02],
        &|index| actual[index],
        |&gain| Ramp(ramp(gain)),
        |gain, _| Some(gain - 2.0),
    );
    assert_eq!(Vec::from_iter(fits.iter().map(|fit| fit.candidate)), [2.0, 2.005]);
}
