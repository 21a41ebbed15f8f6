//! The files that a shader has read, and the search for those that it imports.
//!
//! A search starts at the importing file, and never looks further out than its *project*: the
//! nearest folder above it that has a manifest. Another package is a folder beside that one, or
//! among the request's `include`.

use std::collections::{HashMap, VecDeque};
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::error::Problem;
use crate::map::{Place, SourceMap};
use crate::{Error, File, PRELUDE, Request};

const MANIFESTS: [&str; 4] = ["wesl.toml", "Cargo.toml", "package.json", ".git"];
/// Where a project keeps its top-level modules, if not in its own folder.
const SOURCE_FOLDERS: [&str; 2] = ["shaders", "src"];
const SKIPPED_FOLDERS: [&str; 2] = ["target", "node_modules"];
/// A shader may lie in a home folder, which is not worth walking to its end.
const MAX_WALKED: usize = 20_000;
/// The most files of one shader: its own, and all that are read for an import.
pub const MAX_FILES: usize = 1024;

#[derive(Clone)]
pub(crate) struct Library<'a> {
    pub map: SourceMap,
    /// How many of the map's files are the request's own, the prelude included.
    pub own: usize,
    include: &'a [PathBuf],
    by_path: HashMap<PathBuf, usize>,
    /// The shaders under each folder that was walked.
    walked: HashMap<PathBuf, Arc<Shaders>>,
    /// The first import that would have read one file too many.
    past_limit: Option<Place>,
}

/// The shaders under a folder, the shallowest first.
pub(crate) struct Shaders {
    pub all: Vec<PathBuf>,
    by_stem: HashMap<OsString, Vec<PathBuf>>,
}

impl Shaders {
    fn under(folder: &Path) -> Self {
        let (all, mut by_stem) = (walk(folder), HashMap::<_, Vec<_>>::new());
        for path in &all {
            by_stem
                .entry(path.file_stem().unwrap_or_default().into())
                .or_default()
                .push(path.clone());
        }
        Self { all, by_stem }
    }

    /// The first that ends with one of some paths, which differ only in their extensions.
    pub(crate) fn ending_with(&self, ends: &[PathBuf]) -> Option<PathBuf> {
        let named = self.by_stem.get(ends.first()?.file_stem()?)?;
        named.iter().find(|path| ends.iter().any(|end| path.ends_with(end))).cloned()
    }
}

impl<'a> Library<'a> {
    pub(crate) fn new(request: &'a Request) -> Result<Self, Error> {
        if let Some(folder) = request.include.iter().find(|folder| !here(folder).is_dir()) {
            return Err(Error::new(format!("`include`: {} is not a folder", folder.display())));
        }
        let prelude = (!request.prelude.is_empty()).then(|| File::new(PRELUDE, &request.prelude));
        let files: Vec<_> = prelude.into_iter().chain(request.files.iter().cloned()).collect();
        let by_path = (files.iter().enumerate())
            .filter_map(|(index, file)| Some((file.path()?.canonicalize().ok()?, index)))
            .collect();
        let (own, map) = (files.len(), SourceMap { files, ..SourceMap::default() });
        let (walked, past_limit) = Default::default();
        Ok(Self { map, own, include: &request.include, by_path, walked, past_limit })
    }

    /// What messages call the shader as a whole.
    pub(crate) fn name(&self) -> &str {
        let own = &self.map.files[..self.own];
        own.iter()
            .rfind(|file| file.path().is_some())
            .or(own.last())
            .map_or("the shader", File::name)
    }

    /// The index of a file, which is read only once. An error points at the import.
    pub(crate) fn open(&mut self, path: &Path, import: Place) -> Result<usize, Problem> {
        let key = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(&index) = self.by_path.get(&key) {
            return Ok(index);
        }
        if self.by_path.len() >= MAX_FILES {
            self.past_limit.get_or_insert(import);
            self.check_count()?;
        }
        // `a/../b` is not `b` if `a` is a link.
        let tidy = Some(tidy(path)).filter(|tidy| tidy.canonicalize().is_ok_and(|it| it == key));
        let file = File::read(tidy.as_deref().unwrap_or(path));
        self.map.files.push(file.map_err(|error| Problem::at(import, error.message))?);
        self.by_path.insert(key, self.map.files.len() - 1);
        Ok(self.map.files.len() - 1)
    }

