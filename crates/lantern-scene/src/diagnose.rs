//! Finds the faults under which the reference would match a picture.
//!
//! Each fault of the catalogue is tried alone, and so is the gain that best fits the picture. If
//! none accounts for the failure, every two are tried together.

use lantern_core::{Arithmetic, Picture, Pixel, Rgba};
use lantern_image::{Diagnosis, PictureFault};
use lantern_verdict::{Expectation, FaultSearch, pairs, sample, spread};
use rayon::prelude::*;

use crate::fault::Hypothesis;
use crate::slack::Slack;
use crate::{Edit, Fault, Gate, Judgement, Range, Tolerance};

/// Pixels from all over the picture. They are the last sieve, and gains are fitted to them.
const SURVEY: usize = 1024;

/// Of this many wrong pixels a fault may leave one unexplained, so that a stray one cannot hide it.
const PER_STRAY: usize = 500;

type Fit = lantern_verdict::Fit<Vec<Fault>>;

struct FailedPicture<'a> {
    gate: &'a Gate,
    actual: &'a Picture,
    mae: f64,
    wrong: &'a [Pixel],
    /// How far those lie from the reference.
    error: u64,
    /// The same from what floats give, if the reference is classic. That can lie so far from them that
    /// it hides what a fault explains.
    precise_error: Option<u64>,
    /// How many of them a hypothesis may leave outside its tolerance.
    strays: usize,
    search: FaultSearch<Pixel>,
}

impl Gate {
    /// The faults that explain the whole of a failure, best first. Pairs are tried if no one does.
    ///
    /// Whatever the gate's tolerance, a fault is tested against the derived one.
    pub fn diagnose(&self, actual: &Picture, judgement: &Judgement) -> Vec<Diagnosis> {
        let actual: &Picture = &self.scope.excuse(&self.picture, actual);
        let wrong: Vec<_> = judgement.significant.iter().map(|&(pixel, _)| pixel).collect();
        let wrong =
            if wrong.is_empty() { Slack::ROUNDING.suspects(&self.picture, actual) } else { wrong };
        let (size, strays) = (actual.size(), wrong.len() / PER_STRAY);
        let survey = spread(size.area(), SURVEY).filter(|&index| self.scope.judges(index));
        let survey = survey.map(|index| size.pixel_at(index)).collect();
        let mut failed = FailedPicture {
            gate: self,
            actual,
            mae: judgement.metrics.mae,
            wrong: &wrong,
            error: error(&wrong, wrong.iter().map(|&pixel| self.picture[pixel]), actual),
            precise_error: None,
            strays,
            search: FaultSearch::new(&wrong, survey, strays),
        };
        // A picture that a correct GPU could draw needs no explanation, and any would be a guess.
        let is_legal = || match self.tolerance {
            Tolerance::Derived => judgement.objection.is_none(),
            _ => failed.is_admitted_by(&self.right, &self.picture, 0),
        };
        if wrong.is_empty() || is_legal() {
            return Vec::new();
        }
        let is_classic = self.reference.scene().arithmetic == Arithmetic::Classic;
        failed.precise_error = is_classic.then(|| failed.precise_error_of(&self.right));

        let mut faults = Fault::all(self.reference.scene());
        faults.retain(|fault| !is_gain(fault));
        let alone = faults.iter().map(|fault| vec![fault.clone()]).chain(failed.with_gains(&[]));
        let singles = failed.fits(alone.collect());
        if !singles.is_empty() {
            return failed.name_singles(&singles);
        }

        let common: Vec<_> = faults.into_iter().filter(|fault| !fault.is_rare).collect();
        let mut twos: Vec<_> =
            common.par_iter().flat_map_iter(|fault| failed.with_gains(&[fault])).collect();
        twos.extend(pairs(&common, |fault| fault.name));
        let fits = failed.fits(twos);
        let Some(Fit { candidate: pair, residual }) = fits.first() else { return Vec::new() };
        let both = pair.iter().zip(pair.iter().rev());
        both.map(|(fault, other)| failed.diagnosis(fault, Some(other), *residual)).collect()
    }
}

