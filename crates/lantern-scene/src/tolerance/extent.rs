//! How far a fragment's colour moves when it is shaded again under each variation.

use itertools::izip;
use lantern_core::{Encoding, Fragment, Q30, Shaded, Variation};
use lantern_verdict::Bound;

use super::precision::{Cause, error};
use super::{Model, Range};
use crate::slack::Slack;

/// Red, green, blue and presence, before rounding.
type Values = [Q30; 4];

/// Up to this many levels, a colour or a normal is taken to move in a straight line.
const WILD: u8 = 3;

/// A shader may draw an alpha this near below its cutoff, so as to be sure of one that equals it.
const CUTOFF_BITS: u32 = 17;

/// The extremes that a fragment has been seen to reach.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    encoding: Encoding,
    exact: Shaded,
    /// The sum of what the finished sources can do.
    settled: Stray,
    /// The most that the current source has done.
    current: Stray,
}

/// A departure from exact shading.
#[derive(Clone, Copy, Default)]
struct Stray {
    down: Values,
    up: Values,
    /// Of the normal, in radians or a little more.
    tilt: Q30,
}

impl Extent {
    pub(super) fn range(&self) -> Range {
        let codes = |[red, green, blue, _]: Values| {
            [self.encoding.code(red), self.encoding.code(green), self.encoding.code(blue), 255]
        };
        Slack::ROUNDING.around(Range { low: codes(self.low()), high: codes(self.high()) })
    }

    /// Red, green, blue and presence, where a filter pass gives codes.
    pub(super) fn texel_bounds(&self) -> [Bound; 4] {
        std::array::from_fn(|channel| {
            let [expected, low, high] =
                [values(&self.exact), self.low(), self.high()].map(|values| {
                    values[channel].to_num::<f64>() / if channel < 3 { 255.0 } else { 1.0 }
                });
            Bound { low, high, ..Bound::exactly(expected) }
        })
    }

    pub(super) fn may_be_drawn(&self) -> bool {
        self.high()[3] >= 0
    }

    pub(super) fn must_be_drawn(&self) -> bool {
        self.low()[3] >= 0
    }

    fn low(&self) -> Values {
        let exact = values(&self.exact);
        std::array::from_fn(|c| exact[c] + self.settled.down[c] + self.current.down[c])
    }

    fn high(&self) -> Values {
        let exact = values(&self.exact);
        std::array::from_fn(|c| exact[c] + self.settled.up[c] + self.current.up[c])
    }

    fn include(&mut self, varied: &Shaded) {
        let Stray { down, up, .. } = &mut self.current;
        for (down, up, varied, exact) in izip!(down, up, values(varied), values(&self.exact)) {
            (*down, *up) = ((varied - exact).min(*down), (varied - exact).max(*up));
        }
        let tilt = (0..3).map(|axis| varied.normal[axis].dist(self.exact.normal[axis])).sum();
        self.current.tilt = self.current.tilt.max(tilt);
    }

    /// Whether the current source moves it so far that its path need not be straight.
    fn is_wild(&self) -> bool {
        let Stray { down, up, tilt } = self.current;
        let code = |stray: Values, c: usize| self.encoding.code(self.exact.color[c] + stray[c]);
        tilt * 128 > WILD || (0..3).any(|c| code(up, c) - code(down, c) > WILD)
    }

    /// Independent errors can fall together, so their extremes add up.
    fn settle(&mut self) {
        let finished = std::mem::take(&mut self.current);
        for channel in 0..4 {
            self.settled.down[channel] += finished.down[channel];
            self.settled.up[channel] += finished.up[channel];
        }
        self.settled.tilt += finished.tilt;
    }
}

fn values(shaded: &Shaded) -> Values {
    let [red, green, blue] = shaded.color;
    [red, green, blue, shaded.presence]
}

impl Model {
    /// Each fragment's extent under the sources that `heeds` picks.
    ///
    /// An extent only grows, so a fragment is left alone once `enough` says so of its index.
    pub(super) fn extents(
        &self,
        fragments: &[Fragment],
        heeds: impl Fn(Cause) -> bool,
        enough: impl Fn(usize, &Extent) -> bool,
    ) -> Vec<Extent> {
        let scene = self.ideal.scene();
        let start = |(fragment, exact): (&Fragment, Shaded)| {
            let material = scene.material_of(fragment.triangle);
            let mut settled = Stray { tilt: self.precision.float_error(), ..Stray::default() };
            settled.up[3] = material.alpha_cutoff.map_or(Q30::ZERO, |_| error(CUTOFF_BITS));
            let encoding = Encoding::of(scene.pass, material);
            Extent { encoding, exact, settled, current: Stray::default() }
        };
        let exact = self.ideal.shade(fragments, &Variation::NONE);
        let mut extents: Vec<_> = izip!(fragments, exact).map(start).collect();

        let mut open: Vec<_> = (0..fragments.len()).collect();
        let vary = |open: &mut Vec<usize>, extents: &mut [Extent], variations: &[Variation]| {
            for variation in variations {
                open.retain(|&index| !enough(index, &extents[index]));
                if open.is_empty() {
                    return;
                }
                let tilted = |&index: &usize| Fragment {
                    tilt: extents[index].settled.tilt,
                    ..fragments[index]
                };
                let varied =
                    self.ideal.shade(&open.iter().map(tilted).collect::<Vec<_>>(), variation);
                izip!(&*open, &varied).for_each(|(&index, varied)| extents[index].include(varied));
            }
        };
        for source in self.sources.iter().filter(|source| heeds(source.cause)) {
            vary(&mut open, &mut extents, &source.extremes);
            let mut wild = open.iter().copied().filter(|&index| extents[index].is_wild()).collect();
            vary(&mut wild, &mut extents, &source.between);
            open.iter().for_each(|&index| extents[index].settle());
        }
        extents
    }
}
