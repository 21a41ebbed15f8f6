//! Runs a launch on every adapter of this machine. The witness's tests use this module too.

use std::sync::{LazyLock, Mutex, PoisonError};

use lantern_gpu::{Gpu, Job};
use lantern_interp::{Bounded, Bounds};
use lantern_shader::Launch;

pub(crate) static GPUS: LazyLock<Mutex<Vec<(String, Gpu)>>> = LazyLock::new(|| {
    let found: Vec<_> =
        lantern_drivers::sources().iter().flat_map(|source| source.open().unwrap()).collect();
    let usable = found.into_iter().filter(|(adapter, _)| adapter.unfitness().is_none());
    Mutex::new(usable.map(|(adapter, handle)| (adapter.id, Gpu::new(&handle).unwrap())).collect())
});

/// The values of each output.
pub(crate) type Outputs = Vec<Vec<f64>>;

/// The job as a worker gets it.
pub(crate) fn as_sent(job: &Job) -> Job {
    let mut sent = Vec::new();
    job.write_to(&mut sent).unwrap();
    let mut unread = &sent[..];
    let received = Job::read_from(&mut unread).unwrap();
    assert!(unread.is_empty());
    received
}

/// What each adapter that has the features gives, in the order of `bounds`.
pub(crate) fn run(launch: &Launch, bounds: &Bounds) -> Result<Vec<(String, Outputs)>, String> {
    let all = run_on(launch, bounds, |_| true)?;
    if all.is_empty() { Err("no adapter can run it".into()) } else { Ok(all) }
}

/// The same for those of them whose id is wanted, which may be none.
pub(crate) fn run_on(
    launch: &Launch,
    bounds: &Bounds,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(String, Outputs)>, String> {
    let (job, mut all) = (as_sent(&launch.job()), Vec::new());
    let mut gpus = GPUS.lock().unwrap_or_else(PoisonError::into_inner);
    for (id, gpu) in gpus.iter_mut().filter(|it| is_wanted(&it.0)) {
        let returned = match gpu.run(&job) {
            Err(lantern_gpu::Error::Unsupported(_)) => continue,
            other => other.map_err(|error| format!("{id}: {error}"))?,
        };
        let mut outputs: Vec<_> =
            bounds.values.outputs.iter().map(|it| launch.decode(it, &returned).unwrap()).collect();
        bounds.arrange(&mut outputs);
        let outputs: Outputs = outputs.iter().map(|it| it.to_vec()).collect();
        let counts = bounds.ranges.iter().map(Bounded::count);
        assert!(outputs.iter().map(Vec::len).eq(counts), "{id}");
        all.push((id.clone(), outputs));
    }
    Ok(all)
}

/// What the first adapter that has the features returns.
#[allow(dead_code, reason = "the witness's tests share this file")]
pub(crate) fn first_outputs(launch: &Launch) -> Option<lantern_gpu::Outputs> {
    let mut gpus = GPUS.lock().unwrap_or_else(PoisonError::into_inner);
    gpus.iter_mut().find_map(|(_, gpu)| gpu.run(&launch.job()).ok())
}
