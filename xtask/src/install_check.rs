//! Installs `lantern` both ways that users do, and tries each copy away from the checkout.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::workspace::{cargo, lantern_in, root, succeed, target_folder};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) fn run() -> Result<()> {
    // Not the workspace's own folder, whose binary an installation would replace.
    let target = target_folder()?.join("install-check");
    let scratch = env::temp_dir().join(format!("lantern-install-check-{}", process::id()));
    fs::create_dir(&scratch)?;

    let from_git = ["--git", &format!("file://{}", root().display()), "--locked", "lantern-cli"];
    install_and_try(cargo().arg("install").args(from_git), &scratch.join("git"), &target)
        .with_context(|| format!("from git, in {}", scratch.display()))?;

    let mut from_crates = install_packaged(&scratch.join("crates"), &target)?;
    install_and_try(&mut from_crates, &scratch.join("packaged"), &target)
        .with_context(|| format!("from the packaged crates, in {}", scratch.display()))?;

    fs::remove_dir_all(scratch)?;
    eprintln!("lantern installs and runs, from the last commit and from the packaged crates");
    Ok(())
}

/// The command that installs from the packaged crates, which stand in for the registry's.
fn install_packaged(folder: &Path, target: &Path) -> Result<Command> {
    fs::create_dir(folder)?;
    let mut install = cargo();
    install.args(["install", "--path"]).arg(folder.join(format!("lantern-cli-{VERSION}")));
    for (name, archive) in package(target)? {
        succeed(Command::new("tar").arg("-xzf").arg(archive).current_dir(folder))?;
        if name != "lantern-cli" {
            let unpacked = folder.join(format!("{name}-{VERSION}"));
            install.arg("--config").arg(format!("patch.crates-io.{name}.path={unpacked:?}"));
        }
    }
    Ok(install)
}

/// Packages the workspace, and gives each crate's name and archive.
fn package(target: &Path) -> Result<Vec<(String, PathBuf)>> {
    let archives = target.join("package");
    if archives.exists() {
        fs::remove_dir_all(&archives)?;
    }
    // Installing them builds them, which is all that verifying would do.
    let package = ["package", "--workspace", "--exclude", "xtask", "--no-verify", "--allow-dirty"];
    succeed(cargo().args(package).arg("--target-dir").arg(target))?;
    let suffix = format!("-{VERSION}.crate");
    let named = |archive: fs::DirEntry| {
        Some((archive.file_name().to_str()?.strip_suffix(&suffix)?.to_owned(), archive.path()))
    };
    Ok(fs::read_dir(archives)?.flatten().filter_map(named).collect())
}

/// Installs into `home`, then takes a new user's first steps in an empty folder with an empty cache.
fn install_and_try(install: &mut Command, home: &Path, target: &Path) -> Result<()> {
    succeed(install.arg("--root").arg(home).arg("--target-dir").arg(target))?;
    let project = home.join("project");
    fs::create_dir(&project)?;
    for step in [&["setup"][..], &["run"], &["init"], &["run", "."]] {
        eprintln!("$ lantern {}", step.join(" "));
        let mut lantern = Command::new(lantern_in(&home.join("bin")));
        succeed(lantern.args(step).current_dir(&project).env("LANTERN_CACHE", home.join("cache")))?;
    }
    Ok(())
}
