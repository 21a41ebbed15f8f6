//! What a packet reads of the map that is being sampled.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::sampler::{Corner, Level, Point, Sampler, Texel};
use crate::Rgba;
use crate::lanes::{Fx, LANES, Machine};

#[derive(Clone, Copy)]
pub(super) struct Read<M: Machine> {
    pub(super) point: Point<M>,
    /// See [`Chain::choose`](super::lod::Chain::choose).
    finer: Fx<M>,
    weight: Fx<M>,
    /// The finest and the coarsest level of any lane.
    pub(super) ends: (i32, i32),
    /// Whether every lane has the same finer level.
    is_even: bool,
    /// Whether, in the level at hand, each lane's four texels touch. Then only the first has its index.
    is_block: bool,
    /// The index of each lane's upper two texels and lower two.
    indices: [[u64x8<M::Simd>; 2]; 2],
    /// The weights of the right and of the lower ones.
    shares: [Fx<M>; 2],
    /// The upper two texels and the lower two, with the left one's red in the low byte.
    rows: [u64x8<M::Simd>; 2],
}

impl<M: Machine> Read<M> {
    #[inline(always)]
    pub(super) fn blank(zero: Fx<M>) -> Self {
        Self {
            point: Point::blank(zero),
            finer: zero,
            weight: zero,
            ends: (0, 0),
            is_even: true,
            is_block: false,
            indices: [[zero.to_wholes(); 2]; 2],
            shares: [zero; 2],
            rows: [zero.to_wholes(); 2],
        }
    }

    #[inline(always)]
    pub(super) fn set_levels(&mut self, sampler: &Sampler, (finer, weight): (Fx<M>, Fx<M>)) {
        let (common, blends) = (finer.common(), weight.above(0));
        self.ends = match common {
            Some(level) => (level, level + i32::from(blends.any_true())),
            None => (finer.extremes().0, (finer + 1).only(blends, finer).extremes().1),
        };
        (self.finer, self.weight) = (finer, sampler.kept_weight(weight));
        self.is_even = common.is_some();
    }

    #[inline(always)]
    pub(super) fn reaches(&self, level: i32) -> bool {
        self.ends.0 <= level && level <= self.ends.1
    }

    #[inline(always)]
    pub(super) fn locate(&mut self, sampler: &Sampler, level: &Level) {
        let Corner { indices: [x, y], shares } = sampler.corner(&self.point, level);
        let [across, down] = level.axes;
        self.shares = shares;
        self.is_block = (across.is_inner(x) & down.is_inner(y)).all_true();
        if self.is_block {
            self.indices[0][0] = Fx::index(x, y, across.side);
            return;
        }
        let ([left, right], rows) = (across.pair(x), down.pair(y));
        for (indices, row) in self.indices.iter_mut().zip(rows) {
            *indices = [Fx::index(left, row, across.side), Fx::index(right, row, across.side)];
        }
    }

    #[inline(always)]
    pub(super) fn fetch(&mut self, texels: &[Rgba], level: &Level) {
        let (firsts, mut rows) = (self.indices[0][0].as_slice(), [[0; LANES]; 2]);
        if !level.bilinear {
            for lane in 0..LANES {
                rows[0][lane] = word::<1>(texels, firsts[lane]);
            }
        } else if self.is_block {
            // Of equal length, so that one bounds check serves both.
            let lower = &texels[level.axes[0].side as usize..];
            let upper = &texels[..lower.len()];
            for lane in 0..LANES {
                rows[0][lane] = word::<2>(upper, firsts[lane]);
                rows[1][lane] = word::<2>(lower, firsts[lane]);
            }
        } else {
            for (words, [lefts, rights]) in self.rows.iter_mut().zip(&self.indices) {
                for lane in 0..LANES {
                    words[lane] =
                        word::<1>(texels, lefts[lane]) | word::<1>(texels, rights[lane]) << 32;
                }
            }
            return;
        }
        let simd = self.finer.machine().simd();
        self.rows = [u64x8::load_array(simd, rows[0]), u64x8::load_array(simd, rows[1])];
    }

    /// [`Self::filtered`] for a bilinear filter that [is plain](Sampler::is_plain), in fewer steps.
    #[inline(always)]
    pub(super) fn blended_codes(&self) -> Texel<M> {
        let Self { rows, shares, .. } = *self;
        [
            Fx::bilerp_bytes(rows, 0, shares),
            Fx::bilerp_bytes(rows, 1, shares),
            Fx::bilerp_bytes(rows, 2, shares),
            Fx::new(shares[0].machine(), 0),
        ]
    }

    /// Filters what was fetched.
    ///
    /// Each step is taken for every channel before the next, so that the channels overlap.
    #[inline(always)]
    pub(super) fn filtered(&self, sampler: &Sampler, bilinear: bool) -> Texel<M> {
        let Self { rows: [top, bottom], shares: [across, down], .. } = *self;
        let (mut read, mut lower) = ([across; 4], [across; 4]);
        for channel in 0..4 {
            if !sampler.reads(channel) {
            } else if bilinear {
                read[channel] = sampler.blend(top, channel, across);
                lower[channel] = sampler.blend(bottom, channel, across);
            } else {
                read[channel] = sampler.channel(top, channel);
            }
        }
        for channel in 0..4 {
            if bilinear && sampler.reads(channel) {
                read[channel] = sampler.lerp(channel, read[channel], lower[channel], down);
            }
        }
        read
    }

    /// Blends what was `read` from `level` into the lanes of `texel` that read it.
    #[inline(always)]
    pub(super) fn add_to(
        &self,
        texel: &mut Texel<M>,
        read: Texel<M>,
        sampler: &Sampler,
        level: i32,
    ) {
        if level == self.ends.0 {
            for channel in 0..4 {
                if sampler.reads(channel) {
                    texel[channel] = read[channel];
                }
            }
        } else if self.is_even {
            for channel in 0..4 {
                if sampler.reads(channel) {
                    texel[channel] =
                        sampler.lerp(channel, texel[channel], read[channel], self.weight);
                }
            }
        } else {
            let is_finer = self.finer.equals(level);
            let weight = self.weight.only(self.finer.equals(level - 1), 0);
            for channel in 0..4 {
                if sampler.reads(channel) {
                    let blend = sampler.lerp(channel, texel[channel], read[channel], weight);
                    texel[channel] = read[channel].only(is_finer, blend);
                }
            }
        }
    }
}

/// `COUNT` texels from `start` onward, with the first one's red in the low byte.
#[inline(always)]
fn word<const COUNT: usize>(texels: &[Rgba], start: u64) -> u64 {
    let (start, mut word) = (start as u32 as usize, [0; 8]);
    word[..4 * COUNT].copy_from_slice(texels[start..start + COUNT].as_flattened());
    u64::from_le_bytes(word)
}
