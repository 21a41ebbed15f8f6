//! Runs Lantern on an edit, and on the entry that it was made from.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, bail};

use super::draw::Edit;
use super::entry::Entry;
use super::findings::{Findings, State};
use super::guard::PROBE;
use super::record::Record;
use super::tokens::Tokens;
use crate::corpus::launch::{Ending, launch};

/// After this, a shader counts as one that fails to end.
const TIME_LIMIT: Duration = Duration::from_secs(120);
/// Each names the only place where drivers are looked for.
const DRIVER_VARIABLES: [&str; 2] = ["VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_DIRS"];

/// Why an edit does not count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Void {
    Inactive,
    EntryNotRun,
    EditNotLoaded,
}

impl Void {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Inactive => "the preprocessor leaves the line out, or the entry does not load",
            Self::EntryNotRun => "the unedited entry does not run to its end",
            Self::EditNotLoaded => "the edited shader does not load",
        }
    }
}

pub(super) struct Bench<'a> {
    lantern: &'a Path,
    options: Vec<OsString>,
    cases: PathBuf,
    no_drivers: PathBuf,
    entries: &'a [Entry],
    unedited: Vec<OnceLock<Result<Findings>>>,
}

impl<'a> Bench<'a> {
    pub(super) fn new(
        lantern: &'a Path,
        folder: &Path,
        entries: &'a [Entry],
        options: &[OsString],
    ) -> Result<Self> {
        let mut options = options.to_vec();
        if !options.iter().any(|it| it.to_string_lossy().starts_with("--mutants")) {
            options.extend(["--mutants".into(), "0".into()]);
        }
        let (cases, no_drivers) = (folder.join("cases"), folder.join("no-drivers"));
        fs::create_dir_all(&no_drivers)?;
        let unedited = entries.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { lantern, options, cases, no_drivers, entries, unedited })
    }

    pub(super) fn judge(&self, edit: &Edit) -> Result<Result<Record, Void>> {
        let entry = &self.entries[edit.entry];
        let tokens = Tokens::new(&entry.text);
        if !self.is_active(edit, &tokens)? {
            return Ok(Err(Void::Inactive));
        }
        let unedited = self.unedited[edit.entry].get_or_init(|| {
            let case = entry.write_case(&self.cases, "unedited", &entry.file)?;
            self.run(&case, &entry.file, &self.options)
        });
        let unedited = match unedited {
            Ok(findings) if findings.state == State::Ended => findings,
            Ok(_) => return Ok(Err(Void::EntryNotRun)),
            Err(error) => bail!("{error:#}"),
        };
        let label = format!("edit{}", edit.number);
        let file = entry.write_copy(&label, &edit.guard.removed(&tokens))?;
        let case = entry.write_case(&self.cases, &label, &file)?;
        let edited = self.run(&case, &file, &self.options)?;
        if edited.state == State::NotLoaded {
            return Ok(Err(Void::EditNotLoaded));
        }
        Ok(Ok(Record::new(entry, &edit.guard, [case, file], [unedited, &edited])))
    }

    /// Whether the preprocessor keeps the guard: if so, an unknown name in its place is an error.
    fn is_active(&self, edit: &Edit, tokens: &Tokens) -> Result<bool> {
        let entry = &self.entries[edit.entry];
        if !entry.text.contains("@if") && !tokens.directives.iter().any(|it| it.contains("if")) {
            return Ok(true);
        }
        let label = format!("probe{}", edit.number);
        let file = entry.write_copy(&label, &edit.guard.probed(tokens))?;
        let case = entry.write_case(&self.cases, &label, &file)?;
        // If it does load, nothing is learnt by running it.
        let options = ["--mutants", "0", "--work-limit", "1"].map(OsString::from);
        let findings = self.run(&case, &file, &options)?;
        let _ = fs::remove_dir_all(case.with_extension(""));
        [case.with_extension("log"), case, file].iter().try_for_each(fs::remove_file)?;
        Ok(findings.state == State::NotLoaded && findings.message.contains(PROBE))
    }

    /// With no adapter, since only what the CPU finds counts.
    fn run(&self, case: &Path, file: &Path, options: &[OsString]) -> Result<Findings> {
        let mut lantern = Command::new(self.lantern);
        lantern.envs(DRIVER_VARIABLES.map(|name| (name, &self.no_drivers)));
        let ending = launch(lantern, case, options, TIME_LIMIT)?;
        // A shader that does not load gets a report, so this is a fault of the options or the manifest.
        if let Ending::Refused = ending {
            let log = fs::read_to_string(case.with_extension("log"))?;
            bail!("`lantern run` refuses {}:\n{log}", case.display());
        }
        Ok(Findings::new(&ending, file))
    }
}
