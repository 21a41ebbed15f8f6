//! A published package, and a case for each entry point of its shaders.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::Deserialize;
use toml::{Table, Value};
use walkdir::WalkDir;

use crate::workspace::{cargo, succeed};

/// Small, since there are hundreds. A kernel's extent is left for Lantern to choose.
const TARGET_SIZE: [u32; 2] = [64, 64];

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
    /// More for one file. Its `files` are those that are joined with it.
    #[serde(default)]
    file: BTreeMap<PathBuf, Table>,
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

    /// The name and the text of each case.
    pub(super) fn cases(&self, cache: &Path) -> Result<Vec<(String, String)>> {
        let root = cache.join(format!("{}-{}", self.name, self.version));
        let mut cases = Vec::new();
        for path in shaders(&root)? {
            let (relative, text) = (path.strip_prefix(&root)?, fs::read_to_string(&path)?);
            let mut shader = self.shader.clone();
            for (key, value) in self.file.get(relative).cloned().unwrap_or_default() {
                match (shader.get_mut(&key), value) {
                    (Some(Value::Table(common)), Value::Table(own)) => common.extend(own),
                    (_, value) => _ = shader.insert(key, value),
                }
            }
            let joined: Vec<PathBuf> =
                shader.remove("files").map_or(Ok(Vec::new()), Value::try_into)?;
            let files: Vec<_> =
                joined.iter().map(|file| path.with_file_name(file)).chain([path.clone()]).collect();
            shader.insert("files".into(), Value::try_from(files)?);
            let is_glsl = path.extension().is_some_and(|extension| extension == "glsl");
            for (entry, is_compute) in
                if is_glsl { [("main", false)].into() } else { entry_points(&text) }
            {
                shader.insert("entry".into(), entry.into());
                let mut case = Table::from_iter([
                    ("pass".into(), "shader".into()),
                    ("shader".into(), shader.clone().into()),
                ]);
                case.extend((!is_compute).then(|| ("size".into(), TARGET_SIZE.to_vec().into())));
                let stem =
                    relative.with_extension("").to_string_lossy().replace(['/', '\\', '.'], "-");
                cases.push((format!("{stem}-{entry}"), case.to_string()));
            }
        }
        Ok(cases)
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

fn shaders(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut paths = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    let is_known = |extension: &OsStr| ["wgsl", "wesl", "glsl"].iter().any(|it| extension == *it);
    paths.retain(|path| path.is_file() && path.extension().is_some_and(is_known));
    Ok(paths)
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
