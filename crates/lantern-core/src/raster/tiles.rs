//! Which triangles lie near each square of the picture.

use std::ops::Range;

use super::edges::{Coverage, Edges};
use crate::{Mesh, Pixel, Q30, Size, Subpixel};

/// How far from a pixel's centre a triangle may be asked about, in pixels.
const REACH: Q30 = Q30::lit("0.0625");

/// The pixels whose centres a triangle may cover, even if it moves by a sixteenth of a pixel.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) triangle: u32,
    /// Whether it is sure to cover all within [`REACH`] of every pixel of its tile.
    pub(super) fills_tile: bool,
    start: [u16; 2],
    end: [u16; 2],
}

impl Entry {
    fn new(mesh: &Mesh, triangle: u32, size: Size) -> Option<Self> {
        let corners = mesh.corners(triangle);
        let bounds = |axis: usize, side: u32| {
            let [a, b, c] =
                corners.map(|vertex| vertex.position[axis] - const { Subpixel::lit("0.5") });
            let (low, high) =
                (a.min(b).min(c) - Subpixel::DELTA, a.max(b).max(c) + Subpixel::DELTA);
            [low.ceil().to_num(), high.to_num::<i32>() + 1]
                .map(|index| index.clamp(0, side as i32) as u16)
        };
        let ([left, right], [top, bottom]) = (bounds(0, size.width), bounds(1, size.height));
        (left < right && top < bottom).then_some(Self {
            triangle,
            fills_tile: false,
            start: [left, top],
            end: [right, bottom],
        })
    }

    pub(super) fn contains(&self, pixel: Pixel) -> bool {
        self.along(0).contains(&pixel.x) && self.along(1).contains(&pixel.y)
    }

    /// Its columns (axis 0) or its rows (axis 1).
    pub(super) fn along(&self, axis: usize) -> Range<u32> {
        self.start[axis].into()..self.end[axis].into()
    }

    fn tiles(&self, axis: usize, side: u32) -> Range<u32> {
        self.along(axis).start / side..self.along(axis).end.div_ceil(side)
    }
}

/// A mesh's triangles, sorted into square tiles in drawing order.
pub(crate) struct Tiles {
    /// A power of two.
    side: u32,
    columns: u32,
    tiles: Vec<Vec<Entry>>,
}

impl Tiles {
    pub(crate) fn new(mesh: &Mesh, size: Size) -> Self {
        let mut entries = Vec::with_capacity(mesh.triangles.len());
        for triangle in 0..mesh.triangles.len() as u32 {
            entries.extend(Entry::new(mesh, triangle, size));
        }
        // Many large triangles get larger tiles, which bounds the memory.
        let budget = 4 * entries.len() + (1 << 20);
        let count = |side| {
            entries
                .iter()
                .map(|entry| entry.tiles(0, side).len() * entry.tiles(1, side).len())
                .sum::<usize>()
        };
        let mut side = 32;
        while count(side) > budget {
            side *= 2;
        }

        let columns = size.width.div_ceil(side);
        let mut tiles = vec![Vec::new(); (columns * size.height.div_ceil(side)) as usize];
        for entry in entries {
            // A small triangle is not worth asking.
            let is_large = (0..2).all(|axis| entry.along(axis).len() >= side as usize);
            let edges = is_large.then(|| Edges::new(mesh.corners(entry.triangle))).flatten();
            for row in entry.tiles(1, side) {
                for column in entry.tiles(0, side) {
                    let coverage = edges.as_ref().map_or(Coverage::Unsure, |edges| {
                        let first = Pixel { x: column * side, y: row * side };
                        let x = size.width.min(first.x + side) - 1;
                        let y = size.height.min(first.y + side) - 1;
                        edges.coverage([first, Pixel { x, y }], REACH)
                    });
                    if coverage != Coverage::None {
                        let entry = Entry { fills_tile: coverage == Coverage::All, ..entry };
                        tiles[(row * columns + column) as usize].push(entry);
                    }
                }
            }
        }
        Self { side, columns, tiles }
    }

    /// The side of a tile, in pixels.
    pub(crate) fn side(&self) -> u32 {
        self.side
    }

    /// The triangles of the tile that holds `pixel`.
    pub(super) fn around(&self, pixel: Pixel) -> &[Entry] {
        let [column, row] = [pixel.x, pixel.y].map(|index| index >> self.side.trailing_zeros());
        &self.tiles[(row * self.columns + column) as usize]
    }
}
