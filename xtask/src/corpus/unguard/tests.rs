//! The text before and after each kind of edit.

use super::functions::{functions, of_entry};
use super::guard::{Guard, Kind};
use super::tokens::Tokens;

const WGSL: &str = "fn main() -> @location(0) f32 {";
const GLSL: &str = "void main() {";

fn guards(tokens: &Tokens) -> Vec<Guard> {
    functions(tokens).iter().flat_map(|function| Guard::all(tokens, &function.body)).collect()
}

/// Each edit of a function's body.
fn edits(header: &str, body: &str) -> Vec<(Kind, String)> {
    let text = format!("{header}{body}}}");
    let tokens = Tokens::new(&text);
    let edit = |guard: &Guard| {
        let edited = guard.removed(&tokens);
        assert_eq!(edited.lines().count(), text.lines().count());
        (guard.kind, edited[header.len()..edited.len() - 1].to_owned())
    };
    guards(&tokens).iter().map(edit).collect()
}

#[track_caller]
fn assert_edits(kind: Kind, rows: &[(&str, &str, &str)]) {
    for &(header, before, after) in rows {
        assert_eq!(edits(header, before), [(kind, after.to_owned())], "{before}");
    }
}

#[test]
fn a_max_with_a_constant_becomes_its_value() {
    assert_edits(
        Kind::Max,
        &[
            (WGSL, "let d = max(dot(N, L), 0.0);", "let d = dot(N, L);"),
            (WGSL, "let d = a / max(vec3<f32>(1e-6), b - c);", "let d = a / (b - c);"),
            (WGSL, "let d = max(\n  x, // why\n  u.eps,\n);", "let d = x\n\n\n;"),
            (GLSL, "float d = 1. / max(N, FLT_MIN);", "float d = 1. / N;"),
        ],
    );
}

#[test]
fn a_min_with_a_limit_becomes_its_value() {
    assert_edits(
        Kind::Min,
        &[
            (WGSL, "let v = a[min(i, arrayLength(&a) - 1u)];", "let v = a[i];"),
            (WGSL, "let e = min(start + size, u.count);", "let e = (start + size);"),
            (GLSL, "float e = exp(min(80.0, x));", "float e = exp(x);"),
        ],
    );
}

#[test]
fn a_clamp_becomes_its_value() {
    assert_edits(
        Kind::Clamp,
        &[
            (WGSL, "let s = saturate(1.0 - x) * y;", "let s = (1.0 - x) * y;"),
            (GLSL, "float a = acos(clamp(v.x, -1., 1.));", "float a = acos(v.x);"),
        ],
    );
}

#[test]
fn an_epsilon_is_dropped() {
    assert_edits(
        Kind::Epsilon,
        &[
            (WGSL, "let r = sqrt(m + u.eps);", "let r = sqrt(m );"),
            (WGSL, "let r = a / (b + vec2<f32>(1e-6f));", "let r = a / (b );"),
            (GLSL, "float r = a / (b+.0001);", "float r = a / (b);"),
            (GLSL, "float r = log(EPSILON + b);", "float r = log( b);"),
        ],
    );
}

#[test]
fn a_check_lets_the_protected_code_run() {
    assert_edits(
        Kind::Bounds,
        &[
            (WGSL, "if (i >= n) { return; } a[i] = 0;", "if (false) { return; } a[i] = 0;"),
            (
                WGSL,
                "if any(p >= s) { return; } textureStore(t, p, c);",
                "if false { return; } textureStore(t, p, c);",
            ),
            (WGSL, "if (i < n) && (j >= 0) { a[i] = 0; }", "if true { a[i] = 0; }"),
            (WGSL, "let r = select(0.0, 1.0 / s, s > 0.0);", "let r = select(0.0, 1.0 / s, true);"),
            (GLSL, "if (i >= n ||\n j >= m) return; a[i] = 0;", "if (false\n) return; a[i] = 0;"),
            (
                GLSL,
                "for (;;) { if (i >= n) continue; a[i] = 0; }",
                "for (;;) { if (false) continue; a[i] = 0; }",
            ),
            (GLSL, "if (w > EPS) c = c / (2. * w);", "if (true) c = c / (2. * w);"),
            (GLSL, "if (w != 0.0) c /= w;", "if (true) c /= w;"),
            (GLSL, "r = (s == 0.0) ? 0.0 : 1.0 / s;", "r = (false) ? 0.0 : 1.0 / s;"),
        ],
    );
}

#[test]
fn a_barrier_is_removed() {
    assert_edits(
        Kind::Barrier,
        &[
            (WGSL, "a = 1; workgroupBarrier(); b = a;", "a = 1; {} b = a;"),
            (GLSL, "if (c) barrier(); b = a;", "if (c) {} b = a;"),
        ],
    );
}

#[test]
fn what_is_no_guard_is_left() {
    for body in [
        "// max(x, 0.0)\n /* barrier(); */",
        "\n#define F(x) max(x, 0.0)\n",
        "m = max(m, a[i]); n = min(a, b); k = max(A_SIZE, 1u);",
        "x = y + steps; x = y + 1e-4 * z; x = y + 0.5;",
        "if (x < 0.5) { a[i] = x; } if (i == 0u) { a[i] = 1; }",
        "if (mode == 0) { x = y / 2.0; } else { x = y / f32(n); }",
        "if (i < n && u.is_on) { a[i] = 1; }",
        "loop { if (i >= n) { break; } a[i] = 1; }",
        "@if(A < B) { a[A] = 1; }",
    ] {
        assert_eq!(edits(WGSL, body), [], "{body}");
    }
}

#[test]
fn a_check_and_a_barrier_protect_other_lines() {
    let text =
        "void main() {\nif (i >= n) return;\na[i] = 0;\nbarrier();\nb = 1;\nbarrier();\nc = 1;\n}";
    let tokens = Tokens::new(text);
    let protected = guards(&tokens).into_iter().map(|it| tokens.lines(&it.protected.unwrap()));
    assert_eq!(protected.collect::<Vec<_>>(), [[3, 8], [1, 5], [4, 8]]);
}

#[test]
fn an_entry_has_only_the_functions_that_it_calls() {
    let wgsl = "fn a() { b(); } fn b() { if c() { } } fn c() { } fn other() { d(); } fn d() { }";
    let glsl = "void d(); void c() { } void b() { c(); } void other() { } void a() { b(); }";
    for text in [wgsl, glsl] {
        let reached = of_entry(text, "a", "");
        assert_eq!(
            ["a", "b", "c", "d", "other"].map(|it| reached.contains(it)),
            [true, true, true, false, false]
        );
    }
}
