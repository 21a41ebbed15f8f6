//! naga_oil's directives, against the `naga_oil` crate.

use std::path::Path;

use naga_oil::compose::{
    ComposableModuleDescriptor, Composer, NagaModuleDescriptor, ShaderDefValue,
};
use oil_naga::back::wgsl::{WriterFlags, write_string};
use oil_naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::{Project, Value, random, root};

const MODULES: [(&str, &str); 9] = [
    (
        "both.wgsl",
        "#define_import_path both\n#import a\n#import twice\noverride fn a::v() -> u32 { return a::v() + twice::k; }\nconst k = 0u;",
    ),
    (
        "twice.wgsl",
        "#define_import_path twice\n#import a::v\noverride fn v() -> u32 { return v() * 2u; }\nconst k = 1u;",
    ),
    (
        "plus.wgsl",
        "#define_import_path plus\noverride fn a::v() -> u32 { return a::v() + 5u; }\nconst k = 0u;",
    ),
    (
        "one.wgsl",
        "#define_import_path a\nfn f() -> u32 { return 1u; }\nfn g() -> u32 { return f() + v(); }\nconst k = 100u;\nvirtual fn v() -> u32 { return 7u; }",
    ),
    (
        "two.wgsl",
        "/*\n#define_import_path c\n*/\n# define_import_path a::b // c\nfn f() -> u32 { return 2u; }\nconst k = 200u;",
    ),
    (
        "x/three.wgsl",
        "#define_import_path c\nconst k = 300u;\nconst c = 5u;\nfn min(x: u32, y: u32) -> u32 { return x + y; }",
    ),
    (
        "set.wgsl",
        "#define_import_path set_up\nfn f() -> u32 {\n#ifdef A\nreturn #{N}u;\n#else\nreturn 50u;\n#endif\n}",
    ),
    (
        "constants.wgsl",
        "#define_import_path constants\nconst N = 1000u;\nstruct Pair { x: u32, y: u32 }\nvar<private> count: u32 = 7u;",
    ),
    ("util/hash.wgsl", "fn f() -> u32 { return 4u; }"),
];

fn link(project: &Project, _: &Path) -> Result<String, String> {
    // A case says `false` of a flag that its engine leaves out.
    let is_flag =
        |name| project.files.iter().any(|(_, text)| text.contains(&format!("def {name}")));
    let shader_defs = project.defines.iter().filter_map(|(&name, &value)| {
        let value = match value {
            Value::Bool(false) if is_flag(name) => return None,
            Value::Bool(flag) => ShaderDefValue::Bool(flag),
            Value::Int(number) => ShaderDefValue::Int(number),
            Value::Uint(number) => ShaderDefValue::UInt(number),
        };
        Some((name.into(), value))
    });
    let mut composer = Composer::non_validating();
    for (file_path, source) in project.files[1..].iter().rev() {
        // As Bevy does, a module with no name of its own goes by its path.
        let as_name = (!source.contains("define_import_path")).then(|| format!("{file_path:?}"));
        let module =
            ComposableModuleDescriptor { source, file_path, as_name, ..Default::default() };
        composer.add_composable_module(module).map_err(|error| format!("{:?}", error.inner))?;
    }
    let (source, shader_defs) = (&project.files[0].1, shader_defs.collect());
    let module = composer
        .make_naga_module(NagaModuleDescriptor { source, shader_defs, ..Default::default() })
        .map_err(|error| format!("{:?}", error.inner))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(&module).map_err(|error| format!("{error:?}"))?;
    Ok(write_string(&module, &info, WriterFlags::EXPLICIT_TYPES).unwrap())
}

fn variants(header: &str, body: &str) -> Vec<Project> {
    Project::variants(("main.wgsl", &root(header, body)), &MODULES)
}

fn agree(rows: &[(&str, &str)]) {
    for project in rows.iter().flat_map(|(header, body)| variants(header, body)) {
        project.agrees_with(link);
    }
}

