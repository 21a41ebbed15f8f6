//! Unpacks Debian packages into Lantern's cache folder, without root.
//!
//! This is a part of Lantern's set-up, and is not meant for use on its own.

mod apt;
mod cache;
mod libraries;

use std::io;
use std::process::{Command, Output};

pub use apt::Apt;
pub use cache::{Staging, cache_folder};
pub use libraries::{Fetcher, LIBRARIES};

/// Runs a program to its end, in the locale whose messages can be parsed.
fn output(command: &mut Command) -> io::Result<Output> {
    command.env("LC_ALL", "C").output().map_err(|error| {
        let program = command.get_program().display();
        io::Error::new(error.kind(), format!("cannot run {program}: {error}"))
    })
}

/// The standard output of a program that must succeed; its own complaint if it does not.
fn run(command: &mut Command) -> io::Result<String> {
    let Output { status, stdout, stderr } = output(command)?;
    if status.success() {
        return Ok(String::from_utf8_lossy(&stdout).into_owned());
    }
    let program = command.get_program().display();
    // apt lists unmet dependencies on its standard output.
    let complaint = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
    Err(io::Error::other(format!("{program} failed ({status}):\n{}", complaint.trim())))
}
