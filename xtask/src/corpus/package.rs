//! A published package, and a case for each entry point of its shaders.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use regex::Regex;
use serde::Deserialize;
use toml::{Table, Value};
use walkdir::{DirEntry, WalkDir};

use crate::workspace::{cargo, succeed};

/// Small, since there are hundreds. A kernel's extent is left for Lantern to choose.
const TARGET_SIZE: [u32; 2] = [64, 64];
const USUAL_SHADERS: &str = r".*\.(wgsl|wesl|glsl)";
/// Starts the name of a copy in which the engine's replacements are made.
const LOADED: &str = "loaded-";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Package {
    pub name: String,
    version: String,
    #[serde(default)]
    registry: Registry,
    /// Packages of the same version, whose shaders are imported and not judged.
    #[serde(default)]
    imports: Vec<String>,
    /// Keys of every case's `[shader]`.
    #[serde(default)]
    shader: Table,
    /// Where its shaders are, and the pattern of their paths there.
    #[serde(default)]
    folder: PathBuf,
    shaders: Option<String>,
    /// More keys for the files that match a pattern. Their `files` are joined with the shader, and `$1`
    /// in the name of a define is the pattern's first group, in capitals.
    #[serde(default)]
    file: BTreeMap<String, Table>,
    /// Patterns that the engine replaces in a shader and in the files joined with it, and what by.
    #[serde(default)]
    replace: Vec<(String, String)>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Registry {
    #[default]
    Crates,
    Npm,
}

impl Package {
    /// Unpacks it and its imports into `cache`, unless they are there.
    pub(super) fn fetch(&self, cache: &Path) -> Result<()> {
        for name in self.imports.iter().chain([&self.name]) {
            let (stem, release) =
                (format!("{name}-{}", self.version), format!("{name}@{}", self.version));
            if cache.join(&stem).exists() {
                continue;
            }
            let partial = cache.join("partial");
            let _ = fs::remove_dir_all(&partial);
            fs::create_dir_all(partial.join(&stem))?;
            let archive = match self.registry {
                Registry::Crates => {
                    succeed(cargo().args(["info", "--quiet", &release]).stdout(Stdio::null()))?;
                    downloaded_crate(&stem)?
                }
                Registry::Npm => {
                    succeed(
                        Command::new("npm")
                            .args(["pack", "--silent", &release])
                            .current_dir(&partial)
                            .stdout(Stdio::null()),
                    )?;
                    partial.join(format!("{stem}.tgz"))
                }
            };
            succeed(
                Command::new("tar")
                    .arg("-xzf")
                    .arg(archive)
                    .arg("--strip-components=1")
                    .current_dir(partial.join(&stem)),
            )?;
            fs::rename(partial.join(&stem), cache.join(&stem))?;
        }
        Ok(())
    }

    /// Makes it and its imports in `mirror` from links to their files in `cache`. Files can be added
    /// there, and `cache` stays as it was published.
    pub(super) fn mirror(&self, cache: &Path, mirror: &Path) -> Result<()> {
        for name in self.imports.iter().chain([&self.name]) {
            let stem = format!("{name}-{}", self.version);
            if mirror.join(&stem).exists() {
                continue;
            }
            for entry in WalkDir::new(cache.join(stem)).follow_links(true) {
                let entry = entry?;
                let copy = mirror.join(entry.path().strip_prefix(cache)?);
                if entry.file_type().is_dir() {
                    fs::create_dir_all(copy)?;
                } else if !is_loaded_copy(&entry) {
                    fs::hard_link(entry.path(), &copy)
                        .or_else(|_| fs::copy(entry.path(), &copy).map(drop))?;
                }
            }
        }
        Ok(())
    }

    /// The name and the text of each case.
    pub(super) fn cases(&self, cache: &Path) -> Result<Vec<(String, String)>> {
        let root = cache.join(format!("{}-{}", self.name, self.version)).join(&self.folder);
        let mut cases = Vec::new();
        for (path, relative) in shaders(&root, self.shaders.as_deref().unwrap_or(USUAL_SHADERS))? {
            let (text, mut shader) = (fs::read_to_string(&path)?, self.keys(&relative)?);
            let joined: Vec<PathBuf> =
                shader.remove("files").map_or(Ok(Vec::new()), Value::try_into)?;
            let files = joined.iter().map(|file| path.with_file_name(file)).chain([path.clone()]);
            let files = files.map(|file| self.as_loaded(file)).collect::<Result<Vec<_>>>()?;
            shader.insert("files".into(), Value::try_from(files)?);
            let (stem, extension) = relative.rsplit_once('.').unwrap_or_default();
            let entries = match extension {
                "glsl" | "vert" | "frag" | "comp" => [("main", extension == "comp")].into(),
                _ => entry_points(&text),
            };
            for (entry, is_compute) in entries {
                shader.insert("entry".into(), entry.into());
                let mut case = Table::from_iter([
                    ("pass".into(), "shader".into()),
                    ("shader".into(), shader.clone().into()),
                ]);
                case.extend((!is_compute).then(|| ("size".into(), TARGET_SIZE.to_vec().into())));
                cases
                    .push((format!("{}-{entry}", stem.replace(['/', '.'], "-")), case.to_string()));
            }
        }
        Ok(cases)
    }

    /// The keys of `[shader]` for the file at a path.
    fn keys(&self, path: &str) -> Result<Table> {
        let mut keys = self.shader.clone();
        for (pattern, more) in &self.file {
            let Some(groups) = whole(pattern)?.captures(path) else { continue };
            let group = groups.get(1).map_or(String::new(), |it| it.as_str().to_uppercase());
            for (key, value) in more.clone() {
                match (keys.entry(key).or_insert(Table::new().into()), value) {
                    (Value::Table(common), Value::Table(own)) => {
                        common.extend(
                            own.into_iter().map(|(name, it)| (name.replace("$1", &group), it)),
                        );
                    }
                    (known, value) => *known = value,
                }
            }
        }
        Ok(keys)
    }

    /// A file's own path or, if its engine replaces some of its text, that of a copy beside it.
    fn as_loaded(&self, path: PathBuf) -> Result<PathBuf> {
        let text =
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut loaded = text.clone();
        for (pattern, replacement) in &self.replace {
            loaded = Regex::new(pattern)?.replace_all(&loaded, replacement).into_owned();
        }
        if loaded == text {
            return Ok(path);
        }
        let copy = path
            .with_file_name(format!("{LOADED}{}", path.file_name().unwrap_or_default().display()));
        Ok(fs::write(&copy, loaded).map(|()| copy)?)
    }
}

fn downloaded_crate(stem: &str) -> Result<PathBuf> {
    let home = std::env::var_os("CARGO_HOME").context("cargo has not set CARGO_HOME")?;
    let registries = fs::read_dir(Path::new(&home).join("registry/cache"))?.flatten();
    let mut archives = registries.map(|registry| registry.path().join(format!("{stem}.crate")));
    archives
        .find(|archive| archive.exists())
        .with_context(|| format!("cargo did not download {stem}"))
}

fn is_loaded_copy(entry: &DirEntry) -> bool {
    entry.file_name().to_string_lossy().starts_with(LOADED)
}

fn whole(pattern: &str) -> Result<Regex> {
    Ok(Regex::new(&format!("^(?:{pattern})$"))?)
}

/// The files whose path from `folder` matches a pattern, each with that path.
fn shaders(folder: &Path, pattern: &str) -> Result<Vec<(PathBuf, String)>> {
    let (pattern, mut found) = (whole(pattern)?, Vec::new());
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        if is_loaded_copy(&entry) {
            continue;
        }
        let path = entry.into_path();
        let relative = path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
        found.extend((path.is_file() && pattern.is_match(&relative)).then_some((path, relative)));
    }
    Ok(found)
}

/// Each with whether it is a compute shader. They are not counted by Lantern's own reader, so that
/// one that it misses counts against it.
fn entry_points(wgsl: &str) -> BTreeMap<&str, bool> {
    let code = wgsl.lines().filter_map(|line| line.split("//").next());
    let mut words = code
        .flat_map(|line| line.split(|it: char| it.is_whitespace() || "()".contains(it)))
        .filter(|it| !it.is_empty());
    let mut found = BTreeMap::new();
    while let Some(stage) = words.find(|word| ["@vertex", "@fragment", "@compute"].contains(word)) {
        let name = words.by_ref().skip_while(|&word| word != "fn").nth(1);
        found.extend(name.map(|name| (name, stage == "@compute")));
    }
    found
}
