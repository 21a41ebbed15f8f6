//! `assert_case`.

use std::process::Command;
use std::{env, fs, thread};

use lantern_parity::assert_case;
use tempfile::{TempDir, tempdir};

use crate::{assert_holds, assert_shows_pictures, failure};

/// A small copy of the example, with `old` in its shader replaced by `new`.
fn example(old: &str, new: &str) -> TempDir {
    let folder = tempdir().expect("a folder");
    let case = format!("size = [48, 48]\n{}", include_str!("../../examples/ggx/ggx.toml"));
    let shader = include_str!("../../examples/ggx/ggx.wgsl").replace(old, new);
    for (name, text) in [("ggx.toml", case), ("ggx.wgsl", shader)] {
        fs::write(folder.path().join(name), text).expect("a file");
    }
    folder
}

#[test]
fn a_right_case_passes() {
    assert_case("examples/checker.toml");
}

#[test]
fn a_failure_gives_the_table_the_diagnosis_and_the_pictures() {
    let folder = example("/ PI", "");
    let message = failure(|| assert_case(folder.path().join("ggx.toml")));
    assert_holds(
        &message,
        &["verdict", "MAE", "fail", "distribution-missing-pi", "lantern explain"],
    );
    assert_shows_pictures(&message);
}

#[test]
fn bad_input_fails_with_its_cause() {
    let (broken, empty) = (example("cross(n, h)", "cross(n, halfway)"), tempdir().unwrap());
    assert_holds(&failure(|| assert_case(broken.path())), &["ggx.wgsl:5:30", "halfway"]);
    assert_holds(&failure(|| assert_case(empty.path())), &["holds no case"]);
    assert_holds(&failure(|| assert_case("absent.toml")), &["absent.toml"]);
}

#[test]
fn tests_in_parallel_each_get_their_own_verdict() {
    let folders = [example("PI", "HALF_TURN"), example("/ PI", "/ 3.0")];
    thread::scope(|scope| {
        let tests = [0, 1, 0, 1].map(|index| {
            let folder = folders[index].path();
            scope.spawn(move || assert_case(folder))
        });
        assert_eq!(tests.map(|test| test.join().is_ok()), [true, false, true, false]);
    });
}

#[cfg(target_os = "linux")]
#[test]
fn the_environment_chooses_adapters_and_a_missing_one_fails() {
    let test_on = |adapters| {
        let mut test = Command::new(env::current_exe().unwrap());
        test.args(["--exact", "assert_case::a_right_case_passes", "--show-output"]);
        let output = test.env("LANTERN_ADAPTER", adapters).output().unwrap();
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    };
    let (passed, printed) = test_on("SwiftShader, ");
    assert!(
        passed && printed.contains("swiftshader") && !printed.contains("lavapipe"),
        "{printed}"
    );
    let (passed, printed) = test_on("swiftshader,voodoo");
    assert!(!passed && printed.contains("no adapter matches `voodoo`"), "{printed}");
}
