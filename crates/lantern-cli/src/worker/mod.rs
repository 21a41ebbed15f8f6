//! Drivers crash and hang, so they are only ever loaded in a child process: a worker.
//!
//! Parent and worker exchange JSON, one message to a line. Bulk follows its line as raw bytes: a
//! job on the way there, and pieces of its outputs on the way back.

mod child;
mod group;
mod parent;
mod remote;
mod replies;

use lantern_drivers::{Adapter, Source};
use lantern_gpu::Part;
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
    /// Work for a device. A worker keeps the first adapter that it is given.
    On(Box<Adapter>, Task),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    /// Whatever the errand asks for.
    Errand(Box<Errand>),
    /// The size, if the adapter has subgroups.
    SubgroupSize,
    /// The time that it took, or why the adapter refuses it. The job follows the request.
    Job { doing: String },
}

#[derive(Serialize, Deserialize)]
enum Reply {
    /// The next `length` bytes of a job's output follow.
    Piece {
        part: Part,
        whole: usize,
        length: u64,
    },
    Progress(Progress),
    Done(Result<serde_json::Value, Error>),
}
