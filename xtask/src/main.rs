//! Development commands: `cargo xtask COMMAND`. They build and set up; `lantern` does the work.

mod browser;
mod corpus;
mod install_check;
mod page_tools;
mod workspace;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{self, Command};

use anyhow::Result;

use browser::BROWSERS;
use install_check::Effort;
use workspace::{build_for_tests, build_release, cargo, exit_code};

const USAGE: &str = "\
usage: cargo xtask COMMAND [ARGS]

  parity [ARGS]    get the software adapters, then `lantern run ARGS` in the tests' build
  test [ARGS]      get the adapters, two browsers and their npm driver, then run every test
  browsers         get the browsers, and print the variables that name them to the tests
  bench [ARGS]     get the adapters, then run the benchmarks
  corpus [ARGS]    judge the shaders of published packages; ARGS are these, packages, and
                   then `run` options:
                     --resume         go on from where a run stopped
                     --unguard        remove one guard at a time, and count those reported
                     --edits N        how many guards to remove [default: 360]
                     --seed N         for the draw of the guards [default: 0]
                     --manifest FILE  these packages, in place of xtask/corpus.toml
                     --lantern FILE   this binary, in place of building one
  lantern [ARGS]   run a release build of `lantern`
  install-check    install from git and from the packaged crates, and try each as a new user;
                   --quick builds without the optimiser, and runs only a few built-in cases";

// The exit codes of `lantern`, where 1 is kept for a wrong picture.
const BAD_INPUT: i32 = 2;
const COULD_NOT_RUN: i32 = 3;

fn main() {
    let mut arguments = env::args_os().skip(1);
    let command = arguments.next().unwrap_or_default();
    let arguments: Vec<OsString> = arguments.collect();
    let code = run(&command.to_string_lossy(), &arguments).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        COULD_NOT_RUN
    });
    process::exit(code);
}

fn run(command: &str, arguments: &[OsString]) -> Result<i32> {
    match command {
        "parity" => exit_code(Command::new(set_up(build_for_tests()?)?).arg("run").args(arguments)),
        "test" => test(arguments),
        "browsers" => {
            for browser in BROWSERS {
                println!("{}={}", browser.variable, browser.provide()?.display());
            }
            Ok(0)
        }
        "bench" => {
            set_up(build_release()?)?;
            let bench = ["bench", "--workspace", "--bench", "ratios", "--"];
            exit_code(cargo().args(bench).args(arguments))
        }
        "corpus" => corpus::run(arguments),
        "lantern" => exit_code(Command::new(build_release()?).args(arguments)),
        "install-check" if arguments.is_empty() => install_check::run(Effort::Full).map(|()| 0),
        "install-check" if arguments == ["--quick"] => {
            install_check::run(Effort::Quick).map(|()| 0)
        }
        "help" | "--help" | "-h" => {
            println!("{USAGE}");
            Ok(0)
        }
        _ => {
            eprintln!("{USAGE}");
            Ok(BAD_INPUT)
        }
    }
}

/// Has `lantern` fetch the software adapters, and gives its path back.
fn set_up(lantern: PathBuf) -> Result<PathBuf> {
    if !Command::new(&lantern).arg("setup").stdout(std::io::stderr()).status()?.success() {
        eprintln!("warning: set-up is incomplete; going on with the adapters that are there");
    }
    Ok(lantern)
}

fn test(arguments: &[OsString]) -> Result<i32> {
    set_up(build_for_tests()?)?;
    if let Err(error) = page_tools::install() {
        eprintln!("warning: {error:#}");
    }
    let mut test = cargo();
    for browser in BROWSERS {
        match browser.provide() {
            Ok(program) => _ = test.env(browser.variable, program),
            Err(error) => eprintln!("warning: {error:#}"),
        }
    }
    exit_code(test.args(["test", "--workspace"]).args(arguments))
}
