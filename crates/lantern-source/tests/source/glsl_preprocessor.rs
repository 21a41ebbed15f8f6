//! GLSL is preprocessed as its own compiler would, before anything is rewritten.

use naga::MathFunction::{Cos, Sin};
use naga::ShaderStage;

use crate::Project;
use crate::glsl::project;

const WAVE: &str = "out vec4 color; void main() { color = vec4(WAVE(gl_FragCoord.x)); }";

fn choice(head: &str, condition: &str) -> Project {
    let arms = "#define WAVE sin\n#else\n#define WAVE cos\n#endif";
    project(&[("a.frag", &format!("{head}\n#if {condition}\n{arms}\n{WAVE}"))])
}

fn is_on(project: &Project) -> bool {
    !project.calls(Sin).is_empty()
}

#[test]
fn vulkan_is_defined_only_for_its_own_glsl() {
    for (head, wanted) in [
        ("", false),
        ("#version 300 es", false),
        ("#version 330", false),
        ("#version 450", true),
        ("#version 310 es\nlayout(binding = 0) uniform sampler2D image;", true),
        ("#version 460\nuniform float loose;", false),
        ("#version 450\n#ifndef VULKAN\nuniform float loose;\n#endif", true),
        ("#version 450\nuniform float loose;\n#ifdef VULKAN\n#error no\n#endif", false),
    ] {
        assert_eq!(is_on(&choice(head, "VULKAN == 100")), wanted, "{head}");
    }
    assert!(!is_on(&choice("#version 450", "defined VULKAN").define("VULKAN", "false")));
    assert!(is_on(&choice("#version 330", "defined VULKAN").define("VULKAN", "true")));
}

#[test]
fn the_predefined_macros_are_those_of_the_version() {
    for (head, condition) in [
        ("", "GL_ES && __VERSION__ == 100 && GL_EXT_draw_buffers && __LINE__ == 2"),
        ("#version 300 es", "GL_FRAGMENT_PRECISION_HIGH && !defined GL_OES_standard_derivatives"),
        ("#version 330", "!defined GL_ES && GL_core_profile && __FILE__ == 0"),
        ("#version 450", "GL_KHR_shader_subgroup_basic && !defined GL_NO_such_thing"),
        ("#version 330\n#line 40 2", "__LINE__ == 40 && __FILE__ == 2"),
        ("#version 150\n#line 40", "__LINE__ == 41"),
        ("#ifdef OLD\n#version 120\n#else\n#version 330\n#endif", "__VERSION__ == 330"),
    ] {
        assert!(is_on(&choice(head, condition)), "{head}");
    }
    let toy =
        "void mainImage(out vec4 c, vec2 p) {\n#if __VERSION__ == 300\nc = sin(p.xyxy);\n#endif\n}";
    assert!(is_on(&project(&[("a.glsl", toy)])));
}

#[test]
fn a_backslash_continues_a_comment_only_where_the_version_says_so() {
    for (version, continues) in [("100", false), ("300 es", true), ("330", false), ("420", true)] {
        let head = format!("#version {version}\n#define LO\\\r\nNG 1\n// note \\\n#define NEXT");
        assert_eq!(is_on(&choice(&head, "LONG && !defined NEXT")), continues, "{version}");
    }
}

#[test]
fn the_stage_follows_only_from_text_that_is_on() {
    let text = "void unused() { EmitVertex(); }\nvoid main() {\n#ifdef VERTEX\ngl_Position = vec4(1);\n#else\ngl_FragColor = vec4(1);\n#endif\n}";
    let stage = |it: Project| it.load().module.entry_points[0].stage;
    assert_eq!(stage(project(&[("a.glsl", text)])), ShaderStage::Fragment);
    assert_eq!(stage(project(&[("a.glsl", text)]).define("VERTEX", "1")), ShaderStage::Vertex);
}

#[test]
fn a_define_may_have_parameters() {
    assert!(is_on(&project(&[("a.frag", WAVE)]).define("WAVE(x)", "sin(x) // of a pixel")));
}

