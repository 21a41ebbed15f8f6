use naga::MathFunction::{Cos, Pow, Sin};
use naga::{ShaderStage, TypeInner};

use crate::{Project, bindings};

pub(crate) fn project(files: &[(&str, &str)]) -> Project {
    lantern_source::fetch_glslang(|line| eprintln!("{line}")).unwrap();
    Project::new(files)
}

#[test]
fn every_dialect_loads_with_its_lines() {
    for (header, body, wanted) in [
        (
            "#version 450\nlayout(binding = 0) uniform texture2D image; layout(binding = 1) uniform sampler linear;
             layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;",
            "color = pow(texture(sampler2D(image, linear), uv), vec4(2.2));",
            &["image", "linear"][..],
        ),
        (
            "#version 330 core\nuniform sampler2D image; uniform mat2 turn; uniform bool flags[2];
             in Corner { vec2 uv; flat int layer; } corner; out vec4 color;",
            "vec4 sample = texture(image, turn * corner.uv); color = flags[corner.layer] ? pow(sample, sample) : sample;",
            &["", "image", "image_sampler"],
        ),
        (
            "#version 300 es\nprecision mediump float; uniform highp sampler2D images[2], mask; in vec2 uv; out vec4 color;
             vec4 read(sampler2D image) { vec2 cell; return texture(image, modf(uv, cell)); }",
            "color = pow(read(mask) * texture(images[1], uv), vec4(2.2));",
            &["images", "images_sampler", "mask", "mask_sampler"],
        ),
        (
            "#extension GL_OES_standard_derivatives : enable\nprecision lowp float; uniform sampler2D texture;
             varying vec2 uv; float round(float x) { return floor(x + 0.5); }",
            "gl_FragColor = pow(texture2D(texture, uv), vec4(round(fwidth(uv.x))));",
            &["texture", "texture_sampler"],
        ),
    ] {
        let project = project(&[("a.frag", &format!("{header}\nvoid main() {{\n{body}\n}}"))]);
        assert_eq!(project.calls(Pow), ["a.frag:5"], "{header}");
        assert_eq!(bindings(&project.load()), wanted);
    }
}

#[test]
fn only_the_arm_of_a_condition_that_is_on_counts() {
    let main = "void main() { gl_FragColor = vec4(round(wave(gl_FragCoord.x))); }";
    let wave = "float wave(float x) { return sin(x); }";
    for text in [
        "#ifdef A\nfloat wave(float x, float y) {\n#else\nfloat wave(float x) {\n#endif\nreturn sin(x); }".into(),
        "float wave(float x) {\n#if A\nif (x > 0.0) {\n#else\nif (x > 1.0) {\n#endif\nx = 2.0; } return sin(x); }".into(),
        format!("#if __VERSION__ > 100\nfloat round(float x) {{ return cos(x); }}\n#endif\n{wave}"),
    ] {
        let project = project(&[("a.frag", &format!("{text}\n{main}"))]);
        assert_eq!((project.calls(Sin).len(), project.calls(Cos).len()), (1, 0), "{text}");
    }
    let own = format!(
        "#if __VERSION__ == 100\nfloat round(float x) {{ return cos(x); }}\n#endif\n{wave}\n{main}"
    );
    assert_eq!(project(&[("a.frag", &own)]).calls(Cos), ["a.frag:2"]);
    let hidden = project(&[("a.frag", "#ifdef A\nvoid main() {}\n#endif")]).error();
    assert!(hidden.to_string().contains("`defines`"), "{hidden}");
}

#[test]
fn a_main_image_gets_the_inputs_that_it_uses() {
    let text = "void mainImage(out vec4 color, in vec2 at) {
        color = texture(iChannel1, at / iResolution.xy) * sin(iTime);\n}";
    let project = project(&[("toy.glsl", text)]);
    assert_eq!(lantern_source::entry_points(&project.request).unwrap(), ["main"]);
    assert_eq!(project.calls(Sin), ["toy.glsl:2"]);
    assert_eq!(bindings(&project.load()), ["", "iChannel1", "iChannel1_sampler"]);
}

