//! Finds the faults under which the reference would match a picture.

use std::sync::atomic::{AtomicUsize, Ordering};

use lantern_compare::{Diagnosis, Metrics, PictureFault};
use lantern_core::{Picture, Pixel};
use rayon::prelude::*;

use crate::fault::Hypothesis;
use crate::gate::BATCH;
use crate::slack::Slack;
use crate::spread::{sample, spread};
use crate::{Edit, Fault, Gate, Judgement, Range};

/// How many wrong pixels a hypothesis must explain before more time is spent on it.
const SIEVES: [usize; 2] = [8, 256];

/// Pixels from all over the picture. They are the last sieve, and gains are fitted to them.
const SURVEY: usize = 1024;

/// Of this many wrong pixels a fault may leave one unexplained, so that a stray one cannot hide it.
const PER_STRAY: usize = 500;

/// Faults that explain the wrong pixels, and the error that is left.
struct Fit {
    faults: Vec<Fault>,
    mae: f64,
}

struct Inquiry<'a> {
    gate: &'a Gate,
    actual: &'a Picture,
    mae: f64,
    /// How many pixels a hypothesis may leave outside its tolerance.
    strays: usize,
    wrong: &'a [Pixel],
    sieves: [Vec<Pixel>; 2],
    survey: Vec<Pixel>,
}

impl Gate {
    /// The faults that explain the whole of a failure, best first. Pairs are tried if no one does.
    ///
    /// Whatever the gate's tolerance, a fault is tested against the derived one.
    pub fn diagnose(&self, actual: &Picture, judgement: &Judgement) -> Vec<Diagnosis> {
        let wrong: Vec<_> = judgement.significant.iter().map(|&(pixel, _)| pixel).collect();
        let wrong =
            if wrong.is_empty() { Slack::ROUNDING.suspects(&self.picture, actual) } else { wrong };
        let size = actual.size();
        let inquiry = Inquiry {
            gate: self,
            actual,
            mae: judgement.metrics.mae,
            strays: wrong.len() / PER_STRAY,
            wrong: &wrong,
            sieves: SIEVES.map(|count| sample(&wrong, count)),
            survey: spread(size.area(), SURVEY).map(|index| size.pixel_at(index)).collect(),
        };
        // A picture that a correct GPU could draw needs no explanation, and any would be a guess.
        if wrong.is_empty() || inquiry.admits(&self.right, &self.picture, 0) {
            return Vec::new();
        }

        let faults: Vec<_> = Fault::all(self.reference.scene())
            .into_iter()
            .filter(|fault| !is_gain(fault))
            .collect();
        let alone = faults.iter().map(|fault| vec![fault.clone()]).chain(inquiry.with_gains(&[]));
        let singles = inquiry.fits(alone.collect());
        if !singles.is_empty() {
            return inquiry.name_singles(&singles);
        }

        let common: Vec<_> = faults.iter().filter(|fault| !fault.is_rare).collect();
        let mut pairs: Vec<_> =
            common.par_iter().flat_map_iter(|fault| inquiry.with_gains(&[fault])).collect();
        for (index, &first) in common.iter().enumerate() {
            let partners = common[index + 1..].iter().filter(|second| second.name != first.name);
            pairs.extend(partners.map(|&second| vec![first.clone(), second.clone()]));
        }
        inquiry.fits(pairs).first().map(|best| inquiry.name_pair(best)).unwrap_or_default()
    }
}

