//! Where cases come from: the built-in suite, or the user's files and folders.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::{Error, files};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");

/// A case or a glTF model, not yet read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaseFile {
    /// The file's stem.
    pub name: String,
    /// Within the built-in suite, or else as the user gave it.
    pub(crate) path: PathBuf,
    pub(crate) is_built_in: bool,
}

impl CaseFile {
    /// The file at `path` or, if there is none, the built-in case of that name.
    pub fn new(path: &Path) -> Self {
        let built_in = || built_in_suite().into_iter().find(|case| Path::new(&case.name) == path);
        (!path.exists()).then(built_in).flatten().unwrap_or_else(|| Self::at(path, false))
    }

    fn at(path: &Path, is_built_in: bool) -> Self {
        let name = path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        Self { name, path: path.to_owned(), is_built_in }
    }

    /// What names this case on a command line.
    pub(crate) fn argument(&self) -> String {
        match self.path.to_string_lossy() {
            _ if self.is_built_in => self.name.clone(),
            path if path.starts_with('-') => format!("./{path}"),
            path => path.into_owned(),
        }
    }

    pub(crate) fn is_model(&self) -> bool {
        has_extension(&self.path, "glb") || has_extension(&self.path, "gltf")
    }

    /// The folder to which the case's paths are relative.
    pub(crate) fn folder(&self) -> &Path {
        self.path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty() || self.is_built_in)
            .unwrap_or(Path::new("."))
    }

    /// Reads the case itself, or a file that it names.
    pub(crate) fn read(&self, path: &Path, limit: u64) -> Result<Cow<'static, [u8]>, Error> {
        if !self.is_built_in {
            return files::read(path, limit).map(Cow::Owned);
        }
        let file = BUILT_IN
            .get_file(path)
            .ok_or_else(|| Error::in_file(path, "not in the built-in suite"))?;
        Ok(Cow::Borrowed(file.contents()))
    }
}

/// The cases that `paths` name, by name: files, folders with all below them, or built-in cases.
/// No path means the whole built-in suite.
pub fn find_cases(paths: &[PathBuf]) -> Result<Vec<CaseFile>, Error> {
    let mut found = if paths.is_empty() { built_in_suite() } else { Vec::new() };
    for path in paths {
        found.extend(if path.is_dir() { cases_below(path)? } else { vec![CaseFile::new(path)] });
    }
    let mut by_name: BTreeMap<String, CaseFile> = BTreeMap::new();
    for case in found {
        if case.path.to_str().is_none() {
            return Err(Error::in_file(&case.path, "the path is not UTF-8"));
        }
        let first = by_name.entry(case.name.clone()).or_insert_with(|| case.clone());
        let real_path =
            |case: &CaseFile| case.path.canonicalize().unwrap_or_else(|_| case.path.clone());
        if real_path(first) != real_path(&case) {
            let (first, second) = (first.argument(), case.argument());
            return Err(Error::bad_input(format!(
                "two cases are named `{}`: {first} and {second}. Rename one",
                case.name
            )));
        }
    }
    Ok(by_name.into_values().collect())
}

fn built_in_suite() -> Vec<CaseFile> {
    let files = BUILT_IN.files().chain(BUILT_IN.dirs().flat_map(Dir::files));
    files
        .filter(|file| has_extension(file.path(), "toml"))
        .map(|file| CaseFile::at(file.path(), true))
        .collect()
}

fn cases_below(folder: &Path) -> Result<Vec<CaseFile>, Error> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "Cargo.toml")
    };
    let mut cases = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        let entry = entry.map_err(Error::bad_input)?;
        if entry.file_type().is_file() && has_extension(entry.path(), "toml") {
            cases.push(CaseFile::at(entry.path(), false));
        }
    }
    match cases.is_empty() {
        true => Err(Error::in_file(folder, "this folder holds no case (*.toml)")),
        false => Ok(cases),
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|given| given.eq_ignore_ascii_case(extension))
}
