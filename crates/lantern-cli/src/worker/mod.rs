//! Drivers crash and hang, so they are only ever loaded in a child process: a worker.
//!
//! Parent and worker exchange JSON, one message to a line.

mod child;
mod group;
mod parent;

use std::path::PathBuf;

use lantern_drivers::{Adapter, Source};
use lantern_parity::internal::{CaseFile, Error, Progress, Settings};
use serde::{Deserialize, Serialize};

pub(crate) use child::serve;
pub(crate) use parent::Worker;

/// What a worker is asked. Each variant says what it answers with.
#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// The source's adapters.
    List(Source),
    /// Work on one case. A worker keeps the first adapter that it is given.
    Case { adapter: Box<Adapter>, file: CaseFile, settings: Settings, task: Task },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    /// The case's result.
    Judge { out: PathBuf },
    /// The case's warnings.
    Render { out: PathBuf },
    /// The explanation.
    Explain { x: u32, y: u32 },
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Progress(Progress),
    Done(Result<serde_json::Value, Error>),
}
