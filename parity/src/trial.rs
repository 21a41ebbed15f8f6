//! Gathers the evidence about one picture into a result.

use std::path::Path;
use std::time::{Duration, Instant};

use lantern_core::{Picture, Pixel, Reference, Scene};
use lantern_gpu::Program;
use lantern_image::{Metrics, Scope, sha256_hex};
use lantern_report::{
    Bias, CaseResult, Centre, Negative, Pixels, Unseen, Verdict, WorstPixel, store_pictures,
};
use lantern_scene::{Edit, Gate, Judgement, Tolerance, Window, fault_names, spoiled};
use lantern_verdict::{Detectability, DetectedFault, Subject};

use crate::Error;
use crate::case::Case;

const UNUSUAL_SAMPLER: &str = "a sampler that is legal but unusual could give this picture: it \
    passes with `--profile conformant`, and `lantern adapters --measure` shows what the adapter does";

/// A result in the making. It passes unless something objects.
pub(crate) struct Trial {
    pub(crate) result: CaseResult,
    /// False once the fault is known to lie elsewhere.
    pub(crate) suspects_sampler: bool,
    gate: Gate,
    faults: Detectability<Gate>,
    objections: Vec<String>,
}

impl Trial {
    /// Shades the reference, and finds which faults the case can see.
    pub(crate) fn new(name: &str, adapter: &str, case: &Case) -> Result<Self, Error> {
        Self::within(name, adapter, case, &Scope::default())
    }

    /// The same, for the part of the picture that `scope` judges.
    pub(crate) fn within(
        name: &str,
        adapter: &str,
        case: &Case,
        scope: &Scope,
    ) -> Result<Self, Error> {
        let start = Instant::now();
        let reference = Reference::new(case.scene.clone());
        let picture = reference.render();
        let mut result = CaseResult::new(name, adapter, Verdict::Pass);
        result.timing.reference_ms = Some(milliseconds(start.elapsed()));
        result.reference_sha256 = Some(sha256_hex(picture.bytes()));
        result.warnings = [case.warnings.clone(), scope.notes()].concat();

        let gate = Gate::new(reference, picture, case.tolerance, case.precision).within(scope);
        // A user's function takes no notice of a fault in its own step. Its sweep has mutants for that.
        let faults = gate.detectability(|fault| match &case.program {
            Program::Own(own) => !lantern_terms::ignores(own.term, fault),
            Program::Float | Program::Integer => true,
        });
        if faults.detected.iter().all(|detected| detected.fault.moves_pixels()) {
            return Err(proves_nothing(&gate, &result.warnings));
        }
        result.unseen = unseen(&faults);
        result.tolerance = Some(gate.to_string());
        Ok(Self { result, suspects_sampler: true, gate, faults, objections: Vec::new() })
    }

    pub(crate) fn reference(&self) -> &Picture {
        self.gate.picture()
    }

    pub(crate) fn gate(&self) -> &Gate {
        &self.gate
    }

    /// Puts a picture of the user's own reference in the place of Lantern's, which alone has faults.
    pub(crate) fn hold_to(&mut self, theirs: Picture, case: &Case) {
        let tolerance = match case.tolerance {
            // Each of the two pictures may be one step off.
            Tolerance::Derived => Tolerance::Fixed { max: Some(2), mae: None },
            given => given,
        };
        self.result.reference_sha256 = Some(sha256_hex(theirs.bytes()));
        self.gate =
            Gate::new(self.gate.reference().edited(|_| ()), theirs, tolerance, case.precision);
        self.faults = self.gate.detectability(|_| false);
        (self.result.tolerance, self.result.unseen) =
            (Some(self.gate.to_string()), Unseen::default());
    }

    pub(crate) fn object(&mut self, objection: Option<String>) {
        self.objections.extend(objection);
    }

