//! Source from a file, or from a user's preprocessor.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use lantern_source::{Error, File, Request, load};

const SOURCE: &str = "fn twice(x: f32) -> f32 { return FACTOR * x; }";

/// Runs in a folder that holds `SOURCE` under an awkward name, and a shell as `tool`.
fn output(arguments: &[&str]) -> Result<File, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a b;$HOME*.wgsl"), SOURCE).unwrap();
    symlink("/bin/sh", folder.path().join("tool")).unwrap();
    File::from_command(&Vec::from_iter(arguments.iter().map(ToString::to_string)), folder.path())
}

#[track_caller]
fn assert_refused(file: Result<File, Error>, words: &str) {
    let error = file.unwrap_err();
    assert!(error.is_bad_input && error.message.contains(words), "{error}");
}

#[test]
fn it_runs_in_the_folder_and_no_shell_reads_its_arguments() {
    assert!(output(&["sed", "s/FACTOR/2.5/", "a b;$HOME*.wgsl"]).unwrap().text().contains("2.5"));
}

#[test]
fn a_relative_program_is_found_in_the_folder_and_reads_no_input() {
    assert!(
        output(&["./tool", "-c", "cat; sed s/FACTOR/3.5/ *.wgsl"]).unwrap().text().contains("3.5")
    );
}

#[test]
fn an_error_in_its_output_quotes_the_line() {
    let files = vec![output(&["cat", "a b;$HOME*.wgsl"]).unwrap()];
    let error = load(&Request { files, entry: Some("twice".into()), ..Request::default() })
        .unwrap_err()
        .to_string();
    assert!(error.contains("the output of `cat`:1:34") && error.contains(SOURCE), "{error}");
}

#[test]
fn line_markers_in_its_output_lead_back_to_the_source() {
    lantern_source::fetch_glslang(|line| eprintln!("{line}")).unwrap();
    let glsl = "#version 330\nvoid main() {\n# 39 \"lighting.inc\" 1\n\nFACTOR; }";
    let wgsl = |marker| format!("fn main() {{\n{marker} 39 \"lighting.inc\"\n\n_ = FACTOR; }}");
    for text in [glsl.into(), wgsl("#"), wgsl("#line")] {
        let files = vec![output(&["printf", "%s", &text]).unwrap()];
        let request = Request { files, entry: Some("main".into()), ..Request::default() };
        let error = load(&request).unwrap_err().to_string();
        assert!(error.contains("lighting.inc:40:") && error.contains("FACTOR; }"), "{error}");
    }
}

#[test]
fn line_0_is_shown_as_the_first() {
    let files =
        vec![output(&["printf", "%s", "#line 0 \"a.inc\"\nfn main() { _ = FACTOR; }"]).unwrap()];
    let error =
        load(&Request { files, entry: Some("main".into()), ..Request::default() }).unwrap_err();
    assert!(error.to_string().contains("a.inc:1:"), "{error}");
}

#[test]
fn a_failure_says_why() {
    assert_refused(output(&["sh", "-c", "echo no such include >&2; exit 3"]), "no such include");
    assert_refused(output(&["./absent"]), "cannot run `./absent`");
    assert_refused(output(&[]), "empty");
    assert_refused(output(&["yes"]), "4 MiB");
}

#[test]
fn a_file_that_cannot_be_used_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("wide.wgsl"), b"\xff\xfe/\0/\0").unwrap();
    fs::File::create(path("huge.wgsl")).unwrap().set_len(1 << 32).unwrap();
    for (name, words) in
        [("absent.wgsl", "absent.wgsl"), ("wide.wgsl", "UTF-16"), ("huge.wgsl", "4 MiB")]
    {
        assert_refused(File::read(&path(name)), words);
    }
}
