//! A user's project in a temporary folder, and `lantern` run in it.

pub(crate) mod cases;
pub(crate) mod image;
mod outcome;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

use image::Image;
pub(crate) use outcome::Outcome;

pub(crate) const LANTERN: &str = env!("CARGO_BIN_EXE_lantern");

/// This machine's adapters, after set-up. Without any, every test that draws fails with its advice.
pub(crate) static ADAPTERS: LazyLock<Vec<Value>> = LazyLock::new(|| {
    Outcome::of(Command::new(LANTERN).arg("setup"));
    items(&Outcome::of(Command::new(LANTERN).args(["adapters", "--json"])).exits(0).json()).to_vec()
});

/// The id of the adapter that tests use where any will do.
pub(crate) fn adapter() -> &'static str {
    text(&ADAPTERS[0]["id"])
}

pub(crate) struct Project(TempDir);

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().expect("a temporary folder"));
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// A copy of the files in a folder of the workspace.
    pub(crate) fn copy_of(folder: &str) -> Self {
        let project = Self::new(&[]);
        project
            .copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder), "".as_ref());
        project
    }

    fn copy(&self, from: &Path, to: &Path) {
        for entry in fs::read_dir(from).expect("a folder").flatten() {
            match fs::read(entry.path()) {
                Ok(bytes) => self.write(to.join(entry.file_name()), bytes),
                Err(_) => self.copy(&entry.path(), &to.join(entry.file_name())),
            }
        }
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.with_file_name("")).expect("a folder");
        fs::write(path, bytes).expect("a new file");
    }

    #[track_caller]
    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    #[track_caller]
    pub(crate) fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).expect("UTF-8")
    }

    #[track_caller]
    pub(crate) fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.text(name);
        assert!(text.contains(old), "{name} does not hold {old}");
        self.write(name, text.replace(old, new));
    }

    pub(crate) fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).expect("a file");
    }

    /// `lantern` with these arguments, which are split as a shell would.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        if arguments.starts_with("run") {
            LazyLock::force(&ADAPTERS);
        }
        let mut command = Command::new(LANTERN);
        command.args(shlex::split(arguments).expect("closed quotes")).current_dir(self.path(""));
        command
    }

    pub(crate) fn lantern(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// As [`Self::lantern`], after `ulimit` with each of `limits`.
    #[cfg(target_os = "linux")]
    pub(crate) fn limited(&self, limits: &[&str], arguments: &str) -> Outcome {
        let limits: String = limits.iter().map(|limit| format!("ulimit {limit} && ")).collect();
        let script = format!("{limits}exec \"$0\" {arguments}");
        Outcome::of(Command::new("sh").args(["-c", &script, LANTERN]).current_dir(self.path("")))
    }

    /// Runs a whole command line that `lantern` has printed.
    pub(crate) fn paste(&self, line: &str) -> Outcome {
        self.lantern(line.strip_prefix("lantern ").expect("a lantern command"))
    }

    /// `lantern run` on one adapter.
    pub(crate) fn run(&self, arguments: &str) -> Outcome {
        self.lantern(&format!("run --adapter {} {arguments}", adapter()))
    }

    /// The reference picture of a case.
    #[track_caller]
    pub(crate) fn reference(&self, case: &str) -> Image {
        self.lantern(&format!("render {case} --out reference.png")).exits(0);
        Image::decode(&self.read("reference.png"))
    }

    #[track_caller]
    pub(crate) fn report_in(&self, folder: &str) -> Value {
        serde_json::from_slice(&self.read(&format!("{folder}/report.json"))).expect("JSON")
    }

    /// The results of the last run that named no folder.
    #[track_caller]
    pub(crate) fn results(&self) -> Vec<Value> {
        items(&self.report_in("lantern-out")["results"]).to_vec()
    }

    /// One field of each of those results, as `CASE VALUE`.
    #[track_caller]
    pub(crate) fn each(&self, field: &str) -> Vec<String> {
        let line = |result: &Value| format!("{} {}", text(&result["case"]), text(&result[field]));
        self.results().iter().map(line).collect()
    }
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

#[track_caller]
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not an array"))
}

/// The faults that a list of diagnoses or negatives names.
#[track_caller]
pub(crate) fn faults(list: &Value) -> Vec<&str> {
    items(list).iter().map(|item| text(&item["fault"])).collect()
}
