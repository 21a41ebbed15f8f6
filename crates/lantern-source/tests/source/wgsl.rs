use naga::MathFunction::{Cos, Pow, Sin};

use crate::{Project, bindings};

const CURVE: &str = "// A curve.\nfn curve(x: f32) -> f32 {\n    return pow(x, 2.5);\n}\n";

#[test]
fn every_form_of_import_leads_to_the_imported_line() {
    let named = format!("#define_import_path engine::tone {CURVE}");
    for (header, call, file, text) in [
        ("import package::tone::curve;", "curve", "tone.wesl", CURVE),
        ("import super::util::tone::{curve as bend};", "bend", "util/tone.wgsl", CURVE),
        ("", "package::tone::curve", "tone.wgsl", CURVE),
        ("#import engine::tone::curve", "curve", "deep/any.wgsl", &named),
        ("#import engine::{\n tone,\n}", "tone::curve", "deep/any.wgsl", &named),
        ("#import \"util/tone.wgsl\"::curve", "curve", "util/tone.wgsl", CURVE),
        ("#include \"util/tone.wgsl\"", "curve", "util/tone.wgsl", CURVE),
    ] {
        let main = format!("{header}\nfn shade(x: f32) -> f32 {{ return {call}(x); }}");
        let project = Project::new(&[("main.wesl", &main), (file, text)]).entry("shade");
        assert_eq!(project.calls(Pow), [format!("{file}:3")], "{header}");
    }
}

#[test]
fn two_modules_may_declare_one_name() {
    let main = "fn wave(x: f32) -> f32 { return sin(x) + package::other::wave(x); }";
    let other = "\nfn wave(x: f32) -> f32 { return cos(x); }";
    let project = Project::new(&[("main.wesl", main), ("other.wesl", other)]).entry("wave");
    assert_eq!([project.calls(Sin), project.calls(Cos)], [["main.wesl:1"], ["other.wesl:2"]]);
    let shader = project.load();
    let asked = shader.module.functions.get_span(shader.function("wave").unwrap());
    assert_eq!(project.short(&shader.locate(asked).unwrap()), "main.wesl:1");
}

#[test]
fn defines_choose_between_branches() {
    for text in [
        "fn f(x: f32) -> f32 {\n#ifdef FAST\nreturn sin(x);\n#else\nreturn cos(x);\n#endif\n}",
        "fn f(x: f32) -> f32 {\n#if FAST == true && 2 > 1\nreturn sin(x);\n#else\nreturn cos(x);\n#endif\n}",
        "fn f(x: f32) -> f32 {\n@if(FAST)\nreturn sin(x);\n@else\nreturn cos(x);\n}",
    ] {
        let project = || Project::new(&[("a.wgsl", text)]).entry("f");
        assert_eq!(project().define("FAST", "true").calls(Sin), ["a.wgsl:3"]);
        assert_eq!(project().define("FAST", "false").calls(Cos), ["a.wgsl:5"]);
        assert_eq!(project().calls(Sin), [""; 0]);
    }
}

#[test]
fn a_placeholder_needs_a_value_only_where_it_is_reached() {
    let text =
        "fn idle() -> f32 { return #{OTHER}; }\nfn f(x: f32) -> f32 { return pow(x, #{POWER}); }";
    let project = || Project::new(&[("a.wgsl", text)]).entry("f");
    assert_eq!(project().define("POWER", "2.0").calls(Pow), ["a.wgsl:2"]);
    assert!(project().complaint().starts_with("a.wgsl:2: `POWER` has no value"));
}

#[test]
fn what_is_never_reached_may_be_unresolved_and_bindings_are_given() {
    let text = "#import missing::thing\nvar<uniform> gain: f32;\n@group(#{GROUP}) @binding(0) var<uniform> bias: f32;
        fn idle() -> f32 { return thing() + nothing; }
        @fragment fn main() -> @location(0) vec4f { return vec4f(gain + bias); }";
    let project = Project::new(&[("a.wgsl", text)]);
    assert_eq!(bindings(&project.load()), ["bias", "gain"]);
    assert_eq!(lantern_source::entry_points(&project.request).unwrap(), ["main"]);
    assert!(
        project.entry("idle").complaint().starts_with("a.wgsl:1: cannot find the module `missing`")
    );
}

