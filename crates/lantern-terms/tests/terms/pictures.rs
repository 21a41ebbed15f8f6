//! A whole engine's shader, linked unedited for each term, in the sweep and in the picture.

use lantern_core::render;
use lantern_gpu::{Program, Term};

use crate::support::{Setup, on_every_adapter};

const CALLS: [(Term, &str); 7] = [
    (Term::Distribution, "distribution_term(n, h, alpha)"),
    (Term::Visibility, "visibility(n_dot_v, n_dot_l, alpha)"),
    (Term::Fresnel, "fresnel(f0, v_dot_h)"),
    (Term::Specular, "specular(n, v, l, f0, roughness)"),
    (Term::Brdf, "brdf(Shading(n, v, base_color, metallic, roughness), l)"),
    (Term::Normal, "normal(texel, mat3x3f(tangent, bitangent, normal), scale)"),
    (Term::Sample, "sample_map(tex, samp, uv, lod)"),
];

/// The largest difference from the reference's picture, in levels, on each adapter.
fn differences(setup: &Setup) -> Vec<u8> {
    let (expected, program) = (render(&setup.scene), Program::Own(setup.call.own()));
    let mut differences = Vec::new();
    on_every_adapter(|device| {
        let drawn = device.run("drawing", |gpu| gpu.draw(&setup.scene, &program)).unwrap().picture;
        let pairs = drawn.bytes().iter().zip(expected.bytes());
        differences.extend(pairs.map(|(drawn, &expected)| drawn.abs_diff(expected)).max());
    });
    differences
}

#[test]
fn each_term_of_the_engine_passes_the_sweep() {
    for (term, call) in CALLS {
        Setup::new(term, call).in_file("engine.wgsl").passes();
    }
}

#[test]
fn each_term_of_the_engine_draws_the_picture() {
    for (term, call) in CALLS {
        let limit = if term == Term::Sample { 3 } else { 1 };
        let right = differences(&Setup::new(term, call).in_file("engine.wgsl"));
        assert!(right.iter().all(|&levels| levels <= limit), "{call}: {right:?}");
        let halved =
            differences(&Setup::new(term, &format!("0.5 * {call}")).in_file("engine.wgsl"));
        assert!(halved.iter().all(|&levels| levels > 10), "half of {call}: {halved:?}");
    }
}

#[test]
fn the_prelude_can_stand_in_for_a_binding_and_an_override() {
    let call = "distribution_term(n, h, alpha) * material.metallic * f32(has_map(NORMAL))";
    let mut setup = Setup::new(Term::Distribution, call).in_file("engine.wgsl");
    setup.call.source.prelude =
        "const MAPS = 2u; var<private> material = Material(vec4f(), Color(), 1, 0, 0, 0);".into();
    setup.passes();
}
