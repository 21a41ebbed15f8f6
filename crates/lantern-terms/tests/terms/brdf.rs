//! The sweep of the five terms of the BRDF.

use lantern_core::{Diffuse, Scene, Visibility};
use lantern_gpu::Term::{self, Brdf, Distribution, Fresnel, Specular};
use lantern_report::Verdict;

use crate::support::{Setup, on_every_adapter, says, worst_input};

const D: &str = "ggx_stable(n, h, alpha)";
const TEXTBOOK: &str = "ggx_textbook(n_dot_h, alpha2)";
const V: &str = "correlated(n_dot_v, n_dot_l, alpha2)";
const F: &str = "schlick(f0, v_dot_h)";

fn brdf(function: &str, distribution: &str) -> Setup {
    Setup::new(Brdf, &format!("{function}({distribution} * {V}, v_dot_h, base_color, metallic)"))
}

fn visibility(call: &str) -> Setup {
    Setup::new(Term::Visibility, call)
}

fn separable(scene: &mut Scene) {
    scene.conventions.visibility = Visibility::Separable;
}

#[test]
fn right_terms_pass_without_a_warning() {
    Setup::new(Distribution, D).passes();
    Setup::new(Specular, &format!("{D} * {V} * {F}")).passes();
    brdf("metallic_roughness", D).passes();
    for function in ["schlick", "schlick_by_products", "schlick_by_select"] {
        Setup::new(Fresnel, &format!("{function}(f0, l_dot_h)")).passes();
    }
}

#[test]
fn the_usual_guards_in_visibility_pass() {
    visibility(V).passes();
    visibility("correlated_or_zero(saturate(dot(n, v)), saturate(dot(n, l)), alpha2)").passes();
    visibility("correlated(abs(dot(n, v)) + 1e-5, max(n_dot_l, 1e-4), alpha2)").passes();
    visibility("0.5 / max(correlated_divisor(n_dot_v, n_dot_l, alpha2), 1e-5)").passes();
    visibility("over_cosines(n_dot_v, n_dot_l, alpha2, 1e-6)").passes();
}

#[test]
fn the_textbook_distribution_passes_with_the_stable_form_as_a_warning() {
    for setup in [
        Setup::new(Distribution, TEXTBOOK),
        Setup::new(Distribution, "ggx_factored(n_dot_h, alpha2)"),
        Setup::new(Distribution, "ggx_by_ratio(dot(normalize(n), normalize(h)), alpha)"),
        Setup::new(Specular, "specular_from_vectors(n, v, l, f0, roughness)"),
        brdf("metallic_roughness", TEXTBOOK),
    ] {
        setup.expect(|it| {
            it.passed() && it.cancels && it.result.warnings[0].contains("cross(n, h)")
        });
    }
    Setup::new(Distribution, TEXTBOOK).within("roughness = [0.3, 1]").passes();
}

#[test]
fn an_epsilon_flattens_the_peak() {
    for epsilon in ["1e-4", "1e-7", "1e-10"] {
        let call = format!("ggx_with_epsilon(n_dot_h, alpha2, {epsilon})");
        Setup::new(Distribution, &call).is_wrong("epsilon");
        brdf("metallic_roughness", &call).is_wrong("epsilon");
    }
    Setup::new(Distribution, "ggx_with_epsilon(n_dot_h, alpha2, 1e-4)").expect(|sweep| {
        let peak = sweep.worst.as_ref().unwrap().expected[0].0;
        let place = [worst_input(sweep, "roughness"), worst_input(sweep, "n_dot_h")];
        place == [[0.045], [1.0]] && (peak / 77_625.0 - 1.0).abs() < 1e-3
    });
    Setup::new(Distribution, &format!("min({D}, 65504.0)")).is_wrong("flattens");
}

#[test]
fn half_floats_lose_the_peak_or_are_skipped() {
    let half = |call| Setup::new(Distribution, call).in_file("half.wgsl");
    let textbook = half("f32(textbook(f16(n_dot_h), f16(alpha)))");
    let stable =
        half("f32(stable(vec3h(n), vec3h(h), f16(alpha)))").within("roughness = [0.089, 1]");
    let (textbook, stable) = (textbook.sweep(), stable.sweep());
    on_every_adapter(|device| match textbook(device) {
        lacking if lacking.result.verdict == Verdict::Skipped => {
            assert!(says(&lacking, "lacks f16") && !device.adapter().matches("lavapipe"));
        }
        sweep => {
            assert!(!sweep.passed() && says(&sweep, "f16"), "{:?}", sweep.causes);
            let sweep = stable(device);
            assert!(sweep.passed(), "{:?}", sweep.result.message);
        }
    });
}

