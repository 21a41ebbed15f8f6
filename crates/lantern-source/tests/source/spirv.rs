use std::fs;

use lantern_source::{Error, File, Request, Shader};
use naga::MathFunction::Pow;

use crate::{bindings, calls};

const PLAIN: &[u8] = include_bytes!("fixtures/rim.spv");
const WITH_LINES: &[u8] = include_bytes!("fixtures/rim-lines.spv");

fn load(bytes: &[u8]) -> Result<Shader, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rim.spv");
    fs::write(&path, bytes).unwrap();
    lantern_source::load(&Request { files: vec![File::read(&path)?], ..Request::default() })
}

#[test]
fn debug_information_gives_the_line_and_its_text() {
    let shader = load(WITH_LINES).unwrap();
    assert_eq!(calls(&shader, Pow)[0].to_string(), "rim.frag:8:5");
    assert_eq!(shader.files()[1].text(), include_str!("fixtures/rim.frag"));
    assert_eq!(bindings(&shader), ["albedo", "albedo_sampler"]);
}

#[test]
fn without_it_the_function_is_named() {
    let location = calls(&load(PLAIN).unwrap(), Pow)[0].to_string();
    assert!(location.ends_with("rim.spv, in `rim`"), "{location}");
}

#[test]
fn every_cut_is_refused() {
    for length in 0..PLAIN.len() {
        assert!(load(&PLAIN[..length]).expect_err("it loads").is_bad_input);
    }
}
