//! No case that loads panics, whatever its numbers.

use std::cell::Cell;
use std::fs;

use lantern_core::{Picture, Pixel};
use lantern_image::Scope;
use lantern_parity::internal::{
    CaseFile, CaseJudge, Observer, Settings, Spot, Submission, open, read_picture,
};
use lantern_report::Verdict;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const CASES: u32 = 300;

const UNIT: &[&str] = &["0", "0.00002", "0.045", "0.5", "0.99999", "1"];
const LARGE: &[&str] = &["0", "0.00002", "0.3", "1", "2", "255", "32767"];
const ANY: &[&str] = &["-32767", "-1", "-0.00002", "0", "0.00002", "0.3", "1", "1", "7", "32767"];
const SMALL: &[&str] = &["-60", "-1", "-0.5", "0", "0.00002", "0.3", "1", "7"];
const SIDE: &[&str] = &["1", "2", "3", "8", "17"];

type Text = BoxedStrategy<String>;

fn one_of(values: &'static [&'static str]) -> Text {
    select(values).prop_map(str::to_owned).boxed()
}

fn name(names: &'static str) -> Text {
    select(Vec::from_iter(names.split(' '))).prop_map(|name| format!("'{name}'")).boxed()
}

fn list(items: Vec<Text>) -> Text {
    items.prop_map(|items| format!("[{}]", items.join(", "))).boxed()
}

fn numbers(count: usize, values: &'static [&'static str]) -> Text {
    list(vec![one_of(values); count])
}

/// A key that is always there.
fn key(key: &'static str, value: Text) -> Text {
    value.prop_map(move |value| format!("{key} = {value}")).boxed()
}

fn maybe(name: &'static str, value: Text) -> Text {
    prop_oneof![Just(String::new()), key(name, value)].boxed()
}

fn joined(entries: Vec<Text>, separator: &'static str) -> Text {
    let join = move |mut entries: Vec<String>| {
        entries.retain(|entry| !entry.is_empty());
        entries.join(separator)
    };
    entries.prop_map(join).boxed()
}

fn table(entries: Vec<Text>) -> Text {
    joined(entries, ", ").prop_map(|entries| format!("{{ {entries} }}")).boxed()
}

fn map(mut entries: Vec<Text>) -> Text {
    entries.extend([
        key("pattern", name("checker noise coordinates terrain card")),
        key("size", numbers(2, SIDE)),
        key("color_space", name("linear linear linear srgb")),
        maybe("filter", name("nearest bilinear nearest-mip bilinear-mip nearest-mip-blend")),
        maybe("wrap", name("clamp mirror")),
        maybe("lod", one_of(ANY)),
    ]);
    table(entries)
}

fn geometry() -> Text {
    let position = numbers(2, &["-32767", "-5", "0", "0.5", "0.53", "9", "20", "32767"]);
    let w = one_of(&["0.001", "0.5", "4", "32767"]);
    let vertex =
        table(vec![key("position", position), maybe("w", w), key("uv", numbers(2, SMALL))]);
    let triangles = one_of(&["[[0, 1, 2], [2, 1, 3], [3, 3, 0]]", "[[2, 1, 0]]", "[]"]);
    let mesh = vec![
        key("shape", name("mesh")),
        key("vertices", list(vec![vertex; 4])),
        key("triangles", triangles),
        maybe("interpolation", name("affine")),
    ];
    table(vec![
        prop_oneof![key("shape", name("screen sphere")), joined(mesh, ", ")].boxed(),
        maybe("uv_scale", numbers(2, SMALL)),
        maybe("uv_offset", numbers(2, SMALL)),
        maybe("tangent", numbers(3, SMALL)),
        maybe("bitangent", numbers(3, SMALL)),
        maybe("normal", numbers(3, SMALL)),
    ])
}

fn case() -> Text {
    let light = table(vec![
        key("direction", prop_oneof![numbers(3, ANY), numbers(3, UNIT)].boxed()),
        maybe("color", numbers(3, LARGE)),
        maybe("intensity", one_of(LARGE)),
    ]);
    let material = table(vec![
        maybe("base_color", numbers(3, UNIT)),
        maybe("metallic", one_of(UNIT)),
        maybe("roughness", one_of(LARGE)),
        maybe("emissive", numbers(3, LARGE)),
        maybe("visibility", name("separable")),
    ]);
    let scale = maybe("scale", one_of(&["-100", "0", "0.00002", "100"]));
    let entries = vec![
        key("pass", name("filter normal-map pbr pbr")),
        key("size", numbers(2, SIDE)),
        key("arithmetic", name("precise precise classic")),
        maybe("exposure", one_of(LARGE)),
        key("geometry", geometry()),
        key("texture", map(Vec::new())),
        key("normal_map", map(vec![scale, maybe("green", name("down"))])),
        maybe("base_color_map", map(Vec::new())),
        maybe("metallic_roughness_map", map(Vec::new())),
        key("material", material),
        key("light", list(vec![light; 2])),
        maybe("tolerance", table(vec![key("profile", name("conformant"))])),
    ];
    joined(entries, "\n")
}

#[test]
fn a_case_that_loads_is_drawn_explained_and_judged() {
    let (folder, settings, passed) =
        (tempfile::tempdir().unwrap(), Settings::default(), Cell::new(0));
    let path = folder.path().join("extreme.toml");
    let config = Config {
        cases: CASES,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&case(), |case| {
        fs::write(&path, case).unwrap();
        let file = CaseFile::new(&path);
        let png = path.with_extension("png");
        let (observer, scope) = (Observer::default(), Scope::default());
        let opened = open(&file, &settings, &observer).unwrap();
        let Ok(_) = opened.render(None, &png) else { return Ok(()) };
        let reference = read_picture(&png).unwrap();
        let size = reference.size();
        let spot = Spot::Pixel(Pixel { x: size.width / 2, y: size.height / 2 });
        opened.explain(&spot, false, None).unwrap();

        let judge = |picture: &Picture| {
            CaseJudge::new(&file, &settings, &observer).check(
                Submission::Picture(picture),
                &scope,
                None,
            )
        };
        let own = judge(&reference);
        let says = |words| own.message.as_ref().is_some_and(|message| message.contains(words));
        // Its own picture is right, but the case may be too vague to tell.
        if says("proves nothing") || says("could not be judged") && own.worst.is_none() {
            return Ok(());
        }
        prop_assert_eq!(own.verdict, Verdict::Pass, "{:?}", own.message);
        let ghost = Picture::from_fn(size, |pixel| reference[pixel].map(|code| code ^ 0x80));
        prop_assert_eq!(judge(&ghost).verdict, Verdict::Fail);
        passed.set(passed.get() + 1);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(passed.get() > CASES / 4, "only {} cases were judged", passed.get());
}
