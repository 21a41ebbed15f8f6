//! Where cases come from: the built-in suite, or the user's files and folders.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::{Error, command, files};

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
        if self.is_built_in { self.name.clone() } else { command::path(&self.path) }
    }

    /// Whether its name holds `filter`. A path to nothing does too, so that its error is not lost.
    pub fn is_selected_by(&self, filter: &str) -> bool {
        self.name.to_lowercase().contains(&filter.to_lowercase())
            || !(self.is_built_in || self.path.exists())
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
/// No path means the whole built-in suite. The errors say what was left out, and why.
pub fn find_cases(paths: &[PathBuf]) -> (Vec<CaseFile>, Vec<Error>) {
    let mut found = Vec::new();
    if paths.is_empty() {
        found.extend(built_in_suite().into_iter().map(Ok));
    }
    for path in paths {
        found.extend(if path.is_dir() { cases_below(path) } else { vec![Ok(CaseFile::new(path))] });
    }
    let mut by_name = BTreeMap::new();
    let errors =
        found.into_iter().filter_map(|case| case.and_then(|case| admit(case, &mut by_name)).err());
    let errors = errors.collect();
    (by_name.into_values().collect(), errors)
}

/// Files `case` under its name. One file that is named twice counts once.
fn admit(case: CaseFile, by_name: &mut BTreeMap<String, CaseFile>) -> Result<(), Error> {
    if case.path.to_str().is_none() {
        return Err(Error::in_file(&case.path, "the path is not UTF-8"));
    }
    let first = by_name.entry(case.name.clone()).or_insert_with(|| case.clone());
    let real_path =
        |case: &CaseFile| case.path.canonicalize().unwrap_or_else(|_| case.path.clone());
    if real_path(first) == real_path(&case) {
        return Ok(());
    }
    Err(Error::bad_input(format!(
        "two cases are named `{}`: {} and {}, which is left out. Rename one",
        case.name,
        first.argument(),
        case.argument()
    )))
}

fn built_in_suite() -> Vec<CaseFile> {
    let files = BUILT_IN.files().chain(BUILT_IN.dirs().flat_map(Dir::files));
    files
        .filter(|file| has_extension(file.path(), "toml"))
        .map(|file| CaseFile::at(file.path(), true))
        .collect()
}

fn cases_below(folder: &Path) -> Vec<Result<CaseFile, Error>> {
    let is_wanted = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        path == folder || !(name.starts_with('.') || name == "target" || name == "Cargo.toml")
    };
    let case = |entry: walkdir::Result<walkdir::DirEntry>| {
        let path = match &entry {
            Ok(entry) => entry.path(),
            // All that a loop of links leads to is found anyway.
            Err(error) if error.loop_ancestor().is_some() => return None,
            Err(error) => error.path().unwrap_or(folder),
        };
        match &entry {
            _ if !is_wanted(path) => None,
            Err(error) if path.is_dir() => Some(Err(Error::bad_input(error))),
            // A link to nothing counts too: reading it gives the error.
            _ => (has_extension(path, "toml") && !path.is_dir())
                .then(|| Ok(CaseFile::at(path, false))),
        }
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let cases: Vec<_> =
        walk.filter_entry(|entry| is_wanted(entry.path())).filter_map(case).collect();
    match cases.is_empty() {
        true => vec![Err(Error::in_file(folder, "this folder holds no case (*.toml)"))],
        false => cases,
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|given| given.eq_ignore_ascii_case(extension))
}
