//! Gathers the evidence about one picture into a result.

use std::path::Path;
use std::time::{Duration, Instant};

use lantern_compare::{Metrics, sha256_hex};
use lantern_core::{Picture, Pixel, Reference, Scene};
use lantern_report::{
    Bias, CaseResult, Centre, Negative, Number, Pixels, Sweep, SweepSample, Unseen, Verdict,
    WorstPixel, store_pictures, store_plot,
};
use lantern_verdict::{Edit, Gate, Judgement, Sight, Witness, spoiled};

use crate::Error;
use crate::case::Case;

/// A result in the making. It passes unless something objects.
pub(crate) struct Trial {
    pub(crate) result: CaseResult,
    gate: Gate,
    sight: Sight,
    objections: Vec<String>,
}

impl Trial {
    /// Shades the reference, and finds which faults the case can see.
    pub(crate) fn new(name: &str, adapter: &str, case: &Case) -> Result<Self, Error> {
        let start = Instant::now();
        let reference = Reference::new(case.scene.clone());
        let picture = reference.render();
        let mut result = CaseResult::new(name, adapter, Verdict::Pass);
        result.timing.reference_ms = Some(milliseconds(start.elapsed()));
        result.reference_sha256 = Some(sha256_hex(picture.bytes()));
        result.warnings.clone_from(&case.warnings);

        let gate = Gate::new(reference, picture, case.tolerance, case.precision);
        let sight = gate.sight();
        if !sight.sees_colors() {
            return Err(proves_nothing(&gate, &case.warnings));
        }
        let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        result.unseen = Unseen { unchanged: names(&sight.unchanged), faint: names(&sight.faint) };
        result.tolerance = Some(gate.to_string());
        Ok(Self { result, gate, sight, objections: Vec::new() })
    }

    pub(crate) fn reference(&self) -> &Picture {
        self.gate.picture()
    }

    pub(crate) fn object(&mut self, objection: Option<String>) {
        self.objections.extend(objection);
    }

    /// Measures, judges and diagnoses a picture, and stores what shows it in `out`.
    pub(crate) fn judge(&mut self, actual: &Picture, out: Option<&Path>) -> Result<(), Error> {
        let (judgement, reference) = (self.gate.judge(actual), self.gate.picture());
        let centre = Pixel { x: actual.size().width / 2, y: actual.size().height / 2 };
        self.result.centre = Some(Centre { reference: reference[centre], actual: actual[centre] });
        self.result.gpu_sha256 = Some(sha256_hex(actual.bytes()));
        self.result.bias =
            judgement.bias.map(|bias| Bias { mean: bias.mean, low: bias.low, high: bias.high });
        if judgement.objection.is_some() {
            self.result.worst = self.worst_pixel(actual, &judgement);
            self.result.diagnosis = self.gate.diagnose(actual, &judgement);
        }
        if let Some(out) = out {
            self.store(actual, &judgement, out)?;
        }
        self.result.metrics = Some(judgement.metrics);
        self.object(judgement.objection);
        Ok(())
    }

    /// Judges two runs of one adapter. Both must pass, even if they differ.
    pub(crate) fn judge_twice(
        &mut self,
        first: &Picture,
        second: Picture,
        out: &Path,
    ) -> Result<(), Error> {
        self.result.deterministic = Some(*first == second);
        if *first != second {
            self.result.warnings.push("a second run on the adapter gave other bytes".to_owned());
            self.object(
                self.gate
                    .judge(&second)
                    .objection
                    .map(|objection| format!("in the second run, {objection}")),
            );
        }
        drop(second);
        self.judge(first, Some(out))
    }

    pub(crate) fn add_sweep(
        &mut self,
        sweep: lantern_wgsl::Sweep,
        out: &Path,
    ) -> Result<(), Error> {
        let objection = (!sweep.passed()).then(|| match &sweep.cause {
            Some(cause) => format!("the sweep failed. {cause}"),
            None => "the sweep failed".to_owned(),
        });
        self.object(objection);
        self.result.warnings.extend(sweep.warnings);
        let numbers = |values: Vec<f32>| values.into_iter().map(Number).collect();
        self.result.sweep = Some(Sweep {
            samples: sweep.samples,
            non_finite: sweep.non_finite,
            wrong: sweep.wrong,
            worst: sweep.worst.map(|worst| SweepSample {
                inputs: worst
                    .inputs
                    .into_iter()
                    .map(|(name, values)| (name.to_owned(), numbers(values)))
                    .collect(),
                expected: numbers(worst.expected),
                actual: numbers(worst.actual),
            }),
            plot: sweep.plot.map(|svg| store_plot(out, &self.result.case, &svg)).transpose()?,
        });
        Ok(())
    }

