//! Which primitives lie near each square of the target.

use std::ops::Range;

use itertools::iproduct;
use lantern_sampling::Primitive;

use super::figure::{Figure, Place};
use super::{Drawing, SAMPLE_REACH};

/// The side of a tile, in pixels.
pub(super) const TILE: u32 = 16;
/// So many more entries than four for each primitive. That is a target of 1920×1080, covered 128 times.
const MOST_ENTRIES: usize = 1 << 20;
/// How far past the view a polygon is kept, in pixels. Snapping brings none back from there.
const FRINGE: f64 = 2.0;

/// A primitive, and the box on the screen that holds it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) primitive: u32,
    low: [f32; 2],
    high: [f32; 2],
}

impl Entry {
    /// None if it is out of view. Each corner may move by its `slack` over its w. The second answer is the furthest
    /// that this takes a point in view.
    pub(super) fn new(
        drawing: &Drawing,
        (primitive, figure): (u32, &Figure),
        slack: [f64; 3],
    ) -> Option<(Self, f64)> {
        let radius = match drawing.state.primitive {
            Primitive::Triangle => 0.0,
            Primitive::Line => 1.25,
            Primitive::Point => drawing.point_size(figure.vertices[0]) / 2.0,
        };
        let (reach, corners) = (
            drawing.half().map(|it| it + FRINGE + radius),
            [0, 1, 2].map(|at| (figure.places[at], slack[at])),
        );
        let is_whole = corners.iter().all(|it| it.0.insets(reach).iter().all(|&it| it >= 0.0));
        let cut = if is_whole { Vec::new() } else { in_view(corners, reach) };
        let (mut low, mut high, mut stray) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2], 0.0_f64);
        for &(place, slack) in
            if is_whole { &corners[..] } else { &cut }.iter().filter(|it| it.0.w > 0.0)
        {
            let at = place.on_screen();
            (low, high) =
                ([0, 1].map(|it| low[it].min(at[it])), [0, 1].map(|it| high[it].max(at[it])));
            stray = stray.max(slack / place.w);
        }
        let margin = radius + stray;
        let entry = Self {
            primitive,
            low: low.map(|it| ((it - margin) as f32).next_down()),
            high: high.map(|it| ((it + margin) as f32).next_up()),
        };
        (low[0] <= high[0]).then_some((entry, stray))
    }

    #[inline]
    pub(super) fn contains(&self, point: [f64; 2], margin: f64) -> bool {
        (0..2).all(|it| {
            f64::from(self.low[it]) - margin <= point[it]
                && point[it] <= f64::from(self.high[it]) + margin
        })
    }

    /// The columns or the rows that have a sample in it.
    pub(super) fn pixels(&self, drawing: &Drawing, axis: usize) -> Range<u32> {
        let (offset, spread) = (
            drawing.half()[axis] - 0.5,
            if drawing.state.samples > 1 { SAMPLE_REACH } else { 0.0 },
        );
        let first = (f64::from(self.low[axis]) + offset - spread).ceil();
        let end = (f64::from(self.high[axis]) + offset + spread).floor() + 1.0;
        first as u32..(end as u32).min(drawing.size[axis])
    }

    fn tiles(&self, drawing: &Drawing) -> [Range<u32>; 2] {
        [0, 1].map(|axis| match self.pixels(drawing, axis) {
            pixels if pixels.is_empty() => 0..0,
            pixels => pixels.start / TILE..pixels.end.div_ceil(TILE),
        })
    }
}

/// The near and the far plane stand back a little, for what a rounding brings into view.
fn in_view(corners: [(Place, f64); 3], reach: [f64; 2]) -> Vec<(Place, f64)> {
    let (mut polygon, mut kept) = (corners.to_vec(), Vec::new());
    for plane in 0..6 {
        lantern_core::cut(
            &polygon,
            &mut kept,
            |(place, _)| place.insets(reach)[plane] + if plane < 2 { place.w / 64.0 } else { 0.0 },
            |from, to, share| (from.0.toward(to.0, share), from.1 + (to.1 - from.1) * share),
        );
        std::mem::swap(&mut polygon, &mut kept);
    }
    polygon
}

/// Entries by tile, in the order of drawing.
#[derive(Default)]
pub(super) struct Bins {
    pub(super) columns: u32,
    pub(super) tiles: Vec<Vec<Entry>>,
}

impl Bins {
    /// None if they would take too much room.
    pub(super) fn new(drawing: &Drawing, entries: &[Entry]) -> Option<Self> {
        let count =
            entries.iter().map(|it| it.tiles(drawing).iter().map(Range::len).product::<usize>());
        (count.sum::<usize>() <= MOST_ENTRIES + 4 * entries.len()).then_some(())?;
        let [columns, rows] = drawing.size.map(|side| side.div_ceil(TILE));
        let mut tiles = vec![Vec::new(); (columns * rows) as usize];
        for entry in entries {
            let [across, down] = entry.tiles(drawing);
            iproduct!(down, across)
                .for_each(|(y, x)| tiles[(y * columns + x) as usize].push(*entry));
        }
        Some(Self { columns, tiles })
    }

    pub(super) fn around(&self, [x, y]: [u32; 2]) -> &[Entry] {
        self.tiles.get((y / TILE * self.columns + x / TILE) as usize).map_or(&[], Vec::as_slice)
    }
}
