//! A scene's picture as the subject of a trial.

use std::path::Path;
use std::time::Instant;

use lantern_core::{Arithmetic, Picture, Pixel, Scene, render};
use lantern_gpu::{Device, Program};
use lantern_image::{Metrics, Scope, sha256_hex};
use lantern_report::{
    CaseResult, Centre, Negative, Pixels, Timing, Unseen, WorstPixel, store_pictures,
};
use lantern_verdict::{Detectability, DetectedFault, Error, Evidence, Halt, Subject};

use crate::check::remarks;
use crate::{
    Edit, Fault, Gate, Judgement, Range, SceneCase, Tolerance, Window, fault_names, spoiled,
};

const UNUSUAL_SAMPLER: &str = "a sampler that is legal but unusual could give this picture: it \
    passes with `--profile conformant`, and `lantern adapters --measure` shows what the adapter does";

/// A scene on an adapter. What is measured goes into its result.
pub struct SceneSubject<'a> {
    /// False once the fault is known to lie elsewhere.
    pub suspects_sampler: bool,
    case: &'a SceneCase,
    gate: Gate,
    faults: Detectability<Fault, Pixel>,
    /// With none, the picture was made elsewhere, and the reference stands in for its engine.
    device: Option<&'a mut Device>,
    result: &'a mut CaseResult,
    /// The report's folder.
    out: Option<&'a Path>,
}

impl<'a> SceneSubject<'a> {
    /// Shades the reference, and finds which faults show in the part that `scope` judges.
    pub fn new(
        case: &'a SceneCase,
        scope: &Scope,
        device: Option<&'a mut Device>,
        result: &'a mut CaseResult,
        out: Option<&'a Path>,
    ) -> Result<Self, Error> {
        let start = Instant::now();
        let gate = case.gate().within(scope);
        result.timing.reference_ms = Timing::of(start.elapsed());
        result.reference_sha256 = Some(sha256_hex(gate.picture.bytes()));
        result.warnings.extend([case.warnings.clone(), scope.notes()].concat());

        // A user's function takes no notice of a fault in its own step. It has mutants for that.
        let faults = gate.detectability(|fault| match &case.program {
            Program::Own(own) => !fault.lies_within(own.term),
            Program::Float | Program::Integer => true,
        });
        if faults.detected.iter().all(|detected| detected.fault.moves_pixels()) {
            return Err(proves_nothing(&gate, &result.warnings));
        }
        (result.unseen, result.tolerance) = (unseen(&faults), Some(gate.to_string()));
        Ok(Self { suspects_sampler: true, case, gate, faults, device, result, out })
    }

    /// The picture that the adapter's is held to.
    pub fn reference(&self) -> &Picture {
        &self.gate.picture
    }

    /// Puts what the user's own reference draws in the place of Lantern's, which alone has faults.
    pub fn hold_to(&mut self, theirs: &Program) -> Result<(), Error> {
        let theirs = self.draw(&self.case.scene, theirs, "drawing the reference function")?;
        let tolerance = match self.case.tolerance {
            // Each of the two pictures may be one step off.
            Tolerance::Derived => Tolerance::Fixed { max: Some(2), mae: None },
            given => given,
        };
        self.result.reference_sha256 = Some(sha256_hex(theirs.bytes()));
        self.gate =
            Gate::new(self.gate.reference.edited(|_| ()), theirs, tolerance, self.case.precision);
        self.faults.detected.clear();
        (self.result.tolerance, self.result.unseen) =
            (Some(self.gate.to_string()), Unseen::default());
        Ok(())
    }

    fn draw(&mut self, scene: &Scene, program: &Program, doing: &str) -> Result<Picture, Error> {
        let Some(device) = &mut self.device else {
            // An engine's floats are nearest to precise arithmetic.
            let is_twin = *program == Program::Integer;
            let arithmetic = if is_twin { Arithmetic::Classic } else { Arithmetic::Precise };
            return Ok(render(&Scene { arithmetic, ..scene.clone() }));
        };
        let drawn = device.run(doing, |gpu| gpu.draw(scene, program))?;
        if self.result.gpu_sha256.is_none() {
            self.result.timing.gpu_ms = Timing::of(drawn.elapsed);
        }
        Ok(drawn.picture)
    }

