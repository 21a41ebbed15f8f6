//! What the CPU makes of a shader, in the verdict's terms.

use lantern_image::sha256_hex;
use lantern_interp::{self as interp, Bounds, Options, Output, Ranges, Values};
use lantern_sampling::Interval;
use lantern_shader::Launch;
use lantern_source::Shader;
use lantern_verdict::{Bound, Bounded, Class, Margin, ValueGate};

use super::findings::Loaded;
use super::view::View;
use crate::Error;
use crate::case::ShaderCase;

/// A value for each scalar of each output.
pub(super) type Actual = Vec<Vec<f64>>;

/// A shader's plain values, their ranges and its hazards.
pub(super) struct Reference {
    pub(super) launch: Launch,
    pub(super) bounds: Bounds,
    margin: Margin,
}

impl Reference {
    /// Of the case's `launch`, or of the one that it is held against, which is in `shader`.
    pub(super) fn new(
        case: &ShaderCase,
        shader: &Shader,
        launch: Launch,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Self, Error> {
        let options = Options { progress: Some(progress), ..options(case) };
        let bounds = launch.bounds(&options).map_err(|error| Error::in_shader(shader, error))?;
        Ok(Self { launch, bounds, margin: case.margin })
    }

    /// False if a loop never ends. There are then no ranges.
    pub(super) fn is_finished(&self) -> bool {
        self.bounds.values.finished
    }

    pub(super) fn views(&self) -> Vec<View<'_>> {
        View::all(&self.launch, &self.bounds.values)
    }

    pub(super) fn gate(&self, output: usize) -> ValueGate<OutputBounds<'_>> {
        ValueGate { bounds: OutputBounds::of(&self.bounds, output), margin: self.margin }
    }

    /// Puts what was appended through an atomic counter into the reference's order.
    pub(super) fn arranged(&self, mut actual: Actual) -> Actual {
        self.bounds.ranges.iter().zip(&mut actual).for_each(|(it, values)| it.arrange(values));
        actual
    }

    /// Whether a value lies outside its range.
    pub(super) fn rejects(&self, actual: &Actual) -> bool {
        actual.iter().enumerate().any(|(output, values)| self.gate(output).rejects(values))
    }

    pub(super) fn plain(&self) -> Actual {
        self.bounds.values.outputs.iter().map(|output| output.values.clone()).collect()
    }

    pub(super) fn sha256(&self, actual: &Actual) -> String {
        sha256(&self.bounds.values, actual)
    }
}

/// Equal, or both NaN.
pub(super) fn is_same(a: f64, b: f64) -> bool {
    a == b || a.is_nan() && b.is_nan()
}

/// The hash of the bytes that would hold `actual` on an adapter.
pub(super) fn sha256(reference: &Values, actual: &Actual) -> String {
    let outputs = reference.outputs.iter().zip(actual);
    sha256_hex(&outputs.flat_map(|(output, values)| output.encode(values)).collect::<Vec<_>>())
}

pub(super) fn options(case: &ShaderCase) -> Options<'static> {
    Options { profile: case.profile, ..Options::default() }
}

/// The plain values alone, for a command that cannot go on without them.
pub(super) fn plain_values(Loaded { case, observer, .. }: &Loaded) -> Result<Values, Error> {
    let progress = |share| observer.announce("running on the CPU", share as f32);
    let values = case.launch.values(&Options { progress: Some(&progress), ..options(case) });
    let values = values.map_err(|error| Error::in_shader(&case.shader, error))?;
    values.finished.then_some(values).ok_or_else(endless)
}

pub(super) fn endless() -> Error {
    Error::bad_input(
        "a loop of the shader never ends, so it has no result. `lantern run` shows which",
    )
}

/// The ranges of one output. A value that the run left out may be anything.
#[derive(Clone, Copy)]
pub(super) struct OutputBounds<'a> {
    output: &'a Output,
    ranges: &'a Ranges,
}

impl<'a> OutputBounds<'a> {
    pub(super) fn of(bounds: &'a Bounds, output: usize) -> Self {
        Self { output: &bounds.values.outputs[output], ranges: &bounds.ranges[output] }
    }

    /// Whether a hazard spoils the value.
    pub(super) fn is_undefined(&self, index: usize) -> bool {
        self.is_computed(index) && self.ranges.get(index).class == Class::Undefined
    }

    fn is_computed(&self, index: usize) -> bool {
        self.output.computed.as_ref().is_none_or(|computed| computed[index])
    }
}

impl Bounded for OutputBounds<'_> {
    fn count(&self) -> usize {
        self.output.values.len()
    }

    fn bound(&self, index: usize) -> Bound {
        let expected = self.output.values[index];
        if !self.is_computed(index) {
            return Bound::undefined(expected);
        }
        let interp::ValueRange { low, high, class } = self.ranges.get(index);
        Bound { expected, low, high, class }
    }

    fn pieces(&self, index: usize) -> Option<&[Interval]> {
        self.is_computed(index).then(|| self.ranges.pieces(index))
    }
}
