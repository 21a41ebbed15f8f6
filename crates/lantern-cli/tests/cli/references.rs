//! A shader held to the user's own reference: `--against`, `[against]` and `[expect]`.

use crate::shaders::RAMP;
use crate::support::Project;
use crate::support::cases::CHECKER;

/// The sum of each row of 64 numbers. `INDEX` gives their order.
pub(crate) const ROW_SUMS: &str = "\
@group(0) @binding(0) var<storage> terms: array<f32, 1024>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32, 16>;
@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) row: u32) {
    var sum = 0.0;
    for (var i = 0u; i < 64u; i++) {
        sum += terms[64u * row + INDEX];
    }
    sums[row] = sum;
}
";

const CURVES: &str = "\
fn plain(x: f32) -> f32 { return 0.2 + 3.0 * x * x - 2.0 * x * x * x; }
fn horner(x: f32) -> f32 { return fma(x * x, fma(-2.0, x, 3.0), 0.2); }
fn patched(x: f32) -> f32 { return plain(x) * select(1.0, 1.01, x > 0.6 && x < 0.7); }
";

const TOO_FEW: &str = "a pass needs 90%";

fn curve_case(entry: &str, rest: &str) -> String {
    format!(
        "pass = 'shader'\ninputs.x.range = [0, 1]\n{rest}\n[shader]\nfiles = ['curves.wgsl']\nentry = '{entry}'"
    )
}

#[test]
fn a_reordered_sum_agrees_and_one_that_repeats_a_term_does_not() {
    let sums = |index| ROW_SUMS.replace("INDEX", index);
    let project = Project::new(&[
        ("old.wgsl", &sums("i")),
        ("reordered.wgsl", &sums("(37u * i) % 64u")),
        ("repeats.wgsl", &sums("max(i, 1u)")),
    ]);
    project.run("reordered.wgsl --against old.wgsl").exits(0).says("in 16 narrow values of 16");
    let outcome = project.run("repeats.wgsl --against old.wgsl").exits(1);
    assert!(
        outcome.says("differ from `main` in old.wgsl").after("worst value").starts_with("sums[")
    );
}

#[test]
fn a_polynomial_that_is_off_by_a_hundredth_in_a_tenth_of_its_domain_is_rejected() {
    let project = Project::new(&[("curves.wgsl", CURVES)]);
    let run = |entry, rest| {
        project.write("curve.toml", curve_case(entry, rest));
        project.run("curve.toml")
    };
    run("horner", "against.entry = 'plain'").exits(0);
    run("horner", "against.call = '0.2 + smoothstep(0.0, 1.0, x)'").exits(0);
    // The curve rises, so the error is greatest at the end of that tenth.
    run("patched", "against.entry = 'plain'").exits(1).says("for x = 0.6999").says("1.01 times");
    run("patched", "against.entry = 'plain'\ntolerance.relative = 0.011").exits(0);
    run("patched", "against.entry = 'plain'\ntolerance.relative = 0.009").exits(1);
}

#[test]
fn a_right_f16_port_agrees_and_a_wrong_one_does_not() {
    let plain = "fn shade(x: f32) -> f32 { let t = saturate(x); return t * t * (3.0 - 2.0 * t); }";
    let port = "enable f16;\nfn shade(x: f32) -> f32 { let t = f16(saturate(x)); return f32(t * t * (3h - 2h * t)); }";
    let project = Project::new(&[("old.wgsl", plain), ("port.wgsl", port)]);
    // The reference runs only on the CPU, so this way round any adapter will do.
    project.run("old.wgsl --entry shade --against port.wgsl").exits(0).says("agrees with");
    project.edit("port.wgsl", "3h", "3.05h");
    project.run("old.wgsl --entry shade --against port.wgsl").exits(1);
}

#[test]
fn a_value_that_only_the_reference_defines_is_a_difference() {
    let roots = "fn guarded(x: f32) -> f32 { return sqrt(max(0.75 - x, 0.0)); }\n\
        fn bare(x: f32) -> f32 { return sqrt(0.75 - x); }";
    let project = Project::new(&[("curves.wgsl", roots)]);
    project.write("new.wgsl", "fn guarded(x: f32) -> f32 { return sqrt(0.75 - x); }");
    let outcome = project.run("new.wgsl --entry guarded --against curves.wgsl").exits(1);
    outcome.says("undefined here, but not in `guarded`").says("where 0 is due");
    project.run("curves.wgsl --entry guarded --against new.wgsl").exits(1).says(TOO_FEW);
    project.run("new.wgsl --entry guarded --against new.wgsl").exits(1).says(TOO_FEW);

    let allowed = "against.entry = 'guarded'\nallow = [{ hazard = 'domain', reason = 'unused' }]";
    project.write("curve.toml", curve_case("bare", allowed));
    project.run("curve.toml").exits(1).says(TOO_FEW).says_times(0, "undefined here");
    project.edit("curves.wgsl", "0.75", "0.97");
    project.run("curve.toml").exits(0);
}

#[test]
fn a_reference_that_cannot_be_used_is_not_ignored() {
    let project = Project::new(&[("ramp.wgsl", RAMP), ("scene.toml", CHECKER)]);
    project.run("scene.toml --against ramp.wgsl").exits(2).says("[against]");
    project.run("ramp.wgsl --against gone.wgsl").exits(2).says("gone.wgsl");
}

/// As `numpy.save` writes a flat array of `float64`.
pub(crate) fn npy(values: &[f64]) -> Vec<u8> {
    npy_of::<f64>(&format!("({},)", values.len()), values)
}