#[test]
fn includes_work_as_in_c() {
    let main = format!("#define NAME \"twice.glsl\"\n#include NAME\n{WAVE}");
    let twice =
        "#ifndef AGAIN\n#define AGAIN\n#include \"twice.glsl\"\n#else\n#define WAVE sin\n#endif";
    assert!(is_on(&project(&[("a.frag", &main), ("twice.glsl", twice)])));
    let endless = project(&[("a.frag", "#include \"a.frag\"")]).complaint();
    assert!(endless.starts_with("a.frag:1: includes nest more than"), "{endless}");
    let dead = format!("#if 0\n#include \"b.glsl\"\n#endif\n#define WAVE sin\n{WAVE}");
    assert_eq!(project(&[("a.frag", &dead), ("b.glsl", "#endif")]).load().files().len(), 1);
}

#[test]
fn a_condition_may_stand_among_the_arguments_of_a_macro() {
    let text = "#define BOTH(a, b) a(b)\nvoid main() { gl_FragColor = BOTH(\n#if 1\nsin\n#endif\n, gl_FragCoord); }";
    assert!(is_on(&project(&[("a.frag", text)])));
}

#[test]
fn line_directives_give_messages_their_names_and_numbers() {
    for (directive, wanted) in [
        ("#line 40", "a.frag:41"),
        ("#line 40 0", "a.frag:41"),
        ("#line 40 \"lighting.inc\"", "lighting.inc:41"),
        ("#line 7 \"lighting.inc\"\n#line 20 * 2", "lighting.inc:41"),
        ("# 40 \"lighting.inc\" 1 3", "lighting.inc:41"),
        ("#if 0\n#line 40\n#endif", "a.frag:6"),
    ] {
        let text = |value| {
            format!("#version 330\n{directive}\nout vec4 c;\nvoid main() {{ c = {value}; }}")
        };
        let sound = project(&[("a.frag", &text("cos(gl_FragCoord)"))]);
        assert_eq!(sound.calls(Cos), [wanted]);
        let shader = sound.load();
        let place = &crate::calls(&shader, Cos)[0];
        let listing = shader.listings().into_iter().find(|it| it.name() == place.file).unwrap();
        let line = listing.text().lines().nth(place.line.unwrap() as usize - 1);
        assert_eq!(line, Some("void main() { c = cos(gl_FragCoord); }"));

        let shown = project(&[("a.frag", &text("gone"))]).error().to_string();
        let quoted = format!("{} │ void main() {{ c = gone; }}", wanted.split_once(':').unwrap().1);
        assert!(shown.contains(&format!("{wanted}:19")) && shown.contains(&quoted), "{shown}");
    }
    let numbered =
        project(&[("a.frag", "#line 40 2\n#error here")]).error().quotes.swap_remove(0).0;
    assert!(numbered.file.starts_with("source 2 of ") && numbered.line == Some(40), "{numbered}");
}

#[test]
fn placeholders_are_filled_from_the_defines() {
    let text = "#version ${VERSION}\n${MACROS}\nconst int N = {{ N }}; out vec${N} color;
        const float nested[1][1] = {{GAIN}};\n#if ${ON}
        void main() { color = {{WAVE}}(gl_FragCoord * ${N}.0 * nested[0][0]) * HALF; }\n#endif";
    let project = || {
        let project = project(&[("a.frag", text)]).define("VERSION", "450").define("N", "4");
        project.define("MACROS", "#define HALF 0.5\n").define("GAIN", "2.0").define("ON", "true")
    };
    assert_eq!(project().define("WAVE", "sin").calls(Sin), ["a.frag:6"]);
    let complaint = project().complaint();
    assert!(
        complaint.starts_with("a.frag:6:") && complaint.contains("`WAVE` is a placeholder"),
        "{complaint}"
    );
}

#[test]
fn an_extension_that_glslang_lacks_is_named() {
    let text = "#version 450\n\n#extension GL_OES_no_such_thing : require\nvoid main() {}";
    let complaint = project(&[("a.frag", text)]).complaint();
    assert!(
        complaint.starts_with("a.frag:3:") && complaint.contains("GL_OES_no_such_thing"),
        "{complaint}"
    );
}
