//! How many files a shader may read, by every kind of import.

use super::{glsl, render, wgsl};
use crate::support::Project;

const WGSL: &str = "const c@ = 0.0001;";
const OIL: &str = "#define_import_path m@\nconst c@ = 0.0001;";

/// The shader's name, a line of it for each module `@`, and that module's text.
const IMPORTS: [(&str, &str, &str); 9] = [
    ("a.frag", "#include \"m@.glsl\"", "const float c@ = 0.0001;"),
    ("a.wgsl", "#include \"m@.wgsl\"", WGSL),
    ("a.wgsl", "#import m@::c@", OIL),
    ("a.wgsl", "#import m@::{c@}", OIL),
    ("a.wgsl", "#import m@", WGSL),
    ("a.wgsl", "#import \"m@.wgsl\"", WGSL),
    ("a.wgsl", "#import \"m@.wgsl\"::c@", WGSL),
    ("a.wesl", "import package::m@::c@;", WGSL),
    ("a.wesl", "import super::m@::*;", WGSL),
];

/// A shader of `files` in all, which uses a name of each of the first `used` modules.
fn project((name, import, module): (&str, &str, &str), files: usize, used: usize) -> Project {
    let project = Project::new(&[("shaders/wesl.toml", "")]);
    let numbered = |text: &str, at: usize| text.replace('@', &at.to_string()) + "\n";
    let is_glsl = name.ends_with("frag");
    for at in 1..files {
        let extension = if is_glsl { "glsl" } else { "wgsl" };
        project.write(format!("shaders/m{at}.{extension}"), numbered(module, at));
    }
    let imports = String::from_iter((1..files).map(|at| numbered(import, at)));
    let sum = String::from_iter((1..=used).map(|at| numbered("y += c@;", at)));
    let source = match is_glsl {
        true => glsl(&format!("{imports}float top(float y) {{ {sum} return y; }}")),
        false => wgsl(&format!("{imports}fn top(x: f32) -> f32 {{ var y = x; {sum} return y; }}")),
    };
    project.write(format!("shaders/{name}"), source);
    project
}

#[test]
fn a_shader_may_read_1024_files_and_no_more() {
    for kind @ (name, ..) in IMPORTS {
        let name = format!("shaders/{name}");
        render(&project(kind, 1024, 1023), &name).exits(0);
        render(&project(kind, 1025, 1024), &name).exits(2).says("limit of 1024 files");
    }
}

#[test]
fn a_module_past_the_limit_is_not_left_out_in_silence() {
    let project = project(("a.wgsl", "#import m@", WGSL), 1100, 1);
    render(&project, "shaders/a.wgsl").exits(2).says("limit of 1024 files");
}
