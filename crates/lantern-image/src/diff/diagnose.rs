//! Looks for one fault of the picture, or two, that explain a difference.

use lantern_core::{Picture, Size};
use rayon::prelude::*;

use super::differences::Differences;
use super::pictures::{Pictures, Residue};
use super::sample::{Sample, TIE};
use crate::channel::Channel;
use crate::fault::Layout;
use crate::metrics::Tally;
use crate::{Depth, Diagnosis, GainOn, PictureFault, Scope};

/// Places of each kind in the first, rough trial of a suspect.
const GLANCE: usize = 48;

/// The most suspects of one length that are tried on the whole picture.
const FINALISTS: usize = 3;

/// Faults to try in this order, perhaps followed by a gain that has yet to be fitted.
struct Suspect {
    faults: Vec<PictureFault>,
    gain: Option<GainOn>,
}

/// Faults, and the difference that is left under them.
struct Explanation {
    faults: Vec<PictureFault>,
    left: Residue,
}

/// The faults that turn `reference` into `actual`, which has the same size, if any do.
pub fn diagnose_picture(reference: &Picture, actual: &Picture, scope: &Scope) -> Vec<Diagnosis> {
    let (Size { width, height }, depth) = (reference.size(), Depth::Eight);
    let layout = Layout { width, height, bytes_per_pixel: depth.bytes_per_pixel() };
    let (right, actual) = (reference.pixels(), actual.pixels());
    let before = Differences::new([right, actual], scope, 0.0).tally();
    diagnose(&Pictures { right, actual, scope, layout, depth }, &before)
}

/// Two faults are named only if they explain what the best single one leaves.
pub(super) fn diagnose<C: Channel>(pictures: &Pictures<C>, before: &Tally) -> Vec<Diagnosis> {
    let mae_before = before.metrics().mae;
    let sample = Sample::new(pictures, before.differing());
    let gains: &[_] =
        if pictures.depth.is_float() { &[GainOn::Codes] } else { &[GainOn::Light, GainOn::Codes] };

    let mut best = Explanation { faults: Vec::new(), left: pictures.residue(&[], before) };
    for suspects in [suspects_after(&[], gains), pairs(gains)] {
        if best.left.absolute == 0.0 {
            break;
        }
        best = improve(pictures, &sample, &best, &suspects).unwrap_or(best);
    }

    let mae_after = best.left.mae;
    let entries = best.faults.iter().map(|fault| Diagnosis {
        fault: fault.name().into(),
        detail: fault.detail(),
        together_with: best.faults.iter().find(|&other| other != fault).map(|f| f.name().into()),
        mae_before,
        mae_after,
        advice: fault.advice().into(),
    });
    entries.collect()
}

/// Whether going from one difference to another leaves no more than noise. Three quarters must go;
/// and what stays must be rounding, or else a fiftieth of the squared error at most, which a fault
/// that fits only part of the picture or only roughly does not reach.
fn explains(before: &Residue, after: &Residue) -> bool {
    let is_rounding = after.squared <= 1.5 * after.absolute;
    after.absolute <= before.absolute / 4.0
        && (is_rounding || after.squared <= before.squared / 50.0)
}

/// The suspect that best explains what `best` leaves, if any does.
fn improve<C: Channel>(
    pictures: &Pictures<C>,
    sample: &Sample<C>,
    best: &Explanation,
    suspects: &[Suspect],
) -> Option<Explanation> {
    let glance = sample.thinned(GLANCE);
    let rough_bar = 0.6 * glance.error(&best.faults);
    // Adding a constant is not in the list. What does worse than that fits by chance.
    let bar = f64::min(sample.error(&best.faults) / 3.0, sample.offset_error(&best.faults) + TIE);
    let mut survivors: Vec<_> = suspects
        .par_iter()
        .filter(|suspect| suspect.try_on(&glance, rough_bar).is_some())
        .filter_map(|suspect| suspect.try_on(sample, bar))
        .map(|(faults, error)| (handicap(&faults) * error, faults))
        .collect();
    survivors.sort_by(|a, b| a.0.total_cmp(&b.0));

    let lead = survivors.first()?.0;
    let finalists = survivors.into_iter().take(FINALISTS).filter(|(score, _)| *score <= 1.1 * lead);
    let score = |found: &Explanation| handicap(&found.faults) * found.left.absolute;
    let mut winner: Option<Explanation> = None;
    for (_, faults) in finalists {
        let found =
            Explanation { left: pictures.residue(&faults, &pictures.tally(&faults)), faults };
        let is_best = winner.as_ref().is_none_or(|winner| score(&found) < score(winner));
        if is_best && explains(&best.left, &found.left) {
            if found.left.absolute == 0.0 {
                return Some(found);
            }
            winner = Some(found);
        }
    }
    winner
}

/// A fitted factor can soak up some of any error, so a gain must do twice as well as its rivals.
fn handicap(faults: &[PictureFault]) -> f64 {
    if matches!(faults.last(), Some(PictureFault::Gain { .. })) { 2.0 } else { 1.0 }
}

impl Suspect {
    /// The faults with their gain fitted, and their error, if that is below `bar`.
    fn try_on<C: Channel>(&self, sample: &Sample<C>, bar: f64) -> Option<(Vec<PictureFault>, f64)> {
        let mut faults = self.faults.clone();
        if let Some(on) = self.gain {
            faults.push(sample.gain_after(&faults, on)?);
        }
        let error = sample.error(&faults);
        (error < bar).then_some((faults, error))
    }
}

/// `first`, followed by each fault that makes sense after it.
fn suspects_after(first: &[PictureFault], gains: &[GainOn]) -> Vec<Suspect> {
    use PictureFault::{DoubleSrgb, MissingSrgb};
    // Two curves in a row can imitate too many others.
    if matches!(first, [DoubleSrgb | MissingSrgb]) {
        return Vec::new();
    }
    // Moving and recolouring commute, so one of their two orders is enough.
    let follows = |next: &PictureFault, first: &PictureFault| {
        next.name() != first.name() && (first.moves_pixels() || !next.moves_pixels())
    };
    let fixed = PictureFault::fixed()
        .into_iter()
        .filter(|next| first.iter().all(|first| follows(next, first)))
        .map(|next| Suspect { faults: [first, &[next]].concat(), gain: None });
    fixed.chain(gains.iter().map(|&on| Suspect { faults: first.into(), gain: Some(on) })).collect()
}

fn pairs(gains: &[GainOn]) -> Vec<Suspect> {
    PictureFault::fixed().into_iter().flat_map(|first| suspects_after(&[first], gains)).collect()
}
