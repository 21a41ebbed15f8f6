//! On Unix a worker leads a process group, so that a user's preprocessor ends with it.

pub(super) use platform::{kill, lead};

#[cfg(unix)]
mod platform {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use rustix::process::{Pid, Signal, kill_process_group};

    pub(crate) fn lead(worker: &mut Command) -> &mut Command {
        worker.process_group(0)
    }

    pub(crate) fn kill(worker: u32) {
        // It fails only if nothing is left to kill.
        let _ = Pid::from_raw(worker.cast_signed()).map(|id| kill_process_group(id, Signal::KILL));
    }
}

#[cfg(not(unix))]
mod platform {
    use std::process::Command;

    pub(crate) fn lead(worker: &mut Command) -> &mut Command {
        worker
    }

    pub(crate) fn kill(_worker: u32) {}
}
