//! WESL, against the `wesl` crate.

use std::path::Path;

use wesl::{CompileOptions, ModulePath, Wesl};

use crate::{ENTRY, Project, Value, random, root};

const MODULES: [(&str, &str); 9] = [
    ("a.wesl", "fn f() -> u32 { return 1u; } fn g() -> u32 { return f() + 10u; } const k = 100u;"),
    ("a/b.wesl", "fn f() -> u32 { return 2u; } fn up() -> u32 { return super::k + super::c::k; }"),
    ("a/c.wgsl", "const k = 200u;"),
    ("a/b/c.wesl", "fn f() -> u32 { return super::super::k + super::f() + package::c::k; }"),
    ("c.wesl", "const k = 300u; const a = 5u; fn min(x: u32, y: u32) -> u32 { return x + y; }"),
    (
        "types.wesl",
        "struct Pair { x: u32, k: u32 } alias Row = array<u32, n>; const n = 4; var<private> v = 7u;",
    ),
    ("outer.wesl", "@publish import package::a::{f, b::f as deep};"),
    ("ring.wesl", "fn f() -> u32 { return package::main::own; }"),
    ("constants.wesl", "const N = 1000;"),
];

fn link(project: &Project, folder: &Path) -> Result<String, String> {
    let mut compiler = Wesl::new(folder);
    // Its own check takes a call of `a::f` within an `f` for a cycle. naga checks the result.
    compiler.set_options(CompileOptions { validate: false, ..CompileOptions::default() });
    compiler.keep_declarations(vec![ENTRY.into()]);
    for (name, value) in &project.defines {
        match *value {
            Value::Bool(flag) => compiler.set_feature(name, flag).add_constant(name, flag.into()),
            Value::Int(number) => compiler.add_constant(name, i64::from(number).into()),
            Value::Uint(number) => compiler.add_constant(name, i64::from(number).into()),
        };
    }
    let path = project.files[0].0.trim_end_matches(".wesl").replace('/', "::");
    let path: ModulePath = format!("package::{path}").parse().unwrap();
    compiler.compile(&path).map(|linked| linked.to_string()).map_err(|error| error.to_string())
}

fn agree(rows: &[(&str, &str)]) {
    for (header, body) in rows {
        for project in Project::variants(("main.wesl", &root(header, body)), &MODULES) {
            project.agrees_with(link);
        }
    }
}

#[test]
fn every_form_of_import() {
    agree(&[
        ("import package::a::f;", "return f();"),
        ("import package::a::f as g;", "return g();"),
        ("import package::a::{f as g, g as f};", "return f() * 100u + g();"),
        ("import package::{a::{f, b::{f as g}}, c::k,};", "return f() + g() * 10u + k;"),
        ("import package::a;", "return a::f() + a::b::f() * 10u + a::c::k;"),
        ("import package::a::c;", "return c::k;"),
        ("import package::a as c; import package::c as a;", "return c::k * 2u + a::k;"),
        ("import package::a::b::c::f;", "return f();"),
        ("import super::a::b::up;", "return up();"),
        ("import super::{a, c::k};", "return a::k * 2u + k;"),
        ("", "return package::a::g() + super::c::k;"),
        ("import package::outer::{f, deep};", "return f() + deep() * 10u;"),
        ("const own = 9u;", "return package::ring::f();"),
        ("import package::missing::f;", "return 1u;"),
        ("import package::types::{Pair, Row, v};", "v++; return Pair(1u, 2u).k + Row()[3] + v;"),
        ("import package::types::v;", "v++; package::types::v *= 2u; return v;"),
        ("", "var row: array<package::types::Pair, package::types::n>; return row[3].x;"),
        ("import package /* :: c */ :: a\n:: k;", "return k;"),
    ]);
}

#[test]
fn the_engine_gives_constants() {
    agree(&[
        ("", "return constants::N;"),
        ("", "return u32(7-constants::I);"),
        ("", "return select(1u, 2u, constants::YES) + select(10u, 20u, constants::NO);"),
        ("import constants::{N as I, I as N};", "return u32(I * 10 + N);"),
        ("const N = 50u;", "return N + constants::N + package::constants::N;"),
    ]);
}

#[test]
fn names_hide_each_other() {
    agree(&[
        ("fn f() -> u32 { return 50u; }", "return f() + package::a::g();"),
        ("import package::a::k;", "let before = k; let k = k + 1u; return before * 2u + k;"),
        ("import package::a::k;", "{ let k = 1u; } return k;"),
        ("import package::a::k;", "let k = 1u; return k + package::a::k;"),
        ("import package::a::k; fn g(k: u32) -> u32 { return k; }", "return g(1u) + k;"),
        (
            "import package::a::k;",
            "var n = 0u; for (var k = 0u; k < 3u; k++) { n += k; } return n + k;",
        ),
        (
            "import package::a::k;",
            "var n = 0u; loop { let k = 2u; continuing { n += k; break if n > 4u; } } return n + k;",
        ),
        (
            "import package::a::k;",
            "switch 100u { case k: { let k = 1u; return k; } default: { return 2u; } }",
        ),
        ("import package::a::k; struct S { k: u32 }", "return S(1u).k + k;"),
        ("import package::a;", "let a = 1u; return a + a::k;"),
        ("import package::c::a;", "return a + package::a::k;"),
        ("import package::c::min;", "return min(3u, 4u);"),
        ("import package::c;", "return min(3u, 4u) + c::min(30u, 40u);"),
    ]);
}

