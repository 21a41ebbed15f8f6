//! On Unix a worker leads a process group, so that a user's preprocessor ends with it.

use std::process::Command;

pub(super) fn lead(worker: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(worker, 0);
    worker
}

#[cfg(unix)]
pub(super) fn kill(worker: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    // It fails only if nothing is left to kill.
    let _ = Pid::from_raw(worker.cast_signed()).map(|id| kill_process_group(id, Signal::KILL));
}

#[cfg(not(unix))]
pub(super) fn kill(_worker: u32) {}
