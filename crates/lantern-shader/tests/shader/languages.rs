//! One shader in six forms. Each has a `pow` whose base is negative where `edge` is below 0.

use std::path::Path;

use lantern_interp::HazardKind;
use lantern_source::File;

use crate::{Case, bounds, passing};

/// The file to load, and the place of its `pow`.
const FORMS: [(&str, &str, u32); 6] = [
    ("glow.wgsl", "glow.wgsl", 4),
    ("glow.wesl", "falloff.wesl", 2),
    ("glow.frag", "glow.frag", 6),
    ("glow-es.frag", "glow-es.frag", 5),
    ("glow-toy.glsl", "glow-toy.glsl", 4),
    ("glow.spv", "glow.frag", 6),
];

fn case(name: &str, edge: f32) -> Case {
    lantern_source::fetch_glslang(|line| eprintln!("{line}")).unwrap();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/shader/languages").join(name);
    Case::of(File::read(&path).unwrap(), None).size([16, 16]).inputs(&format!("edge = {edge}"))
}

#[test]
fn every_form_gives_the_same_picture() {
    let pixel = |at: u32| {
        let [u, v] = [at % 16, at / 16].map(|it| (f64::from(it) + 0.5) / 16.0);
        [(u + 0.125).powf(2.5).min(1.0), v, 0.25, 1.0].map(|value| (value * 255.0).round())
    };
    let expected: Vec<_> = (0..256).flat_map(pixel).collect();
    for (name, ..) in FORMS {
        let picture = &passing(&case(name, 0.125).launch()).values.outputs[0];
        let codes: Vec<_> = picture.values.iter().map(|value| (value * 255.0).round()).collect();
        assert_eq!(codes, expected, "{name}");
    }
}

#[test]
fn every_form_has_its_hazard_at_its_own_line() {
    for (name, file, line) in FORMS {
        let case = case(name, -0.25);
        let hazards = bounds(&case.launch()).hazards;
        let [hazard] = &hazards[..] else { panic!("{name}: {hazards:#?}") };
        let at = case.shader.locate(hazard.span).unwrap();
        assert_eq!((hazard.kind, hazard.count), (HazardKind::Domain, 4 * 16), "{name}");
        assert!(at.file.ends_with(file) && at.line == Some(line), "{name}: {at}");
    }
}

#[test]
fn a_define_holds_from_its_line_on() {
    let wgsl = "#define N 2\n#define TWICE (N * 2)\n#define ON
        @group(0) @binding(0) var<storage, read_write> out: array<i32, 4>;
        @compute @workgroup_size(1) fn main() {
            out[0] = TWICE;
            @if(ON) out[1] = N;
            #undef N
            #undef ON
            #define N 3
            out[2] = TWICE;
            #if TWICE % 4 == 2 && !defined(ON) && defined N
            out[3] = 7;
            #endif
        }";
    let launch = Case::new(wgsl).dispatch([1; 3]).launch();
    assert_eq!(passing(&launch).values.outputs[0].values, [4.0, 2.0, 6.0, 7.0]);
}

#[test]
fn only_wgsl_clears_a_variable() {
    lantern_source::fetch_glslang(|line| eprintln!("{line}")).unwrap();
    let glsl = "void main() {\nfloat sum;\ngl_FragColor = vec4(sum + gl_FragCoord.x / 8.0);\n}";
    let case = Case::of(File::new("a.frag", glsl), None).size([8, 8]);
    let found: Vec<_> =
        bounds(&case.launch()).hazards.iter().map(|it| (it.kind, case.line(it.span))).collect();
    assert_eq!(found, [(HazardKind::Uninitialised, 3)]);
    let wgsl = "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
        var sum: f32; return vec4f(sum + at.x / 8.0); }";
    passing(&Case::new(wgsl).size([8, 8]).launch());
}
