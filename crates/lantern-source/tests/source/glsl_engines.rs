//! GLSL as engines write it.

use lantern_source::File;
use naga::MathFunction::{Cos, Round, Sin};
use naga::{Expression, ScalarKind};

use crate::glsl::project;
use crate::{Project, bindings};

fn fragment(version: &str, declarations: &str, value: &str) -> Project {
    let main = format!("void main() {{ gl_FragColor = vec4({value}); }}");
    project(&[("a.frag", &format!("#version {version}\nvarying vec4 v;\n{declarations}\n{main}"))])
}

fn linked(files: &[(&str, &str)]) -> Project {
    let mut project = project(files);
    let read = |(name, _): &(&str, &str)| File::read(&project.folder.path().join(name)).unwrap();
    project.request.files = files.iter().map(read).collect();
    project
}

#[test]
fn a_name_that_only_later_versions_have_is_the_users() {
    for (version, declarations, value) in [
        (
            "100",
            "float f(float round, float sample) { return sin(round) + sample; }",
            "f(v.x, v.y)",
        ),
        ("100", "float round(vec2 x) { float a, flat = x.y; return sin(flat); }", "round(v.xy)"),
        (
            "100",
            "uniform sampler2D s; vec4 f() { vec2 texture = v.xy; return texture2D(s, texture); }",
            "sin(f())",
        ),
        (
            "120",
            "struct filter { float buffer; }; const bool VULKAN = true;",
            "sin(filter(v.x).buffer)",
        ),
        ("300 es", "float fma(float a, float b, float c) { return sin(a); }", "fma(v.x, v.y, v.z)"),
        ("330", "float round(float x, float by) { return sin(round(x / by)); }", "round(v.x, v.y)"),
        (
            "330",
            "uint f(float, uint[2]); uniform U { vec4 u; } buffer;",
            "sin(buffer.u.xyz), uint[](1u)[0]",
        ),
        (
            "450",
            "uniform sampler2D sampler; layout(shared) uniform U { vec4 u; };",
            "sin(texture(sampler, u.xy))",
        ),
    ] {
        assert_eq!(fragment(version, declarations, value).calls(Sin).len(), 1, "{declarations}");
    }
    let local = "float f() { float round = v.x; return round; }";
    assert_eq!(fragment("300 es", local, "round(f())").calls(Round).len(), 1);
}

#[test]
fn old_texture_functions_and_external_textures_load() {
    for (version, declarations, value) in [
        ("100", "uniform sampler2D s;", "texture2DProjGradEXT(s, v, v.xy, v.zw)"),
        ("110", "uniform sampler1D s;", "texture1DLod(s, v.x, 0.0)"),
        (
            "120",
            "#extension GL_EXT_gpu_shader4 : require\nuniform sampler2D s;",
            "texelFetch2D(s, ivec2(v), 0)",
        ),
        ("120", "uniform sampler2DShadow s;", "shadow2D(s, v.xyz).rgb, shadow2DProj(s, v).a"),
        (
            "100",
            "#extension GL_EXT_shadow_samplers : require\nuniform sampler2DShadow s;",
            "v.xyz, shadow2DEXT(s, v.xyz)",
        ),
        (
            "300 es",
            "#extension GL_OES_EGL_image_external_essl3 : require\nuniform samplerExternalOES s;",
            "texture(s, v.xy)",
        ),
        (
            "310 es",
            "#extension GL_EXT_YUV_target : require\nprecision lowp __samplerExternal2DY2YEXT;
            uniform __samplerExternal2DY2YEXT s;",
            "texture(s, v.xy)",
        ),
    ] {
        assert_eq!(bindings(&fragment(version, declarations, value).load()), ["s", "s_sampler"]);
    }
}

#[test]
fn opengls_builtin_variables_load() {
    assert_eq!(
        fragment("100", "", "sin(v.z * gl_DepthRange.diff + gl_DepthRange.near)").calls(Sin).len(),
        1
    );
    let text =
        "#version 330\nvoid main() { gl_Position = vec4(gl_VertexID, gl_InstanceID, 0, 1); }";
    let shader = project(&[("a.vs", text)]).load();
    let arguments = &shader.module.entry_points[0].function.arguments;
    let found: Vec<_> = arguments.iter().filter_map(|it| it.binding.clone()).collect();
    assert_eq!(
        found,
        [naga::BuiltIn::VertexIndex, naga::BuiltIn::InstanceIndex].map(naga::Binding::BuiltIn)
    );
}

