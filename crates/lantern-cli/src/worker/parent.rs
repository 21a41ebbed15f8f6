//! The parent's side: it starts a worker, times it, and replaces it when it fails.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use lantern_drivers::Source;
use lantern_gpu::{Job, Outputs};
use lantern_parity::internal::{Error, Progress};
use serde::de::DeserializeOwned;

use super::{Reply, Request, group, replies};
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
        self.ask_with(request, None, observe).map(|(answer, _)| answer)
    }

    /// The same, with the job that follows the request, and the outputs that precede the answer.
    pub(crate) fn ask_with<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        job: Option<Job>,
        observe: impl FnMut(&Progress),
    ) -> Result<(T, Outputs), Error> {
        let request = serde_json::to_string(request).map_err(Error::bad_input)?;
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.source)
                .map_err(|cause| Error::could_not_run(format!("cannot start a worker: {cause}")))?,
        };
        process.send(&request, job)?;
        let (answer, outputs) = process.await_answer(self.timeout, observe)?;
        self.process = Some(process);
        Ok((serde_json::from_value(answer).map_err(Error::could_not_run)?, outputs))
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    /// Ends the process, so that the next request gets a fresh device.
    pub(crate) fn retire(&mut self) {
        self.process = None;
    }
}

struct Process {
    child: Child,
    replies: Receiver<(Reply, Outputs)>,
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
        std::thread::spawn(move || replies::forward(output, &reply_sender));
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

    fn send(&mut self, request: &str, job: Option<Job>) -> Result<(), Error> {
        let Some(mut input) = self.child.stdin.as_mut().map(BufWriter::new) else { return Ok(()) };
        let sent = writeln!(input, "{request}")
            .and_then(|()| job.map_or(Ok(()), |job| job.write_to(&mut input)))
            .and_then(|()| input.flush());
        match sent {
            // A broken pipe is a dead worker, which waiting for its answer finds and explains.
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::could_not_run(format!("cannot write to the worker: {cause}")))
            }
            _ => Ok(()),
        }
    }

    /// Only a step in the adapter is timed: the rest is Lantern's own work, which ends.
    fn await_answer(
        &mut self,
        timeout: Duration,
        mut observe: impl FnMut(&Progress),
    ) -> Result<(serde_json::Value, Outputs), Error> {
        let mut step = Progress { doing: "starting".to_owned(), in_adapter: false, share: 0.0 };
        loop {
            match self.replies.recv_timeout(if step.in_adapter { timeout } else { Duration::MAX }) {
                Ok((Reply::Done(answer), outputs)) => return Ok((answer?, outputs)),
                Ok((Reply::Piece { .. }, _)) => {}
                Ok((Reply::Progress(progress), _)) => {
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
