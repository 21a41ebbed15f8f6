//! From one mip level to the next.

use rayon::prelude::*;

use crate::srgb::{self, Linear};
use crate::{ColorSpace, Picture, Size};

/// How the next level is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MipRule {
    /// Classic: the sum of 2×2 texels `>> 2`. An odd side loses its last row or column.
    DropOdd,
    /// Classic's second rule: an odd side rounds up and repeats its border.
    /// No GPU accepts the sizes that this gives.
    ClampOdd,
    /// Precise: the area-weighted mean of the texels under each new one, to nearest.
    Area(ColorSpace),
}

/// The texels along one axis that lie under a new one, with their weights.
type Taps = Vec<(usize, u64)>;

impl MipRule {
    /// The level after `level`.
    pub fn halve(self, level: &Picture) -> Picture {
        let Size { width, height } = level.size();
        let (columns, rows) = (self.taps(width as usize), self.taps(height as usize));
        let tables = &*srgb::TABLES;
        let encoded = |channel| channel < 3 && self == Self::Area(ColorSpace::Srgb);
        let value = |channel, code: u8| match encoded(channel) {
            true => u64::from(tables.decoded[usize::from(code)].to_bits()),
            false => u64::from(code),
        };
        let mean = |channel, sum: u64, total: u64| match self {
            _ if encoded(channel) => tables.encode(Linear::from_bits((sum / total) as u32)),
            Self::Area(_) => ((sum + total / 2) / total) as u8,
            Self::DropOdd | Self::ClampOdd => (sum / total) as u8,
        };

        let mut next = Picture::blank(Size::new(columns.len() as u32, rows.len() as u32));
        let lines = next.pixels_mut().par_chunks_mut(columns.len()).zip(&rows);
        lines.with_min_len(32).for_each(|(line, row_taps)| {
            for (texel, column_taps) in line.iter_mut().zip(&columns) {
                let (mut sums, mut total) = ([0; 4], 0);
                for &(y, row_weight) in row_taps {
                    for &(x, column_weight) in column_taps {
                        let (source, weight) =
                            (level.pixels()[y * width as usize + x], row_weight * column_weight);
                        total += weight;
                        for channel in 0..4 {
                            sums[channel] += weight * value(channel, source[channel]);
                        }
                    }
                }
                *texel = std::array::from_fn(|channel| mean(channel, sums[channel], total));
            }
        });
        next
    }

    fn taps(self, side: usize) -> Vec<Taps> {
        let half = if self == Self::ClampOdd { side.div_ceil(2) } else { (side / 2).max(1) };
        let spans_three = matches!(self, Self::Area(_)) && side > 2 * half;
        let under = |i: usize| match spans_three {
            // A new texel is side/half old ones wide: these are its overlaps, in units of 1/half.
            true => (2 * i..).zip([half - i, half, i + 1].map(|weight| weight as u64)).collect(),
            false => vec![(2 * i, 1), ((2 * i + 1).min(side - 1), 1)],
        };
        (0..half).map(under).collect()
    }
}
