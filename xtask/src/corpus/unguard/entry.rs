//! An entry point of the corpus, its guards, and cases for edited copies of its file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml::{Table, Value};

use super::functions::{functions, of_entry};
use super::guard::Guard;
use super::tokens::Tokens;

pub(super) struct Entry {
    pub package: String,
    pub name: String,
    /// The last of the case's files, which is the one that is edited.
    pub file: PathBuf,
    pub text: String,
    joined: Vec<PathBuf>,
    case: Table,
}

impl Entry {
    pub(super) fn new(package: &str, name: String, case: &str) -> Result<Self> {
        let case: Table = case.parse()?;
        let mut joined: Vec<PathBuf> = case["shader"]["files"].clone().try_into()?;
        let file = joined.pop().context("a case has no file")?;
        let text = fs::read_to_string(&file)?;
        Ok(Self { package: package.into(), name, file, text, joined, case })
    }

    /// Those in the functions of its file that it calls, each with its likeness.
    pub(super) fn guards(&self) -> Result<Vec<(Guard, String)>> {
        let key = |key| self.case["shader"].get(key);
        let text_of = |name| key(name).and_then(Value::as_str).unwrap_or_default();
        let mut whole = vec![text_of("prelude").to_owned(), self.text.clone()];
        for file in &self.joined {
            whole.push(fs::read_to_string(file)?);
        }
        let defines = key("defines").map_or(String::new(), Value::to_string);
        let reached = of_entry(&whole.join("\n"), text_of("entry"), &defines);
        let tokens = Tokens::new(&self.text);
        let own = functions(&tokens).into_iter().filter(|it| reached.contains(it.name));
        let guards = own.flat_map(|function| Guard::all(&tokens, &function.body));
        Ok(guards.map(|guard| (guard.clone(), guard.likeness(&tokens))).collect())
    }

    /// Writes `text` beside the entry's file, where its imports resolve.
    pub(super) fn write_copy(&self, label: &str, text: &str) -> Result<PathBuf> {
        let name = self.file.file_name().unwrap_or_default().display();
        let copy = self.file.with_file_name(format!("{label}_{name}"));
        Ok(fs::write(&copy, text).map(|()| copy)?)
    }

    /// Writes the entry's case, with `file` in place of its own, into its package's part of `folder`.
    pub(super) fn write_case(&self, folder: &Path, label: &str, file: &Path) -> Result<PathBuf> {
        let mut case = self.case.clone();
        let files: Vec<_> = self.joined.iter().map(PathBuf::as_path).chain([file]).collect();
        case["shader"]["files"] = Value::try_from(files)?;
        let folder = folder.join(&self.package);
        fs::create_dir_all(&folder)?;
        let path = folder.join(format!("{}-{label}.toml", self.name));
        Ok(fs::write(&path, case.to_string()).map(|()| path)?)
    }
}
