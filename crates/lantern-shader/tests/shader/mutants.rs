//! Edits of a shader, and a second shader on the same inputs.

use lantern_interp::Options;

use crate::{Case, outside, passing};

const CURVE: &str = "fn curve(x: f32) -> f32 {\nreturn sin(x)\n+ 0.5;\n}";

#[test]
fn each_mutant_is_the_edit_that_it_describes() {
    let case = Case::function(CURVE, "curve").inputs("x = 1");
    let launch = case.launch();
    let (right, (sine, cosine)) = (passing(&launch), 1_f64.sin_cos());
    let expected = [
        ("`+` becomes `-`", 2, sine - 0.5),
        ("`0.5` becomes `0.625`", 3, sine + 0.625),
        ("`sin` becomes `cos`", 2, cosine + 0.5),
    ];
    let mutants = launch.mutants();
    assert_eq!(mutants.len(), expected.len());
    for (mutant, (description, line, value)) in mutants.iter().zip(expected) {
        assert_eq!((&*mutant.description, case.line(mutant.span)), (description, line));
        let mutated = launch.mutated(mutant).unwrap();
        assert!(
            (mutated.values(&Options::default()).unwrap().outputs[0].values.at(0) - value).abs()
                < 1e-6
        );
        assert!(outside(&mutated, &right).iter().all(|(_, count)| *count == 1), "{description}");
    }
}

#[test]
fn a_reference_gets_the_same_calls_under_its_own_names() {
    let launch = Case::function(CURVE, "curve").size([8, 8]).launch();
    let other = Case::function("fn plain(angle: f32) -> f32 { return 0.5 + sin(angle); }", "plain");
    let reference =
        launch.against(&other.shader, Some("plain"), None, &|_| Err(String::new())).unwrap();
    let [ours, theirs] = [launch, reference].map(|it| it.values(&Options::default()).unwrap());
    assert_eq!(ours.outputs[0].values.len(), 64);
    assert_eq!(ours, theirs);
}