#[test]
fn errors_point_into_the_file_that_has_them() {
    let main = "import package::b::g;\nfn f() -> f32 { return g(); }";
    for (other, wanted) in [
        (
            "\n\nfn g() -> f32 { return gone; }",
            "b.wesl:3: no definition in scope for identifier: `gone`",
        ),
        ("import package::a::g;", "leads back to itself"),
        ("fn h() {}", "a.wesl:1: `package::b` has no `g`"),
        ("\n#ifdef X\n", "b.wesl:2: this has no `#endif`"),
    ] {
        let complaint = Project::new(&[("a.wesl", main), ("b.wesl", other)]).entry("f").complaint();
        assert!(complaint.contains(wanted), "{complaint}");
    }
}

#[test]
fn no_cut_of_a_shader_panics() {
    let text = "#import a::{b, c as d}\n#define N 2\nenable f16;\nstruct S { @if(X) a: f32, b: array<f32, N> }
        @group(0) @binding(#{N}) var<storage> s: S; /* é */
        @fragment fn main() -> @location(0) vec4f { for (var i = 0; i < N; i++) {} return vec4f(s.b[0]); }";
    let loads = |text: &str| {
        let request = lantern_source::Request {
            files: vec![lantern_source::File::new("a.wgsl", text)],
            ..Default::default()
        };
        lantern_source::load(&request).is_ok()
    };
    assert!(loads(text));
    for (at, _) in text.char_indices() {
        assert!(!loads(&text[..at]), "{}", &text[..at]);
        loads(&text[at..]);
    }
}

#[test]
fn a_vertex_attribute_needs_no_location() {
    let text = "struct Vertex { at: vec3f, @location(0) size: f32, layer: u32 }
        @vertex fn main(it: Vertex) -> @builtin(position) vec4f { return vec4f(it.at, sin(it.size)); }";
    assert_eq!(Project::new(&[("a.wgsl", text)]).calls(Sin), ["a.wgsl:2"]);
}

#[test]
fn an_assertion_holds_in_every_module_that_is_read() {
    let main = "const_assert unknown > 1;\nfn f() -> i32 { return package::sizes::N; }";
    let project = |n| {
        let sizes = format!("const N = {n}; const LEAST = 4;\nconst_assert N >= LEAST;");
        Project::new(&[("main.wesl", main), ("sizes.wesl", &sizes)]).entry("f")
    };
    project(4).load();
    assert_eq!(project(3).complaint(), "sizes.wesl:2: `const_assert` failure");
}

#[test]
fn a_condition_that_expands_without_end_is_an_error() {
    let project = Project::new(&[("a.wgsl", "#define A B\n#define B A\n#if A\n#endif")]);
    assert!(project.complaint().starts_with("a.wgsl:3: cannot read this condition"));
}

/// Fails unless `x` is `value`, and no other, at the end of `body`.
fn assert_x(header: &str, body: &str, defines: &[(&str, &str)], value: i32) {
    let project = |value| {
        let text = format!("{header}\nfn f() {{\n{body}\nconst_assert x == {value};\n}}");
        let project = Project::new(&[("a.wgsl", &text)]).entry("f");
        defines.iter().fold(project, |project, (name, value)| project.define(name, value))
    };
    project(value).load();
    assert!(project(value + 1).complaint().ends_with("`const_assert` failure"), "{header}");
}

#[test]
fn a_macro_may_be_any_piece_of_syntax() {
    for (header, body, value) in [
        ("#define BEFORE <", "const x = select(5, 9, 1 BEFORE 2);", 9),
        ("#define FIXED const", "FIXED x = 2;", 2),
        ("#define FIELD y", "const x = vec2(1, 2).FIELD;", 2),
        ("#define NAME x", "const NAME = 3;", 3),
        ("#define BOTH const y = 2; const x = y * y;", "BOTH", 4),
        ("#define GLOBAL const x = 5;\nGLOBAL", "", 5),
        ("#define MEMBERS a: i32, b: i32\nstruct S { MEMBERS }", "const x = S(1, 2).b;", 2),
        ("#define ENTRY @compute @workgroup_size(1)\nENTRY fn g() {}", "const x = 1;", 1),
        ("#define INLINE\nINLINE\nfn g() {}", "const x = i32(INLINE);", 1),
        ("#define abs 2 * abs", "const x = abs(-4);", 8),
        ("#define LESS -\n#define N -1", "const x = 5 LESS-2-N;", 8),
        ("#define SUM 1 + 2", "const x = SUM * 3;", 7),
        ("#define SUM 1 + 2", "const x = constants::SUM * 3;", 9),
    ] {
        assert_x(header, body, &[], value);
    }
    assert_x("", "const x = 6 OP 2;", &[("OP", ">>")], 1);
    assert_x("#define HALF / 2", "const x = N;", &[("N", "(6 HALF)")], 3);
    assert_x("const N = 1;", "const x = N;", &[("N", "2 + 2")], 1);
}

#[test]
fn a_macro_that_expands_without_end_is_an_error() {
    let doublings: String = (0..40).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
    let project = Project::new(&[("a.wgsl", &(doublings + "M0"))]);
    assert_eq!(project.complaint(), "a.wgsl:41: this define expands without end");
}

#[test]
fn a_define_is_cs_unless_the_file_is_naga_oils() {
    let guarded = "#ifndef N\n#define N 1\n#endif";
    let flag = "#if N == 1\nconst x = 1;\n#else\nconst x = 2;\n#endif";
    for (more, body, value) in [
        ("", flag, 2),
        ("#import other", flag, 1),
        ("#import other\n#undef M", flag, 2),
        ("#import other", "const x = N;", 2),
        ("#import other\n#define SCALE 1.5", flag, 2),
    ] {
        assert_x(&format!("{more}\n{guarded}"), body, &[("N", "2")], value);
    }
    assert_x("#define OFF false", "#ifdef OFF\nconst x = 1;\n#endif", &[], 1);
}

/// As in the `wesl` crate since 0.4.2, which needs a newer compiler than the witness may.
#[test]
fn a_block_under_a_condition_is_no_scope() {
    for (body, value) in [
        ("@if(true) { const x = 2; } @else { const x = 3; }", 2),
        ("@if(true) { @if(false) {} @else { const x = 3; } }", 3),
        ("@if(true) { { const x = 2; } }", 1),
        ("{ @if(true) { const x = 2; } }", 1),
        // That crate refuses these, and its older versions keep the braces.
        ("const x = 4; @if(true) { const x = 2; }", 4),
        ("@if(true) { const x = 2; } @if(true) { const x = 3; }", 1),
    ] {
        assert_x("@if(true) { const x = 1; }", body, &[], value);
    }
    let text = "fn f(x: f32) -> f32 { @if(true) { let x = 1; } return sin(x); }";
    assert_eq!(Project::new(&[("a.wesl", text)]).entry("f").calls(Sin), ["a.wesl:1"]);
}

#[test]
fn a_visibility_changes_nothing() {
    let main = "import package::b::curve; private fn f(x: f32) -> f32 { return curve(x); }";
    let b = "@if(false) public fn curve() {}\npublic import package::c::curve;";
    let c = CURVE.replace("fn ", "@must_use public fn ");
    let project = Project::new(&[("a.wesl", main), ("b.wesl", b), ("c.wesl", &c)]).entry("f");
    assert_eq!(project.calls(Pow), ["c.wesl:3"]);
}

#[test]
fn an_override_keeps_its_line_and_needs_a_function() {
    let tone = format!("#define_import_path tone {CURVE}");
    let project = |name| {
        let main = format!(
            "#import tone::curve\noverride fn tone::{name}(x: f32) -> f32 {{\nreturn sin(curve(x)); }}"
        );
        Project::new(&[("a.wgsl", &main), ("b.wgsl", &tone)]).entry("curve")
    };
    assert_eq!([Sin, Pow].map(|it| project("curve").calls(it)), [["a.wgsl:3"], ["b.wgsl:3"]]);
    assert!(project("bend").complaint().starts_with("a.wgsl:2: `tone` has no `bend`"));
}

#[test]
fn a_pointer_is_followed_beside_template_lists_and_comparisons() {
    let text = "var<workgroup> bins: array<array<f32, 1 << 2>, 2>;
        fn read(row: ptr<workgroup, array<f32, 1 << 2>>, at: array<u32, 2>, is_on: bool) -> f32 {
            return select(0.0, sin(row[at[1]]), is_on);
        }
        fn f(i: u32) -> f32 { return read(&bins[i], array<u32, 2>(i, i >> 1), i < 2); }";
    assert_eq!(Project::new(&[("a.wgsl", text)]).entry("f").calls(Sin), ["a.wgsl:3"]);
}
