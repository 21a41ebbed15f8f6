//! What the CPU makes of a shader, in the verdict's terms.

use itertools::Itertools;
use lantern_image::sha256_hex;
use lantern_interp::{At, Bounds, Demand, Numbers, Options, Ranges, Selection, Values};
use lantern_sampling::Interval;
use lantern_source::Shader;
use lantern_verdict::{Bound, Class, Error, Margin, Observer, ValueGate};

use crate::spelling::respell;
use crate::view::View;
use crate::{Launch, Policy, work_limit};

/// A value for each scalar of each output.
#[derive(Clone, PartialEq)]
pub struct Actual(pub Vec<Numbers>);

impl Actual {
    /// Those of a run on the CPU.
    pub fn plain(values: &Values) -> Self {
        Self(values.outputs.iter().map(|output| output.values.clone()).collect())
    }
}

impl Launch {
    /// The hash of the bytes in which a host would have the `plain` values, or others in their place.
    pub(crate) fn sha256(&self, plain: &Values, others: Option<&Actual>) -> String {
        let bytes = plain.outputs.iter().enumerate().map(|(at, output)| {
            self.raw_bytes(output, others.map_or(&output.values, |it| &it.0[at]))
        });
        sha256_hex(&bytes.concat())
    }
}

/// Equal, or both NaN.
pub(crate) fn is_same(a: f64, b: f64) -> bool {
    a == b || a.is_nan() && b.is_nan()
}

/// A shader's plain values, their ranges and its hazards.
#[derive(Clone)]
pub struct Prediction {
    /// What was run.
    pub launch: Launch,
    /// What came of it.
    pub bounds: Bounds,
    margin: Margin,
    options: Options<'static>,
    observer: Observer,
}

impl Prediction {
    pub(crate) fn new(
        shader: &Shader,
        launch: Launch,
        policy: &Policy,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Self, Error> {
        let mask = policy.scope.judged_pixels();
        let options = Options { progress: Some(progress), mask, ..policy.options() };
        let mut bounds = launch.bounds(&options).map_err(|error| error.in_shader(shader))?;
        bounds.hazards.iter_mut().for_each(|hazard| respell(shader, hazard));
        work_limit::check(shader, &bounds.values, &options)?;
        let (margin, options, observer) =
            (policy.margin, policy.options(), policy.observer.clone());
        Ok(Self { launch, bounds, margin, options, observer })
    }

    /// False if a loop never ends. There are then no ranges.
    pub fn is_finished(&self) -> bool {
        self.bounds.values.finished
    }

    pub(crate) fn views(&self) -> Vec<View<'_>> {
        View::all(&self.launch, &self.bounds.values)
    }

    pub(crate) fn gate(&self, output: usize) -> ValueGate<&Ranges> {
        ValueGate { bounds: &self.bounds.ranges[output], margin: self.margin }
    }

    /// Puts what was appended through an atomic counter into the reference's order.
    pub(crate) fn arranged(&self, mut actual: Actual) -> Actual {
        self.bounds.arrange(&mut actual.0);
        actual
    }

    /// Gives more values a range.
    pub(crate) fn derive(&mut self, demand: Demand) {
        let Launch { code, inputs, .. } = &self.launch;
        code.program
            .derive(inputs, &self.options, &mut self.bounds, demand)
            .expect("these inputs have been run once");
    }

    /// Those of the `disputed` values for which no cheap range is `enough`.
    pub(crate) fn unvouched(
        &self,
        disputed: &Selection,
        enough: impl Fn(At, Bound) -> bool + Sync,
    ) -> Selection {
        let progress = |share| self.announce("trying cheap ranges", share / 2.0);
        let options = Options { progress: Some(&progress), ..self.options };
        let enough = |at @ (output, index): At, Interval { low, high }| {
            enough(
                at,
                Bound {
                    low,
                    high,
                    ..Bound::exactly(self.bounds.values.outputs[output].values.at(index))
                },
            )
        };
        self.launch.unvouched(&options, (&self.bounds, disputed), enough)
    }

    /// Tells how far the holding of some values has come.
    pub(crate) fn announce(&self, doing: &str, share: f64) {
        self.observer.announce(doing, 0.7 + 0.25 * share as f32);
    }

    /// Whether a range may yet grow, once the other invocations have theirs.
    pub(crate) fn is_provisional(&self) -> bool {
        self.bounds.is_partial() && !self.launch.program().has_firm_places()
    }

    pub(crate) fn writes_nothing(&self) -> bool {
        let is_untouched =
            |it: &Ranges| it.ranged().all(|(_, bound)| bound.class == Class::Untouched);
        self.bounds.ranges.iter().all(is_untouched)
    }
}