/// The same in any shape, of `f32` or `f64`.
pub(crate) fn npy_of<T>(shape: &str, values: &[f64]) -> Vec<u8> {
    let header =
        format!("{{'descr': '<f{}', 'fortran_order': False, 'shape': {shape}, }}", size_of::<T>());
    let start = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
    let bytes = |&value: &f64| match size_of::<T>() {
        4 => (value as f32).to_le_bytes().to_vec(),
        _ => value.to_le_bytes().to_vec(),
    };
    start.into_iter().chain(values.iter().flat_map(bytes)).collect()
}

#[test]
fn an_array_from_numpy_is_the_expected_output() {
    let case = "pass = 'shader'\nshader.files = ['sums.wgsl']\ninputs.terms = 'terms.npy'\nexpect.sums = 'sums.npy'";
    let project =
        Project::new(&[("sums.wgsl", &ROW_SUMS.replace("INDEX", "i")), ("sums.toml", case)]);
    let terms: Vec<_> = (0..1024).map(|index| f64::from(index).sin()).collect();
    let mut sums: Vec<f64> = terms.chunks(64).map(|row| row.iter().sum()).collect();
    project.write("terms.npy", npy(&terms));
    project.write("sums.npy", npy(&sums));
    project.run("sums.toml").exits(0).says("sums.npy, in 16 narrow values of 16");

    sums[5] += 0.01;
    project.write("sums.npy", npy(&sums));
    project.run("sums.toml").exits(1).says("1 of 16 values differ").says("sums[5]");
    project.write("sums.npy", npy(&sums[1..]));
    project.run("sums.toml").exits(2).says("sums.npy");
}

#[test]
fn a_member_of_a_nameless_block_is_expected_under_its_own_name() {
    let kernel = "#version 450\nlayout(local_size_x = 4) in;
        layout(binding = 0) buffer Out { float halves[4], squares[4]; };
        void main() { uint i = gl_LocalInvocationIndex; halves[i] = i / 2.0; squares[i] = i * i; }";
    let case = "pass = 'shader'\nshader.files = ['a.comp']\nshader.dispatch = [1, 1, 1]\nexpect.squares = 'squares.npy'";
    let project = Project::new(&[("a.comp", kernel), ("a.toml", case)]);
    project.write("squares.npy", npy(&[0.0, 1.0, 4.0, 9.0]));
    project.run("a.toml").exits(0);
    project.write("squares.npy", npy(&[0.0, 1.0, 5.0, 9.0]));
    project.run("a.toml").exits(1).says("squares[2]");
}

#[test]
fn a_picture_is_the_expected_output() {
    let case = "pass = 'shader'\nsize = [16, 8]\nshader.files = ['ramp.wgsl']\nexpect.color = 'reference.png'";
    let project = Project::new(&[("ramp.wgsl", RAMP), ("ramp.toml", case)]);
    project.reference("ramp.wgsl --size 16x8");
    project.run("ramp.toml").exits(0);
    project.edit("ramp.wgsl", "0.25", "0.27");
    project.run("ramp.toml").exits(1).says("color.b at 15,");
}

const GAIN: &str = "\
struct Params { gain: f32, lift: f32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var smooth_sampler: sampler;
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureSample(source, smooth_sampler, uv) * params.gain * 0.5 + params.lift * 0.1;
}
";

#[test]
fn inputs_are_paired_by_name_through_structs_or_else_by_binding() {
    let loose = "#version 330 core\nin vec2 st;\nuniform float lift;\nuniform float gain;\nuniform sampler2D image;
        out vec4 color;\nvoid main() { color = texture(image, st) * gain * 0.5 + lift * 0.1; }";
    let renamed = GAIN
        .replace("params", "u")
        .replace("gain", "k")
        .replace("lift", "b")
        .replace("source", "t");
    let reordered = GAIN.replace("gain: f32, lift: f32", "lift: f32, gain: f32");
    let project = Project::new(&[
        ("a.wgsl", GAIN),
        ("b.frag", loose),
        ("c.wgsl", &renamed),
        ("d.wgsl", &reordered),
    ]);
    for pair in [
        "a.wgsl --against b.frag",
        "b.frag --against a.wgsl",
        "a.wgsl --against c.wgsl",
        "a.wgsl --against d.wgsl",
    ] {
        project
            .run(&format!("{pair} --size 32x32"))
            .exits(0)
            .says("agrees with")
            .says_times(0, "partner");
    }
}

#[test]
fn an_input_with_no_partner_is_named() {
    let other =
        GAIN.replace("params.lift", "offset") + "@group(1) @binding(0) var<uniform> offset: f32;";
    let project = Project::new(&[("a.wgsl", GAIN), ("b.wgsl", &other.replace(", lift: f32", ""))]);
    let outcome = project.run("a.wgsl --against b.wgsl --size 16x16").exits(1);
    outcome
        .says("input `params.lift` has no partner")
        .says("reference's input `offset` has no partner");
}

#[test]
fn an_empty_reference_is_an_error() {
    for table in ["[against]", "[expect]"] {
        let case = format!("pass = 'shader'\nshader.files = ['ramp.wgsl']\n{table}");
        let project = Project::new(&[("ramp.wgsl", RAMP), ("a.toml", &case)]);
        project.run("a.toml").exits(2).says(&format!("{table} is empty")).says("a.toml:3");
    }
}

#[test]
fn a_define_that_nothing_reads_is_named() {
    let source = format!("{RAMP}\n#ifdef SHADOWS\nconst BIAS = STEPS;\n#endif");
    let case = "pass = 'shader'\nsize = [8, 8]\nshader.files = ['a.wgsl']\nshader.defines = { SHADOW = true, STEPS = 2 }";
    let project = Project::new(&[("a.wgsl", &source), ("a.toml", case)]);
    let outcome = project.run("a.toml").exits(0).says_times(1, "nothing reads");
    outcome.says("the define `SHADOW`: did you mean `SHADOWS`?").says("line 4");
}