/// A body whose answer is the number of the branch that is taken.
fn branches(directives: &[&str]) -> String {
    let arms = directives.iter().zip(1..).map(|(line, number)| format!("{line}\nn = {number}u;\n"));
    format!("var n = 0u;\n{}#endif\nreturn n;", arms.collect::<String>())
}

#[test]
fn every_form_of_import() {
    agree(&[
        ("#import a::f", "return f();"),
        ("#import a::f;", "return f();"),
        ("  #  import a::f as g", "return g();"),
        ("#import a::{f as g, g as f}", "return f() * 100u + g();"),
        ("#import a::{\n f, // k,\n b::{k, f as g},\n}", "return f() + g() * 10u + k;"),
        ("#import a::f, c::k", "return f() + k;"),
        ("#import a f, k", "return f() + k;"),
        ("#import a", "return a::f() + a::b::k;"),
        ("#import a::b", "return b::f();"),
        ("#import a as c\n#import c as a", "return c::k * 2u + a::k;"),
        ("#import c::c", "return c;"),
        ("", "return a::b::f() + c::k;"),
        ("#import missing::f", "return 1u;"),
        ("#import \"util/hash.wgsl\"::f", "return f();"),
        ("#import \"util/hash.wgsl\" as a", "return a::f();"),
        ("", "return \"util/hash.wgsl\"::f();"),
        ("#import constants::{Pair, count}", "count++; return Pair(1u, 2u).y + count;"),
        ("#import constants", "return constants::N + #{N}u;"),
        ("#ifdef A\n#import a::k\n#else\n#import c::k\n#endif", "return k;"),
    ]);
}

#[test]
fn names_hide_each_other() {
    agree(&[
        ("#import a\nfn f() -> u32 { return 50u; }", "return f() + a::g();"),
        ("#import c", "return min(3u, 4u) + c::min(30u, 40u);"),
        ("#import c::min", "return min(3u, 4u);"),
        ("fn g() -> u32 { return min(3u, 4u); }\n#import c::min", "return g() + min(30u, 40u);"),
        ("const k = 1u;\nconst j = k;\n#import a::k", "return j + k;"),
        ("const j = c::k;\n#import a as c", "return j * 2u + c::k;"),
        ("#import a::k", "let before = k; let k = k + 1u; return before * 2u + k;"),
        ("#import a::k", "{ let k = 1u; } return k;"),
        ("#import a::k", "let k = 1u; return k + a::k;"),
        ("#import a::{k, k as j}", "let j = 1u; return k;"),
        ("#import a::{k, k as j}", "let j = 1u; { let k = 2u; return j * 10u + a::k; }"),
        ("#import a", "let k = 1u; return k + a::k;"),
        ("#import a::k\nfn g(k: u32) -> u32 { return k; }", "return g(1u) + k;"),
    ]);
}

#[test]
fn every_form_of_condition() {
    for directives in [
        &["#ifdef A"][..],
        &["#ifndef A", "#else"],
        &["  # ifdef A // B", "  # else // ifdef B"],
        &["#ifdef A", "#else ifdef B", "#else"],
        &["#ifdef A", "#else ifndef B", "#else if N == 3", "#else"],
        &["#ifdef N"],
        &["#ifdef A\n#ifdef B", "#else", "#endif\n#else\n#ifndef B", "#endif"],
        &["#if YES == true"],
        &["#if YES != true", "#else if NO == false"],
        &["#if NO < true"],
        &["#if I==-2"],
    ] {
        agree(&[("", &branches(directives))]);
    }
    for operator in ["==", "!=", "<", "<=", ">", ">="] {
        let tests = [("N", 2), ("N", 3), ("N", 4), ("I", -3), ("I", -2), ("I", 0)];
        let arms = tests.map(|(name, value)| {
            format!("n *= 2u;\n#if {name} {operator} {value}\nn++;\n#endif\n")
        });
        agree(&[("", &format!("var n = 0u;\n{}return n;", arms.concat()))]);
    }
}

