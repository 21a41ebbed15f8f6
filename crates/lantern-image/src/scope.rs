//! The part of a picture that is judged.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use lantern_core::{Picture, Size};

use crate::channel::Channel;
use crate::metrics::Tally;
use crate::{Error, Metrics, grouped};

/// Which pixels and channels are judged. By default all are.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Whether alpha is.
    pub alpha: Alpha,
    /// Which pixels are.
    pub mask: Option<Mask>,
}

/// Whether alpha is judged, and if not, why.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Alpha {
    /// It is.
    #[default]
    Judged,
    /// The user asked to leave it out.
    Ignored,
    /// The file of this name has none.
    AbsentFrom(String),
}

/// The pixels to judge, of which there is at least one.
#[derive(Clone, Debug)]
pub struct Mask {
    size: Size,
    is_judged: Arc<[bool]>,
}

impl Mask {
    /// Leaves out the pixels that are black in `picture`, whatever their alpha.
    pub fn new(picture: &Picture) -> Result<Self, Error> {
        let is_judged: Arc<[bool]> =
            picture.pixels().iter().map(|pixel| pixel[..3] != [0; 3]).collect();
        if !is_judged.contains(&true) {
            return Err(Error::bad_input("the mask is black all over, so nothing would be judged"));
        }
        Ok(Self { size: picture.size(), is_judged })
    }
}

impl Scope {
    /// Whether nothing is left out.
    pub fn is_whole(&self) -> bool {
        self.judges_alpha() && self.mask.is_none()
    }

    /// Whether alpha is judged.
    #[inline]
    pub fn judges_alpha(&self) -> bool {
        matches!(self.alpha, Alpha::Judged)
    }

    /// Whether the pixel at `index`, in row order, is judged.
    #[inline]
    pub fn judges(&self, index: usize) -> bool {
        self.mask.as_ref().is_none_or(|mask| mask.is_judged[index])
    }

    /// That for every pixel, if there is a mask.
    pub fn judged_pixels(&self) -> Option<&[bool]> {
        self.mask.as_ref().map(|mask| &*mask.is_judged)
    }

    /// Refuses a picture that the mask does not fit. Every other method takes the fit for granted.
    pub fn check_size(&self, picture: Size) -> Result<(), Error> {
        match &self.mask {
            Some(Mask { size, .. }) if *size != picture => {
                Err(Error::bad_input(format!("the mask is {size}, but the picture is {picture}")))
            }
            _ => Ok(()),
        }
    }

    /// What a result should say of the things that were left out.
    pub fn notes(&self) -> Vec<String> {
        let alpha = match &self.alpha {
            Alpha::Judged => None,
            Alpha::Ignored => Some("alpha was not judged".to_owned()),
            Alpha::AbsentFrom(file) => {
                Some(format!("alpha was not judged, since {file} has no alpha channel"))
            }
        };
        let mask = self.mask.as_ref().map(|Mask { is_judged, .. }| {
            let judged = is_judged.iter().filter(|&&is_judged| is_judged).count();
            let [judged, all] = [judged, is_judged.len()].map(|count| grouped(count as u64));
            format!("the mask leaves {judged} of {all} pixels to judge")
        });
        alpha.into_iter().chain(mask).collect()
    }

    /// Measures what is judged of two pictures of one size.
    pub fn metrics(&self, reference: &Picture, actual: &Picture) -> Metrics {
        self.tally(0, reference.pixels(), actual.pixels(), f64::INFINITY).metrics()
    }

    /// The same, for some runs of pixels in row order.
    pub fn metrics_of(
        &self,
        reference: &Picture,
        actual: &Picture,
        runs: impl Iterator<Item = Range<usize>>,
    ) -> Metrics {
        let tally = |run: Range<usize>| {
            let [reference, actual] = [reference, actual].map(|it| &it.pixels()[run.clone()]);
            self.tally(run.start, reference, actual, f64::INFINITY)
        };
        runs.map(tally).fold(Tally::EMPTY, |sum, more| sum.add(&more)).metrics()
    }

    /// The mean absolute difference in what is judged of alpha, which [`Metrics::mae`] leaves out.
    pub fn alpha_mae(&self, reference: &Picture, actual: &Picture) -> f64 {
        let judged = (0..reference.size().area()).filter(|&index| self.judges(index));
        let actual = self.excuse(reference, actual);
        let levels = |at: usize| reference.pixels()[at][3].abs_diff(actual.pixels()[at][3]);
        judged.clone().map(levels).map(f64::from).sum::<f64>() / judged.count() as f64
    }

    /// `actual`, with the values of `expected` in place of those that are not judged.
    pub fn excuse<'a>(&self, expected: &Picture, actual: &'a Picture) -> Cow<'a, Picture> {
        let mut excused = Cow::Borrowed(actual);
        if !self.is_whole() {
            let pairs = expected.pixels().iter().zip(excused.to_mut().pixels_mut());
            for (index, (expected, actual)) in pairs.enumerate() {
                *actual = self.excuse_pixel(index, *expected, *actual);
            }
        }
        excused
    }

    /// `picture`, with nothing drawn at the pixels that are not judged.
    pub fn crop<'a>(&self, picture: &'a Picture) -> Cow<'a, Picture> {
        let mut cropped = Cow::Borrowed(picture);
        if let Some(mask) = &self.mask {
            let pixels = cropped.to_mut().pixels_mut().iter_mut().zip(&*mask.is_judged);
            pixels.filter(|&(_, &is_judged)| !is_judged).for_each(|(pixel, _)| *pixel = [0; 4]);
        }
        cropped
    }

    #[inline]
    pub(crate) fn excuse_pixel<C: Copy>(
        &self,
        index: usize,
        expected: [C; 4],
        actual @ [r, g, b, _]: [C; 4],
    ) -> [C; 4] {
        match (self.judges(index), self.judges_alpha()) {
            (false, _) => expected,
            (true, false) => [r, g, b, expected[3]],
            (true, true) => actual,
        }
    }

    /// Tallies what is judged of two runs of pixels that begin at the index `start`.
    pub(crate) fn tally<C: Channel>(
        &self,
        start: usize,
        reference: &[[C; 4]],
        actual: &[[C; 4]],
        max: f64,
    ) -> Tally {
        if self.is_whole() {
            return C::tally(reference, actual, max);
        }
        let (reference, actual): (Vec<_>, Vec<_>) = (start..)
            .zip(reference.iter().zip(actual))
            .filter(|&(index, _)| self.judges(index))
            .map(|(index, (&right, &actual))| (right, self.excuse_pixel(index, right, actual)))
            .unzip();
        C::tally(&reference, &actual, max)
    }
}
