//! Files as they are found in the wild.

use std::fs;

use lantern_source::{File, Request, entry_points, load};
use naga::MathFunction::Sin;
use naga::ShaderStage::{Compute, Fragment, Vertex};

use crate::glsl::project;

#[test]
fn the_usual_names_tell_the_stage() {
    for (names, stage) in [
        ("a.vs a.VSH a.vp a.vshader a.glslv a.vertex.glsl a_vert.glsl vertex.glsl", Vertex),
        ("a.fs a.fsh a.FP a.fshader a.glslf a.fs.glsl a_frag.glsl mesh.glsl", Fragment),
        ("a.cs a.csh a.comp.glsl a_comp.glsl compute.glsl", Compute),
    ] {
        for name in names.split(' ') {
            let body = if stage == Vertex { "gl_Position = vec4(1);" } else { "" };
            let shader =
                project(&[(name, &format!("#version 430\nvoid main() {{ {body} }}"))]).load();
            let found = shader.module.entry_points[0].stage;
            assert_eq!(found, stage, "{name}");
        }
    }
}

#[test]
fn other_stages_are_refused() {
    for (name, text, words) in [
        ("a.geom", "", "geometry shaders are not supported"),
        ("a.tesc.glsl", "", "tessellation shaders are not supported"),
        ("a.rgen", "", "ray tracing shaders are not supported"),
        ("a.glsl", "void main() { gl_Position = vec4(1); EmitVertex(); }", "geometry shaders"),
    ] {
        let error = project(&[(name, text)]).error();
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn other_languages_are_told_how_to_come() {
    for (name, words) in [
        ("a.hlsl", "Lantern does not read HLSL. Compile it to SPIR-V with `-g`"),
        ("a.FX", "dxc -spirv"),
        ("a.slang", "slangc -target spirv -g"),
        ("a.metal", "Lantern does not read Metal"),
    ] {
        assert!(lantern_source::is_shader(name.as_ref()));
        let request = Request {
            files: vec![File::new("a.wgsl", ""), File::new(name, "")],
            ..Request::default()
        };
        assert!(load(&request).unwrap_err().message.contains(words), "{name}");
        assert!(entry_points(&request).is_err());
    }
}

#[test]
fn the_encoding_of_a_comment_changes_nothing() {
    let glsl = "void main() { gl_FragColor = sin(gl_FragCoord); }";
    let wgsl =
        "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f { return sin(p); }";
    // Latin-1, and Shift-JIS whose last byte is that of a backslash.
    for comment in [&b"Jos\xe9 \xa9"[..], b"\x89\xc2\x94\x5c", b"\x95\x5c"] {
        for (name, head, code) in [("a.frag", "#version 450", glsl), ("a.wgsl", "", wgsl)] {
            let mut project = project(&[(name, "")]);
            let path = project.folder.path().join(name);
            let parts =
                [b"\xef\xbb\xbf", head.as_bytes(), b"\r\n// ", comment, b"\r\n", code.as_bytes()];
            fs::write(&path, parts.concat()).unwrap();
            project.request.files = vec![File::read(&path).unwrap()];
            assert_eq!(project.calls(Sin), [format!("{name}:3")]);
        }
    }
}