#[test]
fn every_form_of_substitution() {
    agree(&[
        ("", "return #N + #{N} * 10u + # N * 100u + # {N} * 1000u;"),
        ("", "return u32(5 + #I) + select(10u, 20u, #YES) + select(100u, 200u, #{NO});"),
        ("const u = 9u;", "return #{N}u + 1#{N}#{N}u + u;"),
        ("fn tap#{N}x() -> u32 { return 1u; }", "return tap3x();"),
        ("const k = 1u; const k3x = 2u;", "return k#{N}x;"),
        ("const N = 9u;", "return N + #N;"),
        ("", "return 1u +\n#N\n;"),
    ]);
}

#[test]
fn a_comment_hides_a_directive() {
    agree(&[
        ("// #define A\n/* /* */\n#define B\n*/", &branches(&["#ifdef A", "#else ifdef B"])),
        ("", &branches(&["#ifndef A\n// #else\n/* #endif */", "/* so */ #else"])),
        ("/*\n#import a::k\n*/\n#import c::k", "return k; // #{N} a::k"),
        ("// \\\n#import c::k", "return k;"),
        ("const k = 1u;", "// \u{2028} let k = 2u;\nreturn\u{200e}k;"),
    ]);
}

#[test]
fn a_define_holds_in_the_whole_shader() {
    let flag = branches(&["#ifdef A", "#else"]);
    agree(&[
        ("#define A", &flag),
        ("#define A false", &flag),
        ("#define A 0", &flag),
        ("#define ON", &branches(&["#if ON == true"])),
        ("#define YES false", &branches(&["#if YES == false"])),
        ("#define N 5\n#define I -7", "return u32(#{N} * 10 + #{I});"),
        ("#define N 5\nconst N = #{N}u;\n#define N 006", "return N;"),
        ("#ifndef N\n#define N 5\n#endif", "return #{N}u;"),
        ("#import set_up\n#ifdef B\n#define A\n#endif", "return set_up::f();"),
        (
            "#import set_up\nfn g() -> u32 { return set_up::f(); }\n#define A\n#define N 8",
            "return g();",
        ),
        ("#import a", &format!("{flag}\n#define A")),
    ]);
}

#[test]
fn an_override_takes_every_call() {
    let own = "override fn a::v() -> u32 { return a::v() * 10u; }";
    agree(&[
        ("#import a", "return a::v();"),
        (own, "return a::g() * 1000u + a::v();"),
        ("#import a as m\noverride fn m::v() -> u32 { return 9u; }", "return m::g();"),
        ("#import a::v\noverride fn v() -> u32 { return v() + 1u; }", "return v();"),
        (&format!("#ifdef A\n{own}\n#endif"), "return a::g();"),
        ("#import plus", "return a::g();"),
        ("fn idle() -> u32 { return plus::k; }", "return a::g();"),
        ("", "return a::g() + plus::k + twice::k;"),
        ("", "return a::g() + twice::k + plus::k;"),
        (own, "return a::g() + plus::k + both::k + twice::k;"),
    ]);
}

/// naga_oil gives these a meaning, but not the one that they seem to have.
#[test]
fn what_it_would_misread_is_refused() {
    for (header, body, complaint) in [
        ("#define N 1.5", "return u32(#{N} * 2);".into(), "would misread this value"),
        ("#import a", branches(&["#if N == 3 && I == 0"]), "would take this branch"),
        ("#import a", branches(&["#if N == 0 || I == -2"]), "would skip this branch"),
        ("#import a", branches(&["#if N == 0", "#elif N == 3"]), "would skip this branch"),
        ("#import a", branches(&["#if N == 0", "#elseif N == 1"]), "would take this branch"),
        ("#import a", branches(&["#if N == 0", "#else if !YES"]), "would take this branch"),
    ] {
        let [theirs, ours] = variants(header, &body)[0].answers(link);
        assert!(theirs.is_ok(), "{body}: {theirs:?}");
        assert!(ours.as_ref().is_err_and(|it| it.contains(complaint)), "{body}: {ours:?}");
    }
}

#[test]
fn random_projects() {
    random::hold(random::Dialect::Oil, link);
}
