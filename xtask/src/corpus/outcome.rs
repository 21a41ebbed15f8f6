//! What came of judging one entry point.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::launch::{Ending, launch};

/// After this, a run counts as a hang. It is long, since the machine may be busy.
const TIME_LIMIT: Duration = Duration::from_secs(600);
/// Beside the report.
const STORED: &str = "outcome.json";

/// Over all the adapters.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Outcome {
    pub is_loaded: bool,
    pub is_judged: bool,
    pub is_fully_reached: bool,
    pub has_hazard: bool,
    pub has_assumption: bool,
    pub lines: u64,
    pub reached_lines: u64,
    /// A value lay outside its range, or something crashed or hung.
    pub has_failed: bool,
    pub narrow_share: f64,
    /// Of processor time where the system tells it, and else by the clock.
    pub seconds: f64,
    pub remark: String,
}

impl Outcome {
    pub(super) fn stored(case: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(case.with_extension("").join(STORED)).ok()?).ok()
    }

    /// The report goes into a folder beside the case, and what is printed into a file there.
    pub(super) fn of_run(lantern: &Path, case: &Path, options: &[OsString]) -> Result<Self> {
        let (folder, log) = (case.with_extension(""), case.with_extension("log"));
        let (start, used) = (Instant::now(), children_seconds());
        let ending = launch(Command::new(lantern), case, options, TIME_LIMIT)?;
        let used = children_seconds().zip(used).map(|(after, before)| after - before);
        let mut outcome = match ending {
            Ending::Report(report) => Self::of_report(&report),
            Ending::Refused => {
                let remark = fs::read_to_string(log)?.lines().next().unwrap_or_default().into();
                Self { remark, ..Self::default() }
            }
            Ending::Crashed | Ending::Hung => {
                Self { has_failed: true, remark: "PANICKED OR HUNG".into(), ..Self::default() }
            }
        };
        outcome.seconds = used.unwrap_or(start.elapsed().as_secs_f64());
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(STORED), serde_json::to_vec(&outcome)?)?;
        Ok(outcome)
    }

    fn of_report(report: &Value) -> Self {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let results = list(&report["results"]);
        let first = results.iter().find(|it| it["values"].is_object()).unwrap_or(&Value::Null);
        let [narrow, total] =
            ["narrow", "total"].map(|key| first["values"][key].as_f64().unwrap_or(0.0));
        // A case also fails if too little of it is narrow, which is no fault of the ranges.
        let is_wrong = results.iter().any(|it| {
            let is_missed = list(&it["negatives"]).iter().any(|it| it["rejected"] == false);
            is_missed || it["values"]["outside"].as_u64() > Some(0)
        });
        let has_failed = is_wrong || results.iter().any(|it| it["cause"] == "could-not-run");
        // An entry whose loop does not end has no values, but may have been searched.
        let searched = results.iter().find(|it| it["coverage"].is_object()).unwrap_or(first);
        let [lines, reached_lines] =
            ["lines", "reached"].map(|key| searched["coverage"][key].as_u64().unwrap_or(0));
        let hazards = list(&first["hazards"]);
        let kinds = hazards.iter().filter_map(|hazard| hazard["kind"].as_str());
        let troubles = [results.clone(), list(&report["problems"])].concat();
        let message = troubles.iter().find_map(|it| it["message"].as_str()?.lines().next());
        let remarks = has_failed.then_some("FAILED").into_iter().chain(kinds).chain(message);
        Self {
            is_loaded: first.is_object() || results.iter().any(|it| it["cause"] != "bad-input"),
            is_judged: is_wrong || results.iter().any(|it| it["verdict"] == "pass"),
            is_fully_reached: list(&first["unreached"]).is_empty(),
            has_hazard: !hazards.is_empty(),
            has_assumption: results.iter().any(|it| !list(&it["assumptions"]).is_empty()),
            lines,
            reached_lines,
            has_failed,
            narrow_share: narrow / total.max(1.0),
            seconds: 0.0,
            remark: remarks.collect::<Vec<_>>().join(", "),
        }
    }
}

/// The processor time of the children that have ended, and of theirs, on Linux.
fn children_seconds() -> Option<f64> {
    const TICKS_PER_SECOND: f64 = 100.0;
    // These are fields 16 and 17. The second field is the program's name, which may hold spaces.
    let status = fs::read_to_string("/proc/self/stat").ok()?;
    let ticks = status.rsplit_once(") ")?.1.split(' ').skip(13).take(2);
    Some(ticks.map(|it| it.parse::<f64>().ok()).sum::<Option<f64>>()? / TICKS_PER_SECOND)
}
