//! Results that hang on a rounding, numbers whose size hides their noise, and guards against NaN.

use lantern_interp::{Bounded, Class, HazardKind, Resource, Rules};
use lantern_sampling::Format;

use crate::support::{Case, noise, share};

const NOISE: &str = "fract(sin(f32(i) * 12.9898) * 43758.5453)";

/// 256 invocations, each with its `i` and a random `x` from 0 to 1.
fn kernel(element: &str, body: &str) -> Case {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<{element}, 256>;
        @group(0) @binding(1) var<storage> data: array<f32, 256>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
            let i = id.x; let x = data[i];
            {}
        }}",
        body.replace("NOISE", NOISE)
    );
    let case = Case::new(&source).dispatch(4, 8);
    case.buffer("out", &[0.0; 256]).buffer("data", &noise(1, 256, 0.0, 1.0))
}

fn picture(rules: Rules, body: &str) -> Case {
    let source = format!(
        "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{
            var grey = 0.25;
            {body}
            return vec4f(grey);
        }}"
    );
    Case::under(rules, &source).draw(32, Format::Rgba8Unorm)
}

#[test]
fn an_integer_that_may_be_one_of_two_is_unstable_however_large_it_is() {
    for (bad, source, good) in [
        ("u32(pow(10.0, f32(i % 3u + 2u)))", "pow", "u32(round(pow(10.0, f32(i % 3u + 2u))))"),
        ("u32(sqrt(f32(i * i + 2000u * i + 1000000u)))", "sqrt", "u32(sqrt(f32(i * i)) + 0.5)"),
        ("5000u + u32(f32(3u * i) / 3.0)", "/", "5000u + u32((f32(3u * i) + 0.5) / 3.0)"),
        ("u32(ceil(exp2(f32(i % 4u + 9u))))", "exp2", "u32(ceil(exp2(f32(i % 4u + 9u)) - 0.5))"),
    ] {
        let case = kernel("u32", &format!("out[i] = {bad}; // <- here"));
        let hazard = case.hazard();
        assert_eq!((hazard.kind, hazard.advisory), (HazardKind::Unstable, false), "{bad}");
        assert!(hazard.message.contains(&format!("`{source}` is not exact")), "{hazard:?}");
        assert!(share(&case.bounds(), Class::Narrow) < 0.01, "{bad}");
        kernel("u32", &format!("out[i] = {good};")).assert_clean();
    }
}

#[test]
fn a_few_counts_or_indices_that_are_off_by_one_are_a_hazard() {
    // The powers of two from 2 to 256, and the multiples of 24 from 24 to 240.
    for (element, bad, count) in [
        ("u32", "u32(log2(f32(i + 1u)))", 8),
        ("f32", "array(1.0, 2.0)[u32(f32(i) / 24.0) % 2u]", 10),
    ] {
        let hazard = kernel(element, &format!("out[i] = {bad}; // <- here")).hazard();
        assert_eq!((hazard.count, hazard.advisory), (count, false), "{bad}");
    }
}

#[test]
fn to_quantise_is_no_hazard_even_on_a_tie() {
    for level in [
        "u32(x * 255.0)",
        "u32(saturate(0.5 + 0.5 * sin(9.0 * x)) * 255.0 + 0.5)",
        "u32(f32(i) / 255.0 * 255.0)",
        "u32(clamp(f32(i) / 255.0 * 255.0, 0.0, 255.0))",
        "u32(round(f32(i + 2000u) / 10.0))",
        "u32(f32(i + 2000u) / 10.0 + 0.5)",
        "u32(x / (x + 0.0) * 127.0)",
        "u32(1000.0 * (1.5 + sin(x)))",
        "pack4x8unorm(vec4f(x, 0.5, f32(i) / 255.0, 1.0))",
        "u32(f32(i) / 255.0 * 255.0) | u32(x * 255.0) << 8u",
    ] {
        let bounds = kernel("u32", &format!("out[i] = {level};")).bounds();
        assert_eq!(bounds.hazards, [], "{level}");
        assert!(share(&bounds, Class::Narrow) >= 0.9, "{level}");
    }
}

#[test]
fn a_decision_on_a_varying_is_blamed_with_its_name() {
    // Each pixel's centre is at a whole number.
    for decision in [
        "if v == floor(v + 0.5) { grey = 1.0; }",
        "if v >= round(v) { grey = 1.0; }",
        "if v < round(v) && uv.y < 0.5 { discard; }",
        "grey = step(round(v), v);",
        "grey = floor(v) % 2.0;",
        "grey = f32(i32(ceil(v)) & 1);",
        "grey = array(0.1, 0.9)[u32(v) % 2u];",
        "var all = array(0.1, 0.1); all[u32(v) % 2u] = 0.9; grey = all[0];",
        "for (var i = 0.0; i < v; i += 1.0) { grey = 1.0 - grey; }",
    ] {
        let body = |offset| format!("let v = 32.0 * uv.x + {offset};\n{decision} // <- here");
        let hazard = picture(Rules::Wgsl, &body("0.5")).hazard();
        assert_eq!((hazard.kind, hazard.advisory), (HazardKind::Unstable, false), "{decision}");
        assert!(hazard.message.contains("may go either way: `uv.x` is interpolated"), "{hazard:?}");
        picture(Rules::Wgsl, &body("0.25")).assert_clean();
    }
}

