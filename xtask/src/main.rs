//! Development commands: `cargo xtask COMMAND`. They build and set up; `lantern` does the work.

mod chromium;
mod install_check;
mod workspace;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{self, Command};

use anyhow::Result;

use workspace::{build_lantern, cargo, exit_code};

const USAGE: &str = "\
usage: cargo xtask COMMAND [ARGS]

  parity [ARGS]    get the software adapters, then `lantern run ARGS`
  test [ARGS]      get the adapters and a browser, then run every test
  bench [ARGS]     get the adapters, then run the benchmarks
  lantern [ARGS]   run an optimised build of `lantern`
  install-check    install from git and from the packaged crates, and try each as a new user";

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
        "parity" => exit_code(Command::new(set_up()?).arg("run").args(arguments)),
        "test" => test(arguments),
        "bench" => {
            set_up()?;
            let bench = ["bench", "--workspace", "--bench", "ratios", "--"];
            exit_code(cargo().args(bench).args(arguments))
        }
        "lantern" => exit_code(Command::new(build_lantern()?).args(arguments)),
        "install-check" if arguments.is_empty() => install_check::run().map(|()| 0),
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

/// Builds `lantern`, has it fetch the software adapters, and gives its path.
fn set_up() -> Result<PathBuf> {
    let lantern = build_lantern()?;
    if !Command::new(&lantern).arg("setup").stdout(std::io::stderr()).status()?.success() {
        eprintln!("warning: set-up is incomplete; going on with the adapters that are there");
    }
    Ok(lantern)
}

fn test(arguments: &[OsString]) -> Result<i32> {
    set_up()?;
    let mut test = cargo();
    match chromium::provide() {
        Ok(browser) => _ = test.env(chromium::VARIABLE, browser),
        Err(error) => eprintln!("warning: {error:#}"),
    }
    exit_code(test.args(["test", "--release", "--workspace"]).args(arguments))
}