    /// For a caller that goes on when an import fails: the file that was left out may have mattered.
    pub(crate) fn check_count(&self) -> Result<(), Problem> {
        self.past_limit.map_or(Ok(()), |import| {
            Err(Problem::at(import, format!("the shader passes the limit of {MAX_FILES} files")))
        })
    }

    /// The folder of a file. Text in memory has that of the request's files.
    pub(crate) fn folder(&self, file: usize) -> Option<PathBuf> {
        let files = &self.map.files;
        files[file].folder().or_else(|| files.iter().find_map(File::folder)).map(Path::to_owned)
    }

    /// The file's folder and those above it up to its project, or a few if it has none.
    fn ancestors(&self, file: usize) -> Vec<PathBuf> {
        const WITHOUT_PROJECT: usize = 4;
        let Some(folder) = self.folder(file) else { return Vec::new() };
        let depth = here(&folder).canonicalize().map_or(1, |path| path.ancestors().count());
        let above = std::iter::successors(Some(folder), |folder| Some(tidy(&folder.join(".."))));
        let mut ancestors: Vec<_> = above.take(depth).collect();
        let project = ancestors.iter().position(|folder| is_project(folder));
        ancestors.truncate(project.map_or(WITHOUT_PROJECT, |project| project + 1));
        ancestors
    }

    fn project(&self, file: usize) -> Option<PathBuf> {
        self.ancestors(file).pop().filter(|folder| is_project(folder))
    }

    /// The folders in which a relative path may start, in the order in which they are tried.
    pub(crate) fn starts(&self, file: usize) -> Vec<PathBuf> {
        let mut starts = self.ancestors(file);
        let after_own_folder = starts.len().min(1);
        starts.splice(after_own_folder..after_own_folder, self.include.iter().cloned());
        starts
    }

    /// Reads the file that `#include` or `#import` names by a path.
    pub(crate) fn include(&mut self, path: &str, at: Place) -> Result<usize, Problem> {
        // An engine's own scheme, such as `embedded://`, or a path from the top of its assets.
        let relative =
            path.split_once("://").map_or(path, |(_, rest)| rest).trim_start_matches('/');
        let candidates = self.starts(at.file).into_iter().map(|start| start.join(relative));
        let found = (self.first_file(candidates))
            .or_else(|| Some(PathBuf::from(path)).filter(|it| it.is_absolute() && it.is_file()))
            .or_else(|| {
                let mut folders = self.nearby_folders(at.file).into_iter();
                folders.find_map(|it| self.shaders_under(it).ending_with(&[relative.into()]))
            });
        let missing = || Problem::at(at, format!("cannot find `{path}`")).note(INCLUDE_ADVICE);
        self.open(&found.ok_or_else(missing)?, at)
    }

    /// The first of some paths that is a file. If none is, each is noted as sought.
    pub(crate) fn first_file(&mut self, paths: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
        let paths: Vec<_> = paths.collect();
        let found = paths.iter().find(|path| path.is_file()).cloned();
        self.map.sought.extend(paths.iter().filter(|_| found.is_none()).map(|path| tidy(path)));
        found
    }

    /// The folders that may hold the top-level modules of the file's own package.
    pub(crate) fn own_package(&self, file: usize) -> Vec<PathBuf> {
        let starts = self.starts(file);
        let roots = self.project(file).map_or_else(Vec::new, |project| roots(&project));
        let holds_file = |root: &PathBuf| starts.contains(root);
        roots.into_iter().filter(holds_file).take(1).chain(starts.iter().cloned()).collect()
    }

