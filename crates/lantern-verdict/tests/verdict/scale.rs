//! What is narrow, and what a packed word allows.

use lantern_verdict::{Bound, Field, Range, Reading, Scale};

fn is_narrow(scale: Scale, low: f64, high: f64) -> bool {
    scale.width(Bound { low, high, ..Bound::exactly(low) }) <= 1.0
}

/// So many values of each magnitude, all with a small error.
fn scale_of(groups: &[(usize, f64)]) -> Scale {
    let bounds = groups.iter().flat_map(|&(count, it)| vec![Bound::around(it, 1e-7); count]);
    Scale::new(Reading::Number, bounds)
}

fn field(start: u32, end: u32, holds_float: bool, word: f64) -> Scale {
    let reading = Reading::Field(Field { start, end, holds_float });
    Scale::new(reading, [Bound::around(word, 1.0)].into_iter())
}

#[test]
fn four_levels_are_narrow_and_five_are_not() {
    assert!(is_narrow(Scale::UNIT, 100.0 / 255.0, 104.0 / 255.0));
    assert!(!is_narrow(Scale::UNIT, 100.0 / 255.0, 105.0 / 255.0));
}

#[test]
fn a_value_is_measured_against_itself_or_the_usual_one() {
    let scale = scale_of(&[(9, 25.5)]);
    assert!(is_narrow(scale, 0.0, 0.4) && !is_narrow(scale, 0.0, 0.41));
    assert!(is_narrow(scale, 2550.0, 2590.0) && !is_narrow(scale, 2550.0, 2591.0));
}

#[test]
fn huge_values_do_not_set_the_scale_of_the_others() {
    assert!(!is_narrow(scale_of(&[(60, 0.5), (40, 1e6)]), 0.0, 0.01));
    let exact = vec![Bound::exactly(1e6); 90];
    let scale = Scale::new(Reading::Number, exact.into_iter().chain([Bound::around(0.5, 0.5); 10]));
    assert!(!is_narrow(scale, 0.0, 0.02));
}

#[test]
fn what_cancels_is_measured_against_the_rest() {
    let ones = vec![Bound::exactly(1.0); 60];
    let scale =
        Scale::new(Reading::Number, ones.into_iter().chain([Bound::around(1e-8, 1e-6); 40]));
    assert!(is_narrow(scale, -1e-6, 1e-6));
    let noise = scale_of(&[(9, 1e-8)]);
    assert!(!is_narrow(noise, -1e-6, 1e-6));
    assert!(is_narrow(noise.beside(scale_of(&[(9, 1.0)])), -1e-6, 1e-6));
}

#[test]
fn noise_in_a_low_field_is_wide_under_any_high_one() {
    let word = 60_000.0 * 65_536.0;
    assert!(is_narrow(field(16, 32, false, word), word, word + 65_535.0));
    assert!(!is_narrow(field(0, 16, false, word), word, word + 65_535.0));
    assert!(is_narrow(field(0, 8, false, 3.0), 2.0, 5.0));
}

#[test]
fn the_bits_of_a_float_are_measured_as_the_float() {
    let [one, near, far] = [1.0_f32, 1.01, 1.02].map(|it| f64::from(it.to_bits()));
    let scale = field(0, 32, true, one);
    assert!(is_narrow(scale, one, near) && !is_narrow(scale, one, far));
}

#[test]
fn packed_words_overlap_only_if_they_share_a_value() {
    let words = |(low, spread): (u32, u32)| {
        let gaps = !spread & (u32::MAX >> spread.max(1).leading_zeros());
        let bound = Bound { high: (low + spread).into(), gaps, ..Bound::exactly(low.into()) };
        let all = (0..=spread).filter(|bits| bits & !spread == 0).map(|bits| low + bits);
        (bound, all.collect::<Vec<_>>())
    };
    let all: Vec<_> =
        (0..24).flat_map(|low| (0..20).map(move |spread| (low, spread))).map(words).collect();
    for (bound, values) in &all {
        let allowed = (0..64).filter(|&it| bound.distance(f64::from(it)) == 0.0);
        assert_eq!(&allowed.collect::<Vec<u32>>(), values);
        for (other, others) in &all {
            let share = values.iter().any(|it| others.contains(it));
            assert_eq!(bound.overlaps(*other), share, "{bound:?} and {other:?}");
        }
    }
}