#[test]
fn the_edges_of_a_picture_are_no_hazard_but_have_a_line() {
    let case = picture(Rules::Wgsl, "grey = step(uv.x, uv.y); // <- here");
    let bounds = case.bounds();
    assert_eq!(bounds.hazards, []);
    // The diagonal.
    assert_eq!(share(&bounds, Class::Wide), 1.0 / 32.0);
    assert!(case.line(bounds.widened_by.unwrap().span).contains("<- here"));
}

#[test]
fn the_greatest_of_some_values_equals_one_of_them() {
    let body = "let a = 0.5 * uv.x; let b = 0.31 * uv.y + 0.1;
        if max(a, b) == a { grey = 1.0; }";
    let bounds = picture(Rules::Wgsl, body).bounds();
    assert!(bounds.hazards.is_empty() && share(&bounds, Class::Narrow) > 0.99);
}

#[test]
fn only_glsl_leaves_a_tie_open() {
    let source = "fn f(x: f32) -> f32 {\nreturn round(x); // <- here\n}";
    let under = |rules| Case::under(rules, source).calls(&[&[0.5], &[1000.5], &[2.25]]);
    let hazard = under(Rules::Glsl).hazard();
    assert_eq!((hazard.count, hazard.advisory), (2, false));
    assert!(hazard.message.contains("0.5 lies halfway"), "{hazard:?}");
    under(Rules::Wgsl).assert_clean();
}

#[test]
fn noise_in_the_low_field_of_a_sum_is_wide() {
    for (element, word) in [
        ("u32", "16u * (i + 9999u) + u32(15.0 * LOW)"),
        ("u32", "u32(9.0 * LOW) + (i + 9999u) * 10u"),
        ("u32", "((i + 9999u) * 8u + u32(7.0 * LOW)) * 4u + i % 4u"),
        ("f32", "f32(i + 9999u) * 256.0 + floor(255.0 * LOW)"),
        ("f32", "f32(i + 9999u) + 0.99 * LOW"),
        ("f32", "dot(vec3f(200.0, f32(i), floor(255.0 * LOW)), vec3f(65536.0, 256.0, 1.0))"),
    ] {
        let with =
            |low| kernel(element, &format!("out[i] = {}; // <- here", word.replace("LOW", low)));
        assert_eq!(with("NOISE").hazard().kind, HazardKind::Unstable, "{word}");
        assert!(share(&with("NOISE").bounds(), Class::Narrow) < 0.1, "{word}");
        let bounds = with("sin(x)").bounds();
        assert!(bounds.hazards.is_empty() && share(&bounds, Class::Narrow) > 0.7, "{word}");
    }
}

#[test]
fn a_sum_whose_terms_overlap_has_no_fields() {
    kernel("f32", "out[i] = 2.0 * f32(i + 9999u) + 100.0 * sin(x);").assert_clean();
    kernel("u32", "out[i] = 4u * (i + 9999u) + u32(30.0 * NOISE);").assert_clean();
}

/// Its data repeats a NaN, a half, a negative NaN and an infinity.
fn with_nans(body: &str) -> Case {
    let words = [0x7fc0_0000_u32, 0x3f00_0000, 0xffc0_0000, 0x7f80_0000].repeat(64);
    let bytes = words.into_iter().flat_map(u32::to_le_bytes).collect();
    kernel("f32", body).bind("data", Resource::Buffer(Vec::into(bytes)))
}

#[test]
fn a_guard_is_a_hazard_only_where_a_nan_comes_to_it() {
    for test in ["x != x", "!(x == x)", "data[i] != data[i]", "any(vec2(x) != vec2(x))"] {
        let body = format!("out[i] = 1.0;\nif {test} {{ out[i] = 0.0; }} // <- here");
        let hazard = with_nans(&body).hazard();
        assert_eq!((hazard.kind, hazard.count), (HazardKind::Domain, 128), "{test}");
        kernel("f32", &body).assert_clean();
    }
}

#[test]
fn an_order_that_is_meant_to_catch_a_nan_is_a_guard_too() {
    let body = "out[i] = 1.0;\nif !(x >= 0.0) { out[i] = 0.0; } // <- here";
    assert_eq!(with_nans(body).hazard().kind, HazardKind::Domain);
    kernel("f32", body).assert_clean();
}

#[test]
fn a_guard_does_not_cure_what_makes_its_nan() {
    let case = kernel("f32", "let y = sqrt(x - 0.5);\nout[i] = select(y, 0.0, y != y);");
    let mut lines: Vec<_> = case.bounds().hazards.iter().map(|it| case.line(it.span)).collect();
    lines.sort_unstable();
    assert!(matches!(lines[..], [one, other] if one.contains("sqrt") && other.contains("select")));
}

#[test]
fn a_test_of_the_bits_is_exact() {
    for test in [
        "(bitcast<u32>(x) & 0x7fffffffu) >= 0x7f800000u",
        "(bitcast<u32>(x) & 0x7f800000u) == 0x7f800000u",
        "((bitcast<u32>(x) >> 23u) & 255u) == 255u",
        "bitcast<u32>(abs(x)) >= 0x7f800000u",
    ] {
        let bounds = with_nans(&format!("out[i] = select(x, 2.0, {test});")).assert_clean();
        let ends = [0, 1, 2, 3].map(|at| bounds.ranges[0].bound(at)).map(|it| [it.low, it.high]);
        assert_eq!(ends, [[2.0; 2], [0.5; 2], [2.0; 2], [2.0; 2]], "{test}");
    }
}
