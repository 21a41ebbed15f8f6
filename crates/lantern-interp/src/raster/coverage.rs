//! The primitives of each quad, as an ideal rasteriser has them.

use std::cmp::Ordering;
use std::ops::Range;

use itertools::iproduct;
use lantern_sampling::DepthTest;
use rayon::prelude::*;

use super::Drawing;
use super::bins::{Bins, Entry, TILE};
use super::figure::Figure;
use crate::Error;

/// Along each side of a tile.
const QUADS: u32 = TILE / 2;

/// A primitive in a quad. Its masks have four bits for each pixel, one for each sample.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    pub(super) primitive: u32,
    pub(super) covers: u16,
    /// Those of them that are not known to be hidden.
    pub(super) shows: u16,
}

pub(super) struct Coverage {
    columns: u32,
    tiles: Vec<Tile>,
    /// Those that have a layer, rising.
    pub(super) quads: Vec<u32>,
}

#[derive(Default)]
struct Tile {
    /// Quad by quad, each in the order of drawing.
    layers: Vec<Layer>,
    /// Where each quad's begin, and then the end. Empty if there are none.
    starts: Vec<u32>,
}

impl Coverage {
    pub(super) fn new(drawing: &Drawing) -> Result<Self, Error> {
        let entry = |primitive| {
            let figure = Figure::new(drawing, primitive);
            (figure.has_area() && !drawing.culls(figure.is_clockwise)).then_some(())?;
            Some(Entry::new(drawing, (primitive, &figure), [0.0; 3])?.0)
        };
        let entries: Vec<_> = (0..drawing.primitives()).into_par_iter().filter_map(entry).collect();
        let Bins { columns, tiles } = Bins::new(drawing, &entries).ok_or_else(|| {
            Error::new("the draw covers its target too many times. Give it a smaller `size`, or fewer large primitives")
        })?;
        let tile = |(at, entries): (usize, Vec<Entry>)| {
            Tile::new(drawing, [at as u32 % columns * TILE, at as u32 / columns * TILE], &entries)
        };
        let mut coverage = Self {
            columns,
            tiles: tiles.into_par_iter().enumerate().map(tile).collect(),
            quads: Vec::new(),
        };
        let [across, down] = drawing.size.map(|side| side.div_ceil(2));
        let is_covered =
            |quad: &u32| !coverage.around([quad % across * 2, quad / across * 2]).is_empty();
        coverage.quads = (0..across * down).filter(is_covered).collect();
        Ok(coverage)
    }

    /// Those of the quad that holds a pixel.
    #[inline]
    pub(super) fn around(&self, pixel @ [x, y]: [u32; 2]) -> &[Layer] {
        let Tile { layers, starts } = &self.tiles[(y / TILE * self.columns + x / TILE) as usize];
        match starts.get(quad_in_tile(pixel)..) {
            Some(&[start, end, ..]) => &layers[start as usize..end as usize],
            _ => &[],
        }
    }
}

#[inline]
fn quad_in_tile([x, y]: [u32; 2]) -> usize {
    (y % TILE / 2 * QUADS + x % TILE / 2) as usize
}

/// Where a pixel's bits begin in a mask.
#[inline]
pub(super) fn shift([x, y]: [u32; 2]) -> usize {
    (y % 2 * 8 + x % 2 * 4) as usize
}

impl Tile {
    fn new(drawing: &Drawing, corner: [u32; 2], entries: &[Entry]) -> Self {
        let mut quads =
            vec![Vec::new(); if entries.is_empty() { 0 } else { (QUADS * QUADS) as usize }];
        let mut sight = Sight::new(drawing, corner).filter(|_| !entries.is_empty());
        for entry in entries {
            let (primitive, figure) = (entry.primitive, Figure::new(drawing, entry.primitive));
            let within = |axis: usize| {
                let Range { start, end } = entry.pixels(drawing, axis);
                start.max(corner[axis])..end.min(corner[axis] + TILE)
            };
            let (cuts, columns, bias) =
                (figure.cuts(drawing), within(0), figure.bias(drawing.state.depth_bias));
            for y in within(1) {
                for x in columns.clone() {
                    for sample in drawing.samples() {
                        let point = drawing.sample_point([x, y], sample);
                        if !figure.covers(&cuts, point) {
                            continue;
                        }
                        let (layers, bit) =
                            (&mut quads[quad_in_tile([x, y])], 1 << (shift([x, y]) + sample));
                        if layers.last().is_none_or(|it: &Layer| it.primitive != primitive) {
                            layers.push(Layer { primitive, covers: 0, shows: 0 });
                        }
                        let is_seen = sight.as_mut().is_none_or(|it| {
                            it.admits([x, y], sample, figure.depth_at(point) + bias)
                        });
                        let (own, earlier) =
                            layers.split_last_mut().expect("it has just been added");
                        (own.covers, own.shows) =
                            (own.covers | bit, own.shows | if is_seen { bit } else { 0 });
                        if is_seen && sight.is_some() {
                            earlier
                                .iter_mut()
                                .rfind(|it| it.shows & bit != 0)
                                .into_iter()
                                .for_each(|it| it.shows -= bit);
                        }
                    }
                }
            }
        }
        let mut tile = Self::default();
        for layers in &quads {
            tile.starts.push(tile.layers.len() as u32);
            tile.layers.extend(layers.iter().filter(|it| it.shows != 0));
        }
        tile.starts.extend((!quads.is_empty()).then_some(tile.layers.len() as u32));
        tile.layers.shrink_to_fit();
        tile
    }
}

/// The depth test of a tile, made before any shading. It spares the fragments that nothing can see.
struct Sight {
    test: Option<DepthTest>,
    /// For each pixel and sample.
    depths: Vec<[f32; 4]>,
}

impl Sight {
    /// None if only the shader can tell what is hidden.
    fn new(drawing: &Drawing, [left, top]: [u32; 2]) -> Option<Self> {
        let (test, is_opaque) =
            (drawing.state.depth, drawing.state.blend.is_none() && !drawing.has_late_tests);
        let pixels = iproduct!(top..top + TILE, left..left + TILE).take_while(|_| test.is_some());
        let depths = pixels.map(|(y, x)| [drawing.canvas.depth_at([x, y]) as f32; 4]);
        (is_opaque && !drawing.may_tie()).then(|| Self { test, depths: depths.collect() })
    }

    #[inline]
    fn admits(&mut self, [x, y]: [u32; 2], sample: usize, depth: f64) -> bool {
        let Some(DepthTest { compare, writes }) = self.test else { return true };
        let (depth, stored) = (
            (depth as f32).clamp(0.0, 1.0),
            &mut self.depths[(y % TILE * TILE + x % TILE) as usize][sample],
        );
        let passes = compare.passes(depth.partial_cmp(stored).unwrap_or(Ordering::Less));
        if passes && writes {
            *stored = depth;
        }
        passes
    }
}