#[test]
fn the_stage_follows_from_the_name_or_the_text() {
    let vertex = "attribute vec3 position; varying vec2 uv; void main() { uv = position.xy; gl_Position = vec4(position, 1); }";
    let compute = "#version 430\nlayout(local_size_x = 8) in; layout(std430) writeonly buffer Out { float values[]; };
        void main() { values[gl_GlobalInvocationID.x] = 1.0; }";
    for (name, text, stage) in [
        ("a.vert", vertex, ShaderStage::Vertex),
        ("a.glsl", vertex, ShaderStage::Vertex),
        ("a.comp", compute, ShaderStage::Compute),
        ("a.glsl", compute, ShaderStage::Compute),
    ] {
        assert_eq!(project(&[(name, text)]).load().module.entry_points[0].stage, stage);
    }
}

#[test]
fn includes_and_defines_are_followed() {
    let main = "#include \"lib/wave.glsl\"\n#include <lib/wave.glsl>\n#ifdef OTHER\n#include \"missing.glsl\"\n#endif
        void main() { gl_FragColor = vec4(wave(gl_FragCoord.x)); }";
    let wave = "#pragma once\nfloat wave(float x) {\n#if FAST\nreturn sin(x);\n#else\nreturn cos(x);\n#endif\n}";
    let project = || project(&[("a.frag", main), ("lib/wave.glsl", wave)]);
    assert_eq!(project().define("FAST", "true").calls(Sin), ["lib/wave.glsl:4"]);
    assert_eq!(project().calls(Cos), ["lib/wave.glsl:6"]);
    let complaint = project().define("OTHER", "1").complaint();
    assert!(
        complaint.starts_with("a.frag:4: ") && complaint.contains("missing.glsl"),
        "{complaint}"
    );
}

