//! The mutants that an adapter runs, and must be rejected on.
//!
//! Of a large launch, the adapter first runs only a part around the value that caught the mutant.
//!
//! A mutant that the CPU has caught may still give legal values on a correct GPU. To rule that out takes
//! its own ranges, so those are derived only if an adapter's run of it has not been rejected.

use std::sync::OnceLock;

use lantern_gpu::Window;
use lantern_image::Metrics;
use lantern_interp::{At, Demand, Excerpt, Extent, HazardKind, Options};
use lantern_report::Negative;
use lantern_verdict::{Halt, Subject};

use super::ShaderSubject;
use crate::{Actual, Launch, Mutant, Prediction, Run};

#[derive(Default)]
pub(super) struct Negatives {
    /// Those that the CPU has caught.
    pub(super) candidates: Vec<Candidate>,
    /// How many of them count.
    pub(super) wanted: usize,
}

pub(super) struct Candidate {
    /// Among the launch's mutants.
    index: usize,
    mutant: Mutant,
    /// Its place, and what it does there.
    pub(super) edit: String,
    /// Made again if it is needed, since that of a vertex shader's mutant holds a whole raster.
    launch: OnceLock<Launch>,
    /// A value that it takes outside its range.
    witness: At,
    options: Options<'static>,
    excerpt: OnceLock<Option<Excerpt>>,
    is_safe: OnceLock<bool>,
    must_fail: OnceLock<bool>,
}

impl Candidate {
    pub(super) fn new(
        (index, mutant, edit): (usize, Mutant, String),
        launch: Launch,
        witness: At,
        options: Options<'static>,
    ) -> Self {
        let (excerpt, is_safe, must_fail) = Default::default();
        Self {
            index,
            mutant,
            edit,
            launch: launch.into(),
            witness,
            options,
            excerpt,
            is_safe,
            must_fail,
        }
    }

    /// Lets go of its launch, unless it `is_due` to be run, and has no excerpt that will do.
    pub(super) fn lightened(mut self, right: &Prediction, is_due: bool) -> Self {
        if !is_due || self.excerpt(right).is_some() {
            self.launch.take();
        }
        self
    }

    fn launch(&self, right: &Prediction) -> &Launch {
        self.launch
            .get_or_init(|| right.launch.mutated(&self.mutant).expect("it has been made once"))
    }

    fn excerpt(&self, right: &Prediction) -> Option<&Excerpt> {
        let find = || {
            let Launch { code, inputs, .. } = self.launch(right);
            code.program.excerpt(inputs, &self.options, &right.bounds, self.witness)
        };
        self.excerpt.get_or_init(find).as_ref()
    }

    fn on_cpu(&self, right: &Prediction) -> Option<Actual> {
        let values = self.launch(right).values(&self.options).ok();
        values.filter(|it| it.finished && !it.splits_at_barrier).map(|it| Actual::plain(&it))
    }

    /// With the figures of the output that is furthest off.
    fn record(&self, rejected: bool, measured: impl Iterator<Item = Metrics>) -> Negative {
        let furthest = measured.max_by(|a, b| a.mae.total_cmp(&b.mae));
        let (mae, psnr) = furthest.map_or((0.0, None), |it| (it.mae, it.psnr));
        let (fault, detail) = ("mutant".to_owned(), Some(self.edit.clone()));
        Negative { fault, detail, rejected, mae, psnr, window: None }
    }

    /// Whether an adapter will end its run.
    fn is_safe(&self, right: &Prediction) -> bool {
        *self.is_safe.get_or_init(|| match self.launch(right).program() {
            program if program.polls() => self.must_fail(right),
            program => !program.may_hang() || self.on_cpu(right).is_some(),
        })
    }

    /// Whether any correct adapter gives a value that is rejected.
    fn must_fail(&self, right: &Prediction) -> bool {
        *self.must_fail.get_or_init(|| self.is_apart_from(right).unwrap_or(false))
    }

