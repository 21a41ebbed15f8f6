//! A report's folder: its files, and the pictures beside them.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::files::{damaged, reading};
use crate::formats::{self, printable};
use crate::model::FORMAT;
use crate::pictures::{self, PicturePath};
use crate::staged::{self, Staged};
use crate::{CaseResult, Error, Report};

const JSON: &str = "report.json";
pub(crate) const PAGE: &str = "index.html";

type Render = fn(&Report) -> String;
type IsOurs = fn(&str) -> bool;

/// Each file, with a test that tells one of any release of Lantern from the user's own.
const FILES: [(&str, Render, IsOurs); 5] = [
    ("hazards.sarif", formats::sarif, |it| it.contains(r#""driver":{"name":"Lantern""#)),
    ("summary.md", formats::markdown, |it| {
        ["## ✅ Lantern: ", "## ❌ Lantern: "].iter().any(|start| it.starts_with(start))
    }),
    ("junit.xml", formats::junit, |it| it.contains("?>\n<testsuites name=\"lantern\" tests=")),
    (PAGE, formats::page, |it| {
        it.contains("<title>Lantern: ") && it.contains("<script id=\"run\"")
    }),
    (JSON, formats::json, |it| it.starts_with(r#"{"format":"#) && it.contains(r#","adapters":["#)),
];

/// Creates the output folder, and checks that it can be written and that a report would replace
/// nothing but a report, before any time is spent on a run. What it already holds is left alone, so
/// it may be the baseline.
pub fn prepare_folder(out: &Path) -> Result<(), Error> {
    refuse_foreign_files(out)?;
    FILES.iter().try_for_each(|(name, ..)| Staged::new(out, name, &[]).map(drop))?;
    Staged::new(&out.join(pictures::FOLDER), JSON, &[]).map(drop)
}

fn refuse_foreign_files(out: &Path) -> Result<(), Error> {
    for (name, _, is_ours) in FILES {
        let path = out.join(name);
        let bytes =
            if path.is_file() { fs::read(&path).map_err(reading(&path))? } else { Vec::new() };
        if !bytes.is_empty() && !is_ours(&String::from_utf8_lossy(&bytes)) {
            let cause = "it is not Lantern's, and a report would replace it. Name another folder with --out";
            return Err(Error::in_file(&path, cause));
        }
    }
    Ok(())
}

impl Report {
    /// Reads the report in `folder`.
    pub fn load(folder: &Path) -> Result<Self, Error> {
        /// The one field that every format has.
        #[derive(Deserialize)]
        struct Versioned {
            format: u64,
        }

        let path = folder.join(JSON);
        let bytes = fs::read(&path).map_err(reading(&path))?;
        let unreadable = |cause: serde_json::Error| damaged(&path, printable(&cause.to_string()));
        match serde_json::from_slice::<Versioned>(&bytes).map_err(unreadable)?.format {
            FORMAT => serde_json::from_slice(&bytes).map_err(unreadable),
            0 => Err(damaged(&path, "there is no format 0")),
            format => Err(Error::in_file(
                &path,
                format!(
                    "it has format {format}, and this Lantern reads format {FORMAT}: upgrade Lantern"
                ),
            )),
        }
    }

    /// Writes `report.json`, `index.html`, `junit.xml`, `summary.md` and `hazards.sarif`, and then
    /// removes the pictures of earlier runs. No file is replaced before all are written in full.
    pub fn write(&self, out: &Path) -> Result<(), Error> {
        refuse_foreign_files(out)?;
        let files = FILES.map(|(name, render, _)| Staged::new(out, name, render(self).as_bytes()));
        let files = files.into_iter().collect::<Result<Vec<_>, _>>()?;
        files.into_iter().try_for_each(Staged::commit)?;

        let current: HashSet<_> = self.results.iter().flat_map(CaseResult::files).collect();
        let is_stale = |name: &str| {
            PicturePath::named(name)
                .is_some_and(|picture| !current.contains(&picture) && picture.read(out).is_ok())
        };
        tidy(out, |_| false);
        tidy(&out.join(pictures::FOLDER), is_stale);
        Ok(())
    }
}

/// Removes leftovers and stale files. The report is already whole, so a failure here is harmless.
fn tidy(folder: &Path, is_stale: impl Fn(&str) -> bool) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|it| staged::is_leftover(it) || is_stale(it)) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
