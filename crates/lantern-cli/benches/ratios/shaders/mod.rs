//! Shaders as a subject: the interpreter against its peers, whole verdicts, and the other ways in.

mod case;
pub(crate) mod draws;
mod kernel;
pub(crate) mod library;
pub(crate) mod memory;
pub(crate) mod values;
pub(crate) mod verdicts;
mod watch;
pub(crate) mod ways;
