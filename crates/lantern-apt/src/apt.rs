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
        fs::create_dir_all(folder.join("archives/partial"))?;
        fs::write(folder.join("apt.conf"), CONFIGURATION)?;
        let mut apt = Self { folder: folder.to_owned(), update_warnings: String::new() };
        let update = output(apt.command().arg("update"))?;
        apt.update_warnings = String::from_utf8_lossy(&update.stderr).into_owned();
        Ok(apt)
    }

    /// Unpacks `package` alone into `root`.
    pub fn unpack(&self, package: &str, root: &Path) -> io::Result<()> {
        self.unpack_downloads(&["download", package], root)
    }

    /// Unpacks into `root` all that installing `package` would add to this machine.
    pub fn unpack_with_dependencies(&self, package: &str, root: &Path) -> io::Result<()> {
        let install =
            ["install", "--download-only", "--reinstall", "--no-install-recommends", package];
        self.unpack_downloads(&install, root)
    }

    fn unpack_downloads(&self, arguments: &[&str], root: &Path) -> io::Result<()> {
        let archives = self.folder.join("archives");
        run(self.command().args(arguments).current_dir(&archives)).map_err(|error| {
            io::Error::other(format!("{error}\n{}", self.update_warnings).trim_end())
        })?;
        fs::create_dir_all(root)?;
        for entry in fs::read_dir(&archives)? {
            let file = entry?.path();
            if file.extension().is_some_and(|extension| extension == "deb") {
                run(Command::new("dpkg-deb").arg("--extract").arg(&file).arg(root))?;
                fs::remove_file(file)?;
            }
        }
        Ok(())
    }

    fn command(&self) -> Command {
        let mut command = Command::new("apt-get");
        command.args(["--quiet", "--yes", "--config-file"]).arg(self.folder.join("apt.conf"));
        for (option, folder) in [
            ("Dir::State::lists=", "lists"),
            ("Dir::Cache=", ""),
            ("Dir::Cache::archives=", "archives"),
        ] {
            let mut setting = OsString::from(option);
            setting.push(self.folder.join(folder));
            command.arg("--option").arg(setting);
        }
        command
    }
}
