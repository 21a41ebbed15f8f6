//! The cells of many lanes, laid out for vector instructions.

use lantern_sampling::Interval;

use super::cell::{Cell, Flaw, Form};
use super::packed::Gaps;
use super::tape::Entry;
use crate::mask::BLOCK;

/// The cells of [`BLOCK`] lanes, field by field.
#[derive(Clone, Default)]
#[repr(align(64))]
pub(super) struct Block {
    pub(super) lows: [f64; BLOCK],
    pub(super) highs: [f64; BLOCK],
    pub(super) values: [u32; BLOCK],
    pub(super) flaws: [Flaw; BLOCK],
    pub(super) entries: [Option<Entry>; BLOCK],
    terms: [u16; BLOCK],
    carried: [u8; BLOCK],
    have_products: [bool; BLOCK],
    grains: [f32; BLOCK],
    sizes: [f32; BLOCK],
    gaps: [Gaps; BLOCK],
}

impl Block {
    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Cell {
        Cell {
            range: Interval::new(self.lows[lane], self.highs[lane]),
            value: self.values[lane],
            flaw: self.flaws[lane],
            entry: self.entries[lane],
            form: Form {
                terms: self.terms[lane],
                carried: self.carried[lane],
                has_product: self.have_products[lane],
                grain: self.grains[lane],
                size: self.sizes[lane],
            },
            gaps: self.gaps[lane],
        }
    }

    #[inline(always)]
    pub(super) fn set(
        &mut self,
        lane: usize,
        Cell { range, value, flaw, entry, form, gaps }: Cell,
    ) {
        Interval { low: self.lows[lane], high: self.highs[lane] } = range;
        (self.values[lane], self.flaws[lane], self.entries[lane]) = (value, flaw, entry);
        self.set_form(lane, form);
        self.gaps[lane] = gaps;
    }

    #[inline(always)]
    pub(super) fn set_form(&mut self, lane: usize, form: Form) {
        let Form { terms, carried, has_product, grain, size } = form;
        self.have_products[lane] = has_product;
        (self.terms[lane], self.carried[lane]) = (terms, carried);
        (self.grains[lane], self.sizes[lane]) = (grain, size);
    }
}

/// A cell for each lane of a batch.
#[derive(Clone, Default)]
pub(super) struct Column(pub(super) Vec<Block>);

impl Column {
    pub(super) fn new(lanes: usize, cell: Cell) -> Self {
        let mut block = Block::default();
        (0..BLOCK).for_each(|lane| block.set(lane, cell));
        Self(vec![block; lanes.div_ceil(BLOCK)])
    }

    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Cell {
        self.0[lane / BLOCK].get(lane % BLOCK)
    }

    /// Whether a cell may be anything, for this flaw or a graver one.
    #[inline(always)]
    pub(super) fn is_lost_to(&self, flaw: Flaw, lane: usize) -> bool {
        let (block, at) = (&self.0[lane / BLOCK], lane % BLOCK);
        let is_graver = block.flaws[at] >= flaw && block.flaws[at] != Flaw::UNSET;
        is_graver && Interval::new(block.lows[at], block.highs[at]) == Interval::EVERYTHING
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, cell: Cell) {
        self.0[lane / BLOCK].set(lane % BLOCK, cell);
    }
}
