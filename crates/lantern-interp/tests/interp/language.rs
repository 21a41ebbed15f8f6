//! Control flow, pointers and types. Each expected value is worked out by hand.

use lantern_interp::{Options, Rules, Target};
use lantern_sampling::Format;

use crate::support::{Case, compile};

#[test]
fn lanes_that_diverge_each_follow_their_own_course() {
    let case = Case::new(
        "fn collatz(start: u32) -> u32 {
            var n = start;
            var steps = 0u;
            loop {
                if n == 1u { return steps; }
                if n % 2u == 0u { n /= 2u; continue; }
                n = 3u * n + 1u;
                continuing { steps++; break if steps == 100u; }
            }
            return 999u;
        }",
    );
    let case = case.calls(&[&[1.0], &[6.0], &[7.0], &[27.0]]);
    assert_eq!(case.values(), [0.0, 8.0, 16.0, 999.0]);
    case.assert_clean();
}

#[test]
fn a_break_in_a_switch_leaves_only_the_switch() {
    let case = Case::new(
        "fn f(x: i32) -> i32 {
            var sum = 0;
            for (var i = 0; i < 3; i++) {
                var fresh: i32;
                fresh += 1;
                switch x + i {
                    case 0, 5: { sum += 1; }
                    case 1: { if sum > 0 { break; } sum += 10; }
                    case 2: { continue; }
                    default: { sum += 100; }
                }
                sum += 1000 * fresh;
            }
            return sum;
        }",
    );
    assert_eq!(case.calls(&[&[0.0], &[1.0], &[4.0]]).values(), [2001.0, 2110.0, 3201.0]);
}

#[test]
fn pointers_reach_into_structs_and_arrays_and_come_back_as_results() {
    let case = Case::new(
        "struct Item { weight: f32, sides: array<vec2i, 2> }
        var<private> calls = 5;
        fn bump(side: ptr<function, vec2i>, axis: i32) { (*side)[axis] += calls; calls++; }
        fn f(at: i32, total: ptr<function, i32>) -> vec2i {
            var items: array<Item, 3>;
            bump(&items[at].sides[1], at % 2);
            bump(&items[2].sides[1], 0);
            *total += calls;
            return items[2].sides[1] + array(vec2(0), vec2(100), vec2(200))[at];
        }",
    );
    let case = case.calls(&[&[1.0, 10.0], &[2.0, 20.0]]);
    assert_eq!(case.values(), [106.0, 100.0, 17.0, 211.0, 200.0, 27.0]);
    assert_eq!(case.assert_clean().values.outputs[0].path(5), "[1].total");
}

#[test]
fn a_buffer_follows_the_layout_rules() {
    let case = Case::new(
        "struct Item { a: f32, b: vec3f, m: mat2x2f }
        struct All { count: u32, items: array<Item> }
        @group(0) @binding(0) var<storage> all: All;
        fn f() -> vec3f { return vec3(all.items[1].b.y, all.items[1].m[1].x, f32(arrayLength(&all.items))); }",
    );
    // The items start at byte 16 and are 48 apart; `b` is at 16, and `m` at 32.
    let words = (0..28).flat_map(|word| (word as f32).to_le_bytes()).collect();
    assert_eq!(
        case.bind("all", lantern_interp::Resource::Buffer(Vec::into(words))).values(),
        [21.0, 26.0, 2.0]
    );
}

#[test]
fn a_discarded_pixel_keeps_the_clear_values_and_still_helps_its_quad() {
    let case = Case::new(
        "struct Out { @builtin(frag_depth) depth: f32, @location(1) b: vec4f, @location(0) a: vec4f }
        @fragment fn main(@builtin(position) p: vec4f) -> Out {
            if p.x < 1.0 { discard; }
            return Out(0.25, vec4f(dpdx(p.x * p.x)), vec4f(dpdyFine(p.x * p.y)));
        }",
    );
    let outputs = &case.draw(3, Format::R32Float).assert_clean().values.outputs;
    let targets: Vec<_> = outputs.iter().map(|output| output.target).collect();
    assert_eq!(targets, [Target::Color(0), Target::Color(1), Target::Depth]);
    assert_eq!(outputs[0].values.to_vec()[..3], [0.0, 1.5, 2.5]);
    assert_eq!(outputs[1].values.to_vec()[..3], [0.0, 2.0, 6.0]);
    assert_eq!(outputs[2].values.to_vec()[..3], [1.0, 0.25, 0.25]);
}

#[test]
fn a_half_is_rounded_at_every_step() {
    let case = Case::new("enable f16; fn f(x: f16) -> f16 { return x + 1.0 - x; }");
    assert_eq!(case.calls(&[&[1024.0], &[2048.0]]).values(), [1.0, 0.0]);
}

#[test]
fn statements_that_never_run_are_listed() {
    let case = Case::new(
        "fn half(x: f32) -> f32 {
            if x < 0.0 {
                return 0.0; // by the second call
            }
            if x > 9.0 {
                return 9.0; // never
            }
            return x / 2.0;
        }
        fn f(x: f32) -> f32 { return half(x) + half(-x); }",
    );
    let case = case.calls(&[&[1.0]]);
    let lines: Vec<_> =
        case.bounds().unreached.into_iter().map(|span| case.line(span).trim()).collect();
    assert_eq!(lines, ["return 9.0; // never"]);
}

#[test]
fn only_what_leads_to_an_output_counts_as_read() {
    let case = Case::new(
        "struct Params { used: f32, idle: f32 }
        @group(0) @binding(0) var<uniform> params: Params;
        fn f(a: f32, b: f32) -> f32 { var unused = b * params.idle; return a * params.used; }",
    );
    let (params, _) = case.module.global_variables.iter().next().unwrap();
    assert_eq!([0..4, 4..8].map(|bytes| case.program.reads(params, bytes)), [true, false]);
    assert_eq!([0, 1].map(|index| case.program.reads_argument(index)), [true, false]);
}

#[test]
fn what_cannot_run_is_named_with_its_line() {
    let source =
        "enable wgpu_f64; fn f() -> f32 {\n    var wide: f64 = 1.0;\n    return f32(wide);\n}";
    let error = compile(source, Rules::Wgsl).unwrap_err();
    assert!(error.message.contains("64-bit"), "{error}");
    assert_eq!(error.span.location(source).line_number, 2);
}

#[test]
fn what_is_too_large_is_refused_with_the_limit() {
    let array = "fn f(i: u32) -> f32 { var all: array<f32, 100000000>; return all[i]; }";
    assert!(compile(array, Rules::Wgsl).unwrap_err().message.contains("limit is 65536"));

    let shader =
        "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f { return uv.xyxy; }";
    let case = Case::new(shader).draw(100_000, Format::Rgba8Unorm);
    let error = case.program.values(&case.inputs, &Options::default()).unwrap_err();
    assert!(error.message.contains("the limit is"), "{error}");
}
