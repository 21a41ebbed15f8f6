//! A draw that tests for the depths which the same surfaces have left before, as after a depth pass.
//!
//! No range can show two depths to be equal. So a fragment whose range holds the stored depth is given that very
//! depth and any further bias, unless another surface may have left it.

use lantern_sampling::Compare::{Equal, GreaterEqual, LessEqual, NotEqual};
use lantern_verdict::sample;

use super::cursor::{Cursor, Detail};
use super::{Drawing, Raster};
use crate::Profile;

/// So many quads tell whether a draw repeats another.
const WITNESSES: usize = 512;
/// It does if one in so many of its fragments ties. Surfaces that only cross have far fewer.
const COMMON: usize = 8;

impl Drawing {
    pub(super) fn may_tie(&self) -> bool {
        let is_for_equality = |it| matches!(it, Equal | LessEqual | GreaterEqual | NotEqual);
        !self.canvas.earlier.is_empty()
            && self.state.depth.is_some_and(|it| is_for_equality(it.compare))
    }
}

impl Raster {
    pub(super) fn meets_earlier_depths(&self) -> bool {
        self.prepare(Profile::Typical);
        let across = self.drawing.size[0].div_ceil(2);
        let pixels = sample(self.covered_quads(), WITNESSES)
            .into_iter()
            .map(|it| [it % across * 2, it / across * 2]);
        let (mut shown, mut tied) = (0, 0);
        for pixel in pixels {
            let stored = self.drawing.canvas.depth_at(pixel);
            shown += 1;
            tied += usize::from(
                self.surfaces_at(pixel, stored) > 0 && self.earlier_surfaces_at(pixel) > 0,
            );
        }
        tied > 0 && COMMON * tied >= shown
    }

    /// How many of the earlier draws' fragments may have left the depth that a pixel has.
    pub(super) fn earlier_surfaces_at(&self, pixel: [u32; 2]) -> usize {
        let canvas = &self.drawing.canvas;
        canvas.earlier.iter().map(|it| it.surfaces_at(pixel, canvas.depth_at(pixel))).sum()
    }

    /// The most fragments that a pixel may have together at a depth.
    fn surfaces_at(&self, pixel: [u32; 2], depth: f64) -> usize {
        let (mut cursor, mut counts) =
            (Cursor::new(self, Detail::Ways(Profile::Typical), false), [0; 8]);
        cursor.start(std::iter::once(pixel));
        while cursor.advance(0) > 0 {
            let (own, covers) = (cursor.own_depth(0, 0), cursor.covers(0, 0));
            let is_apart = (own.value - depth).abs() > own.spread();
            for (way, count) in counts.iter_mut().enumerate() {
                let is_there = covers >> way & 1 == 1 || cursor.ways(0, 0).is_none();
                *count += usize::from(is_there && !is_apart);
            }
        }
        counts.into_iter().max().unwrap_or(0)
    }
}
