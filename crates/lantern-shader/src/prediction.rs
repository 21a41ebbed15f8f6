//! What the CPU makes of a shader, in the verdict's terms.

use lantern_image::sha256_hex;
use lantern_interp::{Bounds, Options, Output, Ranges, ValueRange, Values};
use lantern_sampling::Interval;
use lantern_source::Shader;
use lantern_verdict::{Bound, Bounded, Class, Error, Evidence, Margin, ValueGate};

use crate::view::View;
use crate::{Launch, Policy};

/// A value for each scalar of each output.
#[derive(Clone)]
pub struct Actual(pub Vec<Vec<f64>>);

impl Actual {
    /// Those of a run on the CPU.
    pub fn plain(values: &Values) -> Self {
        Self(values.outputs.iter().map(|output| output.values.clone()).collect())
    }

    /// The hash of the bytes that would hold them on an adapter, in the outputs of `plain`.
    pub fn sha256(&self, plain: &Values) -> String {
        let outputs = plain.outputs.iter().zip(&self.0);
        sha256_hex(&outputs.flat_map(|(output, values)| output.encode(values)).collect::<Vec<_>>())
    }
}

impl PartialEq for Actual {
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().flatten().zip(other.0.iter().flatten()).all(|(&a, &b)| is_same(a, b))
    }
}

/// Equal, or both NaN.
pub(crate) fn is_same(a: f64, b: f64) -> bool {
    a == b || a.is_nan() && b.is_nan()
}

/// A shader's plain values, their ranges and its hazards.
pub struct Prediction {
    /// What was run.
    pub launch: Launch,
    /// What came of it.
    pub bounds: Bounds,
    margin: Margin,
}

impl Prediction {
    pub(crate) fn new(
        shader: &Shader,
        launch: Launch,
        policy: &Policy,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Self, Error> {
        let options = Options { progress: Some(progress), ..policy.options() };
        let bounds = launch.bounds(&options).map_err(|error| error.in_shader(shader))?;
        Ok(Self { launch, bounds, margin: policy.margin })
    }

    /// False if a loop never ends. There are then no ranges.
    pub fn is_finished(&self) -> bool {
        self.bounds.values.finished
    }

    pub(crate) fn views(&self) -> Vec<View<'_>> {
        View::all(&self.launch, &self.bounds.values)
    }

    pub(crate) fn gate(&self, output: usize) -> ValueGate<OutputBounds<'_>> {
        ValueGate { bounds: OutputBounds::of(&self.bounds, output), margin: self.margin }
    }

    /// Puts what was appended through an atomic counter into the reference's order.
    pub(crate) fn arranged(&self, mut actual: Actual) -> Actual {
        self.bounds.ranges.iter().zip(&mut actual.0).for_each(|(it, values)| it.arrange(values));
        actual
    }

    /// Whether a value lies outside its range.
    pub(crate) fn rejects(&self, actual: &Actual) -> bool {
        actual.0.iter().enumerate().any(|(output, values)| self.gate(output).rejects(values))
    }

    pub(crate) fn writes_nothing(&self) -> bool {
        self.classes().all(|class| class == Class::Untouched)
    }

    pub(crate) fn evidence(&self) -> Evidence {
        Evidence {
            reference: None,
            narrow: self.classes().filter(|&it| it == Class::Narrow).count() as u64,
        }
    }

    fn classes(&self) -> impl Iterator<Item = Class> {
        let outputs = self.bounds.ranges.iter().zip(&self.bounds.values.outputs);
        outputs.flat_map(|(ranges, output)| (0..output.values.len()).map(|at| ranges.get(at).class))
    }
}

/// The ranges of one output. A value that the run left out may be anything.
#[derive(Clone, Copy)]
pub(crate) struct OutputBounds<'a> {
    output: &'a Output,
    ranges: &'a Ranges,
}

impl<'a> OutputBounds<'a> {
    pub(crate) fn of(bounds: &'a Bounds, output: usize) -> Self {
        Self { output: &bounds.values.outputs[output], ranges: &bounds.ranges[output] }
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
        let ValueRange { low, high, class } = self.ranges.get(index);
        Bound { expected, low, high, class }
    }

    fn pieces(&self, index: usize) -> Option<&[Interval]> {
        self.is_computed(index).then(|| self.ranges.pieces(index))
    }
}
