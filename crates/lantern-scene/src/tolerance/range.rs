//! The values that one surface may give a pixel.

use lantern_core::Rgba;
use lantern_image::Scope;

/// The least and the greatest code of each channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// The least.
    pub low: Rgba,
    /// The greatest.
    pub high: Rgba,
}

impl Range {
    /// Where nothing is drawn.
    pub(crate) const BACKGROUND: Self = Self { low: [0; 4], high: [0; 4] };

    pub(crate) const ANYTHING: Self = Self { low: [0; 4], high: [255; 4] };

    pub(super) const NOTHING: Self = Self { low: [255; 4], high: [0; 4] };

    pub(crate) fn only(pixel: Rgba) -> Self {
        Self { low: pixel, high: pixel }
    }

    /// The least that holds both.
    #[inline]
    pub(super) fn hull(self, other: Self) -> Self {
        Self {
            low: std::array::from_fn(|c| self.low[c].min(other.low[c])),
            high: std::array::from_fn(|c| self.high[c].max(other.high[c])),
        }
    }

    /// With anything allowed in what `scope` leaves out of the pixel at `index`.
    #[must_use]
    pub fn within(mut self, scope: &Scope, index: usize) -> Self {
        if !scope.judges_alpha() {
            (self.low[3], self.high[3]) = (0, u8::MAX);
        }
        if scope.judges(index) { self } else { Self::ANYTHING }
    }

    /// By how many levels `pixel` lies outside, in its worst channel.
    pub fn excess(self, pixel: Rgba) -> u8 {
        self.gap(Self::only(pixel))
    }

    /// How many levels lie between two ranges, in the channel where they are furthest apart.
    pub(crate) fn gap(self, other: Self) -> u8 {
        let apart = |c: usize| {
            self.low[c].saturating_sub(other.high[c]).max(other.low[c].saturating_sub(self.high[c]))
        };
        (0..4).map(apart).fold(0, u8::max)
    }

    /// The middle of each channel, or the end at which it is cut off.
    pub(crate) fn middle(self) -> Rgba {
        std::array::from_fn(|c| {
            if self.high[c] == 255 {
                self.low[c].saturating_add(1)
            } else {
                self.low[c].midpoint(self.high[c])
            }
        })
    }
}

impl lantern_verdict::Range for Range {
    type Value = Rgba;

    fn distance(self, pixel: Rgba) -> f64 {
        self.excess(pixel).into()
    }

    fn overlaps(self, other: Self) -> bool {
        self.gap(other) == 0
    }
}
