//! `lantern adapters` and `lantern setup`.

use lantern_drivers::{Adapter, fetch};
use lantern_parity::internal::{Error, Measurement};
use lantern_report::{Status, printable};

use crate::arguments::Patience;
use crate::survey::Survey;
use crate::terminal::{note, say, say_json};
use crate::worker::{Request, Worker};

pub(crate) fn list(json: bool) -> Result<Status, Error> {
    let adapters = Survey::take(&[], Patience::USUAL).select_aloud("all");
    if json {
        say_json(&adapters.as_deref().unwrap_or_default())?;
    }
    let adapters = adapters?;
    let width = adapters.iter().map(|adapter| adapter.id.len()).max().unwrap_or_default();
    for Adapter { id, kind, name, driver, .. } in adapters.iter().filter(|_| !json) {
        say(printable(&format!("{id:<width$}  {:<11}  {name}, {driver}", kind.name())));
    }
    Ok(Status::Passed)
}

pub(crate) fn measure(json: bool) -> Result<Status, Error> {
    let mut listed = Vec::new();
    let adapters = Survey::take(&[], Patience::USUAL).select_aloud("all")?;
    for adapter in adapters {
        let request = Request::Measure(adapter.clone().into());
        let measurements: Vec<Measurement> =
            Worker::new(&adapter.source, Patience::USUAL).ask(&request, |_| {})?;
        if !json {
            say(table(&adapter, &measurements));
        }
        let mut entry = serde_json::json!(adapter);
        entry["measurements"] = serde_json::json!(measurements);
        listed.push(entry);
    }
    if json {
        say_json(&listed)?;
    }
    Ok(Status::Passed)
}

fn table(adapter: &Adapter, measurements: &[Measurement]) -> String {
    let row = |[name, measured, typical, conformant, remark]: [&str; 5]| {
        format!("{name:<40}{measured:<19}{typical:<19}{conformant:<19}{remark}")
            .trim_end()
            .to_owned()
            + "\n"
    };
    let rows = measurements.iter().map(|it| {
        let remark = match (it.is_typical, it.is_conformant) {
            (true, _) => "",
            (false, true) => "needs --profile conformant",
            (false, false) => "not allowed",
        };
        row([&format!("  {}", it.name), &it.measured, &it.typical, &it.conformant, remark])
    });
    row([&printable(&adapter.id), "measured", "typical", "conformant", ""])
        + &rows.collect::<String>()
}

pub(crate) fn set_up() -> Result<Status, Error> {
    fetch(|line| note(line))?;
    // Only GLSL needs it, and says so if it is missing.
    if let Err(cause) = lantern_source::fetch_glslang(|line| note(line)) {
        note(format!("warning: cannot fetch glslang, which reads GLSL: {cause}"));
    }
    list(false)
}
