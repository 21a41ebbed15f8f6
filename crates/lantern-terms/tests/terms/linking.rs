//! What linking keeps, and what it says about bad input.

use std::fs;

use lantern_gpu::{OwnTerm, Term};
use lantern_terms::{LinkError, Part};

use crate::support::{Call, fixture};

/// Links a distribution from files named 0.wgsl, 1.wgsl and so on.
fn link_texts(prelude: &str, texts: &[&str], call: &str) -> Result<OwnTerm, LinkError> {
    let folder = tempfile::tempdir().unwrap();
    let files: Vec<_> =
        (0..texts.len()).map(|at| folder.path().join(format!("{at}.wgsl"))).collect();
    files.iter().zip(texts).for_each(|(file, text)| fs::write(file, text).unwrap());
    let mut call = Call::new(Term::Distribution, &files, call);
    call.source.prelude = prelude.into();
    call.link().map(|linked| linked.own)
}

#[track_caller]
fn assert_blames(result: Result<OwnTerm, LinkError>, blamed: Part, words: &str) {
    let is_right = matches!(&result, Err(LinkError::Case { part, message }) if *part == blamed && message.contains(words));
    assert!(is_right, "{result:?}");
}

#[track_caller]
fn assert_quotes(result: Result<OwnTerm, LinkError>, words: &[&str]) {
    let Err(LinkError::Source(error)) = &result else { panic!("{result:?}") };
    let text = &error.to_string();
    assert!(words.iter().all(|words| text.contains(words)), "{text}");
}

#[test]
fn only_what_the_call_needs_is_kept() {
    let call = "distribution_term(n, h, alpha)";
    let wgsl = Call::new(Term::Distribution, &[fixture("engine.wgsl")], call).own().wgsl;
    for gone in ["@", "enable", "override", "f16", "struct", "fresnel"] {
        assert!(!wgsl.contains(gone), "{gone} in {wgsl}");
    }
}

#[test]
fn a_byte_order_mark_and_line_endings_change_nothing() {
    let clean = fs::read_to_string(fixture("engine.wgsl")).unwrap();
    let saved = format!("\u{feff}{}// no newline", clean.replace('\n', "\r\n"));
    let call = "visibility(n_dot_v, n_dot_l, alpha)";
    assert_eq!(link_texts("", &[&clean], call).unwrap(), link_texts("", &[&saved], call).unwrap());
    let broken = "\u{feff}const A = 1.0;\r\nconst É = 2.0; const B = missing;\r\n";
    assert_quotes(link_texts("", &[broken], "B"), &["0.wgsl:2:26", "missing"]);
}

#[test]
fn directives_may_stand_in_any_file() {
    let first = "diagnostic(off, derivative_uniformity);\nenable subgroups;\nconst A = 1.0;";
    let second = "// Notes.\nenable\n  f16, clip_distances;\nrequires unrestricted_pointer_parameters;\n\
        diagnostic(warning, derivative_uniformity);\nfn half(x: f32) -> f32 { return f32(f16(x)); }";
    let wgsl = |call| link_texts("const B = 2.0;", &[first, second], call).unwrap().wgsl;
    assert!(wgsl("half(alpha)").starts_with("enable f16;"));
    assert!(!wgsl("A * B * alpha").contains("enable"));
}

#[test]
fn an_error_points_at_its_file_line_and_column() {
    let good = "enable f16;\nconst A = 1.0;\n";
    let syntax = "enable f16;\nfn f() -> f32 {\n    return 1.0 +;\n}\n";
    assert_quotes(link_texts("const P = 1;\n\n", &[good, syntax], "A"), &["1.wgsl:3:17", "1.0 +;"]);
    let types = "fn f(v: vec3f, w: vec2f) -> f32 {\n    return (v + w).x;\n}\n";
    assert_quotes(link_texts("", &[types, good], "f(n, n.xy)"), &["0.wgsl:2:13"]);
    assert_quotes(link_texts("", &["\nfn f() {\n", "fn g() {}"], "1.0"), &["0.wgsl:2:8"]);
    assert_quotes(link_texts("", &[good, good], "A"), &["0.wgsl:2:7", "1.wgsl:2:7"]);
}