    fn is_apart_from(&self, right: &Prediction) -> Option<bool> {
        let (Launch { code, inputs, .. }, ranged) = (self.launch(right), right.bounds.ranged());
        let mut bounds = self.launch(right).bounds(&self.options).ok()?;
        let hangs = bounds.hazards.iter().any(|hazard| hazard.kind == HazardKind::DivergentBarrier);
        (bounds.values.finished && !hangs && !right.is_provisional()).then_some(())?;
        let demand =
            if code.program.has_firm_places() { Demand::Each(&ranged) } else { Demand::All };
        code.program.derive(inputs, &self.options, &mut bounds, demand).ok()?;
        // Values that are appended in any order cannot be compared place by place.
        let is_ordered =
            |output| !bounds.is_unordered(output) && !right.bounds.is_unordered(output);
        Some((0..bounds.ranges.len()).filter(|&output| is_ordered(output)).any(|output| {
            ranged.of(output).any(|index| !right.gate(output).meets(index, &bounds.ranges[output]))
        }))
    }
}

impl ShaderSubject<'_> {
    /// The values of a mutant's `excerpt`, as the adapter gives them.
    fn launch_excerpt(&mut self, mutant: usize, excerpt: &Excerpt) -> Result<Vec<(At, f64)>, Halt> {
        let (window, workgroups) = match excerpt.extent {
            Extent::Pixels { origin, size } => (Some(Window { origin, size }), None),
            Extent::Workgroups(workgroups) => (None, Some(workgroups)),
        };
        let returned = self.launch(Run { mutant: Some(mutant), window, workgroups })?;
        let (Prediction { launch, bounds, .. }, mut values) =
            (&self.findings.prediction, Vec::new());
        for places in excerpt.values.chunk_by(|one, other| one.0.0 == other.0.0) {
            let output = &bounds.values.outputs[places[0].0.0];
            let count = if window.is_some() { places.len() } else { output.values.len() };
            let given = launch.decode_drawn(output, &returned).filter(|it| it.len() == count);
            let given = given.ok_or_else(|| launch.cut_short(output))?;
            let value = |(nth, &(at, _)): (usize, &(At, _))| {
                (at, given.at(if window.is_some() { nth } else { at.1 }))
            };
            values.extend(places.iter().enumerate().map(value));
        }
        Ok(values)
    }

    /// The record of a mutant, if a small part of its run is enough to reject it.
    pub(super) fn rejected_in_part(
        &mut self,
        mutant: &Candidate,
    ) -> Result<Option<Negative>, Halt> {
        let prediction = &self.findings.prediction;
        let Some(excerpt) = mutant.excerpt(prediction) else { return Ok(None) };
        let values = match self.stand_in {
            Some(_) => excerpt.values.clone(),
            None => self.launch_excerpt(mutant.index, excerpt)?,
        };
        if !values.iter().any(|&(at, value)| self.is_seen_outside(at, value)) {
            return Ok(None);
        }
        let measured = prediction.views().into_iter().enumerate().map(|(output, view)| {
            let own = values.iter().filter(|it| it.0.0 == output);
            view.metrics(
                &own.clone().map(|it| view.output.values.at(it.0.1)).collect(),
                &own.map(|it| it.1).collect(),
            )
        });
        let window = match excerpt.extent {
            Extent::Pixels { origin: [x, y], size: [width, height] } => Some([x, y, width, height]),
            Extent::Workgroups(_) => None,
        };
        Ok(Some(Negative { window, ..mutant.record(true, measured) }))
    }

    /// The record of its whole run, unless that shows nothing.
    pub(super) fn tried_whole(&mut self, mutant: &Candidate) -> Result<Option<Negative>, Halt> {
        let prediction = &self.findings.prediction;
        let (actual, rejected) = match self.stand_in {
            Some(_) => {
                let Some(actual) = mutant.on_cpu(prediction).map(|it| prediction.arranged(it))
                else {
                    return Ok(None);
                };
                let is_seen = |at: At| self.is_seen_outside(at, actual.0[at.0].at(at.1));
                if !prediction.bounds.ranged().iter().any(is_seen) {
                    return Ok(None);
                }
                (actual.into(), true)
            }
            None if mutant.is_safe(prediction) => {
                let actual = self.launch_whole(Some(mutant.index))?;
                let rejected = self.rejects(&actual);
                (actual, rejected)
            }
            None => return Ok(None),
        };
        let views = prediction.views().into_iter().zip(&actual.0);
        let measured = views.map(|(view, it)| view.metrics(&view.output.values, it));
        Ok((rejected || mutant.must_fail(prediction)).then(|| mutant.record(rejected, measured)))
    }

    fn is_seen_outside(&self, at @ (output, index): At, value: f64) -> bool {
        let gate = self.findings.prediction.gate(output);
        gate.bounds.is_ranged(index)
            && !gate.allows(index, value)
            && self.stand_in.is_none_or(|is_given| is_given(at))
    }
}