impl Inquiry<'_> {
    fn hypothesis(&self, faults: &[&Fault]) -> Hypothesis {
        Hypothesis::new(&self.gate.reference, self.gate.precision, faults)
    }

    /// `faults`, followed by each gain that best fits what they leave.
    fn with_gains(&self, faults: &[&Fault]) -> impl Iterator<Item = Vec<Fault>> + use<> {
        let pixels = [&self.survey[..], &self.sieves[1]].concat();
        let expected = self.hypothesis(faults).colors(&pixels);
        let gains = PictureFault::fit_gains(
            expected.into_iter().zip(pixels.iter().map(|&pixel| self.actual[pixel])),
        );
        let faults: Vec<_> = faults.iter().copied().cloned().collect();
        gains.into_iter().map(move |gain| [faults.clone(), vec![gain.into()]].concat())
    }

    /// Those of `candidates` that fit, best first, and in their own order where they fit alike.
    fn fits(&self, candidates: Vec<Vec<Fault>>) -> Vec<Fit> {
        let mut fits: Vec<_> =
            candidates.into_par_iter().filter_map(|faults| self.fit(faults)).collect();
        fits.sort_by(|a, b| a.mae.total_cmp(&b.mae));
        fits
    }

    fn fit(&self, faults: Vec<Fault>) -> Option<Fit> {
        let hypothesis = self.hypothesis(&faults.iter().collect::<Vec<_>>());
        let passes = |pixels: &Vec<Pixel>| {
            hypothesis.refusals(pixels, self.actual) <= self.strays.min(pixels.len() / 128)
        };
        if !self.sieves.iter().chain([&self.survey]).all(passes) {
            return None;
        }
        let (mut picture, has_gain) =
            (hypothesis.picture(&self.gate.picture), faults.iter().any(is_gain));
        if has_gain {
            self.keep_highlights(&mut picture);
        }
        let mae = Metrics::of_rgba8(picture.pixels(), self.actual.pixels()).mae;
        // A fault that only widens the ranges explains nothing. A fitted gain always helps a little.
        let shrinkage = if has_gain { 3 } else { 2 };
        let is_closer = (mae < self.mae || picture == *self.actual)
            && shrinkage * self.error(&picture) <= self.error(&self.gate.picture);
        (is_closer && self.admits(&hypothesis, &picture, self.strays))
            .then_some(Fit { faults, mae })
    }

    /// What the reference clips may be any amount brighter, so a gain need not darken it.
    fn keep_highlights(&self, darkened: &mut Picture) {
        let sides = self.gate.picture.bytes().iter().zip(self.actual.bytes());
        for (value, (&right, &actual)) in
            darkened.pixels_mut().as_flattened_mut().iter_mut().zip(sides)
        {
            if right == u8::MAX {
                *value = actual.max(*value);
            }
        }
    }

    /// How far the wrong pixels lie from `picture`, in levels in all.
    fn error(&self, picture: &Picture) -> u64 {
        let excess = |&pixel: &Pixel| Range::only(picture[pixel]).excess(self.actual[pixel]);
        self.wrong.iter().map(excess).map(u64::from).sum()
    }

    /// Whether the picture lies within the tolerance of `hypothesis`, but for `strays` pixels.
    fn admits(&self, hypothesis: &Hypothesis, expected: &Picture, strays: usize) -> bool {
        let refused = AtomicUsize::new(0);
        let admits_batch = |pixels: &[Pixel]| {
            let more = hypothesis.refusals(pixels, self.actual);
            refused.fetch_add(more, Ordering::Relaxed) + more <= strays
        };
        Slack::ROUNDING.suspects(expected, self.actual).par_chunks(BATCH).all(admits_batch)
            && hypothesis.allows_mean(expected, self.actual)
    }

    /// One entry for each kind, with the forms of it that fit best.
    fn name_singles(&self, fits: &[Fit]) -> Vec<Diagnosis> {
        let mut named: Vec<Diagnosis> = Vec::new();
        for fit in fits {
            let new = self.diagnosis(&fit.faults[0], None, fit.mae);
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

    fn name_pair(&self, Fit { faults, mae }: &Fit) -> Vec<Diagnosis> {
        faults
            .iter()
            .zip(faults.iter().rev())
            .map(|(fault, other)| self.diagnosis(fault, Some(other), *mae))
            .collect()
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

fn is_gain(fault: &Fault) -> bool {
    matches!(fault.edit, Edit::Picture(PictureFault::Gain { .. }))
}
