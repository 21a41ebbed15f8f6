//! Where cases come from: the built-in suite, or the user's files and folders.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use lantern_report::{PicturePath, Step};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::case::{names_shader_pass, step_names};
use crate::kind::Shared;
use crate::{Error, Settings, command};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");

/// A case, a glTF model or an entry of a shader, not yet read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseFile {
    /// What results call it: its own name, and as much of its path as tells it from other cases.
    pub name: String,
    /// Of a shader that is given without a case, if it has several. Or the name of a step.
    pub(crate) entry: Option<String>,
    /// Within the built-in suite, or else as the user gave it.
    pub(crate) path: PathBuf,
    pub(crate) is_built_in: bool,
    /// Of a case with steps, the index of the one that `entry` names, and how many there are.
    pub(crate) step: Option<[u32; 2]>,
    #[serde(skip)]
    pub(crate) shared: Siblings,
}

/// What the steps of one case share.
#[derive(Clone, Default)]
pub(crate) struct Siblings(pub(crate) Arc<Shared>);

impl fmt::Debug for Siblings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("..")
    }
}

impl CaseFile {
    /// The file at `path` or, if there is none, the built-in case of that name.
    pub fn new(path: &Path) -> Self {
        let built_in = || built_in_suite().into_iter().find(|case| Path::new(&case.name) == path);
        (!path.exists()).then(built_in).flatten().unwrap_or_else(|| Self::at(path, false))
    }

    fn at(path: &Path, is_built_in: bool) -> Self {
        let name = path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        Self {
            name,
            entry: None,
            path: path.to_owned(),
            is_built_in,
            step: None,
            shared: Siblings::default(),
        }
    }

    /// A shader with several entry points is a case for each, or for the one that is asked for.
    /// If it cannot be read it stays one case, whose result gives the error.
    pub(crate) fn entries(self, settings: &Settings) -> Vec<Self> {
        let (all, has_steps) = (self.entry_points(), self.has_steps());
        if all.len() < 2 && !has_steps {
            return vec![self];
        }
        let case = |entry: String| {
            let name = format!("{}-{entry}", self.name);
            let index = all.iter().position(|it| has_steps && *it == entry);
            Self {
                name,
                step: index.map(|it| [it as u32, all.len() as u32]),
                entry: Some(entry),
                ..self.clone()
            }
        };
        settings
            .entry
            .clone()
            .map_or_else(|| all.clone(), |entry| vec![entry])
            .into_iter()
            .map(case)
            .collect()
    }

    /// Those of a shader alone, or the steps of a case, if it can be read.
    pub(crate) fn entry_points(&self) -> Vec<String> {
        let read = || {
            let files = vec![lantern_source::File::read(&self.path)?];
            lantern_source::entry_points(&lantern_source::Request { files, ..Default::default() })
        };
        match self.is_bare_shader() {
            true => read().unwrap_or_default(),
            false if self.is_toml() => step_names(self),
            false => Vec::new(),
        }
    }

    pub(crate) fn has_steps(&self) -> bool {
        self.is_toml() && !self.entry_points().is_empty()
    }

    /// As a report has it.
    pub(crate) fn as_step(&self) -> Option<Step> {
        let (name, [index, count]) = self.entry.clone().zip(self.step)?;
        Some(Step {
            chain: self.name.rsplit_once(&format!("-{name}")).map(|it| [it.0, it.1].concat())?,
            name,
            index,
            count,
            is_idle: false,
        })
    }

    /// As [`Self::new`], named for the entry that `settings` ask for.
    pub fn one(path: &Path, settings: &Settings) -> Self {
        let file = Self::new(path);
        if settings.entry.is_some() { file.entries(settings).swap_remove(0) } else { file }
    }

    /// Whether it is a shader, or a case with `pass = "shader"`.
    pub fn is_shader(&self) -> bool {
        self.is_bare_shader() || (self.is_toml() && names_shader_pass(self))
    }