impl FailedPicture<'_> {
    /// `faults`, followed by each gain that best fits what they leave.
    fn with_gains(&self, faults: &[&Fault]) -> impl Iterator<Item = Vec<Fault>> + use<> {
        let pixels = self.search.sites();
        let expected = self.gate.hypothesis(faults).colors(&pixels);
        let gains = PictureFault::fit_gains(
            expected.into_iter().zip(pixels.iter().map(|&pixel| self.actual[pixel])),
        );
        let faults: Vec<_> = faults.iter().copied().cloned().collect();
        gains.into_iter().map(move |gain| [faults.clone(), vec![gain.into()]].concat())
    }

    fn fits(&self, candidates: Vec<Vec<Fault>>) -> Vec<Fit> {
        self.search.fits(
            candidates,
            &|pixel| self.actual[pixel],
            |faults| self.gate.hypothesis(&faults.iter().collect::<Vec<_>>()),
            |faults, hypothesis| self.mae_after(hypothesis, faults.iter().any(is_gain)),
        )
    }

    /// The mean error that a hypothesis leaves, if it accounts for the picture.
    fn mae_after(&self, hypothesis: &Hypothesis, has_gain: bool) -> Option<f64> {
        let picture = hypothesis.picture_near(&self.gate.picture, self.actual);
        let actual = self.gate.scope.excuse(&picture, self.actual);
        let mae = self.gate.scope.metrics(&picture, &actual).mae;
        // A fault that only widens the ranges explains nothing. A fitted gain always helps a little.
        let shrinkage = if has_gain { 3 } else { 2 };
        let left = || error(self.wrong, self.wrong.iter().map(|&pixel| picture[pixel]), &actual);
        let is_closer = (mae < self.mae || picture == *actual)
            && (shrinkage * left() <= self.error
                || !has_gain && self.halves_the_precise_error(hypothesis));
        (is_closer && self.is_admitted_by(hypothesis, &picture, self.strays)).then_some(mae)
    }

    fn halves_the_precise_error(&self, hypothesis: &Hypothesis) -> bool {
        self.precise_error.is_some_and(|right| 2 * self.precise_error_of(hypothesis) < right)
    }

    fn precise_error_of(&self, hypothesis: &Hypothesis) -> u64 {
        let pixels = sample(self.wrong, SURVEY);
        error(&pixels, hypothesis.colors(&pixels), self.actual)
    }

    /// Whether the picture lies within the tolerance of `hypothesis`, but for `strays` pixels.
    fn is_admitted_by(&self, hypothesis: &Hypothesis, expected: &Picture, strays: usize) -> bool {
        let suspects =
            Slack::ROUNDING.suspects(expected, &self.gate.scope.excuse(expected, self.actual));
        hypothesis.admits(&suspects, &|pixel| self.actual[pixel], strays)
            && hypothesis.allows_mean(expected, self.actual)
    }

    /// One entry for each kind, with the forms of it that fit best.
    fn name_singles(&self, fits: &[Fit]) -> Vec<Diagnosis> {
        let mut named: Vec<Diagnosis> = Vec::new();
        for fit in fits {
            let new = self.diagnosis(&fit.candidate[0], None, fit.residual);
            match named.iter_mut().find(|earlier| earlier.fault == new.fault) {
                Some(earlier) if earlier.mae_after == new.mae_after => {
                    earlier.detail =
                        earlier.detail.take().zip(new.detail).map(|(a, b)| format!("{a}, or {b}"));
                }
                Some(_) => {}
                None => named.push(new),
            }
        }
        named
    }

    fn diagnosis(&self, fault: &Fault, together_with: Option<&Fault>, mae_after: f64) -> Diagnosis {
        Diagnosis {
            fault: fault.name.to_owned(),
            detail: fault.detail.clone(),
            together_with: together_with.map(|other| other.name.to_owned()),
            mae_before: self.mae,
            mae_after,
            advice: fault.advice.to_owned(),
        }
    }
}

/// How far `pixels` of a picture lie from their `expected` colours, in levels in all.
fn error(pixels: &[Pixel], expected: impl IntoIterator<Item = Rgba>, actual: &Picture) -> u64 {
    let excess = |(&pixel, color): (&Pixel, Rgba)| Range::only(color).excess(actual[pixel]);
    pixels.iter().zip(expected).map(excess).map(u64::from).sum()
}

fn is_gain(fault: &Fault) -> bool {
    matches!(fault.edit, Edit::Picture(PictureFault::Gain { .. }))
}
