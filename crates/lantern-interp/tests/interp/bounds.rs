//! Ranges are tight, and what is undecided is followed both ways.

use lantern_interp::{Bounded, Class, Options};
use lantern_sampling::{Format, Interval};

use crate::support::{Case, noise, share};

#[test]
fn loops_keep_their_ranges_narrow() {
    for (name, source, least) in [
        ("tone curve", include_str!("../../../../parity/cases/shaders/tone-curve.wgsl"), 1.0),
        ("rotations", include_str!("../../../../parity/cases/shaders/rotations.wgsl"), 1.0),
        ("sine warps", include_str!("../../../../parity/cases/shaders/sine-warps.wgsl"), 0.9),
        ("ray march", include_str!("../../../../parity/cases/shaders/ray-march.wgsl"), 0.95),
    ] {
        let bounds = Case::new(source).draw(64, Format::Rgba8Unorm).bounds();
        let narrow = share(&bounds, Class::Narrow);
        println!("{name}: {narrow}");
        assert!(narrow >= least, "{name}: {narrow}");
        assert_eq!(bounds.hazards, [], "{name}");
    }
}

#[test]
fn exact_operations_on_exact_values_stay_exact() {
    let case = Case::new(
        "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
            let cell = floor(p.xy / 4.0);
            return vec4f((cell.x + cell.y + 1.0) % 2.0, fract(p.x), f32(i32(p.x) / 16), p.x * p.y - 3.0);
        }",
    );
    let bounds = case.draw(32, Format::Rgba32Float).bounds();
    assert!((0..32 * 32 * 4).map(|at| bounds.ranges[0].bound(at)).all(|it| it.low == it.high));
}

#[test]
fn an_undecided_branch_gives_either_result_and_nothing_between() {
    let source = "fn f(x: f32) -> f32 { if x / 3.0 < 1.0 { return 10.0; } return 20.0; }";
    let ranges = &Case::new(source).calls(&[&[3.0], &[4.0]]).bounds().ranges[0];
    assert_eq!(ranges.pieces(0), [Interval::point(10.0), Interval::point(20.0)]);
    assert_eq!((ranges.bound(1).low, ranges.bound(1).high), (20.0, 20.0));
    assert!(!ranges.allows(0, 15.0));
}

#[test]
fn a_fract_at_a_whole_number_is_near_0_or_near_1() {
    let case = Case::new("fn f(x: f32) -> f32 { return fract(x / 3.0); }").calls(&[&[6.0]]);
    let ranges = &case.bounds().ranges[0];
    assert_eq!([0.0, 0.5, 0.9999999].map(|value| ranges.allows(0, value)), [true, false, true]);
}

#[test]
fn a_sum_may_be_taken_in_any_order() {
    let case = Case::new("fn f(a: f32, b: f32, c: f32) -> f32 { return a + b + c; }");
    let ranges = &case.calls(&[&[1e8, -1e8, 1.0]]).bounds().ranges[0];
    assert!(ranges.allows(0, 1.0) && ranges.allows(0, f64::from(1e8f32 + (-1e8 + 1.0))));
}

#[test]
fn a_long_dot_product_is_narrow_enough_to_miss_one_term() {
    let source = "
        @group(0) @binding(0) var<storage> a: array<f32>;
        @group(0) @binding(1) var<storage> b: array<f32>;
        fn f() -> f32 {
            var sum = 0.0;
            for (var i = 0; i < 4096; i++) { sum += a[i] * b[i]; }
            return sum;
        }";
    let (a, b) = (noise(1, 4096, -1.0, 1.0), noise(2, 4096, -1.0, 1.0));
    let sum: f64 = a.iter().zip(&b).map(|(a, b)| a * b).sum();
    let ranges = &Case::new(source).buffer("a", &a).buffer("b", &b).assert_clean().ranges[0];
    assert!(ranges.allows(0, sum) && !ranges.allows(0, sum - 0.25));
}

#[test]
fn a_trace_has_each_variable_and_blames_the_largest_error() {
    let source = "fn f(x: f32) -> f32 {
        let wave = sin(x);
        var sum = x * 2.0;
        sum += wave;
        return sum;
    }";
    let case = Case::new(source).calls(&[&[9.0], &[0.5]]);
    let story = case.program.explain(&case.inputs, &Options::default(), 0, 1).unwrap();
    let steps: Vec<_> =
        story.steps.iter().map(|step| (&*step.name, step.values[0].1.expected as f32)).collect();
    let wave = 0.479_425_55;
    assert_eq!(
        steps,
        [("x", 0.5), ("wave", wave), ("sum", 1.0), ("sum", 1.0 + wave), ("return", 1.0 + wave)]
    );
    assert_eq!((&*story.invocation, &*story.blame[0].operation), ("call 1", "sin"));
    assert!(story.blame[0].share > 0.99);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let case = Case::new(include_str!("../../../../parity/cases/shaders/ray-march.wgsl"));
    let case = case.draw(48, Format::Rgba32Float);
    let run = |threads| {
        let bounds = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| case.bounds());
        (bounds.values, (0..48 * 48 * 4).map(|at| bounds.ranges[0].bound(at)).collect::<Vec<_>>())
    };
    assert!(run(1) == run(5));
}
