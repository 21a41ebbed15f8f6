//! How much of a scene's picture is pinned down, for the rule for a pass.
//!
//! A legal sampler alone takes a pixel of fine detail further than a narrow range does, and the gate
//! also holds the mean error and must reject known faults. So any range that says something counts.

use lantern_core::Pixel;
use lantern_verdict::{
    Bound, Evidence, Expectation, GROSS, Scale, Standing, Tally, sample, spread,
};

use crate::{Gate, Range, Tolerance};

/// A range is costly, so the share is taken from so many pixels.
const SAMPLE: usize = 256;
/// Those are picked from the drawn ones among so many.
const CANDIDATES: usize = 1 << 16;
const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

impl Gate {
    /// Of the pixels that are drawn and judged. A tolerance that is not derived has no ranges.
    pub(crate) fn evidence(&self, share: Option<f64>) -> Option<Evidence> {
        let (size, scope) = (self.picture.size(), &self.scope);
        let is_drawn =
            |&index: &usize| scope.judges(index) && self.picture.pixels()[index] != [0; 4];
        let drawn = spread(size.area(), CANDIDATES).filter(is_drawn).map(|it| size.pixel_at(it));
        let pixels: Vec<Pixel> = sample(&drawn.collect::<Vec<_>>(), SAMPLE);
        if self.tolerance != Tolerance::Derived || pixels.is_empty() {
            return None;
        }
        let mut tallies = vec![Tally::default(); 3 + usize::from(scope.judges_alpha())];
        for ranges in self.allowed(&pixels, |_, _| false).iter() {
            for (channel, tally) in tallies.iter_mut().enumerate() {
                let counts = ranges.iter().all(|range| range.says_something(channel));
                tally.note(if counts { Standing::Narrow } else { Standing::Wide }, 1);
            }
        }
        let components = CHANNELS.iter().map(|name| format!("the picture's {name}")).zip(tallies);
        let cause =
            "what a correct GPU may make of this scene. `lantern explain` shows a pixel's ranges";
        Some(Evidence {
            reference: None,
            share,
            components: components.collect(),
            cause: Some(cause.into()),
        })
    }
}

impl Range {
    fn says_something(self, channel: usize) -> bool {
        let [low, high] = [self.low, self.high].map(|end| f64::from(end[channel]) / 255.0);
        Scale::UNIT.width(Bound { low, high, ..Bound::exactly(low) }) <= GROSS
    }
}
