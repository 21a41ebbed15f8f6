//! A pretend machine, with its own cache, data folder and apt source.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const FOLDER: &str = "LANTERN_TEST_MACHINE";

pub(crate) struct Machine(PathBuf);

impl Machine {
    /// Runs `test`, the body of the test `name`, in a new process: only there can the environment
    /// be changed safely. `variables` are set to paths on the machine.
    pub(crate) fn run(name: &str, variables: &[(&str, &str)], test: impl FnOnce(&Self)) {
        if let Some(folder) = env::var_os(FOLDER) {
            return test(&Self(folder.into()));
        }
        let folder = tempfile::tempdir().expect("a temporary folder");
        let private = [
            (FOLDER, ""),
            ("LANTERN_CACHE", "caché: 1"),
            ("XDG_DATA_DIRS", "share"),
            ("APT_CONFIG", "apt.conf"),
        ];
        let paths = private.iter().chain(variables);
        let printed = succeed(
            Command::new(env::current_exe().expect("the test program"))
                .args(["--exact", name])
                .env_remove("VK_DRIVER_FILES")
                .env_remove("VK_ICD_FILENAMES")
                .envs(paths.map(|(variable, path)| (variable, folder.path().join(path)))),
        );
        assert!(printed.contains(" 1 passed"), "there is no test {name}");
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.join(path)
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        let file = self.path(path);
        fs::create_dir_all(file.parent().unwrap_or(Path::new(""))).expect("a new folder");
        fs::write(file, text).expect("a new file");
    }
}

/// What a program that must succeed prints.
pub(crate) fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}:\n{printed}");
    printed
}