/// The crate leaves the root's names as they are, so one of them may hide WGSL's own everywhere.
#[test]
fn a_builtin_that_the_root_would_take_over_is_refused() {
    let module = [("a.wesl", "fn f() -> u32 {\nreturn min(1u, 2u); }")];
    let project = |body| {
        let main = root("fn min(x: u32, y: u32) -> u32 { return 40u; }", body);
        Project::variants(("main.wesl", &main), &module).remove(0)
    };
    project("return package::a::f();").agrees_with(link);
    let [theirs, ours] = project("return package::a::f() + min(1u, 2u);").answers(link);
    assert_eq!(theirs, Ok(80));
    assert!(ours.as_ref().is_err_and(|it| it.contains("a.wesl:2:8")), "{ours:?}");
}

#[test]
fn every_form_of_condition() {
    let conditions = ["A", "!A", "!!A", "A && B", "A || !B", "!(A && B)", "(A || B) && !(A && B)"];
    for condition in conditions.into_iter().chain(["true", "false", "A || false", "A,"]) {
        agree(&[("", &format!("@if({condition}) return 1u; @else return 2u;"))]);
    }
}

#[test]
fn a_condition_on_every_kind_of_node() {
    agree(&[
        (
            "@if(A) import package::a::k; @elif(B) import package::c::k; @else import package::a::c::k;",
            "return k;",
        ),
        ("@if(A) import package::{a::{k}}; @if(!A) import package::c::{k};", "return k;"),
        ("@if(A) const k = 1u; @elif(B) const k = 2u; @else var<private> k = 3u;", "return k;"),
        (
            "@if(A) @must_use fn f() -> u32 { return 1u; } @must_use @else fn f() -> u32 { return 2u; }",
            "return f();",
        ),
        ("@if(A) alias T = u32; @else alias T = bool;", "return u32(T(2));"),
        (
            "@if(A) struct S { x: u32, y: u32 } @else struct S { y: u32, x: u32 }",
            "return S(1u, 2u).x;",
        ),
        ("@if(A) const_assert A1 == 1; const A1 = 1;", "@if(false) const_assert 1 > 2; return 1u;"),
        ("@if(A) fn min(x: u32, y: u32) -> u32 { return 9u; }", "return min(1u, 2u);"),
        ("struct S { @if(A) x: u32, y: u32, @if(!A) x: u32 }", "return S(1u, 2u).x;"),
        ("fn f(@if(A) x: u32, y: u32, @if(!A) x: u32) -> u32 { return x; }", "return f(1u, 2u);"),
        ("const k = 1u;", "@if(A) let k = 2u; @elif(B) var k = 3u; return k;"),
        ("", "var n = 1u; @if(A) n++; @else n--; @if(B) n += 4u; @else _ = n; return n;"),
        ("", "var n = 1u; let p = &n; @if(A) *p = 2u; @else *p = 3u; return n;"),
        ("", "var n = 1u; @if(A) { n += 2u; @if(B) { n *= 3u; } } @else { n += 5u; } return n;"),
        (
            "",
            "var n = 1u; @if(A) if n > 1u { n = 2u; } else if n < 1u { n = 3u; } else { n = 4u; } return n;",
        ),
        ("", "var n = 1u; @if(A) for (; n < 3u; n++) {} @elif(B) while n < 5u { n++; } return n;"),
        ("", "var n = 1u; @if(A) loop { n++; @if(B) break; if n > 4u { break; } } return n;"),
        (
            "",
            "var n = 0u; loop { if n > 9u { break; } n++; @if(A) continuing { n *= 3u; @if(B) break if n > 2u; } } return n;",
        ),
        ("", "var n = 0u; for (var i = 0u; i < 3u; i++) { @if(A) continue; n += i; } return n;"),
        (
            "",
            "@if(B) switch 1u { @if(A) case 1u, 2u: { return 1u; } @else case 1u { return 2u; } default {} } return 3u;",
        ),
    ]);
}

#[test]
fn a_template_list_ends_where_wgsl_says() {
    for ty in [
        "array<u32, 1 << 2>",
        "array<u32, (8 >> 1)>",
        "array<vec2<u32>, select(1, 2, k < 3)>",
        "array<u32, select(1, 2, k > 3)>",
        "array<u32, select(1, 2, k >= 3)>",
        "array<u32, select(1, 2, k <= 3)>",
        "array<array<u32, k << 1>, 2>",
    ] {
        let members = format!("@if(A) x: {ty}, y: u32, @if(!A) x: {ty}");
        let header =
            format!("const k = 2; struct S {{ {members} }} fn f({members}) -> u32 {{ return y; }}");
        let body = format!(
            "@if(A) return S({ty}(), 1u).y + f({ty}(), 2u); @else return S(4u, {ty}()).y + f(8u, {ty}());"
        );
        agree(&[(&header, &body)]);
    }
}

#[test]
fn random_projects() {
    random::hold(random::Dialect::Wesl, link);
}