#[test]
fn gl_frag_data_has_the_outputs_that_its_indices_reach() {
    let text = |body| format!("const int LAST = 2; uniform int n;\nvoid main() {{ {body} }}");
    for (body, wanted) in [
        ("gl_FragData[0] = vec4(1); gl_FragData[LAST - 1] = vec4(2);", vec![0, 1]),
        ("for (int i = 0; i <= LAST; ++i) gl_FragData[i] = vec4(i);", vec![0, 1, 2]),
    ] {
        let module = project(&[("a.frag", &text(body))]).load().module;
        let result = module.entry_points[0].function.result.as_ref().unwrap();
        let naga::TypeInner::Struct { members, .. } = &module.types[result.ty].inner else {
            panic!("{body}")
        };
        let locations = members.iter().filter_map(|it| match it.binding {
            Some(naga::Binding::Location { location, .. }) => Some(location),
            _ => None,
        });
        assert_eq!(locations.collect::<Vec<_>>(), wanted);
    }
    let complaint = project(&[("a.frag", &text("gl_FragData[n] = vec4(1);"))]).complaint();
    assert!(complaint.starts_with("a.frag:2: cannot tell which"), "{complaint}");
}

#[test]
fn a_builtin_takes_integers_as_the_version_does() {
    let is_float = |version, call| {
        let shader = fragment(version, "uniform int n;", &format!("{call} / 2")).load();

        let points = shader.module.entry_points.iter().map(|point| &point.function);
        let functions: Vec<_> =
            shader.module.functions.iter().map(|(_, it)| it).chain(points).collect();
        let is_half = |function: &&naga::Function| {
            function.expressions.iter().any(|(_, it)| match *it {
                Expression::Binary { op: naga::BinaryOperator::Divide, right, .. } => {
                    scalar_kind(&shader.module, &function.expressions[right]) == ScalarKind::Float
                }
                _ => false,
            })
        };
        functions.iter().any(is_half)
    };
    assert_eq!(["120", "130"].map(|it| is_float(it, "abs(n)")), [true, false]);
    assert_eq!(["330", "400"].map(|it| is_float(it, "clamp(n, 1u, 9u)")), [true, false]);
    assert!(!is_float("330", "max(uvec2(n), 1u).x"));
    let own = "const float K = max(1.0, 2.0); int max(int a, int b) { return int(cos(float(a))); }";
    assert_eq!(fragment("100", own, "max(v.xyz, K), max(int(v.w), 2)").calls(Cos), ["a.frag:3"]);
}

fn scalar_kind(module: &naga::Module, constant: &Expression) -> ScalarKind {
    match *constant {
        Expression::Literal(literal) => literal.scalar_kind(),
        Expression::Constant(it) => {
            module.types[module.constants[it].ty].inner.scalar_kind().unwrap()
        }
        _ => panic!("{constant:?}"),
    }
}

#[test]
fn a_shader_with_its_own_main_gets_only_the_inputs_that_it_lacks() {
    let text = "#version 450\nlayout(binding = 0) uniform U { float iTime; } ;\nvec2 unused, iResolution = vec2(8);
        #define iChannel0 image\nlayout(binding = 1) uniform sampler2D image; out vec4 color;
        void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iResolution) * iTime + texture(iChannel1, p); }
        void main() { mainImage(color, gl_FragCoord.xy); }";
    let found = bindings(&project(&[("a.frag", text)]).load());
    assert_eq!(found[1..], ["iChannel1", "iChannel1_sampler", "image", "image_sampler"]);
}

#[test]
fn a_struct_with_a_sampler_may_be_passed_or_defined_in_place() {
    let declarations = "uniform struct { sampler2D map; } alone;
        struct Layer { sampler2D map; float gain; }; struct Material { Layer top; };
        uniform Layer layer, other; uniform Material material;
        vec4 read(Layer, vec2);
        vec4 read(Layer layer, vec2 at) { return texture(layer.map, at) * layer.gain; }
        vec4 both(Material of) { return read(of.top, v.xy) + read(other, v.zw); }";
    let found = bindings(
        &fragment("330", declarations, "both(material) + texture(alone.map, v.xy)").load(),
    );
    for name in ["alone_map", "material_top_map", "other_map"] {
        assert!(found.iter().any(|it| it == name), "{found:?}");
    }
}

