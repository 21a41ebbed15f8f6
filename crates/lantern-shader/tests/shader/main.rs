//! Shaders with their inputs, on the CPU and on every adapter of this machine.

#![cfg(test)]

mod adapters;
mod agreement;
mod glsl;
mod handover;
mod inputs;
mod jobs;
mod kernels;
mod languages;
mod mutants;
mod precise;
mod random_draws;
mod resource_arrays;
mod sampled;
mod spirv;
mod undefined_constants;
mod vulkan;

use lantern_interp::{Bounded, Bounds, Class, Options, Ranges};
use lantern_shader::{Description, Error, Launch};
use lantern_source::{File, Request, Shader};
use naga::Span;

/// A shader, and what a case says of it.
struct Case {
    shader: Shader,
    description: Description,
}

impl Case {
    fn new(wgsl: &str) -> Self {
        Self::of(File::new("shader.wgsl", wgsl), None)
    }

    fn function(wgsl: &str, name: &str) -> Self {
        Self::of(File::new("shader.wgsl", wgsl), Some(name.into()))
    }

    fn of(file: File, entry: Option<String>) -> Self {
        let request = Request { files: vec![file], entry: entry.clone(), ..Request::default() };
        let shader = lantern_source::load(&request).unwrap_or_else(|error| panic!("{error}"));
        Self { shader, description: Description { entry, ..Description::default() } }
    }

    fn inputs(mut self, toml: &str) -> Self {
        self.description.inputs = toml::from_str(toml).unwrap();
        self
    }

    fn size(mut self, size: [u32; 2]) -> Self {
        self.description.size = Some(size);
        self
    }

    fn dispatch(mut self, workgroups: [u32; 3]) -> Self {
        self.description.dispatch = Some(workgroups);
        self
    }

    fn try_subject(&self) -> Result<Launch, Error> {
        Launch::new(&self.shader, &self.description, &|name| Err(format!("there is no {name}")))
    }

    fn launch(&self) -> Launch {
        self.try_subject().unwrap_or_else(|error| panic!("{error}"))
    }

    fn line(&self, span: Span) -> u32 {
        self.shader.locate(span).unwrap().line.unwrap()
    }
}

/// A shader's text, and what it should make of `i`.
type Form<Text = &'static str> = (Text, fn(i32) -> i32);

fn bounds(launch: &Launch) -> Bounds {
    launch.bounds(&Options::default()).unwrap()
}

/// The share of the written values that are narrow.
fn narrow_share(bounds: &Bounds) -> f64 {
    let outputs = bounds.values.outputs.iter().zip(&bounds.ranges);
    let classes = outputs
        .flat_map(|(output, ranges)| (0..output.values.len()).map(|at| ranges.bound(at).class));
    let written: Vec<_> = classes.filter(|&class| class != Class::Untouched).collect();
    written.iter().filter(|&&class| class == Class::Narrow).count() as f64 / written.len() as f64
}

/// For each adapter that has the features, how many of its values lie outside `bounds`.
fn outside(launch: &Launch, bounds: &Bounds) -> Vec<(String, usize)> {
    let count = |(actual, ranges): (&Vec<f64>, &Ranges)| {
        actual.iter().enumerate().filter(|&(at, &value)| !ranges.allows(at, value)).count()
    };
    let all = adapters::run(launch, bounds).unwrap().into_iter();
    all.map(|(id, outputs)| (id, outputs.iter().zip(&bounds.ranges).map(count).sum())).collect()
}

/// The bounds of a launch that has no hazard, and is within them on every adapter.
#[track_caller]
fn passing(launch: &Launch) -> Bounds {
    let bounds = bounds(launch);
    assert_eq!(bounds.hazards, []);
    let counts = outside(launch, &bounds);
    assert!(counts.iter().all(|(_, count)| *count == 0), "{counts:?}");
    assert!(narrow_share(&bounds) > 0.0);
    bounds
}
