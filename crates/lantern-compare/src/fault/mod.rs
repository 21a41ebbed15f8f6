//! Faults that befall a finished picture, as data: where each pixel goes, and how it is recoloured.

mod gain;
mod srgb;
mod words;

pub use gain::GainOn;
pub use words::Diagnosis;

/// GPU APIs copy a texture into a buffer with rows of a multiple of this many bytes.
const ROW_ALIGNMENT: u32 = 256;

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
        let back = |at: u32, by: i32, size: u32| at.saturating_add_signed(-by).min(size - 1);
        match self {
            Self::YFlipped => Some((x, height - 1 - y)),
            Self::Shifted { dx, dy } => Some((back(x, dx, width), back(y, dy, height))),
            Self::RowPadding => {
                let stride = u64::from(width).next_multiple_of(u64::from(ROW_ALIGNMENT / 4));
                let index = u64::from(y) * u64::from(width) + u64::from(x);
                let (x, y) = ((index % stride) as u32, (index / stride) as u32);
                (x < width).then_some((x, y))
            }
            _ => Some((x, y)),
        }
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
            std::array::from_fn(|code| (self.tone(code as f64 / 255.0) * 255.0 + 0.5) as u8);
        let swapped = self == Self::RedBlueSwapped;
        move |[r, g, b, a]| {
            let [r, g, b] = [r, g, b].map(|code| table[usize::from(code)]);
            if swapped { [b, g, r, a] } else { [r, g, b, a] }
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
        let mut moved = Vec::with_capacity(pixels.len());
        for y in 0..height {
            moved.extend((0..width).map(|x| {
                self.source(x, y, width, height)
                    .map_or([0; 4], |(x, y)| pixels[y as usize * width as usize + x as usize])
            }));
        }
        moved
    }
}
