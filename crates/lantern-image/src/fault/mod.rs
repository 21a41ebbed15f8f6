//! Faults that befall a finished picture, as data: where each pixel goes, and how it is recoloured.

mod gain;
mod movement;
mod words;

use lantern_sampling::srgb;

pub use gain::GainOn;
pub(crate) use gain::{Observation, fit_gain};
pub(crate) use movement::Layout;
pub use words::Diagnosis;

use crate::channel::Channel;

/// A way in which a rightly shaded picture goes wrong afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PictureFault {
    /// The rows are in the other order.
    YFlipped,
    /// BGRA is read as RGBA.
    RedBlueSwapped,
    /// Rows are padded with zeros to a multiple of 256 bytes, and read as if they were not.
    RowPadding,
    /// The sRGB encoding is applied twice.
    DoubleSrgb,
    /// The sRGB encoding is never applied.
    MissingSrgb,
    /// The picture has moved, and its edge is repeated.
    Shifted {
        /// Pixels to the right.
        dx: i32,
        /// Pixels down.
        dy: i32,
    },
    /// R, G and B are multiplied by one factor.
    Gain {
        /// Above 1 is brighter.
        factor: f64,
        /// What is multiplied.
        on: GainOn,
    },
}

impl PictureFault {
    /// Every fault that has no fitted parameter, with all eight shifts by a pixel.
    pub fn fixed() -> Vec<Self> {
        let shifts = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)];
        [
            Self::YFlipped,
            Self::RedBlueSwapped,
            Self::RowPadding,
            Self::DoubleSrgb,
            Self::MissingSrgb,
        ]
        .into_iter()
        .chain(shifts.map(|(dx, dy)| Self::Shifted { dx, dy }))
        .collect()
    }

    /// Whether the fault moves pixels. Every other fault recolours them in place.
    pub fn moves_pixels(self) -> bool {
        matches!(self, Self::YFlipped | Self::RowPadding | Self::Shifted { .. })
    }

    /// Which pixel of the right picture lands at `x`, `y`. `None` is padding: four zeros.
    #[inline]
    pub fn source(self, x: u32, y: u32, width: u32, height: u32) -> Option<(u32, u32)> {
        Layout::rgba8(width, height).run(self, x, y).source
    }

    /// What becomes of an R, G or B value on the scale from 0 to 1, unrounded and unclamped.
    /// It never decreases as `value` grows.
    pub(crate) fn tone(self, value: f64) -> f64 {
        match self {
            Self::DoubleSrgb => srgb::encode(value),
            Self::MissingSrgb => srgb::decode(value),
            Self::Gain { factor, on } => on.code(on.quantity(value) * factor),
            _ => value,
        }
    }

    /// The fault's colour map. Each output channel is a non-decreasing function of one input
    /// channel, so mapping a pixel's low and high bounds gives the bounds of the mapped pixel.
    pub fn recolor(self) -> impl Fn([u8; 4]) -> [u8; 4] + Clone + Send + Sync + use<> {
        let table: [u8; 256] =
            std::array::from_fn(|code| u8::from_unit(self.tone((code as u8).unit())));
        move |pixel| self.map_color(pixel, |code| table[usize::from(code)])
    }

    #[inline]
    pub(crate) fn map_color<C>(self, [r, g, b, a]: [C; 4], tone: impl Fn(C) -> C) -> [C; 4] {
        match self {
            Self::RedBlueSwapped => [b, g, r, a],
            _ => [tone(r), tone(g), tone(b), a],
        }
    }

    /// The picture that this fault makes of the right one.
    ///
    /// # Panics
    /// If `pixels` does not hold `width * height` pixels.
    pub fn apply_rgba8(self, pixels: &[[u8; 4]], width: u32, height: u32) -> Vec<[u8; 4]> {
        assert_eq!(pixels.len(), width as usize * height as usize, "the size does not fit");
        if !self.moves_pixels() {
            return pixels.iter().copied().map(self.recolor()).collect();
        }
        let mut moved = vec![[0; 4]; pixels.len()];
        for (y, row) in (0..).zip(moved.chunks_mut(width.max(1) as usize)) {
            Layout::rgba8(width, height).fill(&[self], pixels, 0, y, row);
        }
        moved
    }
}