#[test]
fn a_plain_function_takes_its_parameters_by_value() {
    let text =
        "float gain = 2.0;\nfloat f(float x, out vec2 more) { more = vec2(x); return gain * x; }";
    let shader = project(&[("a.glsl", text)]).entry("f").load();
    let function = &shader.module.functions[shader.function("f").unwrap()];
    let is_pointer = |it: &naga::FunctionArgument| {
        matches!(shader.module.types[it.ty].inner, TypeInner::Pointer { .. })
    };
    assert_eq!(function.arguments.iter().map(is_pointer).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn an_unknown_name_is_an_error_only_where_it_is_reached() {
    let text = "float idle() {\n return gone;\n}\nvoid main() { gl_FragColor = vec4(sin(gl_FragCoord.x)); }";
    assert_eq!(project(&[("a.frag", text)]).calls(Sin), ["a.frag:4"]);
    let complaint = project(&[("a.frag", text)]).entry("idle").complaint();
    assert!(complaint.starts_with("a.frag:2: `gone`: undeclared identifier"), "{complaint}");
}

#[test]
fn lines_do_not_drift_with_inputs_and_parameters() {
    let text = "varying float a, b, c, d, e;
        float f(float a, float b, float c, float d, float e) {
            float x = sin(a);
            x = cos(x);
            return pow(x, b + c + d + e);
        }
        void main() { gl_FragColor = vec4(f(a, b, c, d, e)); }";
    let project = project(&[("a.frag", text)]);
    assert_eq!(
        [Sin, Cos, Pow].map(|it| project.calls(it)),
        [["a.frag:3"], ["a.frag:4"], ["a.frag:5"]]
    );
}

#[test]
fn a_shader_may_define_the_old_words_itself() {
    let body = "varying lowp vec2 uv; uniform sampler2D image;
        void main() { gl_FragColor = texture2D(image, uv); }";
    let modern = "#if __VERSION__ >= 300\n#define varying in\n#define texture2D texture
        layout(location = 0) out vec4 own;\n#define gl_FragColor own\n#endif
        #ifndef GL_ES\n#define lowp\n#endif";
    for version in ["100", "120", "300 es", "330"] {
        let text = format!("#version {version}\n{modern}\n{body}");
        let shader = project(&[("a.frag", &text)]).load();
        let result = shader.module.entry_points[0].function.result.as_ref().unwrap();
        assert!(
            matches!(result.binding, Some(naga::Binding::Location { location: 0, .. })),
            "{version}"
        );
    }
}

#[test]
fn es_100_has_the_macros_of_its_extensions() {
    let text = "#extension GL_OES_EGL_image_external : require\nuniform samplerExternalOES camera;
        #if defined(GL_OES_standard_derivatives) && GL_EXT_shader_texture_lod
        void main() { gl_FragColor = sin(texture2D(camera, gl_FragCoord.xy)); }\n#endif";
    assert_eq!(project(&[("a.frag", text)]).calls(Sin), ["a.frag:4"]);
}

#[test]
fn pragma_once_counts_only_an_include_that_is_on() {
    let main = "#ifdef EARLY\n#include \"wave.glsl\"\n#endif\n#include \"wave.glsl\"
        void main() { gl_FragColor = vec4(wave(gl_FragCoord.x)); }";
    let wave = "#pragma once\nfloat wave(float x) { return sin(x); }";
    for early in ["true", "false"] {
        let project = project(&[("a.frag", main), ("wave.glsl", wave)]).define("EARLY", early);
        assert_eq!(project.calls(Sin), ["wave.glsl:2"]);
    }
}

#[test]
fn an_unknown_name_in_a_constant_is_an_error_only_if_that_is_used() {
    let project = |used| {
        let text = format!(
            "const float A = GONE;\nconst float B[2] = float[](A, 1.0);\nconst float C = 1.0, D = 2.0;
            void main() {{ gl_FragColor = vec4({used}); }}"
        );
        project(&[("a.frag", &text)])
    };
    project("D").load();
    assert!(project("B[0]").complaint().starts_with("a.frag:1: `GONE`"));
}

#[test]
fn a_sampler_in_a_struct_is_an_input_of_its_own() {
    let text = "#version 330\nstruct Maps { sampler2D color, bumps; };
        struct Material { Maps maps; float gloss; samplerCube sky; };
        struct Light { sampler2D shadow; vec3 color; };
        uniform Material material; uniform Light lights[2]; out vec4 color;
        float gloss(Material of) { return of.gloss; }
        void main() {
            color = texture(material.maps.color, lights[0].color.xy) * gloss(material);
            color *= texture(lights[1].shadow, vec2(0.5));
        }";
    let found = bindings(&project(&[("a.frag", text)]).load());
    for name in ["material_maps_color", "material_maps_color_sampler", "lights_shadow"] {
        assert!(found.iter().any(|it| it == name), "{found:?}");
    }
}

#[test]
fn what_is_not_supported_is_named() {
    for (declarations, value, words) in [
        ("uniform double a;", "vec4(a)", "a `double`"),
        ("buffer B { float a[]; } b[2];", "vec4(b[1].a[0])", "an array of buffers"),
        ("layout(r32ui) uniform uimage2D a;", "vec4(imageAtomicAdd(a, ivec2(0), 1u))", "an atomic"),
        ("uniform usampler2D a;", "vec4(texture(a, vec2(0)))", "texture of integers"),
        ("", "vec4(gl_HelperInvocation)", "`HelperInvocation`"),
        ("uniform, int a = 1;", "vec4(0)", "syntax error"),
        ("", "gl_TexCoord[0]", "fixed pipeline"),
        ("in float a[1000];", "vec4(a[0])", "locations"),
        (
            "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p.xyy); }",
            "vec4(0); mainImage(c, vec2(0))",
            "samplerCube iChannel0",
        ),
    ] {
        let text =
            format!("#version 450\n{declarations}\nout vec4 c; void main() {{ c = {value}; }}");
        let error = project(&[("a.frag", &text)]).error();
        assert!(error.message.contains(words), "{error}");
    }
}