    /// The picture with a fault. Of many triangles, only those around `site` are drawn, if that is
    /// enough to fail it.
    fn draw_negative(
        &mut self,
        DetectedFault { fault, site }: &DetectedFault<Fault, Pixel>,
        held: &Picture,
    ) -> Result<(Picture, Option<Window>), Error> {
        let SceneCase { scene, program, .. } = self.case;
        if let Edit::Picture(fault) = fault.edit {
            let is_stood_in = self.device.is_none() && scene.arithmetic == Arithmetic::Classic;
            let stand_in = is_stood_in.then(|| self.draw(scene, program, "")).transpose()?;
            // A second fault could undo the first, and one that moves pixels must not bring in
            // what the mask hides.
            let right = if self.result.worst.is_some() {
                self.reference()
            } else {
                stand_in.as_ref().unwrap_or(held)
            };
            return Ok((spoiled(&self.gate.scope.excuse(self.reference(), right), fault), None));
        }
        let (mut faulty, doing) = (scene.clone(), format!("drawing with {}", fault.name));
        fault.edit_scene(&mut faulty);
        if let Some(window) = Window::worth_drawing(&faulty, *site) {
            let part = self.draw(&window.cull(&faulty), program, &doing)?;
            let picture = window.paste(&part, self.reference());
            if self.gate.rejects(&picture, *site) {
                return Ok((picture, Some(window)));
            }
        }
        Ok((self.draw(&faulty, program, &doing)?, None))
    }

    /// The pixel furthest outside its range or, if the mean is at fault, furthest from the reference.
    fn worst_pixel(&self, actual: &Picture, judgement: &Judgement) -> Option<WorstPixel> {
        let reference = self.gate.picture();
        let excess = |&(pixel, range): &(Pixel, Range)| range.excess(actual[pixel]);
        let furthest_from_reference = || {
            let (size, judged) = (actual.size(), self.gate.scope().excuse(reference, actual));
            let pixels = (0..size.area()).rev().map(|index| size.pixel_at(index));
            let pixel = pixels.max_by_key(|&it| Range::only(reference[it]).excess(judged[it]))?;
            self.gate.ranges(pixel).into_iter().map(|range| (pixel, range)).min_by_key(excess)
        };
        let outside = judgement.significant.iter().copied().rev().max_by_key(excess);
        let (pixel, range) = outside.or_else(furthest_from_reference)?;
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

impl Subject for SceneSubject<'_> {
    type Output = Picture;

    fn run(&mut self) -> Result<Picture, Halt> {
        Ok(self.draw(&self.case.scene, &self.case.program, "drawing")?)
    }

    fn rejects(&self, actual: &Picture) -> bool {
        self.gate.judge(actual).objection.is_some()
    }

    fn hold(&mut self, actual: &Picture) -> Result<Vec<String>, Halt> {
        self.device.iter_mut().for_each(|device| device.announce("judging", 0.3));
        let (judgement, reference) = (self.gate.judge(actual), &self.gate.picture);
        let centre = Pixel { x: actual.size().width / 2, y: actual.size().height / 2 };
        self.result.centre = Some(Centre { reference: reference[centre], actual: actual[centre] });
        self.result.gpu_sha256 = Some(sha256_hex(actual.bytes()));
        self.result.metrics = Some(judgement.metrics.clone());
        self.result.bias = judgement.bias;
        if let Some(out) = self.out {
            self.store(actual, &judgement, out)?;
        }
        let Some(objection) = judgement.objection.clone() else { return Ok(Vec::new()) };

        self.result.worst = self.worst_pixel(actual, &judgement);
        self.result.diagnosis = self.gate.diagnose(actual, &judgement);
        let (mut objections, is_diagnosed) = (vec![objection], !self.result.diagnosis.is_empty());
        if self.suspects_sampler
            && !is_diagnosed
            && self.gate.fails_only_for_its_sampler(actual, &judgement)
        {
            objections.push(UNUSUAL_SAMPLER.to_owned());
        }
        if self.device.is_none() {
            objections.extend(remarks(&self.gate, actual, &judgement, is_diagnosed));
        }
        Ok(objections)
    }

    fn negatives(&self) -> Vec<String> {
        self.faults.detected.iter().map(|found| found.fault.name.to_owned()).collect()
    }

    fn rejects_negative(&mut self, index: usize, held: &Picture) -> Result<bool, Halt> {
        let found = self.faults.detected[index].clone();
        let share = 0.4 + 0.6 * index as f32 / self.faults.detected.len() as f32;
        self.device.iter_mut().for_each(|device| device.announce(found.fault.name, share));
        let (picture, window) = self.draw_negative(&found, held)?;
        let Gate { scope, picture: reference, .. } = &self.gate;
        let Metrics { mae, psnr, .. } = match window {
            Some(window) => scope.metrics_of(reference, &picture, window.rows(picture.size())),
            None => scope.metrics(reference, &picture),
        };
        let window = window.map(|it| [it.corner.x, it.corner.y, it.size.width, it.size.height]);
        let rejected = self.gate.rejects(&picture, found.site);
        let (fault, detail) = (found.fault.name.to_owned(), found.fault.detail);
        self.result.negatives.push(Negative { fault, detail, rejected, mae, psnr, window });
        Ok(rejected)
    }

    fn evidence(&self) -> Vec<Evidence> {
        Vec::from_iter(self.gate.evidence(self.case.narrow))
    }
}

/// The kinds of fault that are no negative case, in the catalogue's order.
fn unseen(faults: &Detectability<Fault, Pixel>) -> Unseen {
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
