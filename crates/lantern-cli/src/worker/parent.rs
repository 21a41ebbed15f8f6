//! The parent's side: it starts a worker, times it, and replaces it when it fails.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use lantern_drivers::Source;
use lantern_parity::internal::{Error, Progress};
use serde::de::DeserializeOwned;

use super::{Reply, Request, group};
use crate::arguments::Patience;

/// How many of a dead worker's last lines are shown.
const LAST_WORDS: usize = 12;

/// A child process that is started when it is needed, and again after it has failed.
pub(crate) struct Worker {
    source: Source,
    timeout: Duration,
    process: Option<Process>,
}

impl Worker {
    pub(crate) fn new(source: &Source, patience: Patience) -> Self {
        Self { source: source.clone(), timeout: patience.duration(), process: None }
    }

    pub(crate) fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        observe: impl FnMut(&Progress),
    ) -> Result<T, Error> {
        let request = serde_json::to_string(request).map_err(Error::bad_input)?;
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.source)
                .map_err(|cause| Error::could_not_run(format!("cannot start a worker: {cause}")))?,
        };
        let answer = process.exchange(&request, self.timeout, observe)?;
        self.process = Some(process);
        serde_json::from_value(answer).map_err(Error::could_not_run)
    }

    /// Ends the process, so that the next request gets a fresh device.
    pub(crate) fn retire(&mut self) {
        self.process = None;
    }
}

struct Process {
    child: Child,
    replies: Receiver<Reply>,
    /// The last lines of its standard error, sent when that closes.
    last_words: Receiver<VecDeque<String>>,
}

impl Process {
    fn start(source: &Source) -> io::Result<Self> {
        let ((output, to_output), (errors, to_errors)) = (io::pipe()?, io::pipe()?);
        let child = group::lead(&mut Command::new(std::env::current_exe()?))
            .arg("worker")
            .envs(source.child_environment())
            .stdin(Stdio::piped())
            .stdout(to_output)
            .stderr(to_errors)
            .spawn()?;
        let ((reply_sender, replies), (words_sender, last_words)) =
            (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            lines(output)
                .filter_map(|line| serde_json::from_str(&line).ok())
                .try_for_each(|reply| reply_sender.send(reply).ok())
        });
        std::thread::spawn(move || {
            let mut last = VecDeque::new();
            for line in lines(errors) {
                last.drain(..last.len().saturating_sub(LAST_WORDS - 1));
                last.push_back(line);
            }
            words_sender.send(last)
        });
        Ok(Self { child, replies, last_words })
    }

    /// Only a step in the adapter is timed: the rest is Lantern's own work, which ends.
    fn exchange(
        &mut self,
        request: &str,
        timeout: Duration,
        mut observe: impl FnMut(&Progress),
    ) -> Result<serde_json::Value, Error> {
        // If this fails the worker is dead, which the loop finds and explains.
        let _ = self.child.stdin.as_mut().map(|input| writeln!(input, "{request}"));
        let mut step = Progress { doing: "starting".to_owned(), in_adapter: false, share: 0.0 };
        loop {
            match self.replies.recv_timeout(if step.in_adapter { timeout } else { Duration::MAX }) {
                Ok(Reply::Done(answer)) => return answer,
                Ok(Reply::Progress(progress)) => {
                    observe(&progress);
                    step = progress;
                }
                Err(RecvTimeoutError::Timeout) => {
                    return Err(Error::could_not_run(format!(
                        "the adapter timed out after {} s while {}. Does a shader loop for ever? If it is only slow, raise --timeout",
                        timeout.as_secs(),
                        step.doing,
                    )));
                }
                Err(RecvTimeoutError::Disconnected) => return Err(self.obituary(&step.doing)),
            }
        }
    }

    fn obituary(&mut self, doing: &str) -> Error {
        let status =
            self.child.wait().map_or_else(|cause| cause.to_string(), |status| status.to_string());
        // A program that the worker started may still hold the pipe open.
        let mut lines = self.last_words.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        lines.push_front(format!("the worker process died while {doing} ({status})"));
        Error::could_not_run(lines.make_contiguous().join("\n"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Asking politely would not do: some drivers hang at shutdown.
        group::kill(self.child.id());
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn lines(pipe: impl Read) -> impl Iterator<Item = String> {
    BufReader::new(pipe)
        .split(b'\n')
        .map_while(Result::ok)
        .map(|line| String::from_utf8_lossy(&line).into_owned())
}
