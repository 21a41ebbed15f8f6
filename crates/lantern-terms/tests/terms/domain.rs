//! The `[shader.domain]` table.

use lantern_terms::Domain;

#[test]
fn whole_numbers_and_decimals_mean_the_same() {
    let read = |text| toml::from_str::<Domain>(text).unwrap();
    assert_eq!(read("metallic = [0, 1]"), Domain::default());
    assert_eq!(read("metallic = [1, 1]"), read("metallic = [1.0, 1.0]"));
    assert_ne!(read("metallic = [1, 1]"), Domain::default());
}

#[test]
fn a_bad_range_is_refused_with_the_reason() {
    for (text, reason) in [
        ("roughness = [1, 0.089]", "backwards"),
        ("roughness = [0, 2]", "within [0, 1]"),
        ("f0 = [nan, 1]", "within [0, 1]"),
        ("n_dot_v = [0.5]", "two numbers"),
        ("roughnes = [0, 1]", "unknown field"),
    ] {
        let error = toml::from_str::<Domain>(text).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}
