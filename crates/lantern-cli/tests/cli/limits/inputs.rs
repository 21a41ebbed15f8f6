//! How large a shader's buffers and textures may be, each and together.

use std::fs::OpenOptions;

use super::{render, sparse};
use crate::support::Project;
use crate::support::image::png_header;

const TOTAL: &str = "bytes of inputs are too many: the limit is 1073741824";
const MIB: u64 = 1 << 20;

/// A type of binding, and how a float is read from one called `@`.
type Binding = (&'static str, &'static str);

const BUFFER: Binding = ("<storage> @: array<f32>", "@[0]");
const FIXED: Binding = ("<storage> @: array<f32, 33554432>", "@[0]");
const IN_STRUCT: Binding = ("<storage> @: Counted", "@.values[0]");
const TEXTURE: Binding = (" @: texture_2d<f32>", "textureLoad(@, vec2u(), 0).r");
const TEXTURES: Binding =
    (" @: binding_array<texture_2d<f32>, 16>", "textureLoad(@[0], vec2u(), 0).r");

/// A case that gives `input` to each of `count` bindings.
fn project((declaration, read): Binding, count: usize, input: &str) -> Project {
    let each = |text: &str| -> String {
        let one = |at| {
            text.replace('@', &format!("input{at}"))
                .replace('#', &format!("@group(0) @binding({at})"))
        };
        (0..count).map(one).collect()
    };
    let shader = format!(
        "struct Counted {{ count: u32, values: array<f32> }}
        {}
        @fragment fn main() -> @location(0) vec4f {{ return vec4f(0.0 {}); }}",
        each(&format!("# var{declaration};\n")),
        each(&format!("+ {read}")),
    );
    let inputs = if input.is_empty() { String::new() } else { each(&format!("@ = {input}\n")) };
    let case = format!("pass = 'shader'\n[shader]\nfiles = ['a.wgsl']\n[inputs]\n{inputs}");
    Project::new(&[("a.wgsl", &shader), ("a.toml", &case)])
}

/// With files that take no room on disk. The picture has only a header.
fn with_files(project: Project) -> Project {
    sparse(&project, "full.bin", 128 * MIB);
    sparse(&project, "huge.bin", 1024 * MIB);
    for (name, shape) in [("full.npy", "(33554432,)"), ("square.npy", "(4096, 4096)")] {
        let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}");
        project.write(
            name,
            [&b"\x93NUMPY\x01\x00\x76\x00"[..], format!("{header:117}\n").as_bytes()].concat(),
        );
        let file = OpenOptions::new().write(true).open(project.path(name));
        file.and_then(|file| file.set_len(128 + 128 * MIB)).expect("a file");
    }
    project.write("full.png", png_header(4096, 4096));
    project.write("huge.png", png_header(16_384, 16_384));
    project
}

#[test]
fn too_much_in_all_is_refused_before_any_of_it_is_taken() {
    let wide = "{ pattern = 'blank', size = [4096, 4096], format = 'rgba32float' }";
    let listed = format!("[{}]", ["'full.png'"; 16].join(", "));
    for (binding, count, input) in [
        (BUFFER, 9, "{ length = 33554432 }"),
        (BUFFER, 9, "'full.bin'"),
        (BUFFER, 9, "'full.npy'"),
        (FIXED, 9, ""),
        (IN_STRUCT, 9, "{ values = { length = 33554431 } }"),
        (TEXTURE, 4, wide),
        (TEXTURE, 13, "'full.png'"),
        (TEXTURE, 4, "'square.npy'"),
        (TEXTURE, 7, "{ file = 'full.bin', size = [4096, 4096], format = 'rgba16float' }"),
        (TEXTURES, 1, &listed),
        (TEXTURES, 1, "{ size = [4096, 4096] }"),
    ] {
        render(&with_files(project(binding, count, input)), "a.toml").exits(2).says(TOTAL);
    }
}

#[test]
fn a_file_that_is_too_large_for_its_binding_is_not_read() {
    for (binding, input, words) in [
        (BUFFER, "'huge.bin'", "bytes are too many: the limit is 134217728"),
        (IN_STRUCT, "{ values = 'huge.bin' }", "bytes are too many: the limit is 134217728"),
        (TEXTURE, "'huge.png'", "texels are too many: the limit is 16777216"),
    ] {
        render(&with_files(project(binding, 1, input)), "a.toml").exits(2).says(words);
    }
}

#[test]
fn exactly_the_limit_is_taken_in_little_more_memory() {
    let input = "{ pattern = 'blank', size = [2048, 2048], format = 'rgba32float', levels = 1 }";
    let command = "render a.toml --size 8x8 --out a.png";
    project(TEXTURE, 16, input).limited(&["-d 1572864", "-t 60"], command).exits(0);
    render(&project(TEXTURE, 17, input), "a.toml").exits(2).says(TOTAL);
}

#[test]
fn a_texture_that_fills_an_array_counts_once() {
    let many = (" @: binding_array<texture_2d<f32>, 4096>", TEXTURES.1);
    render(&project(many, 1, "{ pattern = 'blank', size = [512, 512] }"), "a.toml").exits(0);
}
