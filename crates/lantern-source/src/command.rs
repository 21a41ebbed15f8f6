//! Running a program that prints a shader, or converts one.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::Error;
use crate::file::{MAX_BYTES, read_to_limit, too_long};

pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(60);

/// How a program ended, and what it printed.
pub(crate) struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// A command that runs in `folder`, where a relative path to `program` starts too.
pub(crate) fn new(program: &Path, folder: &Path) -> Result<Command, Error> {
    let folder = std::path::absolute(Path::new(".").join(folder))
        .map_err(|cause| Error::new(format!("cannot run `{}`: {cause}", program.display())))?;
    // Platforms disagree on where such a path starts.
    let is_path = program.components().count() > 1;
    let mut command = Command::new(if is_path { folder.join(program) } else { program.into() });
    command.current_dir(folder);
    Ok(command)
}

pub(crate) fn run(command: Command, name: &str, time_limit: Duration) -> Result<Output, Error> {
    let failure = |cause| Error::new(format!("cannot run `{name}`: {cause}"));
    let mut running = Running::start(command).map_err(failure)?;
    let deadline = Instant::now() + time_limit;
    let status = loop {
        if let Some(status) = running.child.try_wait().map_err(failure)? {
            break status;
        } else if running.printed().map_err(failure)? > 2 * MAX_BYTES {
            return Err(too_long(&format!("the output of `{name}`")));
        } else if Instant::now() > deadline {
            let seconds = time_limit.as_secs();
            return Err(Error::could_not_run(format!(
                "`{name}` did not finish within {seconds} s"
            )));
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    let printed = |file| rewound(file).and_then(read_to_limit).map_err(failure);
    let stderr = String::from_utf8_lossy(&printed(&running.stderr)?).into_owned();
    Ok(Output { status, stdout: printed(&running.stdout)?, stderr })
}

fn rewound(mut file: &File) -> io::Result<File> {
    file.rewind()?;
    file.try_clone()
}

/// A program that prints into files: unlike a pipe, they neither fill up nor wait for its children.
struct Running {
    child: Child,
    stdout: File,
    stderr: File,
}

impl Running {
    fn start(mut command: Command) -> io::Result<Self> {
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let child = command
            .stdin(Stdio::null())
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()?;
        Ok(Self { child, stdout, stderr })
    }

    fn printed(&self) -> io::Result<u64> {
        Ok(self.stdout.metadata()?.len() + self.stderr.metadata()?.len())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Neither matters once the program has ended by itself.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_outlasts_its_time_is_stopped() {
        let mut sleep = Command::new("sleep");
        sleep.arg("1000");
        let error = run(sleep, "sleep", Duration::ZERO).err().unwrap();
        assert!(!error.is_bad_input);
        assert_eq!(error.to_string(), "`sleep` did not finish within 0 s");
    }
}
