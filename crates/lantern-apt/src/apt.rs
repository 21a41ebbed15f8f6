//! The machine's own apt, with its sources, keys and proxy, working in a private folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::{output, run};

/// The hooks maintain system folders, which are not ours to touch.
const CONFIGURATION: &str = r#"#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Acquire::Languages "none";
Acquire::Retries "2";
Debug::NoLocking "true";
"#;

/// Downloads and unpacks packages. It installs nothing and runs none of their scripts.
#[derive(Debug)]
pub struct Apt {
    folder: PathBuf,
    /// One unreachable source is no reason to stop, but may be why a package is not found.
    update_warnings: String,
}

impl Apt {
    /// Downloads the package lists into `folder`, an absolute path: a fresh machine has none, and
    /// only root may refresh the system's.
    pub fn update(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder.join("lists/partial"))?;
        fs::create_dir_all(folder.join("cache"))?;
        fs::write(folder.join("apt.conf"), CONFIGURATION)?;
        let mut apt = Self { folder: folder.to_owned(), update_warnings: String::new() };
        let update = output(apt.command().arg("update"))?;
        apt.update_warnings = String::from_utf8_lossy(&update.stderr).into_owned();
        Ok(apt)
    }

    /// Unpacks `packages` into `root`.
    pub fn unpack(&self, packages: &[&str], root: &Path) -> io::Result<()> {
        let downloads = self.folder.join("downloads");
        fs::create_dir_all(&downloads)?;
        fs::create_dir_all(root)?;
        self.run(self.command().arg("download").args(packages).current_dir(&downloads))?;
        for archive in fs::read_dir(&downloads)? {
            let archive = archive?.path();
            let unpacked = run(Command::new("dpkg-deb").arg("--extract").arg(&archive).arg(root));
            fs::remove_file(archive)?;
            unpacked?;
        }
        Ok(())
    }

    /// Unpacks into `root` all that installing `package` would add to this machine.
    pub fn unpack_with_dependencies(&self, package: &str, root: &Path) -> io::Result<()> {
        let install = ["install", "--simulate", "--no-install-recommends", package];
        let plan = self.run(self.command().args(install))?;
        let added = plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());
        let packages: Vec<&str> = added.filter(|name| *name != package).chain([package]).collect();
        self.unpack(&packages, root)
    }

    fn command(&self) -> Command {
        let mut command = Command::new("apt-get");
        command.args(["--quiet", "--config-file"]).arg(self.folder.join("apt.conf"));
        for (option, folder) in [("Dir::State::lists=", "lists"), ("Dir::Cache=", "cache")] {
            let mut setting = OsString::from(option);
            setting.push(self.folder.join(folder));
            command.arg("--option").arg(setting);
        }
        command
    }

    fn run(&self, command: &mut Command) -> io::Result<String> {
        run(command).map_err(|error| {
            io::Error::other(format!("{error}\n{}", self.update_warnings).trim_end())
        })
    }
}