    /// Whether it is a shader that is given without a case.
    pub(crate) fn is_bare_shader(&self) -> bool {
        lantern_source::is_shader(&self.path)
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

    pub(crate) fn is_toml(&self) -> bool {
        has_extension(&self.path, "toml")
    }

    pub(crate) fn is_model(&self) -> bool {
        has_extension(&self.path, "glb") || has_extension(&self.path, "gltf")
    }

    pub(crate) fn stem(&self) -> Cow<'_, str> {
        self.path.file_stem().unwrap_or_default().to_string_lossy()
    }

    pub(crate) fn extension(&self) -> Cow<'_, str> {
        self.path.extension().unwrap_or_default().to_string_lossy()
    }

    fn identity(&self) -> (String, PathBuf) {
        (self.name.clone(), self.path.canonicalize().unwrap_or_else(|_| self.path.clone()))
    }

    /// The folder to which the case's paths are relative.
    pub(crate) fn folder(&self) -> &Path {
        self.path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty() || self.is_built_in)
            .unwrap_or(Path::new("."))
    }

    /// The path of a file that the case names.
    pub(crate) fn beside(&self, name: &Path) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(name)
    }

    /// Reads the case itself, or a file that it names.
    pub(crate) fn read(&self, path: &Path, limit: u64) -> Result<Cow<'static, [u8]>, Error> {
        if !self.is_built_in {
            return lantern_report::read_whole(path, limit).map(Cow::Owned);
        }
        let mut within = PathBuf::new();
        for part in path {
            if part == ".." {
                within.pop();
            } else {
                within.push(part);
            }
        }
        let file = BUILT_IN
            .get_file(within)
            .ok_or_else(|| Error::in_file(path, "not in the built-in suite"))?;
        Ok(Cow::Borrowed(file.contents()))
    }
}

/// The cases that `paths` name, by name: files, folders with all below them, or built-in cases.
/// No path means the whole built-in suite. The errors say what was left out, and why.
pub fn find_cases(paths: &[PathBuf], settings: &Settings) -> (Vec<CaseFile>, Vec<Error>) {
    let mut found = Vec::new();
    if paths.is_empty() {
        found.extend(built_in_suite().into_iter().map(Ok));
    }
    for path in paths {
        found.extend(if path.is_dir() { cases_below(path) } else { vec![Ok(CaseFile::new(path))] });
    }

    let (mut errors, mut seen) = (Vec::new(), HashSet::new());
    let mut namesakes = BTreeMap::<_, Vec<_>>::new();
    for case in found {
        match case {
            Err(error) => errors.push(error),
            Ok(case) if case.path.to_str().is_none() => {
                errors.push(Error::in_file(&case.path, "the path is not UTF-8"));
            }
            // One file that is named twice counts once.
            Ok(case) if !seen.insert(case.identity()) => {}
            Ok(case) => {
                for case in case.entries(settings) {
                    namesakes.entry(case.name.clone()).or_default().push(case);
                }
            }
        }
    }
    let mut cases: Vec<_> = namesakes.into_values().flat_map(told_apart).collect();
    cases.sort_by_cached_key(|case| {
        case.as_step().map_or_else(|| (case.name.clone(), 0), |it| (it.chain, it.index))
    });
    (cases, errors)
}

/// Gives cases of one name the folders that lead to them from the nearest one that they share, and
/// their extensions if that is not enough. The names then hold nothing of this machine.
fn told_apart(mut cases: Vec<CaseFile>) -> Vec<CaseFile> {
    let folders: Vec<_> = cases
        .iter()
        .map(|case| case.folder().canonicalize().unwrap_or_else(|_| case.folder().to_owned()))
        .collect();
    let is_shared = |root: &&Path| folders.iter().all(|folder| folder.starts_with(root));
    let root = folders[0].ancestors().find(is_shared).unwrap_or(Path::new(""));
    for (case, folder) in cases.iter_mut().zip(&folders) {
        let steps = folder.strip_prefix(root).unwrap_or(folder).iter();
        let prefix: String = steps.map(|step| format!("{}/", step.to_string_lossy())).collect();
        case.name = prefix + &case.name;
        if folders.iter().filter(|other| *other == folder).count() > 1 {
            case.name = format!("{}.{}", case.name, case.extension());
        }
    }
    cases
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
            // A report keeps cases that repeat its hazards, and they are not the project's.
            _ if has_extension(path, "toml") && PicturePath::is_stored(path) => None,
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
