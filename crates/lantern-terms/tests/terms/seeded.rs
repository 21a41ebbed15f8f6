//! Single bugs, seeded into whole BRDFs of three styles.

use lantern_gpu::Term;

use self::Factor::{D, Diffuse, F, V};
use crate::support::{Outcome, Setup, fixture, on_one_adapter};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Factor {
    D,
    V,
    F,
    Diffuse,
}

/// The factor that is spoiled, the fault's name if the catalogue has it, and the edit.
type Bug = (Factor, Option<&'static str>, &'static str, &'static str);

#[rustfmt::skip]
const BY_FACTORS: &[Bug] = &[
    (D, Some("distribution-missing-pi"), "k * k / PI", "k * k"),
    (D, Some("roughness-not-squared"), "d_ggx(n, h, alpha)", "d_ggx(n, h, roughness)"),
    (V, Some("roughness-not-squared"), "nl, alpha * alpha)", "nl, alpha)"),
    (V, Some("no-masking"), "along_v + along_l", "2.0 * nl * nv"),
    (F, Some("no-fresnel"), "pow(saturate(1.0 - vh), 5.0)", "0.0"),
    (F, Some("wrong-f0"), "vec3f(0.04)", "vec3f(0.08)"),
    (Diffuse, Some("missing-pi"), "base / PI", "base"),
    (D, None, "+ scaled * scaled)", "+ scaled * scaled + 1e-4)"),
    (D, None, "alpha * dot(n, h)", "alpha"),
    (D, None, "k * k / PI", "k * k / (2.0 * PI)"),
    (V, None, "along_v = nl *", "along_v = nv *"),
    (V, None, "0.5 / max", "1.0 / max"),
    (V, None, "1e-9", "1e-2"),
    (F, None, "metallic), vh)", "metallic), nv)"),
    (F, None, "f0 + (1.0 - f0) *", "f0 +"),
    (Diffuse, None, "(1.0 - metallic) * ", ""),
    (Diffuse, None, "base / PI", "base * nl / PI"),
];

#[rustfmt::skip]
const TEXTBOOK: &[Bug] = &[
    (D, Some("distribution-missing-pi"), "3.14159265 * ", ""),
    (V, Some("no-masking"), "1.0 + lambdaV + lambdaL", "1.0"),
    (V, Some("other-visibility"), "(1.0 + lambdaV + lambdaL)", "((1.0 + lambdaV) * (1.0 + lambdaL))"),
    (V, Some("other-visibility"), "1.0 / (1.0 + lambdaV + lambdaL)", "NdotV * NdotL / (mix(NdotV, 1.0, a / 2.0) * mix(NdotL, 1.0, a / 2.0))"),
    (F, Some("no-fresnel"), "m * m * m * m * m", "0.0"),
    (Diffuse, Some("missing-pi"), " * 0.31830989", ""),
    (D, None, "D = a2 /", "D = a /"),
    (D, None, "NdotH * NdotH *", "NdotH *"),
    (D, None, "denom * denom", "denom"),
    (V, None, " + lambdaL)", ")"),
    (V, None, "NdotL * NdotL) / NdotL", "NdotL) / NdotL"),
    (V, None, "4.0 * NdotV * NdotL", "4.0 * NdotV * NdotL + 0.01"),
    (F, None, "m * m * m * m * m", "m * m * m * m"),
    (F, None, "vec3f(0.04), albedo, metallic", "albedo, vec3f(0.04), metallic"),
    (Diffuse, None, "kD * albedo", "kD * albedo * albedo"),
];

#[rustfmt::skip]
const LAYERED: &[Bug] = &[
    (D, Some("distribution-missing-pi"), "INV_PI * width", "width"),
    (D, Some("roughness-not-squared"), "peak(at, width)", "peak(at, roughness * roughness)"),
    (V, Some("roughness-not-squared"), "shadowing(at, width)", "shadowing(at, roughness * roughness)"),
    (V, Some("no-masking"), "cosines.yx, roots", "cosines.yx, cosines"),
    (F, Some("wrong-f0"), "mix(0.04,", "mix(0.16,"),
    (F, Some("wrong-f0"), "mix(0.04,", "mix(0.0,"),
    (F, Some("no-fresnel"), "pow(abs(1.0 - dot(l, h)), 5.0)", "0.0"),
    (Diffuse, Some("missing-pi"), "color * INV_PI", "color"),
    (D, None, "ndf = peak(at, width)", "ndf = min(peak(at, width), 100.0)"),
    (V, None, "cosines.yx", "cosines.xy"),
    (F, None, "mix(color, vec3f(1.0), at", "mix(color.bgr, vec3f(1.0), at"),
    (F, None, "dot(l, h)), 5.0", "dot(n, l)), 5.0"),
    (Diffuse, None, "color * INV_PI", "color * 0.25"),
];

fn swept(source: &str) -> Outcome {
    let mut setup = Setup::new(Term::Brdf, "brdf(n, v, l, h, roughness, base_color, metallic)");
    (setup.call.source.files, setup.call.source.prelude) = (Vec::new(), source.into());
    on_one_adapter(setup.sweep())
}

/// The factors that a sweep's first sentence leaves open, or none if it names a fault that is not there.
fn blamed(sweep: &Outcome, (factor, fault, ..): Bug) -> Vec<Factor> {
    let starts: [(&str, &[Factor]); 10] = [
        ("The distribution D", &[D]),
        ("The visibility term V", &[V]),
        ("V is not divided", &[V]),
        ("The Fresnel term F", &[F]),
        ("F raises", &[F]),
        ("The diffuse part", &[Diffuse]),
        ("The product of D and V", &[D, V]),
        ("The specular part", &[D, V, F]),
        ("The value", &[D, V, F, Diffuse]),
        ("It is undefined", &[D, V, F, Diffuse]),
    ];
    let claims_a_choice = sweep.causes.iter().any(|cause| cause.contains("Apart from that"));
    match sweep.faults.first() {
        _ if claims_a_choice => Vec::new(),
        Some(&named) => (Some(named) == fault).then_some(factor).into_iter().collect(),
        None => starts
            .iter()
            .find(|it| sweep.causes[0].starts_with(it.0))
            .map_or(Vec::new(), |it| it.1.into()),
    }
}

#[test]
fn every_bug_is_caught_most_are_located_and_none_gets_a_wrong_cause() {
    let (mut seeded, mut outside, mut located, mut wrong) = (0, 0, 0, Vec::new());
    for (style, bugs) in [("by_factors", BY_FACTORS), ("textbook", TEXTBOOK), ("layered", LAYERED)]
    {
        let source = std::fs::read_to_string(fixture(&format!("{style}.wgsl"))).unwrap();
        let right = swept(&source);
        assert!(right.passed(), "{style}: {:?}, {:?}", right.causes, right.worst);
        for &bug @ (factor, fault, before, after) in bugs {
            assert_eq!(source.matches(before).count(), 1, "{before}");
            let sweep = swept(&source.replace(before, after));
            assert!(!sweep.passed(), "{style}: {after}");
            let blamed = blamed(&sweep, bug);
            println!("{style}: {factor:?} as {blamed:?}, `{after}`: {}", sweep.causes.join(" "));
            (seeded, outside) = (seeded + 1, outside + usize::from(fault.is_none()));
            located += usize::from(blamed == [factor]);
            wrong.extend((!blamed.contains(&factor)).then_some((style, after, sweep.causes)));
        }
    }
    println!("{located} of {seeded} located; {outside} outside the catalogue");
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(seeded >= 40 && 2 * outside >= seeded && 10 * located >= 9 * seeded);
}

/// The line that declares a choice, and the edit of `textbook.wgsl` that makes it.
#[rustfmt::skip]
const CHOICES: [(&str, &str, &str); 3] = [
    ("diffuse = \"lambert\"", " * 0.96 * (1.0 - m5)", ""),
    ("fresnel = \"exp2\"", "m * m * m * m * m", "exp2((-5.55473 * (1.0 - m) - 6.98316) * (1.0 - m))"),
    ("visibility = \"separable\"", "(1.0 + lambdaV + lambdaL)", "((1.0 + lambdaV) * (1.0 + lambdaL))"),
];

#[test]
fn an_undeclared_choice_and_a_bug_are_told_apart() {
    #[rustfmt::skip]
    let bugs = [
        (0, "3.14159265 * ", "", "`distribution-missing-pi`"),
        (0, "G = 1.0", "G = 3.0", "V is 3 times"),
        (0, "+ D * G", "+ 0.8 * D * G", "The specular part is 0.8 times"),
        (0, "D * G", "min(D, 50.0) * G", "only at low roughness"),
        (0, "F0 + (vec3f(1.0) - F0) *", "F0 +", "The Fresnel term F"),
        (1, "3.14159265 * ", "", "`distribution-missing-pi`"),
        (1, "0.31830989", "0.15915494", "The diffuse part is 0.5 times"),
        (1, "kD * albedo", "kD * NdotL * albedo", "The diffuse part"),
        (2, "D * G", "min(D, 50.0) * G", "The distribution D"),
    ];
    let source = std::fs::read_to_string(fixture("textbook.wgsl")).unwrap();
    for (choice, before, after, cause) in bugs {
        let (line, usual, chosen) = CHOICES[choice];
        let causes = swept(&source.replace(usual, chosen).replace(before, after)).causes;
        assert!(causes[0].contains(cause), "{line}, {after}: {causes:?}");
        assert!(causes[1].contains(&format!("lacks: `{line}` under")), "{after}: {causes:?}");
    }
}