    /// The same for the package `name`, whose folder is `name` or `name-VERSION`.
    pub(crate) fn package(&self, name: &str, file: usize) -> Vec<PathBuf> {
        let project = self.project(file);
        let around = project.iter().flat_map(|it| [tidy(&it.join("..")), it.join("node_modules")]);
        let parents = self.include.iter().cloned().chain(around);
        let mut folders: Vec<_> =
            self.include.iter().cloned().chain(parents.flat_map(|it| entries(&it))).collect();
        folders.retain(|folder| package_name(folder).0 == name);
        // Packages that are released together import their own version of each other.
        let version = project.map(|project| {
            package_name(&here(&project).canonicalize().unwrap_or(project.clone())).1
        });
        folders.sort_by_key(|folder| {
            let is_included = self.include.iter().any(|include| folder.starts_with(include));
            (!is_included, Some(package_name(folder).1) != version)
        });
        folders.first().map_or_else(Vec::new, |folder| roots(folder))
    }

    /// `include`, the file's folder and its project, in that order.
    pub(crate) fn nearby_folders(&self, file: usize) -> Vec<PathBuf> {
        self.include.iter().cloned().chain(self.folder(file)).chain(self.project(file)).collect()
    }

    /// Every shader under those.
    pub(crate) fn nearby(&mut self, file: usize) -> Vec<PathBuf> {
        let folders = self.nearby_folders(file).into_iter();
        folders.flat_map(|folder| self.shaders_under(folder).all.clone()).collect()
    }

    pub(crate) fn shaders_under(&mut self, folder: PathBuf) -> Arc<Shaders> {
        self.walked.entry(folder).or_insert_with_key(|it| Arc::new(Shaders::under(it))).clone()
    }
}

pub(crate) const INCLUDE_ADVICE: &str =
    "a case's `include` lists the folders in which imports are found";

/// The parent of a bare file name is empty, which the system does not take for a folder.
fn here(folder: &Path) -> PathBuf {
    Path::new(".").join(folder)
}

/// Resolves `.` and `..` where the path itself tells how.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components().filter(|it| *it != Component::CurDir) {
        match component == Component::ParentDir && tidy.file_name().is_some() {
            true => _ = tidy.pop(),
            false => tidy.push(component),
        }
    }
    tidy
}

fn is_project(folder: &Path) -> bool {
    MANIFESTS.iter().any(|manifest| folder.join(manifest).exists())
}

/// The name, as an import spells it, and the version of the package in a folder.
fn package_name(folder: &Path) -> (String, String) {
    let whole = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut dashes = whole.match_indices('-').map(|(at, _)| at);
    let dash = dashes.find(|at| whole[at + 1..].starts_with(|next: char| next.is_ascii_digit()));
    let (name, version) = whole.split_at(dash.unwrap_or(whole.len()));
    (name.replace('-', "_"), version.into())
}

/// The folders that may hold a project's top-level modules. `wesl.toml` may name one.
fn roots(project: &Path) -> Vec<PathBuf> {
    let declared = || {
        let manifest: toml::Table =
            File::read(&project.join("wesl.toml")).ok()?.text().parse().ok()?;
        let root = manifest.get("root").or_else(|| manifest.get("package")?.get("root"))?;
        Some(tidy(&project.join(root.as_str()?)))
    };
    let usual = SOURCE_FOLDERS.map(|folder| project.join(folder));
    declared().into_iter().chain(usual).chain([project.to_owned()]).collect()
}

/// What a folder holds, sorted, so that a search ends the same on every machine.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = fs::read_dir(here(folder)).into_iter().flatten().flatten().take(MAX_WALKED);
    let mut entries: Vec<_> = listed.map(|entry| folder.join(entry.file_name())).collect();
    entries.sort();
    entries
}

/// The shaders under a folder, the shallowest first.
fn walk(folder: &Path) -> Vec<PathBuf> {
    let (mut shaders, mut waiting) = (Vec::new(), VecDeque::from(entries(folder)));
    for _ in 0..MAX_WALKED {
        let Some(path) = waiting.pop_front() else { break };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if crate::is_shader(&path) && path.is_file() {
            shaders.push(path);
        } else if !name.starts_with('.')
            && !SKIPPED_FOLDERS.contains(&&*name)
            && waiting.len() < MAX_WALKED
        {
            waiting.extend(entries(&path));
        }
    }
    shaders
}
