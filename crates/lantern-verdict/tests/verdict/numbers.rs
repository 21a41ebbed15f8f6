//! A list of numbers gives back what it was given, whichever form holds it.

use lantern_verdict::Numbers;

#[test]
fn a_list_widens_only_as_far_as_it_must_and_loses_nothing() {
    let given = [f64::from(51.0_f32 / 255.0), -0.0, f64::INFINITY, 0.1];
    let mut numbers = Numbers::zeros(given.len());
    for (index, (number, bytes)) in given.into_iter().zip([1, 4, 4, 8]).enumerate() {
        numbers.set(index, number);
        let taken = match numbers {
            Numbers::Levels(_) => 1,
            Numbers::Singles(_) => 4,
            Numbers::Doubles(_) => 8,
        };
        assert_eq!(taken, bytes, "{number}");
    }
    assert!(numbers.iter().map(f64::to_bits).eq(given.map(f64::to_bits)));
}

#[test]
fn lists_of_two_forms_differ_where_their_numbers_do() {
    let (levels, doubles) =
        (Numbers::from_iter([0.0, 1.0, 0.0]), Numbers::from(vec![0.0, 0.1, 0.0]));
    assert_eq!(Vec::from_iter(levels.differences(&doubles)), [1]);
    assert_eq!(Vec::from_iter(doubles.differences(&levels)), [1]);
}