#[test]
fn an_error_in_the_case_names_its_key() {
    let source = &["fn f(x: f32) -> f32 { return x; }"];
    assert_blames(link_texts("const P = missing;", source, "P"), Part::Prelude, "missing");
    assert_blames(link_texts("fn open() {", source, "1.0"), Part::Prelude, "expected");
    assert_blames(link_texts("", source, "f(f0)"), Part::Call, "n_dot_v, n_dot_l");
    assert_blames(link_texts("", source, "f(alpha"), Part::Call, "expected");
    assert_blames(link_texts("", source, "f(n)"), Part::Call, "vec3<f32>`, at `n`");
    assert_blames(link_texts("", source, " // none"), Part::Call, "empty");
    assert_blames(
        link_texts("", source, "n * alpha"),
        Part::Call,
        "gives vec3<f32>, but it should give f32",
    );
}

#[test]
fn what_only_the_engine_has_is_refused_with_advice() {
    let engine = |call| {
        Call::new(Term::Distribution, &[fixture("engine.wgsl")], call).link().map(|it| it.own)
    };
    assert_quotes(
        engine("scene.exposure"),
        &["engine.wgsl:", "binding `scene`", "var<private> scene"],
    );
    assert_quotes(engine("f32(textureNumLevels(sky))"), &["binding `sky`", "as arguments"]);
    assert_quotes(engine("f32(has_map(1u))"), &["engine.wgsl:9:", "override `MAPS`", "const MAPS"]);
    assert_quotes(engine("f32(atomicLoad(&tile_bins[0]))"), &["variable `tile_bins`"]);
}

#[test]
fn no_cut_off_source_panics() {
    let whole = fs::read_to_string(fixture("engine.wgsl")).unwrap();
    for end in (0..whole.len() / 2).step_by(37).filter(|&end| whole.is_char_boundary(end)) {
        assert!(link_texts("", &[&whole[..end]], "fogged(n, v).x").is_err());
    }
}

#[test]
fn the_prelude_replaces_an_immediate() {
    let source = "var<immediate> gain: f32; fn scaled(x: f32) -> f32 { return x * gain; }";
    let own = link_texts("var<private> gain = 2.0;", &[source], "scaled(alpha)").unwrap();
    assert!(!own.wgsl.contains("immediate"));
}

#[test]
fn what_the_call_never_reaches_may_be_unresolved() {
    let source = "var<uniform> sky: Sky; fn idle() -> f32 { return gone(); } fn f(x: f32) -> f32 { return 7.5 * x; }";
    assert!(link_texts("", &[source], "f(alpha)").unwrap().wgsl.contains("7.5f"));
}

#[test]
fn a_function_may_have_the_name_of_a_value_in_scope() {
    let source = "fn alpha(x: f32) -> f32 { return 7.5 * x; }";
    assert!(link_texts("", &[source], "alpha(alpha)").unwrap().wgsl.contains("7.5f"));
}

#[test]
fn defines_choose_a_branch_in_either_language() {
    lantern_source::fetch_glslang(|line| eprintln!("{line}")).unwrap();
    let body = "{\n#ifdef CHEAP\nreturn 7.5 * x;\n#else\nreturn 2.5 * x;\n#endif\n}";
    for (name, head) in [("f.wgsl", "fn f(x: f32) -> f32"), ("f.glsl", "float f(float x)")] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(name);
        fs::write(&file, format!("{head} {body}")).unwrap();
        let mut call = Call::new(Term::Distribution, &[file], "f(alpha)");
        assert!(call.own().wgsl.contains("2.5f"));
        call.source.defines.insert("CHEAP".into(), "true".into());
        assert!(call.own().wgsl.contains("7.5f"));
    }
}
