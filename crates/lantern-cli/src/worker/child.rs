//! The worker's side.

use std::io::{Write, stdin, stdout};
use std::sync::mpsc;

use lantern_parity::internal::{Device, Error, Progress, Runner, Station, measure};
use lantern_report::Status;
use serde_json::{Value, to_value};

use super::{Reply, Request, group};

/// Answers requests until the parent goes away.
pub(crate) fn serve() -> Result<Status, Error> {
    let (sender, requests) = mpsc::channel();
    // This thread notices that the parent is gone, however it went, even while a driver hangs.
    std::thread::spawn(move || {
        let _ = stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        die();
    });
    let mut device = None;
    for line in requests {
        let request = serde_json::from_str(&line).map_err(Error::could_not_run);
        send(&Reply::Done(request.and_then(|request| answer(request, &mut device))));
    }
    Ok(Status::Passed)
}

fn answer(request: Request, device: &mut Option<Station>) -> Result<Value, Error> {
    let observe = |progress| send(&Reply::Progress(progress));
    let answer = match request {
        Request::List(source) => {
            observe(Progress {
                doing: "loading the driver".to_owned(),
                in_adapter: true,
                share: 0.0,
            });
            // The parent names the driver, as it must for a crash or a time-out too.
            let opened = source.open().map_err(|error| Error::could_not_run(error.cause))?;
            to_value(opened.iter().map(|(adapter, _)| adapter).collect::<Vec<_>>())
        }
        Request::Measure(adapter) => to_value(measure(&mut Device::open(&adapter, observe)?)?),
        Request::Case { adapter, errand } => {
            let device = match device {
                Some(device) => device,
                None => device.insert(Device::open(&adapter, observe)?.into()),
            };
            Ok(device.perform(*errand)?)
        }
    };
    answer.map_err(Error::could_not_run)
}

fn send(reply: &Reply) {
    // The first line break ends whatever a driver may have printed.
    let sent = serde_json::to_string(reply)
        .ok()
        .and_then(|json| stdout().write_all(format!("\n{json}\n").as_bytes()).ok());
    if sent.is_none() {
        die();
    }
}

/// Ends the process without running a driver's exit handlers, which wait for a hung shader.
fn die() -> ! {
    group::kill(std::process::id());
    std::process::abort()
}