    /// Measures, judges and diagnoses a picture, and stores what shows it in `out`.
    pub(crate) fn judge(
        &mut self,
        actual: &Picture,
        out: Option<&Path>,
    ) -> Result<Judgement, Error> {
        let (judgement, reference) = (self.gate.judge(actual), self.gate.picture());
        let centre = Pixel { x: actual.size().width / 2, y: actual.size().height / 2 };
        self.result.centre = Some(Centre { reference: reference[centre], actual: actual[centre] });
        self.result.gpu_sha256 = Some(sha256_hex(actual.bytes()));
        self.result.bias =
            judgement.bias.map(|bias| Bias { mean: bias.mean, low: bias.low, high: bias.high });
        let mut is_unusual = false;
        if judgement.objection.is_some() {
            self.result.worst = self.worst_pixel(actual, &judgement);
            self.result.diagnosis = self.gate.diagnose(actual, &judgement);
            is_unusual = self.suspects_sampler
                && self.result.diagnosis.is_empty()
                && self.gate.fails_only_for_its_sampler(actual, &judgement);
        }
        if let Some(out) = out {
            self.store(actual, &judgement, out)?;
        }
        self.result.metrics = Some(judgement.metrics.clone());
        self.object(judgement.objection.clone());
        self.object(is_unusual.then(|| UNUSUAL_SAMPLER.to_owned()));
        Ok(judgement)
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
        self.judge(first, Some(out)).map(drop)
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
        let mut measured = Vec::new();
        let rejected = self.faults.check(&self.gate, |DetectedFault { fault, site }, share| {
            let (picture, window) = match fault.edit {
                Edit::Picture(fault) => (spoiled(right, fault), None),
                Edit::Scene(edit) => {
                    let mut faulty = self.gate.reference().scene().clone();
                    edit(&mut faulty);
                    self.draw_negative(&faulty, *site, |scene| draw(scene, fault.name, share))?
                }
            };
            let (scope, reference) = (self.gate.scope(), self.gate.picture());
            let Metrics { mae, psnr, .. } = match window {
                Some(window) => scope.metrics_of(reference, &picture, window.rows(picture.size())),
                None => scope.metrics(reference, &picture),
            };
            let window = window.map(|it| [it.corner.x, it.corner.y, it.size.width, it.size.height]);
            let (fault, detail) = (fault.name.to_owned(), fault.detail.clone());
            measured.push(Negative { fault, detail, rejected: false, mae, psnr, window });
            Ok::<_, Error>(picture)
        })?;
        for (negative, rejected) in measured.into_iter().zip(rejected) {
            self.add_negative(Negative { rejected, ..negative });
        }
        Ok(())
    }

    /// Of many triangles, draws only those around `site`, if that is enough to fail the picture.
    fn draw_negative(
        &self,
        faulty: &Scene,
        site: Pixel,
        mut draw: impl FnMut(&Scene) -> Result<Picture, Error>,
    ) -> Result<(Picture, Option<Window>), Error> {
        if let Some(window) = Window::worth_drawing(faulty, site) {
            let picture = window.paste(&draw(&window.cull(faulty))?, self.gate.picture());
            if self.gate.rejects(&picture, site) {
                return Ok((picture, Some(window)));
            }
        }
        Ok((draw(faulty)?, None))
    }

    fn add_negative(&mut self, negative: Negative) {
        if !negative.rejected {
            self.objections.push(format!("the negative case {} was not rejected", negative.fault));
        }
        self.result.negatives.push(negative);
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
            let judged = self.gate.scope().excuse(reference, actual);
            let difference = |&index: &usize| {
                (0..4)
                    .map(|c| reference.pixels()[index][c].abs_diff(judged.pixels()[index][c]))
                    .max()
            };
            let pixel =
                actual.size().pixel_at((0..actual.size().area()).rev().max_by_key(difference)?);
            Some((
                pixel,
                self.gate
                    .ranges(pixel)
                    .into_iter()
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
        let always = |index| self.gate.always_allowed(index);
        let (mut low, mut high): (Vec<_>, Vec<_>) =
            (0..size.area()).map(always).map(|range| (range.low, range.high)).unzip();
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
            scope: self.gate.scope(),
        };
        self.result.pictures = Some(store_pictures(out, &self.result.case, pixels)?);
        Ok(())
    }
}

/// The kinds of fault that are no negative case, in the catalogue's order.
fn unseen(faults: &Detectability<Gate>) -> Unseen {
    let is_detected = |name: &str| faults.detected.iter().any(|it| it.fault.name == name);
    let names = fault_names().into_iter().filter(|name| !is_detected(name)).map(str::to_owned);
    let (faint, unchanged) = names.partition(|name| faults.faint.iter().any(|it| it.name == name));
    Unseen { unchanged, faint }
}

fn proves_nothing(gate: &Gate, warnings: &[String]) -> Error {
    let judged = gate.scope().crop(gate.picture());
    let pixels = judged.pixels();
    let reason = if pixels.iter().all(|pixel| pixel[3] == 0) {
        "nothing is drawn in it".to_owned()
    } else if pixels.iter().all(|pixel| pixel[..3] == [0; 3]) {
        "its picture is black. Does a light reach it?".to_owned()
    } else {
        format!("no fault takes its colours outside the tolerance ({gate})")
    };
    Error::proves_nothing([&[reason], warnings].concat().join("\n"))
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
