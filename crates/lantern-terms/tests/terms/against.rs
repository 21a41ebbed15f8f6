//! A term held to the user's own reference.

use lantern_gpu::Term::{self, Distribution, Fresnel, Normal, Visibility};

use crate::support::{Setup, says};

const D: &str = "ggx_stable(n, h, max(alpha, 0.002))";
const V: &str = "correlated(abs(n_dot_v), abs(n_dot_l), alpha2)";
const F: &str = "schlick(f0, v_dot_h)";
const COARSE_F: &str =
    "select(schlick(f0, v_dot_h), (schlick(f0, v_dot_h) + 4e6) - 4e6, v_dot_h < 0.4)";
const GAP: &str = "could not be compared with the reference";

fn held(term: Term, call: &str, against: &'static str) -> Setup {
    let mut setup = Setup::new(term, call);
    setup.against = Some(against);
    setup
}

#[test]
fn a_wide_range_excuses_no_wrong_value() {
    held(Fresnel, COARSE_F, F).expect(|it| !it.passed() && says(it, GAP) && says(it, "`unstable`"));
    held(Fresnel, "schlick(f0, cos(acos(min(v_dot_h, 1.0))))", F).passes();
}

#[test]
fn the_reference_holds_below_the_usual_roughness() {
    let smooth = |call: &str| held(Distribution, call, D).within("roughness = [0, 1]");
    smooth(&format!("{D} * select(1.0, 1.5, roughness < 0.03)"))
        .is_wrong("1.5 times the right one, only at low roughness");
    smooth("ggx_textbook(n_dot_h, max(alpha2, 4e-6))").passes();
}

#[test]
fn the_reference_holds_behind_the_surface() {
    let behind =
        |call: &str| held(Visibility, call, V).within("n_dot_l = [-1, 1]\nn_dot_v = [-1, 1]");
    for cosine in ["n_dot_l", "n_dot_v"] {
        behind(&format!("{V} * select(1.0, 2.0, {cosine} < 0.0)"))
            .is_wrong("2 times the right one, only where the light or the view is from behind");
    }
    behind("correlated_or_zero(abs(dot(n, v)) + 1e-5, abs(dot(n, l)), alpha2)").passes();
}

#[test]
fn a_reference_with_no_value_fails_or_at_an_edge_warns() {
    held(Fresnel, F, "schlick(f0, v_dot_h) + 1e-9 * log(v_dot_h - 0.3)")
        .expect(|it| !it.passed() && it.wrong == 0 && says(it, GAP) && says(it, "`log`"));
    held(Fresnel, F, COARSE_F).expect(|it| !it.passed() && says(it, GAP));
    held(Fresnel, F, "schlick_unclamped(f0, v_dot_h)")
        .expect(|it| it.passed() && it.result.hazards[0].message.contains("`pow` of a negative"));
}

#[test]
fn a_normal_that_differs_is_described() {
    let right = "bend(unpack_rgb(texel), tangent, bitangent, normal, scale)";
    held(Normal, &format!("-{right}"), right).is_wrong("up to 180° from the right one");
}
