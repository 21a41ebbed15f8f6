//! Getting the user's WGSL, from files or from their preprocessor.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::{Error, Part, Sources};

/// The most WGSL that one file or command may give.
const MAX_BYTES: u64 = 4 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub(super) struct Source {
    /// What an error calls it.
    pub(super) name: String,
    pub(super) text: String,
}

pub(super) fn read(sources: &Sources) -> Result<Vec<Source>, Error> {
    match sources {
        Sources::Files(paths) => {
            paths.iter().map(|path| source(path.display().to_string(), open(path))).collect()
        }
        Sources::Command { arguments, folder } => Ok(vec![run(arguments, folder, TIME_LIMIT)?]),
    }
}

/// Opening a pipe would wait for ever.
fn open(path: &Path) -> io::Result<File> {
    match path.metadata()?.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("this is not a file")),
    }
}

fn refusal(message: String) -> Error {
    Error::Case { part: Part::Sources, message }
}

fn source(name: String, file: io::Result<File>) -> Result<Source, Error> {
    let unreadable =
        |cause: &dyn std::error::Error| refusal(format!("cannot read {name}: {cause}"));
    let bytes = file.and_then(read_to_limit).map_err(|cause| unreadable(&cause))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(too_long(&name));
    }
    let text = str::from_utf8(&bytes).map_err(|cause| unreadable(&cause))?;
    Ok(Source { text: text.trim_start_matches('\u{feff}').into(), name })
}

fn too_long(name: &str) -> Error {
    refusal(format!("{name} is longer than the limit of {} MiB", MAX_BYTES >> 20))
}

fn read_to_limit(file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map(|_| bytes)
}

fn run(arguments: &[String], folder: &Path, time_limit: Duration) -> Result<Source, Error> {
    let Some((program, arguments)) = arguments.split_first() else {
        return Err(refusal("`command` is empty; it needs at least a program".into()));
    };
    let name = format!("the output of `{program}`");
    let failure = |cause| refusal(format!("cannot run `{program}`: {cause}"));
    let mut running = Running::start(program, arguments, folder).map_err(failure)?;
    let deadline = Instant::now() + time_limit;
    let status = loop {
        if let Some(status) = running.child.try_wait().map_err(failure)? {
            break status;
        } else if running.printed().map_err(failure)? > 2 * MAX_BYTES {
            return Err(too_long(&name));
        } else if Instant::now() > deadline {
            return Err(Error::TimedOut {
                program: program.clone(),
                seconds: time_limit.as_secs(),
            });
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    if !status.success() {
        let stderr = rewound(&running.stderr).and_then(read_to_limit).map_err(failure)?;
        return Err(failed(program, status, &String::from_utf8_lossy(&stderr)));
    }
    source(name, rewound(&running.stdout))
}

fn failed(program: &str, status: ExitStatus, stderr: &str) -> Error {
    refusal(format!("`{program}` failed ({status})\n{stderr}").trim_end().into())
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
    fn start(program: &str, arguments: &[String], folder: &Path) -> io::Result<Self> {
        let folder = std::path::absolute(folder.join("."))?;
        // Platforms disagree on where a relative path to a program starts.
        let is_path = Path::new(program).components().count() > 1;
        let program = if is_path { folder.join(program) } else { program.into() };
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let child = Command::new(program)
            .args(arguments)
            .current_dir(folder)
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
        let result = run(&["sleep".into(), "1000".into()], Path::new(""), Duration::ZERO);
        assert!(matches!(result, Err(Error::TimedOut { program, .. }) if program == "sleep"));
    }
}
