//! A set of a batch's lanes. Each lane runs one invocation.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

/// The most lanes of a batch, and so of a workgroup.
pub(crate) const MOST_LANES: usize = 1024;
pub(crate) const WORD: usize = 64;
/// The lanes whose ranges are computed together.
pub(crate) const BLOCK: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mask(pub(crate) [u64; MOST_LANES / WORD]);

impl Mask {
    pub(crate) fn first(lanes: usize) -> Self {
        Self(from_fn(|word| match lanes.saturating_sub(word * WORD) {
            WORD.. => u64::MAX,
            rest => (1 << rest) - 1,
        }))
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub(crate) fn has(&self, lane: usize) -> bool {
        self.0[lane / WORD] >> (lane % WORD) & 1 == 1
    }

    /// The first lane and the bits of each word that is not empty.
    #[inline]
    pub(crate) fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0
            .iter()
            .enumerate()
            .filter(|(_, bits)| **bits != 0)
            .map(|(at, &bits)| (at * WORD, bits))
    }

    /// The index and the lanes of each block that is not empty, among the first `count`.
    #[inline]
    pub(crate) fn blocks(&self, count: usize) -> impl Iterator<Item = (usize, BlockMask)> {
        let bits = |block: usize| self.0[block * BLOCK / WORD] >> (block * BLOCK % WORD);
        let blocks = (0..count).map(move |block| (block, BlockMask((bits(block) as u16).into())));
        blocks.filter(|(_, lanes)| lanes.0 != 0)
    }

    #[inline]
    pub(crate) fn add(&mut self, lane: usize) {
        self.0[lane / WORD] |= 1 << (lane % WORD);
    }

    #[inline]
    pub(crate) fn set(&mut self, lane: usize, is_member: bool) {
        let word = &mut self.0[lane / WORD];
        *word = *word & !(1 << (lane % WORD)) | u64::from(is_member) << (lane % WORD);
    }

    /// Those of its lanes that pass a test, which is put to each in turn.
    #[inline(always)]
    pub(crate) fn filtered(&self, mut test: impl FnMut(usize) -> bool) -> Self {
        let mut passed = Self::default();
        for (first, mut bits) in self.words() {
            let mut word = 0;
            while bits != 0 {
                let lane = bits.trailing_zeros() as usize;
                word |= u64::from(test(first + lane)) << lane;
                bits &= bits - 1;
            }
            passed.0[first / WORD] = word;
        }
        passed
    }

    #[inline]
    pub(crate) fn add_block(&mut self, block: usize, lanes: BlockMask) {
        self.0[block * BLOCK / WORD] |= u64::from(lanes.0) << (block * BLOCK % WORD);
    }

    #[inline]
    pub(crate) fn lanes(self) -> Lanes {
        Lanes { mask: self, word: 0, bits: self.0[0] }
    }
}

#[derive(Clone)]
pub(crate) struct Lanes {
    mask: Mask,
    word: usize,
    bits: u64,
}

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.word += 1;
            self.bits = *self.mask.0.get(self.word)?;
        }
        let lane = self.word * WORD + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(lane)
    }
}

impl FromIterator<usize> for Mask {
    fn from_iter<I: IntoIterator<Item = usize>>(lanes: I) -> Self {
        let mut mask = Self::default();
        lanes.into_iter().for_each(|lane| mask.add(lane));
        mask
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Sub for Mask {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & !other.0[word]))
    }
}

impl BitOrAssign for Mask {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl SubAssign for Mask {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// A set of one block's lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BlockMask(u32);

impl BlockMask {
    #[inline(always)]
    pub(crate) fn has(self, lane: usize) -> bool {
        self.0 >> lane & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, member: bool) {
        self.0 |= u32::from(member) << lane;
    }
}

impl Iterator for BlockMask {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then_some(self.0.trailing_zeros() as usize % BLOCK)?;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

impl BitAnd for BlockMask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for BlockMask {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
