//! The way from a worker to its parent.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::Sender;

use lantern_gpu::{Outputs, Piece};

use super::Reply;

/// The worker's end.
pub(super) struct Outbox(Box<dyn Write + Send>);

impl Outbox {
    /// Takes over the standard output. What a driver prints there goes to the standard error, so
    /// that it cannot land among an output's bytes.
    #[cfg(unix)]
    pub(super) fn open() -> io::Result<Self> {
        let pipe = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
        rustix::stdio::dup2_stdout(io::stderr())?;
        Ok(Self(Box::new(std::fs::File::from(pipe))))
    }

    #[cfg(not(unix))]
    pub(super) fn open() -> io::Result<Self> {
        Ok(Self(Box::new(io::stdout())))
    }

    pub(super) fn send(&mut self, reply: &Reply) -> io::Result<()> {
        // The first line break ends whatever else may have been printed.
        self.0.write_all(format!("\n{}\n", serde_json::to_string(reply)?).as_bytes())
    }

    pub(super) fn send_piece(&mut self, Piece { part, whole, bytes }: Piece) -> io::Result<()> {
        self.send(&Reply::Piece { part, whole, length: bytes.len() as u64 })?;
        self.0.write_all(bytes)
    }
}

/// The parent's end, until the worker is gone. An answer comes with the outputs that preceded it.
pub(super) fn forward(pipe: impl Read, to: &Sender<(Reply, Outputs)>) -> Option<()> {
    let (mut pipe, mut outputs) = (BufReader::new(pipe), Outputs::default());
    loop {
        let line = (&mut pipe).split(b'\n').next()?.ok()?;
        match serde_json::from_slice(&line) {
            Ok(Reply::Piece { part, whole, length }) => {
                (&mut pipe).take(length).read_to_end(outputs.growing(part, whole)).ok()?;
            }
            Ok(step @ Reply::Progress(_)) => to.send((step, Outputs::default())).ok()?,
            Ok(answer @ Reply::Done(_)) => to.send((answer, std::mem::take(&mut outputs))).ok()?,
            Err(_) => {}
        }
    }
}