#[test]
fn zero_over_zero_at_grazing_angles_is_found() {
    let call = "unguarded_separable(n_dot_v, n_dot_l, alpha2)";
    visibility(call).with(separable).is_not_finite("0/0");
    visibility(call).with(separable).within("n_dot_v = [1e-4, 1]").is_not_finite("0/0");
    visibility(call).with(separable).within("n_dot_l = [1e-4, 1]").is_not_finite("0/0");
    visibility(call).with(separable).within("n_dot_l = [1e-4, 1]\nn_dot_v = [1e-4, 1]").passes();
    visibility("over_cosines(n_dot_v, n_dot_l, alpha2, 1e-4)").is_wrong("grazing");
}

#[test]
fn pow_of_a_negative_is_found_on_any_adapter() {
    for cosine in ["v_dot_h", "dot(v, h)", "dot(l, h)"] {
        let setup = Setup::new(Fresnel, &format!("schlick_unclamped(f0, {cosine})"));
        setup.is_not_finite("`pow` of a negative");
    }
    Setup::new(Fresnel, "schlick_unclamped(f0, v_dot_h)").expect(|sweep| {
        let is_f0 = sweep.worst.as_ref().unwrap().expected.iter().zip(worst_input(sweep, "f0"));
        worst_input(sweep, "v_dot_h") == [1f32.next_up()]
            && is_f0.into_iter().all(|(expected, f0)| (expected.0 - f0).abs() < 1e-6)
    });
}

#[test]
fn normalising_a_zero_halfway_vector_is_found() {
    let setup = Setup::new(Specular, "specular_unguarded_halfway(n, v, l, f0, alpha)");
    setup.is_not_finite("l = −v");
}

#[test]
fn wrong_formulas_fail_with_their_cause() {
    let fourth_power = "schlick_fourth_power(f0, v_dot_h)";
    Setup::new(Fresnel, fourth_power).is_wrong("power 4");
    Setup::new(Specular, &format!("{TEXTBOOK} * {V} * {fourth_power}")).is_wrong("power 4");
    Setup::new(Fresnel, "f0").is_wrong("`no-fresnel`");
    Setup::new(Distribution, &format!("{D} * PI")).is_wrong("`distribution-missing-pi`");
    Setup::new(Distribution, &format!("{D} * 1.01")).is_wrong("D is 1.01 times");
    Setup::new(Distribution, "ggx_stable(n, h, roughness)").is_wrong("`roughness-not-squared`");
    Setup::new(Distribution, "ggx_stable(n, h, alpha2)").is_wrong("once too often");
    visibility(&format!("{V} * 4.0 * n_dot_l * n_dot_v")).is_wrong("G where V is due");
    Setup::new(Specular, &format!("{D} * {V} * {F} * n_dot_l")).is_wrong("multiplied by n·l");
    let gaussian = "mix(f0, vec3f(1), exp2((-5.55473 * v_dot_h - 6.98316) * v_dot_h))";
    Setup::new(Fresnel, gaussian).is_wrong("`fresnel = \"exp2\"`");
    brdf("lambert_plus_specular", D).is_wrong("`diffuse = \"lambert\"`");
    brdf("blended_f0", D).is_wrong("only where metal and dielectric are blended");
}

#[test]
fn a_fault_in_a_narrow_band_is_found() {
    let call = format!("{D} * select(1.0, 1.02, abs(roughness - 0.73) < 0.002)");
    Setup::new(Distribution, &call)
        .expect(|sweep| sweep.wrong > 0 && sweep.faults.is_empty() && says(sweep, "1.02 times"));
}

#[test]
fn a_band_is_given_with_both_its_ends() {
    let call = format!("{D} * select(1.0, 2.0, roughness >= 0.4 && roughness <= 0.5)");
    Setup::new(Distribution, &call).is_wrong("only at roughness from 0.4 to 0.5.");
}

#[test]
fn the_place_of_a_hazard_follows_it_and_not_another_fault() {
    Setup::new(Fresnel, "0.7 * schlick_unclamped(f0, v_dot_h)").expect(|it| {
        let starts = ["It is undefined", "That is only where v·h is 1", "The Fresnel term F"];
        starts.iter().enumerate().all(|(at, start)| it.causes[at].starts_with(start))
    });
}

#[test]
fn a_case_can_declare_its_choices() {
    let other = "separable(n_dot_v, n_dot_l, alpha2)";
    visibility(other).is_wrong("visibility = \"separable\"");
    visibility(other).with(separable).passes();

    let clamped = "ggx_stable(n, h, pow(max(roughness, 0.089), 2.0))";
    Setup::new(Distribution, clamped).is_wrong("roughness = [0.089, 1]");
    Setup::new(Distribution, clamped).within("roughness = [0.089, 1]").passes();

    let shadowed = "schlick_with_f90(f0, l_dot_h)";
    Setup::new(Fresnel, shadowed).is_wrong("only for dark colours");
    Setup::new(Fresnel, shadowed).within("f0 = [0.021, 1]").passes();
}

