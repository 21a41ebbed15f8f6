//! WGSL from a user's preprocessor.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use lantern_gpu::{OwnTerm, Term};
use lantern_terms::{Error, Part, Request, Sources, link};

use crate::linking::assert_blames;
use crate::support::request;

const SOURCE: &str = "fn twice(x: f32) -> f32 { return FACTOR * x; }";

/// Runs in a folder that holds `SOURCE` under an awkward name, and a shell as `tool`.
fn link_output(arguments: &[&str]) -> Result<OwnTerm, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a b;$HOME*.wgsl"), SOURCE).unwrap();
    symlink("/bin/sh", folder.path().join("tool")).unwrap();
    let arguments = arguments.iter().map(ToString::to_string).collect();
    let sources = Sources::Command { arguments, folder: folder.path().into() };
    link(&Request { sources, ..request(Term::Distribution, &[], "twice(alpha)") })
}

#[test]
fn it_runs_in_the_folder_and_no_shell_reads_its_arguments() {
    assert!(
        link_output(&["sed", "s/FACTOR/2.5/", "a b;$HOME*.wgsl"]).unwrap().wgsl.contains("2.5f")
    );
}

#[test]
fn a_relative_program_is_found_in_the_folder_and_reads_no_input() {
    assert!(
        link_output(&["./tool", "-c", "cat; sed s/FACTOR/3.5/ *.wgsl"])
            .unwrap()
            .wgsl
            .contains("3.5f")
    );
}

#[test]
fn an_error_in_its_output_quotes_the_line() {
    let error = link_output(&["cat", "a b;$HOME*.wgsl"]).unwrap_err().to_string();
    assert!(error.contains("the output of `cat`:1:34") && error.contains(SOURCE), "{error}");
}

#[test]
fn a_failure_says_why() {
    assert_blames(
        link_output(&["sh", "-c", "echo no such include >&2; exit 3"]),
        Part::Sources,
        "no such include",
    );
    assert_blames(link_output(&["./absent"]), Part::Sources, "cannot run `./absent`");
    assert_blames(link_output(&[]), Part::Sources, "empty");
    assert_blames(link_output(&["yes"]), Part::Sources, "4 MiB");
}
