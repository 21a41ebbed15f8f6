//! A file of numbers is read as it was meant, or not at all.

use crate::references::npy_of;
use crate::support::Project;

fn doubling(element: &str, file: &str) -> Project {
    let shader = format!(
        "@group(0) @binding(0) var<storage> given: array<{element}>;
        @group(0) @binding(1) var<storage, read_write> doubled: array<{element}>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
            if id.x < arrayLength(&given) {{ doubled[id.x] = 2.0 * given[id.x]; }}
        }}"
    );
    let case = format!("pass = 'shader'\nshader.files = ['a.wgsl']\ninputs.given = '{file}'\n");
    Project::new(&[("a.wgsl", &shader), ("a.toml", &case)])
}

/// The first values that the CPU gives.
#[track_caller]
fn rendered<const N: usize>(project: &Project) -> [f32; N] {
    project.lantern("render a.toml --out out.npy").exits(0);
    let bytes = project.read("out.npy");
    let values = bytes[10 + usize::from(bytes[8])..].as_chunks().0;
    std::array::from_fn(|at| f32::from_le_bytes(values[at]))
}

fn counting(count: u32) -> Vec<f64> {
    (1..=count).map(f64::from).collect()
}

#[test]
fn an_arrays_shape_must_fit_its_type() {
    let (dense, padded) = ([2.0, 4.0, 6.0, 8.0, 10.0], [2.0, 4.0, 6.0, 10.0, 12.0]);
    let fitting = [
        ("vec3f", "(8, 3)", dense),
        ("vec3f", "(24,)", dense),
        ("vec3f", "(6, 4)", padded),
        ("vec3f", "(2, 3, 4)", padded),
        ("mat3x3f", "(2, 3, 4)", padded),
        ("vec4f", "(3, 8)", dense),
        ("f32", "(4, 6)", dense),
    ];
    for (element, shape, first) in fitting {
        let project = doubling(element, "a.npy");
        project.write("a.npy", npy_of::<f64>(shape, &counting(24)));
        assert_eq!(rendered(&project), first, "{element} from {shape}");
    }
    for (element, shape) in
        [("vec3f", "(3, 8)"), ("vec3f", "(4, 6)"), ("vec2f", "(2, 12)"), ("vec4f", "(8, 3)")]
    {
        let project = doubling(element, "a.npy");
        project.write("a.npy", npy_of::<f64>(shape, &counting(24)));
        project.run("a.toml").exits(2).says("a.npy").says("its last axes must make up one element");
    }
}

#[test]
fn only_a_file_that_is_named_as_raw_is_read_so() {
    let floats = [0.5_f32, 4.0].map(f32::to_le_bytes).concat();
    let project = doubling("f32", "a.BIN");
    project.write("a.BIN", &floats);
    assert_eq!(rendered(&project), [1.0, 8.0]);
    let refused: [(_, &[u8], _); 5] = [
        ("a.csv", b"0.5,0.25", "raw bytes (.bin"),
        ("a", &floats, "raw bytes (.bin"),
        ("a.npz", b"PK\x03\x04rest", "zip"),
        ("a.bin", b"version https://git-lfs.github.com/spec/v1\n\n", "git lfs pull"),
        ("a.npy", &floats, "not a valid .npy"),
    ];
    for (name, bytes, words) in refused {
        let project = doubling("f32", name);
        project.write(name, bytes);
        project.run("a.toml").exits(2).says(name).says(words);
    }
}

#[test]
fn raw_srgb_texels_are_decoded_once() {
    let shader = "@group(0) @binding(0) var t: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f { return textureLoad(t, vec2u(0), 0); }";
    for format in ["rgba8unorm-srgb", "bgra8unorm-srgb"] {
        let texture =
            format!("inputs.t = {{ file = 'a.bin', size = [1, 1], format = '{format}' }}");
        let case = format!(
            "pass = 'shader'\nsize = [1, 1]\nshader = {{ files = ['a.wgsl'], format = 'rgba32float' }}\n{texture}"
        );
        let project = Project::new(&[("a.wgsl", shader), ("a.toml", &case)]);
        project.write("a.bin", [0, 128, 255, 128]);
        let [_, green, _, alpha] = rendered(&project);
        let linear = ((128.0_f32 / 255.0 + 0.055) / 1.055).powf(2.4);
        assert!(
            (green - linear).abs() < 1e-6 && (alpha - 128.0 / 255.0).abs() < 1e-6,
            "{green} {alpha}"
        );
    }
}

#[test]
fn a_float32_file_is_allowed_its_rounding_and_a_near_miss_says_to_use_float64() {
    let project = doubling("f32", "a.npy");
    project.write(
        "a.toml",
        project.text("a.toml") + "inputs.doubled.length = 2\nexpect.doubled = 'b.npy'",
    );
    project.write("a.npy", npy_of::<f64>("(2,)", &[0.5, 1.0]));
    let run = |bytes| {
        project.write("b.npy", bytes);
        project.run("a.toml")
    };
    let off_by = |steps: f64| [1.0 + steps * f64::from(f32::EPSILON), 2.0];
    run(npy_of::<f32>("(2,)", &off_by(3.0))).exits(0);
    run(npy_of::<f64>("(2,)", &off_by(3.0))).exits(1).says_times(0, "float64");
    run(npy_of::<f32>("(2,)", &off_by(30.0))).exits(1).says("in float64");
    run(npy_of::<f32>("(2,)", &off_by(1e6))).exits(1).says_times(0, "float64");
}
