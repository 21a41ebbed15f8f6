//! Drivers crash and hang, so they are only ever loaded in a child process: a worker.
//!
//! Parent and worker exchange JSON, one message to a line.

mod child;
mod group;
mod parent;
mod remote;

use lantern_drivers::{Adapter, Source};
use lantern_parity::internal::{Errand, Error, Progress};
use serde::{Deserialize, Serialize};

pub(crate) use child::serve;
pub(crate) use parent::Worker;
pub(crate) use remote::Remote;

/// What a worker is asked. Each variant says what it answers with.
#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// The source's adapters.
    List(Source),
    /// The measurements of its sampler and builtins.
    Measure(Box<Adapter>),
    /// Errand on one case. A worker keeps the first adapter that it is given.
    Case { adapter: Box<Adapter>, errand: Box<Errand> },
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Progress(Progress),
    Done(Result<serde_json::Value, Error>),
}