#[test]
fn each_published_choice_passes_once_it_is_declared() {
    let gaussian = "mix(f0, vec3f(1), exp2((-5.55473 * v_dot_h - 6.98316) * v_dot_h))";
    Setup::new(Fresnel, gaussian)
        .with(|it| it.conventions.fresnel = lantern_core::Fresnel::Exp2)
        .passes();
    brdf("lambert_plus_specular", D).with(|it| it.conventions.diffuse = Diffuse::Lambert).passes();
    let fast = "0.5 / max(mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha), 1e-9)";
    visibility(fast).is_wrong("`visibility = \"fast-correlated\"`");
    visibility(fast).with(|it| it.conventions.visibility = Visibility::FastCorrelated).passes();
    Setup::new(
        Brdf,
        &format!("lambert_plus_specular({D} * {fast}, v_dot_h, base_color, metallic)"),
    )
    .is_wrong("`diffuse = \"lambert\"` and `visibility = \"fast-correlated\"`");
}

#[test]
fn a_gain_on_the_specular_part_is_not_blamed_on_one_factor() {
    for gain in ["0.5", "0.9"] {
        brdf("metallic_roughness", &format!("{gain} * {D}")).expect(|it| {
            it.faults.is_empty()
                && it.causes[0] == format!("The specular part is {gain} times the right one.")
        });
    }
}

#[test]
fn what_the_engine_can_pass_is_swept() {
    let unguarded = "0.5 / correlated_divisor(n_dot_v, n_dot_l, alpha2)";
    visibility(unguarded).is_not_finite("both cosines are 0");
    visibility(unguarded).within("n_dot_v = [1e-4, 1]").passes();
    Setup::new(Distribution, D).within("roughness = [0, 1]").is_not_finite("undefined");
    let rooted = format!("{V} + 1e-9 * sqrt(n_dot_l)");
    visibility(&rooted).passes();
    visibility(&rooted).within("n_dot_l = [-1, 1]").is_not_finite("`sqrt`");
}

#[test]
fn a_swallowed_nan_is_found_with_its_line() {
    let swallowed = Setup::new(Fresnel, "max(schlick_unclamped(f0, v_dot_h), f0)");
    swallowed.is_not_finite("wrong.wgsl:18");
}

#[test]
fn an_adapter_may_be_as_far_off_as_the_functions_own_builtins_allow() {
    Setup::new(Fresnel, "schlick(f0, cos(acos(min(v_dot_h, 1.0))))").passes();
}

#[test]
fn the_users_tolerance_and_reference_hold_in_the_sweep() {
    let mut bright = Setup::new(Distribution, &format!("1.004 * {D}"));
    bright.is_wrong("1.004 times");
    bright.margin.relative = 0.01;
    bright.passes();

    let mut shadowed = Setup::new(Fresnel, "schlick_with_f90(f0, l_dot_h)");
    shadowed.against =
        Some("mix(f0, vec3f(min(16.5 * (f0.r + f0.g + f0.b), 1.0)), schlick(vec3f(0), l_dot_h))");
    shadowed.passes();
    shadowed.against = Some(F);
    shadowed.is_wrong("dark colours");
}

#[test]
fn one_edit_that_cures_a_function_is_shown() {
    let call = "f0 + (1.0 + f0) * pow(saturate(1.0 - v_dot_h), 5.0)";
    Setup::new(Fresnel, call).is_wrong("`+` becomes `-` in `1.0 + f0`");
}

#[test]
fn mutants_of_a_right_function_are_rejected_on_the_adapter() {
    Setup::new(Distribution, D)
        .expect(|it| it.result.negatives.iter().filter(|it| it.rejected).count() == 3);
}

#[test]
fn a_domain_with_nothing_to_judge_is_no_pass() {
    for domain in ["n_dot_l = [0, 0]", "n_dot_l = [1, 1]\nn_dot_v = [1, 1]\nn_dot_h = [0, 0.5]"] {
        let error = Setup::new(Distribution, D).within(domain).error().unwrap();
        assert!(error.message.contains("no input"), "{error}");
    }
}

#[test]
fn the_plot_shows_both_curves_and_marks_gaps() {
    let shows = |plot: &Option<String>, text| plot.as_ref().unwrap().contains(text);
    Setup::new(Distribution, D).expect(|it| {
        shows(&it.plot, "expected")
            && shows(&it.plot, "your function")
            && !shows(&it.plot, "not finite")
    });
    Setup::new(Distribution, "sqrt(n_dot_h - 0.9)").expect(|it| shows(&it.plot, "not finite"));
    Setup::new(Fresnel, "f0 * 3e38 * sign(n_dot_l - 0.5)")
        .expect(|it| shows(&it.plot, "your function"));
}