#[test]
fn units_are_linked_as_opengl_links_them() {
    let shared = "struct Light { vec3 color; }; uniform Light light; in vec2 uv; float total;
        uniform Block { float scale; }; float shade(float);";
    let library = format!(
        "#version 330\n#define WAVE sin\n{shared} uniform float gain = 2.0, taps[2]; const float K = 1.0;
        float shade(float x) {{ return WAVE(x * K * gain * scale + total + uv.x + taps[1]) * light.color.r; }}"
    );
    let main = |gain| {
        format!(
            "#version 400\n#define WAVE cos\n{shared} uniform {gain} gain; const vec4 K = vec4(2); out vec4 color;
            void main() {{ total = 1.0; color = WAVE(K * shade(uv.y)); }}"
        )
    };
    let project = linked(&[("main.frag", &main("float")), ("library.frag", &library)]);
    assert_eq!([Sin, Cos].map(|it| project.calls(it)), [["library.frag:5"], ["main.frag:5"]]);
    assert_eq!(project.load().initialisers().map(|(name, _)| name).collect::<Vec<_>>(), ["gain"]);

    let clash = linked(&[("main.frag", &main("int")), ("library.frag", &library)]).complaint();
    assert_eq!(clash, "library.frag:4: two units declare `gain` differently");
    let alone = linked(&[("main.frag", &main("float"))]).complaint();
    assert!(alone.starts_with("main.frag:4: `shade` is called, but has no body"), "{alone}");
}

#[test]
fn files_without_a_version_share_the_macros_of_their_unit() {
    let files = [
        ("first.glsl", "#if __VERSION__ == 330\n#define WAVE sin\n#endif"),
        ("head.frag", "#version 330\nout vec4 color;"),
        ("body.glsl", "void main() { color = WAVE(gl_FragCoord); }"),
    ];
    assert_eq!(linked(&files).calls(Sin), ["body.glsl:1"]);
}

#[test]
fn what_is_never_reached_never_blocks() {
    for (unused, used) in [
        ("struct S { Gone x; }; uniform S s;", "s.x"),
        ("uniform Block { Gone member; };", "member"),
        ("float global = gone();", "global"),
        ("Gone make() { return Gone(); }", "make()"),
        ("float wave(float x, float y) { return gone; }", "wave(v.x, v.y)"),
        ("float wave(int x) { return gone; }", "wave(1)"),
        ("float wave(Gone x) { return 1.0; }", "wave(Gone(1))"),
    ] {
        let declarations = format!("{unused}\nfloat wave(float x) {{ return sin(x); }}");
        assert_eq!(fragment("330", &declarations, "wave(v.x)").calls(Sin), ["a.frag:4"]);
        let error = fragment("330", &declarations, &format!("wave(v.x) + {used}")).error();
        assert!(error.to_string().to_lowercase().contains("gone"), "{error}");
    }
}

#[test]
fn reading_an_atomic_counter_is_no_plain_load() {
    let text =
        "#version 430\nlayout(binding = 0) uniform atomic_uint count; buffer B { uint seen; };
        void main() { seen = atomicCounter(count); }";
    let module = project(&[("a.comp", text)]).load().module;
    let points = module.entry_points.iter().map(|point| &point.function);
    let mut bodies =
        module.functions.iter().map(|(_, it)| it).chain(points).flat_map(|it| &it.body);
    assert!(bodies.any(|it| matches!(it, naga::Statement::Atomic { .. })));
}

#[test]
fn atomic_counters_stay_apart_in_a_plain_function() {
    let text = "#version 430\nlayout(binding = 0) uniform atomic_uint a; layout(binding = 1) uniform atomic_uint b;
        uint f() { return atomicCounterIncrement(a) + atomicCounterIncrement(b); }";
    let module = project(&[("a.glsl", text)]).entry("f").load().module;
    let sizes = module
        .global_variables
        .iter()
        .map(|(_, it)| module.types[it.ty].inner.size(module.to_ctx()));
    assert_eq!(sizes.sum::<u32>(), 8);
}

#[test]
fn blocks_without_a_binding_stay_apart_in_a_plain_function() {
    let text = "#version 430\nlayout(binding = 0) buffer A { float x; } a; buffer B { float x; } b;
        buffer C { float x; } c; layout(binding = 0) uniform U { float x; } u; uniform float loose;
        float f() { return a.x + b.x + c.x + u.x + loose; }";
    assert_eq!(
        bindings(&project(&[("a.glsl", text)]).entry("f").load())[1..],
        ["a", "b", "c", "u"]
    );
}