    /// Shows the gate each fault that the case can see.
    ///
    /// `draw` makes a faulty scene's picture, given also the fault's name and the share of them that
    /// is done. Faults of the picture are applied to `judged` if it passed, and else to the
    /// reference, since a second fault could undo the first.
    pub(crate) fn try_negatives(
        &mut self,
        judged: &Picture,
        mut draw: impl FnMut(&Scene, &str, f32) -> Result<Picture, Error>,
    ) -> Result<(), Error> {
        let right = if self.result.worst.is_some() { self.gate.picture() } else { judged };
        for (index, Witness { fault, pixel }) in self.sight.visible.iter().enumerate() {
            let picture = match fault.edit {
                Edit::Picture(fault) => spoiled(right, fault),
                Edit::Scene(edit) => {
                    let share = index as f32 / self.sight.visible.len() as f32;
                    draw(self.gate.reference().edited(edit).scene(), fault.name, share)?
                }
            };
            let Metrics { mae, psnr, .. } =
                Metrics::of_rgba8(self.gate.picture().pixels(), picture.pixels());
            let rejected = self.gate.rejects(&picture, *pixel);
            if !rejected {
                self.objections.push(format!("the negative case {} was not rejected", fault.name));
            }
            self.result.negatives.push(Negative {
                fault: fault.name.to_owned(),
                detail: fault.detail.clone(),
                rejected,
                mae,
                psnr,
            });
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> CaseResult {
        if !self.objections.is_empty() {
            (self.result.verdict, self.result.message) =
                (Verdict::Fail, Some(self.objections.join("\n")));
        }
        self.result
    }

    /// The pixel furthest outside its range or, if the mean is at fault, furthest from the reference.
    fn worst_pixel(&self, actual: &Picture, judgement: &Judgement) -> Option<WorstPixel> {
        let reference = self.gate.picture();
        let outside = judgement
            .significant
            .iter()
            .rev()
            .max_by_key(|&&(pixel, range)| range.excess(actual[pixel]));
        let (pixel, range) = outside.copied().or_else(|| {
            let difference = |&index: &usize| {
                (0..4)
                    .map(|c| reference.pixels()[index][c].abs_diff(actual.pixels()[index][c]))
                    .max()
            };
            let pixel =
                actual.size().pixel_at((0..actual.size().area()).rev().max_by_key(difference)?);
            Some((
                pixel,
                self.gate.ranges(&[pixel])[0]
                    .iter()
                    .copied()
                    .min_by_key(|range| range.excess(actual[pixel]))?,
            ))
        })?;
        Some(WorstPixel {
            x: pixel.x,
            y: pixel.y,
            actual: actual[pixel],
            reference: reference[pixel],
            low: range.low,
            high: range.high,
        })
    }

    fn store(&mut self, actual: &Picture, judgement: &Judgement, out: &Path) -> Result<(), Error> {
        let (reference, size) = (self.gate.picture(), actual.size());
        let always = |&pixel: &_| self.gate.always_allowed(pixel);
        let (mut low, mut high): (Vec<_>, Vec<_>) =
            reference.pixels().iter().map(always).map(|range| (range.low, range.high)).unzip();
        for &(pixel, range) in judgement.explained.iter().chain(&judgement.significant) {
            (low[size.index_of(pixel)], high[size.index_of(pixel)]) = (range.low, range.high);
        }
        let significant: Vec<_> =
            judgement.significant.iter().map(|&(pixel, _)| size.index_of(pixel)).collect();
        let pixels = Pixels {
            width: size.width,
            height: size.height,
            reference: reference.bytes(),
            actual: actual.bytes(),
            bounds: Some([low.as_flattened(), high.as_flattened()]),
            significant: &significant,
        };
        self.result.pictures = Some(store_pictures(out, &self.result.case, pixels)?);
        Ok(())
    }
}

fn proves_nothing(gate: &Gate, warnings: &[String]) -> Error {
    let pixels = gate.picture().pixels();
    let reason = if pixels.iter().all(|pixel| pixel[3] == 0) {
        "nothing is drawn in it".to_owned()
    } else if pixels.iter().all(|pixel| pixel[..3] == [0; 3]) {
        "its picture is black. Does a light reach it?".to_owned()
    } else {
        format!("no fault takes its colours outside the tolerance ({gate})")
    };
    let message = format!("this case can see no fault, so it proves nothing: {reason}");
    Error::bad_input([&[message], warnings].concat().join("\n"))
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
