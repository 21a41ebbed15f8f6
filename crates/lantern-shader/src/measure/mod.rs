//! What an adapter's sampler and builtins do, beside what each profile allows.
//!
//! This only informs. No verdict ever uses what is measured here.

mod builtins;
mod sampler;

use lantern_gpu::Device;
use lantern_interp::{Bounded, Options};
use lantern_sampling::Interval;
use lantern_source::{File, Request};
use lantern_verdict::{Error, Profile};
use serde::{Deserialize, Serialize};

use crate::{Description, Launch};

/// Inputs for each measurement.
const COUNT: usize = 2048;

/// One property of an adapter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measurement {
    /// What was measured.
    pub name: String,
    /// What the adapter does.
    pub measured: String,
    /// What the profile `typical` allows.
    pub typical: String,
    /// What the profile `conformant` allows.
    pub conformant: String,
    /// Whether every value lay within the first.
    pub is_typical: bool,
    /// Whether every value lay within the second.
    pub is_conformant: bool,
}

/// Measures the sampler, and then the builtins.
pub fn measure(device: &mut Device) -> Result<Vec<Measurement>, Error> {
    Ok([sampler::measure(device)?, builtins::measure(device)?].concat())
}

/// An adapter's value at each input, with the ideal one and the ranges of both profiles.
struct Readings {
    actual: Vec<f64>,
    ideal: Vec<f64>,
    allowed: [Vec<Interval>; 2],
}

impl Readings {
    /// The ideal values are the CPU's.
    fn of(launch: &Launch, device: &mut Device) -> Result<Self, Error> {
        let bounds = |profile| {
            launch.bounds(&Options { profile, ..Options::default() }).map_err(Error::could_not_run)
        };
        let both = [bounds(Profile::Typical)?, bounds(Profile::Conformant)?];
        let ranges = |bounds: &lantern_interp::Bounds| {
            (0..COUNT)
                .map(|at| bounds.ranges[0].bound(at))
                .map(|it| Interval::new(it.low, it.high))
                .collect()
        };
        Ok(Self {
            actual: launch.run_once(&both[0].values, device)?.0[0].to_vec(),
            ideal: both[0].values.outputs[0].values.to_vec(),
            allowed: both.each_ref().map(ranges),
        })
    }

    /// Shows the least and the greatest error, each in the `unit` of its ideal value.
    fn errors(
        &self,
        name: &str,
        unit: fn(f64) -> f64,
        show: fn(Interval) -> String,
    ) -> Measurement {
        let span = |ranges: &[Interval]| {
            let errors = ranges.iter().zip(&self.ideal);
            let errors = errors.map(|(range, &ideal)| range.map(|end| (end - ideal) / unit(ideal)));
            let span = errors.fold(Interval::point(0.0), Interval::hull);
            if span.is_finite() { show(span) } else { "unbounded".to_owned() }
        };
        let actual: Vec<_> = self.actual.iter().copied().map(Interval::point).collect();
        self.shown(name, span(&actual), self.allowed.each_ref().map(|ranges| span(ranges)))
    }

    fn shown(
        &self,
        name: &str,
        measured: String,
        [typical, conformant]: [String; 2],
    ) -> Measurement {
        let [is_typical, is_conformant] = self.allowed.each_ref().map(|ranges| {
            ranges.iter().zip(&self.actual).all(|(range, &actual)| range.contains(actual))
        });
        Measurement { name: name.into(), measured, typical, conformant, is_typical, is_conformant }
    }
}

/// A function of `parameters` that returns `expression`, called with each of `inputs`.
fn function<const N: usize>(
    parameters: &str,
    expression: &str,
    inputs: impl Iterator<Item = [f32; N]> + Clone,
) -> Result<Launch, Error> {
    let wgsl = format!("fn measured({parameters}) -> f32 {{ return {expression}; }}");
    let (entry, files) = (Some("measured".to_owned()), vec![File::new("measure.wgsl", wgsl)]);
    let shader =
        lantern_source::load(&Request { files, entry: entry.clone(), ..Request::default() })?;
    let launch = Launch::new(&shader, &Description { entry, ..Description::default() }, &|name| {
        Err(name.into())
    });
    let columns = (0..N).map(|at| inputs.clone().map(|input| input[at].into()).collect());
    Ok(launch.map_err(Error::could_not_run)?.with_calls(COUNT as u32, columns.collect()))
}

/// Evenly from 0 to 1.
fn shares() -> impl Iterator<Item = f32> + Clone {
    (0..COUNT).map(|index| index as f32 / (COUNT - 1) as f32)
}
