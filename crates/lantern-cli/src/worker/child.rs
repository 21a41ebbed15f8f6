//! The worker's side.

use std::io::{self, BufRead, ErrorKind, Write, stderr, stdin};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use lantern_drivers::{Adapter, Opened};
use lantern_gpu::Job;
use lantern_parity::internal::{Device, Error, Halt, Launcher, Progress, Runner, measure};
use lantern_report::Status;
use serde_json::{Value, to_value};

use super::replies::Outbox;
use super::{Reply, Request, Task, group};

/// As much as a main thread has, since a module is read as deeply as it is nested.
const STACK_BYTES: usize = 8 << 20;

/// Answers requests until the parent goes away.
pub(crate) fn serve() -> Result<Status, Error> {
    let parent = Parent(Arc::new(Mutex::new(Outbox::open().map_err(Error::could_not_run)?)));
    let (sender, requests) = mpsc::channel();
    // This thread notices that the parent is gone, however it went, even while a driver hangs.
    let listen = move || {
        while next_request().is_ok_and(|request| sender.send(request).is_ok()) {}
        die();
    };
    let listener = std::thread::Builder::new().stack_size(STACK_BYTES);
    listener.spawn::<_, ()>(listen).map_err(Error::could_not_run)?;
    let mut server = Server { parent: parent.clone(), listed: None, device: None };
    for (request, job) in requests {
        let answer = server.answer(request, job);
        parent.tell(|outbox| outbox.send(&Reply::Done(answer)));
    }
    Ok(Status::Passed)
}

fn next_request() -> io::Result<(Request, Option<Job>)> {
    let mut input = stdin().lock();
    let line = (&mut input).lines().next().ok_or(ErrorKind::UnexpectedEof)??;
    let mut read = || -> io::Result<_> {
        let request: Request = serde_json::from_str(&line)?;
        let has_job = matches!(request, Request::On(_, Task::Job { .. }));
        Ok((request, has_job.then(|| Job::read_from(&mut input)).transpose()?))
    };
    // The parent quotes this, if it is still there.
    read().inspect_err(|cause| _ = writeln!(stderr(), "cannot read a request: {cause}"))
}

#[derive(Clone)]
struct Parent(Arc<Mutex<Outbox>>);

impl Parent {
    fn tell(&self, send: impl FnOnce(&mut Outbox) -> io::Result<()>) {
        if send(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)).is_err() {
            die();
        }
    }

    fn observer(&self) -> impl Fn(Progress) + Send + use<> {
        let parent = self.clone();
        move |progress| parent.tell(|outbox| outbox.send(&Reply::Progress(progress)))
    }
}

struct Server {
    parent: Parent,
    /// Kept from a listing, so that the driver is loaded only once.
    listed: Option<Opened>,
    device: Option<Device>,
}

impl Server {
    fn answer(&mut self, request: Request, job: Option<Job>) -> Result<Value, Error> {
        let parent = self.parent.clone();
        let answer = match request {
            Request::List(source) => {
                let doing = "loading the driver".to_owned();
                parent.observer()(Progress { doing, in_adapter: true, share: 0.0 });
                // The parent names the driver, as it must for a crash or a time-out too.
                let opened = source.open().map_err(|error| Error::could_not_run(error.cause))?;
                to_value(Vec::from_iter(self.listed.insert(opened).iter().map(|(it, _)| it)))
            }
            Request::Measure(adapter) => to_value(measure(self.device(&adapter)?)?),
            Request::On(adapter, Task::Errand(errand)) => {
                Ok(self.device(&adapter)?.perform(*errand)?)
            }
            Request::On(adapter, Task::SubgroupSize) => {
                to_value(self.device(&adapter)?.subgroup_size()?)
            }
            Request::On(adapter, Task::Job { doing }) => {
                let job = job.ok_or_else(|| Error::could_not_run("the job did not arrive"))?;
                let answer = self.device(&adapter)?.stream_job(&doing, job, &mut |piece| {
                    parent.tell(|outbox| outbox.send_piece(piece));
                });
                match answer {
                    // A driver that has failed is replaced, so that is no answer.
                    Err(Halt::Failed(error)) => return Err(error),
                    answer => to_value(answer),
                }
            }
        };
        answer.map_err(Error::could_not_run)
    }

    fn device(&mut self, adapter: &Adapter) -> Result<&mut Device, Error> {
        let device = match self.device.take() {
            Some(device) => device,
            None => Device::open_among(self.listed.take(), adapter, self.parent.observer())?,
        };
        Ok(self.device.insert(device))
    }
}

/// Ends the process without running a driver's exit handlers, which wait for a hung shader.
fn die() -> ! {
    group::kill(std::process::id());
    std::process::abort()
}
